package cdp

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"sync"

	"tabwire/auth/fault"
	"tabwire/bridge"
	"tabwire/broker/api"
	"tabwire/broker/internal/session"
	"tabwire/extension"
)

// pageDomains concern one page alone. Of their methods, a client gets those that the extension's guard
// relays for the broker's own operations.
var pageDomains = []string{
	"Accessibility", "Animation", "Audits", "CSS", "DOM", "DOMDebugger", "DOMSnapshot", "Debugger", "Emulation", "Fetch", "IO",
	"Input", "Inspector", "Log", "Network", "Overlay", "Page", "Performance", "PerformanceTimeline", "Profiler", "Runtime",
}

// leaving is all that works on a page that is closed to the client: letting it run, and going elsewhere.
var leaving = []string{
	"Page.navigate", "Page.navigateToHistoryEntry", "Page.getNavigationHistory", "Page.stopLoading", "Page.close",
	"Page.handleJavaScriptDialog", "Page.removeScriptToEvaluateOnNewDocument", "Page.setLifecycleEventsEnabled", "Page.getFrameTree",
	"Runtime.runIfWaitingForDebugger", "Runtime.releaseObject", "Fetch.continueRequest", "Fetch.failRequest",
}

// reasons says why, for what scripts commonly try. It is by method or by domain.
var reasons = map[string]string{
	"Target.createBrowserContext": "a new browser context cannot be made in a person's profile; " +
		"use the default one: browser.contexts()[0] in Playwright, browser.newPage() in Puppeteer",
	"Browser.setContentsSize":     "an extension sizes only whole windows; set the page's viewport instead",
	"Browser.grantPermissions":    "permissions belong to the person's profile, and only they can grant one",
	"Browser.setPermission":       "permissions belong to the person's profile, and only they can grant one",
	"Browser.resetPermissions":    "permissions belong to the person's profile",
	"Network.clearBrowserCookies": "it would sign the person out of every site",
	"Network.clearBrowserCache":   "the cache is the whole browser's; use Network.setCacheDisabled",
	"Network.loadNetworkResource": "it would load a URL past the site policy",
	"DOM.setFileInputFiles":       "it would read the browser machine's files; `cdp send` takes this machine's as `upload`",
	"Storage":                     "it reaches the data of the whole profile",
	"Security":                    "certificate checks protect the person's profile",
	"Tracing":                     "a trace records every tab of the browser",
	"HeapProfiler":                "Chrome gives it to no extension",
	"Profiler":                    "Chrome gives it to no extension",
}

// Tables wait for first use, since their handlers lead back to route.
var anywhere, onPages func() map[string]handler

func init() {
	anywhere = sync.OnceValue(func() map[string]handler {
		return merge(targetHandlers(), browserHandlers(), cookieHandlers(), downloadHandlers())
	})
	onPages = sync.OnceValue(func() map[string]handler {
		return merge(pageHandlers(), scriptHandlers(), fetchHandlers(), captureHandlers())
	})
}

func merge(tables ...map[string]handler) map[string]handler {
	all := map[string]handler{}
	for _, table := range tables {
		for method, handle := range table {
			all[method] = handle
		}
	}
	return all
}

// route is the default-deny filter. It finds a command's handler, with the checks that a page's command needs.
func route(cmd *command) (handler, error) {
	if handle := anywhere()[cmd.method]; handle != nil {
		return handle, nil
	}
	domain, verb, _ := strings.Cut(cmd.method, ".")
	handle := onPages()[cmd.method]
	cannotUndo := domain == "Emulation" && !bridge.IsSetting(cmd.method)
	switch {
	case handle != nil:
	case reasons[cmd.method] != "" || !slices.Contains(pageDomains, domain) || !extension.Relays(cmd.method) || cannotUndo:
		return nil, errNotPermitted(cmd)
	case verb == "enable":
		handle = enable
	case verb == "disable":
		handle = disable
	default:
		handle = passOn
	}
	if n := cmd.view.node; n == nil || n.target == nil {
		return nil, asChrome(api.CDPMethodNotFound, "'"+cmd.method+"' wasn't found")
	}
	return func(c *client, cmd *command) (any, error) {
		if err := check(cmd); err != nil {
			return nil, err
		}
		return handle(c, cmd)
	}, nil
}

