// Package isolated runs throwaway browsers for owners. Each has none of the person's data, sends its traffic
// from its owner's machine, and gives that owner nothing of this one.
package isolated

import (
	"context"
	"crypto/rand"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"tabwire/auth/fault"
	"tabwire/auth/home"
	"tabwire/bridge"
	"tabwire/bridge/launch"
	"tabwire/broker/api"
	"tabwire/broker/internal/session"
	"tabwire/tunnel"
)

// MaxPerOwner lets a test runner have several workers, and keeps one owner from filling the machine's memory.
const MaxPerOwner = 8

// Config is what a Manager works with.
type Config struct {
	Home home.Home
	Hub  *bridge.Hub
	// BridgePort is the hub's, which the proxy shares, and Secret the one that extensions pair with.
	BridgePort int
	Secret     string
	// OwnPorts are the broker's.
	OwnPorts []int
	// Args and Env are added to each browser's.
	Args, Env []string
	// Open opens a stream to an owner's link.
	Open func(ctx context.Context, owner string, open api.Open) (*tunnel.Conn, error)
	Log  *slog.Logger
}

// Manager is safe for concurrent use.
type Manager struct {
	Config
	life  context.Context
	end   context.CancelCauseFunc
	work  sync.WaitGroup
	proxy func() (*proxy, error)
	marks *marks

	mu       sync.Mutex
	browsers []*Browser
}

// Browser is one throwaway browser, from before its start until its folder is gone.
type Browser struct {
	api.Isolated
	manager *Manager
	// judge stands for the call that started it, in the person's browser.
	judge *session.Call
	// host is the proxy's name for this browser, and its secret.
	host string
	life context.Context
	end  context.CancelCauseFunc
	// started closes when process is set or the start has failed, and gone when nothing is left.
	started, gone chan struct{}
	process       *launch.Browser
	// name is the hub's, for one with the extension.
	name    string
	traffic traffic
	clients clients
	// users counts the CDP clients. The manager's mutex guards it.
	users int
}

// NewManager returns one that the caller must Close.
func NewManager(ctx context.Context, config Config) (*Manager, error) {
	m := &Manager{Config: config}
	m.life, m.end = context.WithCancelCause(ctx)
	m.proxy = sync.OnceValues(m.startProxy)
	var err error
	m.marks, err = loadMarks(config.Home)
	return m, err
}

// Close returns once every browser and its folder are gone.
func (m *Manager) Close() {
	m.mu.Lock()
	m.end(fault.New(fault.NotConnected, "the broker stopped"))
	m.mu.Unlock()
	m.work.Wait()
}

// Count is how many an owner has.
func (m *Manager) Count(owner string) int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.count(owner)
}

func (m *Manager) count(owner string) (count int) {
	for _, b := range m.browsers {
		if b.judge.Caller.ID == owner && b.life.Err() == nil {
			count++
		}
	}
	return count
}

func (m *Manager) find(matches func(*Browser) bool) *Browser {
	if at := slices.IndexFunc(m.browsers, func(b *Browser) bool { return b.life.Err() == nil && matches(b) }); at >= 0 {
		return m.browsers[at]
	}
	return nil
}

// use returns the caller's browser with that key once it runs, and starts it if need be. It ends when its last user is done.
// The call has been authorized in the person's browser.
func (m *Manager) use(c *session.Call, wanted api.Isolated, withExtension bool) (b *Browser, done func(), err error) {
	m.mu.Lock()
	b = m.find(func(b *Browser) bool { return b.judge.Caller.ID == c.Caller.ID && b.Key == wanted.Key })
	switch {
	case m.life.Err() != nil:
		err = context.Cause(m.life)
	case b != nil:
	case m.count(c.Caller.ID) >= MaxPerOwner:
		err = fault.New(fault.RateLimited, "this owner already has %d isolated browsers", MaxPerOwner).
			WithHint("End one with `session end`, or give the test runner fewer workers.")
	default:
		b = &Browser{Isolated: wanted, manager: m, host: strings.ToLower(rand.Text()) + proxyDomain, started: make(chan struct{}), gone: make(chan struct{})}
		b.life, b.end = context.WithCancelCause(m.life)
		b.judge = &session.Call{Context: b.life, Caller: c.Caller, Session: c.Session, Gate: c.Gate, Browser: c.Browser}
		m.browsers = append(m.browsers, b)
		m.work.Go(func() { b.run(withExtension) })
	}
	if err != nil {
		m.mu.Unlock()
		return nil, nil, err
	}
	b.users++
	m.mu.Unlock()
	done = sync.OnceFunc(func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		if b.users--; b.users == 0 {
			b.end(errClosed)
		}
	})
	select {
	case <-b.started:
		err = context.Cause(b.life)
	case <-c.Done():
		err = context.Cause(c)
	}
	if err != nil {
		done()
		return nil, nil, err
	}
	return b, done, nil
}

