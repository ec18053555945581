package emulate

import (
	"cmp"
	"math"
	"reflect"
	"slices"

	"tabwire/broker/api"
	"tabwire/broker/internal/page"
)

const (
	touchPoints    = 5
	bytesInKilobit = 125
)

// reach is the targets that need a command.
type reach int

const (
	reachPage reach = iota
	reachFrames
	reachWorkers
)

// command puts one group of settings in force, or with none of them set, ends it.
type command struct {
	// what names the settings in an error.
	what   string
	reach  reach
	method string
	params page.Params
}

func (c command) isFor(target page.Target) bool {
	return target.IsPage() || c.reach == reachWorkers || (c.reach == reachFrames && target.HasFrames())
}

// browser is what the settings are laid over.
type browser struct {
	window  screen
	version string
}

// transition lists the commands that lead from one set of settings to another.
func (b browser) transition(from, to api.Emulation) []command {
	var changed []command
	before, plain := b.commands(from), b.commands(api.Emulation{})
	for i, next := range b.commands(to) {
		if reflect.DeepEqual(before[i], next) {
			continue
		}
		if next.method == "Emulation.setLocaleOverride" && from.Locale != "" && to.Locale != "" {
			// Chrome replaces no locale: it must be ended first.
			changed = append(changed, command{next.what, next.reach, next.method, page.Params{}})
		}
		if next.method == "Emulation.setTimezoneOverride" && from.Timezone != "" && to.Timezone != "" {
			// Chrome checks only the first time zone, and ignores a later one that it does not know.
			changed = append(changed, command{next.what, next.reach, next.method, page.Params{"timezoneId": ""}})
		}
		if reflect.DeepEqual(plain[i], next) {
			next.method, next.params = page.Ending(next.method)
		}
		changed = append(changed, next)
	}
	return changed
}

func (b browser) commands(s api.Emulation) []command {
	preset := deviceNamed(s.Device, b.version)
	isHandheld := preset.userAgent != ""
	headers := map[string]string{}
	for _, header := range s.Headers {
		headers[header.Key] = header.Value
	}
	feature := func(name, value string) page.Params { return page.Params{"name": name, "value": value} }
	return []command{
		b.metrics(s, preset.screen, valueOr(s.Mobile, isHandheld)),
		{"touch", reachFrames, "Emulation.setTouchEmulationEnabled", page.Params{"enabled": valueOr(s.Touch, isHandheld), "maxTouchPoints": touchPoints}},
		b.identity(s, preset),
		{"media", reachFrames, "Emulation.setEmulatedMedia", page.Params{"media": s.Media, "features": []page.Params{
			feature("prefers-color-scheme", s.ColorScheme),
			feature("prefers-reduced-motion", wordFor(s.ReducedMotion, "reduce", "no-preference")),
			feature("forced-colors", wordFor(s.ForcedColors, "active", "none")),
		}}},
		{"timezone", reachFrames, "Emulation.setTimezoneOverride", page.Params{"timezoneId": s.Timezone}},
		{"locale", reachFrames, "Emulation.setLocaleOverride", page.Params{"locale": s.Locale}},
		{"headers", reachWorkers, "Network.setExtraHTTPHeaders", page.Params{"headers": headers}},
		conditions(s),
		{"cpu", reachFrames, "Emulation.setCPUThrottlingRate", page.Params{"rate": cmp.Or(s.CPU, 1)}},
	}
}

func valueOr(given *bool, otherwise bool) bool {
	if given == nil {
		return otherwise
	}
	return *given
}

func wordFor(given *bool, yes, no string) string {
	switch {
	case given == nil:
		return ""
	case *given:
		return yes
	default:
		return no
	}
}

// metrics zooms by giving the page fewer and larger pixels. Chrome's own zoom would reach the person's other tabs of the site.
func (b browser) metrics(s api.Emulation, preset screen, mobile bool) command {
	size := cmp.Or(parseViewport(s.Viewport), preset)
	size.Ratio = cmp.Or(s.PixelRatio, preset.Ratio)
	if valueOr(s.Landscape, false) {
		size.Width, size.Height = max(size.Width, size.Height), min(size.Width, size.Height)
	}
	if s.Zoom != 0 {
		size = screen{cmp.Or(size.Width, b.window.Width) / s.Zoom, cmp.Or(size.Height, b.window.Height) / s.Zoom, cmp.Or(size.Ratio, b.window.Ratio) * s.Zoom}
	}
	if size == (screen{}) && !mobile {
		return command{"viewport", reachPage, "Emulation.clearDeviceMetricsOverride", page.Params{}}
	}
	params := page.Params{"width": math.Round(size.Width), "height": math.Round(size.Height), "deviceScaleFactor": size.Ratio, "mobile": mobile}
	if mobile {
		params["screenOrientation"] = page.Params{"type": "portraitPrimary", "angle": 0}
		if size.Width > size.Height {
			params["screenOrientation"] = page.Params{"type": "landscapePrimary", "angle": 90}
		}
	}
	return command{"viewport", reachPage, "Emulation.setDeviceMetricsOverride", params}
}

func (b browser) identity(s api.Emulation, preset device) command {
	params := page.Params{"userAgent": cmp.Or(s.UserAgent, preset.userAgent)}
	if s.Locale != "" {
		params["acceptLanguage"] = s.Locale
	}
	if s.UserAgent == "" && preset.platform != "" {
		params["userAgentMetadata"] = page.Params{
			"brands":   []page.Params{{"brand": "Chromium", "version": b.version}},
			"platform": preset.platform, "platformVersion": "", "architecture": "", "model": "", "mobile": true,
		}
	}
	return command{"user agent", reachWorkers, "Network.setUserAgentOverride", params}
}

func conditions(s api.Emulation) command {
	preset := connectionNamed(s.Network)
	rate := func(kbps ...int) int {
		const unlimited = -1
		if slices.Max(kbps) == 0 {
			return unlimited
		}
		return cmp.Or(kbps...) * bytesInKilobit
	}
	return command{"network", reachWorkers, "Network.emulateNetworkConditions", page.Params{
		"offline": valueOr(s.Offline, false), "latency": cmp.Or(s.Latency.Std(), preset.latency).Milliseconds(),
		"downloadThroughput": rate(s.DownloadKbps, preset.downKbps), "uploadThroughput": rate(s.UploadKbps, preset.upKbps),
	}}
}
