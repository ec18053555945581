package bridge

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"strings"
	"sync"
	"sync/atomic"

	fastjson "github.com/segmentio/encoding/json"

	"tabwire/auth/fault"
)

const (
	// tabIDLength random characters make 40 bits: no id comes twice, and one costs few tokens.
	tabIDLength = 8
	// maxQueuedCalls bounds the calls that wait for one tab.
	maxQueuedCalls = 256
)

// Tab is a browser tab that is leased to an owner. It is safe for concurrent use.
type Tab struct {
	// ID is opaque, and never repeats across browsers or restarts as Chrome's numbers do.
	ID      string
	Owner   string
	Browser *Browser
	// Shared marks a tab that the person lent. It is never closed for them.
	Shared bool
	// Scratch marks a tab that the broker opened for a step of its own, which a CDP client must not disturb.
	Scratch bool
	// Opener is the tab whose page opened this one, if any.
	Opener *Tab
	// States holds what the layers above keep of the tab, for all of its sessions.
	States sync.Map

	chromeNumber atomic.Int64
	order        int
	life         context.Context
	end          context.CancelCauseFunc
	turn         chan struct{}
	queued       atomic.Int32
	attaching    chan struct{}
	detaches     atomic.Int64
	filmed       atomic.Bool
	takenBack    atomic.Bool
	changed      Signal
	events       listeners[Event]
	// handling is held while an event is taken in.
	handling     sync.Mutex
	preparers    listeners[*Target]
	input        inputState
	interception interception

	mu       sync.Mutex
	url      string
	attached *debugging
	pins     int
	hearers  [hearings]int
	answer   *Answer
}

// Event is a CDP event, or one of the tab's own below, which have no Target.
type Event struct {
	Method string
	Target *Target
	Params json.RawMessage
}

// The tab's own events.
const (
	EventDetached = "debugger.detached"
	EventClosed   = "tabs.released"
	// EventDropped has a Dropped.
	EventDropped = "events.dropped"
)

// Dropped counts what the extension left out of a flood. Detached says that it could not keep up even so.
type Dropped struct {
	Console, Errors, Messages int
	Detached                  bool
}

// Decode reads the event's parameters, and reports whether they fit.
func (e Event) Decode(params any) bool { return fastjson.Unmarshal(e.Params, params) == nil }

func newTab(browser *Browser, from lease, opener *Tab, order int) *Tab {
	tab := &Tab{
		ID:        "t" + strings.ToLower(rand.Text()[:tabIDLength]),
		Owner:     from.Owner,
		Browser:   browser,
		Shared:    from.Shared,
		Scratch:   from.Scratch,
		Opener:    opener,
		order:     order,
		url:       from.URL,
		turn:      make(chan struct{}, 1),
		attaching: make(chan struct{}, 1),
	}
	tab.chromeNumber.Store(int64(from.Tab))
	tab.life, tab.end = context.WithCancelCause(context.Background())
	return tab
}

func (t *Tab) number() int { return int(t.chromeNumber.Load()) }

// URL is the main frame's live URL.
func (t *Tab) URL() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.url
}

// Closed reports whether the tab has closed, or gone back to the person.
func (t *Tab) Closed() bool { return t.life.Err() != nil }

// TakeTurn waits until the calls ahead on this tab are done. Turns are given in order of arrival.
func (t *Tab) TakeTurn(ctx context.Context) (done func(), err error) {
	defer t.queued.Add(-1)
	if t.queued.Add(1) > maxQueuedCalls {
		return nil, fault.New(fault.RateLimited, "%d calls already wait for this tab", maxQueuedCalls)
	}
	select {
	case t.turn <- struct{}{}:
		return func() { <-t.turn }, nil
	case <-t.life.Done():
		return nil, context.Cause(t.life)
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// Busy reports whether a call has its turn now.
func (t *Tab) Busy() bool { return len(t.turn) > 0 }

// Listen calls f with each event, in Chrome's order, after the tab's own state has taken it in and
// before any later reply is delivered. f must not block: it may Post or Start, but not Wait.
func (t *Tab) Listen(f func(Event)) (stop func()) { return t.events.add(f) }

// Await returns once ready holds, which is checked after every event. It fails if the tab closes.
func (t *Tab) Await(ctx context.Context, ready func() bool) error {
	met := false
	err := t.changed.Await(ctx, func() bool {
		met = ready()
		return met || t.Closed()
	})
	if err == nil && !met {
		return context.Cause(t.life)
	}
	return err
}

// Wake makes waiters check again, for a condition that changed with no event.
func (t *Tab) Wake() { t.changed.Notify() }

// Pin says that a capture, rule or override needs the debugger to stay attached while agents are idle.
func (t *Tab) Pin() (unpin func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.pins++
	return sync.OnceFunc(func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.pins--
	})
}

// Pinned reports whether any Pin is held.
func (t *Tab) Pinned() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.pins > 0
}

// Request runs one of the extension's own commands on this tab.
func (t *Tab) Request(ctx context.Context, method string, params, result any) error {
	return t.Browser.start(t.command(method, params)).Wait(ctx, result)
}

// RequestTab is Request for a command that leases a new tab.
func (t *Tab) RequestTab(ctx context.Context, method string, params any) (*Tab, error) {
	return t.Browser.requestTab(ctx, t.command(method, params))
}

func (t *Tab) command(method string, params any) command {
	return command{Method: method, Owner: t.Owner, Tab: t.number(), Params: params}
}

// Close closes the tab, and returns once it is gone. A page that asks before it is left is not heeded.
func (t *Tab) Close(ctx context.Context) error {
	defer t.AnswerInAdvance(Answer{Accept: true, Only: "beforeunload", Times: 1})()
	if dialog := t.Dialog(); dialog != nil {
		dialog.target.Post("Page.handleJavaScriptDialog", dialog.reply(dialog.Type == "beforeunload", nil))
	}
	if err := t.Request(ctx, "tabs.close", nil, nil); err != nil {
		return err
	}
	return t.Await(ctx, t.Closed)
}

// Release ends the lease and leaves the tab open, as the person's.
func (t *Tab) Release(ctx context.Context) error { return t.Request(ctx, "tabs.release", nil, nil) }

// noteURL takes the tab strip's word, which lags the debugger's, only while there is no other.
func (t *Tab) noteURL(url string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.attached == nil {
		t.url = url
	}
}

// AwaitListeners returns once the listeners have heard every event that the tab's state already shows. No listener may call it.
func (t *Tab) AwaitListeners() {
	t.handling.Lock()
	defer t.handling.Unlock()
}

func (t *Tab) handle(received *message) {
	t.handling.Lock()
	defer t.handling.Unlock()
	event := Event{Method: received.Method, Params: received.Params}
	switch event.Method {
	case EventDetached:
		t.detached(fault.New(fault.BrowserError, "%w", ErrDetached))
		return
	case EventDropped:
	case "tabs.navigated":
		var navigated struct{ URL string }
		if event.Decode(&navigated) {
			t.noteURL(navigated.URL)
		}
	default:
		if event.Target = t.target(received.Session); event.Target == nil {
			return
		}
		event.Target.debugging.track(event)
		event.Target.announced.take(event)
		t.interception.take(event)
		t.followLoad(event)
	}
	t.events.call(event)
	t.changed.Notify()
}

func (t *Tab) close() {
	t.end(errTabNotFound())
	t.detached(errTabNotFound())
	t.events.call(Event{Method: EventClosed})
	t.changed.Notify()
}
