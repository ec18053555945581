// Package navigate loads pages and moves through a tab's history.
package navigate

import (
	"context"
	"errors"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/page"
	"tabwire/broker/internal/transfer"
)

// aborted is how a navigation ends whose response was taken as a download.
const aborted = "net::ERR_ABORTED"

// Handlers lists this domain's operations.
func Handlers() []page.Handler {
	return []page.Handler{
		page.Handle(api.Navigate, navigate),
		page.Handle(api.Reload, reload),
		page.Handle(api.Back, func(c *page.Call, p api.Arrival) (api.PageResult, error) { return travel(c, -1, p) }),
		page.Handle(api.GoForward, func(c *page.Call, p api.Arrival) (api.PageResult, error) { return travel(c, 1, p) }),
	}
}

func navigate(c *page.Call, p api.NavigateParams) (api.PageResult, error) {
	url, err := api.CompleteURL(p.URL)
	if err != nil {
		return api.PageResult{}, err
	}
	if _, err := prepare(c); err != nil {
		return api.PageResult{}, err
	}
	return load(c, url, p.Arrival)
}

func load(c *page.Call, url string, arrival api.Arrival) (api.PageResult, error) {
	if err := transfer.Capture(c); err != nil {
		return api.PageResult{}, err
	}
	before, isDownload := c.Tab.Progress(), transfer.WatchNavigation(c, url)
	// For a download, Chrome answers only when all of it has been read.
	ctx, cancel := context.WithCancel(c)
	defer cancel()
	go func() {
		_ = c.Tab.Await(ctx, isDownload)
		cancel()
	}()
	started, err := c.Tab.Navigate(ctx, url)
	if started.IsDownload || isDownload() || (started.ErrorText == aborted && c.Tab.BeganDownload(before)) {
		return api.PageResult{Tab: c.Tab.ID, URL: c.ShownURL(c.Tab.URL()), Effects: c.TakeEffects(c.Tab)}, nil
	}
	if refusal, ok := errors.AsType[*page.ChromeError](err); ok {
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

func reload(c *page.Call, p api.ReloadParams) (api.PageResult, error) {
	url := c.Tab.URL()
	blanked, err := prepare(c)
	if err != nil {
		return api.PageResult{}, err
	}
	if blanked {
		return load(c, url, p.Arrival)
	}
	return move(c, p.Arrival, func() error { return c.Tab.Reload(c, p.Hard) })
}

func travel(c *page.Call, step int, arrival api.Arrival) (api.PageResult, error) {
	if err := reach(c); err != nil {
		return api.PageResult{}, err
	}
	return move(c, arrival, func() error { return c.Tab.Travel(c, step) })
}

// move runs a command that starts a navigation, and answers before it is known how that ends.
func move(c *page.Call, arrival api.Arrival, start func() error) (api.PageResult, error) {
	before := c.Tab.Progress()
	if err := start(); err != nil && !fault.Is(err, fault.DialogOpen) {
		return api.PageResult{}, err
	}
	return arrive(c, before, arrival)
}

// prepare gets the debugger onto the tab. Where its page does not allow that, it first loads a blank one.
func prepare(c *page.Call) (blanked bool, err error) {
	err = reach(c)
	if !fault.Is(err, fault.TabCrashed, fault.TabUnresponsive, fault.PageRestricted, fault.ForeignFrame) {
		return false, err
	}
	return true, c.Tab.LoadBlank(c)
}

// reach attaches, and fails on a page that would never let itself be left.
func reach(c *page.Call) error {
	tab := c.Tab
	if dialog := tab.Dialog(); dialog != nil {
		return dialog.Blocking()
	}
	if tab.Crashed() {
		return fault.New(fault.TabCrashed, "the tab has crashed")
	}
	if err := tab.AttachUnlessHung(c); err != nil || tab.Progress().Underway {
		return err
	}
	if !tab.Answers(c, page.HungAfter) && c.Err() == nil {
		return page.ErrHung()
	}
	return nil
}

// giveUp stops a navigation whose server never answered, which would otherwise hold back every later command.
func giveUp(c *page.Call, err error) error {
	if root, rootErr := c.Tab.Root(); rootErr == nil && c.Err() != nil && c.Tab.Progress().Underway {
		root.Post("Page.stopLoading", nil)
	}
	return err
}

func errFailed(c *page.Call, before page.Progress, url, reason string) error {
	// The error page that follows is part of this failure, and no news for a later result.
	ctx, cancel := context.WithTimeout(c, page.ActionTimeout)
	defer cancel()
	_ = c.Tab.Await(ctx, func() bool { now := c.Tab.Progress(); return now.Commits > before.Commits || !now.Underway })
	c.TakeEffects(c.Tab)
	if err := errUnreached(c); err != nil {
		return err
	}
	if err := c.Tab.Permit(); err != nil && c.Tab.Progress().Commits > before.Commits {
		return err
	}
	if request, found := c.Tab.Activity.Document(); found && request.Status != 0 && request.Done {
		return fault.New(fault.NavigationFailed, "cannot load %s: HTTP %d, %s", api.ShortURL(url), request.Status, reason)
	}
	return fault.New(fault.NavigationFailed, "cannot load %s: %s", api.ShortURL(url), reason)
}
