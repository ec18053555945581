package debug

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	h "tabwire/e2e/harness"
)

func TestASessionCanTurnTheLogOfRequestsOff(t *testing.T) {
	site, agent := h.NewSite(t), h.Shared().Agent(t)
	site.HandleFunc("/src/", h.ServeModules)
	site.HandleFunc("/echo", func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.Header.Get("X-Mark")) })
	h.Equal(t, h.Call(agent, api.Navigate, h.P{"url": site.URL + "/src/", "until": "load", "timeout": "2m"}).Status, http.StatusOK)
	h.Contains(t, strings.Join(agent.Try(api.FormatText, "perf.vitals", nil).Notes, "\n"), "requests has slowed it")
	h.Contains(t, strings.Join(agent.Try(api.FormatText, "audit", h.P{"kind": []string{"vitals"}}).Notes, "\n"), "requests has slowed it")
	h.Lacks(t, agent.Text("audit", h.P{"kind": []string{"security"}}), "did not see")

	agent.Text("network.log", h.P{"off": true})
	h.Equal(t, agent.Navigate(site.Page(`<script>console.log('still heard')</script>`)).Status, 0)
	h.Contains(t, agent.Text("console", nil), "still heard")
	h.Lacks(t, strings.Join(agent.Try(api.FormatText, "perf.vitals", nil).Notes, "\n"), "slowed")
	agent.Eval(`fetch('/echo?unseen').then(() => 0)`)
	for op, params := range map[string]h.P{"network": nil, "har": {"file": "a.har"}, "wait": {"load": "idle"}, "audit": {"kind": []string{"caching"}}} {
		agent.Fails(fault.Unsupported, op, params, "does not log requests")
	}

	t.Log("an override of the network still holds")
	agent.Text("emulate", h.P{"headers": h.P{"X-Mark": "sent"}})
	h.Contains(t, agent.Eval(`fetch('/echo').then((response) => response.text())`), "sent")
	agent.Text("emulate.reset", nil)

	agent.Text("network.log", nil)
	agent.Eval(`fetch('/echo?again').then(() => 0)`)
	listed := agent.Text("network", h.P{"match": "echo"})
	h.Contains(t, listed, "again", "the log was off")
	h.Lacks(t, listed, "unseen")
}
