package act

import (
	"strings"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/page"
)

// The kinds of field in extension/page/act/field.js.
const (
	kindText   = "text"
	kindRich   = "rich"
	kindSelect = "select"
	kindToggle = "toggle"
)

// entry is a field that has been given its value.
type entry struct {
	page.Element
	api.ActionResult
	// unread says that the value has still to be read back.
	unread bool
}

func fill(c *page.Call, p api.FillParams) (api.ActionResult, error) {
	return perform(c, p.Aftermath, func() (api.ActionResult, error) {
		field, err := enter(c, p.Target, p.Text)
		if err == nil && field.unread {
			err = readBack(c, field.Element, p.Text, true, &field.ActionResult)
		}
		if err != nil || !p.Submit {
			return field.ActionResult, err
		}
		if err := checkTaken(field.ActionResult); err != nil {
			return field.ActionResult, err
		}
		if err := page.SendInput(c, func(in *page.Input) { in.Press(page.KeyFor("\n")) }); err != nil {
			return field.ActionResult, err
		}
		field.Action = "filled and submitted"
		return field.ActionResult, catchUp(c, field.Frame)
	})
}

// checkTaken stops a submit after a field that rejected its text. One that only reformatted it is fine.
func checkTaken(field api.ActionResult) error {
	if field.Differs && *field.Value == "" {
		return fault.New(fault.NoEffect, "%s rejected the text and is empty, so nothing was submitted", field.Target).
			WithHint("Check what the field accepts, or use `type`.")
	}
	return nil
}

// enter gives any kind of field a value.
func enter(c *page.Call, target api.Target, text string) (field entry, err error) {
	var begun struct {
		switchable
		Kind  string
		Empty bool
	}
	err = page.Retry(c, func() error {
		begun.Frame, err = page.CallOn(c, target, "act/field.js", "beginFill", &begun, text)
		return err
	})
	if err != nil {
		return field, err
	}
	field = entry{Element: begun.Element, ActionResult: api.ActionResult{Action: "filled", Target: begun.Label}, unread: true}
	switch begun.Kind {
	case kindSelect:
		field.unread = false
		field.ActionResult, err = choose(c, field.AsTarget(), []string{text})
	case kindToggle:
		on, parseErr := parseSwitch(text)
		if parseErr != nil {
			return field, fault.New(fault.InvalidParams, "%s takes true or false", begun.Label).WithHint("Or use `check`.")
		}
		field.unread = false
		field.ActionResult, err = flip(c, begun.switchable, on)
	case kindText:
		err = page.SendInput(c, func(in *page.Input) { replaceSelection(in, text, begun.Empty) })
	case kindRich:
		field.unread = false
		err = enterRich(c, &field, text, begun.Empty)
	}
	return field, err
}

func replaceSelection(in *page.Input, text string, empty bool) {
	if text != "" {
		in.InsertText(text)
	} else if !empty {
		in.Press(namedKey("Backspace")...)
	}
}

// enterRich inserts the text whole, and then line by line for an editor that drops the breaks.
// It never presses a bare Enter, which in a chat box sends the message.
func enterRich(c *page.Call, field *entry, text string, empty bool) error {
	for _, pieces := range [][]string{{text}, strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")} {
		steps := []func(*page.Input){func(in *page.Input) { replaceSelection(in, "", empty) }}
		for i, piece := range pieces {
			if i > 0 {
				steps = append(steps, func(in *page.Input) { in.Press(namedKey("Shift+Enter")...) })
			}
			steps = append(steps, func(in *page.Input) { replaceSelection(in, piece, true) })
		}
		for _, step := range steps {
			if err := page.SendInput(c, step); err != nil {
				return err
			}
		}
		if err := readBack(c, field.Element, text, true, &field.ActionResult); err != nil || !field.Differs || len(pieces) > 1 || !strings.Contains(text, "\n") {
			return err
		}
		var again struct{ Empty bool }
		if err := field.Call("act/field.js", "beginFill", &again, text); err != nil {
			return err
		}
		empty = again.Empty
	}
	return nil
}

func namedKey(name string) page.Chord {
	chord, _ := page.ParseChord(name, "") // The names are this package's own.
	return chord
}

// readBack leaves the result without a value if the field went away, as one that submits itself does.
func readBack(c *page.Call, field page.Element, wanted string, whole bool, result *api.ActionResult) error {
	return takeReading(c, field, field.Start("act/field.js", "readBack", wanted, whole), result)
}

func takeReading(c *page.Call, field page.Element, pending page.PendingCall, result *api.ActionResult) error {
	_, err := ask(c, field.Frame, pending, result)
	if fault.Is(err, fault.StaleRef) {
		return nil
	}
	return err
}
