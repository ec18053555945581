package page

import (
	"slices"
	"time"

	"tabwire/auth/fault"
	"tabwire/bridge"
)

// Slot is one frame of a tab, whatever it shows. Of a forbidden one it tells only the origin. The zero
// value is a frame that is gone, and equal values are the same frame.
type Slot struct {
	raw *bridge.Frame
	tab *Tab
}

// Frame returns the frame with Chrome's id, which may be gone.
func (t *Tab) Frame(id string) Slot { return t.slot(t.raw.Frame(id)) }

func (t *Tab) slot(raw *bridge.Frame) Slot {
	if raw == nil {
		return Slot{}
	}
	return Slot{raw, t}
}

// MainFrame returns the top frame.
func (t *Tab) MainFrame() (Slot, error) {
	main, err := t.raw.MainFrame()
	return t.slot(main), err
}

// Frames lists the frames, each before its children. What a forbidden frame embeds is part of it, and is left out.
func (t *Tab) Frames() (slots []Slot) {
	closed, judge := map[*bridge.Frame]bool{}, t.Browser.judge()
	for _, frame := range t.raw.Frames() {
		if closed[frame] = closed[frame.Parent()]; !closed[frame] {
			closed[frame], slots = judge.Permit(frame.Site()) != nil, append(slots, Slot{frame, t})
		}
	}
	return slots
}

// ForbiddenFrames lists the outermost frames that the caller may not see.
func (t *Tab) ForbiddenFrames() []Slot {
	judge := t.Browser.judge()
	return slices.DeleteFunc(t.Frames(), func(slot Slot) bool { return judge.Permit(slot.raw.Site()) == nil })
}

// WorldsTime is how long the first use of a child frame may take, even in a page that is not busy.
func (t *Tab) WorldsTime() time.Duration { return t.raw.WorldsTime() }

// Gone reports whether there is no such frame.
func (s Slot) Gone() bool { return s.raw == nil }

// ID is Chrome's.
func (s Slot) ID() string { return s.raw.ID }

// Parent is gone for the main frame.
func (s Slot) Parent() Slot { return s.tab.slot(s.raw.Parent()) }

// IsMain reports whether it is the top frame.
func (s Slot) IsMain() bool { return !s.Gone() && s.raw.Parent() == nil }

// Target is the CDP session of the frame's process.
func (s Slot) Target() Target { return Target{s.raw.Target(), s.tab} }

// Failed reports whether the frame shows Chrome's error page.
func (s Slot) Failed() bool { return s.raw.Failed() }

// Permit says whether the frame may be used. It asks for its ancestors too: what a forbidden page embeds is part of that page.
func (s Slot) Permit() error {
	if s.Gone() {
		return errDocumentGone()
	}
	judge := s.tab.Browser.judge()
	for frame := s.raw; frame != nil; frame = frame.Parent() {
		if err := judge.Permit(frame.Site()); err != nil {
			return err
		}
	}
	return nil
}

// Site is the URL that says whose content the frame holds. A blank, inline or blob frame has its maker's.
func (s Slot) Site() string {
	site := s.raw.Site()
	if s.Permit() != nil {
		return originAlone(site)
	}
	return s.tab.known(site) // The frame may have navigated since.
}

// URL is the frame's live URL.
func (s Slot) URL() string {
	if s.Permit() != nil {
		return s.Site()
	}
	return s.raw.URL()
}

// Name is the frame's name attribute.
func (s Slot) Name() string {
	if s.Permit() != nil {
		return ""
	}
	return s.raw.Name()
}

func errDocumentGone() error { return fault.New(fault.StaleRef, "%w", ErrDocumentGone) }
