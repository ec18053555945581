package api

import "tabwire/auth"

// The operations on dialogs. No dialog is ever answered unasked.
var (
	DialogShow = declare[None, DialogResult](NeedsTab, readOnly, untrusted, Spec{
		Name: "dialog", Summary: "Show the open alert, confirm, prompt or beforeunload dialog.",
		Group: GroupAct, Scope: auth.ScopeRead, Unqueued: true,
	})
	DialogAccept = declare[DialogAcceptParams, ActionResult](NeedsTab, changes, untrusted, Spec{
		Name: "dialog.accept", Summary: "Press OK on the open dialog.", Args: []string{"text"},
		Group: GroupAct, Scope: auth.ScopeAct, Unqueued: true,
	})
	DialogDismiss = declare[None, ActionResult](NeedsTab, changes, untrusted, Spec{
		Name: "dialog.dismiss", Summary: "Press Cancel on the open dialog.",
		Group: GroupAct, Scope: auth.ScopeAct, Unqueued: true,
	})
	DialogExpect = declare[DialogExpectParams, Done](NeedsPage, changes, trusted, Spec{
		Name: "dialog.expect", Summary: "Answer the tab's next dialog in advance.",
		Example: `{"answer": "accept"}`, Args: []string{"answer", "text"},
		Group: GroupAct, Scope: auth.ScopeAct,
	})
)

// DialogAcceptParams is the parameters of DialogAccept.
type DialogAcceptParams struct {
	Text *string `json:"text,omitempty" help:"A prompt's answer; default: what it suggests"`
}

// DialogExpectParams is the parameters of DialogExpect.
type DialogExpectParams struct {
	Answer string `json:"answer" help:"What to do" enum:"accept,dismiss" is:"required"`
	DialogAcceptParams
	Times *int `json:"times,omitempty" help:"For how many dialogs; 0 withdraws the answer" default:"1" min:"0" max:"1000"`
}

// DialogResult is the open dialog, if there is one.
type DialogResult struct {
	Dialog *Dialog `json:"dialog"`
}

// Text implements Result.
func (r DialogResult) Text() string {
	if r.Dialog == nil {
		return "no dialog is open"
	}
	return r.Dialog.Text()
}
