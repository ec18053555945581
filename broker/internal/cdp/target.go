package cdp

import (
	"cmp"
	"slices"

	"tabwire/auth/fault"
	"tabwire/bridge"
	"tabwire/broker/api"
	"tabwire/broker/internal/session"
)

const blankURL = "about:blank"

func targetHandlers() map[string]handler {
	return map[string]handler{
		"Target.setDiscoverTargets":    setDiscoverTargets,
		"Target.setAutoAttach":         setAutoAttach,
		"Target.getTargets":            getTargets,
		"Target.getTargetInfo":         getTargetInfo,
		"Target.attachToTarget":        attachToTarget,
		"Target.attachToBrowserTarget": func(c *client, cmd *command) (any, error) { return c.attachByHand(cmd, nil) },
		"Target.detachFromTarget":      detachFromTarget,
		"Target.createTarget":          createTarget,
		"Target.closeTarget":           closeTarget,
		"Target.activateTarget":        activateTarget,
		"Target.getBrowserContexts": func(*client, *command) (any, error) {
			return bridge.Params{"browserContextIds": []string{}, "defaultBrowserContextId": defaultContext}, nil
		},
		// No tab has DevTools open that a client may know of.
		"Target.getDevToolsTarget":        accept,
		"Runtime.runIfWaitingForDebugger": runIfWaiting,
	}
}

func browserInfo() bridge.Params {
	return bridge.Params{"targetId": "browser", "type": "browser", "title": "", "url": "", "attached": true, "canAccessOpener": false}
}

// errNoTarget is the same for another owner's target as for one that never was.
func errNoTarget() error { return asChrome(api.CDPInvalidParams, "No target with given id found") }

// named is the target that a command names, or else its session's.
func (c *client) named(cmd *command) (*node, error) {
	n := cmd.view.node
	if id := arg[string](cmd, "targetId"); id != "" {
		n = c.find(id)
	}
	if n == nil {
		return nil, errNoTarget()
	}
	return n, nil
}

func runIfWaiting(_ *client, cmd *command) (any, error) {
	cmd.view.release(undoHold)
	return nil, nil
}

func setDiscoverTargets(c *client, cmd *command) (any, error) {
	v, before := cmd.view, cmd.view.discover
	if v.discover = nil; arg[bool](cmd, "discover") {
		v.discover = filterOf(cmd)
	}
	if v.discover.admits("browser") && !before.admits("browser") {
		c.emit(v, "Target.targetCreated", bridge.Params{"targetInfo": browserInfo()})
	}
	for _, n := range c.nodes() {
		if v.discover.admits(n.kind) && !before.admits(n.kind) {
			c.emit(v, "Target.targetCreated", bridge.Params{"targetInfo": c.info(n)})
		}
	}
	return nil, nil
}

func setAutoAttach(c *client, cmd *command) (any, error) {
	v := cmd.view
	if !arg[bool](cmd, "autoAttach") {
		v.autoAttach = nil
		for _, child := range c.viewsWhere(func(other *view) bool { return other.parent == v && other.automatic }) {
			c.detach(child)
		}
		return nil, nil
	}
	if !arg[bool](cmd, "flatten") {
		return nil, errNotFlat()
	}
	v.autoAttach, v.holdsChildren = filterOf(cmd), arg[bool](cmd, "waitForDebuggerOnStart")
	nodes := c.nodes()
	for _, n := range nodes {
		if v.attracts(n) && !c.attachedTo(v, n) && len(c.views) < maxViews {
			c.attach(v, n, false).automatic = true
		}
	}
	if v.id != "" || len(nodes) > 0 {
		return nil, nil
	}
	// Scripts take it for granted that a browser has a page. An owner that may open none still connects.
	return c.later(cmd, func(call *session.Call) (any, error) {
		_, _ = c.open(call, nil)
		return nil, nil
	})
}

func errNotFlat() error { return unsupported("only flat sessions are offered; pass flatten: true") }

// withTitles answers once the tab strip has said what the pages are called.
func (c *client) withTitles(cmd *command, result func() any) (any, error) {
	return c.later(cmd, func(call *session.Call) (answer any, err error) {
		states, err := call.Browser.TabStates(call, call.Caller.ID)
		c.locked(func() {
			for _, state := range states {
				if w := c.watches[state.Tab]; w != nil && call.Permit(state.URL) == nil {
					w.title = state.Title
				}
			}
			answer = result()
		})
		return answer, err
	})
}

