package api

import (
	"fmt"
	"strings"
	"time"

	"tabwire/auth"
)

// Records of what a page shows, to compare it with later.
var (
	BaselineSave = declare[BaselineSaveParams, Baseline](NeedsPage, readOnly, untrusted, Spec{
		Name: "baseline.save", Summary: "Record the drawn DOM of the page or a target, to compare with later.",
		Details: "It holds each drawn element's role, name, text, attributes and states, through shadow roots and frames. " +
			"It stays in the broker until the session ends, so it outlasts reloads and serves in any tab. One of the same name is replaced.",
		Example: `{"name": "before", "property": ["color"]}`, Args: []string{"name", "target"},
		Group: GroupInspect, Scope: auth.ScopeRead,
	})
	BaselineDiff = declare[BaselineDiffParams, DOMChanges](NeedsPage, readOnly, untrusted, Spec{
		Name: "baseline.diff", Summary: "What was added, removed, changed or moved since a baseline.",
		Details: "Elements are paired by id, content and place, so a re-render or reload that changes nothing shows nothing.",
		Example: `{"name": "before"}`, Args: []string{"name"},
		Group: GroupInspect, Scope: auth.ScopeRead,
	})
	Baselines = declare[BaselineName, BaselineList](NeedsGrant, readOnly, untrusted, Spec{
		Name: "baseline", Summary: "Describe one of this session's baselines, or all.", Args: []string{"name"},
		Group: GroupInspect, Scope: auth.ScopeRead,
	})
	BaselineRemove = declare[RemoveParams, Done](NeedsGrant, changes, trusted, Spec{
		Name: "baseline.remove", Summary: "Forget one baseline, or all.", Example: `{"all": true}`, Args: []string{"name"},
		Group: GroupInspect, Scope: auth.ScopeRead,
	})
)

// BaselineSaveParams is the parameters of BaselineSave.
type BaselineSaveParams struct {
	Name string `json:"name,omitempty" help:"What to call it" default:"default"`
	OptionalTarget
	Properties []string `json:"property,omitempty" help:"Computed properties to record too"`
	Ignore     []string `json:"ignore,omitempty" help:"Selectors of elements to leave out, such as a clock"`
}

// BaselineDiffParams is the parameters of BaselineDiff.
type BaselineDiffParams struct {
	Name  string `json:"name,omitempty" help:"From baseline save" default:"default" kind:"handle"`
	Limit int    `json:"limit,omitempty" help:"Most changes to list" default:"40" min:"1" max:"1000"`
}

// BaselineName is the parameters of Baselines.
type BaselineName struct {
	Name string `json:"name,omitempty" help:"From baseline save" kind:"handle"`
}

// RemoveParams names what a session is to forget.
type RemoveParams struct {
	Name string `json:"name,omitempty" help:"The one to forget" kind:"handle"`
	All  bool   `json:"all,omitempty" help:"Every one of this session"`
}

// Baseline describes a record of the DOM.
type Baseline struct {
	Name       string    `json:"name"`
	URL        string    `json:"url"`
	Created    time.Time `json:"created"`
	Elements   int       `json:"elements"`
	Bytes      int       `json:"bytes"`
	Target     string    `json:"target,omitempty"`
	Properties []string  `json:"properties,omitempty"`
	Ignore     []string  `json:"ignore,omitempty"`
}

func (b Baseline) String() string {
	return OneLine(fmt.Sprintf("%q: %s of %s", b.Name, Count(b.Elements, "element"), words(when(b.Target != "", "%q in", b.Target), ShortURL(b.URL),
		"at", b.Created.Format(time.RFC3339), when(len(b.Properties) > 0, "with %s", strings.Join(b.Properties, ", ")), when(len(b.Ignore) > 0, "without %q", b.Ignore))))
}

// Text implements Result.
func (b Baseline) Text() string { return b.String() }

// BaselineList is baselines by name.
type BaselineList struct {
	Baselines []Baseline `json:"baselines"`
}

// Text implements Result.
func (l BaselineList) Text() string { return linesOr(stringsOf(l.Baselines), "no baselines") }

// The kinds of DOMChange.
const (
	ChangeAdded   = "added"
	ChangeRemoved = "removed"
	ChangeChanged = "changed"
	ChangeMoved   = "moved"
)

// DOMChange is one difference from a baseline. What is inside an added or removed element is not listed apart.
type DOMChange struct {
	Kind    string `json:"kind"`
	Element string `json:"element"`
	// Ref is missing for what was removed.
	Ref    string `json:"ref,omitempty"`
	Detail string `json:"detail"`
}

func (c DOMChange) String() string {
	return OneLine(words(c.Kind, c.Element, when(c.Ref != "", "[%s]", c.Ref), c.Detail))
}

// DOMChanges is how a page differs from a baseline.
type DOMChanges struct {
	Same    bool        `json:"same"`
	Added   int         `json:"added"`
	Removed int         `json:"removed"`
	Changed int         `json:"changed"`
	Moved   int         `json:"moved"`
	Changes []DOMChange `json:"changes"`
	More    int         `json:"more,omitempty"`
}

// Text implements Result.
func (c DOMChanges) Text() string {
	if c.Same {
		return "no changes"
	}
	return Lines(fmt.Sprintf("%d added, %d removed, %d changed, %d moved", c.Added, c.Removed, c.Changed, c.Moved), Lines(stringsOf(c.Changes)...), leftOut(c.More))
}
