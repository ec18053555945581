package carrier

import (
	"context"
	"strconv"
	"strings"
	"time"

	"tabwire/auth/fault"
)

const (
	// directTimeout gives up soon on a host that does not answer, so that the next attempt finds a network that is back.
	directTimeout = 10 * time.Second
	// wakeTimeout allows for a command that first starts the far side, as gh does with a codespace.
	wakeTimeout = 2 * time.Minute
	// maxConnectTimeout keeps a wait finite whatever the user's config says.
	maxConnectTimeout = time.Hour
)

// connectTimeout is how long the target's command may take to reach the far side.
func (t Target) connectTimeout(ctx context.Context) time.Duration {
	switch t.Kind {
	case SSH:
		config, _ := t.ask(ctx, append([]string{"-G"}, t.sshDestination()...)...) // The connection reports a config that is wrong.
		return sshConnectTimeout(string(config))
	case Command:
		return wakeTimeout
	}
	return 0
}

// sshConnectTimeout reads what `ssh -G` prints. The user's own ConnectTimeout comes first.
func sshConnectTimeout(config string) time.Duration {
	timeout := directTimeout
	for line := range strings.Lines(config) {
		switch key, value, _ := strings.Cut(strings.TrimSpace(line), " "); key {
		case "connecttimeout":
			if seconds, err := strconv.ParseInt(value, 10, 32); err == nil && seconds > 0 {
				return min(time.Duration(seconds)*time.Second, maxConnectTimeout)
			}
		case "proxycommand", "proxyjump":
			timeout = wakeTimeout
		}
	}
	return timeout
}

// explainRoute adds the likely cause to a failure on that system. From version 15, macOS answers a program
// that lacks its Local Network permission as if there were no route.
func explainRoute(system string, failure *fault.Error) *fault.Error {
	if system != "darwin" || !strings.Contains(strings.ToLower(failure.Message), "no route to host") {
		return failure
	}
	failure.Message += " (macOS also says so to a program without its Local Network permission)"
	return failure.WithHint("If that host is up, macOS is keeping tabwire off the local network. Allow it in System Settings > Privacy & Security > Local Network. " +
		"If it is not listed there, run `tabwire stop` and then this command in Apple's Terminal, which needs no permission.")
}
