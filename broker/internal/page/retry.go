package page

import (
	"context"
	"errors"
	"time"

	"tabwire/auth/fault"
	"tabwire/bridge"
)

const (
	// ActionTimeout is how long an action waits for its target when the caller gave no timeout.
	ActionTimeout = 5 * time.Second

	// Much of what is waited for, such as the end of an animation, sends no event. So a condition is
	// checked again after a gap that starts short and grows to a few frames.
	firstGap   = 4 * time.Millisecond
	longestGap = 50 * time.Millisecond
)

// Retry repeats attempt while it fails for a reason that may pass: the target is missing, hidden,
// disabled, moving or covered, or the page is being replaced. It then returns that last obstacle.
func Retry(c *Call, attempt func() error) error {
	ctx := context.Context(c)
	if c.Request.Timeout == 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(c, ActionTimeout)
		defer cancel()
	}
	var obstacle error
	err := Poll(ctx, func() (bool, error) {
		err := attempt()
		if !mayPass(err) {
			return true, err
		}
		obstacle = err
		return false, nil
	})
	if obstacle != nil && errors.Is(err, context.DeadlineExceeded) {
		return obstacle
	}
	return err
}

func mayPass(err error) bool {
	return errors.Is(err, bridge.ErrDocumentGone) ||
		fault.Is(err, fault.NotFound, fault.NotVisible, fault.Disabled, fault.Unstable, fault.Covered)
}

// Poll checks a condition until it is met, it fails, or ctx ends.
func Poll(ctx context.Context, check func() (met bool, err error)) error {
	for gap := firstGap; ; gap = min(2*gap, longestGap) {
		if met, err := check(); met || err != nil {
			return err
		}
		if err := Pause(ctx, gap); err != nil {
			return err
		}
	}
}

// Pause returns after a time, or with the reason that ctx ended.
func Pause(ctx context.Context, length time.Duration) error {
	timer := time.NewTimer(length)
	defer timer.Stop()
	select {
	case <-timer.C:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
