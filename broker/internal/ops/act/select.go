package act

import (
	"cmp"
	"strings"
	"time"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/page"
)

const (
	optionsModule  = "act/options.js"
	actionSelected = "selected in"
)

// arrowsSelect is false on macOS, where an arrow key opens a native select's list.
func arrowsSelect(c *page.Call) bool { return c.Browser.Profile.OS != "mac" }

func selectOptions(c *page.Call, p api.SelectParams) (api.ActionResult, error) {
	if len(p.Option) == 0 {
		return api.ActionResult{}, fault.New(fault.InvalidParams, "select needs an option")
	}
	return perform(c, p.Aftermath, func() (api.ActionResult, error) { return choose(c, p.Target, p.Option) })
}

func choose(c *page.Call, target api.Target, options []string) (result api.ActionResult, err error) {
	var control struct {
		page.Found
		Native bool
		Key    string
	}
	// Options are often filled in after a choice in another field, so a missing one gets a moment.
	var missing error
	_, err = confirm(c, func() (bool, error) {
		missing = page.Retry(c, func() error {
			control.Frame, err = page.CallOn(c, target, optionsModule, "beginSelect", &control, options, arrowsSelect(c))
			return err
		})
		return !fault.Is(missing, fault.OptionNotFound), nil
	})
	if err = cmp.Or(missing, err); err != nil {
		return result, err
	}
	result = api.ActionResult{Action: actionSelected, Target: control.Label}
	if !control.Native {
		return result, chooseDrawn(c, control.Found, options, &result)
	}
	if control.Key != "" {
		if err := page.SendInput(c, func(in *page.Input) { in.Press(namedKey(control.Key)...) }); err != nil {
			return result, err
		}
	}
	read := reading{ActionResult: result}
	err = takeReading(c, control.Element, control.Start(optionsModule, "finishSelect", options), &read)
	return read.ActionResult, cmp.Or(err, read.failure())
}

// takeSuggestion picks the option that an autocomplete offers for its text. With none, the field may yet take free text.
func takeSuggestion(c *page.Call, field *entry, text string) error {
	var option drawnOption
	offered, err := confirm(c, func() (bool, error) {
		err := field.Call(optionsModule, "findOption", &option, text)
		if fault.Is(err, fault.OptionNotFound) {
			return false, nil
		}
		return true, err
	})
	if !offered {
		return err
	}
	field.unread, field.Action, field.Value = false, actionSelected, &option.Name
	return pick(c, page.Found{Element: field.Element, Label: field.Target}, option)
}

func pick(c *page.Call, control page.Found, option drawnOption) error {
	if option.Chosen {
		return nil
	}
	if _, err := clickOn(c, control.Frame.Element(option.Number).AsTarget()); err != nil {
		return err
	}
	shown, err := confirm(c, func() (shown bool, err error) {
		answered, err := ask(c, control.Frame, control.Start(optionsModule, "showsChoice", option.Name), &shown)
		if fault.Is(err, fault.StaleRef) {
			return true, nil
		}
		return shown || !answered, err
	})
	if err != nil || shown {
		return err
	}
	lost := reading{ActionResult: api.ActionResult{Target: control.Label}, Lost: true}
	return cmp.Or(control.Call(optionsModule, "controlValue", &lost.Value), lost.failure())
}

// chooseDrawn works a select that a script draws, as a person would: open it, then click the option.
func chooseDrawn(c *page.Call, control page.Found, options []string, result *api.ActionResult) error {
	var names []string
	for _, wanted := range options {
		option, err := revealOption(c, control, wanted)
		if err != nil {
			return err
		}
		names = append(names, option.Name)
		if err := pick(c, control, option); err != nil {
			return err
		}
	}
	result.Value = new(strings.Join(names, ", "))
	return nil
}

type drawnOption struct {
	Number int
	Name   string
	Chosen bool
}

func revealOption(c *page.Call, control page.Found, wanted string) (option drawnOption, err error) {
	var list struct{ Open, Editable bool }
	if err := control.Call(optionsModule, "listState", &list); err != nil {
		return option, err
	}
	if !list.Open {
		if _, err := pressOn(c, control.AsTarget(), needs{Loosely: true}, clickOnce); err != nil {
			return option, err
		}
	}
	look := func() (bool, error) {
		err = control.Call(optionsModule, "findOption", &option, wanted)
		return !fault.Is(err, fault.OptionNotFound), nil
	}
	if found, _ := look(); found {
		return option, err
	}
	// This first failure lists the options as they were before any text narrowed them.
	unfiltered := err
	if list.Editable {
		if _, err := enter(c, control.AsTarget(), wanted); err != nil {
			return option, err
		}
	}
	// A list that is still empty may be waiting for its server.
	for began, empty := time.Now(), true; empty && time.Since(began) < page.ActionTimeout; {
		if found, waitErr := confirm(c, look); found || waitErr != nil {
			return option, cmp.Or(waitErr, err)
		}
		empty = strings.HasSuffix(err.Error(), "it has none") && page.MillisLeft(c) > 2*stateTimeout.Milliseconds()
	}
	for screen, moved := 0, true; moved && screen < maxScrollRounds; screen++ {
		if scrollErr := control.Call(optionsModule, "scrollList", &moved, screen == 0); scrollErr != nil {
			return option, scrollErr
		}
		if found, _ := look(); found {
			return option, err
		}
	}
	if list.Editable {
		_, _ = enter(c, control.AsTarget(), "")
		err = unfiltered
	}
	if !list.Open {
		_ = page.SendInput(c, func(in *page.Input) { in.Press(namedKey("Escape")...) })
	}
	return option, err
}
