package runner

import (
	"fmt"
	"hash/maphash"
	"slices"
	"strings"
	"sync"
	"time"

	"tabwire/auth"
	"tabwire/auth/fault"
	"tabwire/bridge"
	"tabwire/broker/api"
	"tabwire/broker/internal/gate"
	"tabwire/broker/internal/session"
)

const (
	// repeatWarning is how many times in a row one call fails one way before the agent is told.
	repeatWarning = 3
	// maxActivityEntries is how many calls the panels' live activity shows.
	maxActivityEntries = 40
)

func stamp(t time.Time) time.Time { return t.UTC().Truncate(time.Millisecond) }

// record logs and counts a call or a step that began at start, and returns its outcome.
func (r *Runner) record(c *session.Call, op, origin string, start time.Time, err error) string {
	entry := api.LogEntry{
		Time: stamp(start), Owner: c.Caller.Name, OwnerID: c.Caller.ID, Op: op, Origin: origin,
		Outcome: api.OutcomeOK, Milliseconds: float64(time.Since(start).Microseconds()) / 1000,
	}
	if c.Session != nil {
		entry.Session = c.Session.Name
	}
	if c.Browser != nil {
		entry.Browser = c.Browser.Name
	}
	if err != nil {
		entry.Outcome = string(fault.From(err).Code)
	}
	r.metrics.AddCall(entry)
	if fault.Is(err, fault.RateLimited) {
		r.usageOf(c.Caller.ID).refusals.Do(func() { r.audit.Add(entry) })
	} else {
		r.audit.Add(entry)
	}
	return entry.Outcome
}

// originOf is the call's destination, or else the page that it starts on.
func originOf(c *session.Call) string {
	var address string
	if given := c.Request.Values(api.KindURL); len(given) > 0 && !c.Request.Op.ReadsAsRelative(given[0]) {
		address, _ = api.CompleteURL(given[0]) // What is no URL has no origin.
	} else if c.Tab != nil {
		address = c.Tab.URL()
	}
	return originAt(address)
}

func originAt(address string) string {
	address = strings.TrimPrefix(address, "blob:")
	site, ok := auth.SiteOf(address)
	if !ok {
		return ""
	}
	scheme, _, _ := strings.Cut(address, ":")
	return scheme + "://" + site.Pattern()
}

// streak is a session's latest run of one call that failed one way.
type streak struct {
	mu      sync.Mutex
	failure uint64
	length  int
}

// warnOfRepeats returns a note for an agent that is stuck in a loop.
func (r *Runner) warnOfRepeats(c *session.Call, call api.Call, err error) []string {
	var failure uint64
	if err != nil {
		failure = maphash.String(r.seed, call.Op+string(call.Params)+string(fault.From(err).Code))
	}
	run := session.State[streak](c.Session)
	run.mu.Lock()
	defer run.mu.Unlock()
	// Looking at the page between attempts does not break the run.
	if err == nil && !c.Request.Op.Changes {
		return nil
	}
	if failure != run.failure {
		run.failure, run.length = failure, 0
	}
	if run.length++; err == nil || run.length < repeatWarning {
		return nil
	}
	r.metrics.AddRepeat(c.Caller.ID, c.Caller.Name)
	return []string{fmt.Sprintf("this call has now failed with %s %d times; try another way, or ask the person", fault.From(err).Code, run.length)}
}

// activity is the latest calls that concerned a browser.
type activity struct {
	mu     sync.Mutex
	latest []*activityEntry
}

type activityEntry struct {
	bridge.ActivityEntry
	browser string
}

// show puts a call into the panels' activity until finish gives it its outcome.
func (r *Runner) show(c *session.Call, origin string) (finish func(outcome string, result api.Result)) {
	if c.Browser == nil {
		return func(string, api.Result) {}
	}
	persons, where := c.Browser, ""
	if persons.Isolation != nil {
		persons, where = persons.Isolation.Parent, " in a clean browser"
	}
	shown := &activityEntry{browser: persons.Name, ActivityEntry: bridge.ActivityEntry{Time: stamp(time.Now()), Owner: c.Caller.Name, Op: c.Request.Op.Command(), Origin: origin}}
	doing, _ := gate.Wording(c.Request)
	shown.Did = "began to " + doing + where
	change := func(edit func()) {
		r.activity.mu.Lock()
		edit()
		r.activity.mu.Unlock()
		if persons.Access().Watched {
			r.wakeUp()
		}
	}
	change(func() {
		r.activity.latest = append(r.activity.latest[max(len(r.activity.latest)+1-maxActivityEntries, 0):], shown)
	})
	return func(outcome string, result api.Result) {
		_, did := gate.Wording(c.Request, elementsOf(result)...)
		if outcome != api.OutcomeOK {
			did = "tried to " + doing
		}
		change(func() { shown.Outcome, shown.Did = outcome, did+where })
	}
}

// elementsOf describes what an action worked on.
func elementsOf(result api.Result) (labels []string) {
	switch done := result.(type) {
	case api.ActionResult:
		labels = []string{done.Target}
	case api.ScrollResult:
		labels = []string{done.Target}
	case api.FormResult:
		for _, field := range done.Fields {
			labels = append(labels, field.Target)
		}
		labels = append(labels, done.Submitted)
	}
	return slices.DeleteFunc(labels, func(label string) bool { return label == "" })
}

// in lists one browser's activity, the newest first.
func (d *activity) in(browser string) []bridge.ActivityEntry {
	d.mu.Lock()
	defer d.mu.Unlock()
	listed := []bridge.ActivityEntry{}
	for _, known := range slices.Backward(d.latest) {
		if known.browser == browser {
			listed = append(listed, known.ActivityEntry)
		}
	}
	return listed
}

// NoteTunnel counts a tunnel that came up.
func (r *Runner) NoteTunnel(owner auth.Identity) {
	r.metrics.AddTunnel(owner.ID, owner.Name)
	r.wakeUp()
}

func (r *Runner) recordHandlers() []session.Handler {
	return []session.Handler{
		session.Handle(api.Log, func(c *session.Call, p api.LogParams) (api.LogResult, error) {
			lost, _ := r.audit.Losses() // First, since it writes the line for a gap that has just ended.
			entries, err := r.audit.Newest(p.Limit, confinedTo(c.Caller), func(entry api.LogEntry) bool {
				return (p.Owner == "" || entry.Owner == p.Owner) && (!p.Errors || entry.Outcome != api.OutcomeOK) &&
					(p.Within == 0 || time.Since(entry.Time) <= p.Within.Std())
			})
			return api.LogResult{Entries: entries, Lost: lost}, err
		}),
		session.Handle(api.Metrics, func(c *session.Call, _ api.None) (api.MetricsResult, error) {
			return api.MetricsResult{
				Since: r.started, Owners: r.metrics.Of(confinedTo(c.Caller)),
				BrowserReconnects: r.config.Hub.Reconnects(), ExtensionErrors: r.config.Hub.ExtensionErrors(),
			}, nil
		}),
	}
}

// confinedTo is the one owner whose records the caller may see, or "" for all.
func confinedTo(caller session.Caller) string {
	if caller.MayManage() {
		return ""
	}
	return caller.ID
}
