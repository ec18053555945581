package client

import (
	"context"
	"time"

	"tabwire/auth/fault"
	"tabwire/auth/home"
	"tabwire/broker/api"
	"tabwire/tunnel"
)

// CDPURL asks this machine's daemon for a URL that CDP clients can connect to. release ends one that is held,
// and returns once its trace is whole.
func (c *Client) CDPURL(ctx context.Context, request api.CDPURLRequest) (url api.CDPURL, release func(), err error) {
	request.Session, request.Browser = c.options.Session, c.options.Browser
	if request.Dir, err = c.absolute("."); err == nil && request.Trace != "" {
		request.Trace, err = c.absolute(request.Trace)
	}
	if err != nil {
		return url, nil, err
	}
	conn, _, err := c.Open(ctx, api.Open{Kind: api.StreamCDPURL})
	if err != nil {
		return url, nil, err
	}
	release = func() {
		_ = conn.CloseWrite()
		_ = conn.SetReadDeadline(time.Now().Add(readyTimeout))
		_, _, _ = conn.Peek()
		_ = conn.Close()
	}
	if err = conn.Send(tunnel.FrameMessage, request); err == nil {
		err = conn.ReceiveWithin(readyTimeout, tunnel.FrameMessage, &url)
	}
	if isBreak(err) {
		err = fault.New(fault.NotConnected, "the daemon did not answer: %v", err)
	} else if err == nil && request.Isolated && !url.Isolated {
		err = fault.New(fault.VersionMismatch, "this machine's daemon is too old for an isolated browser").WithHint("Run `tabwire stop`, and try again.")
	}
	if err != nil {
		_ = conn.Close()
		return url, nil, err
	}
	return url, release, nil
}

// Offer lets the link dial the port of a destination that is served on this machine, and returns that port.
// For any other destination it returns 0.
func (c *Client) Offer(ctx context.Context, destination string) int {
	port, served := servedHere(ctx, destination)
	if !served {
		return 0
	}
	to, err := c.resolve(false)
	if err != nil || to.daemon != home.Link {
		return 0
	}
	conn, _, err := c.openTo(ctx, to, api.Open{Kind: api.StreamPing, Offer: []int{port}}, false)
	if err != nil {
		return 0
	}
	_ = conn.Close()
	return port
}
