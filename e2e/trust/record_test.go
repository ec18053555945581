package trust

import (
	"os"
	"strings"
	"testing"

	"tabwire/auth/fault"
	"tabwire/broker"
	"tabwire/broker/api"
	h "tabwire/e2e/harness"
)

func TestTheLogAndMetricsHoldNoValuesAndOnlyAnOwnersOwn(t *testing.T) {
	stack, site := h.Shared(), h.NewSite(t)
	mine, other := stack.Join(t, api.InviteParams{}).Agent(t), h.Open(t, ``)
	mine.Navigate(site.Page(`<input>`) + "?token=" + secret)
	mine.Text("fill", P{"target": "input", "text": secret})
	var notes []string
	for range 4 {
		notes = append(notes, mine.Try(api.FormatText, "click", P{"target": "##"}).Notes...)
	}
	h.Contains(t, strings.Join(notes, "\n"), "has now failed with invalid_selector")

	entries := h.Call(mine, api.Log, nil).Entries
	h.Equal(t, len(entries), 6)
	filled := entries[1]
	h.Equal(t, [5]string{filled.Owner, filled.Session, filled.Op, filled.Origin, filled.Outcome}, [5]string{mine.Machine.Owner, mine.Session, "fill", h.OnHost("localhost", site.URL), "ok"})
	h.Equal(t, entries[2].Outcome, string(fault.InvalidSelector))
	h.Equal(t, len(h.Call(other, api.Log, P{"owner": mine.Machine.Owner}).Entries), 0)
	h.Contains(t, stack.Local.Run(t, "log"), mine.Machine.Owner+"/", other.Machine.Owner+"/")
	stored, err := os.ReadFile(stack.Local.Home.Path("audit.jsonl"))
	h.Check(t, err)
	h.Lacks(t, string(stored), secret)

	owners := h.Call(mine, api.Metrics, nil).Owners
	h.Equal(t, [3]any{len(owners), owners[0].Errors, owners[0].Repeats > 0}, [3]any{1, map[string]int{"invalid_selector": 4}, true})
}

func TestAnOwnerAtALimitLeavesOthersWorking(t *testing.T) {
	const callRate = 200
	stack := h.NewStack(t, h.Options{Limits: broker.Limits{CallRate: callRate}})
	greedy, other := stack.Join(t, api.InviteParams{}), stack.Agent(t)
	other.Navigate(h.NewSite(t).Page(``))

	flood := greedy.Agent(t)
	steps := make([]P, 50)
	for i := range steps {
		steps[i] = P{"op": "metrics"}
	}
	eventuallyFails(t, flood, fault.RateLimited, "batch", P{"steps": steps})
	h.Equal(t, other.Eval("1"), "1")

	hoarder := stack.Join(t, api.InviteParams{})
	for range h.MaxSessionsPerOwner {
		hoarder.Agent(t).Text("metrics", nil)
	}
	h.Contains(t, hoarder.Agent(t).Fails(fault.RateLimited, "metrics", nil), "sessions")
	h.Equal(t, other.Eval("1"), "1")
}

func TestEachBrowserHasANameAndNoneEvictsAnother(t *testing.T) {
	stack, site := h.NewStack(t, h.Options{}), h.NewSite(t)
	first := stack.Agent(t)
	first.Navigate(site.Page(``, "Set-Cookie", "profile=first"))
	stack.LaunchAnother(t)

	browsers := h.Call(first, api.Status, nil).Browsers
	h.Equal(t, len(browsers), 2)
	devbox, name := first.Machine, browsers[1].Name
	h.Equal(t, name, browsers[0].Name+"-2")
	devbox.Run(t, "--session", "second", "--browser", name, "navigate", site.Page(``))
	h.Equal(t, devbox.Run(t, "--session", "second", "eval", "document.cookie"), `""`)
	h.Equal(t, first.Eval("document.cookie"), "profile=first")
	h.Contains(t, devbox.Fails(t, fault.NoBrowser, "--browser", "netscape", "tabs", "--timeout", "300ms"), "netscape", "tabwire status")
}
