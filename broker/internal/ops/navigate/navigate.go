// Package navigate loads pages and moves through a tab's history.
package navigate

import (
	"context"
	"errors"
	"time"

	"tabwire/auth/fault"
	"tabwire/bridge"
	"tabwire/broker/api"
	"tabwire/broker/internal/page"
	"tabwire/broker/internal/session"
	"tabwire/broker/internal/transfer"
)

// hungAfter is how long a page that is about to be left may be silent before it is left by way of a blank one.
const hungAfter = 2 * time.Second

// Handlers lists this domain's operations.
func Handlers() []session.Handler {
	return []session.Handler{
		session.Handle(api.Navigate, navigate),
		session.Handle(api.Reload, reload),
		session.Handle(api.Back, func(c *session.Call, p api.Arrival) (api.PageResult, error) { return travel(c, -1, p) }),
		session.Handle(api.GoForward, func(c *session.Call, p api.Arrival) (api.PageResult, error) { return travel(c, 1, p) }),
	}
}

func navigate(c *session.Call, p api.NavigateParams) (api.PageResult, error) {
	url, err := api.CompleteURL(p.URL)
	if err != nil {
		return api.PageResult{}, err
	}
	if _, err := prepare(c); err != nil {
		return api.PageResult{}, err
	}
	return load(c, url, p.Arrival)
}

func load(c *session.Call, url string, arrival api.Arrival) (api.PageResult, error) {
	if err := transfer.Capture(c); err != nil {
		return api.PageResult{}, err
	}
	before := c.Tab.Progress()
	var started struct {
		ErrorText  string
		IsDownload bool
	}
	// For a download, Chrome answers only when all of it has been read.
	ctx, cancel := context.WithCancel(c)
	defer cancel()
	go func() {
		_ = c.Tab.Await(ctx, func() bool { return c.Tab.BeganDownload(before) })
		cancel()
	}()
	err := c.Tab.Send(ctx, "Page.navigate", bridge.Params{"url": url}, &started)
	if started.IsDownload || c.Tab.BeganDownload(before) {
		return api.PageResult{Tab: c.Tab.ID, URL: c.ShownURL(c.Tab.URL()), Effects: c.TakeEffects(c.Tab)}, nil
	}
	if refusal, ok := errors.AsType[*bridge.ChromeError](err); ok {
		return api.PageResult{}, fault.New(fault.NavigationFailed, "cannot load %s: %s", api.ShortURL(url), refusal.Message)
	}
	if err != nil && !fault.Is(err, fault.DialogOpen) {
		return api.PageResult{}, giveUp(c, err)
	}
	if started.ErrorText != "" {
		return api.PageResult{}, errFailed(c, before, url, started.ErrorText)
	}
	return arrive(c, before, arrival)
}

func reload(c *session.Call, p api.ReloadParams) (api.PageResult, error) {
	url := c.Tab.URL()
	if err := c.Permit(url); err != nil {
		return api.PageResult{}, err
	}
	blanked, err := prepare(c)
	if err != nil {
		return api.PageResult{}, err
	}
	if blanked {
		return load(c, url, p.Arrival)
	}
	return move(c, "Page.reload", bridge.Params{"ignoreCache": p.Hard}, p.Arrival)
}

func travel(c *session.Call, step int, arrival api.Arrival) (api.PageResult, error) {
	if err := reach(c); err != nil {
		return api.PageResult{}, err
	}
	var history struct {
		CurrentIndex int
		Entries      []struct {
			ID  int
			URL string
		}
	}
	if err := c.Tab.Send(c, "Page.getNavigationHistory", nil, &history); err != nil {
		return api.PageResult{}, err
	}
	to := history.CurrentIndex + step
	// The blank page that a tab is opened on is no page to go back to.
	if to < 0 || to >= len(history.Entries) || (to == 0 && history.Entries[0].URL == "about:blank") {
		return api.PageResult{}, fault.New(fault.NotFound, "the tab's history has no page that way").WithHint("Use `navigate`.")
	}
	if err := c.Permit(history.Entries[to].URL); err != nil {
		return api.PageResult{}, err
	}
	return move(c, "Page.navigateToHistoryEntry", bridge.Params{"entryId": history.Entries[to].ID}, arrival)
}

// move runs a command that starts a navigation, and answers before it is known how that ends.
func move(c *session.Call, method string, params bridge.Params, arrival api.Arrival) (api.PageResult, error) {
	before := c.Tab.Progress()
	if err := c.Tab.Send(c, method, params, nil); err != nil && !fault.Is(err, fault.DialogOpen) {
		return api.PageResult{}, err
	}
	return arrive(c, before, arrival)
}

// prepare gets the debugger onto the tab. Where its page does not allow that, it first loads a blank one.
func prepare(c *session.Call) (blanked bool, err error) {
	err = reach(c)
	if !fault.Is(err, fault.TabCrashed, fault.TabUnresponsive, fault.PageRestricted, fault.ForeignFrame) {
		return false, err
	}
	tab := c.Tab
	if err := tab.Detach(c); err != nil {
		return false, err
	}
	if err := tab.Request(c, "tabs.load", bridge.Params{"url": "about:blank"}, nil); err != nil {
		return false, err
	}
	if err := tab.Await(c, func() bool { return tab.URL() == "about:blank" }); err != nil {
		return false, err
	}
	return true, tab.Attach(c)
}

// reach attaches, and fails on a page that would never let itself be left.
func reach(c *session.Call) error {
	tab := c.Tab
	if dialog := tab.Dialog(); dialog != nil {
		return c.ShownDialog(dialog).Blocking()
	}
	if tab.Crashed() {
		return fault.New(fault.TabCrashed, "the tab has crashed")
	}
	if err := tab.Attach(c); err != nil || tab.Progress().Underway {
		return err
	}
	probe, cancel := context.WithTimeout(c, hungAfter)
	defer cancel()
	err := tab.Send(probe, "Runtime.evaluate", bridge.Params{"expression": "0"}, nil)
	if errors.Is(err, context.DeadlineExceeded) && c.Err() == nil {
		return fault.New(fault.TabUnresponsive, "the page does not answer, as when a script runs without end")
	}
	return nil
}

// giveUp stops a navigation whose server never answered, which would otherwise hold back every later command.
func giveUp(c *session.Call, err error) error {
	if root, rootErr := c.Tab.Root(); rootErr == nil && c.Err() != nil && c.Tab.Progress().Underway {
		root.Post("Page.stopLoading", nil)
	}
	return err
}

func errFailed(c *session.Call, before session.Progress, url, reason string) error {
	// The error page that follows is part of this failure, and no news for a later result.
	ctx, cancel := context.WithTimeout(c, page.Patience)
	defer cancel()
	_ = c.Tab.Await(ctx, func() bool { now := c.Tab.Progress(); return now.Commits > before.Commits || !now.Underway })
	c.TakeEffects(c.Tab)
	if err := errUnreached(c); err != nil {
		return err
	}
	if err := c.Permit(c.Tab.URL()); err != nil && c.Tab.Progress().Commits > before.Commits {
		return err
	}
	if request, found := lastDocument(c); found && request.Status != 0 && request.Done {
		return fault.New(fault.NavigationFailed, "cannot load %s: HTTP %d, %s", api.ShortURL(url), request.Status, reason)
	}
	return fault.New(fault.NavigationFailed, "cannot load %s: %s", api.ShortURL(url), reason)
}
