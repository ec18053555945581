package runner

import (
	"slices"
	"strings"

	"tabwire/auth"
	"tabwire/bridge"
	"tabwire/broker/api"
	"tabwire/broker/internal/session"
)

// noForwards is for an isolated browser, whose every port is its owner's.
type noForwards struct{}

func (noForwards) BrowserPorts(string) map[int]int { return nil }
func (noForwards) Check(string, auth.Site) error   { return nil }

func isIsolated(c *session.Call) bool {
	return strings.HasPrefix(c.Session.BrowserName(), bridge.IsolatedPrefix)
}

func (r *Runner) isRevokedFromIsolation(c *session.Call) bool {
	browsers := r.config.Hub.Browsers()
	return len(browsers) > 0 && !slices.ContainsFunc(browsers, func(b *bridge.Browser) bool { return b.Access().Consented(c.Caller.ID, string(api.ConsentIsolated)) })
}

// concernsThePerson reports whether an isolated session's call is for the person's browser all the same.
func concernsThePerson(c *session.Call) bool {
	op := c.Request.Op
	return isIsolated(c) &&
		(op.ForPerson || op.Consent == api.ConsentIsolated || strings.HasPrefix(op.Name, "forward") || strings.HasPrefix(op.Name, "access"))
}

// personsBrowser leaves the session with its own.
func (r *Runner) personsBrowser(c *session.Call) (*bridge.Browser, error) {
	if own := r.config.Hub.Known(c.Session.BrowserName()); own != nil {
		return r.config.Hub.Browser(c, own.Isolation.Parent.Name)
	}
	return r.config.Hub.Browser(c, r.grantingBrowser(c))
}

// grantingBrowser names the first in which the caller is allowed, if any.
func (r *Runner) grantingBrowser(c *session.Call) string {
	for _, browser := range r.config.Hub.Browsers() {
		if browser.Access().Granted(c.Caller.ID) {
			return browser.Name
		}
	}
	return ""
}
