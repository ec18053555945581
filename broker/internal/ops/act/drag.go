package act

import (
	"context"
	"encoding/json"
	"fmt"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/page"
)

const (
	dragModule = "act/drag.js"
	// dragSteps moves let a library that follows the pointer see it travel.
	dragSteps = 6
	// dragThreshold is past the distance at which Chrome and common libraries take a press for a drag.
	dragThreshold = 12
)

func drag(c *page.Call, p api.DragParams) (api.ActionResult, error) {
	if p.To == "" && p.DX == 0 && p.DY == 0 {
		return api.ActionResult{}, fault.New(fault.InvalidParams, "drag needs `to`, or a distance in dx and dy")
	}
	return perform(c, p.Aftermath, func() (api.ActionResult, error) {
		var onto page.Found
		var err error
		if p.To != "" {
			if onto, err = page.Await(c, api.Target{Target: p.To}); err != nil {
				return api.ActionResult{}, err
			}
		}
		from, err := reach(c, api.Spot{OptionalTarget: api.OptionalTarget{Target: p.From}, X: p.X, Y: p.Y})
		if err != nil {
			return api.ActionResult{}, err
		}
		result := api.ActionResult{Action: "dragged", Target: fmt.Sprintf("%s by %g, %g", from.Label, p.DX, p.DY)}
		if p.To != "" {
			result.Target = from.Label + " to " + onto.Label
		}
		return result, carry(c, from, onto, page.Point{X: p.DX, Y: p.DY})
	})
}

func carry(c *page.Call, from aimed, onto page.Found, offset page.Point) (err error) {
	root, err := c.Tab.Root()
	if err != nil {
		return err
	}
	// Otherwise an HTML5 drag would be the system's, and follow the person's real mouse.
	intercepted := make(chan json.RawMessage, 1)
	defer c.Tab.Listen(func(event page.Event) {
		var drag struct{ Data json.RawMessage }
		if event.Decode(&drag) && len(intercepted) == 0 {
			intercepted <- drag.Data
		}
	}, "Input.dragIntercepted")()
	root.Post("Input.setInterceptDrags", page.Params{"enabled": true})
	defer root.Post("Input.setInterceptDrags", page.Params{"enabled": false})
	defer c.Tab.ReleaseInput(c, false)
	defer func() {
		if err != nil {
			c.Tab.CancelDrag()
		}
	}()

	if err := from.Frame.Call(dragModule, "watchDrag", nil); err != nil {
		return err
	}
	lifted := page.Point{X: from.Point.X + dragThreshold, Y: from.Point.Y}
	err = page.SendInput(c, func(in *page.Input) {
		in.Move(from.Point)
		in.ButtonDown(page.ButtonLeft, 1)
	})
	if err == nil {
		err = glide(c, from.Point, lifted, 2)
	}
	var native bool
	if err == nil {
		err = from.Frame.Call(dragModule, "dragBegan", &native)
	}
	if err != nil {
		return err
	}

	to, err := dropSpot(c, from, onto, offset)
	if err != nil {
		return err
	}
	if native {
		return dropNative(c, intercepted, to)
	}
	if err := glide(c, lifted, to.Point, dragSteps); err != nil {
		return err
	}
	if err := page.SendInput(c, func(in *page.Input) { in.ButtonUp(page.ButtonLeft, 1) }); err != nil {
		return err
	}
	return catchUp(c, to.Frame)
}

// dropSpot is found once the drag has begun, since that may move it. What is dragged may lie over it.
func dropSpot(c *page.Call, from aimed, onto page.Found, offset page.Point) (to aimed, err error) {
	to = from
	if onto.Frame != nil {
		if to, err = aim(c, onto.AsTarget(), needs{Force: true}); err != nil {
			return to, err
		}
	}
	if offset == (page.Point{}) {
		return to, nil
	}
	return atPoint(c, page.Point{X: to.Point.X + offset.X, Y: to.Point.Y + offset.Y})
}

// glide waits for each move, or Chrome would merge them into one.
func glide(c *page.Call, from, to page.Point, steps int) error {
	for step := 1; step <= steps; step++ {
		part := float64(step) / float64(steps)
		at := page.Point{X: from.X + (to.X-from.X)*part, Y: from.Y + (to.Y-from.Y)*part}
		if err := page.SendInput(c, func(in *page.Input) { in.Glide(at) }); err != nil {
			return err
		}
	}
	return nil
}

func dropNative(c *page.Call, intercepted <-chan json.RawMessage, to aimed) error {
	var data json.RawMessage
	select {
	case data = <-intercepted:
	case <-c.Done():
		return context.Cause(c)
	}
	if err := to.Frame.Call(dragModule, "watchDrag", nil); err != nil {
		return err
	}
	for _, kind := range []string{"dragEnter", "dragOver", "drop"} {
		if err := page.SendInput(c, func(in *page.Input) { in.Drag(kind, to.Point, data) }); err != nil {
			return err
		}
	}
	dropped, err := confirm(c, func() (dropped bool, err error) {
		answered, err := ask(c, to.Frame, to.Frame.Start(dragModule, "wasDropped"), &dropped)
		return dropped || !answered, err
	})
	if err == nil && !dropped {
		err = fault.New(fault.NoEffect, "%s does not accept the drop", to.Label)
	}
	return err
}
