package page

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"tabwire/auth/fault"
	"tabwire/bridge"
)

// shieldTimeout bounds the extension's work in forbidden frames, one of which may hang.
const shieldTimeout = 2 * time.Second

// Input is a run of trusted input. Nothing is sent until all of it has been checked.
type Input struct {
	events []func(*bridge.Input)
	// points is where its presses, releases, drops and hovers fall, and keys says that some of it goes to the focus.
	points  []Point
	keys    bool
	pointer Point
	tab     *Tab
}

func (in *Input) add(event func(*bridge.Input)) { in.events = append(in.events, event) }

func (in *Input) fallsAt(point Point) {
	if !slices.Contains(in.points, point) {
		in.points = append(in.points, point)
	}
}

// Move moves the mouse to a point.
func (in *Input) Move(to Point) {
	in.Glide(to)
	in.fallsAt(to)
}

// Glide moves the mouse on its way somewhere, over whatever lies between.
func (in *Input) Glide(to Point) {
	in.pointer = to
	in.add(func(raw *bridge.Input) { raw.Move(to) })
}

// ButtonDown presses a button. count is 2 for the second press of a double click.
func (in *Input) ButtonDown(button Button, count int) {
	in.fallsAt(in.pointer)
	in.add(func(raw *bridge.Input) { raw.ButtonDown(button, count) })
}

// ButtonUp releases a button.
func (in *Input) ButtonUp(button Button, count int) {
	in.fallsAt(in.pointer)
	in.add(func(raw *bridge.Input) { raw.ButtonUp(button, count) })
}

// Click moves to a point and clicks count times.
func (in *Input) Click(at Point, button Button, count int) {
	in.Move(at)
	for n := 1; n <= count; n++ {
		in.ButtonDown(button, n)
		in.ButtonUp(button, n)
	}
}

// Wheel turns the wheel at a point, by that many pixels each way.
func (in *Input) Wheel(at, delta Point) {
	in.Move(at)
	in.add(func(raw *bridge.Input) { raw.Wheel(delta) })
}

// Drag sends one event of an HTML5 drag that Chrome has handed over: dragEnter, dragOver or drop.
func (in *Input) Drag(kind string, at Point, data json.RawMessage) {
	in.fallsAt(at)
	in.add(func(raw *bridge.Input) {
		raw.Sent = append(raw.Sent, in.tab.raw.Start("Input.dispatchDragEvent", Params{"type": kind, "x": at.X, "y": at.Y, "data": data}))
	})
}

// KeyDown presses a key.
func (in *Input) KeyDown(key Key) {
	// A modifier that is held for a click does nothing where the focus is.
	in.keys = in.keys || Chord{key}.Modifiers() == 0
	in.add(func(raw *bridge.Input) { raw.KeyDown(key) })
}

// KeyUp releases a key.
func (in *Input) KeyUp(key Key) { in.add(func(raw *bridge.Input) { raw.KeyUp(key) }) }

// Hold presses the chord's keys, runs during, and releases them.
func (in *Input) Hold(chord Chord, during func()) {
	for _, key := range chord {
		in.KeyDown(key)
	}
	during()
	for _, key := range slices.Backward(chord) {
		in.KeyUp(key)
	}
}

// Press presses and releases a chord.
func (in *Input) Press(chord ...Key) { in.Hold(chord, func() {}) }

// InsertText enters text as an input method does: with input events, and no keys.
func (in *Input) InsertText(text string) {
	in.keys = true
	in.add(func(raw *bridge.Input) { raw.InsertText(text) })
}

// Pointer is where the mouse was last put.
func (t *Tab) Pointer() Point { return t.raw.Pointer() }

// HeldModifiers is the modifier keys that are down.
func (t *Tab) HeldModifiers() bridge.Modifiers { return t.raw.HeldModifiers() }

// SendInput sends a run of input, and waits until the page has handled it, or has been stopped by what it did.
// None of it reaches a forbidden frame. The caller has the tab's turn.
func SendInput(c *Call, describe func(*Input)) error {
	// A dialog that came by itself, before any input, is no effect of this action.
	if dialog := c.Tab.Dialog(); dialog != nil {
		return dialog.Blocking()
	}
	in := &Input{tab: c.Tab, pointer: c.Tab.Pointer()}
	describe(in)
	lift, err := GuardInput(c, in.points, in.keys)
	if err != nil {
		return err
	}
	raw := c.Tab.raw.Input()
	for _, event := range in.events {
		event(raw)
	}
	if err = WaitAll(c, raw.Sent...); CutShort(c, err) {
		go func() { _ = lift() }() // The input has had its effect.
		return nil
	}
	return cmp.Or(lift(), err)
}

