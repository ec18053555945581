package bench

import (
	"fmt"
	"slices"
	"strings"
	"time"

	h "tabwire/e2e/harness"
)

// action is something that every tool can do.
type action string

const (
	evaluate   action = "evaluate"
	click      action = "click"
	fillForm   action = "fill"
	outline    action = "outline"
	screenshot action = "screenshot"
	command    action = "command"
	// clickCommand is command for a click, and fillSteps is fillForm as a batch.
	clickCommand action = "click command"
	fillSteps    action = "fill steps"
)

// answer is what a call gave back.
type answer struct {
	text  string
	image []byte
}

// way does an action once. n differs each time, so that no earlier result can pass for this one.
type way func(n int) answer

// tool is one contender, with a browser of its own.
type tool struct {
	name string
	// open loads a page, and does whatever the tool needs before it can act there.
	open func(url string)
	eval func(js string) string
	// ways holds each mode that the tool has for an action. Its fastest counts.
	ways map[action][]way
	// tasks holds the tool's shortest path through each task, given the page's URL.
	tasks map[task]func(url string)
	calls *transcript

	toolList string
	// processes gives the ids of the tool's own processes, without the browser.
	processes func() []int
}

// confirm reads a condition back from the page.
func (t *tool) confirm(s h.Scope, condition string) {
	s.Helper()
	if got := t.eval(fmt.Sprintf("(%s) ? 'con' + 'firmed' : 'no'", condition)); !strings.Contains(got, "confirmed") {
		s.Fatalf("%s: the page does not confirm %s: %s", t.name, condition, got)
	}
}

// field is one of the form's twelve.
type field struct{ id, label, role, value string }

// formFields gives every field another value than it had for n-1.
func formFields(n int) []field {
	var fields []field
	for _, text := range [][2]string{
		{"first", "First name"}, {"last", "Last name"}, {"email", "Email"}, {"phone", "Phone"}, {"company", "Company"},
		{"street", "Street"}, {"city", "City"}, {"zip", "Postcode"}, {"website", "Website"}, {"notes", "Notes"},
	} {
		value := fmt.Sprint(text[0], n)
		if text[0] == "email" {
			value += "@example.test"
		}
		fields = append(fields, field{text[0], text[1], "textbox", value})
	}
	return append(fields, field{"country", "Country", "combobox", "Japan"}, field{"terms", "Accept terms", "checkbox", "true"})
}

// formHolds is true in a page whose form has formFields(n).
func formHolds(n int) string {
	conditions := []string{"country.value === 'jp'", "terms.checked"}
	for _, f := range formFields(n)[:10] {
		conditions = append(conditions, fmt.Sprintf("document.getElementById('%s').value === '%s'", f.id, f.value))
	}
	return strings.Join(conditions, " && ")
}

// measure is one row of timings.
type measure struct {
	name   string
	action action
	page   string
	// samples is how many are taken in each turn.
	samples int
	// before and check run around each sample, outside its time.
	before func(t *tool)
	check  func(t *tool, n int, got answer)
}

// timing is a tool's median in its fastest way, and that way's last answer.
type timing struct {
	ms   float64
	last answer
}

// race lets the tools take turns, so that a noisy moment falls on all of them. The first round only warms up.
func (r *run) race(m measure, tools []*tool, rounds int) map[*tool]timing {
	type lane struct {
		tool    *tool
		way     way
		samples []float64
		last    answer
	}
	var lanes []*lane
	for _, t := range tools {
		for _, w := range t.ways[m.action] {
			lanes = append(lanes, &lane{tool: t, way: w})
		}
		if len(t.ways[m.action]) > 0 {
			t.open(r.page(m.page))
		}
	}
	n := 0
	for round := range rounds + 1 {
		for turn := range lanes {
			l := lanes[(turn+round)%len(lanes)]
			for range m.samples {
				if n++; m.before != nil {
					m.before(l.tool)
				}
				began := time.Now()
				l.last = l.way(n)
				if round > 0 {
					l.samples = append(l.samples, milliseconds(time.Since(began)))
				}
				m.check(l.tool, n, l.last)
			}
		}
	}
	fastest := map[*tool]timing{}
	for _, l := range lanes {
		if best, ok := fastest[l.tool]; !ok || median(l.samples) < best.ms {
			fastest[l.tool] = timing{median(l.samples), l.last}
		}
	}
	return fastest
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

func median(samples []float64) float64 { return slices.Sorted(slices.Values(samples))[len(samples)/2] }

// fastestOf is the least time among the tools that took part.
func fastestOf(timings map[*tool]timing, tools []*tool) float64 {
	var times []float64
	for _, t := range tools {
		if timed, ok := timings[t]; ok {
			times = append(times, timed.ms)
		}
	}
	return slices.Min(times)
}

// slowRounds is for what takes seconds.
const slowRounds = 3

// inTurn gives the median time of each job, in ms. They take turns, and the first round only warms up.
func inTurn(rounds int, jobs ...func() time.Duration) (medians []float64) {
	samples := make([][]float64, len(jobs))
	for range rounds + 1 {
		for i, job := range jobs {
			samples[i] = append(samples[i], milliseconds(job()))
		}
	}
	for _, each := range samples {
		medians = append(medians, median(each[1:]))
	}
	return medians
}

func timed(job func()) time.Duration {
	began := time.Now()
	job()
	return time.Since(began)
}

func receive[T any](t h.Scope, from <-chan T) (value T) {
	select {
	case value = <-from:
	case <-time.After(h.Timeout):
		t.Fatalf("the page did not report back")
	}
	return value
}
