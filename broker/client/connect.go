package client

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"net"
	"os"
	"time"

	"tabwire/auth"
	"tabwire/auth/fault"
	"tabwire/auth/home"
	"tabwire/broker/api"
	"tabwire/tunnel"
)

// readyTimeout covers a link that must first finish a handshake with its broker.
const readyTimeout = tunnel.HandshakeTimeout + 5*time.Second

// errRetiring is a break after which the next attempt starts this release's daemon.
var errRetiring = errors.New("it is making way for a newer tabwire")

// destination is the daemon to connect to, and what to tell it.
type destination struct {
	daemon home.Daemon
	broker string
	token  string
}

var ownBroker = destination{daemon: home.Broker, broker: auth.LocalOwner}

func viaLink(remote auth.Remote) destination {
	return destination{daemon: home.Link, broker: remote.Name, token: remote.Token}
}

func (d destination) route() api.Route {
	return api.Route{Link: d.daemon == home.Link, Broker: d.broker}
}

// resolve reads the home anew each time, because a join or an attachment may replace a token at any moment.
func (c *Client) resolve(admin bool) (destination, error) {
	c.mu.Lock()
	name := cmp.Or(c.options.Broker, c.pinned)
	c.mu.Unlock()
	if name == auth.LocalOwner {
		return ownBroker, nil
	}
	joined, err := auth.LoadJoined(c.options.Home)
	if err != nil {
		return destination{}, err
	}
	if name = cmp.Or(name, joined.Default); name == "" {
		return ownBroker, nil
	}
	if admin && c.options.Broker == "" {
		if token, err := auth.LocalToken(c.options.Home); token != "" || fault.Is(err, fault.InvalidFile) {
			return ownBroker, nil
		}
	}
	remote, err := joined.Find(name)
	if err == nil {
		err = remote.Check()
	}
	return viaLink(remote), err
}

// dial connects to the destination's daemon, and queues the stream's first frame.
func (c *Client) dial(ctx context.Context, to destination, open api.Open, start bool) (*tunnel.Conn, error) {
	// Any other tabwire that it might start could be as old as the daemon that made way.
	if start = start && !c.options.NoStart; start && c.startsItself() {
		open.Successor = api.ThisRelease()
	}
	conn, err := c.dialDaemon(ctx, to.daemon, start)
	if err != nil {
		return nil, err
	}
	open.Version, open.Token = tunnel.Version, to.token
	if to.daemon == home.Link {
		open.Broker = to.broker
	} else {
		// Only now, since a broker's first start is what makes this token.
		open.Token, err = auth.LocalToken(c.options.Home)
	}
	frames := tunnel.NewConn(conn)
	if err == nil {
		err = frames.Queue(tunnel.FrameOpen, open)
	}
	if err != nil {
		_ = conn.Close()
		return nil, err
	}
	return frames, nil
}

func (c *Client) dialDaemon(ctx context.Context, daemon home.Daemon, start bool) (net.Conn, error) {
	h, err := auth.HomeOf(c.options.Home, daemon)
	if err != nil {
		return nil, err
	}
	conn, err := h.Dial(ctx, daemon.Socket())
	if err == nil {
		return conn, nil
	}
	if _, known := errors.AsType[*fault.Error](err); known {
		return nil, err
	}
	switch {
	case ctx.Err() != nil:
		return nil, fault.From(ctx.Err())
	case errors.Is(err, fs.ErrPermission):
		denied := fault.New(fault.NotConnected, "this process is denied the %s's socket, %s", daemon, h.Path(daemon.Socket())).
			WithHint("If it runs in a sandbox, allow that unix socket. Otherwise run it as the user who owns the folder.")
		denied.Retry = false
		return nil, denied
	}
	if daemon == home.Broker {
		if settings, err := h.Settings(); err != nil {
			return nil, err
		} else if !settings.SetUp {
			return nil, fault.New(fault.NotConnected, "no broker runs for %s, and none is joined", h.Path()).
				WithHint("If Chrome is on this machine, run `tabwire setup`. If not, run `tabwire attach` there, or `tabwire join INVITE` here.")
		}
	}
	if !start {
		return nil, fault.New(fault.NotConnected, "the %s is not running", daemon).WithHint("`tabwire status` starts it.")
	}
	if err := c.startDaemon(ctx, h, daemon); err != nil {
		return nil, err
	}
	if conn, err = h.Dial(ctx, daemon.Socket()); err != nil {
		return nil, fault.New(fault.NotConnected, "the %s started and does not answer: %v", daemon, err).WithHint("See %s.", h.Path(daemon.Log()))
	}
	return conn, nil
}

