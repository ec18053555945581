// Package handoff asks the person to do something in a tab, and waits for their answer.
package handoff

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"tabwire/auth"
	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/component"
	"tabwire/broker/internal/page"
)

const (
	// maxMessageRunes fits the banner and the popup.
	maxMessageRunes = 400
	handoffIDLength = 8
	// readTimeout is for reading the picked elements, so that an answer at the deadline is not lost.
	readTimeout = 10 * time.Second
)

// handoff is a tab's latest handoff. Its answer can be read again until the next one.
type handoff struct {
	mu     sync.Mutex
	id     string
	picks  bool
	forget func()
}

// Start asks, and waits until the call's deadline.
func Start(c *page.Call, p api.HandoffParams) (api.HandoffResult, error) {
	if c.Browser.IsUnseen() {
		return api.HandoffResult{}, fault.New(fault.Unsupported, "the person cannot see a headless browser").
			WithHint("End the session, and start it with `session start --isolated --headed`.")
	}
	message := api.Printable(api.OneLine(p.Message))
	if message == "" || utf8.RuneCountInString(message) > maxMessageRunes {
		return api.HandoffResult{}, fault.New(fault.InvalidParams, "the message must have 1 to %d characters", maxMessageRunes)
	}
	tab, id := c.Tab, "h"+strings.ToLower(rand.Text()[:handoffIDLength])
	// The extension takes the command even if the caller leaves, so the session must learn of it either way.
	starting, cancel := context.WithTimeout(context.WithoutCancel(c), readTimeout)
	defer cancel()
	if err := tab.StartHandoff(starting, id, p.Kind, message, p.Count); err != nil {
		return api.HandoffResult{}, err
	}
	latest := page.State[handoff](tab)
	latest.mu.Lock()
	if latest.forget != nil {
		latest.forget()
	}
	latest.id, latest.picks = id, p.Kind == "pick"
	latest.forget = tab.Defer(func(context.Context) { tab.Browser.Tell("handoff.end", page.Params{"id": id}) })
	latest.mu.Unlock()
	return await(c, id, p.Kind == "pick")
}

// Resume goes on waiting.
func Resume(c *page.Call, p api.HandoffIDParams) (api.HandoffResult, error) {
	tab, picks, err := find(c, p.ID)
	if err != nil {
		return api.HandoffResult{}, err
	}
	return await(c.On(tab), p.ID, picks)
}

// Cancel withdraws a handoff.
func Cancel(c *page.Call, p api.HandoffIDParams) (api.Done, error) {
	tab, _, err := find(c, p.ID)
	if err == nil {
		err = tab.Browser.Request(c, "handoff.end", page.Params{"id": p.ID}, nil)
	}
	return api.Done{Message: "withdrew handoff " + p.ID}, err
}

func find(c *page.Call, id string) (tab *page.Tab, picks bool, err error) {
	for _, tab := range c.Session.Tabs() {
		latest := page.State[handoff](tab)
		latest.mu.Lock()
		found, picks := id != "" && latest.id == id, latest.picks
		latest.mu.Unlock()
		if found {
			return tab, picks, nil
		}
	}
	return nil, false, errNoHandoff()
}

func errNoHandoff() error {
	return fault.New(fault.UnknownHandle, "this session has no such handoff").WithHint("It was withdrawn, or its tab closed. Start another with `handoff`.")
}

// awaitAnswer outlasts a restart of the extension's worker, but not of the browser.
func awaitAnswer(c *page.Call, id string) (answer page.Handoff, known bool, err error) {
	for {
		err = c.Browser.Await(c, func() bool {
			answer, known = c.Browser.Handoff(id)
			return answer.State != page.HandoffPending || !c.Browser.Connected()
		})
		if err != nil || answer.State != page.HandoffPending {
			return answer, known, err
		}
		if !c.Browser.ComesBack(c) {
			return answer, known, fault.New(fault.NoBrowser, "the browser disconnected before the person answered")
		}
	}
}

func await(c *page.Call, id string, picks bool) (api.HandoffResult, error) {
	answer, known, err := awaitAnswer(c, id)
	result := api.HandoffResult{ID: id, State: answer.State, Tab: c.Tab.ID, URL: c.ShownURL(c.Tab.URL()), Answer: answer.Text, Returned: answer.Returned}
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return result, nil
	case err != nil:
		return result, err
	case !known && c.Tab.Closed() && c.Tab.OpenerID() != "":
		return result, fault.New(fault.TabNotFound, "the popup closed before the person answered").
			WithHint("One does that when a sign-in is over. Look at its opener, tab %s.", c.Tab.OpenerID())
	case !known && c.Tab.Closed():
		return result, fault.New(fault.TabNotFound, "the tab closed before the person answered")
	case !known:
		return result, errNoHandoff()
	case answer.State == page.HandoffDeclined:
		return result, fault.New(fault.AccessDenied, "the person declined").WithHint("Do not go on with that step.")
	case picks:
		reading, cancel := context.WithTimeout(context.WithoutCancel(c), readTimeout)
		defer cancel()
		err = describePicks(c.With(reading), &result)
	}
	return result, err
}

type pick struct {
	// At orders the picks of several frames.
	At      float64
	Element string
	Number  int
	frame   *page.Frame
}

// describePicks adds the elements that the person picked in the frames that policy permits, with their components.
func describePicks(c *page.Call, result *api.HandoffResult) error {
	if err := c.Tab.Attach(c); err != nil {
		return err
	}
	byFrame, err := page.Gather(c, func(frame *page.Frame) (picks []pick, err error) {
		err = frame.Call("picked.js", "picked", &picks, result.ID)
		for i := range picks {
			picks[i].frame = frame
		}
		return picks, err
	})
	all := slices.Concat(byFrame...)
	if err == nil && len(all) == 0 {
		err = fault.New(fault.StaleRef, "what the person picked has left the page, or is in a forbidden frame").WithHint("Ask again with `handoff`.")
	}
	slices.SortFunc(all, func(a, b pick) int { return cmp.Compare(a.At, b.At) })
	for _, one := range all {
		if result.Picked = append(result.Picked, one.Element); !c.Caller.Has(auth.ScopeRead) {
			continue
		}
		// The person's answer must not be lost to a component that cannot be read.
		drawer, failure := component.Describe(c, page.Found{Element: one.frame.Element(one.Number), Label: one.Element}, api.BudgetNormal)
		if failure == nil && drawer.Framework != "" {
			result.Components = append(result.Components, drawer)
		}
	}
	return err
}
