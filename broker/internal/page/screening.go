package page

import (
	"time"
)

// afterglow is how long a forbidden site's pixels may still be on their way after its frame has gone.
const afterglow = time.Second

// HoldsForbidden reports whether any frame of the tab is on a forbidden site.
func (t *Tab) HoldsForbidden() bool { return len(t.ForbiddenFrames()) > 0 }

// Screening says which frames of a screencast may be shown, since they cannot be blanked in part.
type Screening struct {
	holds bool
	// heldAt is when the tab was last known to hold a forbidden frame.
	heldAt time.Time
}

// Begin takes in the frames that are already there.
func (s *Screening) Begin(tab *Tab) { s.holds = tab.HoldsForbidden() }

// Note must be given the method of each of the tab's events.
func (s *Screening) Note(tab *Tab, method string) {
	switch method {
	case "Page.screencastFrame", "Page.frameNavigated", "Page.frameDetached", "Target.attachedToTarget":
		held := s.holds
		if s.holds = tab.HoldsForbidden(); s.holds || held {
			s.heldAt = time.Now()
		}
	}
}

// Withholds reports whether the frame just noted may show a forbidden site.
func (s *Screening) Withholds() bool { return time.Since(s.heldAt) < afterglow }
