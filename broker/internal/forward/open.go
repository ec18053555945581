package forward

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"
	"time"

	"tabwire/broker/internal/gate"

	"tabwire/auth/fault"
	"tabwire/bridge"
	"tabwire/broker/api"
	"tabwire/broker/internal/session"
)

// maxOpenedURL is far above any login's, and keeps a prompt's state small.
const maxOpenedURL = 16 << 10

// open shows a URL to the person. Nothing is forwarded until they have agreed.
func (t *Table) open(c *session.Call, p api.OpenParams) (result api.OpenResult, err error) {
	origin, port, ok := api.SplitDestination(p.URL)
	_, _, isLoopback := api.LoopbackDestination(p.URL)
	// xdg-open is also handed files, whose names would pass for hosts.
	if !ok || !strings.HasPrefix(origin.Scheme, "http") || (!isLoopback && !strings.HasPrefix(strings.ToLower(strings.TrimSpace(p.URL)), origin.Scheme+"://")) {
		return result, fault.New(fault.InvalidParams, "open takes only a URL that starts with http:// or https://").
			WithHint("To show a file, serve its folder on localhost and open that.")
	}
	if len(p.URL) > maxOpenedURL {
		return result, fault.New(fault.TooLarge, "the URL is over %d KiB", maxOpenedURL>>10)
	}
	url, _ := api.CompleteURL(p.URL) // It has been read once already.
	owner, isElsewhere := c.Caller.ID, t.bound.Load().isElsewhere(c.Caller.ID)
	isServed := isLoopback && isElsewhere && slices.Contains(offerOf(c).Offer, port)
	if err := c.Permit(url); err != nil && !isServed && !errors.Is(err, gate.ErrUngranted) {
		return result, err
	}
	callback, hasCallback := p.CallbackPort()
	unreserve := func() {}
	if hasCallback && isElsewhere {
		if unreserve, err = t.reserveCallback(c, callback); err != nil {
			return result, err
		}
		defer unreserve()
	}

	id := rand.Text()
	defer c.Browser.Tell(owner, "opening.end", bridge.Params{"id": id})
	if err := askToOpen(c, id, bridge.Params{"id": id, "url": url, "served": isServed}); err != nil {
		return result, err
	}
	if unreserve(); hasCallback {
		if result.Callback = callback; isElsewhere {
			err = t.forwardCallback(c, callback)
		}
	}
	if err == nil && isServed {
		var f *forward
		if f, _, err = (&placement{Table: t, browser: c.Browser, owner: owner, to: server{Port: port}, recheck: true}).settle(c); err == nil && f.moved() {
			url = withPort(origin, f.BrowserPort)
			origin, _, _ = api.SplitDestination(url)
		}
	}
	if err != nil {
		return result, err
	}
	result.Origin = origin.Scheme + "://" + origin.Host
	return result, c.Browser.Request(c, owner, "opening.show", bridge.Params{"id": id, "url": url}, nil)
}

func askToOpen(c *session.Call, id string, opening bridge.Params) error {
	if err := c.Browser.Request(c, c.Caller.ID, "opening.ask", opening, nil); err != nil {
		return err
	}
	var state string
	err := c.Session.Hub().Await(c, func() bool {
		state = ""
		for _, each := range c.Browser.Access().Openings {
			if each.ID == id {
				state = each.State
			}
		}
		return state != bridge.OpeningPending || !c.Browser.Connected()
	})
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return fault.New(fault.Timeout, "the person has not answered, so nothing was opened").WithHint("Tell them to look at the tabwire popup, and call this again.")
	case err != nil:
		return err
	case !c.Browser.Connected():
		return fault.New(fault.NoBrowser, "the browser disconnected before the person answered")
	case state != bridge.OpeningAllowed:
		return fault.New(fault.AccessDenied, "the person chose not to open it").WithHint("Do not ask again unless the person tells you to.")
	}
	return nil
}

// reserveCallback fails before the person is asked if the login could not come back, and keeps the port from other programs meanwhile.
// It never connects to the owner's side, where a login's server often takes one connection and ends.
func (t *Table) reserveCallback(c *session.Call, port int) (release func(), err error) {
	if offerOf(c).Callback != port {
		return nil, fault.New(fault.VersionMismatch, "the tabwire on your machine is too old to take a login's callback").WithHint("Update it, and run `tabwire stop` there.")
	}
	holder := t.bound.Load().at(port)
	if holder != nil && holder.Owner == c.Caller.ID && holder.server == (server{Port: port}) {
		return func() {}, nil
	}
	listeners, err := listenLoopback(c, port)
	if err != nil || holder != nil {
		closeAll(listeners)
		return nil, errCallbackHeld(port)
	}
	return func() { closeAll(listeners) }, nil
}

func (t *Table) forwardCallback(c *session.Call, port int) error {
	done, err := t.takeTurn(c, c.Caller.ID)
	if err != nil {
		return err
	}
	defer done()
	wanted := forward{Owner: c.Caller.ID, server: server{Port: port}, Until: time.Now().Add(api.CallbackLifetime).UTC().Truncate(time.Second)}
	old := t.bound.Load().of(wanted.Owner, wanted.server)
	if old != nil && old.Until.IsZero() {
		wanted.Until = time.Time{}
	}
	if old != nil && !old.moved() {
		t.update(wanted.Owner, wanted.server, func(f *forward) { f.Until = wanted.Until })
		return nil
	}
	if _, err = t.add(wanted, port); fault.Is(err, fault.AddressInUse) {
		return errCallbackHeld(port)
	}
	return err
}

func errCallbackHeld(port int) error {
	return fault.New(fault.AddressInUse, "the login could not come back: its callback port, %d, is held on the browser's machine", port).
		WithHint("Have the tool use another port or its device-code login, or ask the person to free this one.")
}
