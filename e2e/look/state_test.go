package look_test

import (
	"testing"

	"tabwire/broker/api"
	h "tabwire/e2e/harness"
)

func TestStateAndItsHints(t *testing.T) {
	agent := h.Open(t, `<title>Plain</title><div style="height:5000px"></div><dialog id="d" aria-label="Confirm"><button>OK</button></dialog>`)
	agent.Eval("scrollTo(0, 300)")
	plain := h.Call(agent, api.State, nil)
	h.Equal(t, []any{plain.Title, plain.Status, plain.Ready, plain.Scroll.Y, plain.Tailwind, plain.DevServer}, []any{"Plain", 200, "complete", 300, false, ""})

	agent.Eval(`d.showModal()`)
	h.Contains(t, agent.Text("state", nil), `focus: button "OK"`, `hint: a modal dialog blocks the rest: dialog "Confirm"`)
	agent.Eval(`document.body.appendChild(document.createElement('vite-error-overlay')).attachShadow({mode: 'open'}).innerHTML =
		'<style>:host { position: fixed; inset: 0 }</style><pre>[plugin:vite] Unexpected token\nsrc/App.jsx:3</pre>'`)
	h.Contains(t, agent.Text("state", nil), `hint: Vite error at src/App.jsx:3: "[plugin:vite] Unexpected token"`)

	// webpack fills a blank frame from the page's own script.
	agent.Eval(`document.querySelector('vite-error-overlay').remove(); d.close();
		const frame = document.body.appendChild(Object.assign(document.createElement('iframe'), {id: 'webpack-dev-server-client-overlay'}));
		frame.contentDocument.body.append('Module not found')`)
	h.Contains(t, agent.Text("investigate", nil), `webpack error: "Module not found"`)
}

func TestInvestigateABrokenPage(t *testing.T) {
	site, agent := h.NewSite(t), h.Shared().Agent(t)
	agent.Navigate(site.Page(`<img src="/earlier.png"><script>console.error('an earlier page')</script>`))
	agent.Navigate(site.URL + "/look/broken.html")
	agent.Until(`document.title.endsWith('done')`)
	report := agent.Text("investigate", nil)
	h.Contains(t, report, `page "Broken, and done"`, "Tailwind", "3 console errors", "Cannot read properties of undefined", "broken.html:17",
		`"could not load the orders"`, "1 failed request\n  GET "+site.URL+"/no-such-api 404", `button "Retry" [e`)
	h.Lacks(t, report, "earlier", "just a log line")

	narrow := h.Shared().Join(t, api.InviteParams{TokenTerms: api.TokenTerms{Scope: []string{"read", "act"}}}).Agent(t)
	narrow.Navigate(site.URL + "/look/broken.html")
	report = narrow.Text("investigate", nil)
	h.Contains(t, report, "need the network scope", "Retry")
	h.Lacks(t, report, "no-such-api")
}
