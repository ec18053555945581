package cdp

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"image/color"
	"image/png"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"tabwire/broker/api"
	h "tabwire/e2e/harness"
	"tabwire/extension"
)

const secret = "s3cret"

func TestTheFilterRefusesWhatReachesPastTheOwnersTabs(t *testing.T) {
	agent, page := open(t, h.NewSite(t).Page(`<title>Still here</title>`))
	for _, method := range []string{
		"Browser.crash", "Browser.grantPermissions", "Browser.getBrowserCommandLine", "Target.createBrowserContext", "Target.sendMessageToTarget",
		"Target.exposeDevToolsProtocol", "Network.clearBrowserCookies", "Network.clearBrowserCache", "Network.loadNetworkResource",
		"Storage.clearDataForOrigin", "DOMStorage.getDOMStorageItems", "IndexedDB.deleteDatabase", "ServiceWorker.enable", "DOM.getFileInfo",
		"Security.setIgnoreCertificateErrors", "Tracing.start", "SystemInfo.getInfo", "Extensions.loadUnpacked", "Page.crash", "IO.resolveBlob",
		"tabs.close", "cookies.list", "history.search", "browser.close",
	} {
		page.fails("tabwire unsupported", method, nil)
		page.browser().fails("tabwire unsupported", method, nil)
	}

	file := filepath.Join(h.Shared().Local.Dir, "private.txt")
	h.Check(t, os.WriteFile(file, []byte(secret), 0o600))
	for _, url := range []string{
		"file://" + file, " FILE://" + file, "view-source:file://" + file, "chrome://version", extension.Origin + "/ui/popup.html", "javascript:1",
	} {
		page.fails("", "Page.navigate", P{"url": url})
		page.browser().fails("", "Target.createTarget", P{"url": url})
	}
	dropped := P{"items": []P{}, "files": []string{file}, "dragOperationsMask": 1}
	page.fails("cannot be dropped", "Input.dispatchDragEvent", P{"type": "drop", "x": 1, "y": 1, "data": dropped})

	page.call("Fetch.enable", nil)
	page.eval(`fetch('/form.html'), 0`)
	page.fails("url_forbidden", "Fetch.continueRequest", P{"requestId": field(t, page.event("Fetch.requestPaused"), "requestId"), "url": "file://" + file})

	t.Log("the extension's world, which the snapshot makes, is out of reach")
	agent.Text("snapshot", nil)
	for id := range 10 {
		reply := page.try("Runtime.evaluate", P{"expression": "typeof tabwire + typeof chrome.runtime", "contextId": id})
		h.Lacks(t, string(reply.Result), "object")
	}
	h.Equal(t, len(page.targets()), 1)
	h.Equal(t, page.eval("document.title"), "Still here")
	h.Lacks(t, page.heard, secret)
	h.Contains(t, h.Shared().Local.Run(t, "log", "--owner", agent.Machine.Owner, "--limit", "200"), "cdp.Network.clearBrowserCookies")
}

func TestAnotherOwnersTabsAndCookiesDoNotExist(t *testing.T) {
	site := h.NewSite(t)
	theirs := h.OnHost("theirs.test", site.Page(`<title>`+secret+`</title><input type=file>`, "Set-Cookie", "key="+secret))
	_, page := open(t, h.OnHost("mine.test", site.Page(``, "Set-Cookie", "own=1")))
	browser := page.browser()
	browser.call("Target.setDiscoverTargets", P{"discover": true})
	browser.call("Target.setAutoAttach", P{"autoAttach": true, "flatten": true, "waitForDebuggerOnStart": true})
	_, victim := open(t, theirs)
	h.Equal(t, len(page.targets()), 1)

	for _, method := range []string{"Target.attachToTarget", "Target.getTargetInfo", "Target.closeTarget", "Target.activateTarget", "Browser.getWindowForTarget"} {
		browser.fails("No target with given id found", method, P{"targetId": victim.target, "flatten": true})
	}
	stolen := session{page.client, victim.id, victim.target}
	stolen.fails("Session with given id not found", "Runtime.evaluate", P{"expression": "document.title"})
	stolen.fails("tab_not_found", "DOM.setFileInputFiles", P{"backendNodeId": 1, "files": []string{}})

	h.Contains(t, browser.call("Storage.getCookies", nil), `"own"`)
	h.Contains(t, page.call("Network.getAllCookies", nil), `"own"`)
	page.call("Network.enable", nil)
	page.eval(`fetch('` + theirs + `', {mode: 'no-cors', credentials: 'include'}).then(() => 0)`)
	h.Equal(t, page.call("Network.getCookies", P{"urls": []string{theirs}}), `{"cookies":[]}`)
	page.call("Network.deleteCookies", P{"name": "key", "domain": "theirs.test"})
	browser.call("Storage.clearCookies", nil)
	h.Equal(t, page.eval("document.cookie"), "")
	h.Equal(t, victim.eval("document.cookie"), "key="+secret)
	h.Lacks(t, page.heard, secret)
}

