package profile

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/redact"
)

// A trace's times are in microseconds.
const (
	microsPerMS    = 1000
	longTaskMicros = 50 * microsPerMS
	// profilerStart is the event in which V8 starts sampling. That work is the trace's own.
	profilerStart = "V8.InvokeApiInterruptCallbacks"
	shownScripts  = 5
)

// kindsOfWork sorts the events that the summary counts. An event's time is less that of those inside it.
var kindsOfWork = map[string]string{
	"RunTask": "other", "EvaluateScript": "script", "v8.evaluateModule": "script", "FunctionCall": "script", "RunMicrotasks": "script",
	"UpdateLayoutTree": "style", "Layout": "layout", "PrePaint": "paint", "Paint": "paint", "Layerize": "paint", "Commit": "paint",
	"ParseHTML": "parse", "ParseAuthorStyleSheet": "parse", "MinorGC": "gc", "MajorGC": "gc",
}

// traceFrame is a frame as DevTools expects a trace to announce it.
type traceFrame struct {
	Frame     string `json:"frame"`
	Parent    string `json:"parent,omitempty"`
	URL       string `json:"url"`
	ProcessID int    `json:"processId"`
	Outermost bool   `json:"isOutermostMainFrame"`
	Primary   bool   `json:"isInPrimaryMainFrame"`
	forbidden bool
}

// traceEvent is the fields that are read. Their types vary with the event, so decoding takes what fits.
type traceEvent struct {
	Name, Ph string
	PID, TID int
	TS, Dur  float64
	Args     struct {
		Name, Frame string
		Data        struct{ Frame, Parent, URL, FunctionName string }
	}
}

func (e traceEvent) frame() string { return cmp.Or(e.Args.Data.Frame, e.Args.Frame) }

func eachEvent(open func() (io.Reader, error), visit func(traceEvent, json.RawMessage)) error {
	source, err := open()
	if err != nil {
		return err
	}
	decoder := json.NewDecoder(source)
	if err := seekKey(decoder, "traceEvents"); err != nil {
		return err
	}
	for decoder.More() {
		var raw json.RawMessage
		if err := decoder.Decode(&raw); err != nil {
			return err
		}
		var event traceEvent
		_ = json.Unmarshal(raw, &event)
		visit(event, raw)
	}
	return nil
}

// seekKey moves a decoder at the start of an object into the list under one of its keys.
func seekKey(decoder *json.Decoder, key string) error {
	_, err := decoder.Token()
	for err == nil {
		var name json.Token
		if name, err = decoder.Token(); name == key {
			_, err = decoder.Token()
			return err
		} else if err == nil {
			err = decoder.Decode(new(json.RawMessage))
		}
	}
	return err
}

// survey is what a first reading of a trace shows.
type survey struct {
	// frames are the tab's, and permitted the processes that ran them and nothing forbidden.
	frames      map[string]traceFrame
	permitted   map[int]bool
	mainThreads map[[2]int]bool
	// earliest has each frame's first event, and commits those of new documents.
	earliest map[string]traceEvent
	commits  []traceEvent
	start    float64
}

func (s *survey) take(event traceEvent, permit func(url string) error) {
	if event.Name == "thread_name" {
		s.mainThreads[[2]int{event.PID, event.TID}] = event.Args.Name == "CrRendererMain"
	} else if event.TS > 0 && event.Ph == "X" {
		s.start = min(cmp.Or(s.start, event.TS), event.TS)
	}
	id, data := event.frame(), event.Args.Data
	frame, ours := s.frames[id]
	if _, inOurs := s.frames[data.Parent]; event.Name == "CommitLoad" && (ours || inOurs) {
		if s.commits = append(s.commits, event); !ours {
			s.frames[id] = traceFrame{Frame: id, Parent: data.Parent, URL: data.URL}
		}
	} else if !ours && event.Name != "CommitLoad" {
		return
	}
	// Every frame starts out blank in its parent's process, which does not make that process its site's.
	if frame.forbidden && event.Name != "CommitLoad" && event.Name != "FunctionCall" && event.Name != "EvaluateScript" {
		return
	}
	before, known := s.permitted[event.PID]
	allowed := !frame.forbidden
	if event.Name == "CommitLoad" {
		allowed = api.OriginOf(data.URL) == "" || permit(data.URL) == nil
	}
	s.permitted[event.PID] = (before || !known) && allowed
	if first, seen := s.earliest[id]; !seen || event.TS < first.TS {
		s.earliest[id] = event
	}
}

// announcements are the events by which DevTools finds the page. They come from the browser's own
// process, which Chrome leaves out of an extension's trace.
func (s *survey) announcements(mask func(string) string) (events []any) {
	announce := func(name string, at float64, data any) {
		events = append(events, map[string]any{
			"name": name, "cat": "disabled-by-default-devtools.timeline", "ph": "I", "s": "t", "pid": 0, "tid": 0, "ts": at, "args": map[string]any{"data": data},
		})
	}
	placed := func(event traceEvent, address string) traceFrame {
		frame := s.frames[event.frame()]
		frame.URL, frame.ProcessID, frame.Outermost, frame.Primary = mask(address), event.PID, frame.Parent == "", frame.Parent == ""
		return frame
	}
	frames := []traceFrame{}
	for id, event := range s.earliest {
		if frame, ours := s.frames[id]; ours && !frame.forbidden && s.permitted[event.PID] {
			frames = append(frames, placed(event, frame.URL))
		}
	}
	announce("TracingStartedInBrowser", s.start, map[string]any{"frameTreeNodeId": 1, "persistentIds": true, "frames": frames})
	for _, commit := range s.commits {
		if s.permitted[commit.PID] && !s.frames[commit.frame()].forbidden {
			announce("FrameCommittedInBrowser", commit.TS, placed(commit, commit.Args.Data.URL))
		}
	}
	return events
}

