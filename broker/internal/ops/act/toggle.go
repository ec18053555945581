package act

import (
	"strconv"
	"strings"
	"time"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/page"
)

const (
	// stateTimeout is how long a control may take to show what a click did to it.
	stateTimeout = time.Second
	// minLooks gives the page that time even if the whole machine has stood still.
	minLooks = 15
)

func parseSwitch(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "on", "yes", "checked":
		return true, nil
	case "off", "no", "unchecked", "":
		return false, nil
	default:
		return strconv.ParseBool(text)
	}
}

func check(c *page.Call, p api.CheckParams) (api.ActionResult, error) {
	return perform(c, p.Aftermath, func() (api.ActionResult, error) { return toggle(c, p.Target, !p.Off) })
}

// switchable is a checkbox, radio or switch, as it stands.
type switchable struct {
	page.Found
	State string
	Radio bool
}

func toggle(c *page.Call, target api.Target, on bool) (result api.ActionResult, err error) {
	var control switchable
	err = page.Retry(c, func() error {
		control.Frame, err = page.CallOn(c, target, "act/field.js", "toggleState", &control)
		return err
	})
	if err != nil {
		return result, err
	}
	return flip(c, control, on)
}

func flipped(on bool) string {
	if on {
		return "checked"
	}
	return "unchecked"
}

func flip(c *page.Call, control switchable, on bool) (result api.ActionResult, err error) {
	result = api.ActionResult{Action: flipped(on), Target: control.Label}
	switch {
	case control.State == strconv.FormatBool(on):
		result.Action = "already " + result.Action
		return result, nil
	case control.Radio && !on:
		return result, fault.New(fault.WrongElement, "%s cannot be turned off", control.Label).WithHint("Check another of its group.")
	}
	// From a mixed state, one click may lead either way.
	for was := ""; was == "" || (was == "mixed" && control.State != was); {
		was = control.State
		if _, err := clickOn(c, control.AsTarget()); err != nil {
			return result, err
		}
		if done, err := control.awaitFlip(c, on); done || err != nil {
			return result, err
		}
	}
	return result, control.errStuck(on)
}

// awaitFlip waits for the control to leave its state, and reports whether it is then as wanted.
func (s *switchable) awaitFlip(c *page.Call, on bool) (done bool, err error) {
	was, wanted := s.State, strconv.FormatBool(on)
	changed, err := confirm(c, func() (bool, error) {
		answered, err := ask(c, s.Frame, s.Start("act/field.js", "toggleState"), s)
		if !answered && (err == nil || fault.Is(err, fault.StaleRef)) {
			// The click has replaced the control, or its page.
			s.State, err = wanted, nil
		}
		return s.State != was, err
	})
	return changed && s.State == wanted, err
}

func (s *switchable) errStuck(on bool) error {
	return fault.New(fault.NoEffect, "%s was clicked, and is still not %s", s.Label, flipped(on))
}

// confirm reports whether a condition comes to hold within stateTimeout.
func confirm(c *page.Call, holds func() (bool, error)) (bool, error) {
	var held bool
	began, looks := time.Now(), 0
	err := page.Poll(c, func() (over bool, err error) {
		held, err = holds()
		looks++
		return held || (time.Since(began) > stateTimeout && looks >= minLooks), err
	})
	return held && err == nil, err
}
