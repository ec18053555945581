package page

import (
	"maps"
	"slices"
	"sync"
)

const watchModule = "act/watch.js"

// watching is the documents of a tab that an action has worked in. Their library looks out for what it opens.
type watching struct {
	mu     sync.Mutex
	active bool
	// watched is by the documents' keys, and stirred holds those whose replies have said that something may have opened.
	watched, stirred map[string]Address
}

// WatchFrames has each document that is worked in from now on watch itself, until end. That costs no further command.
func (t *Tab) WatchFrames() (end func()) {
	w := &t.watching
	w.mu.Lock()
	defer w.mu.Unlock()
	w.active, w.watched, w.stirred = true, map[string]Address{}, nil
	return func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.active = false
	}
}

func (f *Frame) beginWatch() {
	w := &f.Slot.tab.watching
	w.mu.Lock()
	defer w.mu.Unlock()
	if _, begun := w.watched[f.Key]; begun || !w.active {
		return
	}
	w.watched[f.Key] = f.Address()
	f.document.Prefix(watchModule, "begin")
}

func (f *Frame) noteStirred() {
	w := &f.Slot.tab.watching
	w.mu.Lock()
	defer w.mu.Unlock()
	if address, watched := w.watched[f.Key]; watched {
		if w.stirred == nil {
			w.stirred = map[string]Address{}
		}
		w.stirred[f.Key] = address
	}
}

// Watched lists the documents that the tab's last action worked in, as far as they are still there.
func Watched(c *Call) []*Frame {
	w := &c.Tab.watching
	w.mu.Lock()
	addresses := slices.Collect(maps.Values(w.watched))
	w.mu.Unlock()
	return openAll(c, addresses)
}

// IsStirred reports whether TakeStirred has anything.
func (t *Tab) IsStirred() bool {
	t.watching.mu.Lock()
	defer t.watching.mu.Unlock()
	return len(t.watching.stirred) > 0
}

// TakeStirred lists those of Watched in which something may have opened since it was last asked.
func TakeStirred(c *Call) []*Frame {
	w := &c.Tab.watching
	w.mu.Lock()
	addresses := slices.Collect(maps.Values(w.stirred))
	w.stirred = nil
	w.mu.Unlock()
	return openAll(c, addresses)
}

func openAll(c *Call, addresses []Address) (frames []*Frame) {
	for _, address := range addresses {
		if frame, err := address.Open(c); err == nil {
			frames = append(frames, frame)
		}
	}
	return frames
}
