package bridge

import (
	"context"
	"errors"
	"maps"
	"slices"

	"tabwire/auth/fault"
)

// ErrDetached is inside the error of a command whose tab lost the debugger before it answered.
var ErrDetached = errors.New("the debugger was detached from the tab")

// debugging is all that is known of a tab while the debugger is attached. The tab's mutex guards it.
type debugging struct {
	tab  *Tab
	life context.Context
	end  context.CancelCauseFunc
	// answering ends when a dialog opens or the renderer crashes, and is renewed afterwards.
	answering     context.Context
	stopAnswering context.CancelCauseFunc

	// ready is the root's set-up. A page that is busy or blocked by a dialog answers it late.
	ready      bool
	targets    map[string]*Target
	frames     map[string]*Frame
	framesSeen int
	main       *Frame
	dialog     *Dialog
	crashed    bool
	loading    Progress
}

// Attach attaches the debugger if it is not attached, and returns once the tab's frames are known.
func (t *Tab) Attach(ctx context.Context) error {
	if t.isReady() {
		return nil
	}
	select {
	case t.attaching <- struct{}{}:
		defer func() { <-t.attaching }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	if t.isReady() {
		return nil
	}
	root := t.target("")
	for root == nil {
		detaches := t.detaches.Load()
		if err := t.Request(ctx, "debugger.attach", nil, nil); err != nil {
			return err
		}
		if root = t.beginDebugging(detaches); root != nil {
			root.prepare()
		}
	}
	if err := root.readFrameTree(ctx); err != nil {
		return err
	}
	// Not before the page has answered. If a busy one takes this in only as it leaves for another site,
	// Chrome crashes its process, which for a popup is also the opener's.
	root.Post("Emulation.setFocusEmulationEnabled", Params{"enabled": true})
	if err := t.interception.settle(ctx, root); err != nil {
		return err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	root.debugging.ready = true
	return nil
}

// Detach lets go of the debugger, which drops every override and lets Chrome hide its bar.
func (t *Tab) Detach(ctx context.Context) error { return t.Request(ctx, "debugger.detach", nil, nil) }

// Attached reports whether the debugger is attached.
func (t *Tab) Attached() bool { return t.target("") != nil }

// Crashed reports whether the page's renderer is gone.
func (t *Tab) Crashed() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.attached != nil && t.attached.crashed
}

// OnTarget calls prepare for each target that is attached from now on, before it runs. That includes
// the root after a detach, so it is how a rule or an override lasts. prepare must not block.
func (t *Tab) OnTarget(prepare func(*Target)) (stop func()) { return t.preparers.add(prepare) }

// Targets lists the attached targets.
func (t *Tab) Targets() []*Target {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.attached == nil {
		return nil
	}
	return slices.Collect(maps.Values(t.attached.targets))
}

// Start sends a CDP command to the tab's root target.
func (t *Tab) Start(method string, params any) *Pending {
	if root := t.target(""); root != nil {
		return root.Start(method, params)
	}
	return &Pending{err: t.errNotAttached()}
}

// Send is Start and Wait.
func (t *Tab) Send(ctx context.Context, method string, params, result any) error {
	return t.Start(method, params).Wait(ctx, result)
}

// Root returns the target of the main frame.
func (t *Tab) Root() (*Target, error) {
	if root := t.target(""); root != nil {
		return root, nil
	}
	return nil, t.errNotAttached()
}

func (t *Tab) errNotAttached() error {
	if t.Closed() {
		return errTabNotFound()
	}
	if !t.Browser.Connected() {
		return errDisconnected()
	}
	return fault.New(fault.BrowserError, "%w", ErrDetached)
}

func (t *Tab) isReady() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.attached != nil && t.attached.ready
}

func (t *Tab) target(session string) *Target {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.attached == nil {
		return nil
	}
	return t.attached.targets[session]
}

// beginDebugging returns nil if a detach has come since that count: it may have come after Chrome's reply.
func (t *Tab) beginDebugging(detaches int64) *Target {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.detaches.Load() != detaches {
		return nil
	}
	a := &debugging{tab: t, targets: map[string]*Target{}, frames: map[string]*Frame{}}
	a.life, a.end = context.WithCancelCause(t.life)
	a.answering, a.stopAnswering = context.WithCancelCause(a.life)
	root := &Target{Type: TargetPage, debugging: a}
	a.targets[""] = root
	t.attached = a
	return root
}

func (t *Tab) detached(cause error) {
	t.mu.Lock()
	a := t.attached
	t.attached = nil
	t.detaches.Add(1)
	t.mu.Unlock()
	if a == nil {
		return
	}
	a.end(cause)
	t.input.reset()
	t.events.call(Event{Method: EventDetached})
	t.changed.Notify()
}

// track takes an event into the tab's state.
func (a *debugging) track(event Event) {
	switch event.Method {
	case "Target.attachedToTarget":
		a.addTarget(event)
		return
	case "Page.frameNavigated":
		defer a.rereadRestoredFrames(event)
	}
	mayAccept := event.Method != "Page.javascriptDialogOpening" || a.tab.mayAccept(event)
	a.tab.mu.Lock()
	defer a.tab.mu.Unlock()
	switch event.Method {
	case "Target.detachedFromTarget":
		a.removeTarget(event)
	case "Inspector.targetCrashed":
		if event.Target.Type == TargetPage {
			a.crashed, a.dialog = true, nil
			a.stopAnswering(fault.New(fault.TabCrashed, "the tab has crashed"))
		}
	case "Inspector.targetReloadedAfterCrash":
		if event.Target.Type == TargetPage {
			a.crashed = false
			a.resumeAnswering()
		}
	default:
		a.trackDialog(event, mayAccept)
		a.trackFrames(event)
		a.trackWorlds(event)
		a.trackLoading(event)
	}
}

func (a *debugging) resumeAnswering() {
	if a.answering.Err() != nil && !a.crashed && a.dialog == nil {
		a.answering, a.stopAnswering = context.WithCancelCause(a.life)
	}
}
