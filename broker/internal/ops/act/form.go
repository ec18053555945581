package act

import (
	"tabwire/auth"
	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/page"
)

const (
	maxFormFields = 200
	shortRun      = 8
)

func (f filler) fillForm(c *page.Call, p api.FormParams) (result api.FormResult, err error) {
	if count := len(p.Fields) + len(p.Secrets); count == 0 || count > maxFormFields {
		return result, fault.New(fault.InvalidParams, "a form has 1 to %d fields, not %d", maxFormFields, count)
	}
	for _, pair := range p.Secrets {
		if err := f.secrets.Check(c.Caller.Name, pair.Value); err != nil {
			return result, err
		}
	}
	enterForm := func() error {
		if err := enterAll(c, p.Fields, &result); err != nil {
			return err
		}
		return f.enterSecrets(c, p.Secrets, &result)
	}
	if p.Submit == "" {
		result.Effects, _, err = observe(c, false, enterForm)
		if err == nil {
			err = expect(c, p.Expect)
		}
		return result, err
	}
	if err := enterForm(); err != nil {
		return result, err
	}
	// A failed expectation must still show what the submit did.
	var unmet error
	result.Effects, result.Diff, err = observe(c, c.Caller.Has(auth.ScopeRead), func() error {
		button, err := submit(c, p)
		if err != nil {
			return fault.From(err).Within("submit")
		}
		result.Submitted = button.Label
		unmet = expect(c, p.Expect)
		return nil
	})
	if err == nil && unmet != nil {
		err = fault.From(unmet).Within("the form was submitted")
	}
	return result, err
}

// submit fails if the browser's own validation refuses the form, unless the caller says what it expects.
func submit(c *page.Call, p api.FormParams) (button page.Found, err error) {
	target := api.Target{Target: p.Submit}
	if p.Expect != "" {
		return clickOn(c, target)
	}
	if button, err = page.Await(c, target); err != nil {
		return button, err
	}
	frame := button.Frame
	frame.Tidy("act/form.js", "watchValidation")
	if button, err = clickOn(c, target); err != nil {
		return button, err
	}
	var refusal string
	if _, _ = ask(c, frame, frame.Start("act/form.js", "validationRefusal"), &refusal); refusal != "" { // A page that is gone has taken the form.
		err = fault.New(fault.NoEffect, "the browser did not submit the form: %s", refusal).WithHint("Fill that field too; `form read` lists every problem.")
	}
	return button, err
}

// enterAll reads the fields back together at the end, which is quicker and also catches a field that a later one reset.
func enterAll(c *page.Call, fields api.Pairs, result *api.FormResult) error {
	var entries []entry
	var failure error
	for reach := len(fields); len(entries) < len(fields) && failure == nil; {
		entered, err := enterNext(c, fields[len(entries):min(len(entries)+reach, len(fields))])
		// A page that breaks every run must not be sent the whole rest of the form each time.
		reach = max(2*len(entered), shortRun)
		if entries = append(entries, entered...); err != nil {
			failure = fault.From(err).Within("field %d (%.60s)", len(entries)+1, fields[len(entries)].Key)
		}
	}
	if failure == nil {
		failure = readAll(c, entries, fields)
	}
	for i, field := range entries {
		if lost := field.failure(); lost != nil && failure == nil {
			failure = fault.From(lost).Within("field %d (%.60s)", i+1, fields[i].Key)
		}
		result.Fields = append(result.Fields, field.ActionResult)
	}
	return failure
}

// enterNext fills a run of the first fields, or else the first alone.
func enterNext(c *page.Call, fields api.Pairs) ([]entry, error) {
	if entered, err := enterRun(c, fields); len(entered) > 0 || err != nil {
		return entered, err
	}
	field, err := enter(c, api.Target{Target: fields[0].Key}, fields[0].Value)
	if err == nil && field.suggests && fields[0].Value != "" {
		err = takeSuggestion(c, &field, fields[0].Value)
	}
	if err != nil {
		return nil, err
	}
	return []entry{field}, nil
}

// readAll reads back the fields of each document in one call.
func readAll(c *page.Call, entries []entry, fields api.Pairs) error {
	for i, first := range entries {
		if !first.unread {
			continue
		}
		var numbers []int
		var texts []string
		var readings []*reading
		for j := i; j < len(entries); j++ {
			if field := &entries[j]; field.unread && field.Frame.Key == first.Frame.Key {
				numbers, texts, readings = append(numbers, field.Number), append(texts, fields[j].Value), append(readings, &field.reading)
				field.unread = false
			}
		}
		if _, err := ask(c, first.Frame, first.Frame.Start("act/form.js", "readAllBack", numbers, texts), &readings); err != nil {
			return err
		}
	}
	return nil
}

func expect(c *page.Call, text string) error {
	if text == "" {
		return nil
	}
	_, err := page.Run(c, api.Wait, api.WaitParams{Condition: api.Condition{Text: text}})
	return err
}
