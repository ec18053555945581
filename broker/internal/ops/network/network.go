// Package network reads a tab's requests, and changes them by rules.
package network

import (
	"tabwire/broker/api"
	"tabwire/broker/internal/session"
)

// Handlers lists this domain's operations.
func Handlers() []session.Handler {
	return []session.Handler{
		session.Handle(api.Network, list),
		session.Handle(api.NetworkShow, show),
		session.Handle(api.NetworkWait, wait),
		session.Handle(api.NetworkMessages, messages),
		session.Handle(api.NetworkBeacons, beacons),
		session.Handle(api.NetworkCapture, capture),
		session.Handle(api.HAR, exportHAR),
		session.Handle(api.Fetch, fetch),
		session.Handle(api.Rules, listRules),
		session.Handle(api.RulesAdd, addRule),
		session.Handle(api.RulesReplay, addReplay),
		session.Handle(api.RulesAuth, addAuth),
		session.Handle(api.RulesRemove, removeRules),
	}
}
