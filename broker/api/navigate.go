package api

import (
	"fmt"
	"time"

	"tabwire/auth"
)

const (
	navigationTimeout = 30 * time.Second
	firstErrorStatus  = 400
)

// The navigations. Navigate and Reload work on a crashed, discarded or hung tab too.
var (
	Navigate = declare[NavigateParams, PageResult](NeedsTab, changes, untrusted, Spec{
		Name: "navigate", Summary: "Load a URL in the session's own tab; returns a short page whole, or its controls, with refs.",
		Details: "The tab opens in the background on first use. A tab that the person shared is navigated only when `tab` names it.",
		Example: `{"url": "https://example.com"}`, Args: []string{"url"},
		Group: GroupNavigate, Scope: auth.ScopeAct, OpensTab: true,
		Core: true, Timeout: navigationTimeout,
	})
	Back = declare[Arrival, PageResult](NeedsTab, changes, untrusted, Spec{
		Name: "back", Summary: "Go back one page.",
		Group: GroupNavigate, Scope: auth.ScopeAct, Timeout: navigationTimeout,
	})
	// GoForward is not named "forward", which shows a port to the browser.
	GoForward = declare[Arrival, PageResult](NeedsTab, changes, untrusted, Spec{
		Name: "next", Summary: "Go forward one page, undoing `back`.",
		Details: "The name `forward` belongs to port forwarding.",
		Group:   GroupNavigate, Scope: auth.ScopeAct, Timeout: navigationTimeout,
	})
	Reload = declare[ReloadParams, PageResult](NeedsTab, changes, untrusted, Spec{
		Name: "reload", Summary: "Load the page again.", Example: `{"hard": true}`,
		Group: GroupNavigate, Scope: auth.ScopeAct, Timeout: navigationTimeout,
	})
)

// The stages that a navigation or a wait can ask for.
const (
	UntilCommit      = "commit"
	UntilInteractive = "interactive"
	UntilLoad        = "load"
	UntilIdle        = "idle"
)

// Arrival says when a navigation is done, and what it returns.
type Arrival struct {
	Until string `json:"until,omitempty" help:"Stage to wait for; by default load, or 3s past interactive" enum:"commit,interactive,load,idle" is:"rare"`
	Brief bool   `json:"brief,omitempty" help:"Leave out the outline" is:"rare"`
}

// NavigateParams is the parameters of Navigate.
type NavigateParams struct {
	URL string `json:"url" help:"localhost is this machine's" kind:"url" is:"required"`
	Arrival
}

// ReloadParams is the parameters of Reload.
type ReloadParams struct {
	Hard bool `json:"hard,omitempty" help:"Bypass the cache"`
	Arrival
}

// PageResult is the page that a navigation arrived at.
type PageResult struct {
	Tab   string `json:"tab"`
	URL   string `json:"url"`
	Title string `json:"title"`
	// Status is the HTTP status of the document, where one was fetched.
	Status int `json:"status,omitempty"`
	// Controls is an outline of the first controls, or with Whole of all the page.
	Controls string `json:"controls,omitempty"`
	Whole    bool   `json:"whole,omitempty"`
	Effects
}

// Text implements Result.
func (r PageResult) Text() string {
	head := fmt.Sprintf("tab %s %s", r.Tab, ShortURL(r.URL))
	if r.Title != "" {
		head += fmt.Sprintf(" %q", r.Title)
	}
	if r.Status >= firstErrorStatus {
		head += fmt.Sprintf(" (HTTP %d)", r.Status)
	}
	return Lines(head, Lines(r.Effects.Lines()...), r.Controls, when(r.Controls != "" && !r.Whole, "(controls only)"))
}
