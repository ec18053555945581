package runner

import (
	"errors"

	"tabwire/auth"
	"tabwire/auth/fault"
	"tabwire/bridge"
	"tabwire/broker/api"
	"tabwire/broker/internal/session"
)

// ungranted is inside a refusal that the person can lift.
type ungranted struct {
	wish bridge.AccessRequest
	what string
}

func (u *ungranted) Error() string { return "the person has not allowed this owner to " + u.what }

func (u *ungranted) Unwrap() error { return session.ErrUngranted }

// ask raises the prompt that would let a refused call through. Only a call's own failure does so:
// a frame or a request that was merely left out prompts nobody.
func (g *Gate) ask(c *session.Call, err error) {
	if lack, ok := errors.AsType[*ungranted](err); ok && c.Browser != nil {
		c.Browser.Tell(c.Caller.ID, "access.ask", lack.wish)
	}
}

// errNoGrant asks for all that the call shows it will need, so that one answer is enough.
func (g *Gate) errNoGrant(c *session.Call) error {
	lack := &ungranted{what: "use this browser"}
	if op := c.Request.Op; op.Consent != "" {
		lack.wish.Consents = []string{string(op.Consent)}
	}
	for _, given := range c.Request.Values(api.KindURL) {
		site, named := errors.AsType[*ungranted](g.permitDestination(c, given))
		// A loopback port may turn out to be the owner's own, once it may forward.
		if named && !isLoopback(site.wish.Sites[0]) {
			lack.wish.Sites = append(lack.wish.Sites, site.wish.Sites...)
		}
	}
	lack.wish.Ports = g.config.Forwards.Doubts(c)
	return fault.New(fault.AccessDenied, "%w", lack)
}

func isLoopback(pattern string) bool {
	site, err := auth.ParsePattern(pattern)
	return err == nil && site.IsLoopback()
}

// RequireConsent implements session.Gate.
func (g *Gate) RequireConsent(c *session.Call, consent api.Consent) error {
	if c.Browser != nil && c.Browser.Access().Consented(c.Caller.ID, string(consent)) {
		return nil
	}
	return fault.New(fault.AccessDenied, "%w", &ungranted{wish: bridge.AccessRequest{Consents: []string{string(consent)}}, what: "use their " + string(consent)})
}
