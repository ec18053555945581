package session

import (
	"slices"

	"tabwire/bridge"
	"tabwire/broker/api"
	"tabwire/broker/internal/activity"
)

const (
	// maxPendingErrors is how many wait for policy to be applied. Further ones are only counted.
	maxPendingErrors = 100
	// maxErrorRunes keeps a noisy page from flooding every result.
	maxErrorRunes        = 200
	maxReportedDownloads = 5
	maxDialogRunes       = 1000
)

// effects is what has happened in a tab and has not yet been reported.
type effects struct {
	navigated bool
	// popupsDue is how many popups there will be once the page's last request for one is met.
	// A request arrives before its tab does, and may be told twice.
	popupsDue  int
	askedURL   string
	popups     []*Tab
	dialog     *bridge.Dialog
	answered   string
	downloads  []string
	errors     []activity.ConsoleEntry
	moreErrors int
}

func (t *Tab) noteEvent(event bridge.Event) {
	var e struct {
		Frame                     struct{ ParentID string }
		FrameID, URL, Disposition string
		Result                    bool
		bridge.Dropped
	}
	note := func(change func(pending *effects)) {
		if event.Decode(&e) {
			t.mu.Lock()
			defer t.mu.Unlock()
			change(&t.effects)
		}
	}
	switch event.Method {
	case "Page.frameNavigated":
		note(func(pending *effects) {
			if e.Frame.ParentID == "" {
				pending.navigated = true
				t.unreached = slices.DeleteFunc(t.unreached, func(each unreached) bool { return each.told })
			}
		})
	case "Page.navigatedWithinDocument":
		main, _ := t.MainFrame()
		note(func(pending *effects) { pending.navigated = pending.navigated || (main != nil && main.ID == e.FrameID) })
	case "Page.windowOpen", "Page.frameRequestedNavigation":
		note(func(pending *effects) {
			if e.Disposition != "currentTab" && e.Disposition != "download" {
				pending.popupsDue, pending.askedURL = len(pending.popups)+1, e.URL
			}
		})
	case "Page.javascriptDialogOpening":
		dialog := new(bridge.Dialog)
		event.Decode(dialog)
		note(func(pending *effects) { pending.dialog, pending.answered = dialog, "" })
	case bridge.EventDropped:
		note(func(pending *effects) { pending.moreErrors += e.Errors })
		if e.Detached {
			t.Session.Note("tab " + t.ID + " sent more than tabwire could take, so Chrome's debugger let go of it until your next call there")
		}
	case "Page.javascriptDialogClosed":
		note(func(pending *effects) {
			pending.answered = map[bool]string{true: "accepted", false: "dismissed"}[e.Result]
		})
	}
}

// NoteDownload reports a download among the tab's effects.
func (t *Tab) NoteDownload(name string) {
	defer t.Wake()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.downloads++
	if len(t.effects.downloads) < maxReportedDownloads {
		t.effects.downloads = append(t.effects.downloads, api.Clip(name, maxErrorRunes))
	}
}

// Progress is a tab's navigation at one moment, with how many downloads it has begun.
type Progress struct {
	bridge.Progress
	downloads int
}

// Progress returns the present moment, for a later one to be compared with.
func (t *Tab) Progress() Progress {
	navigation := t.Tab.Progress()
	t.mu.Lock()
	defer t.mu.Unlock()
	return Progress{navigation, t.downloads}
}

// BeganDownload reports whether a download has begun since an earlier moment.
func (t *Tab) BeganDownload(since Progress) bool { return t.Progress().downloads > since.downloads }

// NoteError implements activity.Listener.
func (t *Tab) NoteError(entry activity.ConsoleEntry) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.effects.errors) < maxPendingErrors {
		t.effects.errors = append(t.effects.errors, entry)
	} else {
		t.effects.moreErrors++
	}
}

// AwaitsPopup reports whether the page has asked for a new tab that has not appeared yet.
func (t *Tab) AwaitsPopup() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.effects.popupsDue > len(t.effects.popups)
}

