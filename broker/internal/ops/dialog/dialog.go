// Package dialog shows and answers a page's alert, confirm, prompt and beforeunload dialogs.
package dialog

import (
	"context"
	"fmt"

	"tabwire/auth/fault"
	"tabwire/bridge"
	"tabwire/broker/api"
	"tabwire/broker/internal/page"
	"tabwire/broker/internal/session"
)

// Handlers lists this domain's operations.
func Handlers() []session.Handler {
	return []session.Handler{
		session.Handle(api.DialogShow, show),
		session.Handle(api.DialogAccept, func(c *session.Call, p api.DialogAcceptParams) (api.ActionResult, error) {
			return answer(c, true, p.Text)
		}),
		session.Handle(api.DialogDismiss, func(c *session.Call, _ api.None) (api.ActionResult, error) {
			return answer(c, false, nil)
		}),
		session.Handle(api.DialogExpect, expect),
	}
}

func show(c *session.Call, _ api.None) (result api.DialogResult, err error) {
	if dialog := c.Tab.Dialog(); dialog != nil {
		result.Dialog = c.ShownDialog(dialog)
	}
	return result, nil
}

func answer(c *session.Call, accept bool, text *string) (api.ActionResult, error) {
	dialog := c.Tab.Dialog()
	if dialog == nil {
		return api.ActionResult{}, fault.New(fault.NotFound, "no dialog is open").WithHint("To answer the next one, use `dialog expect`.")
	}
	// Agreeing is acting on the site. Cancelling and leaving are not.
	if err := c.Permit(dialog.URL); err != nil && accept && dialog.Type != "beforeunload" {
		return api.ActionResult{}, err
	}
	shown := c.ShownDialog(dialog)
	result := api.ActionResult{Action: "dismissed", Target: fmt.Sprintf("%s %q", shown.Type, shown.Message)}
	if accept {
		result.Action = "accepted"
	}
	before := c.Tab.Progress()
	before.Underway = false
	if err := dialog.Answer(c, accept, text); err != nil {
		return result, err
	}
	if dialog.Type == "beforeunload" && accept {
		ctx, cancel := context.WithTimeout(c, page.Patience)
		defer cancel()
		_ = c.Tab.Await(ctx, func() bool { now := c.Tab.Progress(); return now.Underway || now.Commits > before.Commits })
	} else if err := page.CatchUp(c); err != nil {
		return result, err
	}
	if result.Effects = page.Settle(c, before); result.Dialog != nil && result.Dialog.Answered != "" {
		result.Dialog = nil
	}
	return result, nil
}

type expectation struct{ forget func() }

func expect(c *session.Call, p api.DialogExpectParams) (api.Done, error) {
	withdraw := c.Tab.AnswerInAdvance(bridge.Answer{Accept: p.Answer == "accept", Text: p.Text, Times: *p.Times})
	last := session.State[expectation](c.Tab)
	if last.forget != nil {
		last.forget()
	}
	last.forget = c.Tab.Defer(func(context.Context) { withdraw() })
	return api.Done{Message: fmt.Sprintf("will %s the next %s", p.Answer, api.Count(*p.Times, "dialog"))}, nil
}
