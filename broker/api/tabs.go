package api

import (
	"fmt"
	"strings"

	"tabwire/auth"
)

// MaxTitleRunes bounds a page's title in a result.
const MaxTitleRunes = 120

// The operations on tabs. An owner sees only its own, and those that the person shared with it.
var (
	Tabs = declare[None, TabsResult](NeedsGrant, readOnly, untrusted, Spec{
		Name: "tabs", Summary: "List your tabs. Every page tool takes a tab id.",
		Group: GroupTabs, Scope: auth.ScopeRead, Core: true,
	})
	TabsOpen = declare[TabsOpenParams, PageResult](NeedsGrant, changes, untrusted, Spec{
		Name: "tabs.open", Summary: "Open another tab in the background, and make it the working tab.",
		Example: `{"url": "https://example.com"}`, Args: []string{"url"},
		Group: GroupTabs, Scope: auth.ScopeAct, Timeout: navigationTimeout,
	})
	TabsSelect = declare[None, Done](NeedsTab, changes, trusted, Spec{
		Name: "tabs.select", Summary: "Make a tab the session's working tab.", Args: []string{"tab"},
		Group: GroupTabs, Scope: auth.ScopeRead, Unqueued: true,
	})
	TabsClose = declare[None, Done](NeedsTab, changes, trusted, Spec{
		Name: "tabs.close", Summary: "Close a tab. One that the person shared is given back, and stays open.", Args: []string{"tab"},
		Group: GroupTabs, Scope: auth.ScopeAct, Unqueued: true,
	})
	TabsKeep = declare[SwitchParams, Done](NeedsTab, changes, trusted, Spec{
		Name: "tabs.keep", Summary: "Leave a tab open for the person when the session ends.", Args: []string{"tab"},
		Group: GroupTabs, Scope: auth.ScopeAct, Unqueued: true,
	})
)

// SwitchParams is the parameters of an operation that turns something on.
type SwitchParams struct {
	Off bool `json:"off,omitempty" help:"Undo it"`
}

// TabsOpenParams is the parameters of TabsOpen.
type TabsOpenParams struct {
	URL  string `json:"url,omitempty" help:"Default: a blank page" kind:"url"`
	Keep bool   `json:"keep,omitempty" help:"Leave it open when the session ends"`
	Arrival
}

// TabsResult lists an owner's tabs.
type TabsResult struct {
	Tabs []Tab `json:"tabs"`
}

// Tab is one tab.
type Tab struct {
	ID      string `json:"id"`
	URL     string `json:"url"`
	Title   string `json:"title"`
	Browser string `json:"browser"`
	Window  int    `json:"window"`
	// Working marks the calling session's working tab, and Active the one in front of its window.
	Working   bool `json:"working,omitempty"`
	Active    bool `json:"active,omitempty"`
	Shared    bool `json:"shared,omitempty"`
	Kept      bool `json:"kept,omitempty"`
	Muted     bool `json:"muted,omitempty"`
	Discarded bool `json:"discarded,omitempty"`
	Crashed   bool `json:"crashed,omitempty"`
	Dialog    bool `json:"dialog,omitempty"`
}

// Text implements Result.
func (r TabsResult) Text() string {
	if len(r.Tabs) == 0 {
		return "no tabs; open one with navigate"
	}
	var lines []string
	for _, tab := range r.Tabs {
		lines = append(lines, tab.Text())
	}
	return Lines(lines...)
}

// Text implements Result.
func (t Tab) Text() string {
	words := []string{t.ID, ShortURL(t.URL), fmt.Sprintf("%q", t.Title)}
	for _, state := range []struct {
		name string
		on   bool
	}{
		{"working", t.Working}, {"active", t.Active}, {"shared", t.Shared}, {"kept", t.Kept},
		{"muted", t.Muted}, {"discarded", t.Discarded}, {"crashed", t.Crashed}, {"dialog", t.Dialog},
	} {
		if state.on {
			words = append(words, state.name)
		}
	}
	return strings.Join(words, " ")
}
