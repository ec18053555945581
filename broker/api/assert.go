package api

import (
	"time"

	"tabwire/auth"
)

// Assert checks the page, for a script or a recording.
var Assert = declare[AssertParams, Done](NeedsPage, readOnly, untrusted, Spec{
	Name: "assert", Summary: "Check an element, text, count, URL or title; fails if they do not hold within the timeout.",
	Details: "It polls until all given conditions hold. Otherwise it fails with assertion_failed, exit status 1, and says what it saw. " +
		"Text matches a part, in any letter case. A URL or title is matched as a part, or whole if it has a *.",
	Example: `{"target": "h1", "text": "Thank you"}`, Args: []string{"target"},
	Group: GroupAudit, Scope: auth.ScopeRead, Unqueued: true, Timeout: 5 * time.Second,
})

// AssertParams is the parameters of Assert.
type AssertParams struct {
	Condition
	Value *string `json:"value,omitempty" help:"The whole value of the target field"`
	Count *int    `json:"count,omitempty" help:"How many visible elements match target; with state attached, hidden ones too" min:"0"`
	Min   *int    `json:"min,omitempty" help:"At least this many" min:"0"`
	Max   *int    `json:"max,omitempty" help:"At most this many" min:"0"`
	Title string  `json:"title,omitempty" help:"Part of the title"`
}

// Counts reports whether the assertion is about the number of matches.
func (p AssertParams) Counts() bool { return p.Count != nil || p.Min != nil || p.Max != nil }
