package trust

import (
	"fmt"
	"testing"

	"tabwire/auth/fault"
	"tabwire/bridge"
	"tabwire/broker"
	"tabwire/broker/api"
	h "tabwire/e2e/harness"
	"tabwire/extension"
)

const countPrompts = `document.querySelectorAll('.prompt').length`

func TestNothingWorksBeforeAllowIsClicked(t *testing.T) {
	stack, site, agent := asking(), h.NewSite(t), stranger(t, api.InviteParams{})
	shop, bank := h.OnHost("shop.test", site.Page(`<title>Shop</title>`)), h.OnHost("bank.test", site.Page(``))
	for range 3 {
		agent.Fails(fault.AccessDenied, "navigate", P{"url": shop})
	}
	h.Equal(t, len(stack.Targets(t, shop)), 0)
	worker, popup := stack.Worker(t), stack.OpenPopup(t)
	popup.Until(countPrompts + ` === 1`)
	h.Contains(t, popup.Eval(`document.querySelector('.prompt').innerText`), agent.Machine.Owner, "tcp 127.0.0.1", "It can act as you")
	h.Equal(t, worker.Eval(`chrome.action.getBadgeText({})`), "1")
	agent.Fails(fault.Timeout, "access.request", P{"timeout": "100ms"})

	answer(t, stack, agent, nil, "Allow")
	h.Equal(t, agent.Navigate(shop).Title, "Shop")

	t.Log("another site asks again, and a no holds")
	agent.Fails(fault.URLForbidden, "navigate", P{"url": bank})
	denied := inBackground(agent, "access.request", P{"site": hostOf(bank) + fmt.Sprint(":", site.Port)})
	popup.Click("Deny")
	h.Equal(t, codeOf(<-denied), fault.AccessDenied)
	agent.Fails(fault.URLForbidden, "navigate", P{"url": bank})
	h.Equal(t, h.Call(agent, api.Access, nil).Pending, false)

	t.Log("the clipboard has a consent of its own")
	agent.Fails(fault.AccessDenied, "clipboard.read", nil)
	agent.Fails(fault.AccessDenied, "press", P{"key": "ControlOrMeta+v"})
	answer(t, stack, agent, P{"consent": "clipboard"}, "Allow")
	agent.Text("clipboard.read", nil)
}

func TestAnUntickedWishIsNotGranted(t *testing.T) {
	stack, agent := asking(), stranger(t, api.InviteParams{})
	answer(t, stack, agent, P{"site": "first.test"}, "Allow")
	answered := inBackground(agent, "access.request", P{"site": []string{"shop.test", "bank.test"}, "consent": []string{"clipboard", "history"}})
	popup := stack.OpenPopup(t)
	const ticked = `[...document.querySelectorAll('.prompt [type=checkbox]:checked')].map((box) => box.labels[0].innerText.trim()).sort().join()`
	popup.Until(`document.querySelector('.prompt')?.innerText.includes('bank.test')`)
	h.Equal(t, popup.Eval(ticked), "Read your clipboard,Read your history,bank.test,shop.test")
	for _, control := range []string{"bank.test", "Read your clipboard", "Allow"} {
		popup.Click(control)
	}
	h.Contains(t, fmt.Sprint((<-answered).Error), "the person did not allow bank.test, clipboard;")
	access := h.Call(agent, api.Access, nil)
	h.Equal(t, [2][]string{access.Sites, access.Consents}, [2][]string{{"first.test", "shop.test"}, {"history"}})
	h.Equal(t, access.Pending, false)
}

func TestOnlyARememberedGrantOutlastsTheExtensionsRun(t *testing.T) {
	stack, remembered, once := asking(), trusted(t, api.InviteParams{}), stranger(t, api.InviteParams{})
	answer(t, stack, once, nil, "Once", "Allow")
	// Like a restart of the browser, this empties what the extension keeps for one run.
	stack.ReloadExtension(t)
	eventuallyFails(t, once, fault.AccessDenied, "tabs", nil)
	remembered.Text("tabs", nil)
}

