package act

import (
	"cmp"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/page"
)

const (
	scrollModule = "act/scroll.js"
	// untilEnd in place of a target scrolls for as long as more loads.
	untilEnd = "end"
	// maxScrollRounds ends a feed that has no end.
	maxScrollRounds = 300
)

type scrolled struct {
	api.ScrollResult
	Label string
	Moved bool
}

func scroll(c *page.Call, p api.ScrollParams) (api.ScrollResult, error) {
	var now scrolled
	acted, err := perform(c, p.Aftermath, func() (result api.ActionResult, err error) {
		switch result.Action = "scrolled"; {
		case p.Until != "":
			now, result.Action, err = scrollUntil(c, p)
		case p.Target != "" && p.Direction == "" && p.Pixels == 0:
			result.Action = "scrolled to"
			now, err = reveal(c, api.Target(p.OptionalTarget))
		default:
			if now, err = scrollOnce(c, p); !now.Moved {
				result.Action = "could not scroll further in"
			} else if now.Wheel {
				result.Action = "turned the wheel over"
			}
		}
		result.Target = now.Label
		return result, err
	})
	now.ActionResult = acted
	return now.ScrollResult, err
}

func reveal(c *page.Call, target api.Target) (now scrolled, err error) {
	err = page.Retry(c, func() error {
		_, err := page.CallOn(c, target, scrollModule, "reveal", &now)
		return err
	})
	return now, err
}

func scrollOnce(c *page.Call, p api.ScrollParams) (now scrolled, err error) {
	direction := cmp.Or(p.Direction, "down")
	if now, err = turnWheel(c, p, direction); now.Moved || err != nil {
		return now, err
	}
	if p.Target != "" {
		err = page.Retry(c, func() error {
			_, err := page.CallOn(c, api.Target(p.OptionalTarget), scrollModule, "scroll", &now, direction, p.Pixels)
			return err
		})
		return now, err
	}
	main, err := page.Main(c)
	if err == nil {
		err = main.Call(scrollModule, "scroll", &now, nil, direction, p.Pixels)
	}
	return now, err
}

// turnWheel scrolls what a script draws, such as a map or an editor. Moved is false where that is not the way.
func turnWheel(c *page.Call, p api.ScrollParams, direction string) (now scrolled, err error) {
	var plan struct {
		page.Element
		Delta page.Point
	}
	if p.Target != "" {
		err = page.Retry(c, func() error {
			plan.Frame, err = page.CallOn(c, api.Target(p.OptionalTarget), scrollModule, "planWheel", &plan, direction, p.Pixels)
			return err
		})
	} else if plan.Frame, err = page.Main(c); err == nil {
		err = plan.Frame.Call(scrollModule, "planWheel", &plan, nil, direction, p.Pixels)
	}
	if err != nil || plan.Number == 0 {
		return now, err
	}
	at, err := aim(c, plan.AsTarget(), needs{Force: true})
	if err == nil {
		err = page.SendInput(c, func(in *page.Input) { in.Wheel(at.Point, plan.Delta) })
	}
	if err == nil {
		now.Label, now.Wheel = at.Label, true
		_, err = ask(c, plan.Frame, plan.Frame.Start(scrollModule, "wasWheelUsed"), &now.Moved)
	}
	if !now.Moved {
		return scrolled{}, err
	}
	return now, err
}

func scrollUntil(c *page.Call, p api.ScrollParams) (now scrolled, action string, err error) {
	wanted := api.Target{Target: p.Until, Nth: new(0)}
	if p.Until == untilEnd {
		p.Direction = cmp.Or(map[string]string{"": "bottom", "down": "bottom", "up": "top"}[p.Direction], p.Direction)
	}
	firstRequest := c.Tab.Activity.Requests.Cursor()
	for range maxScrollRounds {
		if p.Until != untilEnd {
			if _, err = page.CallOn(c, wanted, scrollModule, "reveal", &now); !fault.Is(err, fault.NotFound, fault.NotVisible) {
				return now, "scrolled to", err
			}
		}
		// At the end, more may be on its way: for as long as a request is in flight, and a moment after.
		advance := func() (bool, error) {
			now, err = scrollOnce(c, p)
			return now.Moved, err
		}
		grew, err := confirm(c, advance)
		if err == nil && !grew && page.AwaitRequests(c, firstRequest, page.LoadTimeout) {
			grew, err = confirm(c, advance)
		}
		if err != nil {
			return now, "", err
		}
		if !grew && p.Until == untilEnd {
			return now, "scrolled to the end of", nil
		}
		if !grew {
			if _, err = page.CallOn(c, wanted, scrollModule, "reveal", &now); err != nil {
				err = fault.From(err).Within("at the end of %s", now.Label)
			}
			return now, "scrolled to", err
		}
	}
	if p.Until == untilEnd {
		return now, "stopped while more still loads in", nil
	}
	return now, "", fault.New(fault.NotFound, "%q did not appear in %d screens", p.Until, maxScrollRounds).WithHint("Call scroll again to go on.")
}
