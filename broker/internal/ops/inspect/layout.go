package inspect

import (
	"math"
	"slices"
	"strings"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/page"
)

// alignedWithin is the difference, in CSS pixels, that painting rounds away.
const alignedWithin = 0.5

func boxModel(c *page.Call, target api.Target) (model api.BoxModel, err error) {
	found, err := page.Await(c, target)
	if err == nil {
		err = found.Call("inspect/layout.js", "boxModel", &model)
	}
	if err == nil {
		model.Box, err = found.BorderBox(false)
	}
	return model, err
}

func hitTest(c *page.Call, p api.PointParams) (result api.HitTest, err error) {
	frame, err := page.Main(c)
	for err == nil {
		var hit struct {
			Elements []string
			Frame    int
			Viewport string
		}
		var at page.Placement
		if at, err = frame.Placement(); err == nil {
			err = frame.Call("inspect/layout.js", "hitTest", &hit, (p.X-at.X)/at.Scale, (p.Y-at.Y)/at.Scale)
		}
		if err != nil {
			break
		}
		if result.Elements = slices.Concat(hit.Elements, result.Elements); len(result.Elements) == 0 {
			return result, fault.New(fault.InvalidParams, "the point is outside the viewport, which is %s", hit.Viewport).WithHint("Bring it into view with `scroll`.")
		}
		if hit.Frame == 0 {
			break
		}
		if frame, err = frame.Child(hit.Frame); page.IsOutOfReach(err) {
			return result, nil
		}
	}
	return result, err
}

func spacing(c *page.Call, p api.SpacingParams) (api.Spacing, error) {
	var boxes [2]api.Rect
	var labels [2]string
	for i, target := range []string{p.From, p.To} {
		found, err := page.Await(c, api.Target{Target: target})
		if err == nil {
			boxes[i], err = found.BorderBox(false)
		}
		if err != nil {
			return api.Spacing{}, err
		}
		labels[i] = found.Label
	}
	result := relate(boxes[0], boxes[1])
	result.From, result.To = labels[0], labels[1]
	return result, nil
}

func relate(from, to api.Rect) api.Spacing {
	in := api.Edges{
		Top: to.Y - from.Y, Left: to.X - from.X,
		Right: from.X + from.Width - to.X - to.Width, Bottom: from.Y + from.Height - to.Y - to.Height,
	}
	s := api.Spacing{
		Inset: in,
		GapX:  max(from.X, to.X) - min(from.X+from.Width, to.X+to.Width),
		GapY:  max(from.Y, to.Y) - min(from.Y+from.Height, to.Y+to.Height),
	}
	var sides []string
	if s.GapY >= 0 {
		sides = append(sides, map[bool]string{true: "below", false: "above"}[in.Top > 0])
	}
	if s.GapX >= 0 {
		sides = append(sides, map[bool]string{true: "right of", false: "left of"}[in.Left > 0])
	}
	switch {
	case min(in.Top, in.Right, in.Bottom, in.Left) >= 0:
		s.Relation = "inside"
	case max(in.Top, in.Right, in.Bottom, in.Left) <= 0:
		s.Relation = "around"
	case len(sides) > 0:
		s.Relation = strings.Join(sides, " and ")
	default:
		s.Relation = "overlapping"
	}
	offsets := []float64{in.Left, (in.Left - in.Right) / 2, in.Right, in.Top, (in.Top - in.Bottom) / 2, in.Bottom}
	for i, name := range []string{"left", "centre", "right", "top", "middle", "bottom"} {
		if math.Abs(offsets[i]) < alignedWithin {
			s.Aligned = append(s.Aligned, name)
		}
	}
	return s
}

func frames(c *page.Call, _ api.None) (tree api.FrameTree, err error) {
	depths := map[page.Slot]int{{}: -1}
	for _, frame := range c.Tab.Frames() {
		parent := frame.Parent()
		depths[frame] = depths[parent] + 1
		entry := api.FrameEntry{Depth: depths[frame], URL: c.ShownURL(frame.URL()), Name: frame.Name(), Failed: frame.Failed()}
		if !frame.IsMain() {
			entry.OwnProcess = frame.Target() != parent.Target()
			// A frame that has just gone is listed without its element.
			if owner, err := page.OwnerOf(c, frame); err == nil {
				entry.Ref = owner.Ref()
				if box, err := owner.BorderBox(false); err == nil {
					entry.Box = &box
				}
			}
		}
		tree.Frames = append(tree.Frames, entry)
	}
	return tree, c.Err()
}
