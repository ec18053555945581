// Package dialog shows and answers a page's alert, confirm, prompt and beforeunload dialogs.
package dialog

import (
	"context"
	"fmt"

	"tabwire/broker/api"
	"tabwire/broker/internal/aftermath"
	"tabwire/broker/internal/page"
)

// Handlers lists this domain's operations.
func Handlers() []page.Handler {
	return []page.Handler{
		page.Handle(api.DialogShow, show),
		page.Handle(api.DialogAccept, func(c *page.Call, p api.DialogAcceptParams) (api.ActionResult, error) {
			return answer(c, true, p.Text)
		}),
		page.Handle(api.DialogDismiss, func(c *page.Call, _ api.None) (api.ActionResult, error) {
			return answer(c, false, nil)
		}),
		page.Handle(api.DialogExpect, expect),
	}
}

func show(c *page.Call, _ api.None) (api.DialogResult, error) {
	return api.DialogResult{Dialog: c.Tab.Dialog()}, nil
}

func answer(c *page.Call, accept bool, text *string) (api.ActionResult, error) {
	before, resumed := c.Tab.Progress(), aftermath.Resumed(c)
	dialog, err := c.Tab.AnswerDialog(c, accept, text)
	if err != nil {
		return api.ActionResult{}, err
	}
	result := api.ActionResult{Action: "dismissed", Target: fmt.Sprintf("%s %q", dialog.Type, dialog.Message)}
	if accept {
		result.Action = "accepted"
	}
	if dialog.Type == "beforeunload" && accept {
		ctx, cancel := context.WithTimeout(c, page.ActionTimeout)
		defer cancel()
		_ = c.Tab.Await(ctx, func() bool { now := c.Tab.Progress(); return now.Underway || now.Commits > before.Commits })
	} else if err := page.CatchUp(c); err != nil {
		return result, err
	}
	if result.Effects = resumed.Effects(false); result.Dialog != nil && result.Dialog.Answered != "" {
		result.Dialog = nil
	}
	return result, nil
}

type expectation struct{ forget func() }

func expect(c *page.Call, p api.DialogExpectParams) (api.Done, error) {
	withdraw := c.Tab.AnswerInAdvance(p.Answer == "accept", p.Text, *p.Times)
	last := page.State[expectation](c.Tab)
	if last.forget != nil {
		last.forget()
	}
	last.forget = c.Tab.Defer(func(context.Context) { withdraw() })
	return api.Done{Message: fmt.Sprintf("will %s the next %s", p.Answer, api.Count(*p.Times, "dialog"))}, nil
}
