package act

import (
	"context"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"time"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/page"
)

const (
	// keysInFlight is how many characters are sent before they are waited for, when there is no delay.
	keysInFlight = 16
	// maxTypedRunes keeps key presses, at about a millisecond each, within a call's deadline.
	maxTypedRunes = 10_000
)

func parseChord(c *page.Call, keys string) (page.Chord, error) {
	chord, err := page.ParseChord(keys, c.Browser.Profile.OS)
	if err != nil {
		return nil, err
	}
	return chord, permitKeys(c, chord)
}

// permitKeys asks for the clipboard consent if any of the keys would paste.
func permitKeys(c *page.Call, keys page.Chord) error {
	held := c.Tab.HeldModifiers() | keys.Modifiers()
	if slices.ContainsFunc(keys, func(key page.Key) bool { return key.Pastes(held) }) {
		return c.RequireConsent(api.ConsentClipboard)
	}
	return nil
}

// keyTarget focuses a target, or finds what has the focus: in a permitted frame, or not at all.
func keyTarget(c *page.Call, target api.OptionalTarget) (found page.Found, err error) {
	if target.Target != "" {
		err = page.Retry(c, func() error {
			found.Frame, err = page.CallOn(c, api.Target(target), "act/field.js", "focus", &found)
			return err
		})
		return found, err
	}
	return page.Focused(c)
}

func focus(c *page.Call, p api.TargetParams) (api.ActionResult, error) {
	return perform(c, p.Aftermath, func() (api.ActionResult, error) {
		found, err := keyTarget(c, api.OptionalTarget(p.Target))
		return api.ActionResult{Action: "focused", Target: found.Label}, err
	})
}

// sendKeys runs an action of one chord. It names a chord with no modifier "a key", as it may be part of a secret.
func sendKeys(c *page.Call, verb, keys string, target api.OptionalTarget, asked api.Aftermath, send func(*page.Input, page.Chord)) (api.ActionResult, error) {
	chord, err := parseChord(c, keys)
	if err != nil {
		return api.ActionResult{}, err
	}
	if len([]rune(keys)) == 1 {
		keys = "a key"
	}
	return perform(c, asked, func() (api.ActionResult, error) {
		found, err := keyTarget(c, target)
		if err == nil {
			err = page.SendInput(c, func(in *page.Input) { send(in, chord) })
		}
		if err == nil {
			err = catchUp(c, found.Frame)
		}
		result := api.ActionResult{Action: verb + " " + keys, Target: found.Label}
		if found.Label != "" {
			result.Action += " on"
		}
		return result, err
	})
}

func press(c *page.Call, p api.PressParams) (api.ActionResult, error) {
	return sendKeys(c, "pressed", p.Key, p.OptionalTarget, p.Aftermath, func(in *page.Input, chord page.Chord) {
		for range p.Count {
			in.Press(chord...)
		}
	})
}

func keyDown(c *page.Call, p api.KeyParams) (api.ActionResult, error) {
	releaseAtEnd(c.Tab)
	return sendKeys(c, "holding", p.Key, api.OptionalTarget{}, p.Aftermath, func(in *page.Input, chord page.Chord) {
		for _, key := range chord {
			in.KeyDown(key)
		}
	})
}

func keyUp(c *page.Call, p api.KeyParams) (api.ActionResult, error) {
	return sendKeys(c, "released", p.Key, api.OptionalTarget{}, p.Aftermath, func(in *page.Input, chord page.Chord) {
		for _, key := range slices.Backward(chord) {
			in.KeyUp(key)
		}
	})
}

type heldInput struct{ sync.Once }

// releaseAtEnd keeps a key or button that a session left down from sticking for the next.
func releaseAtEnd(tab *page.Tab) {
	page.State[heldInput](tab).Do(func() {
		tab.Defer(func(ctx context.Context) { tab.ReleaseInput(ctx, true) })
	})
}

func keysOf(text string) (keys page.Chord) {
	for _, character := range strings.ReplaceAll(text, "\r\n", "\n") {
		keys = append(keys, page.KeyFor(string(character)))
	}
	return keys
}

func typeText(c *page.Call, p api.TypeParams) (api.ActionResult, error) {
	keys := keysOf(p.Text)
	if len(keys) > maxTypedRunes {
		return api.ActionResult{}, fault.New(fault.TooLarge, "type takes up to %d characters", maxTypedRunes).WithHint("Use `fill`.")
	}
	if err := permitKeys(c, keys); err != nil {
		return api.ActionResult{}, err
	}
	return perform(c, p.Aftermath, func() (api.ActionResult, error) {
		found, err := keyTarget(c, p.OptionalTarget)
		if err != nil {
			return api.ActionResult{}, err
		}
		result := reading{ActionResult: api.ActionResult{Action: "typed into", Target: found.Label}}
		if err := strike(c, keys, p); err != nil {
			return result.ActionResult, err
		}
		// Enter and Tab leave a field, or send what it holds, so its value then says nothing of them.
		if err := readBack(c, found.Element, p.Text, false, &result); err != nil || strings.ContainsAny(p.Text, "\n\t") {
			result.Differs = false
			return result.ActionResult, err
		}
		return result.ActionResult, result.failure()
	})
}

func strike(c *page.Call, keys page.Chord, p api.TypeParams) error {
	paced := p.Delay > 0 || p.Jitter > 0
	before := c.Tab.Progress()
	for sent := 0; sent < len(keys); {
		if now := c.Tab.Progress(); sent > 0 && (c.Tab.Dialog() != nil || now.Underway || now.Documents != before.Documents) {
			return fault.New(fault.NoEffect, "a dialog or a navigation stopped the typing after %d of %d keys", sent, len(keys))
		}
		if sent > 0 && paced {
			if err := page.Pause(c, p.Delay.Std()+rand.N(p.Jitter.Std()+time.Nanosecond)); err != nil {
				return fault.From(err).Within("after %d of %d keys", sent, len(keys))
			}
		}
		run := keys[sent:min(sent+keysInFlight, len(keys))]
		if end := slices.IndexFunc(run, func(key page.Key) bool { return paced || key.Code == "Tab" || key.Code == "Enter" }); end >= 0 {
			run = run[:end+1]
		}
		err := page.SendInput(c, func(in *page.Input) {
			for _, key := range run {
				in.Press(key)
			}
		})
		if err != nil {
			return err
		}
		sent += len(run)
	}
	return nil
}
