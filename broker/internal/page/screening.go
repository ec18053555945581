package page

import (
	"slices"
	"time"

	"tabwire/bridge"
	"tabwire/broker/internal/session"
)

// afterglow is how long a forbidden site's pixels may still be on their way after its frame has gone.
const afterglow = time.Second

// HoldsForbidden reports whether any frame of the call's tab is on a forbidden site.
func HoldsForbidden(c *session.Call) bool {
	return slices.ContainsFunc(c.Tab.Frames(), func(frame *bridge.Frame) bool { return c.Permit(frame.Site()) != nil })
}

// Screening says which frames of a screencast may be shown, since they cannot be blanked in part.
type Screening struct {
	holds bool
	// heldAt is when the tab was last known to hold a forbidden frame.
	heldAt time.Time
}

// Begin takes in the frames that are already there.
func (s *Screening) Begin(c *session.Call) { s.holds = HoldsForbidden(c) }

// Note must be given each of the tab's events.
func (s *Screening) Note(c *session.Call, event bridge.Event) {
	switch event.Method {
	case "Page.screencastFrame", "Page.frameNavigated", "Page.frameDetached", "Target.attachedToTarget":
		held := s.holds
		if s.holds = HoldsForbidden(c); s.holds || held {
			s.heldAt = time.Now()
		}
	}
}

// Withholds reports whether the frame just noted may show a forbidden site.
func (s *Screening) Withholds() bool { return time.Since(s.heldAt) < afterglow }
