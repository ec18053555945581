// Package network reads a tab's requests, and changes them by rules.
package network

import (
	"tabwire/broker/api"
	"tabwire/broker/internal/page"
)

// Handlers lists this domain's operations.
func Handlers() []page.Handler {
	return []page.Handler{
		page.Handle(api.Network, list),
		page.Handle(api.NetworkShow, show),
		page.Handle(api.NetworkWait, wait),
		page.Handle(api.NetworkMessages, messages),
		page.Handle(api.NetworkBeacons, beacons),
		page.Handle(api.NetworkCapture, capture),
		page.Handle(api.NetworkLog, logRequests),
		page.Handle(api.HAR, exportHAR),
		page.Handle(api.Fetch, fetch),
		page.Handle(api.Rules, listRules),
		page.Handle(api.RulesAdd, addRule),
		page.Handle(api.RulesReplay, addReplay),
		page.Handle(api.RulesAuth, addAuth),
		page.Handle(api.RulesRemove, removeRules),
	}
}

func logRequests(c *page.Call, p api.NetworkLogParams) (api.Done, error) {
	if c.Session.LogRequests(!p.Off); p.Off {
		return api.Done{Message: "requests are not logged"}, nil
	}
	return api.Done{Message: "requests are logged"}, nil
}

// resume is for an operation that reads the record of requests.
func resume(c *page.Call) error {
	if err := c.Tab.Activity.RequireRequests(); err != nil {
		return err
	}
	return c.Tab.Activity.Resume(c)
}
