package client

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/tunnel"
	"tabwire/tunnel/carrier"
)

// Attachment is a place for this home's broker to reach out to.
type Attachment struct {
	// Owner may be empty if the target suggests a name.
	Owner  string
	Target carrier.Target
	Terms  api.TokenTerms
	// Setup is stored with the attachment, and applied each time that it connects.
	Setup api.SetupChange
}

// Attach returns once the target is connected. The broker keeps it so from then on.
func (c *Client) Attach(ctx context.Context, attachment Attachment) (api.AttachResult, error) {
	conn, err := c.requestAttach(ctx, attachment, false, true)
	if err != nil {
		return api.AttachResult{}, err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	for {
		event, err := nextFromBroker[api.AttachEvent](ctx, conn)
		if err != nil {
			return api.AttachResult{}, err
		}
		if event.Attached != nil {
			return *event.Attached, nil
		}
		c.reportInstall(event.Sent, event.Size)
	}
}

// AttachForeground runs the carrier in this process, where it can prompt, until ctx ends or trying again
// cannot help. It calls up each time the tunnel comes up, and down each time it has dropped.
func (c *Client) AttachForeground(ctx context.Context, attachment Attachment, up func(api.AttachResult), down func(*fault.Error)) error {
	var backoff tunnel.Backoff
	for first := true; ; first = false {
		var since time.Time
		reason := fault.From(c.carryOnce(ctx, attachment, first, func(result api.AttachResult) {
			since, attachment.Owner, attachment.Terms = time.Now(), result.Owner, api.TokenTerms{}
			up(result)
		}))
		switch {
		case ctx.Err() != nil:
			return nil
		case !reason.Retry || (first && since.IsZero()):
			return reason
		case !since.IsZero():
			down(reason)
			backoff.Lasted(since)
		}
		if !backoff.Wait(ctx, nil) {
			return nil
		}
	}
}

// carryOnce always returns an error: why the tunnel ended, or never began.
func (c *Client) carryOnce(ctx context.Context, attachment Attachment, start bool, up func(api.AttachResult)) error {
	executable, err := c.executable()
	if err != nil && attachment.Target.Binary == "" {
		return fault.From(err).Within("cannot attach %s", attachment.Target)
	}
	control, err := c.requestAttach(ctx, attachment, true, start)
	if err != nil {
		return err
	}
	defer control.Close()
	defer context.AfterFunc(ctx, func() { _ = control.Close() })()
	event, err := nextFromBroker[api.AttachEvent](ctx, control)
	if err != nil {
		return err
	}
	setup := *cmp.Or(event.Setup, &api.Setup{})
	stdio, far, err := carrier.Open(ctx, attachment.Target, carrier.Options{
		Mode: carrier.Foreground, Progress: c.reportInstall, Executable: executable, Setup: setup.Args(),
	})
	if err != nil {
		return fault.From(err).Within("cannot attach %s", attachment.Target)
	}
	defer stdio.Close()
	handed, _, err := c.openTo(ctx, ownBroker, api.Open{Kind: api.StreamCarrier, Carrier: event.Ticket}, false)
	if err != nil {
		return err
	}
	defer handed.Close()
	go tunnel.Splice(handed, stdio) // It ends with the two, which are closed on return.
	for {
		if event, err = nextFromBroker[api.AttachEvent](ctx, control); err != nil {
			return err
		}
		if result := event.Attached; result != nil {
			result.Platform, result.Installed, result.PathLine = far.Platform, far.Installed, far.PathLine
			result.Setup = setup.Outcome(far.Setup)
			up(*result)
		}
	}
}

func (c *Client) requestAttach(ctx context.Context, attachment Attachment, foreground, start bool) (*tunnel.Conn, error) {
	target, err := json.Marshal(attachment.Target)
	if err != nil {
		return nil, err
	}
	conn, _, err := c.openTo(ctx, ownBroker, api.Open{Kind: api.StreamAttach}, start)
	if err != nil {
		return nil, err
	}
	// If this fails, so does the first read.
	_ = conn.Send(tunnel.FrameMessage, api.AttachRequest{
		Owner: attachment.Owner, Target: target, Foreground: foreground, SetupChange: attachment.Setup, TokenTerms: attachment.Terms,
	})
	return conn, nil
}

// nextFromBroker needs no deadline of its own: the broker bounds each step of attaching.
func nextFromBroker[Event any](ctx context.Context, conn *tunnel.Conn) (Event, error) {
	var event Event
	err := conn.Receive(tunnel.FrameMessage, &event)
	if ctx.Err() != nil {
		return event, fault.From(ctx.Err())
	}
	if isBreak(err) {
		return event, fault.New(fault.NotConnected, "the broker stopped")
	}
	return event, err
}

func (c *Client) reportInstall(sent, size int64) {
	if c.options.Progress != nil {
		c.options.Progress(Progress{Name: "tabwire", Sending: true, Done: sent, Total: size})
	}
}
