package record

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"slices"
	"sync"
	"time"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/api/recording"
	"tabwire/broker/internal/handoff"
	"tabwire/broker/internal/page"
)

const (
	personModule = "record/person.js"
	// maxWatchTime is as far as the person's consent goes.
	maxWatchTime = 30 * time.Minute
	// maxPendingActions is far more than a person makes while one is being named.
	maxPendingActions = 1000
	// pageTimeout bounds the wait for a frame that is busy, or behind a dialog.
	pageTimeout = 2 * time.Second
)

// personAction is something that the person did, as record/person.js reports it.
type personAction struct {
	Op     string
	Number int
	naming
	From   []string
	Params map[string]any

	call  *page.Call
	frame *page.Frame
	shown string
}

// watcher turns what the person does in a tab, and in those that it opens, into steps.
type watcher struct {
	*recorder
	life    context.Context
	binding string
	actions chan personAction
	tabs    sync.WaitGroup
	// last is the action before. Only the goroutine that adds steps uses it.
	last personAction
}

func (r *recorder) watchPerson(c *page.Call) error {
	tab, err := c.Session.WorkingTab(c.Browser)
	if err != nil {
		return err
	}
	c = c.On(tab)
	const question = "Record what you click and type in this tab, and in tabs that it opens, for up to 30 minutes? Passwords, one-time codes and card numbers are left out."
	if err := cmp.Or(handoff.Confirm(c, question), c.Err()); err != nil {
		return err
	}
	if err := tab.Attach(c); err != nil {
		return err
	}
	life, end := context.WithTimeout(c.Session.Life(), maxWatchTime)
	w := &watcher{recorder: r, life: life, binding: "tabwire" + rand.Text(), actions: make(chan personAction, maxPendingActions)}
	var mu sync.Mutex
	watched := []string{tab.ID}
	stopFollowing := c.Session.OnPopup(func(openerID string) bool {
		mu.Lock()
		defer mu.Unlock()
		return slices.Contains(watched, openerID)
	}, func(opened *page.Tab) {
		mu.Lock()
		defer mu.Unlock()
		if life.Err() == nil {
			watched = append(watched, opened.ID)
			w.tabs.Go(func() { w.watch(c.On(opened).With(life), nil) })
		}
	})
	ready, drained := make(chan struct{}), make(chan struct{})
	w.tabs.Go(func() { w.watch(c.With(life), sync.OnceFunc(func() { close(ready) })) })
	go func() {
		defer close(drained)
		for done := range w.actions {
			w.take(done)
			w.backlog.Add(-1)
		}
	}()
	r.endWatch = sync.OnceFunc(func() {
		mu.Lock()
		end()
		mu.Unlock()
		stopFollowing()
		w.tabs.Wait()
		close(w.actions)
		<-drained
	})
	context.AfterFunc(life, r.endWatch)
	select {
	case <-ready:
		return nil
	case <-c.Done():
		r.endWatch()
		return context.Cause(c)
	}
}

// tabWatch is the watcher's state in one tab.
type tabWatch struct {
	*watcher
	call    *page.Call
	changed chan struct{}

	mu sync.Mutex
	// frames has the documents that listen, by target and world.
	frames map[page.Target]map[int]*page.Frame
	// requested says that the page, and not the person, began the navigation.
	requested, over bool
}

// watch keeps every permitted document of a tab listening, until the watcher's life or the tab ends.
func (w *watcher) watch(c *page.Call, ready func()) {
	t := &tabWatch{watcher: w, call: c, changed: make(chan struct{}, 1), frames: map[page.Target]map[int]*page.Frame{}}
	defer c.Tab.Pin()()
	defer c.Tab.OnEvent(t.noteChange)()
	defer c.Tab.Listen(t.hear, "Runtime.executionContextDestroyed", "Runtime.bindingCalled", page.EventDetached,
		"Page.frameRequestedNavigation", "Page.frameStartedNavigating", "Page.javascriptDialogClosed")()
	defer t.leave()
	_ = c.Tab.Attach(c) // After a failure or a pause, the session's next call attaches it.
	for !c.Tab.Closed() {
		ctx, cancel := context.WithTimeout(c, page.ActionTimeout)
		// A frame that is forbidden or between documents has its turn at the next change.
		_ = page.All(c.With(ctx), func(_ int, frame *page.Frame) error { return t.enter(frame) })
		if cancel(); ready != nil {
			ready()
		}
		select {
		case <-t.changed:
		case <-w.life.Done():
			if errors.Is(w.life.Err(), context.DeadlineExceeded) {
				w.omit("what came after the limit of " + maxWatchTime.String())
			}
			return
		}
	}
}

func (t *tabWatch) enter(frame *page.Frame) error {
	t.mu.Lock()
	known := t.frames[frame.Target][frame.World.ID]
	if t.frames[frame.Target] == nil {
		t.frames[frame.Target] = map[int]*page.Frame{}
	}
	t.frames[frame.Target][frame.World.ID] = frame
	t.mu.Unlock()
	if known != nil && known.Key == frame.Key {
		return nil
	}
	frame.Target.Post("Runtime.addBinding", page.Params{"name": t.binding, "executionContextId": frame.World.ID})
	return frame.Call(personModule, "start", nil, t.binding, t.call.Caller.Name+" is recording your steps")
}

