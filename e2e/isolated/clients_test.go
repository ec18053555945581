package isolated

import (
	"os"
	"testing"

	h "tabwire/e2e/harness"
)

func TestOtherProjectsClientsRunUnchanged(t *testing.T) {
	b := allowed(t)
	t.Run("@playwright/test", func(t *testing.T) {
		env := []string{"PORT=4000", "RESULTS=" + b.Dir + "/results", "PLAYWRIGHT_BROWSERS_PATH=" + b.Dir + "/none"}
		h.Contains(t, box{b.Island, t, nil}.client("isolated/project", env, h.Root()+"/node_modules/.bin/playwright", "test"), "using 2 workers", "11 passed")
	})
	t.Run("Puppeteer", func(t *testing.T) { box{b.Island, t, nil}.client("isolated", nil, "node", "puppeteer.mjs", site) })
	t.Run("chrome-devtools-mcp", func(t *testing.T) {
		box{b.Island, t, nil}.client("cdp", nil, "sh", "-c", `script=$PWD/mcp-servers.mjs; cd "$HOME" && node "$script" devtools-isolated `+site)
	})
	h.Eventually(t, "every browser has ended", func() bool { return len(profiles(os.Getpid())) == 0 })
}
