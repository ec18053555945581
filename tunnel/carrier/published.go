package carrier

import (
	"context"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
)

// binding is where the engine publishes one of a container's ports.
type binding struct {
	HostIP   string `json:"HostIp"`
	HostPort string
}

// Published lists the TCP ports of this machine's localhost that lead to the same port of the container.
func (c Container) Published(ctx context.Context) []int {
	holder := c
	// Compose's `network_mode: service:NAME` leaves the ports with that other container.
	if other, shares := strings.CutPrefix(c.inspected.HostConfig.NetworkMode, "container:"); shares && !strings.HasPrefix(other, "-") {
		if found, _ := c.via.inspect(ctx, other); len(found) == 1 { // With no answer, no port is known to be published.
			holder = found[0]
		}
	}
	ports := publishedIn(holder.inspected.NetworkSettings.Ports)
	if len(ports) == 0 || !c.via.engineIsHere(ctx) {
		return nil
	}
	return ports
}

func publishedIn(bindings map[string][]binding) (ports []int) {
	for inside, all := range bindings {
		number, isTCP := strings.CutSuffix(inside, "/tcp")
		port, err := strconv.ParseUint(number, 10, 16)
		if isTCP && err == nil && slices.ContainsFunc(all, func(b binding) bool {
			return b.HostPort == number && slices.Contains([]string{"", "0.0.0.0", "127.0.0.1", "::", "::1"}, b.HostIP)
		}) {
			ports = append(ports, int(port))
		}
	}
	slices.Sort(ports)
	return ports
}

// engineIsHere reports whether the engine publishes on this machine, and not on one that its client reaches over a network.
func (t Target) engineIsHere(ctx context.Context) bool {
	env := append(os.Environ(), t.Env...)
	if t.isPodman() {
		return valueIn(env, "CONTAINER_CONNECTION") == "" && isLocalEndpoint(valueIn(env, "CONTAINER_HOST"))
	}
	endpoint, err := t.ask(ctx, "context", "inspect", "--format", "{{.Endpoints.docker.Host}}")
	return err == nil && isLocalEndpoint(strings.TrimSpace(string(endpoint))) && isLocalEndpoint(valueIn(env, "DOCKER_HOST"))
}

func isLocalEndpoint(endpoint string) bool {
	parsed, err := url.Parse(endpoint)
	if err != nil {
		return false
	}
	address, _ := netip.ParseAddr(parsed.Hostname()) // A name gives the zero address.
	return endpoint == "" || parsed.Scheme == "unix" || parsed.Scheme == "npipe" || parsed.Hostname() == "localhost" || address.IsLoopback()
}
