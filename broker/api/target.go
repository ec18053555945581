package api

import (
	"cmp"
	"fmt"
	"strings"

	"tabwire/auth/fault"
)

// Target names one element: a ref (e7), a CSS selector, or text=, label=, placeholder=, alt=, title=,
// testid= or role=. The main frame is searched first, and the other frames if it has no match.
type Target struct {
	Target  string `json:"target" help:"Ref, CSS, text=, label=" kind:"target" is:"required"`
	Nth     *int   `json:"nth,omitempty" help:"Which match: 0 is the first, -1 the last" is:"rare"`
	Recover bool   `json:"recover,omitempty" help:"If the ref is stale, use the one element with its role and name" is:"rare"`
}

// OptionalTarget is a Target that may be left out. Convert it with Target(t).
type OptionalTarget struct {
	Target  string `json:"target,omitempty" help:"Ref, CSS, text=, label=" kind:"target"`
	Nth     *int   `json:"nth,omitempty" help:"Which match: 0 is the first, -1 the last" is:"rare"`
	Recover bool   `json:"recover,omitempty" help:"If the ref is stale, use the one element with its role and name" is:"rare"`
}

// Dialog is an alert, confirm, prompt or beforeunload.
type Dialog struct {
	Type    string `json:"type"`
	Message string `json:"message"`
	// Default is a prompt's suggested answer.
	Default string `json:"default,omitempty"`
	// Answered is "accepted" or "dismissed" for a dialog that was answered in advance.
	Answered string `json:"answered,omitempty"`
}

// Text implements Result.
func (d Dialog) Text() string {
	text := fmt.Sprintf("dialog %s %q", d.Type, d.Message)
	if d.Answered != "" {
		return text + " " + d.Answered
	}
	return text + " is open: answer it with dialog accept or dialog dismiss"
}

// Blocking is the error of a call that the dialog stops.
func (d Dialog) Blocking() error {
	return fault.New(fault.DialogOpen, "a dialog is open: %s %q", d.Type, d.Message)
}

// NewTab is a tab that a page opened. It belongs to the same session.
type NewTab struct {
	ID  string `json:"id"`
	URL string `json:"url"`
}

// Effects is what happened in a tab besides the call's own work.
type Effects struct {
	// Navigated is the tab's new URL.
	Navigated string `json:"navigated,omitempty"`
	// Loading says that a navigation had not finished when the call returned.
	Loading   bool     `json:"loading,omitempty"`
	NewTabs   []NewTab `json:"new_tabs,omitempty"`
	Dialog    *Dialog  `json:"dialog,omitempty"`
	Downloads []string `json:"downloads,omitempty"`
	// ConsoleErrors holds the first few new errors, and MoreErrors counts the rest.
	ConsoleErrors []string `json:"console_errors,omitempty"`
	// ErrorSources has the place of each of those in the project, or null, if any has one.
	ErrorSources []*SourceLine `json:"error_sources,omitempty"`
	MoreErrors   int           `json:"more_errors,omitempty"`
	Closed       bool          `json:"closed,omitempty"`
	// Requests holds the first few that scripts or a form made, and MoreRequests counts the rest. They need the network scope.
	Requests     []CausedRequest `json:"requests,omitempty"`
	MoreRequests int             `json:"more_requests,omitempty"`
	// Opened holds the outline of each dialog, menu, alert or toast.
	Opened  []string      `json:"opened,omitempty"`
	Overlay *ErrorOverlay `json:"overlay,omitempty"`
}

// MaxReportedErrors keeps a noisy page from flooding every result.
const MaxReportedErrors = 3

// CausedRequest is a request that an action started.
type CausedRequest struct {
	RequestSummary
	// Path is its URL, without the origin if that is the page's.
	Path string `json:"path"`
	// Body is the start of the response, and Initiator the code that asked, for one that failed.
	Body      string      `json:"body,omitempty"`
	Initiator *SourceLine `json:"initiator,omitempty"`
}

func (r CausedRequest) String() string {
	const maxPathRunes = 100
	return OneLine(words(r.Method, Clip(r.Path, maxPathRunes), "→", r.Outcome()))
}

// Outcome is the status, and for a request that failed its reason, its id and its code.
func (r CausedRequest) Outcome() string {
	status := cmp.Or(when(r.Status != 0, "%d", r.Status), when(r.Problem == "", "%s", r.State))
	line := words(status, when(r.State == "open" && r.Body == "", "streaming"), r.Problem, r.Body)
	if r.Problem != "" || r.Status >= firstErrorStatus {
		line += " (" + r.ID + when(r.Initiator != nil, ", from %v", r.Initiator) + ")"
	}
	return line
}

// Lines is one line for each effect.
func (e Effects) Lines() []string {
	var lines []string
	if e.Navigated != "" {
		lines = append(lines, "navigated to "+ShortURL(e.Navigated))
	}
	if e.Loading {
		lines = append(lines, "still loading")
	}
	for _, tab := range e.NewTabs {
		lines = append(lines, "opened tab "+tab.ID+" "+ShortURL(tab.URL))
	}
	if e.Dialog != nil {
		lines = append(lines, e.Dialog.Text())
	}
	for _, name := range e.Downloads {
		lines = append(lines, fmt.Sprintf("download %q started: get it with downloads wait", name))
	}
	lines = append(lines, stringsOf(e.Requests)...)
	if e.MoreRequests > 0 {
		lines = append(lines, Count(e.MoreRequests, "more request"))
	}
	if e.Overlay != nil {
		lines = append(lines, e.Overlay.Text())
	}
	for _, outline := range e.Opened {
		lines = append(lines, "opened "+outline)
	}
	for i, message := range e.ConsoleErrors {
		if i < len(e.ErrorSources) && e.ErrorSources[i] != nil {
			message += " at " + e.ErrorSources[i].Place()
		}
		lines = append(lines, "console error: "+OneLine(message))
	}
	if e.MoreErrors > 0 {
		lines = append(lines, Count(e.MoreErrors, "more console error"))
	}
	if e.Closed {
		lines = append(lines, "the tab closed")
	}
	return lines
}

// ShortURL bounds a URL in a line of text. JSON results carry it whole.
func ShortURL(url string) string {
	const maxRunes = 200
	return Clip(OneLine(url), maxRunes)
}

// Lines joins the lines that are not empty.
func Lines(lines ...string) string {
	var text strings.Builder
	for _, line := range lines {
		if line != "" && text.Len() > 0 {
			text.WriteByte('\n')
		}
		text.WriteString(line)
	}
	return text.String()
}
