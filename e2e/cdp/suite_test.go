package cdp

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"tabwire/broker/api"
	h "tabwire/e2e/harness"
)

var direct = sync.OnceValue(func() string { return h.DirectTwin(h.Package()) })

// outcome is a line that suite/runner.mjs prints.
type outcome struct {
	Name, Error string
	Result      json.RawMessage
	MS          int
}

func script(name string) string { return filepath.Join(h.Root(), "e2e", "cdp", name) }

// start runs a suite, each of whose scenarios has its own deadline.
func start(t *testing.T, command *exec.Cmd) (wait func() []outcome) {
	var stdout, stderr strings.Builder
	command.Stdout, command.Stderr = &stdout, &stderr
	h.Check(t, command.Start())
	return func() (outcomes []outcome) {
		if err := command.Wait(); err != nil {
			t.Fatalf("%v: %v\n%s%s", command.Args, err, &stdout, &stderr)
		}
		for line := range strings.Lines(stdout.String()) {
			var each outcome
			h.Check(t, json.Unmarshal([]byte(line), &each))
			outcomes = append(outcomes, each)
		}
		return outcomes
	}
}

// bothWays runs a suite on a debugging port, and through the tunnel as `tabwire cdp -- node SUITE`.
func bothWays(t *testing.T, suite string, atLeast int, compare func(t *testing.T, name, direct, tunnel string)) {
	plain, remote := h.NewMachine(t), h.Shared().Join(t, api.InviteParams{})
	plain.Env = []string{"TABWIRE_CDP_URL=" + direct()}
	waitDirect := start(t, plain.Command(t.Context(), "node", script(suite)))
	waitTunnel := start(t, remote.Command(t.Context(), h.Binary(), "cdp", "--", "node", script(suite)))
	compareRuns(t, waitDirect(), waitTunnel(), atLeast, compare)
}

func compareRuns(t *testing.T, want, got []outcome, atLeast int, compare func(t *testing.T, name, direct, tunnel string)) {
	h.Equal(t, len(got), len(want))
	for i := range want {
		t.Run(want[i].Name, func(t *testing.T) {
			t.Logf("%d ms directly, %d ms through the tunnel", want[i].MS, got[i].MS)
			if want[i].Error+got[i].Error != "" {
				t.Fatalf("directly: %s\nthrough the tunnel: %s", want[i].Error, got[i].Error)
			}
			compare(t, want[i].Name, string(want[i].Result), string(got[i].Result))
		})
	}
	if len(got) == 0 || (len(got) < atLeast && os.Getenv("SCENARIO") == "") {
		t.Errorf("only %d scenarios ran", len(got))
	}
}

func same(t *testing.T, _, direct, tunnel string) { h.Equal(t, tunnel, direct) }

func TestPlaywrightWorksAsOnADebuggingPort(t *testing.T) {
	bothWays(t, "suite/playwright.mjs", 40, same)
}

func TestPuppeteerWorksAsOnADebuggingPort(t *testing.T) { bothWays(t, "suite/puppeteer.mjs", 15, same) }

func TestTheDocumentedDifferencesHold(t *testing.T) {
	differences := map[string]struct{ direct, tunnel string }{
		"a new context":           {"works", "cannot be made in a person's profile"},
		"permissions":             {"works", "only they can grant one"},
		"a data URL":              {"works", "no extension take a tab to a data: URL"},
		"JavaScript coverage":     {"works", "Chrome gives it to no extension"},
		"a browser trace":         {"works", "records every tab"},
		"a large result":          {"whole", "over the limit of 32 MiB"},
		"half a surrogate pair":   {"%uD83D", "%uFFFD"},
		"a popup's first request": {"routed", "served"},
		"a service worker":        {"listed", "hidden"},
	}
	bothWays(t, "suite/differences.mjs", len(differences), func(t *testing.T, name, direct, tunnel string) {
		h.Contains(t, direct, differences[name].direct)
		h.Contains(t, tunnel, differences[name].tunnel)
		if differences[name].direct == "works" {
			h.Contains(t, tunnel, "--isolated")
		}
	})
}
