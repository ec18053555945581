package act

import (
	"fmt"
	"strings"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/page"
)

// needs is extension/page/act/aim.js's Needs.
type needs struct {
	Enabled bool        `json:"enabled,omitempty"`
	Watch   bool        `json:"watch,omitempty"`
	Careful bool        `json:"careful,omitempty"`
	Loosely bool        `json:"loosely,omitempty"`
	Force   bool        `json:"force,omitempty"`
	Offset  *page.Point `json:"offset,omitempty"`
}

// aimed is a target that the mouse can reach now.
type aimed struct {
	page.Found
	// Point is in the main frame.
	Point page.Point
	// above is the frames that hold the target's, innermost first.
	above []*page.Frame
}

// aim makes one attempt. Its error is what is in the way.
func aim(c *page.Call, target api.Target, need needs) (at aimed, err error) {
	if at.Frame, err = page.CallOn(c, target, "act/aim.js", "aim", &at, need); err != nil {
		return at, err
	}
	for frame := at.Frame; ; {
		owner, nested, err := frame.Owner()
		if nested && err == nil {
			err = owner.Call("act/aim.js", "throughFrame", &at.Point, at.Point, at.Label, need)
		}
		if !nested || err != nil {
			if err != nil && need.Watch {
				_, _ = at.verdict(c)
			}
			return at, err
		}
		frame = owner.Frame
		at.above = append(at.above, frame)
	}
}

// The verdicts of extension/page/act/watch-press.js.
const (
	verdictHit    = "hit"
	verdictMissed = "missed"
)

// verdict ends the watch in the target's frame and those above, and says where the press went.
func (at aimed) verdict(c *page.Call) (string, error) {
	frames := append([]*page.Frame{at.Frame}, at.above...)
	var asked []page.PendingCall
	for _, frame := range frames {
		asked = append(asked, frame.Start("act/watch-press.js", "verdict"))
	}
	var overall string
	for i, frame := range frames {
		var verdict string
		answered, err := ask(c, frame, asked[i], &verdict)
		switch {
		case err != nil:
			return "", err
		case !answered && i == 0:
			// A press that missed was swallowed, and so cannot have been what ended the page.
			overall = verdictHit
		case overall != verdictHit && (verdict == verdictHit || verdict == verdictMissed):
			overall = verdict
		}
	}
	return overall, nil
}

// maxProbes lets a press go ahead in a frame that never hears of the mouse's moves, as under touch emulation.
const maxProbes = 12

// probe checks with a move that input gets to the target's frame. Chrome routes it by what it last
// drew, so just after a scroll a press could land in a neighbouring frame, where nothing watches it.
func (at aimed) probe(c *page.Call) error {
	var seen bool
	err := page.SendInput(c, func(in *page.Input) { in.Move(at.Point) })
	if err == nil {
		err = at.Frame.Call("act/watch-press.js", "sawMouse", &seen)
	}
	if err == nil && !seen {
		return fault.New(fault.Unstable, "the frame of %s is still moving", at.Label)
	}
	return err
}

// pressOn waits until the target can be reached, sends a press there, and confirms that it got there.
func pressOn(c *page.Call, target api.Target, need needs, send func(*page.Input, page.Point)) (at aimed, err error) {
	need.Enabled, need.Watch = true, !need.Force
	var failure error
	probes := 0
	err = page.Retry(c, func() error {
		if at, err = aim(c, target, need); err != nil {
			return err
		}
		if probes++; len(at.above) > 0 && need.Watch && probes <= maxProbes {
			if err := at.probe(c); err != nil {
				_, _ = at.verdict(c)
				return err
			}
		}
		// From here on nothing is tried again, except after a miss, which had no effect.
		if failure = page.SendInput(c, func(in *page.Input) { send(in, at.Point) }); failure != nil {
			return nil
		}
		var verdict string
		switch verdict, failure = at.verdict(c); {
		case failure != nil, verdict == verdictHit, need.Force:
		case verdict == verdictMissed:
			need.Careful = true
			return fault.New(fault.Unstable, "%s moves or is covered as the mouse arrives", at.Label)
		default:
			failure = fault.New(fault.NoEffect, "the press never reached %s", at.Label)
		}
		return nil
	})
	if err == nil {
		err = failure
	}
	return at, err
}

// clickOn clicks a target once with the left button, for operations that a click is one step of.
func clickOn(c *page.Call, target api.Target) (page.Found, error) {
	at, err := pressOn(c, target, needs{}, clickOnce)
	return at.Found, err
}

