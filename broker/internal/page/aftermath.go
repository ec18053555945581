package page

import (
	"context"
	"errors"

	"tabwire/auth/fault"
	"tabwire/bridge"
	"tabwire/broker/internal/session"
)

// errLeft ends a wait for a page that is being left. Chrome holds commands back until the next one arrives.
var errLeft = errors.New("the page is being left")

// CutShort reports whether err only says that input had an effect which ended the page's answers.
func CutShort(c *session.Call, err error) bool {
	return errors.Is(err, errLeft) || errors.Is(err, bridge.ErrDocumentGone) || fault.Is(err, fault.DialogOpen, fault.TabNotFound) ||
		(errors.Is(err, bridge.ErrDetached) && closes(c))
}

// closes tells a detach that is the start of the tab's closing from any other.
func closes(c *session.Call) bool {
	states, err := c.Browser.TabStates(c, c.Caller.ID)
	for _, state := range states {
		if state.Tab == c.Tab.Tab {
			return false
		}
	}
	return err == nil && c.Tab.Await(c, c.Tab.Closed) == nil
}

// CatchUp returns once the tab's page has told of everything that it has done so far.
func CatchUp(c *session.Call) error {
	ctx, stop := UntilLeft(c)
	defer stop()
	err := c.Tab.Send(ctx, "Runtime.evaluate", bridge.Params{"expression": "0"}, nil)
	if _, refused := errors.AsType[*bridge.ChromeError](err); refused || CutShort(c, err) {
		return nil
	}
	return err
}

// UntilLeft ends when the main frame starts for another page.
func UntilLeft(c *session.Call) (ctx context.Context, stop func()) {
	ctx, cancel := context.WithCancelCause(c)
	check := func(bridge.Event) {
		if c.Tab.Progress().Underway {
			cancel(errLeft)
		}
	}
	stopListening := c.Tab.Listen(check)
	check(bridge.Event{})
	return ctx, func() {
		stopListening()
		cancel(nil)
	}
}
