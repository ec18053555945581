package trace

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"tabwire/auth/fault"
	"tabwire/broker/api"
)

const (
	// maxLineBytes is above any line that a recorder writes.
	maxLineBytes = 256 << 20
	// maxSteps bounds the commands that the page lists, and maxErrors the different errors of one method.
	maxSteps  = 5000
	maxErrors = 10
	// shownByTime is how many methods that differ only in time the text lists.
	shownByTime = 10
)

// Run sums up one trace.
type Run struct {
	File         string  `json:"file"`
	Commands     int     `json:"commands"`
	Events       int     `json:"events"`
	Errors       int     `json:"errors"`
	Milliseconds float64 `json:"ms"`

	uses  map[string]*Use
	steps []*step
}

// Use is how one trace used a method. Milliseconds is the sum of the waits for its replies.
type Use struct {
	Count        int      `json:"count"`
	Failed       int      `json:"failed"`
	Unanswered   int      `json:"unanswered"`
	Milliseconds float64  `json:"ms"`
	Errors       []string `json:"errors,omitempty"`
}

type step struct {
	Method, Error string
	At, Took      float64
}

// Method is a command or an event in both traces.
type Method struct {
	Name string `json:"name"`
	A    Use    `json:"a"`
	B    Use    `json:"b"`
}

// Differs reports whether the traces differ in more than the method's time.
func (m Method) Differs() bool {
	return m.A.Count != m.B.Count || m.A.Failed != m.B.Failed || m.A.Unanswered != m.B.Unanswered || !slices.Equal(m.A.Errors, m.B.Errors)
}

// Comparison lists the methods that differ first, and the rest by their difference in time.
type Comparison struct {
	A       Run      `json:"a"`
	B       Run      `json:"b"`
	Methods []Method `json:"methods"`
}

// Compare reads two traces.
func Compare(pathA, pathB string) (c Comparison, err error) {
	if c.A, err = readFile(pathA); err != nil {
		return c, err
	}
	if c.B, err = readFile(pathB); err != nil {
		return c, err
	}
	names := maps.Clone(c.A.uses)
	maps.Copy(names, c.B.uses)
	c.Methods = []Method{}
	for name := range names {
		c.Methods = append(c.Methods, Method{name, *c.A.use(name), *c.B.use(name)})
	}
	weight := func(m Method) float64 {
		if m.Differs() {
			return math.Inf(1)
		}
		return math.Abs(m.A.Milliseconds - m.B.Milliseconds)
	}
	slices.SortFunc(c.Methods, func(x, y Method) int {
		return cmp.Or(cmp.Compare(weight(y), weight(x)), strings.Compare(x.Name, y.Name))
	})
	return c, nil
}

func (r *Run) use(method string) *Use {
	if r.uses[method] == nil {
		r.uses[method] = &Use{}
	}
	return r.uses[method]
}

func readFile(path string) (Run, error) {
	file, err := os.Open(path)
	if err != nil {
		return Run{}, fault.New(fault.FileError, "cannot read the trace: %w", err)
	}
	defer file.Close()
	return read(path, file)
}

func read(name string, source io.Reader) (Run, error) {
	type key struct {
		connection int
		id         int64
	}
	run, waiting := Run{File: name, uses: map[string]*Use{}}, map[key]*step{}
	invalid := func(number int) error {
		return fault.New(fault.InvalidFile, "%s is no trace: see line %d", name, number).WithHint("`tabwire cdp --trace FILE` records one.")
	}
	lines := bufio.NewScanner(source)
	lines.Buffer(nil, maxLineBytes)
	number, first := 0, 0.0
	for lines.Scan() {
		var entry line
		if number++; json.Unmarshal(lines.Bytes(), &entry) != nil || (number == 1 && entry.Version == 0) {
			return run, invalid(number)
		}
		if entry.Version > version {
			return run, fault.New(fault.VersionMismatch, "%s has format %d, and this tabwire reads up to %d", name, entry.Version, version)
		}
		first = cmp.Or(first, entry.Milliseconds)
		run.Milliseconds = max(run.Milliseconds, entry.Milliseconds-first)
		switch {
		case entry.ID == nil && entry.Method != "":
			run.Events++
			run.use(entry.Method).Count++
		case entry.ID == nil:
		case entry.From == fromClient:
			waiting[key{entry.Connection, *entry.ID}] = run.begin(entry.Method, entry.Milliseconds-first)
		case waiting[key{entry.Connection, *entry.ID}] != nil:
			run.finish(waiting[key{entry.Connection, *entry.ID}], entry.Milliseconds-first, entry.Error)
			delete(waiting, key{entry.Connection, *entry.ID})
		}
	}
	if lines.Err() != nil || number == 0 {
		return run, invalid(number + 1)
	}
	return run, nil
}

func (r *Run) begin(method string, at float64) *step {
	began := &step{Method: method, At: at, Error: "no reply"}
	if r.Commands++; len(r.steps) < maxSteps {
		r.steps = append(r.steps, began)
	}
	r.use(method).Count++
	r.use(method).Unanswered++
	return began
}

func (r *Run) finish(s *step, at float64, failure *api.CDPError) {
	use := r.use(s.Method)
	s.Took, s.Error = at-s.At, ""
	use.Unanswered--
	use.Milliseconds += s.Took
	if failure == nil {
		return
	}
	s.Error = failure.Message
	r.Errors++
	if use.Failed++; len(use.Errors) < maxErrors && !slices.Contains(use.Errors, s.Error) {
		use.Errors = append(use.Errors, s.Error)
		slices.Sort(use.Errors)
	}
}

// Text implements api.Result.
func (c Comparison) Text() string {
	var text strings.Builder
	for i, run := range []Run{c.A, c.B} {
		fmt.Fprintf(&text, "%c %s: %s, %s, %s, %.0f ms\n", 'A'+i, run.File,
			api.Count(run.Commands, "command"), api.Count(run.Events, "event"), api.Count(run.Errors, "error"), run.Milliseconds)
	}
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\nmethod\tcount A\tB\terrors A\tB\tms A\tB")
	var notes []string
	alike := 0
	for _, m := range c.Methods {
		if !m.Differs() {
			if alike++; alike > shownByTime {
				break
			}
		}
		fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%d\t%.0f\t%.0f\n", api.OneLine(m.Name), m.A.Count, m.B.Count, m.A.Failed, m.B.Failed, m.A.Milliseconds, m.B.Milliseconds)
		notes = slices.Concat(notes, m.A.notes("A", m.Name), m.B.notes("B", m.Name))
	}
	_ = table.Flush() // It writes to memory.
	return api.Printable(strings.TrimSpace(text.String() + "\n" + strings.Join(notes, "\n")))
}

func (u Use) notes(side, method string) (notes []string) {
	for _, message := range u.Errors {
		notes = append(notes, api.OneLine(side+" "+method+": "+message))
	}
	if u.Unanswered > 0 {
		notes = append(notes, api.OneLine(fmt.Sprintf("%s %s: %d with no reply", side, method, u.Unanswered)))
	}
	return notes
}
