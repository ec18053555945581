package bridge

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"tabwire/auth"
)

// maxPausedRequests bounds the requests that one tab's interceptors hold. More fail, since letting them
// pass would let a page get around a block.
const maxPausedRequests = 2048

// Stage is when a request is paused.
type Stage string

// The stages.
const (
	StageRequest  Stage = "Request"
	StageResponse Stage = "Response"
)

// Pattern picks the requests to pause.
type Pattern struct {
	// URL is as MatchWildcard reads it. Empty is every URL.
	URL string `json:"urlPattern,omitempty"`
	// Type is Chrome's resource type, such as "Document". Empty is every type.
	Type string `json:"resourceType,omitempty"`
	// Stage is StageRequest if empty.
	Stage Stage `json:"requestStage,omitempty"`
}

// Rank orders interceptors. Of one rank, the newest is asked first.
type Rank int

// The ranks. Policy is first, so that nothing answers for a request that it forbids.
const (
	RankPolicy Rank = iota - 1
	RankRules
	RankCapture
	RankClient
)

// Interceptor is one party's interest in a tab's requests. Its functions run on a goroutine of the
// request's own, so they may wait. Their context ends when the debugger detaches or the interceptor is removed.
type Interceptor struct {
	Rank     Rank
	Patterns []Pattern
	// LocalhostPatterns marks the interceptor that judges requests to localhost, which the extension's own rules then
	// let through to it. They replace Patterns, and may change: call RenewPatterns when they have. It must be quick.
	LocalhostPatterns func() []Pattern
	// Fresh turns off the cache and service workers, which answer requests that are then never paused.
	Fresh bool
	// Optional ones stand back while a dev server's page loads its modules. Chrome detours every request
	// while anything at all is intercepted, which makes that take half as long again.
	Optional bool
	// Paused reports whether it took the request, and so has answered it or will. One that it only
	// amended goes on to the next interceptor, and is continued with every amendment.
	Paused func(context.Context, *PausedRequest) (taken bool)
	// Challenged is Paused for a matching request's demand for credentials, which is in its Challenge.
	Challenged func(context.Context, *PausedRequest) (taken bool)
}

type interceptor struct {
	Interceptor
	life context.Context
}

func (i Interceptor) patterns() []Pattern {
	if i.LocalhostPatterns != nil {
		return i.LocalhostPatterns()
	}
	return i.Patterns
}

// interception is the one user of a tab's Fetch domain.
type interception struct {
	paused atomic.Int32
	// mu is held while Fetch is set on a target, so that the last setting sent is the newest.
	mu  sync.Mutex
	all []*interceptor
	// hurried says that the optional ones stand back.
	hurried bool
}

// Intercept adds an interceptor, which lasts across a detach. It is in force on return, or from the
// next attach if the tab is not attached. remove does not block.
func (t *Tab) Intercept(ctx context.Context, added Interceptor) (remove func(), err error) {
	remove, inForce := t.StartIntercept(added)
	if err := inForce(ctx); err != nil {
		remove()
		return nil, err
	}
	return remove, nil
}

// StartIntercept is Intercept with its wait apart, for a caller whose commands must keep their order.
func (t *Tab) StartIntercept(added Interceptor) (remove func(), inForce func(context.Context) error) {
	life, end := context.WithCancel(t.life)
	entry := &interceptor{Interceptor: added, life: life}
	state := &t.interception
	remove = sync.OnceFunc(func() {
		end()
		state.mu.Lock()
		defer state.mu.Unlock()
		state.all = slices.DeleteFunc(slices.Clone(state.all), func(other *interceptor) bool { return other == entry })
		for _, target := range t.FrameTargets() {
			target.Post(state.setting())
			if added.Fresh {
				state.setCaches(target)
			}
		}
	})

	state.mu.Lock()
	state.all = append([]*interceptor{entry}, state.all...)
	slices.SortStableFunc(state.all, func(a, b *interceptor) int { return cmp.Compare(a.Rank, b.Rank) })
	defer state.mu.Unlock()
	if added.Fresh {
		for _, target := range t.FrameTargets() {
			state.setCaches(target)
		}
	}
	return remove, t.sendPatterns()
}

// RenewPatterns sends the interceptors' patterns again. It does not block.
func (t *Tab) RenewPatterns() (inForce func(context.Context) error) {
	t.interception.mu.Lock()
	defer t.interception.mu.Unlock()
	return t.sendPatterns()
}

// sendPatterns is called with the interception's mutex held.
func (t *Tab) sendPatterns() (inForce func(context.Context) error) {
	sent := map[*Target]*Pending{}
	for _, target := range t.FrameTargets() {
		sent[target] = target.Start(t.interception.setting())
	}
	return func(ctx context.Context) (err error) {
		for target, pending := range sent {
			// A frame that went away has no requests to miss.
			if failure := pending.Wait(ctx, nil); failure != nil && (target.Type == TargetPage || !isChromeRefusal(failure)) {
				err = failure
			}
		}
		return err
	}
}

// FrameTargets lists the attached targets that hold frames. A worker's requests pass through its frame's.
func (t *Tab) FrameTargets() []*Target {
	return slices.DeleteFunc(t.Targets(), func(target *Target) bool { return !target.HasFrames() })
}