func errNotPermitted(cmd *command) error {
	reason := reasons[cmd.method]
	if reason == "" {
		reason = reasons[cmd.domain()]
	}
	if reason == "" {
		reason = "it is not among the methods that are safe in a person's browser"
	}
	return unsupported("%q is refused: %s", cmd.method, reason)
}

func unsupported(format string, args ...any) error {
	return fault.New(fault.Unsupported, format, args...).WithHint("See docs/cdp.md.")
}

// logName keeps a client's own words out of the audit log.
func logName(method string) string {
	if extension.Relays(method) || reasons[method] != "" || anywhere()[method] != nil {
		return "cdp." + method
	}
	return "cdp.unknown"
}

// check holds a page's command to the site policy, and out of the extensions' worlds.
func check(cmd *command) error {
	n := cmd.view.node
	isSwitch := strings.HasSuffix(cmd.method, ".enable") || strings.HasSuffix(cmd.method, ".disable")
	if !isSwitch && !slices.Contains(leaving, cmd.method) {
		if err := permitTarget(cmd.call, n.target); err != nil {
			return err
		}
	}
	if cmd.domain() == "Input" {
		// Input falls into whichever frame is there.
		for _, frame := range n.target.Tab().Frames() {
			if err := cmd.call.Gate.PermitControl(cmd.call, frame.Site()); err != nil {
				return err
			}
		}
	}
	if url := arg[string](cmd, "url"); url != "" {
		// A script's URL may be any name that its page gave it.
		if err := cmd.call.Permit(url); err != nil && (cmd.domain() != "Debugger" || strings.HasPrefix(url, "http")) {
			return err
		}
	}
	if id := arg[string](cmd, "requestId"); cmd.domain() == "Network" && id != "" && !n.watch.requests.permitted[id] {
		return asChrome(api.CDPServerError, "No resource with given identifier found")
	}
	if strings.HasPrefix(arg[string](cmd, "handle"), "blob:") || cmd.args["scriptToEvaluateOnLoad"] != nil {
		return unsupported("%s is refused with these parameters", cmd.method)
	}
	if bridge.IsOwnWorld(arg[string](cmd, "worldName"), "") {
		return unsupported("that world's name is tabwire's own")
	}
	return checkWorlds(cmd)
}

// permitTarget asks for every frame in the target's process, since a client's isolated world can reach
// into each, and for the frames above it. Chrome's error page shows nothing of its site.
func permitTarget(call *session.Call, target *bridge.Target) error {
	for !target.HasFrames() {
		target = target.Parent
	}
	for _, frame := range target.Tab().Frames() {
		if frame.Target() == target && !frame.Failed() {
			if err := permitFrame(call, frame); err != nil {
				return err
			}
		}
	}
	return nil
}

func permitFrame(call *session.Call, frame *bridge.Frame) error {
	for ; frame != nil; frame = frame.Parent() {
		if err := call.Permit(frame.Site()); err != nil {
			return err
		}
	}
	return nil
}

// shown is a URL, or only its origin if it is forbidden, as a file in a shared tab's history is.
func shown(call *session.Call, url string) string {
	// Clients know the error page by its URL.
	if !strings.Contains(url, "://") || strings.HasPrefix(url, "chrome-error:") {
		return url
	}
	origin, _, _ := strings.Cut(call.ShownURL(url), " (forbidden)")
	return origin
}

// checkWorlds refuses a command that names a context which the client was never shown.
func checkWorlds(cmd *command) error {
	hidden := cmd.view.node.hidden
	for name, value := range cmd.args {
		var world string
		switch name {
		case "contextId", "executionContextId":
			var number float64
			_ = json.Unmarshal(value, &number) // Chrome refuses any other type.
			world = strconv.Itoa(int(number))
		case "uniqueContextId":
			world = arg[string](cmd, name)
		case "objectId", "promiseObjectId", "prototypeObjectId", "callFrameId":
			world = strconv.Itoa(worldOfObject(arg[string](cmd, name)))
		}
		if hidden[world] {
			return asChrome(api.CDPServerError, "Cannot find context with specified id")
		}
	}
	return nil
}

// worldOfObject reads V8's id of an object or a call frame: isolate, context and number, with dots between.
func worldOfObject(id string) int {
	_, rest, _ := strings.Cut(id, ".")
	middle, _, _ := strings.Cut(rest, ".")
	world, _ := strconv.Atoi(strings.TrimSpace(middle)) // Chrome refuses an id of another form.
	return world
}
