package bench

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"

	"tabwire/bridge/launch"
	h "tabwire/e2e/harness"
)

const (
	localTitle   = "Time on one machine, in ms"
	distantTitle = "Time with the browser 50 ms away, in ms"
)

// report is a run's figures.
type report struct {
	targets []string
	tables  []*table
	// ratios is the lines of the table that sets each time beside its yardstick.
	ratios []string
}

type table struct {
	title string
	tools []*tool
	rows  []row
}

type row struct {
	name    string
	cells   []string
	timings map[*tool]timing
}

// table returns the table with that title, which it starts if there is none.
func (r *report) table(title string, tools []*tool) *table {
	for _, t := range r.tables {
		if t.title == title {
			return t
		}
	}
	r.tables = append(r.tables, &table{title: title, tools: tools})
	return r.tables[len(r.tables)-1]
}

func (t *table) add(name string, cells []string) {
	t.rows = append(t.rows, row{name: name, cells: cells})
}

func (t *table) addTimings(name string, timings map[*tool]timing) {
	cells := make([]string, len(t.tools))
	for i, contender := range t.tools {
		if timed, ok := timings[contender]; ok {
			cells[i] = figure(timed.ms)
		}
	}
	t.rows = append(t.rows, row{name, cells, timings})
}

func (r *run) compare(name, yardstick string, ours, theirs, limit float64) {
	r.report.ratios = append(r.report.ratios, tableLine(name, figure(ours), yardstick, figure(theirs), figure(ours/theirs)+"×"))
	r.Log(r.report.ratios[len(r.report.ratios)-1])
	r.report.atMost(name, ours/theirs, limit, "× "+yardstick)
}

func (r *report) atMost(name string, got, limit float64, unit string) {
	r.target(name, got, "at most", limit, unit, got <= limit)
}

func (r *report) atLeast(name string, got, limit float64, unit string) {
	r.target(name, got, "at least", limit, unit, got >= limit)
}

func (r *report) target(name string, got float64, bound string, limit float64, unit string, met bool) {
	verdict := map[bool]string{true: "met", false: "**missed**"}[met]
	r.targets = append(r.targets, tableLine(name, figure(got)+unit, bound+" "+figure(limit), verdict))
}

// figure keeps about three digits.
func figure(value float64) string {
	if value >= 100 {
		return whole(value)
	}
	if value >= 10 {
		return strconv.FormatFloat(math.Round(value*10)/10, 'f', -1, 64)
	}
	return strconv.FormatFloat(math.Round(value*100)/100, 'f', -1, 64)
}

func whole(value float64) string {
	digits := strconv.Itoa(int(math.Round(value)))
	for at := len(digits) - 3; at > 0; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}

func tableLine(cells ...string) string { return "| " + strings.Join(cells, " | ") + " |" }

// verdicts is for whoever runs the benchmark. The docs get only the figures.
func (r *report) verdicts() string {
	return strings.Join(append([]string{tableLine("Measure", "tabwire", "Target", ""), "|---|---|---|---|"}, r.targets...), "\n")
}

func (r *report) markdown(machine string) string {
	lines := []string{machine}
	for _, t := range r.tables {
		header := []string{t.title}
		for _, contender := range t.tools {
			header = append(header, contender.name)
		}
		lines = append(lines, "", tableLine(header...), "|---|"+strings.Repeat("--:|", len(t.tools)))
		for _, row := range t.rows {
			lines = append(lines, tableLine(append([]string{row.name}, row.cells...)...))
		}
	}
	if len(r.ratios) > 0 {
		lines = append(append(lines, "", tableLine("Under strain", "ms", "Against", "ms", "Ratio"), "|---|--:|---|--:|--:|"), r.ratios...)
	}
	return strings.Join(lines, "\n")
}

func machine(t h.Scope) string {
	executable, err := launch.Find()
	h.Check(t, err)
	version, err := exec.Command(executable, "--version").Output()
	h.Check(t, err)
	return fmt.Sprintf("Medians of %d rounds on %d cores (%s/%s), with %s, headless.",
		*rounds, runtime.NumCPU(), runtime.GOOS, runtime.GOARCH, regexp.MustCompile(`^\D+\d+`).Find(version))
}

// publish replaces the figures in docs/performance.md, and its chart.
func (r *report) publish(t h.Scope) {
	path := filepath.Join(h.Root(), "docs", "performance.md")
	page, err := os.ReadFile(path)
	h.Check(t, err)
	const opening, closing = "<!-- make bench -->\n", "\n<!-- end of make bench -->"
	page = regexp.MustCompile("(?s)"+opening+".*"+closing).ReplaceAllLiteral(page, []byte(opening+r.markdown(machine(t))+closing))
	h.Check(t, os.WriteFile(path, page, 0o644))
	h.Check(t, os.WriteFile(filepath.Join(h.Root(), "docs", "pictures", "performance.svg"), []byte(r.chart()), 0o644))
}