// TakeEffects returns what has happened in the tab since it was last asked, less what policy withholds.
func (c *Call) TakeEffects(tab *Tab) api.Effects {
	tab.AwaitListeners()
	tab.mu.Lock()
	pending := tab.effects
	tab.effects = effects{}
	tab.mu.Unlock()

	report := api.Effects{Closed: tab.Closed()}
	if pending.navigated && !report.Closed {
		report.Navigated = c.ShownURL(tab.URL())
	}
	for _, popup := range pending.popups {
		url := popup.URL()
		if url == "about:blank" && pending.askedURL != "" {
			url = pending.askedURL
		}
		report.NewTabs = append(report.NewTabs, api.NewTab{ID: popup.ID, URL: c.ShownURL(url)})
	}
	if pending.dialog != nil {
		report.Dialog = c.ShownDialog(pending.dialog)
		report.Dialog.Answered = pending.answered
	}
	if c.Permit(tab.URL()) != nil {
		return report
	}
	report.Downloads = pending.downloads
	shown, more := c.shownErrors(pending)
	for _, entry := range shown[:min(len(shown), api.MaxReportedErrors)] {
		report.ConsoleErrors = append(report.ConsoleErrors, api.Clip(entry.Text, maxErrorRunes))
	}
	report.MoreErrors = len(shown) - len(report.ConsoleErrors) + more
	return report
}

// TakeErrors is the part of TakeEffects that is the console's, for a caller that can say more of each error.
func (c *Call) TakeErrors(tab *Tab) (shown []activity.ConsoleEntry, more int) {
	tab.AwaitListeners()
	tab.mu.Lock()
	pending := tab.effects
	tab.effects.errors, tab.effects.moreErrors = nil, 0
	tab.mu.Unlock()
	if len(pending.errors) == 0 || c.Permit(tab.URL()) != nil {
		return nil, 0
	}
	return c.shownErrors(pending)
}

// HasErrors reports whether any console error is yet to be reported.
func (t *Tab) HasErrors() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return len(t.effects.errors) > 0
}

func (c *Call) shownErrors(pending effects) (shown []activity.ConsoleEntry, more int) {
	shown = slices.DeleteFunc(pending.errors, func(entry activity.ConsoleEntry) bool { return !c.MayShow(entry) })
	// The further ones may be a forbidden frame's, if any of these was.
	if len(shown) == maxPendingErrors {
		more = pending.moreErrors
	}
	return shown, more
}

// MayShow reports whether policy permits both the site that a console message concerns and the frame that it came from.
func (c *Call) MayShow(entry activity.ConsoleEntry) bool {
	for _, outer := range entry.Around {
		if c.Permit(outer) != nil {
			return false
		}
	}
	return c.Permit(entry.Site) == nil && (entry.Within == "" || c.Permit(entry.Within) == nil)
}

// ShownDialog describes a dialog, without its text if a forbidden site raised it.
func (c *Call) ShownDialog(dialog *bridge.Dialog) *api.Dialog {
	shown := &api.Dialog{Type: dialog.Type}
	if c.Permit(dialog.URL) == nil {
		shown.Message, shown.Default = api.Clip(dialog.Message, maxDialogRunes), api.Clip(dialog.DefaultPrompt, maxDialogRunes)
	}
	return shown
}

// TakeNotes returns what happened in the session that no result has reported.
// A tab on which another call has its turn is left to that call.
func (c *Call) TakeNotes() []string {
	notes := c.Session.takeNotes()
	for _, tab := range c.Session.Tabs() {
		notes = append(notes, c.On(tab).takeUnreached(tab)...)
		if tab.Busy() || tab.Closed() || !tab.hasEffects() {
			continue
		}
		for _, line := range c.On(tab).TakeEffects(tab).Lines() {
			notes = append(notes, "tab "+tab.ID+": "+line)
		}
	}
	return notes
}

func (t *Tab) hasEffects() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	e := &t.effects
	return e.navigated || e.dialog != nil || len(e.popups)+len(e.downloads)+len(e.errors) > 0
}
