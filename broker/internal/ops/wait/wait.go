// Package wait waits for conditions on a page, in a call or in the background.
package wait

import (
	"cmp"
	"context"
	"errors"
	"time"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/page"
)

// Handlers lists this domain's operations.
func Handlers() []page.Handler {
	return []page.Handler{
		page.Handle(api.Wait, wait),
		page.Handle(api.Assert, assert),
		page.Handle(api.WatchStart, startWatch),
		page.Handle(api.WatchPoll, pollWatch),
		page.Handle(api.WatchStop, stopWatch),
	}
}

func wait(c *page.Call, p api.WaitParams) (result api.WaitResult, err error) {
	if err := checkGiven(p.Condition); err != nil {
		return result, err
	}
	defer c.Tab.Pin()()
	began := time.Now()
	last, err := untilMet(c, func() (Finding, error) { return Check(c, p.Condition) })
	if _, explained := errors.AsType[*fault.Error](err); fault.Is(err, fault.Timeout) && !explained && last.Unmet != "" {
		return result, fault.New(fault.Timeout, "after %v, %s", time.Since(began).Round(100*time.Millisecond), last.Unmet).
			WithHint("Take a `snapshot` to see the page, or give a longer `timeout`.")
	}
	return api.WaitResult{URL: c.ShownURL(c.Tab.URL()), Target: last.Target, WaitedMS: time.Since(began).Milliseconds()}, err
}

// untilMet repeats look, and returns its last whole finding.
func untilMet(ctx context.Context, look func() (Finding, error)) (last Finding, err error) {
	err = page.Poll(ctx, func() (bool, error) {
		finding, err := look()
		// A look that the deadline cut short may have missed a frame, or what an element shows.
		if err = cmp.Or(err, context.Cause(ctx)); err == nil {
			last = finding
		}
		return finding.Unmet == "", err
	})
	return last, err
}

func checkGiven(condition api.Condition) error {
	if condition.State != "" && condition.Target == "" {
		return fault.New(fault.InvalidParams, "state needs a target")
	}
	if condition == (api.Condition{}) {
		return fault.New(fault.InvalidParams, "there is nothing to wait for").WithHint("Give target, text, gone, url, load or js.")
	}
	return nil
}