// awaitReady reads the daemon's answer to the first frame.
func awaitReady(conn *tunnel.Conn, timeout time.Duration) (api.Ready, error) {
	var ready api.Ready
	err := conn.ReceiveWithin(timeout, tunnel.FrameReady, &ready)
	if ready.Retiring {
		err = errRetiring
	}
	return ready, err
}

func (c *Client) pin(to destination) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.pinned = cmp.Or(c.pinned, to.broker)
}

// Open starts a stream of any kind to the broker, and returns once the daemon on this machine has taken it.
// It fills in the version, token and broker. ctx bounds only the opening.
func (c *Client) Open(ctx context.Context, open api.Open) (*tunnel.Conn, api.Route, error) {
	return c.open(ctx, open, true)
}

func (c *Client) open(ctx context.Context, open api.Open, start bool) (*tunnel.Conn, api.Route, error) {
	to, err := c.resolve(false)
	if err != nil {
		return nil, api.Route{}, err
	}
	conn, ready, err := c.openTo(ctx, to, open, start)
	if err != nil {
		return nil, to.route(), err
	}
	c.pin(to)
	return conn, ready.Route, nil
}

func (c *Client) openTo(ctx context.Context, to destination, open api.Open, start bool) (*tunnel.Conn, api.Ready, error) {
	conn, ready, err := c.openOnce(ctx, to, open, start)
	// Another client may be why the daemon is retiring, and then this one meets a plain break.
	if start && isBreak(err) && !errors.Is(err, os.ErrDeadlineExceeded) && ctx.Err() == nil {
		conn, ready, err = c.openOnce(ctx, to, open, start)
	}
	if isBreak(err) {
		err = fault.New(fault.NotConnected, "the %s did not answer: %v", to.daemon, err)
	}
	return conn, ready, err
}

func (c *Client) openOnce(ctx context.Context, to destination, open api.Open, start bool) (*tunnel.Conn, api.Ready, error) {
	conn, err := c.dial(ctx, to, open, start)
	if err != nil {
		return nil, api.Ready{}, err
	}
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	_ = conn.Flush() // A refusal may be waiting, and otherwise the read fails too.
	ready, err := awaitReady(conn, readyTimeout)
	if err != nil {
		_ = conn.Close()
		return nil, api.Ready{}, err
	}
	return conn, ready, nil
}

// Reach checks that the broker takes this client's token, starting daemons as a call would.
func (c *Client) Reach(ctx context.Context) (api.Route, error) {
	conn, route, err := c.Open(ctx, api.Open{Kind: api.StreamPing})
	if err != nil {
		return route, err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	if err = conn.ReceiveWithin(readyTimeout, tunnel.FrameMessage, nil); isBreak(err) {
		err = fault.New(fault.NotConnected, "the broker did not answer: %v", err)
	}
	return route, err
}

// Hold keeps the client's session alive until ctx ends, and then has the broker end it. The
// session also ends if this process dies, but it outlives a dropped tunnel. Hold waits out every
// failure, since a later setup, join or attach can mend any of them, and returns nil.
func (c *Client) Hold(ctx context.Context) error {
	var backoff tunnel.Backoff
	// Only the first attempt starts a daemon, or `tabwire stop` would never last.
	for start := true; ; start = false {
		if conn, _, err := c.open(ctx, api.Open{Kind: api.StreamHold, Session: c.options.Session}, start); err == nil {
			since := time.Now()
			if holdOn(ctx, conn) {
				backoff.Lasted(since)
			}
		}
		if !backoff.Wait(ctx, c.reached) {
			return nil
		}
	}
}

// holdOn returns when the stream ends, and reports whether the broker had accepted it.
func holdOn(ctx context.Context, conn *tunnel.Conn) bool {
	defer conn.Close()
	// The broker closes its side once it has ended the session, so waiting for that makes the end certain.
	defer context.AfterFunc(ctx, func() {
		_ = conn.CloseWrite()
		_ = conn.SetReadDeadline(time.Now().Add(cancelTimeout))
	})()
	if conn.Receive(tunnel.FrameMessage, nil) != nil {
		return false
	}
	_, _, _ = conn.Peek()
	return true
}

// isBreak tells a broken connection from a refusal.
func isBreak(err error) bool {
	_, refused := errors.AsType[*fault.Error](err)
	return err != nil && !refused
}