func TestARemoteOwnerNeedsApprovalForThisMachinesPorts(t *testing.T) {
	agent, site := trusted(t, api.InviteParams{}), h.NewSite(t)
	local := site.Page(`<title>Local</title>`)
	agent.Navigate(h.OnHost("anywhere.test", site.Page(``)))
	h.Equal(t, agent.Eval(`fetch('`+local+`', {mode: 'no-cors'}).then(() => 'reached', () => 'blocked')`), "blocked")
	h.Contains(t, agent.Fails(fault.URLForbidden, "navigate", P{"url": local}), "on the browser's machine")
	answer(t, asking(), agent, nil, "Allow")
	h.Equal(t, agent.Navigate(local).Title, "Local")
}

func TestSharingThisTab(t *testing.T) {
	stack, site, agent := asking(), h.NewSite(t), stranger(t, api.InviteParams{})
	url := h.OnHost("mail.test", site.Page(`<title>Inbox</title>`))
	mine := asking().PersonOpens(t, url)
	answer(t, stack, agent, P{"place": "tab"}, "Allow")
	h.Equal(t, agent.Eval("document.title"), "Inbox")
	// The person's tab is never navigated unasked.
	agent.Fails(fault.AccessDenied, "navigate", P{"url": h.OnHost("mail.test", site.Page(``))})
	h.Equal(t, mine.Eval("location.href"), url)

	stack.Press(t, "Deny", "Take back Inbox")
	eventuallyFails(t, agent, fault.AccessDenied, "snapshot", nil)
	h.Equal(t, mine.Eval("document.title"), "Inbox")
}

func TestAPageThatMovesDoesNotUndoThePersonsChoices(t *testing.T) {
	stack, site, agent := asking(), h.NewSite(t), stranger(t, api.InviteParams{})
	front := stack.PersonOpens(t, h.OnHost("first.test", site.Page(``)))
	agent.Fails(fault.Timeout, "access.request", P{"consent": "clipboard", "timeout": "100ms"})
	popup := stack.OpenPopup(t)
	for _, choice := range []string{"Read your clipboard", "Once", "This tab"} {
		popup.Click(choice)
	}
	const chosen = `new URLSearchParams(new FormData(document.querySelector('.prompt'))).toString()`
	h.Equal(t, popup.Eval(chosen), "duration=once&own_tabs=on&loan=tab&reach=dev_servers&sites=&level=act")
	front.Call("Page.navigate", bridge.Params{"url": h.OnHost("second.test", site.Page(``))}, nil)
	popup.Until(`document.querySelector('.prompt').innerText.includes('second.test')`)
	// Only "This tab" is taken back, because it now means another site.
	h.Equal(t, popup.Eval(chosen), "duration=once&own_tabs=on&reach=dev_servers&sites=&level=act")
}

func TestAPageCannotShakeRevokeFromUnderTheMouse(t *testing.T) {
	agent := trusted(t, api.InviteParams{})
	agent.Navigate(h.OnHost("restless.test", h.NewSite(t).Page(`<script>let n = 0; setInterval(() => { document.title = ++n }, 20)</script>`)))
	popup := asking().OpenPopup(t)
	popup.Eval(`chrome.tabs.onUpdated.addListener(() => { window.updates++ })`)
	popup.ClickSlowly("Revoke "+agent.Machine.Owner, func() {
		popup.Eval(`window.updates = 0`)
		popup.Until(`updates > 2`)
	})
	eventuallyFails(t, agent, fault.AccessDenied, "snapshot", nil)
}

func TestCallsFollowASharedWindowsFrontTab(t *testing.T) {
	site, agent := h.NewSite(t), stranger(t, api.InviteParams{})
	asking().PersonOpens(t, h.OnHost("docs.test", site.Page(`<title>First</title>`)))
	answer(t, asking(), agent, P{"place": "window"}, "All sites", "Allow")
	h.Equal(t, agent.Eval("document.title"), "First")
	asking().PersonOpens(t, h.OnHost("news.test", site.Page(`<title>Second</title>`)))
	agent.Until(`document.title === 'Second'`)
	asking().Press(t, "Stop sharing the window")
	eventuallyFails(t, agent, fault.AccessDenied, "snapshot", nil)
}

