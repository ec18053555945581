package page

import "tabwire/broker/api"

// Placement says where a frame's viewport lies in the main frame's.
type Placement struct{ X, Y, Scale float64 }

// Place moves a box of the frame's viewport into the main frame's.
func (p Placement) Place(box api.Rect) api.Rect {
	return api.Rect{X: p.X + box.X*p.Scale, Y: p.Y + box.Y*p.Scale, Width: box.Width * p.Scale, Height: box.Height * p.Scale}
}

// Placement measures the frame's place.
func (f *Frame) Placement() (Placement, error) {
	owner, nested, err := f.Owner()
	if !nested || err != nil {
		return Placement{Scale: 1}, err
	}
	var inner Placement
	if err := owner.Call("inspect/geometry.js", "frameOrigin", &inner); err != nil {
		return inner, err
	}
	outer, err := owner.Frame.Placement()
	return Placement{X: outer.X + inner.X*outer.Scale, Y: outer.Y + inner.Y*outer.Scale, Scale: outer.Scale * inner.Scale}, err
}

// BorderBox is the element's box in the main frame's viewport. reveal scrolls it into view first.
func (e Element) BorderBox(reveal bool) (api.Rect, error) {
	var box api.Rect
	if err := e.Call("inspect/geometry.js", "borderBox", &box, reveal); err != nil {
		return box, err
	}
	placement, err := e.Frame.Placement()
	return placement.Place(box), err
}