// setting is the command that gives a target the union of all patterns.
func (s *interception) setting() (method string, params any) {
	var patterns []Pattern
	seen, challenges := map[Pattern]bool{}, false
	for _, each := range s.all {
		if each.Optional && s.hurried {
			continue
		}
		challenges = challenges || each.Challenged != nil
		for _, pattern := range each.patterns() {
			if !seen[pattern] {
				seen[pattern], patterns = true, append(patterns, pattern)
			}
		}
	}
	if len(patterns) == 0 {
		return "Fetch.disable", nil
	}
	return "Fetch.enable", Params{"patterns": patterns, "handleAuthRequests": challenges, "judgesLocalhost": s.judgesLocalhost()}
}

func (s *interception) judgesLocalhost() bool {
	return slices.ContainsFunc(s.all, func(each *interceptor) bool { return each.LocalhostPatterns != nil })
}

// settle waits until the extension's rules let requests to localhost through, so that a tab's first load finds them so.
func (s *interception) settle(ctx context.Context, root *Target) error {
	s.mu.Lock()
	if !s.judgesLocalhost() {
		s.mu.Unlock()
		return nil
	}
	sent := root.Start(s.setting())
	s.mu.Unlock()
	return sent.Wait(ctx, nil)
}

func (s *interception) prepare(target *Target) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.all) > 0 && target.HasFrames() {
		target.Post(s.setting())
		s.setCaches(target)
	}
}

func (s *interception) setCaches(target *Target) {
	fresh := slices.ContainsFunc(s.all, func(each *interceptor) bool { return each.Fresh })
	target.Post("Network.setCacheDisabled", Params{"cacheDisabled": fresh})
	target.Post("Network.setBypassServiceWorker", Params{"bypass": fresh})
}

// Unhurry brings the optional interceptors back. They are in force on return.
func (t *Tab) Unhurry(ctx context.Context) error { return t.hurry(false)(ctx) }

func (t *Tab) hurry(on bool) (inForce func(context.Context) error) {
	s := &t.interception
	s.mu.Lock()
	defer s.mu.Unlock()
	isNeeded := func(each *interceptor) bool { return !each.Optional }
	if s.hurried == on || (on && (len(s.all) == 0 || slices.ContainsFunc(s.all, isNeeded))) {
		return func(context.Context) error { return nil }
	}
	s.hurried = on
	return t.sendPatterns()
}

// followLoad hurries from a local page's arrival until its modules have run.
func (t *Tab) followLoad(event Event) {
	var navigated struct{ Frame frameInfo }
	switch {
	case event.Target.Type != TargetPage:
	case event.Method == "Page.domContentEventFired":
		t.hurry(false)
	case event.Method == "Page.frameNavigated" && event.Decode(&navigated) && navigated.Frame.ParentID == "":
		site, ok := auth.SiteOf(navigated.Frame.URL)
		t.hurry(ok && site.IsLoopback() && t.Progress().Load < LoadInteractive)
	}
}

func (s *interception) take(event Event) {
	if event.Method != "Fetch.requestPaused" && event.Method != "Fetch.authRequired" {
		return
	}
	request := &PausedRequest{event: event}
	if !event.Decode(request) {
		return
	}
	if s.paused.Add(1) > maxPausedRequests && request.Challenge == nil {
		s.paused.Add(-1)
		request.Fail("Failed")
		return
	}
	s.mu.Lock()
	all := s.all
	s.mu.Unlock()
	go func() {
		defer s.paused.Add(-1)
		if !slices.ContainsFunc(all, func(each *interceptor) bool { return each.offer(request) }) {
			request.Continue()
		}
	}()
}

func (i *interceptor) offer(request *PausedRequest) (taken bool) {
	handle := i.Paused
	if request.Challenge != nil {
		handle = i.Challenged
	}
	if handle == nil || i.life.Err() != nil || !slices.ContainsFunc(i.patterns(), request.matches) {
		return false
	}
	ctx, cancel := context.WithCancel(request.event.Target.debugging.life)
	defer cancel()
	defer context.AfterFunc(i.life, cancel)()
	return handle(ctx, request)
}

func (r *PausedRequest) matches(pattern Pattern) bool {
	return (r.Challenge != nil || cmp.Or(pattern.Stage, StageRequest) == r.Stage()) &&
		(pattern.Type == "" || pattern.Type == r.ResourceType) &&
		(pattern.URL == "" || MatchWildcard(pattern.URL, r.Request.URL))
}

// MatchWildcard matches all of text as Chrome does: * is any run of characters, ? is one or none,
// and a backslash makes the next character plain.
func MatchWildcard(pattern, text string) bool {
	// reached[i] says that the pattern so far can end after i bytes of text.
	reached := make([]bool, len(text)+1)
	reached[0] = true
	for at := 0; at < len(pattern); at++ {
		symbol, plain := pattern[at], false
		if symbol == '\\' && at+1 < len(pattern) {
			at++
			symbol, plain = pattern[at], true
		}
		if symbol == '*' && !plain {
			for i := range len(text) {
				reached[i+1] = reached[i+1] || reached[i]
			}
			continue
		}
		optional := symbol == '?' && !plain
		for i := len(text); i > 0; i-- {
			reached[i] = (optional && reached[i]) || (reached[i-1] && (optional || text[i-1] == symbol))
		}
		reached[0] = reached[0] && optional
	}
	return reached[len(text)]
}

// QuoteWildcard returns the pattern that matches only text.
func QuoteWildcard(text string) string {
	return strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`).Replace(text)
}
