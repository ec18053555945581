package emulate

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/page"
)

// layer is one session's settings in a tab. Its stack's mutex guards it.
type layer struct {
	settings api.Emulation
	deferred bool
}

// stack is the layers of every session that shares a tab, since Chrome has one set of overrides for them all.
// The one changed last is on top.
type stack struct {
	once sync.Once
	tab  *page.Tab
	// forNewTarget is read where nothing may block.
	forNewTarget atomic.Pointer[[]command]

	mu      sync.Mutex
	browser browser
	layers  []*layer
	inForce api.Emulation
	unpin   func()
	// unlocate ends the emulated location.
	unlocate func()
}

func stackOf(tab *page.Tab) *stack {
	s := page.SharedState[stack](tab)
	s.once.Do(func() {
		s.tab = tab
		s.forNewTarget.Store(new([]command))
		tab.OnTarget(s.prepare)
	})
	return s
}

func (s *stack) prepare(target page.Target) {
	for _, each := range *s.forNewTarget.Load() {
		if each.isFor(target) {
			target.Post(each.method, each.params)
		}
	}
}

// set gives a layer new settings. The caller holds the mutex. They count as in force even after an error.
func (s *stack) set(ctx context.Context, changed *layer, settings api.Emulation) error {
	changed.settings = settings
	s.layers = slices.DeleteFunc(s.layers, func(other *layer) bool { return other == changed })
	if !isEmpty(settings) {
		s.layers = append(s.layers, changed)
	}
	from := s.inForce
	s.inForce = api.Emulation{}
	for _, each := range s.layers {
		s.inForce = overlay(s.inForce, each.settings)
	}
	page.SharedState[page.Emulation](s.tab).InForce.Store(new(s.inForce))
	s.forNewTarget.Store(new(s.browser.transition(api.Emulation{}, s.inForce)))

	if s.unpin != nil {
		defer s.unpin()
		s.unpin = nil
	}
	if len(s.layers) > 0 {
		s.unpin = s.tab.Pin()
	}
	err := s.send(ctx, s.browser.transition(from, s.inForce))
	if from.Location != s.inForce.Location {
		err = errors.Join(err, s.locate(ctx, parsePlace(s.inForce.Location)))
	}
	return err
}

// send heeds only the page's answers: a frame may go away, or share its parent's process and so its overrides.
func (s *stack) send(ctx context.Context, commands []command) error {
	answers := make([]*page.Pending, len(commands))
	targets := s.tab.Targets()
	for _, target := range targets {
		for i, each := range commands {
			if target.IsPage() {
				answers[i] = target.StartPatiently(each.method, each.params)
			}
		}
	}
	var failure error
	for i, answer := range answers {
		// Behind a dialog the page answers late, and with no debugger there is no override.
		if answer == nil || s.tab.Dialog() != nil || s.tab.Crashed() {
			continue
		}
		if err := answer.Wait(ctx, nil); failure == nil {
			failure = explain(commands[i], err)
		}
	}
	for _, target := range targets {
		for _, each := range commands {
			if !target.IsPage() && each.isFor(target) {
				target.Post(each.method, each.params)
			}
		}
	}
	return failure
}

func explain(sent command, err error) error {
	if refusal, refused := errors.AsType[*page.ChromeError](err); refused {
		return fault.New(fault.InvalidParams, "Chrome refuses the %s: %s", sent.what, refusal.Message).
			WithHint("Check the value. Tabs of one site may share a process, and then only one can set a time zone or locale.")
	}
	return err
}

// locate answers for the Geolocation API inside the page. Chrome's own override would still need the
// site to have the permission, which gives it the person's real place afterwards.
func (s *stack) locate(ctx context.Context, at *place) error {
	if s.unlocate != nil {
		s.unlocate()
		s.unlocate = nil
	}
	script, err := page.Invocation("emulate/location.js", at)
	if err != nil {
		return err
	}
	remove, err := page.Preload(ctx, s.tab, script)
	if err == nil && at == nil {
		remove()
	} else {
		s.unlocate = remove
	}
	return err
}
