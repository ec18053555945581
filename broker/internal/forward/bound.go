package forward

import (
	"slices"

	"tabwire/auth"
)

// bound is the forwards that hold a port now, and their owners' machines. It is never changed, so the
// gate and a page's requests read it without waiting behind a bind or a save.
type bound struct {
	serial   int64
	forwards []forward
	machines map[string]Machine
}

// publish is called with the mutex held, after any change.
func (t *Table) publish() {
	next := &bound{serial: t.Serial() + 1, machines: map[string]Machine{}}
	for _, f := range t.Forwards {
		if f.unbind != nil {
			copied := *f
			copied.Hosts = slices.Clone(f.Hosts)
			next.forwards = append(next.forwards, copied)
		}
	}
	for owner, p := range t.owners {
		next.machines[owner] = p.machine
	}
	t.bound.Store(next)
	if t.pages != nil {
		t.pages.follow(next)
	}
}

// Serial rises whenever BrowserPorts may have changed for some owner.
func (t *Table) Serial() int64 { return t.bound.Load().serial }

// BrowserPorts maps each port of this machine that leads to one of an owner's servers to that server's own port.
func (t *Table) BrowserPorts(owner string) map[int]int {
	ports := map[int]int{}
	for _, f := range t.bound.Load().forwards {
		if f.Owner == owner {
			ports[f.BrowserPort] = f.Port
		}
	}
	return ports
}

func (b *bound) find(match func(forward) bool) *forward {
	if at := slices.IndexFunc(b.forwards, match); at >= 0 {
		return &b.forwards[at]
	}
	return nil
}

func (b *bound) at(browserPort int) *forward {
	return b.find(func(f forward) bool { return f.BrowserPort == browserPort })
}

func (b *bound) of(owner string, to server) *forward {
	return b.find(func(f forward) bool { return f.Owner == owner && f.server == to })
}

// meant is the forward that localhost with that port means to an owner: its machine's own server,
// or else whatever of its own has that port in the browser, or else another host's that had to move.
func (b *bound) meant(owner string, port int) *forward {
	if f := b.of(owner, server{Port: port}); f != nil {
		return f
	}
	if f := b.at(port); f != nil && f.Owner == owner {
		return f
	}
	return b.find(func(f forward) bool { return f.Owner == owner && f.Port == port })
}

// devServer is the owner's forward that a page came from, if it did.
func (b *bound) devServer(owner, page string) *forward {
	if site, ok := auth.SiteOf(page); ok && site.IsLocalhost() {
		if f := b.at(site.Port); f != nil && f.Owner == owner && f.Until.IsZero() {
			return f
		}
	}
	return nil
}

// isElsewhere reports whether the owner's localhost is another than the browser's.
func (b *bound) isElsewhere(owner string) bool {
	machine := b.machines[owner]
	return machine.ID != "" && !machine.SharesLoopback
}
