// Package bridge is the broker's side of the extension: its socket, and the
// browsers, tabs, frames and input behind it. It knows nothing of SSH or sessions.
package bridge

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"tabwire/auth/fault"
)

// reconnectGrace is how long a call waits for a browser after the broker starts or a browser drops.
// The extension probes twice a second.
const reconnectGrace = 3 * time.Second

// Config sets up a Hub.
type Config struct {
	// Secret is the pairing secret. A hub with none admits nobody.
	Secret string
	// Names holds the id of the profile that each browser name was given to, and KeepNames stores a change to it.
	Names     map[string]string
	KeepNames func(map[string]string)
	Log       *slog.Logger
}

// Hub accepts extensions and holds their browsers. It is safe for concurrent use.
type Hub struct {
	refusals rate.Sometimes
	secret   string
	log      *slog.Logger
	server   *http.Server
	life     context.Context
	end      context.CancelFunc
	sockets  sync.WaitGroup
	port     atomic.Int64
	changed  Signal
	leased   listeners[*Tab]
	followed listeners[*Tab]
	decided  listeners[Decision]
	// tickets holds an *Isolation for each isolated browser.
	tickets sync.Map

	unauthenticated             unauthenticated
	keepNames                   func(map[string]string)
	reconnects, extensionErrors atomic.Int64

	mu         sync.Mutex
	browsers   []*Browser
	graceUntil time.Time
	pairing    pairingCode
	names      map[string]string
}

// Decision is a change to what the person allows in one browser.
type Decision struct {
	Browser       *Browser
	Before, After Access
}

// NewHub returns a hub that is not yet listening.
func NewHub(config Config) *Hub {
	hub := &Hub{refusals: rate.Sometimes{Interval: time.Minute}, secret: config.Secret, log: config.Log, keepNames: config.KeepNames, names: map[string]string{}, graceUntil: time.Now().Add(reconnectGrace)}
	maps.Copy(hub.names, config.Names)
	if hub.log == nil {
		hub.log = slog.New(slog.DiscardHandler)
	}
	hub.life, hub.end = context.WithCancel(context.Background())
	hub.server = &http.Server{
		Handler:           hub,
		ReadHeaderTimeout: handshakeTimeout,
		ReadTimeout:       handshakeTimeout,
		ConnContext:       hub.unauthenticated.enter,
		ConnState:         hub.unauthenticated.watch,
		MaxHeaderBytes:    maxHeaderBytes,
		ErrorLog:          slog.NewLogLogger(hub.log.Handler(), slog.LevelDebug),
	}
	hub.server.SetKeepAlivesEnabled(false)
	return hub
}

// Serve accepts on the listener until Close.
func (h *Hub) Serve(listener net.Listener) error {
	if address, ok := listener.Addr().(*net.TCPAddr); ok {
		h.port.Store(int64(address.Port))
	}
	if err := h.server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// Port is the port that Serve listens on.
func (h *Hub) Port() int { return int(h.port.Load()) }

// Close drops every browser. Their extensions detach and leave the tabs open.
func (h *Hub) Close() error {
	h.mu.Lock()
	h.end()
	h.mu.Unlock()
	err := h.server.Close()
	h.sockets.Wait()
	return err
}

// OnLease calls f for each tab that becomes an owner's. f must not block.
func (h *Hub) OnLease(f func(*Tab)) (stop func()) { return h.leased.add(f) }

// OnFollow calls f for each tab that comes to the front of a shared window. f must not block.
func (h *Hub) OnFollow(f func(*Tab)) (stop func()) { return h.followed.add(f) }

// OnDecision calls f whenever a browser's Access changes. f must not block.
func (h *Hub) OnDecision(f func(Decision)) (stop func()) { return h.decided.add(f) }

// Reconnects counts the times that a browser came back.
func (h *Hub) Reconnects() int { return int(h.reconnects.Load()) }

// ExtensionErrors counts the errors that nothing in an extension's worker caught.
func (h *Hub) ExtensionErrors() int { return int(h.extensionErrors.Load()) }

// Known returns the browser that last had a name, connected or not, or nil.
func (h *Hub) Known(name string) *Browser {
	var found *Browser
	for _, browser := range h.known() {
		if browser.Name == name && (found == nil || browser.Connected()) {
			found = browser
		}
	}
	return found
}

// Browsers lists the connected browsers, the longest known first, without the isolated ones.
func (h *Hub) Browsers() []*Browser {
	return slices.DeleteFunc(h.AllBrowsers(), func(b *Browser) bool { return b.Isolation != nil })
}

// AllBrowsers is Browsers with the isolated ones.
func (h *Hub) AllBrowsers() []*Browser {
	return slices.DeleteFunc(h.known(), func(b *Browser) bool { return !b.Connected() })
}

func (h *Hub) known() []*Browser {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.browsers)
}

// Tab finds one of an owner's tabs. Another owner's tab is as absent as a closed one.
func (h *Hub) Tab(owner, id string) (*Tab, error) {
	for _, browser := range h.known() {
		for _, tab := range browser.Tabs(owner) {
			if tab.ID == id {
				return tab, nil
			}
		}
	}
	return nil, h.errMissingTab(owner, id)
}

// Browser returns the browser of that name, or for "" the longest known one.
// It waits briefly when one is likely to be on its way back.
func (h *Hub) Browser(ctx context.Context, name string) (*Browser, error) {
	var found *Browser
	find := func() bool {
		browsers := h.AllBrowsers()
		at := slices.IndexFunc(browsers, func(b *Browser) bool { return (name == "" && b.Isolation == nil) || b.Name == name })
		if at >= 0 {
			found = browsers[at]
		}
		return at >= 0
	}
	if find() {
		return found, nil
	}
	if strings.HasPrefix(name, IsolatedPrefix) && h.Known(name) == nil {
		return nil, ErrIsolatedEnded()
	}
	h.mu.Lock()
	grace, cancel := context.WithDeadline(ctx, h.graceUntil)
	h.mu.Unlock()
	defer cancel()
	switch {
	case h.changed.Await(grace, find) == nil:
		return found, nil
	case name != "":
		return nil, fault.New(fault.NoBrowser, "no browser named %q is connected", name).WithHint("`tabwire status` lists those that are.")
	default:
		return nil, fault.New(fault.NoBrowser, "no browser is connected to the broker")
	}
}

// Await returns once ready holds. It is checked whenever a browser comes or goes, or its access changes.
func (h *Hub) Await(ctx context.Context, ready func() bool) error { return h.changed.Await(ctx, ready) }

func (h *Hub) noteDisconnect() {
	h.mu.Lock()
	h.graceUntil = time.Now().Add(reconnectGrace)
	h.mu.Unlock()
	h.changed.Notify()
}
