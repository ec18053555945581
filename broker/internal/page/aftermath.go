package page

import (
	"context"
	"errors"
	"time"

	"tabwire/auth/fault"
	"tabwire/bridge"
)

// errLeft ends a wait for a page that is being left. Chrome holds commands back until the next one arrives.
var errLeft = errors.New("the page is being left")

// CutShort reports whether err only says that input had an effect which ended the page's answers.
func CutShort(c *Call, err error) bool {
	return errors.Is(err, errLeft) || errors.Is(err, bridge.ErrDocumentGone) || fault.Is(err, fault.DialogOpen, fault.TabNotFound) ||
		(errors.Is(err, bridge.ErrDetached) && closes(c))
}

// closes tells a detach that is the start of the tab's closing from any other.
func closes(c *Call) bool {
	states, err := c.Browser.raw.TabStates(c, c.Caller.ID)
	for _, state := range states {
		if state.Tab == c.Tab.raw.Tab {
			return false
		}
	}
	return err == nil && c.Tab.Await(c, c.Tab.Closed) == nil
}

// CatchUp returns once the tab's page has told of everything that it has done so far.
func CatchUp(c *Call) error {
	ctx, stop := UntilLeft(c)
	defer stop()
	err := c.Tab.raw.Send(ctx, "Runtime.evaluate", bridge.Params{"expression": "0"}, nil)
	if _, refused := errors.AsType[*bridge.ChromeError](err); refused || CutShort(c, err) {
		return nil
	}
	return err
}

// UntilLeft ends when the main frame starts for another page.
func UntilLeft(c *Call) (ctx context.Context, stop func()) {
	ctx, cancel := context.WithCancelCause(c)
	check := func(string) {
		if c.Tab.Progress().Underway {
			cancel(errLeft)
		}
	}
	stopListening := c.Tab.OnEvent(check)
	check("")
	return ctx, func() {
		stopListening()
		cancel(nil)
	}
}

// Answers reports whether the page answers in time. One that runs a script without end does not.
func (t *Tab) Answers(ctx context.Context, within time.Duration) bool {
	probe, cancel := context.WithTimeout(ctx, within)
	defer cancel()
	return !errors.Is(t.raw.Send(probe, "Runtime.evaluate", Params{"expression": "0"}, nil), context.DeadlineExceeded) || ctx.Err() != nil
}
