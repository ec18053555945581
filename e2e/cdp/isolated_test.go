//go:build dist

package cdp

import (
	"testing"

	h "tabwire/e2e/harness"
)

// The agent has a network of its own, so a site is reached only if the browser's traffic leaves from there.
func TestAnIsolatedBrowserDoesAllThatAPlainOneDoes(t *testing.T) {
	for suite, atLeast := range map[string]int{"playwright": 40, "puppeteer": 15, "differences": 9} {
		t.Run(suite, func(t *testing.T) {
			path := script("suite/" + suite + ".mjs")
			plain := h.NewMachine(t)
			plain.Env = []string{"TABWIRE_CDP_URL=" + direct(), "DOMAIN=localhost"}
			isolated := h.Shared().NewIsland(t).Tabwire(t.Context(), "cdp", "--isolated", "--", "node", path)
			isolated.Env = append(isolated.Env, "DOMAIN=localhost")
			waitDirect, waitIsolated := start(t, plain.Command(t.Context(), "node", path)), start(t, isolated)
			compareRuns(t, waitDirect(), waitIsolated(), atLeast, func(t *testing.T, name, direct, tunnel string) {
				if name == "a large result" {
					h.Contains(t, tunnel, "over the limit of 32 MiB")
				} else {
					same(t, name, direct, tunnel)
				}
			})
		})
	}
}
