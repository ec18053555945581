// Package tabs lists, opens, closes and arranges tabs and windows.
package tabs

import (
	"slices"

	"tabwire/bridge"
	"tabwire/broker/api"
	"tabwire/broker/internal/session"
)

// Handlers lists this domain's operations.
func Handlers() []session.Handler {
	return []session.Handler{
		session.Handle(api.Tabs, list),
		session.Handle(api.TabsOpen, open),
		session.Handle(api.TabsSelect, selectTab),
		session.Handle(api.TabsClose, closeTab),
		session.Handle(api.TabsKeep, keep),
		session.Handle(api.TabsActivate, activate),
		session.Handle(api.TabsMove, move),
		session.Handle(api.TabsDuplicate, duplicate),
		session.Handle(api.TabsMute, mute),
		session.Handle(api.TabsDiscard, discard),
		session.Handle(api.Windows, listWindows),
		session.Handle(api.WindowsOpen, openWindow),
		session.Handle(api.WindowsPlace, placeWindow),
		session.Handle(api.WindowsTile, tile),
		session.Handle(api.WindowsSave, saveLayout),
		session.Handle(api.WindowsRestore, restoreLayout),
	}
}

func list(c *session.Call, _ api.None) (api.TabsResult, error) {
	result := api.TabsResult{Tabs: []api.Tab{}}
	states, err := c.Browser.TabStates(c, c.Caller.ID)
	for _, state := range states {
		result.Tabs = append(result.Tabs, describe(c, state))
	}
	return result, err
}

func describe(c *session.Call, state bridge.TabState) api.Tab {
	tab, working := state.Tab, c.Session.Working()
	described := api.Tab{
		ID: tab.ID, URL: c.ShownURL(state.URL), Browser: tab.Browser.Name, Window: state.Window,
		Working: working != nil && working.Tab == tab, Active: state.Active, Shared: tab.Shared,
		Kept:  slices.ContainsFunc(c.Session.Tabs(), func(mine *session.Tab) bool { return mine.Tab == tab && mine.Kept() }),
		Muted: state.Muted, Discarded: state.Discarded, Crashed: tab.Crashed(), Dialog: tab.Dialog() != nil,
	}
	if c.Permit(state.URL) == nil {
		described.Title = api.Clip(state.Title, api.MaxTitleRunes)
	}
	return described
}

func open(c *session.Call, p api.TabsOpenParams) (api.PageResult, error) {
	return openIn(c, nil, p)
}

func openIn(c *session.Call, window *bridge.Bounds, p api.TabsOpenParams) (api.PageResult, error) {
	tab, err := c.Session.OpenTab(c, c.Browser, window)
	if err != nil {
		return api.PageResult{}, err
	}
	tab.Keep(p.Keep)
	c.Session.Select(tab)
	if p.URL == "" {
		return api.PageResult{Tab: tab.ID, URL: tab.URL()}, nil
	}
	return session.Run(c.On(tab), api.Navigate, api.NavigateParams{URL: p.URL, Arrival: p.Arrival})
}

func selectTab(c *session.Call, _ api.None) (api.Done, error) {
	c.Session.Select(c.Tab)
	return api.Done{Message: "the working tab is " + c.Tab.ID}, nil
}

func closeTab(c *session.Call, _ api.None) (api.Done, error) {
	if c.Tab.Shared {
		return api.Done{Message: "gave tab " + c.Tab.ID + " back to the person"}, c.Tab.Release(c)
	}
	return api.Done{Message: "closed tab " + c.Tab.ID}, c.Tab.Close(c)
}

func keep(c *session.Call, p api.SwitchParams) (api.Done, error) {
	c.Tab.Keep(!p.Off)
	if p.Off && c.Tab.Own() {
		return api.Done{Message: "tab " + c.Tab.ID + " closes with the session"}, nil
	}
	return api.Done{Message: "tab " + c.Tab.ID + " stays open after the session"}, nil
}