func TestPauseStopsARunningCall(t *testing.T) {
	agent := trusted(t, api.InviteParams{})
	agent.Navigate(h.OnHost("busy.test", h.NewSite(t).Page(``)))
	running := inBackground(agent, "eval", P{"js": "began = true; new Promise(() => {})", "timeout": "10m"})
	h.Call(agent, api.Wait, P{"js": "window.began"})
	resume := pause(t, agent)
	h.Equal(t, codeOf(<-running), fault.Paused)
	resume()
	h.Equal(t, agent.Eval("began"), "true")
	h.Contains(t, asking().Local.Run(t, "log"), "person.pause", "person.resume", "person.grant")
}

func TestRevokingUndoesWhatTheOwnerChanged(t *testing.T) {
	agent, site := trusted(t, api.InviteParams{}), h.NewSite(t)
	site.Serve("/price", "text/plain", "real")
	url := h.OnHost("patched.test", site.Page(`<h1>Real</h1>`))
	agent.Navigate(url)
	agent.Text("rules.add", P{"match": "/price", "body": "mocked"})
	agent.Text("patch.text", P{"target": "h1", "text": "Patched"})
	agent.Text("emulate", P{"media": "print"})
	agent.Text("userscript.add", P{"name": "mark", "url": url, "js": "window.marked = true"})
	page := asking().View(t, url)
	const seen = `fetch('/price').then((response) => response.text()).then((price) => [price, document.querySelector('h1').textContent, matchMedia('print').matches].join())`
	h.Equal(t, page.Eval(seen), "mocked,Patched,true")
	asking().Press(t, "Revoke "+agent.Machine.Owner)
	page.Until(seen + `.then((all) => all === 'real,Real,false')`)
	page.Eval(`window.before = true; location.reload()`)
	page.Until(`!window.before && document.readyState === 'complete'`)
	h.Equal(t, page.Eval(`window.marked ?? false`), "false")
}

func TestAnAgentCannotApproveItsOwnRequest(t *testing.T) {
	stack, agent := asking(), trusted(t, api.InviteParams{})
	const popup = extension.Origin + "/ui/popup.html"
	agent.Navigate(h.OnHost("cunning.test", h.NewSite(t).Page(``)))
	agent.Fails(fault.AccessDenied, "clipboard.read", nil)
	agent.Fails(fault.URLForbidden, "navigate", P{"url": popup})
	h.Equal(t, agent.Eval(`[typeof chrome.runtime, await fetch('`+popup+`').then(() => 'read', () => 'refused')]`), `["undefined","refused"]`)

	// Even if the page did get into a tab, where input can be relayed, the worker would not listen to it.
	inTab := asking().PersonOpens(t, extension.Origin+"/ui/panel.html?")
	inTab.Until(`document.body.innerText.includes('from its icon')`)
	inTab.Eval(`new Promise((cutOff) => {
		history.replaceState(null, '', '/ui/panel.html');
		const port = chrome.runtime.connect();
		port.onDisconnect.addListener(() => cutOff(true));
		port.postMessage({action: 'pause', paused: true});
	})`)
	access := h.Call(agent, api.Access, nil)
	h.Equal(t, [2]any{access.Pending, len(access.Consents)}, [2]any{true, 0})
	stack.Press(t, "Deny")
}

func TestTheDebuggerLeavesIdleTabsUnlessARuleNeedsIt(t *testing.T) {
	stack, site := h.NewStack(t, h.Options{Limits: broker.Limits{IdleDetach: 1}}), h.NewSite(t)
	idle, mocking, worker := stack.Agent(t), stack.Agent(t), stack.Worker(t)
	attached := func(url string) bool {
		return worker.Eval(`chrome.debugger.getTargets().then((all) => all.some((target) => target.url === '`+url+`' && target.attached))`) == "true"
	}
	idleURL, mockedURL := site.Page(`<button onclick="clicked = true">Go</button>`), site.Page(``)
	mocking.Navigate(mockedURL)
	mocking.Text("rules.add", P{"match": "/price", "body": "mocked"})
	idle.Navigate(idleURL)
	ref := h.RefOf(t, idle.Text("snapshot", nil), "Go")
	h.Eventually(t, "the idle tab is let go", func() bool { return !attached(idleURL) })
	h.Equal(t, attached(mockedURL), true)
	idle.Text("click", P{"target": ref})
	h.Equal(t, idle.Eval("clicked"), "true")
	mocking.Text("rules.remove", P{"all": true})
	h.Eventually(t, "the other is let go with its last rule", func() bool { return !attached(mockedURL) })
}
