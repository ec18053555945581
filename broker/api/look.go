package api

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"tabwire/auth"
)

// Budget is how much a result may cost its reader.
type Budget string

// The budgets.
const (
	BudgetQuick  Budget = "quick"
	BudgetNormal Budget = "normal"
	BudgetDeep   Budget = "deep"
)

// Snapshot outlines a page.
var Snapshot = declare[SnapshotParams, Outline](NeedsPage, readOnly, untrusted, Spec{
	Name:    "snapshot",
	Summary: "Outline the page, with refs to act on. Long lists fold.",
	Details: "One node a line, across frames and shadow roots. A line that starts with … is a fold: " +
		"give its target and offset to open it. The budgets are about 600, 1,800 and 8,000 tokens.",
	Example: `{"controls": true}`,
	Group:   GroupLook, Args: []string{"target"},
	Scope: auth.ScopeRead, Core: true,
})

// SnapshotParams are the parameters of Snapshot.
type SnapshotParams struct {
	OptionalTarget
	Offset        *int   `json:"offset,omitempty" help:"Opens a fold" min:"0"`
	Controls      bool   `json:"controls,omitempty" help:"Controls only"`
	Diff          bool   `json:"diff,omitempty" help:"Only changes since the last"`
	Budget        Budget `json:"budget,omitempty" help:"Size" enum:"quick,normal,deep" default:"normal"`
	Depth         int    `json:"depth,omitempty" help:"Levels to show" min:"1" is:"rare"`
	Accessibility bool   `json:"accessibility,omitempty" help:"Chrome's full accessibility tree instead: slow, and without refs" is:"rare"`
}

// Outline is a page's outline, or the changes in it.
type Outline struct {
	URL     string `json:"url"`
	Title   string `json:"title"`
	Outline string `json:"outline"`
	// Folded says that parts are left out. Their lines say how to open them.
	Folded bool `json:"folded"`
	// Diff says that Outline holds changes. It is false when there was nothing to compare with.
	Diff bool `json:"diff,omitempty"`
	// File holds the whole of an accessibility tree that is over budget.
	File    string        `json:"file,omitempty"`
	Overlay *ErrorOverlay `json:"overlay,omitempty"`
}

// Text implements Result.
func (o Outline) Text() string {
	if o.Diff {
		text := cmp.Or(o.Outline, "No change.")
		if o.Folded {
			text += "\nFolded parts were not compared."
		}
		return Lines(o.Overlay.Text(), text)
	}
	return Lines(pageLine(o.Title, o.URL), o.Overlay.Text(), cmp.Or(o.Outline, "Nothing is shown.")) + wholeIn(o.File)
}

// Find looks for elements, and may act on one.
var Find = declare[FindParams, Found](NeedsPage, changes, untrusted, Spec{
	Name:    "find",
	Summary: "Find elements, with their row or item; optionally act on the match.",
	Details: "Every condition given must hold. Case is ignored, a whole text is preferred to a part, and visible " +
		"elements to hidden ones. An action needs one match, or nth, and the scope of its own operation.",
	Example: `{"role": "button", "name": "Submit"}`,
	Group:   GroupLook, Args: []string{"text"},
	Scope: auth.ScopeRead, Core: true,
})

// FindParams are the parameters of Find.
type FindParams struct {
	Text        string `json:"text,omitempty" help:"Text shown"`
	Role        string `json:"role,omitempty" help:"ARIA role"`
	Name        string `json:"name,omitempty" help:"Accessible name"`
	Label       string `json:"label,omitempty" help:"A field's label" is:"rare"`
	Placeholder string `json:"placeholder,omitempty" help:"A field's placeholder" is:"rare"`
	Alt         string `json:"alt,omitempty" help:"An image's alt text" is:"rare"`
	Title       string `json:"title,omitempty" help:"A title attribute" is:"rare"`
	TestID      string `json:"testid,omitempty" help:"A data-testid attribute" is:"rare"`
	Exact       bool   `json:"exact,omitempty" help:"Match whole texts, in the same case" is:"rare"`
	Target      string `json:"target,omitempty" help:"Look only inside this element" kind:"target" is:"rare"`
	Nth         *int   `json:"nth,omitempty" help:"Which match, from 0; -1 is the last"`
	Limit       int    `json:"limit,omitempty" help:"Most matches to list" default:"10" min:"1" max:"200" is:"rare"`
	Action      string `json:"action,omitempty" help:"Do this to the match" enum:"click,hover,focus,fill,type,select,check,uncheck" scope:"act"`
	// Value is a pointer because filling with nothing clears a field.
	Value *string `json:"value,omitempty" help:"For fill, type, select"`
}

// Match is an element that Find found.
type Match struct {
	Ref     string `json:"ref"`
	Role    string `json:"role"`
	Name    string `json:"name"`
	Visible bool   `json:"visible"`
	Line    string `json:"line"`
	// Context is the outline of the row or list item that holds it.
	Context []string `json:"context,omitempty"`
}

// Found is the result of Find.
type Found struct {
	Total   int     `json:"total"`
	Matches []Match `json:"matches"`
	// Action is the result of the action's own operation, and Report its text.
	Action json.RawMessage `json:"action,omitempty"`
	Report string          `json:"-"`
}

// Text implements Result.
func (f Found) Text() string {
	if f.Report != "" {
		return f.Report
	}
	var lines []string
	for _, match := range f.Matches {
		lines = append(lines, match.text())
	}
	if len(f.Matches) < f.Total {
		lines = append(lines, fmt.Sprintf("%d of %d matches.", len(f.Matches), f.Total))
	}
	return strings.Join(lines, "\n")
}

