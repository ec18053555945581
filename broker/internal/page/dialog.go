package page

import (
	"context"

	"tabwire/auth/fault"
	"tabwire/bridge"
	"tabwire/broker/api"
)

// Dialog describes the open dialog, without its text if a forbidden site raised it. It is nil if none is open.
func (t *Tab) Dialog() *api.Dialog {
	if dialog := t.raw.Dialog(); dialog != nil {
		return t.Browser.judge().ShownDialog(dialog)
	}
	return nil
}

// AnswerDialog answers the open dialog, and returns once it has closed.
// Agreeing is acting on the dialog's site. Cancelling and leaving are not.
func (t *Tab) AnswerDialog(ctx context.Context, accept bool, text *string) (*api.Dialog, error) {
	dialog, judge := t.raw.Dialog(), t.Browser.judge()
	if dialog == nil {
		return nil, fault.New(fault.NotFound, "no dialog is open").WithHint("To answer the next one, use `dialog expect`.")
	}
	if err := judge.Permit(dialog.URL); err != nil && accept && dialog.Type != "beforeunload" {
		return nil, err
	}
	return judge.ShownDialog(dialog), dialog.Answer(ctx, accept, text)
}

// AnswerInAdvance has the next dialogs answered as they open. It replaces an earlier answer, and agrees to nothing that a forbidden site asks.
func (t *Tab) AnswerInAdvance(accept bool, text *string, times int) (withdraw func()) {
	return t.raw.AnswerInAdvance(bridge.Answer{Accept: accept, Text: text, Times: times, MayAccept: func(url string) bool { return t.Browser.judge().Permit(url) == nil }})
}
