// Package tabs lists, opens, closes and arranges tabs and windows.
package tabs

import (
	"tabwire/broker/api"
	"tabwire/broker/internal/page"
)

// Handlers lists this domain's operations.
func Handlers() []page.Handler {
	return []page.Handler{
		page.Handle(api.Tabs, list),
		page.Handle(api.TabsOpen, open),
		page.Handle(api.TabsSelect, selectTab),
		page.Handle(api.TabsClose, closeTab),
		page.Handle(api.TabsKeep, keep),
		page.Handle(api.TabsActivate, activate),
		page.Handle(api.TabsMove, move),
		page.Handle(api.TabsDuplicate, duplicate),
		page.Handle(api.TabsMute, mute),
		page.Handle(api.TabsDiscard, discard),
		page.Handle(api.Windows, listWindows),
		page.Handle(api.WindowsOpen, openWindow),
		page.Handle(api.WindowsPlace, placeWindow),
		page.Handle(api.WindowsTile, tile),
		page.Handle(api.WindowsSave, saveLayout),
		page.Handle(api.WindowsRestore, restoreLayout),
	}
}

func list(c *page.Call, _ api.None) (api.TabsResult, error) {
	result := api.TabsResult{Tabs: []api.Tab{}}
	listed, err := c.Browser.Tabs(c)
	for _, tab := range listed {
		result.Tabs = append(result.Tabs, tab.Tab)
	}
	return result, err
}

func open(c *page.Call, p api.TabsOpenParams) (api.PageResult, error) {
	return openIn(c, nil, p)
}

func openIn(c *page.Call, window *page.Bounds, p api.TabsOpenParams) (api.PageResult, error) {
	tab, err := c.Session.OpenTab(c, c.Browser, window)
	if err != nil {
		return api.PageResult{}, err
	}
	tab.Keep(p.Keep)
	c.Session.Select(tab)
	if p.URL == "" {
		return api.PageResult{Tab: tab.ID, URL: tab.URL()}, nil
	}
	return page.Run(c.On(tab), api.Navigate, api.NavigateParams{URL: p.URL, Arrival: p.Arrival})
}

func selectTab(c *page.Call, _ api.None) (api.Done, error) {
	c.Session.Select(c.Tab)
	return api.Done{Message: "the working tab is " + c.Tab.ID}, nil
}

func closeTab(c *page.Call, _ api.None) (api.Done, error) {
	if c.Tab.Shared {
		return api.Done{Message: "gave tab " + c.Tab.ID + " back to the person"}, c.Tab.Release(c)
	}
	return api.Done{Message: "closed tab " + c.Tab.ID}, c.Tab.Close(c)
}

func keep(c *page.Call, p api.SwitchParams) (api.Done, error) {
	c.Tab.Keep(!p.Off)
	if p.Off && c.Tab.Own() {
		return api.Done{Message: "tab " + c.Tab.ID + " closes with the session"}, nil
	}
	return api.Done{Message: "tab " + c.Tab.ID + " stays open after the session"}, nil
}