func clickOnce(in *page.Input, at page.Point) { in.Click(at, page.ButtonLeft, 1) }

// reach waits until the mouse can get to a spot: an element, or a point of the viewport.
func reach(c *page.Call, spot api.Spot) (at aimed, err error) {
	point, err := pointOf(spot)
	switch {
	case err != nil:
		return at, err
	case spot.Target != "":
		err = page.Retry(c, func() error {
			at, err = aim(c, api.Target(spot.OptionalTarget), needs{Offset: point})
			return err
		})
		return at, err
	case point == nil:
		return at, fault.New(fault.InvalidParams, "%s needs a target, or x and y", c.Request.Op.Name).
			WithHint("Give a ref such as e7, or a point of a screenshot.")
	default:
		return atPoint(c, *point)
	}
}

func pointOf(spot api.Spot) (*page.Point, error) {
	if (spot.X == nil) != (spot.Y == nil) {
		return nil, fault.New(fault.InvalidParams, "x and y go together").WithHint("Give both, or neither.")
	}
	if spot.X == nil {
		return nil, nil
	}
	return &page.Point{X: *spot.X, Y: *spot.Y}, nil
}

func atPoint(c *page.Call, point page.Point) (aimed, error) {
	found, err := page.At(c, point)
	found.Label = fmt.Sprintf("%s at %g, %g", found.Label, point.X, point.Y)
	return aimed{Found: found, Point: point}, err
}

func click(c *page.Call, p api.ClickParams) (api.ActionResult, error) {
	var held page.Chord
	point, err := pointOf(p.Spot)
	if err == nil && len(p.Modifiers) > 0 {
		held, err = parseChord(c, strings.Join(p.Modifiers, "+"))
	}
	if err != nil {
		return api.ActionResult{}, err
	}
	send := func(in *page.Input, at page.Point) {
		in.Hold(held, func() { in.Click(at, page.Button(p.Button), p.Count) })
	}
	return perform(c, p.Aftermath, func() (api.ActionResult, error) {
		if p.Target == "" {
			return clickAt(c, p, send)
		}
		at, err := pressOn(c, api.Target(p.OptionalTarget), needs{Force: p.Force, Offset: point}, send)
		return api.ActionResult{Action: "clicked", Target: at.Label}, err
	})
}

func clickAt(c *page.Call, p api.ClickParams, send func(*page.Input, page.Point)) (api.ActionResult, error) {
	at, err := reach(c, p.Spot)
	if err == nil && !p.Force {
		err = at.Call("act/aim.js", "requireEnabled", nil)
	}
	if err != nil {
		return api.ActionResult{}, err
	}
	return sendAt(c, at, "clicked", send)
}

func mouseAt(c *page.Call, spot api.Spot, action string, send func(*page.Input, page.Point)) (api.ActionResult, error) {
	at, err := reach(c, spot)
	if err != nil {
		return api.ActionResult{}, err
	}
	return sendAt(c, at, action, send)
}

func sendAt(c *page.Call, at aimed, action string, send func(*page.Input, page.Point)) (api.ActionResult, error) {
	err := page.SendInput(c, func(in *page.Input) { send(in, at.Point) })
	if err == nil {
		err = catchUp(c, at.Frame)
	}
	return api.ActionResult{Action: action, Target: at.Label}, err
}

func hover(c *page.Call, p api.PointerParams) (api.ActionResult, error) {
	return perform(c, p.Aftermath, func() (api.ActionResult, error) { return mouseAt(c, p.Spot, "hovered", (*page.Input).Move) })
}

func mouseDown(c *page.Call, p api.MouseParams) (api.ActionResult, error) {
	return mouseButton(c, p, "pressed the mouse on", (*page.Input).ButtonDown)
}

func mouseUp(c *page.Call, p api.MouseParams) (api.ActionResult, error) {
	return mouseButton(c, p, "released the mouse on", (*page.Input).ButtonUp)
}

func mouseButton(c *page.Call, p api.MouseParams, action string, change func(*page.Input, page.Button, int)) (api.ActionResult, error) {
	if here := c.Tab.Pointer(); p.Target == "" && p.X == nil && p.Y == nil {
		p.X, p.Y = &here.X, &here.Y
	}
	releaseAtEnd(c.Tab)
	return perform(c, p.Aftermath, func() (api.ActionResult, error) {
		return mouseAt(c, p.Spot, action, func(in *page.Input, at page.Point) {
			in.Move(at)
			change(in, page.Button(p.Button), 1)
		})
	})
}
