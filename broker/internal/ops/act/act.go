// Package act sends trusted input to a page, and confirms that it arrived.
package act

import (
	"tabwire/broker/api"
	"tabwire/broker/internal/page"
	"tabwire/broker/internal/secrets"
)

// Handlers lists this domain's operations.
func Handlers(stored *secrets.Store) []page.Handler {
	return []page.Handler{
		page.Handle(api.Click, click),
		page.Handle(api.Hover, hover),
		page.Handle(api.MouseDown, mouseDown),
		page.Handle(api.MouseUp, mouseUp),
		page.Handle(api.Drag, drag),
		page.Handle(api.Scroll, scroll),
		page.Handle(api.Focus, focus),
		page.Handle(api.Fill, filler{stored}.fill),
		page.Handle(api.Paste, paste),
		page.Handle(api.TypeText, typeText),
		page.Handle(api.Press, press),
		page.Handle(api.KeyDown, keyDown),
		page.Handle(api.KeyUp, keyUp),
		page.Handle(api.Check, check),
		page.Handle(api.Select, selectOptions),
		page.Handle(api.FormFill, filler{stored}.fillForm),
		page.Handle(api.Upload, upload),
		page.Handle(api.Dismiss, dismiss),
		page.Handle(api.ClipboardRead, readClipboard),
		page.Handle(api.ClipboardWrite, writeClipboard),
	}
}

// perform runs an action, and adds to its result what that caused.
func perform(c *page.Call, asked api.Aftermath, action func() (api.ActionResult, error)) (api.ActionResult, error) {
	var result api.ActionResult
	effects, diff, err := observe(c, asked.Diff, func() (err error) {
		result, err = action()
		return err
	})
	result.Effects, result.Diff = effects, diff
	return result, err
}

// ask calls the library after input. answered is false if the input's effect was that the page cannot answer.
func ask(c *page.Call, frame *page.Frame, pending page.PendingCall, result any) (answered bool, err error) {
	ctx, stop := page.UntilLeft(c)
	defer stop()
	err = frame.Under(ctx).Wait(pending, result)
	if page.CutShort(c, err) {
		return false, nil
	}
	return err == nil, err
}

// catchUp returns once the frame has told of everything that input made it do.
func catchUp(c *page.Call, frame *page.Frame) error {
	_, err := ask(c, frame, frame.Start("act/timers.js", "afterInput"), nil)
	return err
}
