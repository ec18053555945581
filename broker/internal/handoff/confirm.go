package handoff

import (
	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/page"
)

// Confirm puts a question to the person in the call's tab, and fails unless they agree. A throwaway browser asks nobody.
func Confirm(c *page.Call, question string) error {
	if c.Browser.Access().Throwaway {
		return nil
	}
	answer, err := page.RunSolo(c, api.Handoff, api.HandoffParams{Message: question})
	if answer.State == page.HandoffDone {
		return nil
	}
	// A yes that comes later would go unheard, so the prompt must not stay.
	latest := page.State[handoff](c.Tab)
	latest.mu.Lock()
	defer latest.mu.Unlock()
	c.Browser.Tell("handoff.end", page.Params{"id": latest.id})
	if err != nil {
		return err
	}
	return fault.New(fault.Timeout, "the person did not answer").WithHint("Tell them to expect a prompt in the tabwire popup, and call again.")
}
