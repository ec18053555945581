package tabs

import (
	"context"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/page"
)

// change runs one of the extension's commands on the call's tab, and describes the tab afterwards.
func change(c *page.Call, method string, params page.Params) (api.Tab, error) {
	if err := c.Tab.Request(c, method, params, nil); err != nil {
		return api.Tab{}, err
	}
	return current(c)
}

func current(c *page.Call) (api.Tab, error) {
	listed, err := c.Browser.Tabs(c)
	for _, tab := range listed {
		if tab.ID == c.Tab.ID {
			return tab.Tab, nil
		}
	}
	if err == nil {
		err = fault.New(fault.TabNotFound, "the tab has closed")
	}
	return api.Tab{}, err
}

func activate(c *page.Call, _ api.None) (api.Tab, error) { return change(c, "tabs.activate", nil) }

func discard(c *page.Call, _ api.None) (api.Tab, error) { return change(c, "tabs.discard", nil) }

func move(c *page.Call, p api.TabsMoveParams) (api.Tab, error) {
	if c.Tab.Shared {
		if err := c.RequireConsent(api.ConsentWindows); err != nil {
			return api.Tab{}, err
		}
	}
	return change(c, "tabs.move", page.Params{"index": p.Index, "window": p.Window})
}

type muting struct{ forget func() }

func mute(c *page.Call, p api.SwitchParams) (api.Tab, error) {
	tab, state := c.Tab, page.State[muting](c.Tab)
	if state.forget != nil {
		state.forget()
	}
	if !p.Off {
		state.forget = tab.Defer(func(ctx context.Context) { _ = tab.Request(ctx, "tabs.mute", page.Params{"muted": false}, nil) })
	}
	return change(c, "tabs.mute", page.Params{"muted": !p.Off})
}

func duplicate(c *page.Call, _ api.None) (api.Tab, error) {
	copied, err := c.Tab.Duplicate(c)
	if err != nil {
		return api.Tab{}, err
	}
	c.Session.Select(copied)
	// Until it commits, the copy is a blank page that a next call would take for the real one.
	if err = copied.Attach(c); err == nil {
		err = copied.Await(c, func() bool { return copied.URL() != "about:blank" || c.Tab.URL() == "about:blank" })
	}
	if err == nil {
		_, err = page.AwaitStage(c.On(copied), "")
	}
	if err != nil {
		return api.Tab{}, fault.From(err).Within("the copy is tab %s", copied.ID)
	}
	c.TakeEffects(copied)
	return current(c.On(copied))
}
