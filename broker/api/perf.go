package api

import (
	"fmt"
	"strings"
	"time"

	"tabwire/auth"
)

// profileTimeout allows for a large trace, heap or video on a slow machine.
const profileTimeout = 5 * time.Minute

// The measurements of a page's speed.
var (
	Perf = declare[None, Counters](NeedsPage, readOnly, trusted, Spec{
		Name: "perf", Summary: "Chrome's counters: nodes, listeners, heap, layouts and script time.",
		Details: "Counts of work and its times start at the session's first `perf` on the tab, so call it before and after what you measure.",
		Group:   GroupAudit, Scope: auth.ScopeRead,
	})
	PerfVitals = declare[None, Vitals](NeedsPage, readOnly, untrusted, Spec{
		Name: "perf.vitals", Summary: "LCP, CLS, INP, FCP and TTFB of this load, with their elements.",
		Details: "They are of the main frame. Until the first call on a page, Chrome keeps only its first interaction and those over 104 ms.",
		Group:   GroupAudit, Scope: auth.ScopeRead,
	})
	PerfFrames = declare[FramesParams, LongFrames](NeedsPage, readOnly, untrusted, Spec{
		Name: "perf.frames", Summary: "The frames that took over 50 ms, with the scripts that made them slow.",
		Group: GroupAudit, Scope: auth.ScopeRead,
	})
	PerfAnimations = declare[None, Animations](NeedsPage, readOnly, untrusted, Spec{
		Name: "perf.animations", Summary: "The running animations and transitions, and which cause layout or paint.",
		Group: GroupAudit, Scope: auth.ScopeRead,
	})
	TraceStart = declare[TraceStartParams, Done](NeedsPage, changes, trusted, Spec{
		Name: "perf.trace.start", Summary: "Start a performance trace.",
		Details: "A browser takes one trace at a time, for up to two minutes.",
		Group:   GroupAudit, Scope: auth.ScopeNetwork, Timeout: time.Minute,
	})
	TraceStop = declare[SaveParams, Trace](NeedsPage, changes, untrusted, Spec{
		Name: "perf.trace.stop", Summary: "End the trace, save it for DevTools' Performance panel, and summarize it.",
		Example: `{"file": "trace.json"}`, Args: []string{"file"},
		Group: GroupAudit, Scope: auth.ScopeNetwork, Timeout: profileTimeout,
	})
	PerfHeap = declare[SaveParams, Heap](NeedsPage, readOnly, untrusted, Spec{
		Name: "perf.heap", Summary: "Save a heap snapshot for DevTools' Memory panel, and summarize it. Only in an isolated session, or under `broker --launch`.",
		Example: `{"file": "page.heapsnapshot"}`, Args: []string{"file"},
		Group: GroupAudit, Scope: auth.ScopeEval, Timeout: profileTimeout,
	})
	PerfLighthouse = declare[LighthouseParams, Lighthouse](NeedsPage, readOnly, untrusted, Spec{
		Name: "perf.lighthouse", Summary: "Run Lighthouse on the tab's URL. Only under `broker --launch`.",
		Details: "`lighthouse` must be on the broker's PATH. It loads the URL in a browser of its own, without the tab's cookies, rules or emulation.",
		Example: `{"file": "lighthouse.html"}`, Args: []string{"file"},
		Group: GroupAudit, Scope: auth.ScopeEval, Unqueued: true, Timeout: profileTimeout,
	})
)

// SaveParams is the parameters of an operation that only saves a file.
type SaveParams struct {
	File string `json:"file,omitempty" help:"Save here" kind:"outfile"`
}

// Counters is Chrome's metrics by its own names. Durations are in seconds, and sizes in bytes.
type Counters struct {
	Counters map[string]float64 `json:"counters"`
}

