package forward

import (
	"context"
	"net"
	"slices"
	"strconv"
	"time"

	"tabwire/bridge"
)

const (
	sweepTimeout = 3 * time.Second
	// maxHosts bounds the names remembered for one forward, and maxUnswept the origins that wait for a browser.
	maxHosts   = 32
	maxUnswept = 4096
)

var usualHosts = []string{"localhost", "127.0.0.1", "::1"}

func (f *forward) lacksHost(host string) bool {
	return !slices.Contains(usualHosts, host) && !slices.Contains(f.Hosts, host) && len(f.Hosts) < maxHosts
}

// noteHost saves at once: the name must be on record before a page can leave anything under it.
func (t *Table) noteHost(seen *forward, host string) {
	t.update(seen.Owner, seen.server, func(f *forward) {
		if f.lacksHost(host) {
			f.Hosts = append(f.Hosts, host)
		}
	})
}

func (t *Table) markUnswept(f *forward) {
	for _, host := range slices.Concat(usualHosts, f.Hosts) {
		for _, scheme := range []string{"http://", "https://"} {
			if origin := scheme + net.JoinHostPort(host, strconv.Itoa(f.BrowserPort)); !slices.Contains(t.Unswept, origin) {
				t.Unswept = append(t.Unswept, origin)
			}
		}
	}
	t.Unswept = t.Unswept[max(len(t.Unswept)-maxUnswept, 0):]
}

// sweep removes the service workers and caches of ended forwards. Left in place, they would
// answer for whatever server has that port next, with the agent's code.
func (t *Table) sweep() {
	t.mu.Lock()
	origins := slices.Clone(t.Unswept)
	t.mu.Unlock()
	if len(origins) == 0 || t.config.Hub == nil {
		return
	}
	ctx, cancel := context.WithTimeout(t.life, sweepTimeout)
	defer cancel()
	browsers := t.config.Hub.Browsers()
	swept := len(browsers) > 0
	for _, browser := range browsers {
		if err := browser.Request(ctx, "", "forward.sweep", bridge.Params{"origins": origins}, nil); err != nil {
			t.config.Log.Warn("cannot sweep up after a forward", "browser", browser.Name, "reason", err)
			swept = false
		}
	}
	if swept {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.Unswept = slices.DeleteFunc(t.Unswept, func(origin string) bool { return slices.Contains(origins, origin) })
		t.save()
	}
}

// sweepWhenBrowsersCome catches up on forwards that ended while no browser was there.
func (t *Table) sweepWhenBrowsersCome() {
	hub := t.config.Hub
	for seen := 0; hub != nil && hub.Await(t.life, func() bool { return len(hub.Browsers()) != seen }) == nil; {
		seen = len(hub.Browsers())
		t.sweep()
	}
}
