package forward

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"tabwire/auth/fault"
	"tabwire/bridge"
	"tabwire/broker/api"
)

const lastPort = 65535

// placement is one decision on which port of the browser's machine leads to a server.
type placement struct {
	*Table
	browser *bridge.Browser
	owner   string
	to      server
	// page is the dev server whose page calls the port. It is nil when an agent has offered the port.
	page *forward
	// recheck has a relayed port probed even if it has been.
	recheck bool

	// offer is the link's word on the port, once it has been asked.
	offer *api.PortOffer
	// advice is the next step towards keeping the port's number, for a forward that had to move.
	advice string
	// displaced is another forward, which had to make way.
	displaced *forward
}

// isSettled reports whether a forward can be used as it is.
func (p *placement) isSettled(f *forward) bool {
	switch {
	case f == nil || !f.Until.IsZero():
		return false
	case f.Relayed:
		return f.probed && !p.recheck
	}
	return !f.moved() || f.probed || f.Host != "" || !p.vouched(p.owner, f.Port)
}

// settle returns the forward to the server, and makes or moves it if need be. news is empty if it was there already.
func (p *placement) settle(ctx context.Context) (f *forward, news string, err error) {
	if f := p.bound.Load().of(p.owner, p.to); p.isSettled(f) {
		return f, "", nil
	}
	done, err := p.takeTurn(ctx, p.owner)
	if err != nil {
		return nil, "", err
	}
	defer done()
	old := p.bound.Load().of(p.owner, p.to)
	if p.isSettled(old) {
		return old, "", nil
	}
	if f, err = p.place(ctx, old); err != nil || (old != nil && old.BrowserPort == f.BrowserPort) {
		return f, "", err
	}
	p.troubles.set(*f, nil)
	if news = p.describe(f); p.displaced != nil {
		news += "; from now on " + p.displaced.info().Text()
	}
	return f, news, nil
}

