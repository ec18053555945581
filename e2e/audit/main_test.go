package audit

import (
	"os"
	"path/filepath"
	"sync"
	"testing"

	"tabwire/broker/api"
	h "tabwire/e2e/harness"
)

type P = h.P

func TestMain(m *testing.M) { h.Main(m) }

// asking is a browser that behaves as a person's does, and takes a test server's certificate.
var asking = sync.OnceValue(func() *h.Stack {
	return h.NewStack(h.Package(), h.Options{AskConsent: true, BrowserArgs: []string{"--ignore-certificate-errors"}})
})

// answered makes a call while the person presses controls in the real popup.
func answered(t *testing.T, agent *h.Agent, op string, params P, controls ...string) api.Outcome {
	t.Helper()
	outcome := make(chan api.Outcome, 1)
	go func() { outcome <- agent.Try(api.FormatText, op, params).Outcome }()
	asking().Press(t, controls...)
	return <-outcome
}

// guest is an owner that the person allowed on all sites.
func guest(t *testing.T) *h.Agent {
	t.Helper()
	agent := asking().Join(t, api.InviteParams{}).Agent(t)
	h.Equal(t, answered(t, agent, "access.request", nil, "All sites", "Allow").OK, true)
	asking().ClosePopup(t)
	return agent
}

// fresh is an owner with a folder of its own.
func fresh(t *testing.T, terms api.TokenTerms) *h.Agent {
	return h.Shared().Join(t, api.InviteParams{TokenTerms: terms}).Agent(t)
}

func write(t *testing.T, agent *h.Agent, name, content string) {
	t.Helper()
	h.Check(t, os.WriteFile(filepath.Join(agent.Machine.Dir, name), []byte(content), 0o600))
}

func read(t *testing.T, agent *h.Agent, name string) string {
	t.Helper()
	if !filepath.IsAbs(name) {
		name = filepath.Join(agent.Machine.Dir, name)
	}
	content, err := os.ReadFile(name)
	h.Check(t, err)
	return string(content)
}

func module(path string) string { return filepath.Join(h.Root(), "node_modules", path) }
