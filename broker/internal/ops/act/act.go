// Package act sends trusted input to a page, and confirms that it arrived.
package act

import (
	"tabwire/bridge"
	"tabwire/broker/api"
	"tabwire/broker/internal/page"
	"tabwire/broker/internal/session"
)

// Handlers lists this domain's operations.
func Handlers() []session.Handler {
	return []session.Handler{
		session.Handle(api.Click, click),
		session.Handle(api.Hover, hover),
		session.Handle(api.MouseDown, mouseDown),
		session.Handle(api.MouseUp, mouseUp),
		session.Handle(api.Drag, drag),
		session.Handle(api.Scroll, scroll),
		session.Handle(api.Focus, focus),
		session.Handle(api.Fill, fill),
		session.Handle(api.TypeText, typeText),
		session.Handle(api.Press, press),
		session.Handle(api.KeyDown, keyDown),
		session.Handle(api.KeyUp, keyUp),
		session.Handle(api.Check, check),
		session.Handle(api.Select, selectOptions),
		session.Handle(api.FormFill, fillForm),
		session.Handle(api.Upload, upload),
		session.Handle(api.Dismiss, dismiss),
		session.Handle(api.ClipboardRead, readClipboard),
		session.Handle(api.ClipboardWrite, writeClipboard),
	}
}

// perform runs an action, and adds to its result what that caused.
func perform(c *session.Call, asked api.Aftermath, action func() (api.ActionResult, error)) (api.ActionResult, error) {
	var result api.ActionResult
	effects, diff, err := observe(c, asked.Diff, func() (err error) {
		result, err = action()
		return err
	})
	result.Effects, result.Diff = effects, diff
	return result, err
}

// deliver sends input and waits until the page has handled it, or has been stopped by what it did.
func deliver(c *session.Call, send func(*bridge.Input)) error {
	// A dialog that came by itself, before any input, is no effect of this action.
	if dialog := c.Tab.Dialog(); dialog != nil {
		return c.ShownDialog(dialog).Blocking()
	}
	input := c.Tab.Input()
	send(input)
	err := bridge.WaitAll(c, input.Sent...)
	if page.CutShort(c, err) {
		return nil
	}
	return err
}

// ask calls the library after input. answered is false if the input's effect was that the page cannot answer.
func ask(c *session.Call, frame *page.Frame, pending bridge.PendingCall, result any) (answered bool, err error) {
	ctx, stop := page.UntilLeft(c)
	defer stop()
	err = frame.Under(ctx).Wait(pending, result)
	if page.CutShort(c, err) {
		return false, nil
	}
	return err == nil, err
}

// catchUp returns once the frame has told of everything that input made it do.
func catchUp(c *session.Call, frame *page.Frame) error {
	_, err := ask(c, frame, frame.Start("act/watch-press.js", "afterInput"), nil)
	return err
}
