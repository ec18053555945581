// Package snapshot shows an agent what is on a page: its outline, what changed in it, chosen elements, and its state.
package snapshot

import (
	"tabwire/broker/api"
	"tabwire/broker/internal/outline"
	"tabwire/broker/internal/session"
)

// Handlers lists this domain's operations.
func Handlers() []session.Handler {
	return []session.Handler{
		session.Handle(api.Snapshot, outline.Snapshot),
		session.Handle(api.Find, find),
		session.Handle(api.State, state),
		session.Handle(api.Investigate, investigate),
	}
}