// Text implements Result.
func (r Counters) Text() string {
	n, ms := r.Counters, func(name string) float64 { return r.Counters[name] * float64(time.Second/time.Millisecond) }
	return fmt.Sprintf("%.0f nodes, %.0f listeners, %.0f documents; heap %s of %s\n"+
		"since the first perf: tasks %.0f ms, script %.0f ms, %.0f layouts in %.0f ms, %.0f style recalculations in %.0f ms",
		n["Nodes"], n["JSEventListeners"], n["Documents"], ByteSize(int64(n["JSHeapUsedSize"])), ByteSize(int64(n["JSHeapTotalSize"])),
		ms("TaskDuration"), ms("ScriptDuration"), n["LayoutCount"], ms("LayoutDuration"), n["RecalcStyleCount"], ms("RecalcStyleDuration"))
}

// The ratings of a vital, as the web-vitals package names them.
const (
	RatingGood     = "good"
	RatingMiddling = "needs-improvement"
	RatingPoor     = "poor"
)

// Vital is one metric: in milliseconds, except for CLS.
type Vital struct {
	Name     string  `json:"name"`
	Value    float64 `json:"value"`
	Rating   string  `json:"rating"`
	Element  string  `json:"element,omitempty"`
	Ref      string  `json:"ref,omitempty"`
	Selector string  `json:"selector,omitempty"`
}

// Shown is the value with its unit.
func (v Vital) Shown() string {
	if v.Name == "CLS" {
		return fmt.Sprintf("%.3f", v.Value)
	}
	return fmt.Sprintf("%.0f ms", v.Value)
}

func (v Vital) String() string {
	return OneLine(strings.Join([]string{v.Name, v.Shown(), v.Rating, v.Element}, " "))
}

// Vitals leaves out what has not happened, such as INP before any input.
type Vitals struct {
	Vitals []Vital `json:"vitals"`
}

// Text implements Result.
func (r Vitals) Text() string { return Lines(stringsOf(r.Vitals)...) }

// FramesParams is the parameters of PerfFrames.
type FramesParams struct {
	Limit int `json:"limit,omitempty" help:"Most to return, of the slowest" default:"10" min:"1" max:"200"`
}

// ScriptTime is time spent in one piece of script.
type ScriptTime struct {
	MS       int    `json:"ms"`
	Invoker  string `json:"invoker,omitempty"`
	Function string `json:"function,omitempty"`
	URL      string `json:"url,omitempty"`
}

func (s ScriptTime) String() string {
	return OneLine(fmt.Sprintf("%d ms %s %s %s", s.MS, Clip(s.Invoker, maxShownRunes), Clip(s.Function, maxShownRunes), ShortURL(s.URL)))
}

// LongFrame is one slow frame. It starts so many milliseconds into the page's life.
type LongFrame struct {
	StartMS    int          `json:"start_ms"`
	MS         int          `json:"ms"`
	BlockingMS int          `json:"blocking_ms"`
	Scripts    []ScriptTime `json:"scripts"`
}

func (f LongFrame) String() string {
	return strings.Join(append([]string{fmt.Sprintf("%d ms at %d ms", f.MS, f.StartMS)}, stringsOf(f.Scripts)...), "\n ")
}

// LongFrames has the slowest first.
type LongFrames struct {
	Count      int         `json:"count"`
	BlockingMS int         `json:"blocking_ms"`
	Frames     []LongFrame `json:"frames"`
}

// Text implements Result.
func (r LongFrames) Text() string {
	return Lines(fmt.Sprintf("%s, blocking input for %d ms", Count(r.Count, "long frame"), r.BlockingMS), Lines(stringsOf(r.Frames)...))
}

// Animation is one animation of one element.
type Animation struct {
	Element string `json:"element"`
	// Kind is animation, transition or script.
	Kind       string   `json:"kind"`
	Name       string   `json:"name,omitempty"`
	State      string   `json:"state"`
	MS         int      `json:"ms"`
	Endless    bool     `json:"endless,omitempty"`
	Properties []string `json:"properties"`
	// Repaints says that each of its frames costs layout or paint.
	Repaints bool `json:"repaints,omitempty"`
}

func (a Animation) String() string {
	line := fmt.Sprintf("%s: %s %q of %s, %d ms, %s", a.Element, a.Kind, a.Name, Clip(strings.Join(a.Properties, " "), maxShownRunes), a.MS, a.State)
	if a.Endless {
		line += ", endless"
	}
	if a.Repaints {
		line += ", repaints"
	}
	return OneLine(line)
}

