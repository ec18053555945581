// Package snapshot shows an agent what is on a page: its outline, what changed in it, chosen elements, and its state.
package snapshot

import (
	"tabwire/broker/api"
	"tabwire/broker/internal/outline"
	"tabwire/broker/internal/page"
)

// Handlers lists this domain's operations.
func Handlers() []page.Handler {
	return []page.Handler{
		page.Handle(api.Snapshot, outline.Snapshot),
		page.Handle(api.Find, find),
		page.Handle(api.State, state),
		page.Handle(api.Investigate, investigate),
	}
}
