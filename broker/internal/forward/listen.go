package forward

import (
	"context"
	"net"
	"slices"
	"strconv"
	"time"

	"tabwire/auth/fault"
	"tabwire/auth/home"
	"tabwire/tunnel"
)

// anyPortTries allows for a port that is free in one family and taken in the other.
const anyPortTries = 5

// bind starts serving a forward, and fills in its port if that is zero. The mutex is held.
func (t *Table) bind(f *forward) error {
	if !f.Until.IsZero() && time.Now().After(f.Until) {
		return fault.New(fault.Timeout, "the login's time is over")
	}
	// A relayed port has no listener of ours that would refuse a second bind.
	if slices.ContainsFunc(t.Forwards, func(other *forward) bool {
		return other.unbind != nil && other.BrowserPort == f.BrowserPort && (other.Owner != f.Owner || other.server != f.server)
	}) {
		return errHeld(f.BrowserPort)
	}
	if f.Relayed {
		f.unbind = func() {}
		return nil
	}
	listeners, err := t.listenForBrowser(f.BrowserPort)
	for try := 1; err != nil && f.BrowserPort == 0 && try < anyPortTries; try++ {
		listeners, err = t.listenForBrowser(0)
	}
	if err != nil {
		return err
	}
	f.BrowserPort = listeners[0].Addr().(*net.TCPAddr).Port
	life, end := context.WithCancel(t.life)
	f.unbind = func() {
		end()
		closeAll(listeners)
	}
	slots, route := t.presenceOf(f.Owner).connections, *f
	for _, listener := range listeners {
		t.work.Go(func() {
			home.Accept(listener, func(conn net.Conn) {
				select {
				case slots <- struct{}{}:
					t.work.Go(func() {
						t.carry(life, route, conn)
						<-slots
					})
				default:
					t.troubles.set(route, fault.New(fault.RateLimited, "your forwards are at their limit of %d connections", maxConnections))
					_ = conn.Close()
				}
			})
		})
	}
	if !f.Until.IsZero() {
		t.work.Go(func() { t.expire(life, f) })
	}
	return nil
}

// expire ends a callback's forward when its time is over, which may be put off meanwhile.
func (t *Table) expire(life context.Context, f *forward) {
	for {
		t.release(func(other *forward) bool { return other == f && !f.Until.IsZero() && !time.Now().Before(f.Until) }, false)
		t.mu.Lock()
		until := f.Until
		t.mu.Unlock()
		if until.IsZero() {
			return
		}
		select {
		case <-time.After(time.Until(until)):
		case <-life.Done():
			return
		}
	}
}

// carry passes bytes and nothing else, so host names, TLS, WebSockets and streaming all stay as they are.
func (t *Table) carry(life context.Context, f forward, browser net.Conn) {
	defer browser.Close()
	server, err := t.dial(life, f)
	if err != nil {
		return
	}
	defer context.AfterFunc(life, func() { _, _ = browser.Close(), server.Close() })()
	tunnel.Splice(browser, server)
}

func errHeld(port int) *fault.Error {
	return fault.New(fault.AddressInUse, "port %d is held on the browser's machine", port).WithHint("Leave out `as`, and a free one is picked.")
}

func closeAll(listeners []net.Listener) {
	for _, listener := range listeners {
		_ = listener.Close()
	}
}

// listenLoopback takes the port in both families, because Chrome tries both for localhost.
func listenLoopback(ctx context.Context, port int) ([]net.Listener, error) {
	taken := errHeld(port)
	// macOS and Windows let loopback be bound over a server that listens on every interface.
	if port != 0 && tunnel.Listens(ctx, port) {
		return nil, taken
	}
	var config net.ListenConfig
	four, err := config.Listen(ctx, "tcp4", net.JoinHostPort("127.0.0.1", strconv.Itoa(port)))
	if tunnel.IsAddressInUse(err) {
		return nil, taken
	} else if err != nil {
		return nil, fault.New(fault.AddressInUse, "port %d cannot be opened on the browser's machine: %w", port, err).WithHint("%s", taken.Hint)
	}
	six, err := config.Listen(ctx, "tcp6", net.JoinHostPort("::1", strconv.Itoa(four.Addr().(*net.TCPAddr).Port)))
	switch {
	case err == nil:
		return []net.Listener{four, six}, nil
	case tunnel.IsAddressInUse(err):
		_ = four.Close()
		return nil, taken
	default:
		return []net.Listener{four}, nil // This machine has no IPv6.
	}
}
