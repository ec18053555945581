package act

import (
	"context"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/page"
)

const (
	overlaysModule = "act/overlays.js"
	// maxOverlayRounds allows for overlays that lie over each other, or that open as another closes.
	maxOverlayRounds = 4
)

type overlay struct {
	Number, Closer, Frame int
	Label                 string
}

func dismiss(c *page.Call, p api.DismissParams) (result api.DismissResult, err error) {
	result.Dismissed = []string{}
	result.Effects, _, err = observe(c, false, func() error {
		main, err := page.Main(c)
		for round, progress := 0, true; err == nil && progress && round < maxOverlayRounds; round++ {
			var overlays []overlay
			if answered, err := ask(c, main, main.Start(overlaysModule, "findOverlays", p.Accept), &overlays); !answered {
				return err
			}
			progress, result.Remaining = false, []string{}
			for _, found := range overlays {
				closed, err := closeOverlay(c, main, found, p.Accept)
				if err != nil {
					return err
				}
				if progress = progress || closed; closed {
					result.Dismissed = append(result.Dismissed, found.Label)
				} else {
					result.Remaining = append(result.Remaining, found.Label)
				}
			}
		}
		return err
	})
	return result, err
}

func closeOverlay(c *page.Call, main *page.Frame, found overlay, accept bool) (bool, error) {
	closer := main.Element(found.Closer)
	if found.Closer == 0 && found.Frame != 0 {
		if inner, err := main.Child(found.Frame); err == nil {
			closer.Frame = inner
			_ = inner.Call(overlaysModule, "closerOf", &closer.Number, accept) // With no button, Escape is tried.
		}
	}
	var err error
	if closer.Number != 0 {
		// Another overlay may cover this one's button, and then its turn comes next round.
		brief, cancel := context.WithTimeout(c, stateTimeout)
		_, err = clickOn(c.With(brief), closer.AsTarget())
		cancel()
		if fault.Is(err, fault.Covered, fault.NotVisible, fault.StaleRef, fault.Unstable, fault.Disabled, fault.Timeout) && c.Err() == nil {
			return false, nil
		}
	} else if _, err = keyTarget(c, api.OptionalTarget{}); err == nil {
		err = page.SendInput(c, func(in *page.Input) { in.Press(namedKey("Escape")...) })
	}
	if err != nil {
		return false, err
	}
	return confirm(c, func() (gone bool, err error) {
		answered, err := ask(c, main, main.Start(overlaysModule, "isGone", found.Number), &gone)
		return gone || !answered, err
	})
}
