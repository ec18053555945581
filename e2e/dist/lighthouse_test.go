//go:build dist

package dist

import (
	"encoding/json"
	"fmt"
	"net/http"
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

func TestLighthousesOwnCommandRunsInAnIsolatedBrowser(t *testing.T) {
	island := h.Shared().NewIsland(t)
	site := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `<!doctype html><title>Shop</title><h1>Shop</h1><button style="width: 60px; height: 60px"></button>`)
	})}
	listener := island.Listen("127.0.0.1:3000")
	go func() { _ = site.Serve(listener) }()
	defer site.Close()
	output, err := island.Tabwire(t.Context(), "cdp", "--isolated", "--", os.Getenv("TABWIRE_TEST_LIGHTHOUSE"),
		"http://localhost:3000", "--quiet", "--no-enable-error-reporting", "--output=json", "--output-path="+island.Dir+"/report.json").CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	var report struct {
		Categories, Audits map[string]struct{ Score *float64 }
	}
	h.Check(t, json.Unmarshal([]byte(read(t, island.Dir, "report.json")), &report))
	for _, category := range []string{"performance", "accessibility", "best-practices", "seo"} {
		if report.Categories[category].Score == nil {
			t.Errorf("%s has no score", category)
		}
	}
	h.Equal(t, *report.Audits["button-name"].Score, 0)
}
