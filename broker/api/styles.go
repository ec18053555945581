package api

import (
	"fmt"

	"tabwire/auth"
)

// Why an element looks and behaves as it does.
var (
	InspectStyles = declare[StylesParams, ComputedStyles](NeedsPage, readOnly, untrusted, Spec{
		Name: "inspect.styles", Summary: "An element's computed styles.",
		Example: `{"target": "h1", "property": ["color", "margin*"]}`, Args: []string{"target", "property"},
		Group: GroupInspect, Scope: auth.ScopeRead,
	})
	InspectRules = declare[CascadeParams, Cascade](NeedsPage, readOnly, untrusted, Spec{
		Name: "inspect.rules", Summary: "The CSS rules that match an element, with file and line, and which declarations lose.",
		Details: "The strongest rule comes first, and inherited ones last. Places follow source maps. " +
			"The browser's own rules and inherited custom properties are shown only for a named `property`.",
		Example: `{"target": "h1", "property": ["color"]}`, Args: []string{"target", "property"},
		Group: GroupInspect, Scope: auth.ScopeRead,
	})
	InspectListeners = declare[ListenersParams, ListenerList](NeedsPage, readOnly, untrusted, Spec{
		Name: "inspect.listeners", Summary: "An element's event listeners and React handlers, with their source-mapped places.",
		Details: "With `type`, those of its ancestors, the document and the window are listed too. With no target, those of the last two.",
		Example: `{"target": "button", "type": "click"}`, Args: []string{"target", "type"},
		Group: GroupInspect, Scope: auth.ScopeRead,
	})
)

// StylesParams is the parameters of InspectStyles.
type StylesParams struct {
	Target
	Properties []string `json:"property,omitempty" help:"Which; a * ends a prefix, as in font* or --*; default: the usual ones of layout, colour and type"`
	Pseudo     string   `json:"pseudo,omitempty" help:"Of this pseudo-element" enum:"before,after,marker,placeholder"`
}

// ComputedStyles is properties with their computed values.
type ComputedStyles struct {
	Element string `json:"element"`
	Styles  Pairs  `json:"styles"`
}

// Text implements Result.
func (s ComputedStyles) Text() string {
	lines := []string{s.Element}
	for _, style := range s.Styles {
		lines = append(lines, OneLine(style.Key+": "+style.Value))
	}
	return Lines(lines...)
}

// CascadeParams is the parameters of InspectRules.
type CascadeParams struct {
	Target
	Properties []string `json:"property,omitempty" help:"Only what sets these; margin takes in margin-top"`
	Pseudo     string   `json:"pseudo,omitempty" help:"Of this pseudo-element" enum:"before,after,marker,placeholder"`
	State      []string `json:"state,omitempty" help:"As if it were in these states" enum:"hover,focus,focus-visible,focus-within,active"`
	Limit      int      `json:"limit,omitempty" help:"Most rules" default:"25" min:"1" max:"500"`
}

// The states of a Declaration that does not hold in full.
const (
	DeclarationOverridden = "overridden"
	DeclarationPartly     = "partly overridden"
	DeclarationInvalid    = "invalid"
)

// Declaration is one property of a rule.
type Declaration struct {
	Name      string `json:"name"`
	Value     string `json:"value"`
	Important bool   `json:"important,omitempty"`
	State     string `json:"state,omitempty"`
}

func (d Declaration) String() string {
	return "  " + OneLine(words(d.Name+": "+d.Value, when(d.Important, "!important"), when(d.State != "", "(%s)", d.State)))
}

// MatchedRule is a rule, or an element's style attribute.
type MatchedRule struct {
	Selector string `json:"selector"`
	// Within is the rules and at-rules around it, the outermost first.
	Within []string `json:"within,omitempty"`
	// Source is missing for the browser's own, and where no file is known.
	Source *SourceLine `json:"source,omitempty"`
	// Component names the one that a script's rule or a style attribute comes from. Source is then in its file.
	Component     string        `json:"component,omitempty"`
	Browser       bool          `json:"browser,omitempty"`
	InheritedFrom string        `json:"inherited_from,omitempty"`
	Declarations  []Declaration `json:"declarations"`
}

func (r MatchedRule) String() string {
	head := words(words(r.Within...), r.Selector, when(r.Component != "", "of %s", r.Component), when(r.Source != nil, "at %v", r.Source), when(r.Browser, "(browser)"),
		when(r.InheritedFrom != "", "inherited from %s", r.InheritedFrom))
	return Lines(OneLine(head), Lines(stringsOf(r.Declarations)...))
}

// Cascade is the rules that bear on an element.
type Cascade struct {
	Element string        `json:"element"`
	Rules   []MatchedRule `json:"rules"`
	More    int           `json:"more,omitempty"`
	// Unmapped says why a source map could not be used.
	Unmapped []string `json:"unmapped,omitempty"`
}

// Text implements Result.
func (c Cascade) Text() string {
	return Lines(c.Element, linesOr(stringsOf(c.Rules), "no rules"), leftOut(c.More), unmappedNotes(c.Unmapped))
}

func unmappedNotes(reasons []string) (text string) {
	for _, reason := range reasons {
		text = Lines(text, "not mapped: "+OneLine(reason))
	}
	return text
}

// ListenersParams is the parameters of InspectListeners.
type ListenersParams struct {
	OptionalTarget
	Type  string `json:"type,omitempty" help:"Only this event, such as click"`
	Limit int    `json:"limit,omitempty" help:"Most to return" default:"30" min:"1" max:"500"`
}

// EventListener is one function that an event reaches.
type EventListener struct {
	On   string `json:"on"`
	Type string `json:"type"`
	// Traits has any of "capture", "passive", "once" and "react".
	Traits []string    `json:"traits,omitempty"`
	Source *SourceLine `json:"source,omitempty"`
	// Code is the start of the function.
	Code string `json:"code"`
}

func (l EventListener) String() string {
	return OneLine(fmt.Sprintf("%s: %s", words(l.Type, words(l.Traits...), "on", l.On, when(l.Source != nil, "at %v", l.Source)), l.Code))
}

// ListenerList is listeners, from the element outwards.
type ListenerList struct {
	Listeners []EventListener `json:"listeners"`
	More      int             `json:"more,omitempty"`
	Unmapped  []string        `json:"unmapped,omitempty"`
}

// Text implements Result.
func (l ListenerList) Text() string {
	return Lines(linesOr(stringsOf(l.Listeners), "no listeners"), leftOut(l.More), unmappedNotes(l.Unmapped))
}