func TestTheSitePolicyHoldsForAClient(t *testing.T) {
	site, visits := h.NewSite(t), new(atomic.Int64)
	site.HandleFunc("/counted", func(http.ResponseWriter, *http.Request) { visits.Add(1) })
	counted := h.OnHost("bank.test", site.URL+"/counted")
	site.Handle("/away", http.RedirectHandler(counted, http.StatusFound))
	bank := h.OnHost("bank.test", site.Page(`<title>`+secret+`</title><input autofocus><script>setInterval(() => console.log('`+secret+`'), 20)</script>`))
	portal := h.OnHost("portal.test", site.Page(`<body style="margin:0"><iframe src="`+bank+`"></iframe>`))
	agent, page := open(t, portal)
	second := agent.Machine.Agent(t)
	second.Navigate(bank + "?top")
	frame, top := page.attach(bank), page.attach(bank+"?top")
	h.Equal(t, frame.eval("document.title"), secret)

	h.Shared().Local.Run(t, "policy", "deny", "bank.test", "--owner", agent.Machine.Owner)
	for _, closed := range []session{frame, top} {
		closed.fails("", "Runtime.evaluate", P{"expression": "document.title"})
	}
	h.Eventually(t, "only the portal is listed", func() bool { return len(page.targets()) == 1 })
	page.heard = ""
	page.call("Target.setAutoAttach", P{"autoAttach": true, "flatten": true, "waitForDebuggerOnStart": false})
	page.call("Runtime.enable", nil)
	page.browser().fails("No target", "Target.attachToTarget", P{"targetId": frame.target, "flatten": true})
	page.fails("url_forbidden", "Input.dispatchMouseEvent", P{"type": "mousePressed", "x": 50, "y": 50, "button": "left"})
	page.call("Input.dispatchMouseEvent", P{"type": "mousePressed", "x": 500, "y": 500, "button": "left"})
	page.fails("url_forbidden", "Page.captureSnapshot", nil)
	page.fails("url_forbidden", "Network.getCookies", P{"urls": []string{bank}})
	page.fails("url_forbidden", "Network.deleteCookies", P{"name": "key", "domain": "bank.test"})
	page.fails("url_forbidden", "Network.setCookie", P{"name": "key", "value": "x", "url": portal, "domain": "bank.test"})
	page.fails("url_forbidden", "Page.navigate", P{"url": counted})
	page.browser().fails("url_forbidden", "Target.createTarget", P{"url": counted})
	h.Equal(t, page.eval(`fetch('/away', {mode: 'no-cors'}).then(() => 'reached', () => 'blocked')`), "blocked")

	t.Log("a redirect is blocked, and the client can go on from there")
	h.Contains(t, page.call("Page.navigate", P{"url": h.OnHost("portal.test", site.URL+"/away")}), "ERR_BLOCKED_BY_CLIENT")
	page.call("Page.navigate", P{"url": site.URL + "/form.html"})
	h.Eventually(t, "the form loads", func() bool {
		return strings.Contains(string(page.try("Runtime.evaluate", P{"expression": "document.title"}).Result), "Sign up")
	})
	h.Equal(t, visits.Load(), 0)
	h.Lacks(t, page.heard, secret)
}

