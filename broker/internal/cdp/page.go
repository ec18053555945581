package cdp

import (
	"encoding/json"
	"slices"
	"strings"

	"tabwire/bridge"
	"tabwire/broker/internal/session"
)

// alwaysOn are the domains that the broker keeps enabled. A client's switch only says whether it hears them.
var alwaysOn = []string{"Page", "Runtime", "Log", "Network", "Inspector"}

// lifecycle stands in view.hears for the events that Page.setLifecycleEventsEnabled turns on.
const lifecycle = "Page.lifecycleEvent"

func pageHandlers() map[string]handler {
	return map[string]handler{
		"Page.navigate":                  navigate,
		"Page.getNavigationHistory":      func(c *client, cmd *command) (any, error) { return c.relay(cmd, masker(cmd.call)) },
		"Page.getFrameTree":              func(c *client, cmd *command) (any, error) { return c.relay(cmd, masker(cmd.call)) },
		"Page.setLifecycleEventsEnabled": setLifecycleEvents,
		"Page.bringToFront":              activateTarget,
		"Page.close":                     closePage,
		// Playwright sets a headless browser's fonts as it connects. Chrome takes that once, and cannot undo it.
		"Page.setFontFamilies": accept,
		"DOM.getDocument": func(c *client, cmd *command) (any, error) {
			cmd.view.use("DOM")
			cmd.view.hears["DOM"] = true
			return c.relay(cmd, nil)
		},
	}
}

// use counts the view among a domain's users, so that it is disabled after the last.
func (v *view) use(domain string) {
	if !slices.Contains(alwaysOn, domain) && v.undos[domain] == nil {
		v.undos[domain] = v.node.target.Share(domain)
	}
}

func enable(c *client, cmd *command) (any, error) {
	v, domain := cmd.view, cmd.domain()
	v.use(domain)
	switch domain {
	case "Network":
		// Enabling it again would change the sizes of the buffers that hold bodies.
		v.hears[domain] = true
		return nil, nil
	case "Runtime", "Debugger", "CSS":
		return c.relay(cmd, func(result json.RawMessage) any {
			c.catchUp(v, domain)
			return result
		})
	}
	v.hears[domain] = true
	clear(cmd.args)
	return c.relay(cmd, nil)
}

// catchUp tells a view what Chrome told only the domain's first user.
func (c *client) catchUp(v *view, domain string) {
	if v.hears[domain] {
		return
	}
	v.hears[domain] = true
	for _, event := range v.node.target.Announced(domain) {
		if params, ok := v.node.vet(event); ok {
			c.emit(v, event.Method, params)
		}
	}
}

func disable(_ *client, cmd *command) (any, error) {
	v, domain := cmd.view, cmd.domain()
	delete(v.hears, domain)
	for key := range v.undos {
		if domain == "Debugger" && strings.HasPrefix(key, undoBreakpoint) {
			v.release(key)
		}
	}
	v.release(domain)
	return nil, nil
}

// setLifecycleEvents passes on only the switch to on, for which Chrome repeats the stages so far.
func setLifecycleEvents(c *client, cmd *command) (any, error) {
	if cmd.view.hears[lifecycle] = arg[bool](cmd, "enabled"); !cmd.view.hears[lifecycle] {
		return nil, nil
	}
	return c.relay(cmd, nil)
}

func navigate(c *client, cmd *command) (any, error) {
	w := cmd.view.node.watch
	before := w.downloads
	return c.relay(cmd, func(result json.RawMessage) any {
		var fields bridge.Params
		// Chrome saw only a request that was given up, because the broker took the response.
		if w.downloads > before && json.Unmarshal(result, &fields) == nil && fields["errorText"] != nil {
			fields["isDownload"] = true
			return fields
		}
		return result
	})
}

// closePage lets the page ask before it is left, as Target.closeTarget does not.
func closePage(c *client, cmd *command) (any, error) {
	tab := cmd.view.node.watch.tab
	if tab.Shared {
		return closeTarget(c, cmd)
	}
	// Chrome's reply waits for the dialog's answer, which a client gives only after this one.
	c.background(func() { _ = tab.Request(cmd.call, "tabs.close", nil, nil) })
	return nil, nil
}

// masker returns a function that cuts each forbidden URL in a result or an event down to its origin.
func masker(call *session.Call) func(json.RawMessage) any {
	return func(raw json.RawMessage) any {
		var tree any
		if json.Unmarshal(raw, &tree) == nil && mask(call, tree) {
			return tree
		}
		return raw
	}
}

func mask(call *session.Call, tree any) (changed bool) {
	switch tree := tree.(type) {
	case []any:
		for _, item := range tree {
			changed = mask(call, item) || changed
		}
	case map[string]any:
		for _, name := range []string{"url", "unreachableUrl", "userTypedURL"} {
			if url, _ := tree[name].(string); shown(call, url) != url {
				tree[name], changed = shown(call, url), true
				delete(tree, "urlFragment")
				if tree["title"] != nil {
					tree["title"] = ""
				}
			}
		}
		for _, item := range tree {
			changed = mask(call, item) || changed
		}
	}
	return changed
}