// leave waits for each frame to stop, since its last actions come before its answer.
func (t *tabWatch) leave() {
	ctx, cancel := context.WithTimeout(context.Background(), pageTimeout)
	defer cancel()
	t.mu.Lock()
	var stopping []page.PendingCall
	for target, frames := range t.frames {
		for _, frame := range frames {
			stopping = append(stopping, frame.Start(personModule, "stop"))
		}
		defer target.Post("Runtime.removeBinding", page.Params{"name": t.binding})
	}
	t.mu.Unlock()
	for _, pending := range stopping {
		_, _ = pending.Wait(ctx) // A document that is gone has stopped.
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.over = true
}

func (t *tabWatch) noteChange(method string) {
	switch method {
	case "Page.frameNavigated", "Page.domContentEventFired", "Page.frameStoppedLoading", "Runtime.executionContextCreated", page.EventClosed:
		select {
		case t.changed <- struct{}{}:
		default:
		}
	}
}

func (t *tabWatch) hear(event page.Event) {
	var e struct {
		Name, Payload, FrameID, URL, NavigationType, UserInput, Disposition string
		ExecutionContextID                                                  int
		Result                                                              bool
	}
	done := personAction{call: t.call, shown: t.call.Tab.URL(), Params: map[string]any{}}
	inMain := func() bool { return event.Decode(&e) && t.call.Tab.Frame(e.FrameID).IsMain() }
	t.mu.Lock()
	defer t.mu.Unlock()
	switch event.Method {
	case "Runtime.executionContextDestroyed":
		if event.Decode(&e) {
			delete(t.frames[event.Target], e.ExecutionContextID)
		}
	case page.EventDetached:
		clear(t.frames)
		t.omit("what was done while Chrome had let go of the tab")
	case "Runtime.bindingCalled":
		if event.Decode(&e) && e.Name == t.binding && json.Unmarshal([]byte(e.Payload), &done) == nil {
			if done.frame = t.frames[event.Target][e.ExecutionContextID]; done.frame == nil {
				return
			}
		}
	case "Page.frameRequestedNavigation":
		t.requested = t.requested || (inMain() && e.Disposition == "currentTab")
	case "Page.frameStartedNavigating":
		if !inMain() {
			break
		}
		if !t.requested {
			done.Op, done.Params["url"] = api.Navigate.Name, e.URL
		}
		if t.requested = false; done.Op != "" && (e.NavigationType == "reload" || e.NavigationType == "reloadBypassingCache") {
			done.Op, done.Params = api.Reload.Name, map[string]any{}
		}
	case "Page.javascriptDialogClosed":
		if done.Op = api.DialogDismiss.Name; event.Decode(&e) && e.Result {
			if done.Op = api.DialogAccept.Name; e.UserInput != "" {
				done.Params["text"] = e.UserInput
			}
		}
	}
	if done.Op == "" || t.over {
		return
	}
	select {
	case t.actions <- done:
		t.backlog.Add(1)
	default:
		t.omit("steps that came too fast")
	}
}

func (w *watcher) take(done personAction) {
	op, err := api.Lookup(done.Op)
	// Policy may have tightened since the frame began to listen.
	err = cmp.Or(err, done.call.Permit(cmp.Or(textOf(done.Params["url"]), done.shown)))
	if err == nil && done.frame != nil {
		err = done.frame.Slot.Permit()
	}
	if fault.Is(err, fault.URLForbidden, fault.PageRestricted) {
		w.omit("what was done on a forbidden site")
	}
	if err != nil {
		return
	}
	step, named := recording.Step{Op: op, Params: done.Params}, map[string]naming{}
	name := func(param string, n naming) {
		if !done.frame.Slot.IsMain() {
			ctx, cancel := context.WithTimeout(context.Background(), pageTimeout)
			defer cancel()
			n, _ = n.within(done.call.With(ctx), done.frame.Under(ctx)) // A replay finds it without the way to its frame.
		}
		step.Params[param], named[param] = param, n
	}
	switch {
	case len(done.From) > 0:
		name("from", naming{Targets: done.From})
		name("to", done.naming)
	case len(done.Targets) > 0:
		name("target", done.naming)
	}
	step = w.stable(step, named, "")
	switch {
	case op == api.Upload.Operation:
		step.Params["file"] = []any{"{{file}}"}
	case op == api.Fill.Operation && done.Secret != "" && done.Params["text"] != "":
		step.Params["text"] = w.variable(done.Secret, "")
	case op == api.DialogAccept.Operation && done.Params["text"] != nil:
		// Nothing tells whether a prompt asks for a secret.
		step.Params["text"] = w.variable("answer", "")
	}
	// Each key gives the whole text so far, and a double click follows a click.
	same := done.frame != nil && w.last.frame != nil && w.last.frame.Key == done.frame.Key && w.last.Number == done.Number && w.last.Op == done.Op
	if same && (op == api.Fill.Operation || op == api.Select.Operation || done.Params["count"] != nil) {
		w.takeBack(step)
	}
	w.last = done
	w.add(done.call.Tab, done.shown, step)
}
