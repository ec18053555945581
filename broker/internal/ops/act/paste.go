package act

import (
	"tabwire/broker/api"
	"tabwire/broker/internal/page"
)

const pasteModule = "act/paste.js"

func paste(c *page.Call, p api.PasteParams) (api.ActionResult, error) {
	return perform(c, p.Aftermath, func() (api.ActionResult, error) {
		found, err := keyTarget(c, p.OptionalTarget)
		if err != nil {
			return api.ActionResult{}, err
		}
		result, mustInsert := reading{ActionResult: api.ActionResult{Action: "pasted into", Target: found.Label}}, false
		if _, err := ask(c, found.Frame, found.Frame.Start(pasteModule, "pasteAtFocus", p.Text), &mustInsert); err != nil || !mustInsert {
			return result.ActionResult, err
		}
		if err := page.SendInput(c, func(in *page.Input) { replaceSelection(in, p.Text, true) }); err != nil {
			return result.ActionResult, err
		}
		if err := readBack(c, found.Element, p.Text, false, &result); err != nil {
			return result.ActionResult, err
		}
		return result.ActionResult, result.failure()
	})
}

// enterDocument replaces a code editor's whole document.
func enterDocument(c *page.Call, field *entry, text string) error {
	var mustEnter bool
	err := page.Retry(c, func() error { return field.Call("editor/document.js", "replaceDocument", &mustEnter, text) })
	if err == nil && mustEnter {
		err = page.SendInput(c, func(in *page.Input) { replaceSelection(in, text, false) })
	}
	if err != nil {
		return err
	}
	return takeReading(c, field.Element, field.Start("editor/document.js", "confirmDocument", text), &field.reading)
}
