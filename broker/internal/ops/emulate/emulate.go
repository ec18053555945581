// Package emulate overrides how a tab presents itself: its screen, preferences, place and network.
package emulate

import (
	"context"
	"reflect"

	"tabwire/broker/api"
	"tabwire/broker/internal/page"
)

// Handlers lists this domain's operations.
func Handlers() []page.Handler {
	return []page.Handler{page.Handle(api.Emulate, emulate), page.Handle(api.EmulateReset, reset)}
}

func isEmpty(settings api.Emulation) bool { return reflect.ValueOf(settings).IsZero() }

func emulate(c *page.Call, p api.Emulation) (api.Emulated, error) {
	if err := check(p); err != nil {
		return api.Emulated{}, err
	}
	s, own := stackOf(c.Tab), page.State[layer](c.Tab)
	s.mu.Lock()
	defer s.mu.Unlock()
	if isEmpty(p) {
		return shown(own.settings), nil
	}
	if len(s.layers) == 0 {
		main, err := page.Main(c)
		if err == nil {
			err = main.Call("emulate/browser.js", "measure", &struct {
				Window  *screen
				Version *string
			}{&s.browser.window, &s.browser.version})
		}
		if err != nil {
			return api.Emulated{}, err
		}
	}
	if !own.deferred {
		own.deferred = true
		c.Tab.Defer(func(ctx context.Context) {
			s.mu.Lock()
			defer s.mu.Unlock()
			_ = s.set(ctx, own, api.Emulation{}) // A tab that is gone has no overrides.
		})
	}
	before := own.settings
	if err := s.set(c, own, overlay(before, p)); err != nil {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(c), page.ActionTimeout)
		defer cancel()
		_ = s.set(ctx, own, before) // The first error is the one to tell.
		return api.Emulated{}, err
	}
	return shown(own.settings), nil
}

func reset(c *page.Call, p api.EmulateResetParams) (api.Emulated, error) {
	s, own := stackOf(c.Tab), page.State[layer](c.Tab)
	s.mu.Lock()
	defer s.mu.Unlock()
	left, err := without(own.settings, p.Settings)
	if err != nil {
		return api.Emulated{}, err
	}
	return shown(left), s.set(c, own, left)
}

// shown leaves out the values of headers, which may be credentials.
func shown(settings api.Emulation) api.Emulated {
	var names api.Pairs
	for _, header := range settings.Headers {
		names = append(names, api.Pair{Key: header.Key})
	}
	settings.Headers = names
	return api.Emulated{Emulation: settings}
}
