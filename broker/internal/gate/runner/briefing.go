package runner

import (
	"context"
	"maps"
	"reflect"
	"slices"

	"tabwire/bridge"
	"tabwire/broker/internal/session"
)

// refreshBriefing returns what browsers should know now. Its serial rises only when that has changed.
func (g *Gate) refreshBriefing() *bridge.BrokerState {
	g.refreshing.Lock()
	defer g.refreshing.Unlock()
	defer g.briefedForwards.Store(g.config.Forwards.Serial())
	before, policy := g.briefing.Load(), g.policy.current.Load()
	now := &bridge.BrokerState{Serial: before.Serial, Owners: g.config.Owners(), Ports: g.config.OwnPorts, Policy: policy.rules, PolicySerial: policy.serial}
	if policy.err != nil {
		now.PolicyError = policy.err.Error()
	}
	for i, owner := range now.Owners {
		ports := g.config.Forwards.BrowserPorts(owner.ID)
		now.Owners[i].Forwards = slices.Sorted(maps.Keys(ports))
		maps.DeleteFunc(ports, func(browserPort, port int) bool { return browserPort == port })
		now.Owners[i].Moved = ports
	}
	if reflect.DeepEqual(now, before) {
		return before
	}
	now.Serial++
	g.briefing.Store(now)
	return now
}

// Brief makes sure that the call's browser knows of its owner as it is now. It seldom has to send anything.
func (g *Gate) Brief(c *session.Call) error {
	// Another owner's forwards count too: a port that it has let go stays closed in the browser until that hears so.
	hasForwards := g.briefedForwards.Load() == g.config.Forwards.Serial()
	briefing := g.briefing.Load()
	hasOwner := slices.ContainsFunc(briefing.Owners, func(owner bridge.Owner) bool {
		return owner.ID == c.Caller.ID && len(owner.From) > 0 && slices.Equal(owner.Sites, c.Caller.Sites) && slices.Equal(owner.Scopes, c.Caller.Scopes)
	})
	if !hasForwards || !hasOwner {
		briefing = g.refreshBriefing()
	}
	return brief(c, c.Browser, briefing)
}

func brief(ctx context.Context, browser *bridge.Browser, briefing *bridge.BrokerState) error {
	if browser.Access().StateSerial >= briefing.Serial {
		return nil
	}
	return browser.Request(ctx, "", "broker.brief", briefing, nil)
}
