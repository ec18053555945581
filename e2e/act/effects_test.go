package act

import (
	"net/http"
	"strings"
	"testing"

	"tabwire/auth/fault"
	"tabwire/bridge"
	"tabwire/broker/api"
	h "tabwire/e2e/harness"
)

func TestClickReportsNavigation(t *testing.T) {
	site := h.NewSite(t)
	next := site.Page(`<h1>Arrived</h1>`)
	site.HandleFunc("/nothing", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) })
	start := site.Page(`<a id=link href="` + next + `">a</a> <a id=cross href="` + h.OnHost("other.test", next) + `">b</a> <a id=none href=/nothing>c</a>
		<form action="` + next + `"><button id=submit>d</button></form><button id=push onclick="history.pushState(0, '', '/app/two')">e</button>
		<button id=timer onclick="setTimeout(() => location = '` + next + `')">f</button>`)
	agent := h.Shared().Agent(t)
	for target, want := range map[string]string{
		"#link": next, "#cross": h.OnHost("other.test", next), "#submit": next + "?", "#timer": next, "#push": site.URL + "/app/two", "#none": "",
	} {
		agent.Navigate(start)
		result := h.Call(agent, api.Click, h.P{"target": target, "diff": true})
		h.Equal(t, [3]any{target, result.Navigated, result.Loading}, [3]any{target, want, false})
		if strings.Contains(want, "/page") {
			h.Contains(t, result.Diff, "Arrived")
		}
	}
}

