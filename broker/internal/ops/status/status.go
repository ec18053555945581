// Package status reports on the way to the browser, and ends sessions.
package status

import (
	"context"
	"time"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/page"
)

// pingTimeout tells a frozen browser, whose socket is still open, from a working one.
const pingTimeout = 3 * time.Second

// Handlers lists this domain's operations.
func Handlers() []page.Handler {
	return []page.Handler{
		page.Handle(api.Status, status),
		page.Handle(api.SessionEnd, endSession),
	}
}

func status(c *page.Call, _ api.None) (api.StatusResult, error) {
	result := api.StatusResult{
		Version: api.Version, Tunnel: !c.Caller.OnBrokerSocket, From: c.Caller.From,
		Owner: c.Caller.Name, Scopes: c.Caller.Scopes, Session: c.Session.Name, Browsers: []api.BrowserStatus{},
	}
	if tab := c.Session.Working(); tab != nil && !tab.Closed() {
		result.Tab = tab.ID
	}
	browsers, err := c.Session.Browsers(c)
	if err != nil {
		return result, err
	}
	for _, browser := range browsers {
		ctx, cancel := context.WithTimeout(c, pingTimeout)
		if browser.Request(ctx, "ping", nil, nil) == nil {
			described := describe(browser)
			// An older extension does not know the question.
			if err := browser.Request(ctx, "debugger.check", nil, nil); fault.Is(err, fault.DebuggerForbidden) {
				described.Error = fault.From(err)
			}
			result.Browsers = append(result.Browsers, described)
		}
		cancel()
	}
	if len(result.Browsers) == 0 {
		return result, fault.New(fault.NoBrowser, "the browser is connected but does not answer")
	}
	return result, nil
}

func describe(browser *page.Browser) api.BrowserStatus {
	access := browser.Access()
	described := api.BrowserStatus{
		Name: browser.Name, Version: browser.Profile.Version, OS: browser.Profile.OS, ExtensionVersion: browser.Profile.ExtensionVersion,
		Launched: access.Throwaway, Access: api.AccessNone,
	}
	described.Tabs, _ = browser.CountTabs()
	switch {
	case access.Paused:
		described.Access = api.AccessPaused
	case access.Granted:
		described.Access = api.AccessGranted
	}
	return described
}

func endSession(c *page.Call, p api.SessionEndParams) (api.Done, error) {
	// This call's own context ends with the session. The clean-up has its own deadline.
	c.Session.End(p.KeepTabs)
	return api.Done{Message: "ended session " + c.Session.Name}, nil
}
