package trust

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"tabwire/auth"
	"tabwire/auth/fault"
	"tabwire/broker/api"
	h "tabwire/e2e/harness"
)

func TestPolicyHoldsForRedirectsFramesAndCaptures(t *testing.T) {
	stack, site, agent := asking(), h.NewSite(t), trusted(t, api.InviteParams{})
	var visits atomic.Int64
	site.HandleFunc("/counted", func(http.ResponseWriter, *http.Request) { visits.Add(1) })
	bank := func(url string) string { return h.OnHost("www.xn--bnk-qla.test", url) }
	site.Handle("/away", http.RedirectHandler(bank(site.URL+"/counted"), http.StatusFound))
	frame := bank(site.Serve("/"+secret, "text/html", `<button>`+secret+`</button><script>console.error('`+secret+`')</script>`))
	host := h.OnHost("portal.test", site.Page(`<h1>Portal</h1><iframe></iframe><script>frames[0].location = atob('`+base64.StdEncoding.EncodeToString([]byte(frame))+`')</script>`))
	agent.Navigate(host)
	h.Call(agent, api.Wait, P{"text": secret})
	inFrame := h.RefOf(t, agent.Text("snapshot", nil), `button "`+secret)
	agent.Text("baseline.save", nil)
	agent.Text("visual.save", nil)

	stack.Local.Run(t, "policy", "deny", "BÄNK.test.", "--owner", agent.Machine.Owner)
	agent.Fails(fault.URLForbidden, "click", P{"target": inFrame})
	for _, op := range []string{"snapshot", "read", "console", "network", "investigate", "inspect.frames", "dom", "images"} {
		h.Lacks(t, agent.Text(op, nil), secret)
	}
	agent.Fails(fault.URLForbidden, "baseline.diff", nil)
	agent.Fails(fault.URLForbidden, "visual.diff", nil)
	archived, err := os.ReadFile(h.Call(agent, api.MHTML, nil).File)
	h.Check(t, err)
	h.Contains(t, string(archived), "Portal")
	h.Lacks(t, string(archived), secret)
	printed, err := os.ReadFile(h.Call(agent, api.PDF, nil).File)
	h.Check(t, err)
	h.Contains(t, h.TextOfPDF(t, printed), "Portal")
	h.Lacks(t, h.TextOfPDF(t, printed), secret)
	h.Equal(t, h.Call(agent, api.Screenshot, nil).MaskedFrames, 1)

	agent.Fails(fault.URLForbidden, "fetch", P{"url": bank(site.URL + "/counted")})
	h.Equal(t, agent.Eval(`fetch('/away', {mode: 'no-cors'}).then(() => 'reached', () => 'blocked')`), "blocked")
	agent.Fails(fault.URLForbidden, "navigate", P{"url": h.OnHost("portal.test", site.URL+"/away")})
	h.Equal(t, visits.Load(), 0)

	t.Log("loosening waits for the person")
	h.Contains(t, stack.Local.Run(t, "policy", "remove", "bänk.test", "--owner", agent.Machine.Owner), "not in force")
	agent.Fails(fault.URLForbidden, "navigate", P{"url": frame})
	stack.Press(t, "Loosen")
	eventuallyFails(t, agent, "", "navigate", P{"url": frame})
}

func TestABrokenPolicyClosesEverySite(t *testing.T) {
	stack, agent := asking(), trusted(t, api.InviteParams{})
	agent.Navigate(h.OnHost("open.test", h.NewSite(t).Page(``)))
	path := stack.Local.Home.Path(auth.PolicyFile)
	before, _ := os.ReadFile(path)
	mend := func() { h.Check(t, os.WriteFile(path, before, 0o600)) }
	defer mend()

	h.Check(t, os.WriteFile(path, []byte("\uFEFFversion 1\r\ndenny bank.test\r\n"), 0o600))
	eventuallyFails(t, agent, fault.InvalidFile, "snapshot", nil)
	h.Contains(t, agent.Fails(fault.InvalidFile, "tabs", nil), "line 2", "denny")
	mend()
	eventuallyFails(t, agent, "", "snapshot", nil)
}

