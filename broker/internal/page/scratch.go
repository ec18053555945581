package page

import (
	"context"
	"time"

	"tabwire/auth/fault"
	"tabwire/broker/api"
)

const (
	// settleLimit bounds the wait, once a page has loaded, for the requests that bring its content.
	settleLimit = 2 * time.Second
	closeLimit  = 5 * time.Second
)

// ScratchTab returns the call aimed at a new blank tab, which done closes.
func ScratchTab(c *Call) (scratch *Call, done func(), err error) {
	if err := c.Err(); err != nil {
		return nil, nil, err
	}
	tab, err := c.Session.tabOrError(c.Session.raw.OpenScratch(c, c.Browser.raw))
	if err != nil {
		return nil, nil, err
	}
	return c.On(tab), func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(c), closeLimit)
		defer cancel()
		_ = tab.Close(ctx) // A tab that will not close is the session's, and closes with it.
		c.TakeEffects(tab) // Nobody needs to hear what a tab did that is gone.
	}, nil
}

// Visit loads a URL in the call's tab, and gives the page a moment to fetch its content.
func Visit(c *Call, address string) error {
	arrived, err := Run(c, api.Navigate, api.NavigateParams{URL: address, Arrival: api.Arrival{Brief: true}})
	switch {
	case err != nil:
		return err
	case arrived.Dialog != nil:
		return fault.From(arrived.Dialog.Blocking()).WithHint("Open the page with `navigate`, and answer the dialog.")
	case len(arrived.Downloads) > 0:
		return fault.New(fault.Unsupported, "it is a download, not a page").WithHint("Get it with `navigate`, then `downloads wait`.")
	}
	ctx, cancel := context.WithTimeout(c, settleLimit)
	defer cancel()
	// A page that never goes quiet is read as it stands.
	_ = Poll(ctx, func() (bool, error) {
		inFlight, _ := c.Tab.Activity.Traffic()
		return inFlight == 0, nil
	})
	return nil
}
