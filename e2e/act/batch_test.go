package act

import (
	"encoding/json"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"tabwire/broker/api"
	h "tabwire/e2e/harness"
)

// Adjacent fills go as one run. A step between each two keeps them apart, which gives the result to match.
func TestABatchOfFillsEndsAsItsStepsWouldAlone(t *testing.T) {
	site := h.NewSite(t)
	site.HandleFunc("/check", func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "taken", http.StatusConflict) })
	const form = `<input id=a aria-label=A><input id=b aria-label=B value=old><input id=c aria-label=C type=password>
		<select id=d aria-label=D><option>One<option>Two</select><input id=e aria-label=E type=checkbox><textarea id=f aria-label=F></textarea>`
	fields := [][2]string{{"a", "first"}, {"b", "second"}, {"c", "hidden"}, {"d", "Two"}, {"e", "true"}, {"f", "last"}}
	varying := regexp.MustCompile(`\b[er]\d+\b|"(ms|duration_ms)":[\d.]+|\d+ ms`)
	run := func(t *testing.T, agent *h.Agent, script string, apart bool) (results []string, held string) {
		agent.Navigate(site.Page(form + `<script>` + script + `</script>`))
		var steps []h.P
		for _, field := range fields {
			if steps = append(steps, h.P{"op": "fill", "target": "#" + field[0], "text": field[1]}); apart {
				steps = append(steps, h.P{"op": "secret.list"})
			}
		}
		reply := agent.Try(api.FormatJSON, "batch", h.P{"steps": steps})
		var batch api.BatchResult
		h.Check(t, json.Unmarshal(reply.Result, &batch))
		for _, step := range batch.Steps {
			if step.Op == "fill" {
				results = append(results, varying.ReplaceAllString(regexp.MustCompile(`/page\d+`).ReplaceAllString(string(step.Result), ""), ""))
			}
		}
		if !reply.OK {
			results = append(results, string(reply.Error.Code))
		}
		agent.Try(api.FormatText, "dialog.accept", nil)
		return results, agent.Eval(`[a.value, b.value, c.value, d.value, e.checked, f.value]`)
	}
	agent := h.Shared().Agent(t)
	for name, each := range map[string]struct{ script, shows string }{
		"plain":                {``, `"value":"********"`},
		"reformatted":          {`b.oninput = () => { b.value = b.value.toUpperCase() }`, `"differs":true`},
		"rejected":             {`b.oninput = () => { b.value = '' }`, "no_effect"},
		"rejected by a timer":  {`b.oninput = () => setTimeout(() => { b.value = '' })`, "no_effect"},
		"an error":             {`b.oninput = () => console.error('too short')`, "too short"},
		"an alert in the page": {`b.oninput = () => document.body.insertAdjacentHTML('beforeend', '<p role=alert>Too short</p>')`, "Too short"},
		"a request whose reply fills a later field": {`a.oninput = () => fetch('/check').then(() => { b.value = 'suggested' })`, "taken"},
		"a dialog":                {`b.oninput = () => alert('Sure?')`, "dialog_open"},
		"a checkbox that refuses": {`e.onclick = (event) => event.preventDefault()`, "no_effect"},
	} {
		t.Run(name, func(t *testing.T) {
			alone, heldAlone := run(t, agent, each.script, true)
			together, held := run(t, agent, each.script, false)
			h.Contains(t, strings.Join(alone, "\n"), each.shows)
			h.Equal(t, strings.Join(together, "\n"), strings.Join(alone, "\n"))
			h.Equal(t, held, heldAlone)
		})
	}

	t.Log("each step is logged")
	fresh := h.Shared().Join(t, api.InviteParams{}).Agent(t)
	run(t, fresh, ``, false)
	h.Equal(t, strings.Count(fresh.Text("log", nil), " fill "), len(fields))
}