func TestAForbiddenFrameInThePagesOwnProcessClosesThePage(t *testing.T) {
	site := h.NewSite(t)
	inner := h.OnHost("pay.shop.test", site.Page(`<p>`+secret))
	address := h.OnHost("www.shop.test", site.Page(fmt.Sprintf(`<iframe id=f src="%s"></iframe>`, inner)))
	agent, page := open(t, address)
	h.Contains(t, page.call("DOM.getDocument", P{"depth": -1, "pierce": true}), secret)
	h.Shared().Local.Run(t, "policy", "deny", "pay.shop.test", "--owner", agent.Machine.Owner)
	for _, method := range []string{"DOM.getDocument", "DOMSnapshot.captureSnapshot", "Accessibility.getFullAXTree", "Runtime.evaluate"} {
		page.fails("url_forbidden", method, nil)
	}
	agent.Eval("f.remove()")
	h.Eventually(t, "the page is open again", func() bool { return page.try("DOM.getDocument", nil).Error == nil })
}

func TestScopesHoldForAClient(t *testing.T) {
	without := h.Shared().Join(t, api.InviteParams{TokenTerms: api.TokenTerms{Scope: []string{"read", "act", "eval"}}}).Agent(t)
	h.Contains(t, refusal(t, urlOf(t, without)), "403 ", "scope_missing")
	h.Contains(t, get(t, urlOf(t, without)+"/json/list"), "403 ", "scope_missing")

	noFiles := h.Shared().Join(t, api.InviteParams{TokenTerms: api.TokenTerms{Scope: []string{"cdp"}, Site: []string{"work.test"}}}).Agent(t)
	c, site := connect(t, urlOf(t, noFiles)), h.NewSite(t)
	address := h.OnHost("work.test", site.Page(`<input type=file>`))
	c.browser().fails("url_forbidden", "Target.createTarget", P{"url": h.OnHost("home.test", site.URL)})
	c.browser().call("Target.createTarget", P{"url": address})
	h.Check(t, os.WriteFile(filepath.Join(noFiles.Machine.Dir, "up.txt"), nil, 0o600))
	c.attach(address).fails("scope_missing", "DOM.setFileInputFiles", P{"backendNodeId": 1, "files": []string{"up.txt"}})
}

var asking = sync.OnceValue(func() *h.Stack { return h.NewStack(h.Package(), h.Options{AskConsent: true}) })

func TestASharedTabStaysThePersons(t *testing.T) {
	stack, site := asking(), h.NewSite(t)
	address, bank := h.OnHost("inbox.test", site.Page(``, "Set-Cookie", "login=1")), h.OnHost("bank.test", site.Page(`<title>`+secret+`</title>`))
	stack.PersonOpens(t, address).Detach()
	person, agent := stack.View(t, address), stack.Join(t, api.InviteParams{}).Agent(t)
	person.Until(`document.cookie === 'login=1'`)
	stack.Local.Run(t, "policy", "deny", "bank.test", "--owner", agent.Machine.Owner)
	go agent.Try(api.FormatText, "access.request", P{"place": "tab"})
	asking().Press(t, "All sites", "Allow")
	url := urlOf(t, agent)
	h.Eventually(t, "the client is admitted", func() bool { return refusal(t, url) == "" })
	page := connect(t, url).attach(address)
	page.browser().fails("access_denied", "Target.createTarget", P{"url": "about:blank"})
	page.browser().fails("sign the person out", "Storage.clearCookies", nil)

	t.Log("a client's script does not follow the person to a forbidden site")
	page.call("Runtime.enable", nil)
	page.call("Page.addScriptToEvaluateOnNewDocument", P{"source": "planted = true"})
	person.Call("Page.navigate", P{"url": bank}, nil)
	person.Until(`document.title === '` + secret + `'`)
	h.Equal(t, person.Eval("typeof planted"), "undefined")
	h.Contains(t, page.event("Target.detachedFromTarget"), page.id)
	h.Equal(t, len(page.targets()), 0)

	t.Log("closing it gives it back, and it was all that the owner had")
	private := filepath.Join(t.TempDir(), secret+".txt")
	h.Check(t, os.WriteFile(private, []byte("notes"), 0o600))
	person.Call("Page.navigate", P{"url": "file://" + private}, nil)
	person.Until(`location.protocol === 'file:'`)
	person.Call("Page.navigate", P{"url": address}, nil)
	page = page.attach(address)
	listed := page.call("Page.getNavigationHistory", nil)
	h.Contains(t, listed, `"file://"`)
	var history struct{ Entries []struct{ ID int } }
	h.Check(t, json.Unmarshal([]byte(listed), &history))
	for _, entry := range history.Entries[len(history.Entries)-3 : len(history.Entries)-1] {
		page.fails("url_forbidden", "Page.navigateToHistoryEntry", P{"entryId": entry.ID})
	}
	page.browser().post("Target.closeTarget", P{"targetId": page.target})
	h.Contains(t, page.closed(), "access_denied")
	h.Equal(t, person.Eval("document.cookie"), "login=1")
	h.Lacks(t, page.heard, secret)
}

