package runner

import (
	"tabwire/broker/api"
	"tabwire/broker/internal/gate"
	"tabwire/broker/internal/session"
)

// facts is what the gate decides a call by, at this moment.
func (r *Runner) facts(c *session.Call) gate.Facts {
	policy := r.policy.current.Load()
	facts := gate.Facts{Caller: c.Caller, Policy: policy.rules, PolicyError: policy.err, OwnPorts: r.config.OwnPorts, Forwards: r.config.Forwards}
	browser := c.Browser
	if browser == nil {
		browser = r.config.Hub.Known(c.Session.BrowserName())
	}
	if browser != nil {
		if facts.Access = browser.Access(); browser.Isolation != nil {
			facts.Forwards = noForwards{}
		}
	}
	return facts
}

// Permit implements session.Gate.
func (r *Runner) Permit(c *session.Call, url string) error {
	return r.facts(c).PermitFor(c.Request, url)
}

// PermitControl implements session.Gate.
func (r *Runner) PermitControl(c *session.Call, url string) error {
	return r.facts(c).PermitControl(url)
}

// PermitByPolicy implements session.Gate.
func (r *Runner) PermitByPolicy(c *session.Call, url string) error {
	return r.facts(c).PermitByPolicy(url)
}

// Serves implements session.Gate.
func (r *Runner) Serves(c *session.Call, url string) bool { return r.facts(c).Serves(url) }

// RequireConsent implements session.Gate.
func (r *Runner) RequireConsent(c *session.Call, consent api.Consent) error {
	return r.facts(c).RequireConsent(consent)
}
