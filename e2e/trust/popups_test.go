package trust

import (
	"html"
	"net/http"
	"slices"
	"strings"
	"testing"

	"tabwire/broker/api"
	h "tabwire/e2e/harness"
)

// openings is each way to open a tab on URL: markup with something named Go, and what the agent does.
var openings = []struct {
	name, markup, op string
	params           P
}{
	{name: "link", markup: `<a target=_blank href=URL>Go</a>`},
	{name: "no-opener", markup: `<a target=_blank rel="noopener noreferrer" href=URL>Go</a>`},
	{name: "named", markup: `<base target=elsewhere><a href=URL>Go</a>`},
	{name: "form", markup: `<form method=post target=_blank action=URL><button>Go</button></form>`},
	{name: "redirect", markup: `<a target=_blank href="/away?URL">Go</a>`},
	{name: "open", markup: `<button onclick="window.open('URL')">Go</button>`},
	{name: "popup", markup: `<button onclick="window.open('URL', '', 'width=300,height=300,noopener')">Go</button>`},
	{name: "blank-first", markup: `<button onclick="window.open().location = 'URL'">Go</button>`},
	{name: "delayed", markup: `<button onclick="setTimeout(() => window.open('URL'), 200)">Go</button>`},
	{name: "cross-site-frame", markup: `<iframe src="FRAMED"></iframe>`},
	{name: "sandbox", markup: `<iframe sandbox=allow-popups srcdoc="` + html.EscapeString(`<a target=_blank href=URL>Go</a>`) + `"></iframe>`},
	{"control-click", `<a href=URL>Go</a>`, "click", P{"target": "text=Go", "modifier": []string{"Control"}}},
	{"middle-click", `<a href=URL>Go</a>`, "click", P{"target": "text=Go", "button": "middle"}},
	{"key", `<a target=_blank href=URL>Go</a>`, "press", P{"target": "text=Go", "key": "Enter"}},
	{"script", `<script>go = () => !window.open('URL')</script>`, "eval", P{"js": "go()"}},
}

// openEachWay gives each way a page of its own host, so that none is held by the rules of the one before.
func openEachWay(t *testing.T, agent *h.Agent, site *h.Site, address func(string) string) {
	for _, way := range openings {
		url := address(way.name)
		framed := h.OnHost("widget.test", site.Page(`<a target=_blank href=`+url+`>Go</a>`))
		opener := agent.Navigate(h.OnHost(way.name+".app.test", site.Page(strings.NewReplacer("URL", url, "FRAMED", framed).Replace(way.markup)))).Tab
		if way.op == "" {
			way.op, way.params = "click", P{"target": "text=Go"}
		}
		agent.Text(way.op, way.params)
		var opened api.Tab
		h.Eventually(t, way.name+" opens a tab", func() bool {
			tabs := h.Call(agent, api.Tabs, nil).Tabs
			at := slices.IndexFunc(tabs, func(tab api.Tab) bool { return tab.ID != opener && strings.HasPrefix(tab.URL, api.OriginOf(url)) })
			opened = tabs[max(at, 0)]
			return at >= 0
		})
		agent.Text("tabs.close", P{"tab": opened.ID})
		agent.Text("tabs.select", P{"tab": opener})
	}
}

func redirecting(t *testing.T) *h.Site {
	site := h.NewSite(t)
	site.HandleFunc("/away", func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, r.URL.RawQuery, http.StatusFound) })
	return site
}

func TestANewTabSendsNothingToAForbiddenSite(t *testing.T) {
	site := redirecting(t)
	b, agent := newBank(site), trusted(t, api.InviteParams{})

	t.Log("while the site is permitted, each way reaches it once")
	openEachWay(t, agent, site, b.address)
	var each []string
	for _, way := range openings {
		each = append(each, map[bool]string{true: "POST ", false: "GET "}[way.name == "form"]+way.name)
	}
	b.expect(t, agent, each...)

	asking().Local.Run(t, "policy", "deny", "bank.test", "--owner", agent.Machine.Owner)
	openEachWay(t, agent, site, b.address)
	b.expect(t, agent)
}

func TestANewTabKeepsToTheTokensSites(t *testing.T) {
	site := redirecting(t)
	b, agent := newBank(site), trusted(t, api.InviteParams{TokenTerms: api.TokenTerms{Site: []string{"app.test", "widget.test"}}})
	openEachWay(t, agent, site, b.address)
	b.expect(t, agent)
}

func TestThePersonsOwnNewTabLoadsWhileAnAgentActs(t *testing.T) {
	site := h.NewSite(t)
	b, agent := newBank(site), trusted(t, api.InviteParams{TokenTerms: api.TokenTerms{Site: []string{"both.test"}}})
	theirs := asking().PersonOpens(t, h.OnHost("both.test", site.Page(`<a target=_blank href=`+b.address("theirs")+`>Theirs</a>`)))
	agent.Navigate(h.OnHost("both.test", site.Page(`<button>Mine</button>`)))
	agent.Text("click", P{"target": "button"})
	theirs.Click("Theirs")
	h.Eventually(t, "the person's tab loads", func() bool { return b.has("GET theirs") })
}
