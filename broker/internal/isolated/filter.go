package isolated

import (
	_ "embed"
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"tabwire/auth/fault"
	"tabwire/extension"
)

// methods.json decides each method of the protocol that the extension does not relay. One that it does not name is refused.
//
//go:embed methods.json
var decisions []byte

type decision struct{ Passed, Refused string }

// decided says of each method in the file whether it passes.
var decided = sync.OnceValue(func() map[string]bool {
	var domains map[string]decision
	if err := json.Unmarshal(decisions, &domains); err != nil {
		panic(err)
	}
	passes := map[string]bool{}
	for domain, each := range domains {
		for _, name := range strings.Fields(each.Passed + " " + each.Refused) {
			passes[domain+"."+name] = slices.Contains(strings.Fields(each.Passed), name)
		}
	}
	return passes
})

// Passes reports whether a client of an isolated browser may send a method, with suitable parameters.
func Passes(method string) bool { return extension.Relays(method) || decided()[method] }

// grantable are the permissions that give a page nothing of this machine, in both of the protocol's spellings.
var grantable = strings.Fields(`geolocation notifications push backgroundsync backgroundfetch periodicbackgroundsync durablestorage persistentstorage
	storageaccess toplevelstorageaccess paymenthandler wakelockscreen screenwakelock pointerlock keyboardlock protectedmediaidentifier
	sensors accelerometer gyroscope magnetometer ambientlightsensor localnetworkaccess localnetwork loopbacknetwork`)

// params is a map, because a struct would take "URL" for "url" where Chrome does not.
type params map[string]json.RawMessage

// param is a parameter's value, or the zero value if it is absent or of another type.
func param[T any](p params, name string) (value T) {
	_ = json.Unmarshal(p[name], &value)
	return value
}

func (p params) set(name string, value any) {
	p[name], _ = json.Marshal(value) // Only plain data is passed.
}

func refuse(format string, args ...any) error {
	return fault.New(fault.Unsupported, "an isolated browser gives nothing of its machine: "+format, args...).WithHint("See docs/cdp.md.")
}

// isWebURL is false for the machine's disk, the browser's own pages and extensions'.
func isWebURL(address string) bool {
	scheme, rest, _ := strings.Cut(strings.ToLower(address), ":")
	switch scheme {
	case "http", "https", "data", "javascript":
		return true
	case "blob":
		return strings.HasPrefix(rest, "null/") || isWebURL(rest)
	case "about":
		page := rest[:strings.IndexAny(rest+"#", "?#")]
		return page == "blank" || page == "srcdoc"
	}
	return false
}

// check is the default-deny filter. It may change the parameters.
func check(method string, p params, headed bool) error {
	if !Passes(method) {
		return refuse("%.100q is refused", method)
	}
	switch method {
	case "Page.navigate", "Target.createTarget", "Network.loadNetworkResource", "Fetch.continueRequest":
		if address := param[string](p, "url"); address != "" && !isWebURL(address) {
			return fault.New(fault.URLForbidden, "an isolated browser opens only web pages").WithHint("To show a file, serve its folder on localhost.")
		}
	case "Target.createBrowserContext":
		if p["proxyServer"] != nil || p["proxyBypassList"] != nil || len(param[[]any](p, "originsWithUniversalNetworkAccess")) > 0 {
			return refuse("its traffic leaves from your machine, by no other proxy")
		}
	case "Target.attachToTarget", "Target.setAutoAttach":
		if p["autoAttach"] != nil && !param[bool](p, "autoAttach") {
			p.set("flatten", true)
		} else if !param[bool](p, "flatten") {
			return refuse("only flat sessions are offered; pass flatten: true")
		}
	case "Browser.grantPermissions":
		return checkPermissions(param[[]string](p, "permissions")...)
	case "Browser.setPermission":
		if param[string](p, "setting") == "granted" {
			return checkPermissions(param[string](param[params](p, "permission"), "name"))
		}
	case "Input.dispatchDragEvent":
		data := param[params](p, "data")
		p.set("data", data)
		if len(param[[]any](data, "files")) > 0 || namesLocalURL(data) {
			return refuse("a path cannot be dropped; build a DataTransfer in the page")
		}
	case "Input.dispatchKeyEvent", "Input.dispatchMouseEvent":
		if headed && pastes(p) {
			return refuse("a window shares the person's clipboard, so pasting works only headless")
		}
	case "Tracing.start":
		if p["perfettoConfig"] != nil || p["tracingBackend"] != nil || param[bool](param[params](p, "traceConfig"), "enableSystrace") {
			return refuse("a trace may cover only the browser")
		}
	}
	return nil
}

func checkPermissions(names ...string) error {
	for _, name := range names {
		if !slices.Contains(grantable, strings.ToLower(strings.ReplaceAll(name, "-", ""))) {
			return refuse("the permission %.40q is refused", name)
		}
	}
	return nil
}

// namesLocalURL is for a drop, which opens a URL that no page takes.
func namesLocalURL(data params) bool {
	return slices.ContainsFunc(param[[]params](data, "items"), func(item params) bool {
		return slices.ContainsFunc([]string{"file:", "chrome:", "devtools:", "view-source:", "-extension:", "-untrusted:"}, func(scheme string) bool {
			return strings.Contains(strings.ToLower(param[string](item, "data")), scheme)
		})
	})
}

func pastes(event params) bool {
	const control, meta, shift, keyV, keyInsert = 2, 4, 8, 86, 45
	modifiers, code, key := int(param[float64](event, "modifiers")), param[float64](event, "windowsVirtualKeyCode"), strings.ToLower(param[string](event, "key"))
	commands := strings.ToLower(strings.Join(param[[]string](event, "commands"), " "))
	return param[string](event, "button") == "middle" || key == "paste" || strings.Contains(commands, "paste") || strings.Contains(commands, "yank") ||
		((code == keyV || key == "v" || param[string](event, "code") == "KeyV") && modifiers&(control|meta) != 0) ||
		((code == keyInsert || key == "insert") && modifiers&shift != 0)
}

// targetInfo is the part of Chrome's that says whether a client may have the target.
type targetInfo struct{ TargetID, Type, URL string }

func (t targetInfo) isHidden() bool {
	return t.Type == "browser_ui" || t.Type == "background_page" || t.Type == "webview" ||
		(t.URL != "" && !isWebURL(t.URL) && !strings.HasPrefix(t.URL, "chrome-error:"))
}