func TestATokensSitesBoundItsGrant(t *testing.T) {
	site := h.NewSite(t)
	agent := trusted(t, api.InviteParams{TokenTerms: api.TokenTerms{Site: []string{"Work.test"}}})
	agent.Navigate(h.OnHost("wiki.work.test", site.Page(``)))
	agent.Fails(fault.URLForbidden, "navigate", P{"url": h.OnHost("homework.test", site.Page(``))})
	agent.Fails(fault.URLForbidden, "access.request", P{"site": "homework.test"})
}

func TestWithoutEvalNoScriptOfTheAgentsRuns(t *testing.T) {
	agent := trusted(t, api.InviteParams{TokenTerms: api.TokenTerms{Scope: []string{"read", "act", "network", "storage", "files", "forward"}}})
	url := h.OnHost("noeval.test", h.NewSite(t).Page(`<a href="/">Link</a><script></script><iframe></iframe>`))
	agent.Navigate(url)
	const script = "ran = true"
	for op, params := range map[string]P{
		"eval":           {"js": script},
		"wait":           {"js": script},
		"watch.start":    {"js": script},
		"batch":          {"steps": []P{{"op": "eval", "js": script}}},
		"rules.add":      {"match": "*", "body": "<script>" + script + "</script>"},
		"patch.text":     {"target": "script", "text": script},
		"userscript.add": {"name": "x", "url": url, "js": script},
	} {
		agent.Fails(fault.ScopeMissing, op, params)
	}
	for _, set := range [][3]string{
		{"a", "onclick", script}, {"a", "ONFOCUS", script}, {"a", "href", " Java\tScript:" + script}, {"a", "x-init", script},
		{"script", "src", "/x.js"}, {"iframe", "src", "/"}, {"iframe", "srcdoc", "<script>top." + script + "</script>"},
	} {
		agent.Fails(fault.ScopeMissing, "patch.attribute", P{"target": set[0], "name": set[1], "value": set[2]})
	}
	agent.Text("patch.attribute", P{"target": "a", "name": "href", "value": "#top"})
	agent.Text("patch.text", P{"target": "body", "text": "<img src=x onerror='" + script + "'>"})
	agent.Text("click", P{"target": "a"})
	agent.Fails(fault.URLForbidden, "navigate", P{"url": "javascript:" + script})
	agent.Fails(fault.ScopeMissing, "rules.add", P{"match": "*", "redirect": "data:text/javascript," + script})
	agent.Fails(fault.Unsupported, "navigate", P{"url": "data:text/html,<script>" + script + "</script>"})
	h.Equal(t, asking().View(t, url).Eval("window.ran ?? false"), "false")
}

func TestTheBrokersPortsAreNoDestination(t *testing.T) {
	stack, agent := h.Shared(), h.Open(t, ``)
	for _, address := range []string{stack.BridgeAddr(), stack.SSHAddr()} {
		for _, host := range []string{"127.0.0.1", "localhost", "0x7f.1", "rebound.test"} {
			url := "http://" + strings.Replace(address, "127.0.0.1", host, 1) + "/ping"
			agent.Fails(fault.URLForbidden, "navigate", P{"url": url})
			agent.Fails(fault.URLForbidden, "fetch", P{"url": url})
			h.Equal(t, agent.Eval(fmt.Sprintf(`fetch('%s', {mode: 'no-cors'}).then(() => 'reached', () => 'blocked')`, url)), "blocked")
		}
	}
}

func TestRotationEndsTheOldToken(t *testing.T) {
	machine, thief := h.Shared().Join(t, api.InviteParams{}), h.NewMachine(t)
	h.Check(t, os.MkdirAll(thief.Home.Path(), 0o700))
	stolen, err := os.ReadFile(machine.Home.Path("brokers.json"))
	h.Check(t, err)
	h.Check(t, thief.Home.WriteFile("brokers.json", stolen))
	thief.Run(t, "tabs")
	machine.Run(t, "rotate")
	h.Equal(t, h.Result[api.StatusResult](t, machine, "status").Owner, machine.Owner)
	thief.Fails(t, fault.Unauthorized, "tabs")
}
