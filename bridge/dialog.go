package bridge

import (
	"cmp"
	"context"

	"tabwire/auth/fault"
)

// Dialog is an alert, confirm, prompt or beforeunload that blocks a page.
type Dialog struct {
	Type          string `json:"type"`
	Message       string `json:"message"`
	DefaultPrompt string `json:"defaultPrompt"`
	URL           string `json:"url"`

	target *Target
}

// Dialog returns the open dialog, or nil.
func (t *Tab) Dialog() *Dialog {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.attached == nil {
		return nil
	}
	return t.attached.dialog
}

// Answer accepts or dismisses the dialog, and returns once it has closed.
func (d *Dialog) Answer(ctx context.Context, accept bool, text *string) error {
	if err := d.target.Send(ctx, "Page.handleJavaScriptDialog", d.reply(accept, text), nil); err != nil {
		return err
	}
	tab := d.target.Tab()
	return tab.Await(ctx, func() bool { return tab.Dialog() != d })
}

// Answer is what to do with dialogs that have not opened yet.
type Answer struct {
	Accept bool
	// Text answers a prompt; nil leaves its default.
	Text *string
	// Only limits the answer to one type of dialog.
	Only string
	// Times is how many dialogs it is for.
	Times int
	// MayAccept, if set, says whether a dialog that a URL raised may be accepted. One that may not stays open.
	MayAccept func(url string) bool
}

// AnswerInAdvance has the next dialogs answered as they open, so that they block nothing. It replaces an earlier answer.
func (t *Tab) AnswerInAdvance(answer Answer) (withdraw func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.answer = &answer
	return func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		answer.Times = 0
	}
}

// mayAccept is asked before the tab's mutex is taken, since the answer's own check may need it.
func (t *Tab) mayAccept(event Event) bool {
	t.mu.Lock()
	answer := t.answer
	t.mu.Unlock()
	var dialog Dialog
	return answer == nil || !answer.Accept || answer.MayAccept == nil || (event.Decode(&dialog) && (dialog.Type == "beforeunload" || answer.MayAccept(dialog.URL)))
}

func (a *debugging) answerInAdvance(dialog *Dialog) bool {
	answer := a.tab.answer
	if answer == nil || answer.Times == 0 || (answer.Only != "" && answer.Only != dialog.Type) {
		return false
	}
	answer.Times--
	dialog.target.Post("Page.handleJavaScriptDialog", dialog.reply(answer.Accept, answer.Text))
	return true
}

func (d *Dialog) reply(accept bool, text *string) Params {
	return Params{"accept": accept, "promptText": *cmp.Or(text, &d.DefaultPrompt)}
}

func (a *debugging) trackDialog(event Event, mayAccept bool) {
	switch event.Method {
	case "Page.javascriptDialogOpening":
		dialog := &Dialog{target: event.Target}
		if event.Decode(dialog) && (!mayAccept || !a.answerInAdvance(dialog)) {
			a.dialog = dialog
			a.stopAnswering(fault.New(fault.DialogOpen, "a dialog is open"))
		}
	case "Page.javascriptDialogClosed":
		a.dialog = nil
		a.resumeAnswering()
	}
}
