package runner

import (
	"context"
	"reflect"
	"time"

	"tabwire/bridge"
	"tabwire/broker/api"
	"tabwire/broker/internal/session"
)

const (
	// upkeepInterval is how soon an edited policy file holds, and a panel shows a tunnel come or go.
	upkeepInterval = time.Second
	// activityInterval keeps a busy agent from redrawing an open panel for each call.
	activityInterval = 100 * time.Millisecond
)

// keepUp does the gate's background work until ctx ends.
func (r *Runner) keepUp(ctx context.Context) {
	ticker := time.NewTicker(upkeepInterval)
	defer ticker.Stop()
	var tasks map[taskKey]task
	for {
		select {
		case <-ticker.C:
			_ = r.policy.reload(nil) // Each call and each panel reports a broken file.
			r.detachIdleTabs(ctx)
		case <-r.wake:
		case <-ctx.Done():
			return
		}
		tasks = r.lapseGrants(tasks)
		r.endForwards()
		state := r.refreshState()
		for _, browser := range r.config.Hub.AllBrowsers() {
			access := browser.Access()
			if access.StateSerial < state.Serial {
				browser.Tell("", "broker.brief", browser.StateFor(state))
			}
			if access.Watched {
				browser.Tell("", "broker.activity", bridge.Params{"deeds": r.activity.in(browser.Name)})
			}
		}
		select {
		case <-time.After(activityInterval):
		case <-ctx.Done():
		}
	}
}

func (r *Runner) wakeUp() {
	select {
	case r.wake <- struct{}{}:
	default:
	}
}

// decided logs what the person did, and ends the work of an owner that lost its grant.
func (r *Runner) decided(decision bridge.Decision) {
	defer r.wakeUp()
	before, after := decision.Before, decision.After
	note := func(op, ownerID string) {
		entry := api.LogEntry{Time: stamp(time.Now()), OwnerID: ownerID, Browser: decision.Browser.Name, Op: op, Outcome: api.OutcomeOK}
		for _, owner := range r.state.Load().Owners {
			if owner.ID == ownerID {
				entry.Owner = owner.Name
			}
		}
		r.audit.Add(entry)
	}
	if before.Grants == nil {
		return // The browser has only now introduced itself.
	}
	if before.Paused != after.Paused {
		note(map[bool]string{true: "person.pause", false: "person.resume"}[after.Paused], "")
	}
	for owner, grant := range after.Grants {
		if !reflect.DeepEqual(grant, before.Grants[owner]) {
			note("person.grant", owner)
		}
	}
	for owner := range before.Grants {
		if after.Granted(owner) {
			continue
		}
		note("person.revoke", owner)
		r.revoked.Store(owner, true)
		for _, s := range r.config.Sessions.Sessions(owner) {
			if s.BrowserName() == decision.Browser.Name {
				r.config.Sessions.End(s, session.KeepTabs)
			}
		}
	}
}