func (m Match) text() string {
	switch {
	case !m.Visible:
		return m.Line + " hidden"
	case len(m.Context) == 0:
		return m.Line
	case strings.Contains(m.Context[0], "["+m.Ref+"]"):
		return strings.Join(m.Context, "\n")
	}
	return m.Line + " in\n  " + strings.Join(m.Context, "\n  ")
}

// State reports where a page stands.
var State = declare[None, PageState](NeedsPage, readOnly, untrusted, Spec{
	Name:    "state",
	Summary: "The page's address, load state, size, focus and selection, with hints.",
	Details: "The hints name a hidden tab, a modal dialog, Tailwind, and a dev server with its error overlay.",
	Group:   GroupLook, Scope: auth.ScopeRead,
})

// Extent is a size in CSS pixels.
type Extent struct {
	Width  int `json:"width"`
	Height int `json:"height"`
}

// PageState is the result of State.
type PageState struct {
	Tab   string `json:"tab"`
	URL   string `json:"url"`
	Title string `json:"title"`
	// Status is the document's HTTP status, or 0 where there is none.
	Status int `json:"status"`
	// AgeMS is the time since the page began to load.
	AgeMS      int64  `json:"age_ms"`
	Ready      string `json:"ready"`
	Visibility string `json:"visibility"`
	Viewport   Extent `json:"viewport"`
	Size       Extent `json:"size"`
	Scroll     struct {
		X int `json:"x"`
		Y int `json:"y"`
	} `json:"scroll"`
	Frames       int    `json:"frames"`
	Focused      string `json:"focused,omitempty"`
	Selected     string `json:"selected,omitempty"`
	Modal        string `json:"modal,omitempty"`
	Tailwind     bool   `json:"tailwind"`
	DevServer    string `json:"dev_server,omitempty"`
	ErrorOverlay string `json:"error_overlay,omitempty"`
	// ErrorSource is the place that the overlay names.
	ErrorSource *SourceLine `json:"error_source,omitempty"`
	Hints       []string    `json:"hints"`
}

// Text implements Result.
func (s PageState) Text() string {
	facts := fmt.Sprintf("%s, %s; viewport %dx%d at %d,%d of %dx%d", s.Ready, s.Visibility,
		s.Viewport.Width, s.Viewport.Height, s.Scroll.X, s.Scroll.Y, s.Size.Width, s.Size.Height)
	if s.Status != 0 {
		facts = fmt.Sprintf("HTTP %d, %s", s.Status, facts)
	}
	if s.Frames > 0 {
		facts += "; " + Count(s.Frames, "frame")
	}
	lines := []string{pageLine(s.Title, s.URL), facts}
	if s.Focused != "" {
		lines = append(lines, "focus: "+s.Focused)
	}
	if s.Selected != "" {
		lines = append(lines, "selected: "+quoted(s.Selected))
	}
	for _, hint := range s.Hints {
		lines = append(lines, "hint: "+hint)
	}
	return strings.Join(lines, "\n")
}

// Investigate gathers what explains a broken page.
var Investigate = declare[InvestigateParams, Investigation](NeedsPage, readOnly, untrusted, Spec{
	Name:    "investigate",
	Summary: "Why is the page broken? State, outline, console errors and failed requests.",
	Details: "Errors and requests are those since the page was loaded. Requests are left out without the network scope.",
	Group:   GroupLook, Scope: auth.ScopeRead, Core: true,
})

// InvestigateParams are the parameters of Investigate.
type InvestigateParams struct {
	Budget Budget `json:"budget,omitempty" help:"Size of the outline" enum:"quick,normal,deep" default:"quick" is:"rare"`
}

// Problem is a console error or a failed request, with how often it happened.
type Problem struct {
	Text  string `json:"text"`
	Count int    `json:"count"`
}

// Problems is the first of a kind of problem.
type Problems struct {
	Listed []Problem `json:"listed"`
	Total  int       `json:"total"`
}

func (p *Problems) text(noun string) string {
	if p == nil {
		return "The " + noun + "s need the network scope."
	}
	lines, listed := []string{Count(p.Total, noun)}, 0
	for _, problem := range p.Listed {
		line := "  " + problem.Text
		if problem.Count > 1 {
			line += fmt.Sprintf(" (%d times)", problem.Count)
		}
		lines, listed = append(lines, line), listed+problem.Count
	}
	if listed < p.Total {
		lines = append(lines, fmt.Sprintf("  … %d more", p.Total-listed))
	}
	return strings.Join(lines, "\n")
}

// Investigation is the result of Investigate.
type Investigation struct {
	State          PageState `json:"state"`
	ConsoleErrors  *Problems `json:"console_errors,omitempty"`
	FailedRequests *Problems `json:"failed_requests,omitempty"`
	Outline        string    `json:"outline"`
}

// Text implements Result.
func (i Investigation) Text() string {
	return Lines(i.State.Text(), i.ConsoleErrors.text("console error"), i.FailedRequests.text("failed request"),
		"outline:", cmp.Or(i.Outline, "Nothing is shown."))
}

func pageLine(title, url string) string {
	const maxTitle = 100
	return "page " + quoted(Clip(OneLine(title), maxTitle)) + " " + ShortURL(url)
}

// quoted writes a page's text so that it stays inside its line.
func quoted(text string) string { return strconv.QuoteToGraphic(text) }

func wholeIn(file string) string {
	if file == "" {
		return ""
	}
	return "\n… The whole is in " + file
}
