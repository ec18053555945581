package server

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"tabwire/auth"
	"tabwire/auth/fault"
	"tabwire/bridge"
	"tabwire/broker/api"
	"tabwire/tunnel"
)

// owner is what the broker holds for one owner while it runs.
type owner struct {
	results                                *results
	streams, cdpClients, buffered, spooled budget

	mu      sync.Mutex
	tunnels []*Tunnel
	// tunnelAdded wakes those who wait for a tunnel.
	tunnelAdded bridge.Signal
}

// Tunnel is an open tunnel, and where it comes from.
type Tunnel struct {
	*tunnel.Session
	login auth.Login
	from  string
	// sharesLoopback says that the link runs beside the broker, so its localhost is the browser's.
	sharesLoopback bool
	published      []int
}

// budget counts something against a limit.
type budget struct {
	limit int64
	of    string
	used  atomic.Int64
}

func (b *budget) take(amount int64) error {
	if b.used.Add(amount) > b.limit {
		b.used.Add(-amount)
		return fault.New(fault.RateLimited, "this owner is at its limit of %d %s", b.limit, b.of)
	}
	return nil
}

func (b *budget) give(amount int64) { b.used.Add(-amount) }

func (s *Server) owner(id string) *owner {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.owners[id] == nil {
		s.owners[id] = &owner{
			results:    newResults(s.Epoch),
			streams:    budget{limit: MaxStreams, of: "calls and sessions at once"},
			cdpClients: budget{limit: maxCDPClients, of: "CDP clients at once"},
			buffered:   budget{limit: maxBufferedBytes, of: "bytes in running requests"},
			spooled:    budget{limit: maxSpooledBytes, of: "bytes in files being sent"},
		}
	}
	return s.owners[id]
}

func (o *owner) addTunnel(t *Tunnel) (remove func()) {
	o.mu.Lock()
	o.tunnels = append(o.tunnels, t)
	oldest, tooMany := o.tunnels[0], len(o.tunnels) > maxTunnels
	o.mu.Unlock()
	o.tunnelAdded.Notify()
	if tooMany {
		oldest.CloseWith(fault.New(fault.RateLimited, "this owner is at its limit of %d tunnels", maxTunnels))
	}
	return func() {
		o.mu.Lock()
		defer o.mu.Unlock()
		o.tunnels = slices.DeleteFunc(o.tunnels, func(other *Tunnel) bool { return other == t })
	}
}

// openTunnels lists the owner's tunnels, oldest first.
func (o *owner) openTunnels() []*Tunnel {
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(o.tunnels), func(t *Tunnel) bool { return t.Dropped() })
}

// tunnelTimeout is how long a page's request waits for its owner's tunnel to come back.
const tunnelTimeout = 4 * time.Second

// OpenToOwner starts a stream to an owner's link, over its newest tunnel.
func (s *Server) OpenToOwner(ctx context.Context, id string, open api.Open) (*tunnel.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, tunnelTimeout)
	defer cancel()
	o := s.owner(id)
	var tunnels []*Tunnel
	if err := o.tunnelAdded.Await(ctx, func() bool { tunnels = o.openTunnels(); return len(tunnels) > 0 }); err != nil {
		return nil, err
	}
	conn, err := tunnels[len(tunnels)-1].Open()
	if err != nil {
		return nil, err
	}
	open.Version = tunnel.Version
	if err := conn.Send(tunnel.FrameOpen, open); err != nil {
		_ = conn.Close()
		return nil, err
	}
	return conn, nil
}

// From lists where an owner's open tunnels come from, each place once.
func (s *Server) From(ownerID string) (places []string) {
	for _, t := range s.owner(ownerID).openTunnels() {
		if !slices.Contains(places, t.from) {
			places = append(places, t.from)
		}
	}
	return places
}

// Disconnected drops the results and forwards that waited for an owner's return.
func (s *Server) Disconnected(ownerID string) {
	s.owner(ownerID).results.clear()
	s.Forwards.EndOwner(ownerID)
}

// Revoked ends all that an owner has here.
func (s *Server) Revoked(ownerID string) {
	s.Engine.EndOwner(ownerID)
	s.Disconnected(ownerID)
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.owners, ownerID)
}

// Results counts an owner's calls that are remembered, and those of them whose results wait for their client.
func (s *Server) Results(ownerID string) (kept, all int) {
	results := s.owner(ownerID).results
	results.mu.Lock()
	defer results.mu.Unlock()
	return len(results.kept), len(results.calls)
}
