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
	// loadTimeout is how long past DOMContentLoaded a slow image or tracker may hold up a navigation.
	loadTimeout = 3 * time.Second
	// IdleWindow is how long the network must be quiet to count as idle.
	IdleWindow = 500 * time.Millisecond
)

// Settle waits for what an action has set going, and returns its effects. With nothing going it
// returns at once. The page must have answered a command since the action: its events come before that.
func Settle(c *Call, before Progress) api.Effects {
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
	ctx, cancel = shortOfDeadline(c)
	defer cancel()
	loading := tab.Await(ctx, arrived) != nil && !tab.Closed()
	effects := c.TakeEffects(tab)
	effects.Loading = loading
	return effects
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
		if err = tab.Await(c, reached(bridge.LoadComplete)); err == nil && until == api.UntilIdle {
			err = Poll(c, func() (bool, error) { return blocked(tab) || IsIdle(tab), nil })
		}
	default:
		if err = tab.Await(c, reached(bridge.LoadInteractive)); err == nil {
			ctx, cancel := shortOfDeadline(c)
			defer cancel()
			ctx, cancel = context.WithTimeout(ctx, loadTimeout)
			defer cancel()
			stillLoading = tab.Await(ctx, reached(bridge.LoadComplete)) != nil
		}
	}
	if err == nil && tab.Crashed() {
		err = fault.New(fault.TabCrashed, "the tab crashed while it loaded")
	}
	return stillLoading, err
}

// AwaitRequests waits for the fetches that the page began after a cursor of its request log, whose
// replies are likely to change it. It reports whether there were any to wait for.
func AwaitRequests(c *Call, cursor int) (waited bool) {
	pending := func() bool {
		return slices.ContainsFunc(c.Tab.Activity.Requests.Since(cursor).Entries, func(r activity.Request) bool {
			return !r.Done && (r.Type == "fetch" || r.Type == "xhr" || r.Type == "script")
		})
	}
	if !pending() {
		return false
	}
	ctx, cancel := shortOfDeadline(c)
	defer cancel()
	ctx, cancel = context.WithTimeout(ctx, loadTimeout)
	defer cancel()
	_ = c.Tab.Await(ctx, func() bool { return blocked(c.Tab) || !pending() }) // A long poll never ends.
	return true
}

// IsIdle reports whether the tab has had no request in flight for IdleWindow.
func IsIdle(tab *Tab) bool {
	inFlight, last := tab.Activity.Traffic()
	return inFlight == 0 && time.Since(last) >= IdleWindow
}

func blocked(tab *Tab) bool { return tab.raw.Dialog() != nil || tab.Crashed() || !tab.Attached() }

func shortOfDeadline(c *Call) (context.Context, context.CancelFunc) {
	deadline, _ := c.Deadline()
	return context.WithDeadline(c, deadline.Add(-replyMargin))
}