func getTargets(c *client, cmd *command) (any, error) {
	filter := filterOf(cmd)
	return c.withTitles(cmd, func() any {
		infos := []bridge.Params{}
		for _, n := range c.nodes() {
			if filter.admits(n.kind) {
				infos = append(infos, c.info(n))
			}
		}
		return bridge.Params{"targetInfos": infos}
	})
}

func getTargetInfo(c *client, cmd *command) (any, error) {
	if cmd.view.node == nil && cmp.Or(arg[string](cmd, "targetId"), "browser") == "browser" {
		return bridge.Params{"targetInfo": browserInfo()}, nil
	}
	n, err := c.named(cmd)
	if err != nil {
		return nil, err
	}
	return c.withTitles(cmd, func() any { return bridge.Params{"targetInfo": c.info(n)} })
}

func attachToTarget(c *client, cmd *command) (any, error) {
	if !arg[bool](cmd, "flatten") {
		return nil, errNotFlat()
	}
	id := arg[string](cmd, "targetId")
	n := c.find(id)
	if n == nil && id != "browser" {
		return nil, errNoTarget()
	}
	return c.attachByHand(cmd, n)
}

func (c *client) attachByHand(cmd *command, n *node) (any, error) {
	if len(c.views) >= maxViews {
		return nil, fault.New(fault.RateLimited, "this client already has %d sessions", maxViews)
	}
	return bridge.Params{"sessionId": c.attach(cmd.view, n, false).id}, nil
}

func detachFromTarget(c *client, cmd *command) (any, error) {
	v := c.views[arg[string](cmd, "sessionId")]
	if v == nil || v.parent == nil {
		return nil, asChrome(api.CDPInvalidParams, "No session with given id")
	}
	c.detach(v)
	return nil, nil
}

func createTarget(c *client, cmd *command) (any, error) {
	if context := arg[string](cmd, "browserContextId"); !slices.Contains([]string{"", defaultContext}, context) {
		return nil, asChrome(api.CDPServerError, "Failed to find browser context")
	}
	var window *bridge.Bounds
	if arg[bool](cmd, "newWindow") {
		window = &bridge.Bounds{Left: arg[*int](cmd, "left"), Top: arg[*int](cmd, "top"), Width: arg[*int](cmd, "width"), Height: arg[*int](cmd, "height")}
	}
	return c.later(cmd, func(call *session.Call) (any, error) {
		page, err := c.open(call, window)
		if err != nil {
			return nil, err
		}
		if url := cmp.Or(arg[string](cmd, "url"), blankURL); url != blankURL {
			page.target.Post("Page.navigate", bridge.Params{"url": url})
		}
		return bridge.Params{"targetId": page.id}, nil
	})
}

// open makes a tab of the client's session, and announces it. The command line of a session that has had none takes it too.
func (c *client) open(call *session.Call, window *bridge.Bounds) (*node, error) {
	tab, err := call.Session.OpenTab(call, call.Browser, window)
	if err != nil {
		return nil, err
	}
	if !call.Session.HasTab(call.Browser) {
		call.Session.Select(tab)
	}
	return c.adopt(tab.Tab)
}

// onTab answers with work on the tab of the command's target.
func (c *client) onTab(cmd *command, work func(call *session.Call) (any, error)) (any, error) {
	n, err := c.named(cmd)
	if err != nil {
		return nil, err
	}
	return c.later(cmd, func(call *session.Call) (any, error) { return work(call.On(n.watch.tab)) })
}

func closeTarget(c *client, cmd *command) (any, error) {
	return c.onTab(cmd, func(call *session.Call) (any, error) {
		if call.Tab.Shared {
			return bridge.Params{"success": true}, call.Tab.Release(call)
		}
		return bridge.Params{"success": true}, call.Tab.Close(call)
	})
}

func activateTarget(c *client, cmd *command) (any, error) {
	return c.onTab(cmd, func(call *session.Call) (any, error) { return nil, call.Tab.Request(call, "tabs.activate", nil, nil) })
}
