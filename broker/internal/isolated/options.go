package isolated

import (
	"fmt"
	"net"
	"slices"
	"strconv"

	"tabwire/auth/fault"
	"tabwire/bridge/launch"
)

// harmlessSwitches are those that a client may ask for. Test runners rely on them for steady timing and pictures.
var harmlessSwitches = []string{
	"--allow-pre-commit-input", "--disable-back-forward-cache", "--disable-background-timer-throttling", "--disable-backgrounding-occluded-windows",
	"--disable-dev-shm-usage", "--disable-field-trial-config", "--disable-gpu", "--disable-hang-monitor", "--disable-ipc-flooding-protection",
	"--disable-popup-blocking", "--disable-prompt-on-repost", "--disable-renderer-backgrounding", "--disable-search-engine-choice-screen",
	"--enable-automation", "--enable-unsafe-swiftshader", "--export-tagged-pdf", "--force-color-profile=srgb", "--generate-pdf-document-outline", "--hide-scrollbars",
	"--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4",
}

// withoutAddressBarPages saves a fifth of the start: Chrome would load its suggestions' pages at once.
const withoutAddressBarPages = "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup"

// options describes a browser whose only way out is the proxy.
func (b *Browser) options(withExtension bool) (launch.Options, error) {
	m := b.manager
	proxy, err := m.proxy()
	if err != nil {
		return launch.Options{}, err
	}
	bridgeAddress := net.JoinHostPort("127.0.0.1", strconv.Itoa(m.BridgePort))
	args := slices.DeleteFunc(slices.Clone(b.Switches), func(each string) bool { return !slices.Contains(harmlessSwitches, each) })
	args = append(slices.Concat([]string{withoutAddressBarPages}, m.Args, args),
		// Whatever might go around the proxy finds no address.
		fmt.Sprintf("--host-resolver-rules=MAP *%s 127.0.0.1, MAP %s %[2]s, MAP * ~NOTFOUND", proxyDomain, bridgeAddress),
		"--ignore-certificate-errors-spki-list="+proxy.keyHash,
		"--force-webrtc-ip-handling-policy=disable_non_proxied_udp", "--webrtc-ip-handling-policy=disable_non_proxied_udp",
		"--use-fake-device-for-media-stream", "--disable-component-extensions-with-background-pages", "--disable-default-apps",
	)
	if !b.Headed {
		args = append(args, "--deny-permission-prompts")
	}
	if withExtension {
		// A first window would take time, and the person's keyboard. Puppeteer waits for one.
		args = append(args, "--no-startup-window")
	}
	return launch.Options{
		BridgePort: m.BridgePort, Secret: m.Secret, Headless: !b.Headed, Args: args, Env: m.Env,
		Preferences: map[string]any{
			// The proxy's name is its secret, so it is no argument.
			"proxy": map[string]any{
				"mode": "fixed_servers", "server": fmt.Sprintf("https://%s:%d", b.host, m.BridgePort), "bypass_list": "<-loopback>;ws://" + bridgeAddress,
			},
			"webrtc":                map[string]any{"ip_handling_policy": "disable_non_proxied_udp"},
			"search":                map[string]any{"suggest_enabled": false},
			"safebrowsing":          map[string]any{"enabled": false},
			"alternate_error_pages": map[string]any{"enabled": false},
			"hardware":              map[string]any{"screen_capture_enabled": false},
			// This also keeps a page from starting another program, as mailto: would.
			"policy": map[string]any{"url_blocklist": []string{"file://*", "mailto:*", "news:*", "snews:*"}},
		},
	}, nil
}

// explainStart says what to do where the broker's machine has no browser to start.
func explainStart(err error, headed bool) error {
	if _, missing := launch.Find(); missing != nil {
		return fault.From(missing).Within("the broker cannot start an isolated browser").
			WithHint("Where the broker runs, install one (in WSL or Crostini: `sudo apt-get install chromium`), or set %s and restart it. "+
				"It cannot start the Chrome of Windows or ChromeOS from inside Linux.", launch.BrowserVariable)
	}
	if headed && fault.Is(err, fault.NoBrowser) {
		return fault.From(err).WithHint("The broker may have no display: leave out `headed`.")
	}
	return err
}
