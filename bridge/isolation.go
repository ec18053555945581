package bridge

import (
	"crypto/rand"
	"slices"
	"strings"
	"sync/atomic"

	"tabwire/auth/fault"
)

// IsolatedPrefix starts the name of each isolated browser.
const IsolatedPrefix = "isolated:"

// Isolation marks a browser that the broker started for one owner. It is in no list of browsers.
type Isolation struct {
	Owner string
	// Parent is the person's browser, in which they allowed it. Their pause and policy hold here too.
	Parent *Browser
	Headed bool
	// Process is its *launch.Browser, once that has started.
	Process atomic.Value

	name string
}

// Isolate expects an extension that will show the ticket, under that name. forget ends the browser's place in the hub.
func (h *Hub) Isolate(isolation *Isolation) (ticket, name string, forget func()) {
	ticket, isolation.name = rand.Text(), IsolatedPrefix+strings.ToLower(rand.Text()[:tabIDLength])
	h.tickets.Store(ticket, isolation)
	stop := isolation.Parent.OnAccess(func(Access) {
		if browser := h.Known(isolation.name); browser != nil {
			browser.decided.call(browser.Access())
		}
	})
	return ticket, isolation.name, func() {
		stop()
		h.tickets.Delete(ticket)
		browser := h.Known(isolation.name)
		h.mu.Lock()
		h.browsers = slices.DeleteFunc(h.browsers, func(b *Browser) bool { return b == browser })
		h.mu.Unlock()
		if browser != nil {
			browser.closeTabs()
		}
	}
}

// admitIsolated returns nil for a ticket that is not expected.
func (h *Hub) admitIsolated(intro introduction) *Browser {
	h.mu.Lock()
	defer h.mu.Unlock()
	expected, ok := h.tickets.Load(intro.Ticket)
	if !ok {
		return nil
	}
	isolation := expected.(*Isolation)
	if at := slices.IndexFunc(h.browsers, func(b *Browser) bool { return b.Isolation == isolation }); at >= 0 {
		return h.browsers[at]
	}
	browser := newBrowser(h, isolation.name, intro.Profile)
	browser.Isolation, h.browsers = isolation, append(h.browsers, browser)
	return browser
}

// bounded adds what the person has decided in their own browser.
func (i *Isolation) bounded(own Access) Access {
	persons := i.Parent.Access()
	own.Paused, own.Policy = own.Paused || persons.Paused, persons.Policy
	// A headless browser has a clipboard of its own.
	own.SharesClipboard = i.Headed
	return own
}

// StateFor is what a browser is told of the broker. An isolated one hears of its own owner alone, and of no forward.
func (b *Browser) StateFor(state *BrokerState) *BrokerState {
	if b.Isolation == nil {
		return state
	}
	own := *state
	own.Owners = nil
	for _, owner := range state.Owners {
		if owner.ID == b.Isolation.Owner {
			owner.Forwards, owner.Moved = []int{}, nil
			own.Owners = append(own.Owners, owner)
		}
	}
	return &own
}

// ErrIsolatedEnded is the failure of a session whose isolated browser is gone. It never goes on in the person's.
func ErrIsolatedEnded() error {
	return fault.New(fault.NoBrowser, "this session's isolated browser has ended, as it does with the tunnel or the broker").
		WithHint("Start another with `session start --isolated`, or go back to the person's browser with `session end`.")
}
