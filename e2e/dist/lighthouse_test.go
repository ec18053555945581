//go:build dist

package dist

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	h "tabwire/e2e/harness"
)

// The broker runs in this process, so it looks for Lighthouse on this PATH.
func TestLighthouseScoresAPageAndSaysWhenItIsMissing(t *testing.T) {
	program, err := exec.LookPath(os.Getenv("TABWIRE_TEST_LIGHTHOUSE"))
	if err != nil {
		t.Fatal("TABWIRE_TEST_LIGHTHOUSE must name Lighthouse, as `make test-dist` has it:", err)
	}
	agent := h.NewStack(t, h.Options{}).Agent(t)
	agent.Navigate(h.NewSite(t).Page(`<!doctype html><title>Shop</title><h1>Shop</h1><button style="width: 60px; height: 60px"></button>`))

	path := os.Getenv("PATH")
	t.Setenv("PATH", t.TempDir())
	h.Contains(t, agent.Fails(fault.Unsupported, "perf.lighthouse", nil), "not on the broker's PATH")

	t.Setenv("PATH", filepath.Dir(program)+string(os.PathListSeparator)+path)
	result := h.Call(agent, api.PerfLighthouse, h.P{"file": "lighthouse.html", "desktop": true})
	if score := result.Scores["accessibility"]; len(result.Scores) < 4 || score == 0 || score >= 90 {
		t.Errorf("scores: %v", result.Scores)
	}
	h.Contains(t, result.Text(), "Lighthouse "+strings.TrimSpace(run(t, command(t, program, "--version")))+":", "accessible name")
	h.Contains(t, read(t, agent.Machine.Dir, "lighthouse.html"), "Lighthouse Report")
}
