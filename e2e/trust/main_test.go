// Package trust tries each promise of docs/security.md from the wrong side, in a browser that asks as a person's does.
package trust

import (
	"fmt"
	"net/url"
	"slices"
	"sync"
	"testing"

	"tabwire/auth/fault"
	"tabwire/bridge"
	"tabwire/broker/api"
	h "tabwire/e2e/harness"
)

type P = h.P

func TestMain(m *testing.M) { h.Main(m) }

var asking = sync.OnceValue(func() *h.Stack { return h.NewStack(h.Package(), h.Options{AskConsent: true}) })

// stranger is a new owner that the person has not allowed. Its grant, its prompt and its tabs end with the test.
func stranger(t *testing.T, terms api.InviteParams) *h.Agent {
	t.Helper()
	machine := asking().Join(t, terms)
	owner := asking().OwnerID(t, machine.Owner)
	t.Cleanup(func() {
		_ = asking().Revoke(machine.Owner)
		h.Eventually(t, "the extension has forgotten the owner's prompt", func() bool {
			return !slices.ContainsFunc(asking().Hub().Browsers(), func(browser *bridge.Browser) bool {
				_, asks := browser.Access().Requests[owner]
				return asks
			})
		})
		// Revoking leaves an owner's tabs to the person.
		asking().CloseTargets(t, "http")
	})
	return machine.Agent(t)
}

// trusted is a new owner that the person allowed tabs of its own on all sites.
func trusted(t *testing.T, terms api.InviteParams) *h.Agent {
	t.Helper()
	agent := stranger(t, terms)
	answer(t, asking(), agent, nil, "All sites", "Allow")
	asking().ClosePopup(t)
	return agent
}

// answer has the agent ask for access, and the person press these controls in the real popup.
func answer(t *testing.T, stack *h.Stack, agent *h.Agent, request P, controls ...string) {
	t.Helper()
	answered := inBackground(agent, "access.request", request)
	stack.Press(t, controls...)
	if outcome := <-answered; !outcome.OK {
		t.Fatalf("the request failed: %v", outcome.Error)
	}
}

func inBackground(agent *h.Agent, op string, params P) <-chan api.Outcome {
	outcome := make(chan api.Outcome, 1)
	go func() { outcome <- agent.Try(api.FormatText, op, params).Outcome }()
	return outcome
}

func codeOf(outcome api.Outcome) fault.Code {
	if outcome.Error == nil {
		return ""
	}
	return outcome.Error.Code
}

func eventuallyFails(t *testing.T, agent *h.Agent, code fault.Code, op string, params P) {
	t.Helper()
	h.Eventually(t, fmt.Sprintf("%s fails with %q", op, code), func() bool { return codeOf(agent.Try(api.FormatText, op, params).Outcome) == code })
}

func pause(t *testing.T, agent *h.Agent) (resume func()) {
	t.Helper()
	asking().Press(t, "Pause")
	eventuallyFails(t, agent, fault.Paused, "access", nil)
	resume = sync.OnceFunc(func() {
		asking().Press(t, "Resume")
		h.Eventually(t, "the pause is over", func() bool { return codeOf(agent.Try(api.FormatText, "access", nil).Outcome) != fault.Paused })
	})
	t.Cleanup(resume)
	return resume
}

func hostOf(address string) string {
	parsed, _ := url.Parse(address)
	return parsed.Hostname()
}
