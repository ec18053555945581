package act

import (
	"cmp"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/page"
	"tabwire/broker/internal/secrets"
)

// filler fills fields, with texts and with stored secrets.
type filler struct{ secrets *secrets.Store }

// enterSecret hands the value to the field's own document. Input would go wherever the focus is by the time that it arrives.
func (f filler) enterSecret(c *page.Call, target api.Target, name string) (field entry, err error) {
	if err := f.secrets.Check(c.Caller.Name, name); err != nil {
		return field, err
	}
	err = page.Retry(c, func() error {
		found, err := page.Find(c, target)
		if err != nil {
			return err
		}
		// The frame is bound to its document, so the call fails if that has been left since.
		value, err := f.secrets.ValueFor(c.Caller.Name, name, found.Frame.Slot.Site())
		if err != nil {
			return err
		}
		field = entry{Element: found.Element, reading: reading{ActionResult: api.ActionResult{Action: "filled", Target: found.Label}}}
		_, err = ask(c, found.Frame, found.Start("act/secret.js", "enterSecret", value), &field.reading)
		return err
	})
	return field, err
}

// enterSecrets follows a form's other fields.
func (f filler) enterSecrets(c *page.Call, named api.Pairs, result *api.FormResult) error {
	for _, pair := range named {
		field, err := f.enterSecret(c, api.Target{Target: pair.Key}, pair.Value)
		if err = cmp.Or(err, field.failure()); err != nil {
			return fault.From(err).Within("field %d (%.60s)", len(result.Fields)+1, pair.Key)
		}
		result.Fields = append(result.Fields, field.ActionResult)
	}
	return nil
}