func (t *Table) takeTurn(ctx context.Context, owner string) (done func(), err error) {
	t.mu.Lock()
	turn := t.presenceOf(owner).turn
	t.mu.Unlock()
	select {
	case turn <- struct{}{}:
		return func() { <-turn }, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

func (p *placement) place(ctx context.Context, old *forward) (*forward, error) {
	port, wanted := p.to.Port, forward{Owner: p.owner, server: p.to}
	if p.page != nil {
		if err := p.requireListening(ctx); err != nil {
			return nil, err
		}
	}
	if old != nil && !old.Until.IsZero() {
		return p.makeLasting(old), nil
	}
	// On a shared loopback the same port would lead back to itself.
	isElsewhere := p.to.Host != "" || p.bound.Load().isElsewhere(p.owner)
	if err := p.makeWay(ctx); err != nil {
		return nil, err
	}
	if isElsewhere && (p.to.Host == "" || !p.isOwnPort(port)) {
		if f, err := p.add(wanted, port); !fault.Is(err, fault.AddressInUse) {
			return f, err
		}
	}
	if holder := p.bound.Load().at(port); isElsewhere && p.to.Host == "" && (holder == nil || (holder.Owner == p.owner && holder.server == p.to)) {
		if p.holderLeadsHere(ctx) {
			return p.relay(old)
		}
		if err := p.requireListening(ctx); err != nil && old != nil {
			return nil, err // Its server is only restarting, perhaps, and nothing is known of the holder.
		}
	}
	wanted.probed = p.vouched(p.owner, port) && p.offer != nil && p.offer.Listening
	if old != nil && !old.Relayed {
		p.update(p.owner, p.to, func(f *forward) { f.probed = true })
		return old, nil
	}
	return p.add(wanted, p.portsNear(ctx)...)
}

// makeWay moves another of the owner's forwards off the port, which means its machine's own server from now on.
func (p *placement) makeWay(ctx context.Context) error {
	other := p.bound.Load().at(p.to.Port)
	if p.to.Host != "" || other == nil || other.Owner != p.owner || other.server == p.to {
		return nil
	}
	moving := placement{Table: p.Table, owner: p.owner, to: other.server}
	moved, err := p.add(forward{Owner: p.owner, server: other.server}, slices.DeleteFunc(moving.portsNear(ctx), func(port int) bool { return port == p.to.Port })...)
	if err == nil {
		p.displaced = moved
	}
	return err
}

// isOwnPort reports whether localhost with that port already means a server of the owner's machine.
func (p *placement) isOwnPort(port int) bool {
	return p.bound.Load().of(p.owner, server{Port: port}) != nil
}

// makeLasting keeps a forward that may have been made for a login's callback alone.
func (p *placement) makeLasting(old *forward) *forward {
	p.update(p.owner, p.to, func(f *forward) { f.Until = time.Time{} })
	lasting := *old
	lasting.Until = time.Time{}
	return &lasting
}

func (p *placement) requireListening(ctx context.Context) error {
	if p.offer == nil {
		offer, err := p.askOffer(ctx, p.owner, p.to.Port, p.page)
		if err != nil {
			return err
		}
		p.offer = &offer
	}
	if !p.offer.Listening {
		return errNothingListens(p.to.Port)
	}
	return nil
}

// holderLeadsHere decides whether the program that holds the port may stand in for a forward.
// If only the person's word is missing, it asks them.
func (p *placement) holderLeadsHere(ctx context.Context) bool {
	port := p.to.Port
	if p.vouched(p.owner, port) {
		p.advice = fmt.Sprintf("Its holder did not reach your server, which a published port does only if that listens on 0.0.0.0. Then `tabwire forward %d --as %[1]d` moves it back.", port)
		return p.probe(ctx, p.owner, port, probeTimeout) != leadsElsewhere
	}
	// A launched browser lets every owner use all of localhost anyway.
	isThrowaway := p.browser.Access().Throwaway
	if !isThrowaway && !p.firstAsking(p.owner, port) {
		return false
	}
	found := p.probe(ctx, p.owner, port, glanceTimeout)
	if !isThrowaway && found != leadsElsewhere {
		askAbout(p.browser, p.owner, port)
		p.advice = "Its holder may lead to your machine, so the person has been asked. After a yes, navigate again to keep the port."
	}
	return isThrowaway && found == leadsToOwner
}

func (p *placement) relay(old *forward) (*forward, error) {
	if old == nil || !old.Relayed {
		return p.add(forward{Owner: p.owner, server: p.to, Relayed: true, probed: true}, p.to.Port)
	}
	if !old.probed {
		p.update(p.owner, p.to, func(f *forward) { f.probed = true })
	}
	return old, nil
}

// portsNear starts at the far end, because the next few ports are where an app's API and the next dev server will listen.
func (p *placement) portsNear(ctx context.Context) (ports []int) {
	if p.to.Host == "" {
		_ = p.requireListening(ctx) // Only the neighbours matter here.
	}
	for near := min(p.to.Port+api.NearPorts, lastPort); near > p.to.Port; near-- {
		if !p.isOwnPort(near) && (p.offer == nil || !slices.Contains(p.offer.Near, near)) {
			ports = append(ports, near)
		}
	}
	return append(ports, 0)
}

// keep puts the forward on one port of the browser's machine, or fails.
func (p *placement) keep(ctx context.Context, browserPort int) (*forward, error) {
	done, err := p.takeTurn(ctx, p.owner)
	if err != nil {
		return nil, err
	}
	defer done()
	old := p.bound.Load().of(p.owner, p.to)
	if old != nil && old.BrowserPort == browserPort && !old.Relayed {
		return p.makeLasting(old), nil
	}
	f, err := p.add(forward{Owner: p.owner, server: p.to}, browserPort)
	holder := p.bound.Load().at(browserPort)
	if !fault.Is(err, fault.AddressInUse) || p.to != (server{Port: browserPort}) || (holder != nil && (holder.Owner != p.owner || holder.server != p.to)) {
		return f, err
	}
	switch found := p.probe(ctx, p.owner, browserPort, probeTimeout); {
	case found == leadsElsewhere:
		return nil, fault.From(err).Within("its holder does not lead to your server")
	case p.vouched(p.owner, browserPort) || (found == leadsToOwner && p.browser.Access().Throwaway):
		return p.relay(old)
	case p.browser.Access().Throwaway:
		return nil, err
	}
	askAbout(p.browser, p.owner, browserPort)
	return nil, fault.New(fault.AddressInUse, "port %d is held on the browser's machine, and the person has been asked whether its holder leads to your machine", browserPort).
		WithHint("Wait for the answer with `tabwire access request`, and call this again.")
}

// describe tells the agent of a forward that has just been made.
func (p *placement) describe(f *forward) string {
	switch {
	case f.Relayed:
		return f.info().Text()
	case !f.moved():
		return fmt.Sprintf("forwarded your port %d to the browser", f.Port)
	}
	news := fmt.Sprintf("port %d is held on the browser's machine, so %s. ", f.Port, f.info().Text())
	if p.page != nil {
		news += "Your pages' calls are sent there, and arrive with that Host header. "
	}
	news += fmt.Sprintf("Its pages have the origin %s: a CORS allow-list or an OAuth redirect URI that names only port %d will refuse them. ", f.info().URL, f.Port)
	return strings.TrimSpace(news + p.advice)
}