// filterTrace writes what concerns the tab's permitted frames. Chrome's trace also has the processes
// of forbidden ones, and other tabs that share a process.
func filterTrace(open func() (io.Reader, error), to io.Writer, frames map[string]traceFrame, permit func(url string) error) (api.Trace, error) {
	s := &survey{frames: frames, permitted: map[int]bool{}, mainThreads: map[[2]int]bool{}, earliest: map[string]traceEvent{}}
	if err := eachEvent(open, func(event traceEvent, _ json.RawMessage) { s.take(event, permit) }); err != nil {
		return api.Trace{}, fault.New(fault.BrowserError, "Chrome's trace cannot be read: %w", err)
	}
	out, redactor := bufio.NewWriter(to), redact.Unless(false)
	var result api.Trace
	var first, last float64
	work := map[int][]traceEvent{}
	head, _ := json.Marshal(s.announcements(redactor.URL)) // Strings and numbers always marshal.
	_, _ = fmt.Fprintf(out, `{"traceEvents":%s`, bytes.TrimSuffix(head, []byte("]")))
	err := eachEvent(open, func(event traceEvent, raw json.RawMessage) {
		// A process's labels are the titles of its pages.
		if frame, ours := frames[event.frame()]; !s.permitted[event.PID] || frame.forbidden || (event.frame() != "" && !ours) || event.Name == "process_labels" {
			return
		}
		if bytes.Contains(raw, []byte("://")) || bytes.Contains(raw, []byte(`"headers"`)) {
			raw = sanitized(raw, redactor.URL)
		}
		_, _ = out.WriteString(",\n") // Flush reports a failure.
		_, _ = out.Write(raw)
		result.Events++
		if event.Ph == "X" && s.mainThreads[[2]int{event.PID, event.TID}] && (kindsOfWork[event.Name] != "" || event.Name == profilerStart) {
			event.Args.Data.URL = redactor.URL(event.Args.Data.URL)
			work[event.PID] = append(work[event.PID], event)
			first, last = min(cmp.Or(first, event.TS), event.TS), max(last, event.TS+event.Dur)
		}
	})
	if err == nil && len(work) == 0 {
		return result, fault.New(fault.URLForbidden, "the trace holds nothing of a permitted page").WithHint("A process that also ran a forbidden site is left out. Trace a page without one.")
	}
	_, _ = out.WriteString("\n]}\n")
	result.MS = int((last - first) / microsPerMS)
	summarize(&result, work)
	return result, cmp.Or(err, out.Flush())
}

// sanitized drops an event's HTTP headers, and passes each of its URLs through mask.
func sanitized(raw json.RawMessage, mask func(string) string) json.RawMessage {
	var walk func(any) any
	walk = func(value any) any {
		switch value := value.(type) {
		case string:
			if api.OriginOf(value) != "" {
				return mask(value)
			}
		case []any:
			for i := range value {
				value[i] = walk(value[i])
			}
		case map[string]any:
			delete(value, "headers")
			for key := range value {
				value[key] = walk(value[key])
			}
		}
		return value
	}
	var event any
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	_ = decoder.Decode(&event) // It was JSON a moment ago.
	encoded, _ := json.Marshal(walk(event))
	return encoded
}

// withoutOverhead drops the tasks in which the profiler took long to start.
func withoutOverhead(events []traceEvent) []traceEvent {
	var tasks []traceEvent
	var task traceEvent
	for _, event := range events {
		if event.TS >= task.TS+task.Dur {
			task = event
		}
		if event.Name == profilerStart && event.Dur > task.Dur/2 {
			tasks = append(tasks, task)
		}
	}
	return slices.DeleteFunc(events, func(event traceEvent) bool {
		return event.Name == profilerStart || slices.ContainsFunc(tasks, func(t traceEvent) bool { return event.TS >= t.TS && event.TS < t.TS+t.Dur })
	})
}

func summarize(result *api.Trace, work map[int][]traceEvent) {
	busy, scripts := map[string]float64{}, map[api.ScriptTime]float64{}
	for _, events := range work {
		slices.SortStableFunc(events, func(a, b traceEvent) int { return cmp.Or(cmp.Compare(a.TS, b.TS), cmp.Compare(b.Dur, a.Dur)) })
		var open []traceEvent
		for _, event := range withoutOverhead(events) {
			for len(open) > 0 && open[len(open)-1].TS+open[len(open)-1].Dur <= event.TS {
				open = open[:len(open)-1]
			}
			if busy[kindsOfWork[event.Name]] += event.Dur; len(open) > 0 {
				busy[kindsOfWork[open[len(open)-1].Name]] -= event.Dur
			} else if result.LongestMS = max(result.LongestMS, int(event.Dur/microsPerMS)); event.Dur > longTaskMicros {
				result.LongTasks++
			}
			if data := event.Args.Data; data.URL != "" && kindsOfWork[event.Name] == "script" {
				scripts[api.ScriptTime{Function: data.FunctionName, URL: data.URL}] += event.Dur
			}
			open = append(open, event)
		}
	}
	result.BusyMS, result.Scripts = map[string]int{}, []api.ScriptTime{}
	for kind, micros := range busy {
		result.BusyMS[kind] = max(int(micros/microsPerMS), 0)
	}
	for _, script := range slices.SortedFunc(maps.Keys(scripts), func(a, b api.ScriptTime) int { return cmp.Compare(scripts[b], scripts[a]) }) {
		if script.MS = int(scripts[script] / microsPerMS); script.MS > 0 && len(result.Scripts) < shownScripts {
			result.Scripts = append(result.Scripts, script)
		}
	}
}
