package page

import (
	"context"

	"tabwire/auth/fault"
)

// Progress returns the tab's navigation at this moment, for a later one to be compared with.
func (t *Tab) Progress() Progress { return t.raw.Progress() }

// BeganDownload reports whether a download has begun since an earlier moment.
func (t *Tab) BeganDownload(since Progress) bool { return t.raw.BeganDownload(since) }

// Started is Chrome's answer to a navigation.
type Started struct {
	ErrorText  string
	IsDownload bool
}

// Navigate leaves any page for a permitted URL.
func (t *Tab) Navigate(ctx context.Context, url string) (started Started, err error) {
	if err = t.Browser.judge().Permit(url); err == nil {
		err = t.raw.Send(ctx, "Page.navigate", Params{"url": url}, &started)
	}
	return started, err
}

// Reload starts loading a permitted page again. It returns before it is known how that ends.
func (t *Tab) Reload(ctx context.Context, ignoreCache bool) error {
	if err := t.Permit(); err != nil {
		return err
	}
	return t.raw.Send(ctx, "Page.reload", Params{"ignoreCache": ignoreCache}, nil)
}

// Travel leaves any page for a permitted one, that many steps away in its history. It returns before it is known how that ends.
func (t *Tab) Travel(ctx context.Context, step int) error {
	var history struct {
		CurrentIndex int
		Entries      []struct {
			ID  int
			URL string
		}
	}
	if err := t.raw.Send(ctx, "Page.getNavigationHistory", nil, &history); err != nil {
		return err
	}
	to := history.CurrentIndex + step
	// The blank page that a tab is opened on is no page to go back to.
	if to < 0 || to >= len(history.Entries) || (to == 0 && history.Entries[0].URL == "about:blank") {
		return fault.New(fault.NotFound, "the tab's history has no page that way").WithHint("Use `navigate`.")
	}
	if err := t.Browser.judge().Permit(history.Entries[to].URL); err != nil {
		return err
	}
	return t.raw.Send(ctx, "Page.navigateToHistoryEntry", Params{"entryId": history.Entries[to].ID}, nil)
}

// LoadBlank leaves a page that the debugger cannot reach, and attaches to a blank one.
func (t *Tab) LoadBlank(ctx context.Context) error {
	if err := t.raw.Detach(ctx); err != nil {
		return err
	}
	if err := t.raw.Request(ctx, "tabs.load", Params{"url": "about:blank"}, nil); err != nil {
		return err
	}
	if err := t.Await(ctx, func() bool { return t.raw.URL() == "about:blank" }); err != nil {
		return err
	}
	return t.Attach(ctx)
}

// ForgetUnreached is for a call whose own error says why a request reached no server.
func (t *Tab) ForgetUnreached() { t.raw.ForgetUnreached() }
