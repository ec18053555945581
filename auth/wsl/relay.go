package wsl

import (
	"context"
	"net/netip"
	"slices"
	"strings"
	"time"

	"tabwire/auth/fault"
)

const (
	// relayTimeout is well above the second between WSL's looks for new listeners.
	relayTimeout = 3 * time.Second
	relayPoll    = 100 * time.Millisecond
)

// AwaitRelay returns once Windows' localhost leads to a port that this process has just begun to listen on.
// In NAT mode a program of WSL's relays such ports. It is known by also holding relayed, a port of ours that has long been open.
// The error is address_in_use if another program of Windows holds the port.
func (w Windows) AwaitRelay(ctx context.Context, port, relayed int) error {
	for deadline := time.Now().Add(relayTimeout); ; {
		table, _ := w.run(ctx, "netstat.exe", "-ano") // Where Windows cannot be asked, nothing is known against the port.
		relays, holders := listenersOn(table, relayed), listenersOn(table, port)
		switch {
		case len(relays) == 0:
			return nil // In mirrored mode both systems have one loopback, and listening has settled it.
		case slices.ContainsFunc(holders, func(process string) bool { return !slices.Contains(relays, process) }):
			return fault.New(fault.AddressInUse, "a program of Windows holds port %d", port)
		case len(holders) > 0:
			return nil
		case time.Now().After(deadline):
			return fault.New(fault.Timeout, "WSL did not relay port %d to Windows within %v", port, relayTimeout).
				WithHint("Windows may have reserved it. Choose another with `tabwire forward PORT --as OTHER`.")
		}
		select {
		case <-time.After(relayPoll):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// listenersOn finds in netstat's table the ids of the processes that take connections to a port of localhost.
func listenersOn(table string, port int) (processes []string) {
	for line := range strings.Lines(table) {
		// The state is in the language of Windows, but only a listener has no remote port.
		fields := strings.Fields(line)
		if len(fields) < 5 || fields[0] != "TCP" || !strings.HasSuffix(fields[2], ":0") {
			continue
		}
		local, err := netip.ParseAddrPort(fields[1])
		if address := local.Addr(); err == nil && int(local.Port()) == port && (address.IsLoopback() || address.IsUnspecified()) {
			processes = append(processes, fields[len(fields)-1])
		}
	}
	return processes
}
