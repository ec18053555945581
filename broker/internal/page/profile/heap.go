package profile

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"sync"

	"tabwire/auth/fault"
	"tabwire/bridge"
	"tabwire/bridge/launch"
	"tabwire/broker/api"
	"tabwire/broker/internal/page"
	"tabwire/broker/internal/session"
)

// Launched is the operations that need more than Chrome gives an extension.
type Launched struct {
	launched       *launch.Browser
	lighthouseTurn chan struct{}
}

// NewLaunched takes nil outside launch mode.
func NewLaunched(browser *launch.Browser) *Launched {
	return &Launched{launched: browser, lighthouseTurn: make(chan struct{}, 1)}
}

// processOf is the launched browser that a call is for, or nil.
func (l *Launched) processOf(c *session.Call) *launch.Browser {
	if isolation := c.Browser.Isolation; isolation != nil {
		process, _ := isolation.Process.Load().(*launch.Browser)
		return process
	}
	return l.launched
}

func (l *Launched) require(c *session.Call, why string) error {
	if l.processOf(c) == nil || !c.Browser.Access().Throwaway {
		return fault.New(fault.Unsupported, "%s works only in a throwaway browser: %s", c.Request.Op.Command(), why).
			WithHint("Start one with `session start --isolated`. For Lighthouse, run `tabwire cdp --isolated -- npx lighthouse URL`.")
	}
	// Neither a heap nor Lighthouse's report can leave a frame out.
	for _, frame := range c.Tab.Frames() {
		if err := c.Permit(frame.Site()); err != nil {
			return fault.From(err).Within("the page holds a frame of a forbidden site")
		}
	}
	return nil
}

// attach opens a session of the browser's own pipe on a page, and names the page's heap.
func (l *Launched) attach(c *session.Call, targetID string) (id, isolate string, detach func(), err error) {
	pipe := l.processOf(c).Pipe
	var attached struct{ SessionID string }
	if err := pipe.Call(c, "", "Target.attachToTarget", bridge.Params{"targetId": targetID, "flatten": true}, &attached); err != nil {
		return "", "", func() {}, err
	}
	var heap struct{ ID string }
	err = pipe.Call(c, attached.SessionID, "Runtime.getIsolateId", nil, &heap)
	return attached.SessionID, heap.ID, func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(c), endTimeout)
		defer cancel()
		_ = pipe.Call(ctx, "", "Target.detachFromTarget", bridge.Params{"sessionId": attached.SessionID}, nil) // The page may be gone.
	}, err
}

// checkUnshared refuses a heap that also holds a page of the same site which is not the owner's.
func (l *Launched) checkUnshared(c *session.Call, isolate string) error {
	own := map[string]bool{}
	for _, tab := range c.Browser.Tabs(c.Caller.ID) {
		for _, frame := range tab.Frames() {
			own[frame.ID] = c.Permit(frame.Site()) == nil
		}
	}
	var all struct {
		TargetInfos []struct{ TargetID, Type, URL string }
	}
	if err := l.processOf(c).Pipe.Call(c, "", "Target.getTargets", nil, &all); err != nil {
		return err
	}
	for _, target := range all.TargetInfos {
		if own[target.TargetID] || api.OriginOf(target.URL) == "" || (target.Type != bridge.TargetPage && target.Type != bridge.TargetIframe) {
			continue
		}
		// A page that does not answer is busy, and this heap's thread has just answered.
		ctx, cancel := context.WithTimeout(c, endTimeout)
		_, other, detach, _ := l.attach(c.With(ctx), target.TargetID)
		detach()
		cancel()
		if other == isolate {
			return fault.New(fault.AccessDenied, "the page shares its heap with a page that is not this owner's").WithHint("Open it in a new tab with `tabs open`.")
		}
	}
	return nil
}

// Heap takes a snapshot of the page's heap.
func (l *Launched) Heap(guarded *page.Call, p api.SaveParams) (api.Heap, error) {
	c := session.CallOf(guarded)
	if err := l.require(c, "Chrome gives extensions no heap profiler"); err != nil {
		return api.Heap{}, err
	}
	main, err := c.Tab.MainFrame()
	if err != nil {
		return api.Heap{}, err
	}
	id, isolate, detach, err := l.attach(c, main.ID)
	defer detach()
	if err == nil {
		err = l.checkUnshared(c, isolate)
	}
	if err != nil {
		return api.Heap{}, err
	}
	file := c.Files.Out(api.FileInfo{Path: p.File, Name: "page.heapsnapshot", MIME: "application/json", Private: true})
	var mu sync.Mutex
	var unwritten error
	l.processOf(c).Pipe.Watch(id, func(event launch.PipeEvent) {
		var piece struct{ Chunk string }
		mu.Lock()
		defer mu.Unlock()
		if event.Method == "HeapProfiler.addHeapSnapshotChunk" && unwritten == nil && json.Unmarshal(event.Params, &piece) == nil {
			_, unwritten = io.WriteString(file, piece.Chunk)
		}
	})
	err = l.processOf(c).Pipe.Call(c, id, "HeapProfiler.takeHeapSnapshot", nil, nil)
	l.processOf(c).Pipe.Watch(id, nil)
	mu.Lock()
	defer mu.Unlock()
	// The page may have gone elsewhere meanwhile.
	if err = cmp.Or(err, unwritten, l.require(c, "")); err != nil {
		return api.Heap{}, err
	}
	result, err := summarizeHeap(file.Reader())
	if err != nil {
		return result, fault.New(fault.BrowserError, "Chrome's snapshot cannot be read: %w", err)
	}
	result.File = file.Info().ID
	return result, nil
}
