package api

import (
	"fmt"
	"time"

	"tabwire/auth"
)

// The waits. They skip the tab's queue, so other calls go on meanwhile.
var (
	Wait = declare[WaitParams, WaitResult](NeedsPage, readOnly, untrusted, Spec{
		Name: "wait", Summary: "Wait until all given conditions hold.",
		Details: "A URL is matched as a part of the tab's, or whole if it has a *. Changes within a single-page app count.",
		Example: `{"text": "Saved"}`, Args: []string{"target"},
		Group: GroupNavigate, Scope: auth.ScopeRead, Unqueued: true, Core: true, Timeout: 10 * time.Second,
	})
	WatchStart = declare[WatchParams, WatchResult](NeedsPage, changes, trusted, Spec{
		Name: "watch.start", Summary: "Watch for conditions in the background, for as long as a build or a queue takes.",
		Details: "When they hold, the session's next result has a note.",
		Example: `{"text": "Deployed", "every": "30s", "reload": true}`, Args: []string{"target"},
		Group: GroupNavigate, Scope: auth.ScopeRead, Unqueued: true,
	})
	WatchPoll = declare[WatchPollParams, WatchResult](NeedsGrant, readOnly, untrusted, Spec{
		Name: "watch.poll", Summary: "Say whether a watch's conditions have held.", Example: `{"id": "w1"}`, Args: []string{"id"},
		Group: GroupNavigate, Scope: auth.ScopeRead, Timeout: time.Minute,
	})
	WatchStop = declare[WatchID, WatchResult](NeedsGrant, changes, trusted, Spec{
		Name: "watch.stop", Summary: "End a watch.", Example: `{"id": "w1"}`, Args: []string{"id"},
		Group: GroupNavigate, Scope: auth.ScopeRead,
	})
)

// Condition is things that must all hold.
type Condition struct {
	OptionalTarget
	State string `json:"state,omitempty" help:"Of target; default visible" enum:"visible,hidden,attached,detached,enabled,disabled,checked,unchecked"`
	Text  string `json:"text,omitempty" help:"In target, or the page"`
	Gone  string `json:"gone,omitempty" help:"Text that must not be in target, or the page" is:"rare"`
	URL   string `json:"url,omitempty" help:"Part of the URL"`
	Load  string `json:"load,omitempty" enum:"interactive,load,idle"`
	JS    string `json:"js,omitempty" help:"Script whose value must be truthy" scope:"eval" is:"rare"`
}

// WaitParams is the parameters of Wait.
type WaitParams struct {
	Condition
}

// WaitResult is the page at the moment that the conditions held.
type WaitResult struct {
	URL string `json:"url"`
	// Target describes the element, if one was named and is there.
	Target   string `json:"target,omitempty"`
	WaitedMS int64  `json:"waited_ms"`
}

// Text implements Result.
func (r WaitResult) Text() string {
	return OneLine(fmt.Sprintf("met after %d ms %s", r.WaitedMS, r.Target))
}

// WatchParams is the parameters of WatchStart.
type WatchParams struct {
	Condition
	Every    Duration `json:"every,omitempty" help:"Time between checks" default:"1s"`
	Reload   bool     `json:"reload,omitempty" help:"Load the page again before each check" scope:"act"`
	Lifetime Duration `json:"lifetime,omitempty" help:"Give up after this long" default:"30m"`
}

// WatchID names a watch.
type WatchID struct {
	ID string `json:"id" help:"From watch start" kind:"handle" is:"required"`
}

// WatchPollParams is the parameters of WatchPoll.
type WatchPollParams struct {
	WatchID
	Wait bool `json:"wait,omitempty" help:"Wait for the watch to end, up to the call's timeout"`
}

// The states of a watch.
const (
	WatchWaiting = "waiting"
	WatchMet     = "met"
	WatchExpired = "expired"
	WatchFailed  = "failed"
	WatchStopped = "stopped"
)

// WatchResult is a watch's state.
type WatchResult struct {
	ID     string `json:"id"`
	State  string `json:"state"`
	Checks int    `json:"checks"`
	// Detail is what did not hold at the last check, or why the watch failed.
	Detail string `json:"detail,omitempty"`
}

// Text implements Result.
func (r WatchResult) Text() string {
	return Lines(fmt.Sprintf("watch %s %s after %s", r.ID, r.State, Count(r.Checks, "check")), r.Detail)
}
