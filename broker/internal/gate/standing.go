package gate

import (
	"errors"

	"tabwire/auth"
	"tabwire/auth/fault"
	"tabwire/bridge"
	"tabwire/broker/api"
)

// Facts is all that a decision depends on.
type Facts struct {
	Caller Caller
	// Access is what the person has decided, in the browser that the call is for.
	Access bridge.Access
	// Policy is the broker's file. While that has a PolicyError, every site is closed.
	Policy      auth.Policy
	PolicyError error
	// OwnPorts are the broker's.
	OwnPorts []int
	Forwards Forwards
}

// Forwards is the ports of the browser's machine that lead to the owners' servers.
type Forwards interface {
	// BrowserPorts maps each of an owner's to its server's own port. It must be quick.
	BrowserPorts(owner string) map[int]int
	// Check forbids a site that is another owner's forward.
	Check(owner string, site auth.Site) error
}

// ErrUngranted is inside a refusal that the person can lift in the browser.
var ErrUngranted = errors.New("not granted")

// Ungranted is such a refusal, with what to ask the person for.
type Ungranted struct {
	Request bridge.AccessRequest
	what    string
}

func (u *Ungranted) Error() string { return "the person has not allowed this owner to " + u.what }

func (u *Ungranted) Unwrap() error { return ErrUngranted }

// NoMoreAsking is the hint after the person's no.
const NoMoreAsking = "No prompt is waiting. Do not ask again unless the person tells you to."

// Refused takes the refusal's place when the person has just said no to that, so that it raises no prompt.
func (u *Ungranted) Refused(code fault.Code, no string) error {
	if no == bridge.NoTakenBack {
		return fault.New(code, "the person took back the tab that they shared").WithHint(NoMoreAsking)
	}
	return fault.New(code, "the person said no: you may not %s", u.what).WithHint(NoMoreAsking)
}

// Admit says whether a call may begin in the browser. Without a grant it asks for all that the call shows
// it will need, so that one answer is enough.
func (f Facts) Admit(request *api.Decoded) error {
	op := request.Op
	switch err := f.Barred(op); {
	case fault.Is(err, fault.AccessDenied):
		return fault.New(fault.AccessDenied, "%w", &Ungranted{Request: f.needsOf(request), what: "use this browser"})
	case err != nil:
		return err
	case op.Needs >= api.NeedsGrant && f.PolicyError != nil:
		return f.PolicyError
	case op.Consent != "":
		return f.RequireConsent(op.Consent)
	}
	return nil
}

// Barred is the reason, if there is one, to stop a call that is running.
func (f Facts) Barred(op *api.Operation) error {
	if f.Access.PausedByBar {
		return fault.New(fault.Paused, "the person paused all agents, by closing Chrome's debugging bar")
	}
	if f.Access.Paused {
		return fault.New(fault.Paused, "the person paused all agents")
	}
	if op.Needs >= api.NeedsGrant && !f.Access.Granted(f.Caller.ID) {
		return fault.New(fault.AccessDenied, "the person has withdrawn this owner's access").WithHint(NoMoreAsking)
	}
	return nil
}

func (f Facts) needsOf(request *api.Decoded) (needs bridge.AccessRequest) {
	if consent := request.Op.Consent; consent != "" {
		needs.Consents = []string{string(consent)}
	}
	for _, given := range request.Values(api.KindURL) {
		lack, named := errors.AsType[*Ungranted](f.PermitParam(request, given))
		if named && needs.URL == "" {
			needs.URL = lack.Request.URL
		}
		// A loopback port may turn out to be the owner's own, once it may forward.
		if named && !isLoopback(lack.Request.Sites[0]) {
			needs.Sites = append(needs.Sites, lack.Request.Sites...)
		}
	}
	return needs
}

func isLoopback(pattern string) bool {
	site, err := auth.ParsePattern(pattern)
	return err == nil && site.IsLoopback()
}

// RequireConsent says whether the person gave a separate consent.
func (f Facts) RequireConsent(consent api.Consent) error {
	if f.Access.Consented(f.Caller.ID, string(consent)) {
		return nil
	}
	return fault.New(fault.AccessDenied, "%w", &Ungranted{Request: bridge.AccessRequest{Consents: []string{string(consent)}}, what: "use their " + string(consent)})
}
