package api

import (
	"fmt"

	"tabwire/auth"
)

// The watch on a document's changes.
var (
	MutationsStart = declare[OptionalTarget, Done](NeedsPage, changes, untrusted, Spec{
		Name: "mutations.start", Summary: "Start recording changes to the DOM, of the page or under a target.",
		Details: "It replaces the session's last watch in the tab, keeps the newest 1,000 changes, and ends with its document.",
		Args:    []string{"target"},
		Group:   GroupInspect, Scope: auth.ScopeRead,
	})
	Mutations = declare[MutationsParams, MutationLog](NeedsPage, readOnly, untrusted, Spec{
		Name: "mutations", Summary: "The changes to the DOM that the watch has recorded.",
		Group: GroupInspect, Scope: auth.ScopeRead,
	})
	MutationsStop = declare[None, Done](NeedsPage, changes, trusted, Spec{
		Name: "mutations.stop", Summary: "End the watch on the DOM, and drop its record.",
		Group: GroupInspect, Scope: auth.ScopeRead,
	})
)

// MutationsParams is the parameters of Mutations.
type MutationsParams struct {
	Kind  []string `json:"kind,omitempty" help:"Only these" enum:"added,removed,attribute,text"`
	Since int      `json:"since,omitempty" help:"Cursor of an earlier result" min:"0"`
	Limit int      `json:"limit,omitempty" help:"Most to return, of the newest" default:"30" min:"1" max:"1000"`
}

// Mutation is one change to the DOM.
type Mutation struct {
	// StartMS counts from the start of the watch.
	StartMS int    `json:"start_ms"`
	Kind    string `json:"kind"`
	// Element is what changed, or the parent of what was added or removed.
	Element string `json:"element"`
	Detail  string `json:"detail"`
}

func (m Mutation) String() string {
	return OneLine(fmt.Sprintf("%dms %s %s in %s", m.StartMS, m.Kind, m.Detail, m.Element))
}

// MutationLog is a reading of the watch, oldest first.
type MutationLog struct {
	Entries []Mutation `json:"entries"`
	LogPosition
}

// Text implements Result.
func (l MutationLog) Text() string { return l.text(stringsOf(l.Entries), "no changes") }
