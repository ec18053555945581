package page

import (
	"context"
	"slices"
	"time"

	"tabwire/auth/fault"
	"tabwire/bridge"
	"tabwire/broker/api"
	"tabwire/broker/internal/activity"
)

const (
	// requestTimeout is how long a navigation or a new tab that the page asked for may take to begin.
	// Chrome says nothing when it is cancelled or blocked.
	requestTimeout = 1500 * time.Millisecond
	// replyMargin is kept back from a deadline, so that an action that was done is reported as done.
	replyMargin = 100 * time.Millisecond
	// LoadTimeout is how long a slow request may hold up a call that wants the page as it will be.
	LoadTimeout = 3 * time.Second
	// bodyTimeout is how long after its headers a response may go on before it is taken for a stream.
	bodyTimeout = 250 * time.Millisecond
	// IdleWindow is how long the network must be quiet to count as idle.
	IdleWindow = 500 * time.Millisecond
)

// Settle waits for a navigation, tab or download that an action has set going, and reports whether a page is still loading.
// With nothing going it returns at once. The page must have answered a command since the action: its events come before that.
func Settle(c *Call, before Progress) (loading bool) {
	tab := c.Tab
	ctx, cancel := context.WithTimeout(c, requestTimeout)
	_ = tab.Await(ctx, func() bool {
		return blocked(tab) || tab.BeganDownload(before) || (time.Since(tab.Progress().Requested) > requestTimeout && !tab.raw.AwaitsPopup())
	})
	cancel()

	arrived := func() bool {
		now := tab.Progress()
		started := now.Underway && !before.Underway
		return blocked(tab) || tab.BeganDownload(before) || (!started && (now.Documents == before.Documents || now.Load >= bridge.LoadInteractive))
	}
	ctx, cancel = ShortOfDeadline(c, api.MaxTimeout)
	defer cancel()
	return tab.Await(ctx, arrived) != nil && !tab.Closed()
}

// AwaitStage waits until the main frame's document has reached a stage. For "", it reports whether
// the page was still loading when time ran out. A dialog ends the wait, and is not an error.
func AwaitStage(c *Call, until string) (stillLoading bool, err error) {
	tab := c.Tab
	reached := func(load bridge.Load) func() bool {
		return func() bool {
			now := tab.Progress()
			return blocked(tab) || (!now.Underway && now.Load >= load)
		}
	}
	switch until {
	case api.UntilCommit:
	case api.UntilInteractive:
		err = tab.Await(c, reached(bridge.LoadInteractive))
	case api.UntilLoad, api.UntilIdle:
		if err = tab.Activity.RequireRequests(); err != nil && until == api.UntilIdle {
			break
		}
		if err = tab.Await(c, reached(bridge.LoadComplete)); err == nil && until == api.UntilIdle {
			err = Poll(c, func() (bool, error) { return blocked(tab) || IsIdle(tab), nil })
		}
	default:
		if err = tab.Await(c, reached(bridge.LoadInteractive)); err == nil {
			ctx, cancel := ShortOfDeadline(c, LoadTimeout)
			defer cancel()
			stillLoading = tab.Await(ctx, reached(bridge.LoadComplete)) != nil
		}
	}
	if err == nil && tab.Crashed() {
		err = fault.New(fault.TabCrashed, "the tab crashed while it loaded")
	}
	return stillLoading, err
}

// AwaitRequests waits up to a limit for the fetches that the page began after a cursor of its request log, whose
// replies are likely to change it. It reports whether there were any. Leaving the page ends the wait.
func AwaitRequests(c *Call, cursor int, limit time.Duration) (waited bool) {
	tab := c.Tab
	anyOpen := func(answered bool) bool {
		return !blocked(tab) && !tab.Progress().Underway && slices.ContainsFunc(tab.Activity.Requests.Since(cursor).Entries, func(r activity.Request) bool {
			return !r.Done && !r.Abandoned && (r.Status != 0) == answered && (r.IsFetch() || r.Type == "script")
		})
	}
	if !anyOpen(false) && !anyOpen(true) {
		return false
	}
	ctx, cancel := ShortOfDeadline(c, limit)
	defer cancel()
	_ = tab.Await(ctx, func() bool { return !anyOpen(false) }) // A long poll never ends.
	ctx, cancel = context.WithTimeout(ctx, bodyTimeout)
	defer cancel()
	_ = tab.Await(ctx, func() bool { return !anyOpen(true) })
	return true
}

// IsIdle reports whether the tab has had no request in flight for IdleWindow.
func IsIdle(tab *Tab) bool {
	inFlight, last := tab.Activity.Traffic()
	return inFlight == 0 && time.Since(last) >= IdleWindow
}

func blocked(tab *Tab) bool { return tab.raw.Dialog() != nil || tab.Crashed() || !tab.Attached() }

// ShortOfDeadline ends after a limit, or sooner if the call could otherwise not answer in time.
func ShortOfDeadline(c *Call, limit time.Duration) (context.Context, context.CancelFunc) {
	deadline, _ := c.Deadline()
	return context.WithTimeout(c, min(limit, time.Until(deadline)-replyMargin))
}
