package debug

import (
	"testing"

	h "tabwire/e2e/harness"
)

func TestStacksAreMappedWhileAnotherUserHoldsTheDebugger(t *testing.T) {
	site, agent := h.NewSite(t), h.Shared().Agent(t)
	site.Serve("/app.js.map", "application/json", `{"version":3,"sources":["src/cart.ts"],"mappings":"AAyCI"}`)
	site.Serve("/app.js", "text/javascript", "function fail() { console.error('failed') } fail()\n//# sourceMappingURL=app.js.map")
	agent.Navigate(site.Page(`<script src=/app.js></script>`))
	agent.Text("cdp.send", h.P{"method": "Debugger.enable"})
	h.Contains(t, agent.Text("console", nil), "(src/cart.ts:42)")
}
