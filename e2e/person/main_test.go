// Package person tries tabwire as the person meets it: in a window on a desktop, with real keys and clicks.
package person

import (
	"strconv"
	"sync"
	"testing"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	h "tabwire/e2e/harness"
	"tabwire/extension"
)

type P = h.P

const approvalPage = extension.Origin + "/ui/approve.html"

func TestMain(m *testing.M) { h.Main(m) }

// desk is shared, so no test of this package runs beside another.
var desk = sync.OnceValue(func() *desktop { return newDesktop(h.Package()) })

// stranger is a new owner that the person has not allowed. It ends with the test.
func stranger(t *testing.T, name string) *h.Agent {
	t.Helper()
	d := desk()
	machine := d.Join(t, api.InviteParams{Owner: name})
	owner := d.OwnerID(t, name)
	t.Cleanup(func() {
		_ = d.Revoke(name)
		h.Eventually(t, "the extension has forgotten the owner", func() bool {
			access := d.Hub().Browsers()[0].Access()
			_, asks := access.Requests[owner]
			return !asks && !access.Granted(owner)
		})
	})
	return machine.Agent(t)
}

// allowed is a new owner whose request the person answered with these controls, and then with Allow.
func allowed(t *testing.T, name string, request P, controls ...string) *h.Agent {
	t.Helper()
	agent := stranger(t, name)
	answered := inBackground(agent, "access.request", request)
	desk().answer(t, append(controls, "Allow")...)
	h.Equal(t, (<-answered).Error, nil)
	return agent
}

func inBackground(agent *h.Agent, op string, params P) <-chan api.Outcome {
	outcome := make(chan api.Outcome, 1)
	go func() { outcome <- agent.Try(api.FormatText, op, params).Outcome }()
	return outcome
}

// refusal waits until a call fails with that code, and returns its message and its hint.
func refusal(t *testing.T, agent *h.Agent, code fault.Code, op string, params P) string {
	t.Helper()
	var failure *fault.Error
	h.Eventually(t, op+" fails with "+string(code), func() bool {
		failure = agent.Try(api.FormatText, op, params).Error
		return failure != nil && failure.Code == code
	})
	return failure.Message + "\n" + failure.Hint
}

func says(text string) string { return `document.body.innerText.includes(` + strconv.Quote(text) + `)` }
