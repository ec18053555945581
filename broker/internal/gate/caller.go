// Package gate decides what a caller may do, from facts alone. Package runner gathers those, and acts on the answer.
package gate

import (
	"tabwire/auth"
	"tabwire/auth/fault"
	"tabwire/broker/api"
)

// Caller is who makes a call, as its token and its connection show.
type Caller struct {
	auth.Identity
	// OnBrokerSocket is true for a call on the browser machine's own socket, and never over a tunnel.
	OnBrokerSocket bool
	// From says where the owner connects from, for the person to read.
	From string
}

// MayManage reports whether the caller is the person, at the browser's machine.
func (c Caller) MayManage() bool { return c.OnBrokerSocket && c.Name == auth.LocalOwner }

// MayHearOfPages reports whether notes about pages may reach the caller.
func (c Caller) MayHearOfPages() bool {
	return c.Has(auth.ScopeRead) || c.Has(auth.ScopeAct) || c.Has(auth.ScopeEval)
}

// RequireScope says whether the caller's token has a scope that an operation needs.
func (c Caller) RequireScope(op *api.Operation, scope auth.Scope) error {
	if c.Has(scope) {
		return nil
	}
	return fault.New(fault.ScopeMissing, "%s needs the scope %q, which this token lacks", op.Name, scope)
}

// MayRequest makes the checks that need no browser.
func (c Caller) MayRequest(request *api.Decoded) error {
	if op := request.Op; op.Admin && !c.MayManage() {
		return fault.New(fault.AccessDenied, "%s works only on the browser's machine", op.Name).WithHint("Run it there.")
	}
	for _, scope := range request.Scopes() {
		if err := c.RequireScope(request.Op, scope); err != nil {
			return err
		}
	}
	return nil
}
