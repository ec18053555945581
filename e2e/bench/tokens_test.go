package bench

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"

	h "tabwire/e2e/harness"
)

// task is a whole job, scripted along each tool's shortest path.
type task string

const (
	submitForm task = "Submit the form"
	findRow    task = "Find one row of the table"
	findFault  task = "Find why a page fails"

	taskValues = 1
	wantedRow  = "A-1234"
	// rowScript is the shortest path for a tool that cannot search a page.
	rowScript = "[...document.querySelectorAll('tr')].find(r => r.innerText.includes('" + wantedRow + "')).innerText"
)

// countTokens gives each text's length in o200k tokens.
func (r *run) countTokens(texts ...string) (counts []float64) {
	counter := r.tabwire.Command(h.Context(r), "node", filepath.Join(h.Root(), "e2e/bench/count-tokens.mjs"))
	h.Check(r, json.Unmarshal([]byte(h.Finish(r, counter, toJSON(texts)).Stdout), &counts))
	return counts
}

// addTokens reports each tool's count, and returns tabwire's.
func (r *run) addTokens(name string, textOf func(*tool) string) float64 {
	var texts, cells []string
	for _, t := range r.contenders() {
		texts = append(texts, textOf(t))
	}
	counts := r.countTokens(texts...)
	for _, count := range counts {
		cells = append(cells, whole(count))
	}
	r.report.table("Tokens", r.contenders()).add(name, cells)
	return counts[0]
}

func (r *run) measureTokens() {
	const list = "Default MCP tool list"
	r.report.atMost(list, r.addTokens(list, func(t *tool) string { return t.toolList }), 2000, " tokens")

	for _, job := range []struct {
		task task
		page string
		// learns is what the tool's answers must have told.
		learns []string
	}{
		{submitForm, formPage, []string{"Thanks, first1"}},
		{findRow, tablePage, []string{"Customer 1234", "Nairobi", "132.86"}},
		{findFault, "broken.html", []string{"Cannot read properties of undefined", "/data/invoices.js", "404"}},
	} {
		var cells []string
		for _, t := range r.contenders() {
			*t.calls = transcript{recording: true}
			t.tasks[job.task](r.page(job.page))
			t.calls.recording = false
			h.Contains(r, t.calls.read, job.learns...)
			texts := t.calls.texts
			counts := r.countTokens(strings.Join(texts, "\n"), texts[len(texts)-1])
			cells = append(cells, fmt.Sprintf("%d / %s", t.calls.calls, whole(counts[0])))
			switch {
			case job.task == submitForm:
				t.confirm(r, formHolds(taskValues)+" && submitted.first === 'first1'")
				if t == r.tabwire.tool {
					r.report.atMost("Load, fill, submit and confirm the form", float64(t.calls.calls), 2, " calls")
				}
			case job.task == findRow && t == r.tabwire.tool:
				r.report.atMost("One row of the table", counts[1], 150, " tokens")
			}
		}
		r.report.table("Whole tasks, as calls / tokens", r.contenders()).add(string(job.task), cells)
	}
}
