package person

import (
	"fmt"
	"net/http"
	"testing"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	h "tabwire/e2e/harness"
)

// clickPage is a real click into the page in front.
func (d *desktop) clickPage(t *testing.T, button string) {
	d.xdotool(t, "mousemove", "--window", d.browser, "200", "500", "click", button)
}

func TestThePersonSignsInThroughSitesThatTheAgentNeverGets(t *testing.T) {
	d, site, agent := desk(), h.NewSite(t), allowed(t, "signer", P{"site": "app.test"})
	const wholePage = `style="position: fixed; inset: 0"`
	home := h.OnHost("app.test", site.Page(`<title>Signed in</title>`))
	second := h.OnHost("factor.test", site.Page(`<title>Code</title><script>console.error('secret code')</script><a `+wholePage+` href="`+home+`">Go on</a>`))
	provider := h.OnHost("idp.test", site.Page(`<title>Password</title><a `+wholePage+` href="`+second+`">Sign in</a>`))
	site.Handle("/private", http.RedirectHandler(provider, http.StatusFound))

	reply := agent.Try(api.FormatText, "navigate", P{"url": h.OnHost("app.test", site.URL+"/private")})
	h.Equal(t, reply.Error.Code, fault.URLForbidden)
	h.Contains(t, reply.Error.Hint, "--kind login")
	id := h.Call(agent, api.Handoff, P{"kind": "login", "message": "Please sign in to the shop", "timeout": "300ms"}).ID
	h.Equal(t, h.Call(agent, api.Access, nil).Pending, false)
	approval := d.clickNotification(t)
	approval.Until(says("asks you to sign in"))
	d.keep(t, "sign-in", approval)
	page := d.View(t, provider)
	page.Until(`document.title === 'Password' && document.visibilityState === 'visible'`)
	d.clickPage(t, "1")
	page.Until(`document.title === 'Code'`)

	var heard string
	for _, op := range []string{"snapshot", "screenshot", "console", "network", "tabs"} {
		reply := agent.Try(api.FormatText, op, nil)
		h.Equal(t, reply.OK, op == "tabs")
		heard += fmt.Sprintln(reply.Text, reply.Notes, reply.Error)
	}
	h.Contains(t, heard, "the person is signing in")
	h.Lacks(t, heard, "factor.test", "Code", "secret")
	h.Equal(t, h.Call(agent, api.Access, nil).Pending, false)

	d.clickPage(t, "1")
	done := h.Call(agent, api.HandoffWait, P{"id": id})
	h.Equal(t, [3]any{done.State, done.Returned, done.URL}, [3]any{"done", true, home})
	d.awaitNoApproval(t)
	h.Equal(t, h.Call(agent, api.Access, nil).Sites, []string{"app.test"})
	h.Lacks(t, agent.Text("console", nil)+agent.Text("network", nil), "secret", "factor.test")
	agent.Fails(fault.URLForbidden, "navigate", P{"url": provider})
}

func TestAnAddressThatThePersonTypesGetsThemTheirPageAndTheTab(t *testing.T) {
	d, site, agent := desk(), h.NewSite(t), allowed(t, "typist", P{"site": "app.test"})
	for _, host := range []string{"news.test", "app.test"} {
		tab := agent.Navigate(h.OnHost("app.test", site.Page(``))).Tab
		agent.Text("tabs.activate", nil)
		d.turnTo(t, d.browser)
		theirs := h.OnHost(host, site.Page(`<title>Mine</title>`))
		d.xdotool(t, "key", "ctrl+l", "type", theirs+"\n")
		d.until(t, `chrome.tabs.query({url: '`+theirs+`'}).then(([tab]) => tab?.title === 'Mine' && tab.groupId === -1)`)
		h.Contains(t, refusal(t, agent, fault.TabNotFound, "snapshot", nil), "the person took tab "+tab+" back")
		h.Contains(t, refusal(t, agent, fault.TabNotFound, "snapshot", P{"tab": tab}), "the person took tab")
		d.eval(t, `chrome.tabs.query({url: '`+theirs+`'}).then(([tab]) => chrome.tabs.remove(tab.id))`)
	}

	t.Log("the agent's own way to a blocked page gives nothing away")
	site.Handle("/away", http.RedirectHandler(h.OnHost("news.test", site.Page(``)), http.StatusFound))
	tab := agent.Navigate(h.OnHost("app.test", site.Page(``))).Tab
	agent.Text("tabs.activate", nil)
	agent.Fails(fault.URLForbidden, "navigate", P{"url": h.OnHost("app.test", site.URL+"/away")})
	h.Equal(t, agent.Navigate(h.OnHost("app.test", site.Page(``))).Tab, tab)
}
