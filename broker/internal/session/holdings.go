package session

import (
	"context"
	"reflect"
	"slices"
	"sync"
)

// Holdings is what operations keep in a session, or in a session's tab: their own state, and the
// steps that undo their work. It is safe for concurrent use.
type Holdings struct {
	mu     sync.Mutex
	states map[reflect.Type]any
	undos  []*func(context.Context)
	undone bool
}

// Holder is a session or a session's tab.
type Holder interface{ holdings() *Holdings }

// State returns the holder's one value of type T, which starts as its zero value.
// T guards its own fields, unless it is used only during the tab's turn.
func State[T any](holder Holder) *T {
	h := holder.holdings()
	h.mu.Lock()
	defer h.mu.Unlock()
	state, ok := h.states[reflect.TypeFor[T]()].(*T)
	if !ok {
		if h.states == nil {
			h.states = map[reflect.Type]any{}
		}
		state = new(T)
		h.states[reflect.TypeFor[T]()] = state
	}
	return state
}

func (h *Holdings) holdings() *Holdings { return h }

// Defer adds a step to the undo list, which runs last to first when the session ends; a tab's also
// runs when the tab is closed or taken back, so a step must bear a page that is gone.
// A step that comes after that, from a call that was still running, starts at once.
// forget takes the step off the list without running it.
func (h *Holdings) Defer(undo func(context.Context)) (forget func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.undone {
		// The caller may hold a lock that the step needs.
		go func() {
			ctx, cancel := context.WithTimeout(context.Background(), cleanUpTimeout)
			defer cancel()
			undo(ctx)
		}()
		return func() {}
	}
	h.undos = append(h.undos, &undo)
	return func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.undos = slices.DeleteFunc(h.undos, func(other *func(context.Context)) bool { return other == &undo })
	}
}

func (h *Holdings) undoAll(ctx context.Context) {
	h.mu.Lock()
	undos := h.undos
	h.undos, h.undone = nil, true
	h.mu.Unlock()
	for _, undo := range slices.Backward(undos) {
		(*undo)(ctx)
	}
}
