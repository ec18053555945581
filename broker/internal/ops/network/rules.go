package network

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/har"
	"tabwire/broker/internal/page"
)

const (
	// maxRules bounds a session's rules on one tab, and so the bodies that they hold.
	maxRules = 50
	// maxReplayBytes bounds the archives that a session replays in all its tabs, which are far larger than bodies.
	maxReplayBytes = 2 * har.MaxBytes
)

// rule is one interceptor of a session, with its tally.
type rule struct {
	// call is the one that added it, for its caller's rights.
	call   *page.Call
	remove func()
	// replayBytes is the size of its archive, if it has one.
	replayBytes int64

	mu    sync.Mutex
	shown api.Rule
}

type ruleSet struct {
	mu    sync.Mutex
	rules []*rule
}

// ruleNumbers keeps ids apart across a session's tabs.
type ruleNumbers struct{ last atomic.Int64 }

// replayBudget is the bytes of a session's archives.
type replayBudget struct{ used atomic.Int64 }

func (b *replayBudget) take(size int64) (giveBack func(), err error) {
	giveBack = sync.OnceFunc(func() { b.used.Add(-size) })
	if b.used.Add(size) > maxReplayBytes && size > 0 {
		giveBack()
		return nil, fault.New(fault.RateLimited, "a session replays at most %d MiB of archives", maxReplayBytes>>20).WithHint("Remove some with `rules remove`.")
	}
	return giveBack, nil
}

func newRule(c *page.Call, match, action string) *rule {
	return &rule{call: c.With(c.Session.Life()), shown: api.Rule{Match: match, Action: action}}
}

// install puts the rule in force until it is removed or the session ends.
func (r *rule) install(c *page.Call, interceptor page.Interceptor) (api.Rule, error) {
	if err := c.Tab.Activity.Resume(c); err != nil {
		return api.Rule{}, err
	}
	set := page.State[ruleSet](c.Tab)
	if len(set.all()) >= maxRules {
		return api.Rule{}, fault.New(fault.RateLimited, "the tab already has %d rules", maxRules).WithHint("Remove some with `rules remove`.")
	}
	giveBack, err := page.State[replayBudget](c.Session).take(r.replayBytes)
	if err != nil {
		return api.Rule{}, err
	}
	r.shown.ID = "n" + strconv.FormatInt(page.State[ruleNumbers](c.Session).last.Add(1), 10)
	interceptor.Rank = page.RankRules
	stop, err := c.Tab.Intercept(c, interceptor)
	if err != nil {
		giveBack()
		return api.Rule{}, err
	}
	unpin := c.Tab.Pin()
	end := func(context.Context) {
		stop()
		unpin()
		giveBack()
	}
	forget := c.Tab.Defer(end)
	r.remove = func() {
		end(context.Background())
		forget()
	}
	set.mu.Lock()
	defer set.mu.Unlock()
	set.rules = append(set.rules, r)
	return r.describe(), nil
}

func (s *ruleSet) all() []*rule {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.rules)
}

func (r *rule) describe() api.Rule {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.shown
}

// claim counts a hit, unless the rule has had its limit. A limit of 0 is none.
func (r *rule) claim(limit int) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if limit > 0 && r.shown.Hits >= limit {
		return false
	}
	r.shown.Hits++
	return true
}

// note records why a request was left alone, and tells the session the first time.
func (r *rule) note(problem error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.shown.Problem == "" {
		r.call.Session.Note(fmt.Sprintf("rule %s was not applied: %s", r.shown.ID, api.OneLine(problem.Error())))
	}
	r.shown.Problem = problem.Error()
}

// mayAnswer reports whether the caller may decide what a request gets, which the page could run as script.
func (r *rule) mayAnswer(request *page.PausedRequest) bool {
	err := r.call.RequireScriptRight(r.call.Tab.SiteOf(request))
	if err != nil {
		r.note(err)
	}
	return err == nil
}

// checkMayAnswer refuses at once a rule that could not apply to the page that the tab shows.
func checkMayAnswer(c *page.Call) error {
	if c.Tab.URL() == "about:blank" {
		return nil
	}
	return c.RequireScriptRight(c.Tab.URL())
}

func listRules(c *page.Call, _ api.None) (api.RuleList, error) {
	list := api.RuleList{Rules: []api.Rule{}}
	for _, each := range page.State[ruleSet](c.Tab).all() {
		list.Rules = append(list.Rules, each.describe())
	}
	return list, nil
}

func removeRules(c *page.Call, p api.RulesRemoveParams) (api.Done, error) {
	if p.All == (p.ID != "") {
		return api.Done{}, fault.New(fault.InvalidParams, "give a rule's id, or `all`").WithHint("List them with `rules`.")
	}
	set := page.State[ruleSet](c.Tab)
	set.mu.Lock()
	defer set.mu.Unlock()
	before := len(set.rules)
	set.rules = slices.DeleteFunc(set.rules, func(each *rule) bool {
		if p.All || each.describe().ID == p.ID {
			each.remove()
			return true
		}
		return false
	})
	if !p.All && len(set.rules) == before {
		return api.Done{}, fault.New(fault.UnknownHandle, "this session has no rule %q on the tab", api.ShortURL(p.ID)).WithHint("List them with `rules`.")
	}
	return api.Done{Message: "removed " + api.Count(before-len(set.rules), "rule")}, nil
}
