// Package aftermath waits for what an action set going, and reports what it caused.
package aftermath

import (
	"net/http"
	"slices"
	"strings"
	"time"

	"tabwire/auth"
	"tabwire/broker/api"
	"tabwire/broker/internal/beacon"
	"tabwire/broker/internal/logged"
	"tabwire/broker/internal/page"
	"tabwire/broker/internal/sources"
)

const (
	// briefWait is how long an action waits for the requests that it started. A slower one is told of later.
	briefWait = time.Second
	// tellingLimit is the most that bodies, objects and source maps may add to a result.
	tellingLimit  = 2 * time.Second
	maxErrorRunes = 300
	maxRequests   = 5
	watchModule   = "act/watch.js"
)

// Action is one that is under way.
type Action struct {
	c            *page.Call
	before       page.Progress
	firstRequest int
	// End stops watching further frames. It must be called.
	End func()
}

// Begin marks the moment before an action.
func Begin(c *page.Call) Action {
	for _, line := range lateIn(c) {
		c.Session.Note(line)
	}
	return Action{c: c, before: c.Tab.Progress(), firstRequest: c.Tab.Activity.Requests.Cursor(), End: c.Tab.WatchFrames()}
}

// Resumed is Begin for an answer to a dialog, which lets go on what the dialog has held up.
func Resumed(c *page.Call) Action {
	action := Action{c: c, before: c.Tab.Progress(), firstRequest: c.Tab.Activity.Requests.Cursor(), End: func() {}}
	action.before.Underway = false
	return action
}

// Effects returns at once if the action started nothing. With patience it also waits for debounces and animations.
// Nothing here fails: an error would say that the action was not done.
func (a Action) Effects(patient bool) api.Effects { return a.Apportion(patient, nil)[0] }

// Mark is a moment in a tab's record.
type Mark struct{ requests, console int }

// MarkNow may be called by a listener.
func MarkNow(tab *page.Tab) Mark {
	return Mark{tab.Activity.Requests.Cursor(), tab.Activity.Console.Cursor()}
}

// Apportion is Effects for several steps in a row, where each mark is the start of another. A step
// gets the requests and errors that began during it, and the last step all else.
func (a Action) Apportion(patient bool, marks []Mark) []api.Effects {
	c, limit := a.c, briefWait
	if patient {
		limit = page.LoadTimeout
	}
	until := time.Now().Add(limit)
	if patient {
		settle(c, page.Watched(c), until, true)
	}
	// One reply may lead to the next request, as a list is loaded again after a save.
	for seen := a.firstRequest; time.Now().Before(until) && hasFetched(c, seen); {
		first := seen
		seen = c.Tab.Activity.Requests.Cursor()
		page.AwaitRequests(c, first, time.Until(until))
		settle(c, page.Watched(c), until, false)
	}
	loading := page.Settle(c, a.before)
	var opened api.Effects
	if !loading {
		opened = openedIn(c, until)
	}
	effects := report(c, a.firstRequest, c.Tab.Progress().Documents == a.before.Documents, marks...)
	last := &effects[len(marks)]
	last.Loading, last.Opened, last.Overlay = loading, opened.Opened, opened.Overlay
	return effects
}

// Fetched reports whether a script has asked for anything since the action began.
func (a Action) Fetched() bool { return hasFetched(a.c, a.firstRequest) }

// OfLoad is the effects of a navigation. Of the new page's requests it names only those that failed or wrote.
func OfLoad(c *page.Call) api.Effects {
	document, found := c.Tab.Activity.Document()
	if !found {
		document.Seq = c.Tab.Activity.Requests.Cursor()
	}
	return report(c, document.Seq, false)[0]
}

func hasFetched(c *page.Call, cursor int) bool {
	return slices.ContainsFunc(c.Tab.Activity.Requests.Since(cursor).Entries, func(r page.LoggedRequest) bool { return r.IsFetch() || r.Type == "script" })
}

func settle(c *page.Call, frames []*page.Frame, until time.Time, forTimers bool) {
	left, stop := page.UntilLeft(c)
	defer stop()
	ctx, cancel := page.ShortOfDeadline(c.With(left), time.Until(until)+briefWait)
	defer cancel()
	var asked []page.PendingCall
	for _, frame := range frames {
		asked = append(asked, frame.Start(watchModule, "settle", min(time.Until(until).Milliseconds(), page.MillisLeft(c)), forTimers))
	}
	for i, frame := range frames {
		_ = frame.Under(ctx).Wait(asked[i], nil) // A page that cannot answer has nothing more to wait for.
	}
}

// openedIn asks the frames that may have opened something. A backdrop alone is waited out until its dialog has come.
func openedIn(c *page.Call, until time.Time) (effects api.Effects) {
	if !c.Tab.IsStirred() || !c.Caller.Has(auth.ScopeRead) || c.Tab.Progress().Underway {
		return effects
	}
	ctx, cancel := page.ShortOfDeadline(c, tellingLimit)
	defer cancel()
	for _, frame := range page.TakeStirred(c.With(ctx)) {
		var reply struct {
			Opened          []string
			Overlay, Dimmed bool
		}
		err := frame.Call("act/opened.js", "opened", &reply)
		if err == nil && reply.Dimmed && time.Now().Before(until) {
			settle(c, []*page.Frame{frame}, until, false)
			err = frame.Call("act/opened.js", "opened", &reply)
		}
		if effects.Opened = append(effects.Opened, reply.Opened...); err == nil && reply.Overlay {
			_, effects.Overlay = sources.DevServer(c)
		}
	}
	return effects
}

