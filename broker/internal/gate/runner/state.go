package runner

import (
	"context"
	"maps"
	"reflect"
	"slices"

	"tabwire/bridge"
	"tabwire/broker/internal/session"
)

// refreshState returns what browsers should know now. Its serial rises only when that has changed.
func (r *Runner) refreshState() *bridge.BrokerState {
	r.refreshing.Lock()
	defer r.refreshing.Unlock()
	defer r.statedForwards.Store(r.config.Forwards.Serial())
	before, policy := r.state.Load(), r.policy.current.Load()
	now := &bridge.BrokerState{Serial: before.Serial, Owners: r.config.Owners(), Ports: r.config.OwnPorts, Policy: policy.rules, PolicySerial: policy.serial}
	if policy.err != nil {
		now.PolicyError = policy.err.Error()
	}
	for i, owner := range now.Owners {
		ports := r.config.Forwards.BrowserPorts(owner.ID)
		now.Owners[i].Forwards = slices.Sorted(maps.Keys(ports))
		maps.DeleteFunc(ports, func(browserPort, port int) bool { return browserPort == port })
		now.Owners[i].Moved = ports
	}
	if reflect.DeepEqual(now, before) {
		return before
	}
	now.Serial++
	r.state.Store(now)
	return now
}

// SendState makes sure that the call's browser knows of its owner as it is now. It seldom has to send anything.
func (r *Runner) SendState(c *session.Call) error {
	// Another owner's forwards count too: a port that it has let go stays closed in the browser until that hears so.
	hasForwards := r.statedForwards.Load() == r.config.Forwards.Serial()
	state := r.state.Load()
	hasOwner := slices.ContainsFunc(state.Owners, func(owner bridge.Owner) bool {
		return owner.ID == c.Caller.ID && len(owner.From) > 0 && slices.Equal(owner.Sites, c.Caller.Sites) && slices.Equal(owner.Scopes, c.Caller.Scopes)
	})
	if !hasForwards || !hasOwner {
		state = r.refreshState()
	}
	return sendState(c, c.Browser, state)
}

func sendState(ctx context.Context, browser *bridge.Browser, state *bridge.BrokerState) error {
	if browser.Access().StateSerial >= state.Serial {
		return nil
	}
	return browser.Request(ctx, "", "broker.brief", browser.StateFor(state), nil)
}
