package forward

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"tabwire/broker/internal/gate"

	"tabwire/auth"
	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/session"
	"tabwire/tunnel"
)

// Check is the gate's check that a site is not another owner's forward.
func (t *Table) Check(owner string, site auth.Site) error {
	f := t.bound.Load().at(site.Port)
	if f == nil || !site.IsLoopback() {
		return nil
	}
	if f.Owner != owner {
		return fault.New(fault.URLForbidden, "port %d of the browser's machine is in use by another owner", site.Port).
			WithHint("To see a server of your own, start it first; it then gets a port of its own there.")
	}
	if f.lacksHost(site.Host) {
		t.noteHost(f, site.Host)
	}
	return nil
}

// Reroute makes localhost in a destination mean the caller's machine. It forwards the port, and returns the URL that
// leads to that server. Whenever that is not the URL as given, it leaves the session a note.
func (t *Table) Reroute(c *session.Call, destination string) (string, error) {
	origin, port, ok := api.SplitDestination(destination)
	now, owner := t.bound.Load(), c.Caller.ID
	if !ok || c.Caller.OnBrokerSocket || (c.Browser != nil && c.Browser.Isolation != nil) {
		return destination, nil
	}
	f, news := now.of(owner, server{Host: strings.ToLower(origin.Hostname()), Port: port}), ""
	_, isLoopback := api.LoopbackPort(origin)
	switch isOffered := slices.Contains(offerOf(c).Offer, port); {
	case f != nil:
		origin.Host, isLoopback = "localhost", false
	case !isLoopback || c.Gate.PermitByPolicy(c, withPort(origin, port)) != nil:
		return destination, nil
	case !isOffered || !now.isElsewhere(owner):
		if f = now.meant(owner, port); f == nil {
			return destination, t.refuseUnserved(c, withPort(origin, port), port)
		}
	case !c.Caller.Has(auth.ScopeForward):
		c.Session.Note(fmt.Sprintf(`localhost:%d is the browser machine's own port, not your server: this token lacks the scope "forward"`, port))
		return destination, nil
	default:
		var err error
		if f, news, err = (&placement{Table: t, browser: c.Browser, owner: owner, to: server{Port: port}}).settle(c); err != nil {
			return destination, errNotForwarded(port, err)
		}
	}
	if news == "" && (f.BrowserPort != port || !isLoopback) {
		news = f.info().Text()
	}
	if news != "" {
		c.Session.Note(news)
	}
	if f.BrowserPort == port && isLoopback {
		return destination, nil
	}
	return withPort(origin, f.BrowserPort), nil
}

// withPort takes what api.SplitDestination returns.
func withPort(origin *url.URL, port int) string {
	moved := url.URL{Scheme: origin.Scheme, User: origin.User, Host: net.JoinHostPort(origin.Hostname(), strconv.Itoa(port))}
	return moved.String() + origin.Opaque
}

// refuseUnserved words the refusal of a localhost port that the caller does not serve. It returns nil if the caller may use the browser machine's own.
func (t *Table) refuseUnserved(c *session.Call, destination string, port int) error {
	if !t.bound.Load().isElsewhere(c.Caller.ID) {
		return nil
	}
	silent := errNothingListens(port)
	t.troubles.set(unforwarded(c.Caller.ID, port), silent)
	switch refusal := c.Permit(destination); {
	case refusal == nil:
		c.Session.Note(fmt.Sprintf("%s, so localhost:%d is the browser machine's own", silent.Message, port))
		return nil
	case !tunnel.Listens(c, port), slices.Contains(t.bound.Load().machines[c.Caller.ID].Published, port):
		return silent
	case errors.Is(refusal, gate.ErrUngranted):
		return fault.From(refusal).Within("%s", silent.Message).
			WithHint("Start your server, and call this again. The person has been asked about the program that holds the port on their machine; only if you mean that one, wait with `tabwire access request --site localhost:%d`.", port)
	default:
		return fault.From(refusal).Within("%s", silent.Message)
	}
}

// Doubts lists the held ports among a call's destinations whose holder may lead to the caller, for the person's first prompt to ask about.
func (t *Table) Doubts(c *session.Call) (ports []int) {
	now, owner := t.bound.Load(), c.Caller.ID
	if !now.isElsewhere(owner) || !c.Caller.Has(auth.ScopeForward) {
		return nil
	}
	for _, port := range offerOf(c).Offer {
		if now.at(port) == nil && !t.vouched(owner, port) && tunnel.Listens(c, port) && t.firstAsking(owner, port) && t.probe(c, owner, port, glanceTimeout) != leadsElsewhere {
			ports = append(ports, port)
		}
	}
	return ports
}

// Ready waits until the call's tab has its requests to localhost judged, if it is to.
func (t *Table) Ready(c *session.Call) {
	if c.Tab != nil {
		t.pages.await(c, c.Tab.Tab)
	}
}
