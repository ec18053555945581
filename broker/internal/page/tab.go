package page

import (
	"context"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"tabwire/auth/fault"
	"tabwire/bridge"
	"tabwire/broker/internal/session"
)

// Tab is one session's guarded view of one of its owner's tabs. It is safe for concurrent use.
type Tab struct {
	*session.Holdings
	ID string
	// Shared marks a tab that the person lent. It is never closed for them.
	Shared  bool
	Session *Session
	Browser *Browser
	// Activity is what the tab has logged and requested since the session opened or took it.
	Activity *Log

	raw      *session.Tab
	once     sync.Once
	watching watching
}

func (s *Session) tab(raw *session.Tab) *Tab {
	if raw == nil {
		return nil
	}
	t := session.State[Tab](raw)
	t.once.Do(func() {
		t.Holdings, t.ID, t.Shared, t.Session, t.Browser, t.raw = &raw.Holdings, raw.ID, raw.Shared, s, s.browser(raw.Browser), raw
		t.Activity = newLog(t)
	})
	return t
}

// SharedState is State for a value that all sessions of a tab share.
func SharedState[T any](t *Tab) *T {
	known, _ := t.raw.States.LoadOrStore(reflect.TypeFor[T](), new(T))
	return known.(*T)
}

// Permit says whether the tab's page may be used.
func (t *Tab) Permit() error { return t.Browser.judge().Permit(t.raw.URL()) }

// URL is the main frame's live URL, or only its origin if the site is forbidden.
func (t *Tab) URL() string { return t.known(t.raw.URL()) }

// known cuts a forbidden URL down to its origin, which is forbidden just the same.
func (t *Tab) known(address string) string {
	if t.Browser.judge().Permit(address) == nil {
		return address
	}
	return originAlone(address)
}

func originAlone(address string) string {
	scheme, rest, _ := strings.Cut(strings.TrimPrefix(address, "blob:"), ":")
	authority := strings.TrimPrefix(rest, "//")
	if end := strings.IndexAny(authority, "/?#"); end >= 0 {
		authority = authority[:end]
	}
	if !strings.HasPrefix(rest, "//") {
		return scheme + ":"
	}
	return scheme + "://" + authority[strings.LastIndex(authority, "@")+1:]
}

// OpenerID names the owner's tab whose page opened this one, if any did.
func (t *Tab) OpenerID() string {
	if t.raw.Opener == nil {
		return ""
	}
	return t.raw.Opener.ID
}

// Attach attaches the debugger if it is not attached, and returns once the tab's frames are known.
func (t *Tab) Attach(ctx context.Context) error { return t.raw.Attach(ctx) }

// HungAfter is how long a page may be silent before a call that can do without it gives up on it.
const HungAfter = 2 * time.Second

// ErrHung is the error of such a page.
func ErrHung() error {
	return fault.New(fault.TabUnresponsive, "the page does not answer, as when a script runs without end")
}

// AttachUnlessHung is Attach for such a call.
func (t *Tab) AttachUnlessHung(ctx context.Context) error {
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	defer time.AfterFunc(HungAfter, func() {
		if t.Attached() && !t.Progress().Underway {
			giveUp(ErrHung())
		}
	}).Stop()
	return t.Attach(ctx)
}

// Attached reports whether the debugger is attached.
func (t *Tab) Attached() bool { return t.raw.Attached() }

// Closed reports whether the tab has closed, or gone back to the person.
func (t *Tab) Closed() bool { return t.raw.Closed() }

// Crashed reports whether the page's renderer is gone.
func (t *Tab) Crashed() bool { return t.raw.Crashed() }

// Await returns once ready holds, which is checked after every event. It fails if the tab closes.
func (t *Tab) Await(ctx context.Context, ready func() bool) error { return t.raw.Await(ctx, ready) }

// Wake makes waiters check again, for a condition that changed with no event.
func (t *Tab) Wake() { t.raw.Wake() }

// Pin says that a capture, rule or override needs the debugger to stay attached while agents are idle.
func (t *Tab) Pin() (unpin func()) { return t.raw.Pin() }

// Busy reports whether a call has the tab's turn now.
func (t *Tab) Busy() bool { return t.raw.Busy() }

// HasErrors reports whether TakeErrors may have any.
func (t *Tab) HasErrors() bool { return t.raw.HasErrors() }

// Own reports whether the tab closes with this session.
func (t *Tab) Own() bool { return t.raw.Own() }

// Keep says whether the tab goes to the person, and is not closed, when the session ends.
func (t *Tab) Keep(keep bool) { t.raw.Keep(keep) }

// Close closes the tab, and returns once it is gone.
func (t *Tab) Close(ctx context.Context) error { return t.raw.Close(ctx) }

// Release ends the lease and leaves the tab open, as the person's.
func (t *Tab) Release(ctx context.Context) error { return t.raw.Release(ctx) }

// Duplicate opens a copy of a permitted page, which closes with the session.
func (t *Tab) Duplicate(ctx context.Context) (*Tab, error) {
	if err := t.Permit(); err != nil {
		return nil, err
	}
	return t.Session.tabOrError(t.Session.raw.Adopt(ctx, t.Browser.raw, func(ctx context.Context) (*bridge.Tab, error) {
		return t.raw.RequestTab(ctx, "tabs.duplicate", nil)
	}))
}

// StartHandoff asks the person for something in the tab. A sign-in page may well be one that the agent cannot use.
func (t *Tab) StartHandoff(ctx context.Context, id, kind, message string, count int) error {
	if err := t.Permit(); err != nil && kind != "login" {
		return err
	}
	return t.raw.Request(ctx, "handoff.start", Params{"id": id, "kind": kind, "message": message, "count": count}, nil)
}

// Request runs one of the extension's own commands on this tab.
func (t *Tab) Request(ctx context.Context, method string, params, result any) error {
	if !exemptCommands[method] {
		// The extension would pass a CDP method on, unchecked here.
		if !pageCommands[method] || unicode.IsUpper(rune(method[0])) {
			return errUnguarded(method)
		}
		if err := t.Permit(); err != nil {
			return err
		}
	}
	return t.raw.Request(ctx, method, params, result)
}

// Root returns the target of the main frame.
func (t *Tab) Root() (Target, error) {
	root, err := t.raw.Root()
	return Target{root, t}, err
}

// Start sends a CDP command to the main frame's target.
func (t *Tab) Start(method string, params any) *Pending {
	root, err := t.Root()
	if err != nil {
		return bridge.Refused(err)
	}
	return root.Start(method, params)
}

// Send is Start and Wait.
func (t *Tab) Send(ctx context.Context, method string, params, result any) error {
	return t.Start(method, params).Wait(ctx, result)
}

// Targets lists the attached targets.
func (t *Tab) Targets() (targets []Target) {
	for _, raw := range t.raw.Targets() {
		targets = append(targets, Target{raw, t})
	}
	return targets
}

// FrameTargets lists the attached targets that hold frames.
func (t *Tab) FrameTargets() []Target {
	return slices.DeleteFunc(t.Targets(), func(target Target) bool { return !target.HasFrames() })
}

// OnTarget calls prepare for each target that is attached from now on, before it runs. That includes
// the root after a detach, so it is how an override lasts. prepare must not block.
func (t *Tab) OnTarget(prepare func(Target)) (stop func()) {
	return t.raw.OnTarget(func(raw *bridge.Target) { prepare(Target{raw, t}) })
}
