package cdp

import (
	"regexp"
	"slices"

	"tabwire/bridge"
	"tabwire/broker/api"
	"tabwire/broker/internal/session"
)

func browserHandlers() map[string]handler {
	return map[string]handler{
		"Browser.getVersion":         getVersion,
		"Browser.close":              disconnect,
		"Browser.getWindowForTarget": getWindowForTarget,
		"Browser.getWindowBounds":    getWindowBounds,
		"Browser.setWindowBounds":    setWindowBounds,
	}
}

func getVersion(c *client, _ *command) (any, error) {
	profile := c.call.Browser.Profile
	return bridge.Params{
		"protocolVersion": "1.3", "product": regexp.MustCompile(`Chrome/[\d.]+`).FindString(profile.UserAgent),
		"revision": "", "userAgent": profile.UserAgent, "jsVersion": "",
	}, nil
}

// disconnect is all that closing the person's browser does.
func disconnect(c *client, cmd *command) (any, error) {
	c.answer(cmd, nil, nil)
	c.end(errDisconnect)
	return nil, nil
}

// window is the extension's description of one that holds a tab of the owner.
type window struct {
	bridge.Bounds
	ID    int    `json:"id"`
	State string `json:"state,omitempty"`
}

// bounds is a window's place in CDP's words.
type bounds struct {
	bridge.Bounds
	WindowState string `json:"windowState"`
}

func describeWindow(call *session.Call, id int) (any, error) {
	var windows []window
	if err := call.Browser.Request(call, call.Caller.ID, "windows.list", nil, &windows); err != nil {
		return nil, err
	}
	at := slices.IndexFunc(windows, func(w window) bool { return w.ID == id })
	if at < 0 {
		return nil, asChrome(api.CDPServerError, "Browser window not found")
	}
	return bridge.Params{"windowId": id, "bounds": bounds{windows[at].Bounds, windows[at].State}}, nil
}

func getWindowForTarget(c *client, cmd *command) (any, error) {
	return c.onTab(cmd, func(call *session.Call) (any, error) {
		states, err := call.Browser.TabStates(call, call.Caller.ID)
		if err != nil {
			return nil, err
		}
		at := slices.IndexFunc(states, func(state bridge.TabState) bool { return state.Tab == call.Tab.Tab })
		if at < 0 {
			return nil, errNoTarget()
		}
		return describeWindow(call, states[at].Window)
	})
}

func getWindowBounds(c *client, cmd *command) (any, error) {
	return c.later(cmd, func(call *session.Call) (any, error) { return describeWindow(call, arg[int](cmd, "windowId")) })
}

// setWindowBounds leaves it to the extension to ask for consent, if the window holds the person's tabs too.
func setWindowBounds(c *client, cmd *command) (any, error) {
	to := arg[bounds](cmd, "bounds")
	return c.later(cmd, func(call *session.Call) (any, error) {
		return nil, call.Browser.Request(call, call.Caller.ID, "windows.place", window{to.Bounds, arg[int](cmd, "windowId"), to.WindowState}, nil)
	})
}