func TestConsentPauseAndRevocationHoldForAClient(t *testing.T) {
	stack, site := asking(), h.NewSite(t)
	stack.PersonOpens(t, h.OnHost("mail.test", site.Page(`<title>`+secret+`</title>`))).Detach()
	agent := stack.Join(t, api.InviteParams{}).Agent(t)
	url, address := urlOf(t, agent), h.OnHost("work.test", site.Page(``))
	admitted := func() bool { return refusal(t, url) == "" }
	h.Contains(t, refusal(t, url), "access_denied")
	asking().Press(t, "All sites", "Allow")
	h.Eventually(t, "the client is admitted", admitted)

	agent.Navigate(address)
	page := connect(t, url).attach(address)
	h.Equal(t, len(page.targets()), 1)
	page.fails("access_denied", "Input.dispatchKeyEvent", P{"type": "keyDown", "commands": []string{"paste"}})
	page.call("Emulation.setEmulatedMedia", P{"media": "print"})
	asking().Press(t, "Pause")
	h.Contains(t, page.closed(), "paused")
	h.Contains(t, refusal(t, url), "paused")
	stack.View(t, address).Until(`!matchMedia('print').matches`)
	asking().Press(t, "Resume")
	h.Eventually(t, "the pause is over", admitted)

	page = connect(t, url).attach(address)
	asking().Press(t, "Revoke "+agent.Machine.Owner)
	h.Contains(t, page.closed(), "access_denied")
	h.Lacks(t, page.heard, secret)
	h.Contains(t, refusal(t, url), "access_denied")
}

func TestRevokingATokenEndsItsClients(t *testing.T) {
	agent, page := open(t, h.NewSite(t).Page(``))
	url := urlOf(t, agent)
	h.Shared().Local.Run(t, "revoke", agent.Machine.Owner)
	page.closed()
	h.Eventually(t, "the URL is refused", func() bool { return strings.Contains(refusal(t, url), "unauthorized") })
}

func TestAScreenshotLeavesAForbiddenFrameBlank(t *testing.T) {
	site := h.NewSite(t)
	red := h.OnHost("red.test", site.Page(`<body style="background:red">`))
	agent, page := open(t, h.OnHost("white.test", site.Page(`<body style="margin:0"><iframe src="`+red+`"></iframe>`)))
	isRed := func(id int64) bool {
		reply := page.await(func(m api.CDPMessage) bool { return m.ID != nil && *m.ID == id })
		shot, err := png.Decode(base64.NewDecoder(base64.StdEncoding, strings.NewReader(field(t, string(reply.Result), "data"))))
		h.Check(t, err)
		return color.RGBAModel.Convert(shot.At(50, 50)) == color.RGBA{R: 255, A: 255}
	}
	shoot := func() int64 { return page.post("Page.captureScreenshot", nil) }
	h.Eventually(t, "the frame is drawn", func() bool { return isRed(shoot()) })
	h.Shared().Local.Run(t, "policy", "deny", "red.test", "--owner", agent.Machine.Owner)
	// Each is sent while those before it are still being taken.
	pending := []int64{shoot(), shoot()}
	for i := 0; i < len(pending); i++ {
		h.Equal(t, isRed(pending[i]), false)
		if len(pending) < 6 {
			pending = append(pending, shoot())
		}
	}
}
