package forward

import (
	"errors"
	"fmt"
	"strings"

	"tabwire/broker/internal/gate"

	"tabwire/auth"
	"tabwire/auth/fault"
	"tabwire/bridge"
	"tabwire/broker/internal/session"
)

// explain says why a request to localhost failed, where Chrome's reason does not.
func (p *Pages) explain(tab *bridge.Tab, url, failure string) string {
	site, ok := auth.SiteOf(url)
	if !ok || !site.IsLocalhost() || strings.Contains(failure, "ERR_ABORTED") || strings.Contains(failure, "CORS") {
		return ""
	}
	now, port := p.table.bound.Load(), site.Port
	if why := p.table.troubles.get(tab.Owner, port); why != "" {
		return why
	}
	if f := now.meant(tab.Owner, port); f != nil && (f.BrowserPort == port || !isBlocked(failure)) {
		if !f.Relayed || isBlocked(failure) {
			return ""
		}
		go p.table.update(f.Owner, f.server, func(f *forward) { f.probed = false })
		return fmt.Sprintf("nothing listens on port %d of your machine, or the program that carries it there has ended. The next request finds out which.", port)
	} else if f != nil {
		return fmt.Sprintf("port %d is held on the browser's machine, and this request could not be sent on to %s. Reload the page.", port, f.info().URL)
	}
	if !now.isElsewhere(tab.Owner) && strings.Contains(failure, "ERR_CONNECTION_REFUSED") {
		return sentence(errNothingListens(port))
	}
	if now.machines[tab.Owner].ID == "" {
		return ""
	}
	c := p.callOf(p.table.life, tab)
	switch err := c.Permit(url); {
	case now.isElsewhere(tab.Owner) && (err != nil || !isBlocked(failure)):
		return sentence(errNotForwarded(port, p.whyNotOpened(c, url, port)))
	case errors.Is(err, gate.ErrUngranted):
		return sentence(fault.From(err))
	}
	return ""
}

// isBlocked tells a request that never left Chrome. For a WebSocket, Chrome then gives no reason at all.
func isBlocked(failure string) bool {
	return failure == "" || strings.Contains(failure, "ERR_BLOCKED_BY_CLIENT")
}

// whyNotOpened is why a request to a port opens no forward, unless it comes from a dev server's page in a tab that is being driven.
func (p *Pages) whyNotOpened(c *session.Call, url string, port int) error {
	if err := mayForward(c, url); err != nil {
		return err
	}
	return fault.New(fault.AccessDenied, "only a page of your own dev server opens a port").WithHint("If your machine serves it, run `tabwire forward %d`.", port)
}

func mayForward(c *session.Call, url string) error {
	if !c.Caller.Has(auth.ScopeForward) {
		return fault.New(fault.ScopeMissing, `this token lacks the scope "forward"`)
	}
	return c.Gate.PermitByPolicy(c, url)
}
