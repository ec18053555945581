package emulate

import (
	"strings"
	"time"
)

// device is a preset, upright.
type device struct {
	screen
	// platform is what navigator.userAgentData says. Safari has none.
	userAgent, platform string
}

const (
	safari  = " like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/18.5 Mobile/15E148 Safari/604.1"
	iPhone  = "Mozilla/5.0 (iPhone; CPU iPhone OS 18_5" + safari
	iPad    = "Mozilla/5.0 (iPad; CPU OS 18_5" + safari
	android = "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/VERSION.0.0.0 Mobile Safari/537.36"
)

func deviceNamed(name, chromeVersion string) device {
	chrome := strings.Replace(android, "VERSION", chromeVersion, 1)
	return map[string]device{
		"iphone-se":  {screen{375, 667, 2}, iPhone, ""},
		"iphone":     {screen{393, 852, 3}, iPhone, ""},
		"iphone-max": {screen{430, 932, 3}, iPhone, ""},
		"pixel":      {screen{412, 915, 2.625}, chrome, "Android"},
		"galaxy":     {screen{360, 780, 3}, chrome, "Android"},
		"ipad":       {screen{820, 1180, 2}, iPad, ""},
		"ipad-pro":   {screen{1024, 1366, 2}, iPad, ""},
		"laptop":     {screen: screen{1366, 768, 1}},
		"desktop":    {screen: screen{1920, 1080, 1}},
	}[name]
}

// connection is a network's speed. Zero is no limit.
type connection struct {
	latency          time.Duration
	downKbps, upKbps int
}

// connectionNamed follows the presets of Chrome's DevTools.
func connectionNamed(name string) connection {
	return map[string]connection{
		"3g":      {2 * time.Second, 400, 400},
		"slow-4g": {563 * time.Millisecond, 1440, 675},
		"fast-4g": {165 * time.Millisecond, 8100, 1350},
	}[name]
}
