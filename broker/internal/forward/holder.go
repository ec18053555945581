package forward

import (
	"context"
	"net"
	"slices"
	"strconv"
	"time"

	"tabwire/auth/fault"
	"tabwire/bridge"
	"tabwire/broker/api"
	"tabwire/tunnel"
)

const (
	// probeTimeout is how long a program that is said to lead to an owner's machine gets to show it.
	probeTimeout = 3 * time.Second
	// glanceTimeout is the same for any other holder, which most likely leads nowhere and so uses all of it.
	glanceTimeout = 500 * time.Millisecond
)

// lead is where the program that holds a port turned out to lead.
type lead int

const (
	leadsElsewhere lead = iota
	leadsToOwner
	// leadUnknown is the answer of a machine that cannot list its connections.
	leadUnknown
)

// vouched reports whether the engine or the person says that a held port leads to the owner. The owner's own
// word is never enough, because it would win the use of whatever program that is.
func (t *Table) vouched(owner string, port int) bool {
	return slices.Contains(t.bound.Load().machines[owner].Published, port) ||
		(t.config.Hub != nil && slices.ContainsFunc(t.config.Hub.Browsers(), func(browser *bridge.Browser) bool {
			return slices.Contains(browser.Access().Grants[owner].Ports, port)
		}))
}

// probe connects to a held port, and has the owner's link say whether that arrives. A published port
// leads nowhere if the server listens on the container's loopback alone, as Vite's does.
func (t *Table) probe(ctx context.Context, owner string, port int, timeout time.Duration) lead {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	found := leadsElsewhere
	// Chrome may use either address, and two programs may hold one each.
	for _, address := range []string{"127.0.0.1", "::1"} {
		if each, answered := t.probeAt(ctx, owner, address, port); answered && each == leadsElsewhere {
			return each
		} else if answered {
			found = each
		}
	}
	return found
}

func (t *Table) probeAt(ctx context.Context, owner, address string, port int) (_ lead, answered bool) {
	watch, err := t.config.Open(ctx, owner, api.Open{Kind: api.StreamWatch, Port: port})
	if err != nil {
		return leadsElsewhere, true
	}
	defer watch.Close()
	defer context.AfterFunc(ctx, func() { _ = watch.Close() })()
	watching := watch.Receive(tunnel.FrameReady, nil)
	if watching != nil && !fault.Is(watching, fault.Unsupported) {
		return leadsElsewhere, true
	}
	holder, err := new(net.Dialer).DialContext(ctx, "tcp", net.JoinHostPort(address, strconv.Itoa(port)))
	if err != nil {
		return leadsElsewhere, ctx.Err() != nil
	}
	defer holder.Close()
	if watching != nil {
		return leadUnknown, true
	}
	go func() {
		// A relay hangs up at once when its far end refuses.
		if _, err := holder.Read(make([]byte, 1)); err != nil {
			_ = watch.Close()
		}
	}()
	if watch.Receive(tunnel.FrameMessage, nil) != nil {
		return leadsElsewhere, true
	}
	return leadsToOwner, true
}

// firstAsking reports whether the person has yet to be asked about a held port, and counts them as asked.
func (t *Table) firstAsking(owner string, port int) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	asked := t.presenceOf(owner).asked
	if asked[port] || len(asked) >= maxForwards {
		return false
	}
	asked[port] = true
	return true
}

func askAbout(browser *bridge.Browser, owner string, port int) {
	browser.Tell(owner, "access.ask", bridge.AccessRequest{Ports: []int{port}})
}