// Animations is those of every frame.
type Animations struct {
	Animations []Animation `json:"animations"`
}

// Text implements Result.
func (r Animations) Text() string {
	const limit = 30
	shown := r.Animations[:min(len(r.Animations), limit)]
	return Lines(linesOr(stringsOf(shown), "no animations"), leftOut(len(r.Animations)-len(shown)))
}

// TraceStartParams is the parameters of TraceStart.
type TraceStartParams struct {
	Reload bool `json:"reload,omitempty" help:"Then load the page again" scope:"act"`
}

// Trace summarizes the work of the page's main threads.
type Trace struct {
	File   string `json:"file"`
	Events int    `json:"events"`
	MS     int    `json:"ms"`
	// BusyMS is by kind of work: script, style, layout, paint, parse, gc and other.
	BusyMS    map[string]int `json:"busy_ms"`
	LongTasks int            `json:"long_tasks"`
	LongestMS int            `json:"longest_ms"`
	Scripts   []ScriptTime   `json:"scripts"`
	// Cut says why the trace is not whole.
	Cut string `json:"cut,omitempty"`
}

// Text implements Result.
func (r Trace) Text() string {
	var work []string
	for _, kind := range []string{"script", "style", "layout", "paint", "parse", "gc", "other"} {
		work = append(work, fmt.Sprintf("%s %d ms", kind, r.BusyMS[kind]))
	}
	head := fmt.Sprintf("saved %s: %s over %d ms", r.File, Count(r.Events, "event"), r.MS)
	if r.Cut != "" {
		head += ", " + r.Cut
	}
	return Lines(head, strings.Join(work, ", "), fmt.Sprintf("%s; the longest task took %d ms", Count(r.LongTasks, "long task"), r.LongestMS), Lines(stringsOf(r.Scripts)...))
}

// HeapClass is the objects of one constructor, or of one of V8's own types.
type HeapClass struct {
	Name  string `json:"name"`
	Count int    `json:"count"`
	Bytes int64  `json:"bytes"`
}

func (c HeapClass) String() string {
	return fmt.Sprintf("%s in %d %q", ByteSize(c.Bytes), c.Count, c.Name)
}

// Heap summarizes a snapshot. Sizes are shallow.
type Heap struct {
	File    string `json:"file"`
	Objects int    `json:"objects"`
	Bytes   int64  `json:"bytes"`
	// Detached counts the DOM nodes that left their document and are still held.
	Detached int         `json:"detached"`
	Largest  []HeapClass `json:"largest"`
}

// Text implements Result.
func (r Heap) Text() string {
	return Lines(fmt.Sprintf("saved %s: %s in %s, %s", r.File, ByteSize(r.Bytes), Count(r.Objects, "object"), Count(r.Detached, "detached node")), Lines(stringsOf(r.Largest)...))
}

// LighthouseParams is the parameters of PerfLighthouse.
type LighthouseParams struct {
	File     string   `json:"file,omitempty" help:"Save the report here: HTML, or JSON if it is named so" kind:"outfile"`
	Category []string `json:"category,omitempty" help:"Only these" enum:"performance,accessibility,best-practices,seo"`
	Desktop  bool     `json:"desktop,omitempty" help:"As a desktop, not a throttled phone"`
}

// Lighthouse summarizes a report.
type Lighthouse struct {
	File    string `json:"file"`
	Version string `json:"version"`
	// Scores are out of 100, by category.
	Scores map[string]int `json:"scores"`
	// Failing is the audits that cost most points.
	Failing []string `json:"failing"`
}

// Text implements Result.
func (r Lighthouse) Text() string {
	var scores []string
	for _, name := range []string{"performance", "accessibility", "best-practices", "seo"} {
		if score, ran := r.Scores[name]; ran {
			scores = append(scores, fmt.Sprint(name, " ", score))
		}
	}
	return Lines("Lighthouse "+r.Version+": "+strings.Join(scores, ", "), Lines(r.Failing...), "report: "+r.File)
}
