// Package status reports on the way to the browser, and ends sessions.
package status

import (
	"context"
	"time"

	"tabwire/auth/fault"
	"tabwire/bridge"
	"tabwire/broker/api"
	"tabwire/broker/internal/session"
)

// pingTimeout tells a frozen browser, whose socket is still open, from a working one.
const pingTimeout = 3 * time.Second

// Handlers lists this domain's operations.
func Handlers() []session.Handler {
	return []session.Handler{
		session.Handle(api.Status, status),
		session.Handle(api.SessionEnd, endSession),
	}
}

func status(c *session.Call, _ api.None) (api.StatusResult, error) {
	result := api.StatusResult{
		Version: api.Version, Tunnel: !c.Caller.OnBrokerSocket, From: c.Caller.From,
		Owner: c.Caller.Name, Scopes: c.Caller.Scopes, Session: c.Session.Name, Browsers: []api.BrowserStatus{},
	}
	if tab := c.Session.Working(); tab != nil && !tab.Closed() {
		result.Tab = tab.ID
	}
	if _, err := c.Session.Hub().Browser(c, ""); err != nil {
		return result, err
	}
	for _, browser := range c.Session.Hub().Browsers() {
		ctx, cancel := context.WithTimeout(c, pingTimeout)
		if browser.Request(ctx, "", "ping", nil, nil) == nil {
			result.Browsers = append(result.Browsers, describe(browser, c.Caller.ID))
		}
		cancel()
	}
	if len(result.Browsers) == 0 {
		return result, fault.New(fault.NoBrowser, "the browser is connected but does not answer")
	}
	return result, nil
}

func describe(browser *bridge.Browser, owner string) api.BrowserStatus {
	access := browser.Access()
	described := api.BrowserStatus{
		Name: browser.Name, Version: browser.Profile.Version, OS: browser.Profile.OS, ExtensionVersion: browser.Profile.ExtensionVersion,
		Launched: access.Throwaway, Access: api.AccessNone, Tabs: len(browser.Tabs(owner)),
	}
	switch {
	case access.Paused:
		described.Access = api.AccessPaused
	case access.Granted(owner):
		described.Access = api.AccessGranted
	}
	return described
}

func endSession(c *session.Call, p api.SessionEndParams) (api.Done, error) {
	ending := session.CloseTabs
	if p.KeepTabs {
		ending = session.KeepTabs
	}
	// This call's own context ends with the session. The clean-up has its own deadline.
	<-c.Session.Manager().End(c.Session, ending)
	return api.Done{Message: "ended session " + c.Session.Name}, nil
}
