package trust

import (
	"net/http"
	"path/filepath"
	"testing"

	"tabwire/auth/fault"
	"tabwire/bridge"
	"tabwire/broker/api"
	h "tabwire/e2e/harness"
)

const hasBanner = `!!document.querySelector('[data-tabwire=handoff]')`

func TestHandoffs(t *testing.T) {
	stack, site, agent := asking(), h.NewSite(t), trusted(t, api.InviteParams{})
	site.Handle("/vue.global.js", http.FileServer(http.Dir(filepath.Join(h.Root(), "node_modules", "vue", "dist"))))
	home := h.OnHost("app.test", site.Page(`<main></main><script src=/vue.global.js></script><script>
		Vue.createApp({name: 'Offer', props: ['price'], template: '<button style="position: fixed; inset: 200px">Buy</button>'}, {price: 12}).mount('main')</script>`))
	login := h.OnHost("login.test", site.Page(`<title>Sign in</title>`))
	site.Handle("/login", http.RedirectHandler(login, http.StatusFound))
	agent.Navigate(home)
	page := stack.View(t, home)
	begin := func(params P) string {
		params["timeout"] = "300ms"
		begun := h.Call(agent, api.Handoff, params)
		h.Equal(t, begun.State, "pending")
		return begun.ID
	}

	t.Log("the banner survives a redirect, and the agent cannot answer")
	id := begin(P{"kind": "login", "message": "<b>Sign in</b>"})
	page.Until(hasBanner)
	agent.Fails(fault.AccessDenied, "click", P{"target": "text=Buy"})
	agent.Fails(fault.AccessDenied, "press", P{"key": "Enter"})
	agent.Eval(`document.querySelector('[data-tabwire=handoff]').click(), postMessage({action: 'answer', id: '` + id + `', done: true}, '*')`)
	page.Eval(`location.href = '/login'`)
	page.Until(`document.title === 'Sign in' && ` + hasBanner)
	h.Equal(t, h.Call(agent, api.HandoffWait, P{"id": id, "timeout": "200ms"}).State, "pending")
	popup := stack.OpenPopup(t)
	popup.Until(`document.querySelector('blockquote')?.textContent === '<b>Sign in</b>'`)
	popup.Click("Done")
	done := h.Call(agent, api.HandoffWait, P{"id": id})
	h.Equal(t, [2]string{done.State, done.URL}, [2]string{"done", login})
	page.Until(`!` + hasBanner)
	agent.Navigate(home)

	t.Log("a typed answer")
	id = begin(P{"kind": "text", "message": "Which size?"})
	popup.Click("Your answer")
	popup.Call("Input.insertText", bridge.Params{"text": "Größe L"}, nil)
	popup.Click("Send")
	h.Equal(t, h.Call(agent, api.HandoffWait, P{"id": id}).Answer, "Größe L")
	page.Until(`!` + hasBanner)

	t.Log("a picked element, with its component")
	id = begin(P{"kind": "pick", "message": "Which button?"})
	page.Until(hasBanner)
	page.Click("Buy")
	popup.Click("Done")
	picked := h.Call(agent, api.HandoffWait, P{"id": id}).Picked
	h.Equal(t, agent.Text("eval", P{"target": h.RefOf(t, picked[0], "Buy"), "js": "el.textContent"}), `"Buy"`)
	h.Contains(t, agent.Text("handoff.wait", P{"id": id}), "Vue component Offer", "price: 12")

	t.Log("declined and withdrawn")
	id = begin(P{"message": "May I pay?"})
	popup.Click("Decline")
	agent.Fails(fault.AccessDenied, "handoff.wait", P{"id": id})
	agent.Text("handoff.cancel", P{"id": begin(P{"message": "Never mind"})})
	agent.Text("click", P{"target": "text=Buy"})
}
