// Package forward shows ports of an agent's machine to the browser, on the browser machine's loopback.
package forward

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"net"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"tabwire/auth"
	"tabwire/auth/fault"
	"tabwire/auth/home"
	"tabwire/bridge"
	"tabwire/broker/api"
	"tabwire/tunnel"
)

const (
	// maxForwards and maxConnections bound one owner. A dev server's page opens about ten connections.
	maxForwards    = 32
	maxConnections = 256
	// absenceLimit is how long an owner with no tunnel keeps ports of this machine. They are bound again when it returns.
	absenceLimit = 30 * time.Second

	tableFile    = "forwards.json"
	tableVersion = 1
)

// Config is what a Table works with.
type Config struct {
	Home home.Home
	// Hub's browsers are cleared of what a forward's pages left behind.
	Hub *bridge.Hub
	// Open starts a stream to an owner's link, and sends its first frame.
	Open func(ctx context.Context, owner string, open api.Open) (*tunnel.Conn, error)
	// AwaitRelay is set where the browser has a loopback of its own. It returns once that leads to a port which was just opened.
	AwaitRelay func(ctx context.Context, port int) error
	Log        *slog.Logger
}

// Machine is an owner's machine, as its newest tunnel shows it.
type Machine struct {
	auth.Identity
	// SharesLoopback says that its localhost is the browser's too.
	SharesLoopback bool
	// Published lists the ports that its container engine publishes here under the same number.
	Published []int
}

// Table holds every owner's forwards. It is safe for concurrent use.
type Table struct {
	config Config
	life   context.Context
	end    context.CancelFunc
	work   sync.WaitGroup
	bound  atomic.Pointer[bound]
	// troubles has a mutex of its own, because a tab's events read it.
	troubles troubles

	mu sync.Mutex
	stored
	owners map[string]*presence
	pages  *Pages
	// closed keeps a page's late request from binding or saving anything.
	closed bool
}

// stored is the part of a Table that outlives the broker.
type stored struct {
	Forwards []*forward `json:"forwards"`
	// Unswept lists the origins of ended forwards that no browser has been cleared of yet.
	Unswept []string `json:"unswept,omitempty"`
}

// server is where a forward leads. Host is empty for the owner's machine itself.
type server struct {
	Host string `json:"host,omitempty"`
	Port int    `json:"port"`
}

func (s server) address() string { return net.JoinHostPort(s.Host, strconv.Itoa(s.Port)) }

type forward struct {
	Owner string `json:"owner"`
	server
	BrowserPort int `json:"browser_port"`
	// Hosts lists the names beyond the usual three that its pages were seen under, such as app.localhost.
	Hosts []string `json:"hosts,omitempty"`
	// Relayed says that another program holds BrowserPort and leads it to the server, so nothing listens here.
	Relayed bool `json:"relayed,omitempty"`
	// Until is set for a login's callback.
	Until time.Time `json:"until,omitzero"`

	// unbind is nil while the owner is away.
	unbind func()
	// probed says that the holder of the server's own port has been tried: with success if Relayed, and otherwise without.
	probed bool
	// inherited says that it is older than the owner's tunnel, whose link may never have offered its port.
	inherited bool
}

func (f *forward) moved() bool { return f.BrowserPort != f.Port }

type presence struct {
	machine     Machine
	tunnels     int
	absence     *time.Timer
	connections chan struct{}
	// turn is held while a forward is being placed, which may take round trips.
	turn chan struct{}
	// asked holds the held ports that the person has been asked about unbidden, which happens once.
	asked map[int]bool
}

// NewTable loads the home's forwards. Each is bound once its owner connects.
func NewTable(config Config) (*Table, error) {
	t := &Table{config: config, owners: map[string]*presence{}}
	if err := config.Home.Load(tableFile, tableVersion, &t.stored); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	t.bound.Store(&bound{})
	t.life, t.end = context.WithCancel(context.Background())
	t.work.Go(t.sweepWhenBrowsersCome)
	return t, nil
}

// Close frees every port, and keeps the forwards on record for the next broker.
func (t *Table) Close() {
	t.mu.Lock()
	t.closed = true
	t.mu.Unlock()
	t.release(func(*forward) bool { return true }, true)
	t.mu.Lock()
	t.end()
	for _, p := range t.owners {
		if p.absence != nil {
			p.absence.Stop()
		}
	}
	t.mu.Unlock()
	t.work.Wait()
}

