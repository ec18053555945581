package bench

import (
	"fmt"
	"path"
	"regexp"
	"strings"

	h "tabwire/e2e/harness"
	"tabwire/e2e/loop"
)

// The faults of a real project, in each of which the task is to learn the file and line.
const (
	renderError task = "A render error"
	syntaxError task = "A syntax error"
	refusedCall task = "A refused API call"
	wrongStyle  task = "A wrong style"
)

// The shortest paths for a tool that has no command for these.
const (
	overlayScript = `new Promise(function read(done) { const root = document.querySelector('vite-error-overlay')?.shadowRoot; ` +
		`root ? done([...root.querySelectorAll('.message-body,.file')].map(e => e.innerText)) : setTimeout(read, 20, done) })`
	ruleScript = `[...document.styleSheets].flatMap(s => [...s.cssRules].filter(r => document.querySelector('.total').matches(r.selectorText))` +
		`.map(r => [s.ownerNode.dataset.viteDevId, r.cssText]))`
)

// measureLoop breaks each framework's project in each way. A cell has the mean calls and tokens, and in how many the line was named.
func (r *run) measureLoop() {
	type tally struct{ calls, tokens, named float64 }
	faults, tallies := []task{renderError, syntaxError, refusedCall, wrongStyle}, map[task][]tally{}
	for _, framework := range loop.Frameworks {
		project := framework.Serve(r, "")
		// Vite bundles the libraries at the first visit.
		r.tabwire.mcp.call("navigate", h.P{"url": project.URL, "timeout": h.Timeout.String()})
		r.tabwire.open(r.page(formPage))
		for _, fault := range faults {
			place, mend := project.PlaceOf("src/api.js", "fetch("), func() {}
			switch fault {
			case renderError:
				place, mend = project.BreakRendering()
			case syntaxError:
				place, mend = project.BreakSyntax()
			case wrongStyle:
				place = project.PlaceOf(project.Sheet, ".total {")
			default:
			}
			names := regexp.MustCompile(regexp.QuoteMeta(path.Base(place)) + `\b`)
			if tallies[fault] == nil {
				tallies[fault] = make([]tally, len(r.contenders()))
			}
			for i, t := range r.contenders() {
				project.HangUp()
				*t.calls = transcript{recording: true}
				t.tasks[fault](project.URL)
				t.calls.recording = false
				t.open(r.page(tablePage + "?rows=1"))
				sum := &tallies[fault][i]
				sum.calls, sum.tokens = sum.calls+float64(t.calls.calls), sum.tokens+r.countTokens(strings.Join(t.calls.texts, "\n"))[0]
				if names.MatchString(t.calls.read) {
					sum.named++
				}
			}
			mend()
		}
	}
	projects := float64(len(loop.Frameworks))
	for _, fault := range faults {
		var cells []string
		for _, sum := range tallies[fault] {
			cells = append(cells, fmt.Sprintf("%s / %s / %g", figure(sum.calls/projects), whole(sum.tokens/projects), sum.named))
		}
		r.report.table("From a fault to its line, as calls / tokens / projects of 4 in which it was named", r.contenders()).add(string(fault), cells)
		r.report.atLeast(string(fault)+": the line is named in", tallies[fault][0].named, projects, " projects")
		r.report.atMost(string(fault), tallies[fault][0].calls/projects, 3, " calls")
	}
}
