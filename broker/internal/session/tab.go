package session

import (
	"context"
	"sync"
	"sync/atomic"

	"tabwire/bridge"
	"tabwire/broker/internal/activity"
)

// Tab is one session's view of one of its owner's tabs. It is safe for concurrent use.
type Tab struct {
	*bridge.Tab
	Holdings
	Session *Session
	// Activity is what the tab has logged and requested since the session opened or took it.
	Activity *activity.Log

	// own marks a tab that the session opened, and kept one that it asked to leave open.
	own, kept atomic.Bool
	stopWatch func()

	mu      sync.Mutex
	effects effects
	// unreached holds why requests of the present page reached no server, each reason once.
	unreached []unreached
	// downloads only rises.
	downloads int
	// stopHearing is nil once the session has left the tab.
	stopHearing func()
}

func newTab(s *Session, leased *bridge.Tab) *Tab {
	tab := &Tab{Tab: leased, Session: s}
	tab.Activity = activity.Watch(leased, tab)
	tab.stopHearing = leased.Hear(tab.hearing())
	ready := make(chan struct{})
	defer close(ready)
	tab.stopWatch = leased.Listen(func(event bridge.Event) {
		tab.noteEvent(event)
		if event.Method == bridge.EventClosed {
			if taken := leased.TakenBack(); taken != nil {
				s.Note(taken.Error())
			}
			go func() {
				<-ready
				ctx, cancel := context.WithTimeout(context.Background(), cleanUpTimeout)
				defer cancel()
				tab.cleanUp(ctx, leaveTabs)
			}()
		}
	})
	return tab
}

// Own reports whether the tab closes with this session.
func (t *Tab) Own() bool { return t.own.Load() }

// Keep says whether the tab goes to the person, and is not closed, when the session ends.
func (t *Tab) Keep(keep bool) { t.kept.Store(keep) }

// Kept reports what Keep set.
func (t *Tab) Kept() bool { return t.kept.Load() }

// opened takes in a tab that this one's page opened.
func (t *Tab) opened(popup *Tab) {
	popup.own.Store(t.Own() || t.Shared)
	t.mu.Lock()
	if len(t.effects.popups) < MaxTabsPerOwner {
		t.effects.popups = append(t.effects.popups, popup)
	}
	t.mu.Unlock()
	t.Wake()
	go func() {
		// Attaching now records as much of its first load as can be had. A later call reports any failure.
		ctx, cancel := context.WithTimeout(t.Session.life, cleanUpTimeout)
		defer cancel()
		_ = popup.Attach(ctx)
	}()
}

func (t *Tab) cleanUp(ctx context.Context, ending Ending) {
	t.Session.drop(t)
	t.undoAll(ctx)
	t.stopWatch()
	t.Activity.Close()
	t.hear(false)
	if t.Closed() || !t.Own() || ending == leaveTabs || t.handOver() {
		return
	}
	// A page that never answered the undoing must still close.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanUpTimeout)
	defer cancel()
	finish := t.Close
	if t.Kept() || ending == KeepTabs {
		finish = t.Release
	}
	if err := finish(ctx); err != nil {
		t.Session.manager.log.Warn("a session's tab stays open", "tab", t.ID, "reason", err)
	}
}

// handOver passes the tab to another session that is using it, to close in its turn.
func (t *Tab) handOver() bool {
	for _, other := range t.Session.manager.Sessions(t.Owner) {
		other.mu.Lock()
		theirs := other.find(t.Tab)
		other.mu.Unlock()
		if theirs != nil {
			theirs.own.Store(true)
			theirs.kept.CompareAndSwap(false, t.Kept())
			return true
		}
	}
	return false
}
