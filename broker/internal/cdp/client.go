// Package cdp plays a browser for clients of the Chrome DevTools Protocol, such as Playwright and Puppeteer.
//
// The debugger has one session with each tab, which every client and every operation shares. So the
// Browser and Target domains are answered here, from the owner's tabs; each client gets sessions of its
// own (views) on the real ones; and what it sends to a page is filtered, relayed, and undone when it leaves.
package cdp

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"runtime/debug"
	"sync"
	"time"

	"tabwire/auth/fault"
	"tabwire/bridge"
	"tabwire/broker/api"
	"tabwire/broker/internal/session"
	"tabwire/tunnel"
)

const (
	// maxPending bounds one client's commands that wait for their replies.
	maxPending = 1024
	// maxViews bounds one client's sessions.
	maxViews = 2048
	// stepTimeout bounds each step that the broker takes in the browser on a client's behalf.
	stepTimeout = 5 * time.Second
	// reviewInterval is how soon a changed policy hides or shows a tab, and a lost tab is attached again.
	reviewInterval = time.Second
)

// Authority is the gate's part in a connection, beyond what a Call offers.
type Authority interface {
	// Pace waits until the owner may send another command.
	Pace(c *session.Call) error
	// Destination checks a URL to navigate to, and returns the one to load.
	Destination(c *session.Call, url string) (string, error)
	// Record logs a command.
	Record(c *session.Call, op, url string, err error)
}

// Options describes a connection.
type Options struct {
	Authority Authority
	// Target makes it a connection to that one page, as /json/list offers.
	Target string
	// Offer, if set, marks a context with a port that listens on the client's machine.
	Offer func(ctx context.Context, port int) context.Context
	Log   *slog.Logger
}

// client is one connection. Its mutex is taken by the goroutine that reads the browser's socket, so
// nothing waits for the browser while it holds it.
type client struct {
	Options
	call *session.Call
	end  context.CancelCauseFunc
	out  outbox
	work sync.WaitGroup
	// offered is the port of the last CDPOffer. Only the reader uses it.
	offered int

	mu      sync.Mutex
	closed  bool
	views   map[string]*view
	serial  int
	pending int
	watches map[*bridge.Tab]*watch
	// adopting holds the tabs that are being attached in the background.
	adopting  map[*bridge.Tab]bool
	downloads downloads
}

var errDisconnect = errors.New("the client left")

func newClient(call *session.Call, options Options) *client {
	life, end := context.WithCancelCause(call)
	c := &client{
		Options: options, call: call.With(life), end: end, out: outbox{filled: make(chan struct{}, 1), overflow: end},
		views: map[string]*view{}, watches: map[*bridge.Tab]*watch{}, adopting: map[*bridge.Tab]bool{},
	}
	c.views[""] = newView("", nil, nil)
	return c
}

// Serve answers a client until it leaves or the call ends, and then undoes what the client changed.
func Serve(call *session.Call, conn *tunnel.Conn, options Options) error {
	c := newClient(call, options)
	defer c.close()
	defer call.Session.Hub().OnLease(c.adoptSoon)()
	var first sync.WaitGroup
	for _, tab := range call.Browser.Tabs(call.Caller.ID) {
		first.Go(func() { _, _ = c.adopt(tab) }) // The review tries again.
	}
	first.Wait()
	welcome, err := c.enter()
	if err != nil {
		return err
	}
	if err := conn.Send(tunnel.FrameMessage, welcome); err != nil {
		return err
	}
	c.work.Go(c.keepReviewing)
	c.work.Go(func() { c.end(c.read(conn)) })
	written := make(chan error, 1)
	go func() {
		written <- c.out.drain(c.call, conn)
		c.end(errDisconnect)
	}()
	<-c.call.Done()
	// The page is put right at once, even if the client is too slow to take its last messages.
	c.leave()
	_ = conn.SetReadDeadline(time.Now())
	cause := context.Cause(c.call)
	select {
	case err = <-written:
	case <-time.After(stepTimeout):
		err = io.ErrClosedPipe
	}
	switch {
	case err != nil:
	case errors.Is(cause, errDisconnect):
		_ = conn.Send(tunnel.FrameDone, nil) // A dropped tunnel also looks like the end of a stream.
	default:
		return cause
	}
	_ = conn.Close()
	return nil
}

// enter makes the root session a page's, if the client asked for one.
func (c *client) enter() (api.CDPWelcome, error) {
	if c.Target == "" {
		return api.CDPWelcome{}, nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	page := c.find(c.Target)
	if page == nil || page.target == nil {
		return api.CDPWelcome{}, fault.New(fault.TabNotFound, "there is no such target")
	}
	c.views[""] = newView("", page, nil)
	return api.CDPWelcome{Session: api.CDPSessionID(page.watch.tab.ID, page.id, 0)}, nil
}

func (c *client) read(conn *tunnel.Conn) error {
	for {
		data, err := conn.ReceiveRaw()
		if err != nil {
			if _, garbled := errors.AsType[*fault.Error](err); garbled {
				return err
			}
			return errDisconnect
		}
		if err := c.Authority.Pace(c.call); err != nil {
			return err
		}
		c.receive(data)
	}
}

// survive ends this client alone after a fault of ours. It must be deferred.
func (c *client) survive() {
	if cause := recover(); cause != nil {
		c.Log.Error("a CDP client's message panicked", "cause", cause, "stack", string(debug.Stack()))
		c.end(fault.New(fault.Internal, "the connection failed unexpectedly; the broker's log has the details"))
	}
}

// locked runs f unless the client has left.
func (c *client) locked(f func()) {
	defer c.survive()
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.closed {
		f()
	}
}

// background starts work that ends with the client. The mutex is held.
func (c *client) background(f func()) {
	c.work.Go(func() {
		defer c.survive()
		f()
	})
}

// briefly narrows a call to one step's timeout.
func briefly(call *session.Call) (*session.Call, context.CancelFunc) {
	ctx, cancel := context.WithTimeout(call, stepTimeout)
	return call.With(ctx), cancel
}

func (c *client) keepReviewing() {
	browser := c.call.Browser
	review := func() {
		c.locked(func() {
			for _, w := range c.watches {
				c.reconcile(w)
			}
		})
	}
	defer browser.OnAccess(func(bridge.Access) { review() })()
	ticker := time.NewTicker(reviewInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
		case <-c.call.Done():
			return
		}
		if !browser.Connected() {
			c.end(fault.New(fault.NoBrowser, "%w", bridge.ErrDisconnected))
		}
		review()
		for _, tab := range browser.Tabs(c.call.Caller.ID) {
			c.adoptSoon(tab)
		}
	}
}

// leave undoes all that the client changed, and leaves its tabs open.
func (c *client) leave() {
	c.end(errDisconnect)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return
	}
	c.closed = true
	for _, v := range c.views {
		v.undo()
	}
	for _, w := range c.watches {
		w.stop()
	}
}

func (c *client) close() {
	c.leave()
	c.work.Wait()
}
