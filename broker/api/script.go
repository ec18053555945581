package api

import (
	"encoding/json"
	"fmt"
	"strings"

	"tabwire/auth"
)

// Eval runs JavaScript in the page.
var Eval = declare[EvalParams, EvalResult](NeedsPage, changes, untrusted, Spec{
	Name: "eval", Summary: "Run JavaScript in the page; returns the awaited value as JSON.",
	Details: "The script is an expression or statements, and may use `await` and `return`. A function is called. " +
		"With `target`, it runs in that element's frame, and `el` is the element. A long value goes into a file.",
	Example: `{"js": "document.title"}`, Args: []string{"js"},
	Group: GroupScript, Scope: auth.ScopeEval, Core: true,
})

// EvalParams is the parameters of Eval.
type EvalParams struct {
	JS string `json:"js" help:"Script; with target, el is the element" is:"required"`
	OptionalTarget
	File string `json:"file,omitempty" help:"Write the value to this file" kind:"outfile" is:"rare"`
}

// EvalResult is a script's value. `undefined` is null.
type EvalResult struct {
	Value json.RawMessage `json:"value"`
	// File holds the value in place of Value, when that is long or a file was asked for.
	File  string `json:"file,omitempty"`
	Bytes int    `json:"bytes,omitempty"`
}

// Text implements Result.
func (r EvalResult) Text() string {
	if r.File != "" {
		return fmt.Sprintf("the value (%d bytes of JSON) is in %s", r.Bytes, r.File)
	}
	return string(r.Value)
}

// Batch runs several operations in one round trip.
var Batch = declare[BatchParams, BatchResult](NeedsToken, changes, untrusted, Spec{
	Name: "batch", Summary: "Run steps in order in one call; stops at the first failure.",
	Details: "A step is an object with `op` and that operation's parameters. Every step is checked before the first runs. " +
		"The command line reads the list from stdin.",
	Example: `{"steps": [{"op": "eval", "js": "1 + 1"}]}`, Args: []string{"steps"},
	Group: GroupScript, Solo: true, Core: true,
})

// BatchParams is the parameters of Batch.
type BatchParams struct {
	Steps    []Step `json:"steps" help:"Each like {\"op\":\"fill\",\"target\":\"e3\",\"text\":\"x\"}" kind:"steps" is:"required"`
	Parallel bool   `json:"parallel,omitempty" help:"Run the steps at once; only for steps that change nothing" is:"rare"`
}

// BatchResult has an entry for each step that ran.
type BatchResult struct {
	Steps []StepResult `json:"steps"`
}

// StepResult is how one step ended. The call's error describes the first that failed.
type StepResult struct {
	Op     string          `json:"op"`
	OK     bool            `json:"ok"`
	Result json.RawMessage `json:"result,omitempty"`
	// Shown is the step's text.
	Shown string `json:"-"`
}

// Text implements Result.
func (r BatchResult) Text() string {
	var lines []string
	for i, step := range r.Steps {
		if step.OK {
			lines = append(lines, fmt.Sprintf("%d. %s", i+1, strings.ReplaceAll(step.Shown, "\n", "\n ")))
		}
	}
	return Lines(lines...)
}

// IsPartial lets the steps that succeeded be shown beside a failure.
func (r BatchResult) IsPartial() bool { return len(r.Steps) > 0 }
