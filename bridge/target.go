package bridge

import (
	"context"
	"encoding/json"
	"strings"
	"sync"
	"sync/atomic"
)

// The types of target that hold frames. The others are workers.
const (
	TargetPage   = "page"
	TargetIframe = "iframe"
)

// Target is one CDP session of a tab: its page, a cross-site frame, or a worker.
type Target struct {
	// Session is empty for the page.
	Session string
	Type    string
	Parent  *Target
	// Info is Chrome's TargetInfo as it was attached, and empty for the page.
	Info json.RawMessage

	debugging *debugging
	domains   domains
	announced announced
	settings  settings
	heard     heard
	holds     atomic.Int32
}

// Tab is the tab that the target is part of.
func (t *Target) Tab() *Tab { return t.debugging.tab }

// HasFrames reports whether the target is a page or a frame, and so has the Page and DOM domains.
func (t *Target) HasFrames() bool { return t.Type == TargetPage || t.Type == TargetIframe }

// Start sends a CDP command. Waiting for it ends early when a dialog opens or the tab crashes, since
// the page then answers nothing; and it is not sent while either is so.
func (t *Target) Start(method string, params any) *Pending { return t.StartLimited(0, method, params) }

// StartLimited is Start for a reply whose size is up to the page. One over limit characters stays
// in the browser, and the command fails with too_large.
func (t *Target) StartLimited(limit int, method string, params any) *Pending {
	if answersWithoutPage(method) {
		return t.start(t.debugging.life, limit, method, params)
	}
	t.debugging.tab.mu.Lock()
	answering := t.debugging.answering
	t.debugging.tab.mu.Unlock()
	return t.start(answering, limit, method, params)
}

// StartPatiently is Start for a command that may outwait a dialog or a crash.
func (t *Target) StartPatiently(method string, params any) *Pending {
	return t.start(t.debugging.life, 0, method, params)
}

// Refused is a command that was never sent.
func Refused(err error) *Pending { return &Pending{err: err} }

// Send is Start and Wait.
func (t *Target) Send(ctx context.Context, method string, params, result any) error {
	return t.Start(method, params).Wait(ctx, result)
}

// Post sends a CDP command whose outcome nobody needs.
func (t *Target) Post(method string, params any) {
	if t.debugging.life.Err() == nil {
		t.Tab().Browser.post(t.command(method, params))
	}
}

func (t *Target) start(interrupted context.Context, limit int, method string, params any) *Pending {
	if interrupted.Err() != nil {
		return &Pending{err: context.Cause(interrupted)}
	}
	cmd := t.command(method, params)
	cmd.Limit, cmd.Binary = limit, method == "IO.read"
	pending := t.Tab().Browser.start(cmd)
	pending.interrupted = interrupted
	return pending
}

func (t *Target) command(method string, params any) command {
	cmd := t.Tab().command(t.Layer(nil, method, params))
	if cmd.Session = t.Session; strings.HasPrefix(method, "Network.") && IsSetting(method) {
		t.settleHearing()
	}
	return cmd
}

func answersWithoutPage(method string) bool {
	return method == "Page.handleJavaScriptDialog" || strings.HasPrefix(method, "Fetch.") || strings.HasPrefix(method, "IO.")
}

// prepare turns on what every session relies on. These domains stay on while the debugger is attached.
func (t *Target) prepare() {
	if t.HasFrames() {
		t.Post("Page.enable", nil)
		t.Post("Page.setLifecycleEventsEnabled", Params{"enabled": true})
	}
	t.Post("Log.enable", nil)
	t.Post("Runtime.enable", nil)
	t.settleHearing()
	t.Post("Target.setAutoAttach", Params{
		"autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true,
		// A service worker or a shared one also serves the person's other tabs.
		"filter": []Params{{"type": TargetIframe}, {"type": "worker"}},
	})
	if t.Type == TargetPage {
		t.Post("Inspector.enable", nil)
		t.keepPainting()
	}
	t.Tab().interception.prepare(t)
	t.Tab().preparers.call(t)
}

// HoldStart keeps a new frame or worker from running until release is called. It is for use in OnTarget.
func (t *Target) HoldStart() (release func()) {
	t.holds.Add(1)
	return sync.OnceFunc(func() {
		if t.holds.Add(-1) == 0 {
			t.Post("Runtime.runIfWaitingForDebugger", nil)
		}
	})
}

func (a *debugging) addTarget(event Event) {
	var attached struct {
		SessionID  string
		TargetInfo json.RawMessage
	}
	var info struct{ TargetID, Type, URL, ParentFrameID string }
	if !event.Decode(&attached) || json.Unmarshal(attached.TargetInfo, &info) != nil {
		return
	}
	target := &Target{Session: attached.SessionID, Type: info.Type, Parent: event.Target, Info: attached.TargetInfo, debugging: a}
	a.tab.mu.Lock()
	a.targets[target.Session] = target
	if target.Type == TargetIframe {
		frame := a.frame(info.TargetID, info.ParentFrameID, target)
		frame.moveTo(target)
		if info.URL != "" {
			frame.url = info.URL
		}
	}
	a.tab.mu.Unlock()

	defer target.HoldStart()()
	target.prepare()
	if target.Type == TargetIframe {
		target.readFrameTreeSoon()
	}
}

func (a *debugging) removeTarget(event Event) {
	var detached struct{ SessionID string }
	if !event.Decode(&detached) || detached.SessionID == "" {
		return
	}
	gone := a.targets[detached.SessionID]
	delete(a.targets, detached.SessionID)
	for _, frame := range a.frames {
		// The frame itself may live on in its parent's process. If not, its parent says so.
		if frame.target == gone {
			frame.moveTo(gone.Parent)
		}
	}
}