// ReleaseInput lifts the mouse buttons that are down, and with keys the modifiers too. It waits until ctx ends at most.
func (t *Tab) ReleaseInput(ctx context.Context, keys bool) {
	if !t.raw.HoldsInput() {
		return
	}
	lift, _ := t.shield(ctx, t.ForbiddenFrames()) // What is down must come up, wherever it is.
	raw := t.raw.Input()
	if keys {
		raw.ReleaseAll()
	} else {
		raw.ReleaseButtons()
	}
	_, _ = WaitAll(ctx, raw.Sent...), lift() // A tab that is gone holds nothing down.
}

// CancelDrag ends an HTML5 drag with no drop. Until one ends, Chrome gives the page no click and no key.
func (t *Tab) CancelDrag() {
	nothing := Params{"items": []Params{}, "dragOperationsMask": 0}
	t.raw.Start("Input.dispatchDragEvent", Params{"type": "dragCancel", "x": 0, "y": 0, "data": nothing})
}

// GuardInput refuses input that falls into a forbidden frame, at one of the points or with keys at the focus.
// A page can still move a frame or the focus while the input is on its way, so the forbidden frames swallow all input
// until lift is called, or for a few seconds. lift fails if they had to.
func GuardInput(c *Call, points []Point, keys bool) (lift func() error, err error) {
	forbidden := c.Tab.ForbiddenFrames()
	if len(forbidden) == 0 {
		return func() error { return nil }, nil
	}
	for _, point := range points {
		// A point outside the viewport falls on nothing.
		if _, err := At(c, point); err != nil && !fault.Is(err, fault.InvalidParams) {
			return nil, err
		}
	}
	if keys {
		if _, err := Focused(c); err != nil {
			return nil, err
		}
	}
	return c.Tab.shield(c, forbidden)
}

func (t *Tab) shield(ctx context.Context, forbidden []Slot) (lift func() error, err error) {
	lift = func() error { return nil }
	if len(forbidden) == 0 {
		return lift, nil
	}
	var sites []string
	for _, slot := range forbidden {
		sites = append(sites, slot.Site())
	}
	id := rand.Text()
	ask := func(ctx context.Context, method string) (swallowed bool, err error) {
		ctx, cancel := context.WithTimeout(ctx, shieldTimeout)
		defer cancel()
		err = t.raw.Request(ctx, method, Params{"id": id, "sites": sites}, &swallowed)
		return swallowed, err
	}
	if _, err := ask(ctx, "shield.raise"); err != nil {
		return lift, err
	}
	return func() error {
		if swallowed, _ := ask(context.WithoutCancel(ctx), "shield.lower"); swallowed { // One that is not lowered ends by itself.
			return fault.New(fault.URLForbidden, "some of the input fell into a forbidden site's frame, and was stopped there").
				WithHint("Take a `snapshot`, and give the next action a target.")
		}
		return nil
	}, nil
}

// At names what is at a point of the viewport. It follows frames down, and fails at a forbidden one.
func At(c *Call, point Point) (found Found, err error) {
	return descend(c, func(frame *Frame, there *place) error {
		err := frame.Call("act/aim.js", "inspectPoint", there, point)
		point = Point{X: max(there.Inner.X, 0), Y: max(there.Inner.Y, 0)}
		return err
	})
}

// Focused names what has the focus. It follows frames down, and fails at a forbidden one.
func Focused(c *Call) (Found, error) {
	return descend(c, func(frame *Frame, there *place) error { return frame.Call("act/field.js", "focused", there) })
}

// place is an element that input would go to.
type place struct {
	Number int
	Label  string
	// Embeds says that it may show a frame. Inner is then the point inside that.
	Embeds bool
	Inner  Point
}

func descend(c *Call, find func(*Frame, *place) error) (found Found, err error) {
	for found.Frame, err = Main(c); err == nil; {
		var there place
		err = find(found.Frame, &there)
		if found.Number, found.Label = there.Number, there.Label; err != nil || !there.Embeds {
			break
		}
		// An <object> may show only a picture, or its fallback.
		var node Node
		if node, err = found.Node(); err != nil || node.FrameID == "" {
			break
		}
		if found.Frame, err = Open(c, c.Tab.Frame(node.FrameID)); fault.Is(err, fault.URLForbidden) && !errors.Is(err, ErrUngranted) {
			return found, fault.From(err).Within("the input would go to a frame").WithHint("The rest of the page is open to you: give a target outside that frame.")
		}
	}
	return found, err
}
