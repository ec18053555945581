package runner

import (
	"errors"

	"tabwire/auth/fault"
	"tabwire/bridge"
	"tabwire/broker/api"
	"tabwire/broker/internal/page"
	"tabwire/broker/internal/session"
)

// maxRereads is how often a call that changes nothing starts again because its page did.
const maxRereads = 3

// runOnTab waits for the tab's turn, makes its page ready, and runs the handler.
func (r *Runner) runOnTab(c *session.Call, handler session.Handler) (api.Result, error) {
	op, run := c.Request.Op, handler.Run
	if r.config.Observe != nil {
		run = func(c *session.Call) (api.Result, error) { return r.config.Observe(c, handler.Run) }
	}
	if !op.Unqueued && !sharesTurn(c) {
		done, err := c.Tab.TakeTurn(c)
		if err != nil {
			return nil, err
		}
		defer done()
		c.HasTurn = true
	}
	if op.Changes {
		c.Tab.Activity.MarkAction()
	}
	for attempt := 0; ; attempt++ {
		if op.Needs == api.NeedsPage {
			if err := readyPage(c); err != nil {
				return nil, err
			}
		} else if !page.WorksOnForbiddenPage(op) {
			if err := c.Permit(c.Tab.URL()); err != nil {
				return nil, err
			}
		}
		if !op.Unqueued && r.config.PrepareTab != nil {
			r.config.PrepareTab(c)
		}
		endApproval, err := r.approve(c)
		var result api.Result
		if err == nil {
			result, err = run(c)
		}
		endApproval()
		lostPage := errors.Is(err, bridge.ErrDocumentGone) || errors.Is(err, bridge.ErrDetached)
		switch {
		case lostPage && !op.Changes && attempt < maxRereads && c.Err() == nil:
		case errors.Is(err, bridge.ErrDetached):
			// Attaching again tells why, if the cause is still there.
			if cause := readyPage(c); cause != nil {
				return nil, cause
			}
			return nil, fault.New(fault.OutcomeUnknown, "Chrome detached from the tab during %s", op.Name)
		case errors.Is(err, bridge.ErrDisconnected) && op.Changes:
			return result, fault.New(fault.OutcomeUnknown, "the browser disconnected during %s", op.Name)
		default:
			return result, err
		}
	}
}

func sharesTurn(c *session.Call) bool {
	for outer := c.Parent; outer != nil; outer = outer.Parent {
		if outer.HasTurn && outer.Tab == c.Tab {
			return true
		}
	}
	return false
}

// readyPage checks the live URL both before and after attaching: only an attached tab's is sure to be current.
func readyPage(c *session.Call) error {
	tab := c.Tab
	if err := c.Permit(tab.URL()); err != nil {
		return err
	}
	if dialog := tab.Dialog(); dialog != nil {
		return c.ShownDialog(dialog).Blocking()
	}
	if tab.Crashed() {
		return fault.New(fault.TabCrashed, "the tab has crashed")
	}
	if err := tab.Attach(c); err != nil {
		return err
	}
	return c.Permit(tab.URL())
}
