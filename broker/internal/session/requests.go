package session

import "tabwire/bridge"

// LogRequests says whether the session's tabs keep a record of their requests, as they do at first.
func (s *Session) LogRequests(on bool) {
	if s.unlogged.Swap(!on) != on {
		return
	}
	for _, tab := range s.Tabs() {
		if tab.hear(true); !on {
			tab.Activity.Interrupt()
		}
	}
}

// LogsRequests is true of a tab that the broker opened for a step of its own, whatever the session has asked.
func (t *Tab) LogsRequests() bool { return t.Scratch || !t.Session.unlogged.Load() }

func (t *Tab) hearing() bridge.Hearing {
	if t.LogsRequests() {
		return bridge.HearRecord
	}
	return bridge.HearNoRequests
}

// hear withdraws the session's wish, and with again states its present one.
func (t *Tab) hear(again bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if stop := t.stopHearing; stop != nil {
		defer stop()
		if t.stopHearing = nil; again {
			t.stopHearing = t.Hear(t.hearing())
		}
	}
}
