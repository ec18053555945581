package broker

import (
	"slices"
	"sync"
	"sync/atomic"

	"tabwire/auth/fault"
	"tabwire/bridge"
	"tabwire/tunnel"
)

// owner is what the broker holds for one owner while it runs.
type owner struct {
	results                                *results
	streams, cdpClients, buffered, spooled budget

	mu      sync.Mutex
	tunnels []*ownerTunnel
	// tunnelAdded wakes those who wait for a tunnel.
	tunnelAdded bridge.Signal
}

// ownerTunnel is an open tunnel, and where it comes from.
type ownerTunnel struct {
	*tunnel.Session
	from string
	// sharesLoopback says that the link runs beside the broker, so its localhost is the browser's.
	sharesLoopback bool
	// published lists the ports of the browser's localhost that the engine leads to the same port of the attached container.
	published []int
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

func (b *Broker) owner(id string) *owner {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.owners[id] == nil {
		b.owners[id] = &owner{
			results:    newResults(b.epoch),
			streams:    budget{limit: maxStreams, of: "calls and sessions at once"},
			cdpClients: budget{limit: maxCDPClients, of: "CDP clients at once"},
			buffered:   budget{limit: maxBufferedBytes, of: "bytes in running requests"},
			spooled:    budget{limit: maxSpooledBytes, of: "bytes in files being sent"},
		}
	}
	return b.owners[id]
}

func (o *owner) addTunnel(t *ownerTunnel) (remove func()) {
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
		o.tunnels = slices.DeleteFunc(o.tunnels, func(other *ownerTunnel) bool { return other == t })
	}
}

// openTunnels lists the owner's tunnels, oldest first.
func (o *owner) openTunnels() []*ownerTunnel {
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(o.tunnels), func(t *ownerTunnel) bool { return t.Dropped() })
}