// report takes the tab's effects, with the requests after a cursor. Of those that merely read, only `all` names any.
func report(c *page.Call, cursor int, all bool, marks ...Mark) []api.Effects {
	errors, moreErrors := c.TakeErrors()
	effects := append(make([]api.Effects, len(marks)), c.TakeEffects(c.Tab))
	read := c.Tab.Activity.Requests.Since(cursor)
	var named []page.LoggedRequest
	expected := lateRequests{cursor: read.Cursor, until: time.Now().Add(lateWindow)}
	for _, request := range read.Entries {
		if !isNews(c, request) {
			continue
		}
		isNamed := all || isTelling(request)
		if isNamed {
			named = append(named, request)
		}
		if logged.StateOf(request) == logged.StatePending {
			expected.await(request.Seq, isNamed)
		}
	}
	page.State[late](c.Tab).swap(expected)
	for i, mark := range marks {
		requests := takeWhile(&named, func(r page.LoggedRequest) bool { return r.Seq <= mark.requests })
		// Chrome logs a failed request when it ends, which may be during a later step.
		errors = withoutEchoes(errors, requests)
		tell(c, &effects[i], requests, takeWhile(&errors, func(entry page.ConsoleEntry) bool { return entry.Seq <= mark.console }))
	}
	tell(c, &effects[len(marks)], named, errors)
	effects[len(marks)].MoreErrors += moreErrors
	return effects
}

func takeWhile[T any](from *[]T, holds func(T) bool) (taken []T) {
	for len(*from) > 0 && holds((*from)[0]) {
		taken, *from = append(taken, (*from)[0]), (*from)[1:]
	}
	return taken
}

// withoutEchoes leaves out what Chrome logs of each failed request.
func withoutEchoes(errors []page.ConsoleEntry, requests []page.LoggedRequest) []page.ConsoleEntry {
	return slices.DeleteFunc(errors, func(entry page.ConsoleEntry) bool {
		return entry.Source == "network" && slices.ContainsFunc(requests, func(r page.LoggedRequest) bool { return r.URL == entry.Site })
	})
}

// isNews leaves out static assets and analytics, and everything from a caller that may not see requests.
func isNews(c *page.Call, r page.LoggedRequest) bool {
	isAsset := slices.ContainsFunc([]string{"image/", "font/", "audio/", "video/", "/css", "javascript", "/wasm"}, func(kind string) bool { return strings.Contains(r.MIME, kind) })
	switch {
	case !c.Caller.Has(auth.ScopeNetwork) || r.Withheld || !strings.HasPrefix(r.URL, "http"):
		return false
	case r.Type == "document":
		return r.Method != http.MethodGet || r.Status >= http.StatusBadRequest
	}
	return (r.IsFetch() || r.Type == "eventsource") && (r.Failed() || !isAsset) && len(beacon.Decode(r.URL, r.PostData, false)) == 0
}

// isTelling marks a request that failed, or may have changed something. One that its page gave up on has not failed.
func isTelling(r page.LoggedRequest) bool {
	return r.Method != http.MethodGet || (r.Failed() && (r.Status >= http.StatusBadRequest || r.Failure != "net::ERR_ABORTED"))
}

// tell adds the first few requests and errors to the effects, and counts the rest.
func tell(c *page.Call, effects *api.Effects, requests []page.LoggedRequest, errors []page.ConsoleEntry) {
	if len(requests)+len(errors) == 0 {
		return
	}
	console, done := logged.NewConsole(c, tellingLimit)
	defer done()
	errors = withoutEchoes(errors, requests)
	for _, isSpared := range []func(page.LoggedRequest) bool{isTelling, page.LoggedRequest.Failed, func(page.LoggedRequest) bool { return false }} {
		for i := len(requests) - 1; i >= 0 && len(requests) > maxRequests; i-- {
			if !isSpared(requests[i]) {
				requests = slices.Delete(requests, i, i+1)
				effects.MoreRequests++
			}
		}
	}
	for _, request := range requests {
		effects.Requests = append(effects.Requests, console.Request(request))
	}
	// React throws an error again as it retries.
	first := slices.CompactFunc(slices.Clone(errors), func(a, b page.ConsoleEntry) bool { return a.Text == b.Text })
	first = first[:min(len(first), api.MaxReportedErrors)]
	console.Deepen(first)
	places := make([]*api.SourceLine, len(first))
	for i, entry := range first {
		effects.ConsoleErrors = append(effects.ConsoleErrors, api.Clip(entry.Text, maxErrorRunes))
		// Elsewhere the maps are large and the code is someone else's. `console` maps those too.
		if !sources.IsDevelopment(entry.Site) || entry.Source == "network" {
			continue
		}
		if place := console.Place(entry); place != nil && place.File != "" {
			places[i], effects.ErrorSources = place, places
		}
	}
	effects.MoreErrors += len(errors) - len(first)
}
