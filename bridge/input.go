package bridge

import "sync"

// Point is a place in the main frame's viewport, in CSS pixels.
type Point struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
}

// Button is a mouse button, by CDP's name.
type Button string

// The mouse buttons.
const (
	ButtonLeft   Button = "left"
	ButtonRight  Button = "right"
	ButtonMiddle Button = "middle"
)

func (b Button) bit() int {
	switch b {
	case ButtonRight:
		return 2
	case ButtonMiddle:
		return 4
	default:
		return 1
	}
}

// inputState is what the tab's pretend mouse and keyboard hold between calls.
type inputState struct {
	mu        sync.Mutex
	pointer   Point
	buttons   int
	modifiers Modifiers
}

func (s *inputState) reset() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.buttons, s.modifiers = 0, 0
}

// Input sends trusted input to a tab. Each event leaves at once, and Sent is waited for at the end:
// that takes a fifth of the time of waiting for each.
type Input struct {
	tab  *Tab
	Sent []*Pending
}

// Input begins a run of events. The caller has the tab's turn.
func (t *Tab) Input() *Input { return &Input{tab: t} }

// Pointer is where the mouse was last put.
func (t *Tab) Pointer() Point {
	t.input.mu.Lock()
	defer t.input.mu.Unlock()
	return t.input.pointer
}

// HoldsInput reports whether a mouse button or a modifier key is down.
func (t *Tab) HoldsInput() bool {
	t.input.mu.Lock()
	defer t.input.mu.Unlock()
	return t.input.buttons != 0 || t.input.modifiers != 0
}

// HeldModifiers is the modifier keys that are down.
func (t *Tab) HeldModifiers() Modifiers {
	t.input.mu.Lock()
	defer t.input.mu.Unlock()
	return t.input.modifiers
}

func (in *Input) send(method string, build func(state *inputState) Params) {
	state := &in.tab.input
	state.mu.Lock()
	params := build(state)
	state.mu.Unlock()
	in.Sent = append(in.Sent, in.tab.Start(method, params))
}

func (s *inputState) mouseEvent(kind string, button Button, count int) Params {
	// A mouse has no sensor, and reports half pressure while any button is down.
	return Params{
		"force": 0.5 * float64(min(s.buttons, 1)), "type": kind, "x": s.pointer.X, "y": s.pointer.Y,
		"button": button, "buttons": s.buttons, "clickCount": count, "modifiers": s.modifiers,
	}
}

// Move moves the mouse, dragging if a button is down.
func (in *Input) Move(to Point) {
	in.send("Input.dispatchMouseEvent", func(state *inputState) Params {
		state.pointer = to
		held := Button("none")
		for _, button := range []Button{ButtonMiddle, ButtonRight, ButtonLeft} {
			if state.buttons&button.bit() != 0 {
				held = button
			}
		}
		return state.mouseEvent("mouseMoved", held, 0)
	})
}

// ButtonDown presses a button. count is 2 for the second press of a double click.
func (in *Input) ButtonDown(button Button, count int) {
	in.send("Input.dispatchMouseEvent", func(state *inputState) Params {
		state.buttons |= button.bit()
		return state.mouseEvent("mousePressed", button, count)
	})
}

// ButtonUp releases a button.
func (in *Input) ButtonUp(button Button, count int) {
	in.send("Input.dispatchMouseEvent", func(state *inputState) Params {
		state.buttons &^= button.bit()
		return state.mouseEvent("mouseReleased", button, count)
	})
}

// Wheel turns the wheel where the mouse is.
func (in *Input) Wheel(delta Point) {
	in.send("Input.dispatchMouseEvent", func(state *inputState) Params {
		event := state.mouseEvent("mouseWheel", "none", 0)
		event["deltaX"], event["deltaY"] = delta.X, delta.Y
		return event
	})
}

// KeyDown presses a key.
func (in *Input) KeyDown(key Key) {
	in.send("Input.dispatchKeyEvent", func(state *inputState) Params {
		state.modifiers |= key.modifier
		event, text := keyEvent("rawKeyDown", key, state.modifiers)
		if text != "" && state.modifiers&^Shift == 0 {
			event["type"], event["text"], event["unmodifiedText"] = "keyDown", text, text
		}
		if in.tab.Browser.Profile.OS == "mac" && state.modifiers != 0 {
			if command := macCommand(key.Code, state.modifiers); command != "" {
				event["commands"] = []string{command}
			}
		}
		return event
	})
}

// KeyUp releases a key.
func (in *Input) KeyUp(key Key) {
	in.send("Input.dispatchKeyEvent", func(state *inputState) Params {
		state.modifiers &^= key.modifier
		event, _ := keyEvent("keyUp", key, state.modifiers)
		return event
	})
}

// ReleaseButtons releases the mouse buttons that are down.
func (in *Input) ReleaseButtons() {
	in.tab.input.mu.Lock()
	down := in.tab.input.buttons
	in.tab.input.mu.Unlock()
	for _, button := range []Button{ButtonLeft, ButtonRight, ButtonMiddle} {
		if down&button.bit() != 0 {
			in.ButtonUp(button, 1)
		}
	}
}

// ReleaseAll releases the mouse buttons and modifier keys that are down.
func (in *Input) ReleaseAll() {
	in.ReleaseButtons()
	for _, name := range []string{"shift", "control", "alt", "meta"} {
		if key := keyboard()[name]; in.tab.HeldModifiers()&key.modifier != 0 {
			in.KeyUp(key)
		}
	}
}

// InsertText enters text as an input method does: with input events, and no keys.
func (in *Input) InsertText(text string) {
	in.Sent = append(in.Sent, in.tab.Start("Input.insertText", Params{"text": text}))
}

func keyEvent(kind string, key Key, held Modifiers) (event Params, text string) {
	name, text := key.Name, key.Text
	if held&Shift != 0 && key.shifted != "" {
		name, text = key.shifted, key.shifted
	}
	if key.needsShift {
		held |= Shift
	}
	event = Params{"type": kind, "key": name, "code": key.Code, "windowsVirtualKeyCode": key.keyCode, "modifiers": held}
	if key.location != 0 {
		event["location"], event["isKeypad"] = key.location, key.location == onNumpad
	}
	return event, text
}
