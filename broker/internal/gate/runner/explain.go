package runner

import (
	"context"
	"errors"
	"fmt"
	"time"

	"tabwire/broker/internal/gate"

	"tabwire/auth/fault"
	"tabwire/bridge"
	"tabwire/broker/api"
	"tabwire/broker/internal/session"
)

// probeTimeout is how long a page gets, after a call has timed out, to show that it is alive.
const probeTimeout = 300 * time.Millisecond

// timeout is the cause of a call's context when its own deadline passes.
type timeout struct {
	op    string
	limit time.Duration
}

func (t *timeout) Error() string { return fmt.Sprintf("%s did not finish within %v", t.op, t.limit) }

func (t *timeout) Unwrap() error { return context.DeadlineExceeded }

// explain turns what a handler ran into, when its call was cut short, into the reason for that.
func explain(c *session.Call, err error) error {
	if err == nil {
		return nil
	}
	if c.Tab != nil && c.Tab.TakenBack() != nil {
		return c.Tab.TakenBack()
	}
	cause := context.Cause(c)
	if fault.Is(cause, fault.Paused, fault.AccessDenied) {
		return cause
	}
	// The end of the session, or of the debugger's hold on the tab, may reach the handler before its reason does.
	if c.Browser != nil && !errors.Is(err, gate.ErrUngranted) {
		if stopped := barred(c, c.Browser.Access()); stopped != nil {
			return stopped
		}
	}
	if fault.Is(err, fault.DialogOpen) && c.Tab != nil {
		if dialog := c.Tab.Dialog(); dialog != nil {
			c.TakeEffects(c.Tab) // This error is the dialog's report.
			return c.ShownDialog(dialog).Blocking()
		}
	}
	if _, explained := errors.AsType[*fault.Error](err); explained || cause == nil {
		return err
	}
	if !errors.Is(cause, context.DeadlineExceeded) {
		return cause
	}
	if c.Tab != nil && c.Request.Op.Needs == api.NeedsPage && !answers(c) {
		if c.Tab.Progress().Underway {
			return fault.New(fault.Timeout, "%w: the tab is still waiting for its next page", cause)
		}
		return fault.New(fault.TabUnresponsive, "%w: the page does not answer, as when a script runs without end", cause)
	}
	return fault.New(fault.Timeout, "%w", cause)
}

func answers(c *session.Call) bool {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(c), probeTimeout)
	defer cancel()
	return !errors.Is(c.Tab.Send(ctx, "Runtime.evaluate", bridge.Params{"expression": "0"}, nil), context.DeadlineExceeded)
}