// Connected notes a tunnel of the owner, and binds its forwards again if its token allows. Call left when the tunnel ends.
func (t *Table) Connected(machine Machine) (left func()) {
	owner := machine.ID
	if !machine.Has(auth.ScopeForward) {
		t.EndOwner(owner)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	p := t.presenceOf(owner)
	p.machine = machine
	p.tunnels++
	if p.absence != nil {
		p.absence.Stop()
	}
	before := len(t.Forwards)
	t.Forwards = slices.DeleteFunc(t.Forwards, func(f *forward) bool {
		if f.Owner != owner {
			return false
		}
		f.probed, f.inherited = false, f.Host == "" && f.Until.IsZero() // The container may be a new one.
		return f.unbind == nil && t.bind(f) != nil
	})
	if t.publish(); len(t.Forwards) != before {
		t.save()
	}
	return func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		if p.tunnels--; p.tunnels == 0 && t.life.Err() == nil {
			p.absence = time.AfterFunc(absenceLimit, func() {
				t.release(func(f *forward) bool { return f.Owner == owner && p.tunnels == 0 }, true)
			})
		}
	}
}

// EndOwner ends an owner's forwards for good.
func (t *Table) EndOwner(owner string) {
	t.release(func(f *forward) bool { return f.Owner == owner }, false)
	t.troubles.forget(owner)
}

func (t *Table) presenceOf(owner string) *presence {
	if t.owners[owner] == nil {
		t.owners[owner] = &presence{connections: make(chan struct{}, maxConnections), turn: make(chan struct{}, 1), asked: map[int]bool{}}
	}
	return t.owners[owner]
}

// update changes the owner's forward to a server, if there still is one.
func (t *Table) update(owner string, to server, change func(*forward)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, f := range t.Forwards {
		if f.Owner == owner && f.server == to && !t.closed {
			change(f)
			t.publish()
			t.save()
		}
	}
}

// add binds a forward to the first of the ports that is free, where zero stands for any. It replaces the owner's earlier one to that server.
func (t *Table) add(wanted forward, browserPorts ...int) (*forward, error) {
	added, err := t.bindFirst(wanted, browserPorts)
	if err != nil {
		return nil, err
	}
	t.release(func(f *forward) bool { return f != added && f.Owner == wanted.Owner && f.server == wanted.server }, false)
	if f := t.bound.Load().of(wanted.Owner, wanted.server); f != nil {
		return f, nil
	}
	return nil, fault.New(fault.Cancelled, "the forward was ended as it began")
}

func (t *Table) bindFirst(wanted forward, browserPorts []int) (_ *forward, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.closed {
		return nil, fault.New(fault.NotConnected, "the broker is stopping")
	}
	count := 0
	for _, other := range t.Forwards {
		if other.Owner == wanted.Owner && other.server != wanted.server {
			count++
		}
	}
	if count >= maxForwards {
		return nil, fault.New(fault.RateLimited, "this owner already has %d forwards", maxForwards).WithHint("End one with `tabwire forward stop PORT`.")
	}
	for _, browserPort := range browserPorts {
		f := wanted
		f.BrowserPort = browserPort
		if err = t.bind(&f); err == nil {
			t.Forwards = append(t.Forwards, &f)
			t.publish()
			t.save()
			return &f, nil
		}
	}
	return nil, err
}

// release frees the ports of the forwards that match, sweeps up after them, and says how many there were.
func (t *Table) release(match func(*forward) bool, keepOnRecord bool) (count int) {
	t.mu.Lock()
	t.Forwards = slices.DeleteFunc(t.Forwards, func(f *forward) bool {
		if !match(f) || (keepOnRecord && f.unbind == nil) {
			return false
		}
		count++
		if f.unbind != nil {
			f.unbind()
			f.unbind = nil
		}
		t.markUnswept(f)
		return !keepOnRecord
	})
	if count > 0 {
		t.publish()
		t.save()
	}
	t.mu.Unlock()
	if count > 0 {
		t.sweep()
	}
	return count
}

// save only logs a failure: the forwards work regardless, until the broker ends.
func (t *Table) save() {
	if err := t.config.Home.Save(tableFile, tableVersion, t.stored); err != nil {
		t.config.Log.Warn("cannot record the forwards", "reason", err)
	}
}
