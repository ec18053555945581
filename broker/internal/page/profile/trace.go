// Package profile takes traces, heap snapshots and Lighthouse reports, with nothing of a forbidden site in them.
package profile

import (
	"compress/gzip"
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"tabwire/auth/fault"
	"tabwire/bridge"
	"tabwire/broker/api"
	"tabwire/broker/internal/page"
	"tabwire/broker/internal/session"
)

const (
	// maxTraceTime ends a forgotten trace, which slows the whole browser and keeps others from tracing.
	maxTraceTime = 2 * time.Minute
	endTimeout   = 10 * time.Second
)

// tracing is a tab's trace. It is used only during the tab's turn.
type tracing struct {
	root    *bridge.Target
	began   time.Time
	frames  map[string]traceFrame
	done    chan traceEnd
	end     func()
	release func()
}

type traceEnd struct {
	Stream           string
	DataLossOccurred bool
}

// StartTrace begins a trace of the tab.
func StartTrace(guarded *page.Call, p api.TraceStartParams) (api.Done, error) {
	c := session.CallOf(guarded)
	trace, tab := session.State[tracing](c.Tab), c.Tab
	root, err := tab.Root()
	if err != nil {
		return api.Done{}, err
	}
	if trace.root == root {
		return api.Done{}, fault.New(fault.InvalidParams, "this tab is being traced already").WithHint("End that with `perf trace stop`.")
	} else if trace.root != nil {
		trace.release()
	}
	done := make(chan traceEnd, 1)
	stopListening := tab.Listen(func(event bridge.Event) {
		var end traceEnd
		if event.Method == bridge.EventDetached || (event.Method == "Tracing.tracingComplete" && event.Decode(&end)) {
			select {
			case done <- end:
			default:
			}
		}
	})
	// A trace that starts after its caller has left must still be one that the session knows.
	starting, cancel := context.WithTimeout(context.WithoutCancel(c), api.TraceStart.Timeout)
	defer cancel()
	if err := tab.Request(starting, "trace.start", nil, nil); err != nil {
		stopListening()
		if refusal, ok := errors.AsType[*bridge.ChromeError](err); ok {
			err = fault.New(fault.RateLimited, "Chrome will not start a trace: %s", refusal.Message).WithHint("A browser takes one trace at a time. Try again when the other has ended.")
		}
		return api.Done{}, err
	}
	end := sync.OnceFunc(func() {
		ctx, cancel := context.WithTimeout(context.Background(), endTimeout)
		defer cancel()
		_ = tab.Request(ctx, "trace.end", nil, nil) // A detach has ended it too.
	})
	limit, unpin := time.AfterFunc(maxTraceTime, end), tab.Pin()
	letGo := sync.OnceFunc(func() {
		limit.Stop()
		stopListening()
		unpin()
	})
	forget := tab.Defer(func(context.Context) {
		end()
		letGo()
	})
	*trace = tracing{root: root, began: time.Now(), frames: map[string]traceFrame{}, done: done, end: end, release: func() {
		letGo()
		forget()
		*trace = tracing{}
	}}
	trace.noteFrames(c)
	if p.Reload {
		if _, err := session.Run(c, api.Reload, api.ReloadParams{Arrival: api.Arrival{Brief: true}}); err != nil {
			return api.Done{}, fault.From(err).Within("the trace has started, but the reload failed")
		}
	}
	return api.Done{Message: "tracing; end with perf trace stop"}, nil
}

// noteFrames lists the tab's frames, and has each leave a mark in the trace, which tells its process.
func (t *tracing) noteFrames(c *session.Call) {
	for _, frame := range c.Tab.Frames() {
		noted, known := t.frames[frame.ID]
		if !known {
			noted = traceFrame{Frame: frame.ID, URL: frame.URL()}
		}
		if parent := frame.Parent(); parent != nil {
			noted.Parent = parent.ID
		}
		noted.forbidden = noted.forbidden || c.Permit(frame.Site()) != nil
		t.frames[frame.ID] = noted
	}
	_ = page.All(page.Guard(c), func(_ int, frame *page.Frame) error { return frame.Call("perf/mark.js", "mark", nil) }) // Its other events tell too.
}

// StopTrace ends it, and sends the events of the permitted frames.
func StopTrace(guarded *page.Call, p api.SaveParams) (api.Trace, error) {
	c := session.CallOf(guarded)
	trace := session.State[tracing](c.Tab)
	if trace.root == nil {
		return api.Trace{}, fault.New(fault.UnknownHandle, "this tab is not being traced").WithHint("Start with `perf trace start`.")
	}
	overran := time.Since(trace.began) > maxTraceTime
	trace.noteFrames(c)
	trace.end()
	var end traceEnd
	select {
	case end = <-trace.done:
	case <-c.Done():
		return api.Trace{}, context.Cause(c)
	}
	root, frames := trace.root, trace.frames
	trace.release()
	if end.Stream == "" {
		return api.Trace{}, fault.New(fault.BrowserError, "Chrome detached from the tab, and dropped the trace").WithHint("Take it again.")
	}
	defer root.Post("IO.close", bridge.Params{"handle": end.Stream})
	raw := c.Files.Spool.Create(api.FileInfo{Name: "trace.json.gz"})
	defer raw.Remove()
	if err := root.CopyStream(c, raw, end.Stream); err != nil {
		return api.Trace{}, err
	}
	file := c.Files.Out(api.FileInfo{Path: p.File, Name: "trace.json", MIME: "application/json"})
	result, err := filterTrace(func() (io.Reader, error) { return gzip.NewReader(raw.Reader()) }, file, frames, c.Permit)
	result.File = file.Info().ID
	if overran || end.DataLossOccurred {
		result.Cut = "cut at its limit of time or size"
	}
	return result, err
}
