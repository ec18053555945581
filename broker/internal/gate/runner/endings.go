package runner

import (
	"slices"
	"time"

	"tabwire/bridge"
	"tabwire/broker/internal/session"
)

// onceIdle is the pause after which an agent's task counts as done, if its session has not ended.
const onceIdle = 15 * time.Minute

// task is an owner's work in one browser, while something is allowed to it only once. Only the upkeep uses it.
type task struct {
	since      time.Time
	hadSession bool
}

type taskKey struct{ browser, owner string }

// lapseGrants ends what was allowed once, when its owner's sessions have ended or gone quiet. It returns the tasks that go on.
func (r *Runner) lapseGrants(before map[taskKey]task) map[taskKey]task {
	tasks := map[taskKey]task{}
	for _, browser := range r.config.Hub.Browsers() {
		for owner, grant := range browser.Access().Grants {
			if !grant.Lapses {
				continue
			}
			key := taskKey{browser.Name, owner}
			now, known := before[key]
			if !known {
				now.since = time.Now()
			}
			hasSession := slices.ContainsFunc(r.config.Sessions.Sessions(owner), func(s *session.Session) bool { return s.BrowserName() == browser.Name })
			if (now.hadSession && !hasSession) || (time.Since(now.since) > onceIdle && r.usageOf(owner).idleFor(onceIdle)) {
				browser.Tell(owner, "access.lapse", nil)
				continue
			}
			now.hadSession = hasSession
			tasks[key] = now
		}
	}
	return tasks
}

// endForwards closes the ports of each owner that lost its last grant. It waits for browsers, so no listener of theirs may call it.
func (r *Runner) endForwards() {
	r.revoked.Range(func(owner, _ any) bool {
		r.revoked.Delete(owner)
		if !slices.ContainsFunc(r.config.Hub.Browsers(), func(b *bridge.Browser) bool { return b.Access().Granted(owner.(string)) }) {
			r.config.Forwards.EndOwner(owner.(string))
		}
		return true
	})
}
