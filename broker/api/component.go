package api

import (
	"fmt"

	"tabwire/auth"
)

// InspectComponent leads from an element to the code that drew it.
var InspectComponent = declare[ComponentParams, Component](NeedsPage, readOnly, untrusted, Spec{
	Name: "inspect.component", Summary: "The React, Vue or Svelte component that drew an element: file and line, props, state, parents.",
	Details: "It needs a development build for the line, and nothing else of the app. A library's components are folded, so the answer is the app's own. " +
		"Values are read without calling any getter, and secrets are masked.",
	Example: `{"target": "button"}`, Args: []string{"target"},
	Group: GroupInspect, Scope: auth.ScopeRead, Core: true,
})

// ComponentParams is the parameters of InspectComponent.
type ComponentParams struct {
	Target
	Budget Budget `json:"budget,omitempty" help:"Size of the props and state" enum:"quick,normal,deep" default:"normal" is:"rare"`
}

// ComponentUse is a component, with the place in its code that leads to an element.
type ComponentUse struct {
	Name   string      `json:"name"`
	Source *SourceLine `json:"source,omitempty"`
}

func (u ComponentUse) String() string {
	return words(OneLine(u.Name), when(u.Source != nil, "at %v", u.Source))
}

// Component is what drew an element. With no Name, Notes says why none was found.
type Component struct {
	Element   string `json:"element"`
	Framework string `json:"framework,omitempty"`
	// Production marks a build that keeps no places, and whose names may be minified.
	Production bool `json:"production,omitempty"`
	ComponentUse
	// Props and State are written as in JavaScript, and end in … where they were cut.
	Props string `json:"props,omitempty"`
	State string `json:"state,omitempty"`
	// Through is the library's component that it used for the element, if any.
	Through      string `json:"through,omitempty"`
	ThroughProps string `json:"through_props,omitempty"`
	// Parents is the app's components around it, the nearest first.
	Parents     []ComponentUse `json:"parents,omitempty"`
	MoreParents bool           `json:"more_parents,omitempty"`
	Notes       []string       `json:"notes,omitempty"`
}

// Text implements Result.
func (c Component) Text() string { return Lines(c.Element, c.details()) }

func (c Component) details() string {
	var lines []string
	if c.Name != "" {
		lines = append(lines, fmt.Sprintf("%s component %v", c.Framework, c.ComponentUse),
			when(c.Through != "", "through %s", words(OneLine(c.Through), c.ThroughProps)), when(c.Props != "", "props: %s", c.Props), when(c.State != "", "state: %s", c.State))
	}
	for _, parent := range c.Parents {
		lines = append(lines, "in "+parent.String())
	}
	lines = append(lines, when(c.MoreParents, "in …"))
	for _, note := range c.Notes {
		lines = append(lines, OneLine(note))
	}
	return Lines(lines...)
}