var errClosed error = fault.New(fault.NoBrowser, "the isolated browser has closed")

// run lasts as long as the browser.
func (b *Browser) run(withExtension bool) {
	m := b.manager
	defer close(b.gone)
	defer func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.browsers = slices.DeleteFunc(m.browsers, func(other *Browser) bool { return other == b })
	}()
	defer m.Hub.OnDecision(b.decided)()
	options, err := b.options(withExtension)
	isolation := &bridge.Isolation{Owner: b.judge.Caller.ID, Parent: b.judge.Browser, Headed: b.Headed}
	if options.Bare = !withExtension; withExtension {
		var forget func()
		options.Ticket, b.name, forget = m.Hub.Isolate(isolation)
		defer forget()
	}
	if err == nil {
		err = b.holdProxy()
	}
	if err == nil {
		b.process, err = launch.Start(b.life, options)
	}
	if err == nil {
		defer b.close()
		isolation.Process.Store(b.process)
		err = b.awaitReady(withExtension)
	}
	if err != nil {
		b.end(explainStart(err, b.Headed))
		close(b.started)
		return
	}
	close(b.started)
	b.reviewUntilEnd()
}

func (b *Browser) close() {
	b.traffic.closeAll()
	if err := b.process.Close(); err != nil {
		b.manager.Log.Warn("an isolated browser's folder stays", "reason", err)
	}
}

// extensionTimeout bounds the wait for the extension of a browser that has started.
const extensionTimeout = 30 * time.Second

func (b *Browser) awaitReady(withExtension bool) error {
	if !withExtension {
		return b.watchTargets()
	}
	ctx, cancel := context.WithTimeout(b.life, extensionTimeout)
	defer cancel()
	hub := b.manager.Hub
	if hub.Await(ctx, func() bool { found := hub.Known(b.name); return found != nil && found.Connected() }) != nil {
		return fault.New(fault.NoBrowser, "the isolated browser's extension did not connect").
			WithHint("A policy of the browser's machine may forbid unpacked extensions, or force a proxy. `cdp --isolated` needs no extension.")
	}
	return nil
}

// reviewInterval is how soon a changed policy closes a connection that is open.
const reviewInterval = time.Second

func (b *Browser) reviewUntilEnd() {
	ticker := time.NewTicker(reviewInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			b.traffic.closeUnless(func(address string) bool { return b.permit(address) == nil })
		case <-b.process.Done():
			b.end(errClosed)
			return
		case <-b.life.Done():
			return
		}
	}
}

// decided ends the browser when the person takes their consent back.
func (b *Browser) decided(decision bridge.Decision) {
	parent, owner := b.judge.Browser, b.judge.Caller.ID
	switch {
	case decision.Browser.Name != parent.Name:
	case decision.Browser != parent:
		b.end(fault.New(fault.NoBrowser, "the person's browser has restarted"))
	case !decision.After.Granted(owner) || !decision.After.Consented(owner, string(api.ConsentIsolated)):
		b.end(fault.New(fault.AccessDenied, "the person has withdrawn this owner's isolated browsers"))
	}
}

// holdProxy has the owner's link dial for the browser, which ends if that link does.
func (b *Browser) holdProxy() error {
	if b.judge.Caller.OnBrokerSocket {
		return nil
	}
	lease, err := b.manager.Open(b.life, b.judge.Caller.ID, api.Open{Kind: api.StreamProxy})
	if err != nil {
		return err
	}
	context.AfterFunc(b.life, func() {
		_ = lease.SetReadDeadline(time.Now())
		_ = lease.Close()
	})
	if err := lease.ReceiveWithin(tunnel.HandshakeTimeout, tunnel.FrameReady, nil); fault.Is(err, fault.Unsupported) {
		return fault.New(fault.VersionMismatch, "the link on your machine is too old for an isolated browser").WithHint("Update tabwire there, and run `tabwire stop`.")
	} else if err != nil {
		return err
	}
	b.manager.work.Go(func() {
		_, _, _ = lease.Peek()
		b.end(fault.New(fault.NotConnected, "the tunnel dropped, and the isolated browser ended with it"))
	})
	return nil
}
