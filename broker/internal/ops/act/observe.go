package act

import (
	"tabwire/broker/api"
	"tabwire/broker/internal/outline"
	"tabwire/broker/internal/page"
	"tabwire/broker/internal/transfer"
)

// observe runs an action and returns its effects, and if asked, how the outline changed.
// Once the action is done nothing here fails: an error would say that it was not.
func observe(c *page.Call, wantDiff bool, action func() error) (effects api.Effects, diff string, err error) {
	if err := transfer.Capture(c); err != nil {
		return effects, "", err
	}
	var baseline outline.Baseline
	if wantDiff {
		if baseline, err = outline.TakeBaseline(c); err != nil {
			return effects, "", err
		}
	}
	before, firstRequest := c.Tab.Progress(), c.Tab.Activity.Requests.Cursor()
	if err := action(); err != nil {
		return effects, "", err
	}
	if wantDiff && page.AwaitRequests(c, firstRequest) {
		_ = page.CatchUp(c) // The diff below fails in the same way, and says so.
	}
	effects = page.Settle(c, before)
	if !wantDiff || effects.Closed || effects.Loading || c.Tab.Dialog() != nil {
		return effects, "", nil
	}
	if diff, err = baseline.Diff(c); err != nil {
		diff = "no diff: " + err.Error()
	}
	return effects, diff, nil
}
