package snapshot

import (
	"fmt"
	"net/http"
	"slices"
	"time"

	"tabwire/auth"
	"tabwire/broker/api"
	"tabwire/broker/internal/logged"
	"tabwire/broker/internal/outline"
	"tabwire/broker/internal/page"
	"tabwire/broker/internal/sources"
)

const (
	// The first errors are listed, since the later ones tend to follow from them.
	maxProblems     = 10
	maxProblemRunes = 400
)

func state(c *page.Call, _ api.None) (api.PageState, error) {
	main, err := page.Main(c)
	if err != nil {
		return api.PageState{}, err
	}
	var shown api.PageState
	if err := main.Call("read/state.js", "pageState", &shown); err != nil {
		return shown, err
	}
	shown.Tab, shown.Frames = c.Tab.ID, len(c.Tab.Frames())-1
	var overlay *api.ErrorOverlay
	if shown.DevServer, overlay = sources.DevServer(c); overlay != nil {
		shown.ErrorOverlay, shown.ErrorSource = overlay.Message, overlay.Source
	}
	// Chrome's error page has an address of its own.
	shown.URL = main.Slot.URL()
	shown.Hints = hintsFor(shown, main.Slot.Failed())
	return shown, nil
}

func hintsFor(s api.PageState, failed bool) []string {
	hints := []string{}
	add := func(holds bool, format string, args ...any) {
		if holds {
			hints = append(hints, fmt.Sprintf(format, args...))
		}
	}
	add(failed, "the page did not load, and this is Chrome's error page")
	add(s.Status >= http.StatusBadRequest, "the server answered %d %s", s.Status, http.StatusText(s.Status))
	add(s.ErrorOverlay != "", "%s", (&api.ErrorOverlay{Server: s.DevServer, Message: s.ErrorOverlay, Source: s.ErrorSource}).Text())
	add(s.DevServer != "" && s.ErrorOverlay == "", "a %s dev server serves the page, and reloads it when its source changes", s.DevServer)
	add(s.Ready != "complete", "the page is still loading")
	add(s.Visibility == "hidden", "the tab is hidden, so its timers are slow and its animations stopped")
	add(s.Modal != "", "a modal dialog blocks the rest: %s", s.Modal)
	add(s.Tailwind, "the classes are Tailwind's and say little: target by role, label or text")
	return hints
}

func investigate(c *page.Call, p api.InvestigateParams) (result api.Investigation, err error) {
	asked := time.Now()
	if result.State, err = state(c, api.None{}); err != nil {
		return result, err
	}
	if result.Outline, err = outline.Page(c, p.Budget); err != nil {
		return result, err
	}
	// What earlier pages of the tab did may have been mended since.
	start := asked.Add(-time.Duration(result.State.AgeMS) * time.Millisecond)
	console, done := logged.NewConsole(c, sources.Timeout)
	defer done()
	result.ConsoleErrors = consoleErrors(c, console, start)
	if c.Caller.Has(auth.ScopeNetwork) {
		result.FailedRequests = failedRequests(c, console, start)
	}
	c.TakeErrors() // This is their report.
	return result, nil
}

func consoleErrors(c *page.Call, console logged.Console, start time.Time) *api.Problems {
	problems := &api.Problems{Listed: []api.Problem{}}
	// Chrome logs each failed request too, and those are listed apart.
	entries := slices.DeleteFunc(c.Tab.Activity.Console.Since(0).Entries, func(entry page.ConsoleEntry) bool {
		return entry.Level != page.LevelError || entry.Source == "network" || entry.Time.Before(start)
	})
	console.Deepen(entries)
	for _, entry := range entries {
		text := fmt.Sprintf("%q", api.Clip(api.OneLine(entry.Text), maxProblemRunes))
		if place := console.Place(entry); place != nil {
			text += " at " + place.Place()
		}
		tally(problems, text)
	}
	return problems
}

func failedRequests(c *page.Call, console logged.Console, start time.Time) *api.Problems {
	problems := &api.Problems{Listed: []api.Problem{}}
	if err := c.Tab.Activity.RequireRequests(); err != nil {
		c.Session.Note(err.Error() + ", so none is listed as failed")
	}
	told := map[string]string{}
	for _, request := range c.Tab.Activity.Requests.Since(0).Entries {
		if !request.Failed() || request.Started.Before(start) {
			continue
		}
		kind := fmt.Sprint(request.Method, request.URL, request.Status, request.Failure)
		if told[kind] == "" && len(told) < maxProblems {
			failed := console.Request(request)
			told[kind] = api.OneLine(fmt.Sprintf("%s %s %s", failed.Method, api.ShortURL(failed.URL), failed.Outcome()))
		}
		tally(problems, told[kind])
	}
	return problems
}

func tally(problems *api.Problems, text string) {
	problems.Total++
	if at := slices.IndexFunc(problems.Listed, func(p api.Problem) bool { return p.Text == text }); at >= 0 {
		problems.Listed[at].Count++
	} else if len(problems.Listed) < maxProblems {
		problems.Listed = append(problems.Listed, api.Problem{Text: text, Count: 1})
	}
}