func TestClickOnALinkToASlowServerIsStillReported(t *testing.T) {
	site := h.NewSite(t)
	site.HandleFunc("/slow", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	agent := h.Shared().Agent(t)
	start := site.Page(`<a href=/slow>Slow</a>`)
	agent.Navigate(start)
	h.Equal(t, h.Call(agent, api.Click, h.P{"target": "a", "timeout": "4s"}).Loading, true)
	agent.Fails(fault.Timeout, "navigate", h.P{"url": site.URL + "/slow", "timeout": "500ms"})
	h.Equal(t, agent.Eval(`location.href`), start)
}

func TestErrorsAreReportedWithTheirActionOrTheNextResult(t *testing.T) {
	agent := h.Open(t, `<button onclick="console.error('bad %s', 'thing'); nothing()">Go</button>`)
	result := h.Call(agent, api.Click, h.P{"target": "button"})
	h.Equal(t, result.ConsoleErrors, []string{"bad thing", "Uncaught ReferenceError: nothing is not defined"})

	h.Shared().View(t, agent.Eval(`location.href`)).Eval(`console.error('late')`)
	h.Eventually(t, "a result has the note", func() bool {
		return strings.Contains(strings.Join(agent.Try(api.FormatText, "tabs", nil).Notes, "\n"), "console error: late")
	})
	h.Equal(t, len(agent.Try(api.FormatText, "tabs", nil).Notes), 0)
}

func TestDialogsAreReportedAndNeverAnsweredUnasked(t *testing.T) {
	agent := h.Open(t, `<button id=now onclick="answer = confirm('Delete it?')">a</button>
		<button id=timer onclick="setTimeout(() => answer = confirm('Really?'))">b</button>
		<button id=ask onclick="answer = prompt('Name?', 'Bo')">c</button>`)
	h.Equal(t, *h.Call(agent, api.Click, h.P{"target": "#now"}).Dialog, api.Dialog{Type: "confirm", Message: "Delete it?"})
	h.Contains(t, agent.Fails(fault.DialogOpen, "snapshot", nil), "Delete it?")
	h.Contains(t, agent.Text("dialog", nil), "Delete it?")
	agent.Text("dialog.dismiss", nil)
	h.Equal(t, agent.Eval(`answer`), "false")

	h.Contains(t, agent.Text("click", h.P{"target": "#timer"}), `confirm "Really?"`)
	agent.Text("dialog.accept", nil)
	h.Equal(t, agent.Eval(`answer`), "true")

	agent.Text("click", h.P{"target": "#ask"})
	agent.Text("dialog.accept", h.P{"text": "Ann"})
	h.Equal(t, agent.Eval(`answer`), "Ann")
	agent.Fails(fault.NotFound, "dialog.accept", nil)
	h.Equal(t, agent.Text("dialog", nil), "no dialog is open")

	h.Contains(t, agent.Fails(fault.DialogOpen, "eval", h.P{"js": "alert('from a script')"}), "from a script")
	agent.Text("dialog.accept", nil)
}

func TestDialogAnsweredInAdvance(t *testing.T) {
	agent := h.Open(t, `<button onclick="answer = prompt('Name?', 'Bo')">c</button>`)
	agent.Text("dialog.expect", h.P{"answer": "accept"})
	h.Equal(t, h.Call(agent, api.Click, h.P{"target": "button"}).Dialog.Answered, "accepted")
	h.Equal(t, agent.Eval(`answer`), "Bo")
	h.Equal(t, h.Call(agent, api.Click, h.P{"target": "button"}).Dialog.Answered, "")
}

func TestAlertOnLoad(t *testing.T) {
	agent := h.Shared().Agent(t)
	result := agent.Navigate(h.NewSite(t).Page(`<script>alert('Welcome')</script><h1>Loaded</h1>`))
	h.Equal(t, *result.Dialog, api.Dialog{Type: "alert", Message: "Welcome"})
	agent.Text("dialog.accept", nil)
	agent.Text("wait", h.P{"text": "Loaded"})
}

func TestBeforeUnload(t *testing.T) {
	site := h.NewSite(t)
	next := site.Page(`<h1>Next</h1>`)
	guarded := site.Page(`<input id=a><a href="` + next + `">Leave</a><script>onbeforeunload = e => e.preventDefault()</script>`)
	agent := h.Shared().Agent(t)
	agent.Navigate(guarded)
	agent.Text("type", h.P{"target": "#a", "text": "draft"})

	h.Equal(t, agent.Navigate(next).Dialog.Type, "beforeunload")
	agent.Text("dialog.dismiss", nil)
	h.Equal(t, agent.Eval(`a.value`), "draft")
	h.Equal(t, h.Call(agent, api.Click, h.P{"target": "a"}).Dialog.Type, "beforeunload")
	h.Equal(t, h.Call(agent, api.DialogAccept, nil).Navigated, next)

	agent.Navigate(guarded)
	agent.Text("type", h.P{"target": "#a", "text": "draft"})
	agent.Text("tabs.close", nil)
	agent.Fails(fault.TabNotFound, "snapshot", nil)
}

func TestPopupBelongsToTheSession(t *testing.T) {
	site := h.NewSite(t)
	form := site.Page(`<input id=code><button onclick="opener.postMessage(code.value, '*'); window.close()">Send</button>`)
	agent := h.Open(t, `<button onclick="window.open('`+form+`', '', 'width=400,height=300')">Sign in</button>
		<a href="`+form+`" target=_blank>Help</a><script>onmessage = e => got = e.data</script>`)
	opened := h.Call(agent, api.Click, h.P{"target": "button"}).NewTabs
	h.Equal(t, len(opened), 1)
	h.Equal(t, opened[0].URL, form)
	agent.Text("fill", h.P{"tab": opened[0].ID, "target": "#code", "text": "42"})
	agent.Text("click", h.P{"tab": opened[0].ID, "target": "button"})
	agent.Until(`window.got === '42'`)

	help := h.Call(agent, api.Click, h.P{"target": "a"}).NewTabs[0].ID
	agent.Text("session.end", nil)
	h.Lacks(t, agent.Text("tabs", nil), help)
}

func TestAPopupThatLeavesABusyOpenerDoesNotCrashIt(t *testing.T) {
	site, agent := h.NewSite(t), h.Shared().Agent(t)
	leased, attached, arrived := make(chan *bridge.Tab, 1), make(chan struct{}), make(chan struct{})
	for path, released := range map[string]chan struct{}{"/until-attached": attached, "/until-arrived": arrived} {
		site.HandleFunc(path, func(_ http.ResponseWriter, r *http.Request) {
			select {
			case <-released:
			case <-r.Context().Done():
			}
		})
	}
	login := h.OnHost("login.test", site.Page(`<title>Sign in</title>`))
	opener := agent.Navigate(h.OnHost("app.test", site.Page(`<button onclick="popup = window.open();
		block('/until-attached'); popup.location = '`+login+`'; block('/until-arrived')">Sign in</button>
		<script>block = (path) => { const r = new XMLHttpRequest(); r.open('GET', path, false); r.send() }</script>`))).Tab
	defer h.Shared().Hub().OnLease(func(tab *bridge.Tab) { leased <- tab })()
	clicked := make(chan api.Outcome, 1)
	go func() { clicked <- agent.Try(api.FormatText, "click", h.P{"target": "button"}).Outcome }()

	popup := <-leased
	h.Eventually(t, "the debugger is on the popup", popup.Attached)
	h.Check(t, popup.Send(h.Context(t), "Page.getNavigationHistory", nil, nil))
	close(attached)
	h.Check(t, popup.Attach(h.Context(t)))
	close(arrived)
	h.Equal(t, (<-clicked).Error, nil)
	h.Contains(t, agent.Text("eval", h.P{"tab": popup.ID, "js": `document.hasFocus() && document.title`}), "Sign in")
	h.Contains(t, agent.Text("eval", h.P{"tab": opener, "js": `popup.closed`}), "false")
}

func TestWaits(t *testing.T) {
	site := h.NewSite(t)
	release := make(chan struct{})
	site.HandleFunc("/data", func(_ http.ResponseWriter, r *http.Request) {
		select {
		case <-release:
		case <-r.Context().Done():
		}
	})
	agent := h.Shared().Agent(t)
	agent.Navigate(site.Page(`<p id=spinner>Loading</p><p id=out hidden></p><input id=box type=checkbox><button id=go disabled>Go</button><script>
		fetch('/data').then(() => { spinner.remove(); out.hidden = go.disabled = false; box.checked = true; out.textContent = 'All  Done';
			history.pushState(0, '', '/orders/7'); window.ready = 1 })</script>`))
	conditions := []h.P{
		{"target": "#out"}, {"target": "#spinner", "state": "hidden"}, {"target": "#spinner", "state": "detached"}, {"target": "#go", "state": "enabled"},
		{"target": "#box", "state": "checked"}, {"text": "all done"}, {"target": "#out", "text": "Done"}, {"gone": "Loading"},
		{"url": "/orders/"}, {"url": "http://*/orders/*"}, {"load": "idle"}, {"js": "window.ready"},
	}
	for _, condition := range conditions {
		condition["timeout"] = "150ms"
		agent.Fails(fault.Timeout, "wait", condition)
		delete(condition, "timeout")
	}
	agent.Fails(fault.Timeout, "wait", h.P{"target": "#go", "state": "enabled", "timeout": "200ms"}, `button "Go"`, "is not enabled")

	waited := make(chan bool)
	go func() { waited <- agent.Try(api.FormatText, "wait", h.P{"text": "All Done"}).OK }()
	h.Equal(t, agent.Eval(`'a wait holds up no other call'`), "a wait holds up no other call")
	close(release)
	h.Equal(t, <-waited, true)
	for _, condition := range conditions {
		agent.Text("wait", condition)
	}
	agent.Fails(fault.InvalidParams, "wait", nil)
}

func TestWaitOutlastsANavigation(t *testing.T) {
	site := h.NewSite(t)
	agent := h.Open(t, `<script>setTimeout(() => location = '`+h.OnHost("other.test", site.Page(`<iframe srcdoc="In a frame"></iframe>`))+`', 200)</script>`)
	h.Contains(t, h.Call(agent, api.Wait, h.P{"text": "In a frame"}).URL, "other.test")
}

func TestWatch(t *testing.T) {
	agent := h.Open(t, `<p id=out></p><script>out.textContent = 'Load ' + Math.min(sessionStorage.n = +(sessionStorage.n ?? 0) + 1, 2)</script>`)
	never := h.Call(agent, api.WatchStart, h.P{"text": "Never"}).ID
	short := h.Call(agent, api.WatchStart, h.P{"text": "Never", "lifetime": "200ms"}).ID
	reloading := h.Call(agent, api.WatchStart, h.P{"text": "Load 2", "reload": true}).ID
	h.Equal(t, h.Call(agent, api.WatchPoll, h.P{"id": short, "wait": true}).State, api.WatchExpired)
	h.Equal(t, h.Call(agent, api.WatchPoll, h.P{"id": reloading, "wait": true}).State, api.WatchMet)
	h.Equal(t, h.Call(agent, api.WatchPoll, h.P{"id": never, "wait": true, "timeout": "1s"}).State, api.WatchWaiting)
	h.Equal(t, h.Call(agent, api.WatchStop, h.P{"id": never}).State, api.WatchStopped)
	agent.Fails(fault.UnknownHandle, "watch.poll", h.P{"id": never})
}

func TestBatch(t *testing.T) {
	agent := h.Open(t, `<input id=a><button onclick="sent = a.value">Go</button>`)
	fill, click := h.P{"op": "fill", "target": "#a", "text": "x"}, h.P{"op": "click", "target": "button"}

	h.Contains(t, agent.Fails(fault.InvalidParams, "batch", h.P{"steps": []h.P{fill, {"op": "click", "tagret": "a"}}}), "step 2 (click)")
	agent.Fails(fault.InvalidParams, "batch", h.P{"steps": []h.P{fill}, "parallel": true})
	h.Equal(t, agent.Eval(`a.value`), "")

	reply := agent.Try(api.FormatText, "batch", h.P{"steps": []h.P{fill, {"op": "find", "text": "None"}, click}})
	h.Equal(t, reply.Error.Code, fault.NotFound)
	h.Contains(t, reply.Error.Message+reply.Text, "step 2 (find)", "1. filled")
	h.Equal(t, agent.Eval(`window.sent`), "null")

	h.Contains(t, agent.Text("batch", h.P{"steps": []h.P{click, {"op": "eval", "js": "sent"}}}), `2. "x"`)
	h.Equal(t, len(h.Call(agent, api.Batch, h.P{"steps": []h.P{{"op": "snapshot"}, {"op": "tabs"}, {"op": "read"}}, "parallel": true}).Steps), 3)
}
