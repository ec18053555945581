package act

import (
	"cmp"
	"strings"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/page"
)

const maxEchoedRunes = 120

// The kinds of field in extension/page/act/field.js.
const (
	kindText     = "text"
	kindRich     = "rich"
	kindEditor   = "editor"
	kindSections = "sections"
	kindSelect   = "select"
	kindToggle   = "toggle"
)

// reading is an action's result with the page's verdict on it.
type reading struct {
	api.ActionResult
	// Lost says that the field holds neither the text nor a reformatting of it.
	Lost bool
}

func (r reading) failure() error {
	if !r.Lost {
		return nil
	}
	return fault.New(fault.NoEffect, "%s did not keep the value, and holds %q", r.Target, api.Clip(*cmp.Or(r.Value, new("")), maxEchoedRunes)).
		WithHint("Give it a value that it accepts. If it needs real keys, use `type`.")
}

// entry is a field that has been given its value.
type entry struct {
	page.Element
	reading
	// suggests marks an autocomplete.
	suggests bool
	// unread says that the value has still to be read back.
	unread bool
}

func (f filler) fill(c *page.Call, p api.FillParams) (api.ActionResult, error) {
	if p.Secret != "" && (p.Text != "" || p.Replace != "") {
		return api.ActionResult{}, fault.New(fault.InvalidParams, "`secret` goes with neither `text` nor `replace`").WithHint("Leave one out.")
	}
	if result, done, err := f.fillAhead(c, p); done {
		return result, err
	}
	return perform(c, p.Aftermath, func() (api.ActionResult, error) {
		field, err := f.enterText(c, p)
		if err = cmp.Or(err, field.failure()); err != nil || !p.Submit {
			return field.ActionResult, err
		}
		if err := page.SendInput(c, func(in *page.Input) { in.Press(page.KeyFor("\n")) }); err != nil {
			return field.ActionResult, err
		}
		field.Action = "filled and submitted"
		return field.ActionResult, catchUp(c, field.Frame)
	})
}

// enterText gives a field all of its text or one passage, and reads it back.
func (f filler) enterText(c *page.Call, p api.FillParams) (field entry, err error) {
	if p.Secret != "" {
		return f.enterSecret(c, p.Target, p.Secret)
	}
	if p.Replace != "" {
		var plan struct {
			page.Found
			Whole *string
		}
		err = page.Retry(c, func() error {
			plan.Frame, err = page.CallOn(c, p.Target, pasteModule, "planReplacement", &plan, p.Replace, p.Text)
			return err
		})
		if err != nil {
			return field, err
		}
		if plan.Whole == nil {
			field.Element, field.Action, field.Target = plan.Element, "filled", plan.Label
			err = page.SendInput(c, func(in *page.Input) { replaceSelection(in, p.Text, false) })
			return field, cmp.Or(err, readBack(c, field.Element, p.Text, false, &field.reading))
		}
		p.Target, p.Text = plan.AsTarget(), *plan.Whole
	}
	if field, err = enter(c, p.Target, p.Text); err == nil && field.unread {
		err = readBack(c, field.Element, p.Text, true, &field.reading)
	}
	return field, err
}

// enter gives any kind of field a value.
func enter(c *page.Call, target api.Target, text string) (field entry, err error) {
	var begun struct {
		switchable
		Kind            string
		Empty, Suggests bool
	}
	err = page.Retry(c, func() error {
		begun.Frame, err = page.CallOn(c, target, "act/field.js", "beginFill", &begun, text)
		return err
	})
	if err != nil {
		return field, err
	}
	field = entry{Element: begun.Element, reading: reading{ActionResult: api.ActionResult{Action: "filled", Target: begun.Label}}, suggests: begun.Suggests, unread: true}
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
	case kindEditor:
		field.unread = false
		err = enterDocument(c, &field, text)
	case kindSections:
		field.unread = false
		err = enterSections(c, &field, text)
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
		if err := readBack(c, field.Element, text, true, &field.reading); err != nil || !field.Differs || len(pieces) > 1 || !strings.Contains(text, "\n") {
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
func readBack(c *page.Call, field page.Element, wanted string, whole bool, result *reading) error {
	return takeReading(c, field, field.Start("act/field.js", "readBack", wanted, whole), result)
}

func takeReading(c *page.Call, field page.Element, pending page.PendingCall, result *reading) error {
	_, err := ask(c, field.Frame, pending, result)
	if fault.Is(err, fault.StaleRef) {
		return nil
	}
	return err
}

// enterSections types each part of a date into its own section.
func enterSections(c *page.Call, field *entry, text string) error {
	var plan []struct {
		Number int    `json:"number"`
		Keys   string `json:"keys"`
	}
	if err := field.Call("act/sections.js", "planSections", &plan, text); err != nil {
		return err
	}
	for _, section := range plan {
		if err := field.Frame.Element(section.Number).Call("act/field.js", "focus", nil); err != nil {
			return err
		}
		keys := namedKey("Delete")
		if section.Keys != "" {
			keys = keysOf(section.Keys)
		}
		for _, key := range keys {
			if err := page.SendInput(c, func(in *page.Input) { in.Press(key) }); err != nil {
				return err
			}
		}
	}
	return takeReading(c, field.Element, field.Start("act/sections.js", "readSections", plan), &field.reading)
}
