package localhost

import (
	"testing"

	"tabwire/auth/fault"
	h "tabwire/e2e/harness"
)

// calls are the ways in which a page reaches another port.
var calls = map[string]func(port string) string{
	"fetch":              fetches,
	"WebSocket":          connects,
	"a worker's fetch":   func(port string) string { return inWorker(fetches(port)) },
	"a worker's socket":  func(port string) string { return inWorker(connects(port)) },
	"frame":              func(port string) string { return frames("http://localhost:" + port) },
	"frame on 127.0.0.1": func(port string) string { return frames("http://127.0.0.1:" + port) },
	"redirected frame":   func(port string) string { return frames("/redirect?to=http://localhost:" + port) },
	"redirected fetch": func(port string) string {
		return `fetch('/redirect?to=http://localhost:` + port + `/name').then((r) => r.text())`
	},
	"fetch of no referer": func(port string) string {
		return `fetch('http://localhost:` + port + `/name', {referrer: ''}).then((r) => r.text())`
	},
	"event stream": func(port string) string {
		return `new Promise((done) => { new EventSource('http://localhost:` + port + `/events').onmessage = (e) => { e.target.close(); done(e.data) } })`
	},
	"popup": func(port string) string {
		return `new Promise((done) => { const popup = open('http://localhost:` + port + `'); onmessage = (e) => { popup.close(); done(e.data) } })`
	},
}

func TestAPageReachesEveryPortOfItsMachineAtTheFirstTry(t *testing.T) {
	far := allowed(t)
	app, unasked := far.serveNew("app"), far.serveNew("database")
	far.Run("navigate", "localhost:"+app)
	for name, script := range calls {
		t.Log(name)
		// Each server starts after the page has loaded.
		h.Equal(t, far.eval(script(far.serveNew(name))), name)

		held := h.FreePort(t)
		persons := serveHere(t, held)
		far.serve("held "+name, held)
		h.Equal(t, far.eval(script(held)), "held "+name)
		h.Equal(t, persons.requests.Load(), 0)
	}
	h.Lacks(t, far.Run("network"), ".tabwire")

	login := far.serveNew("login")
	far.Run("navigate", "localhost:"+app+"/redirect?to=http://localhost:"+login+"/in")
	h.Equal(t, far.title(), "login as localhost:"+login+"/in")
	h.Equal(t, isOpenHere(t, unasked), false)
}

func TestALinkToANewTabFindsItsPortForwarded(t *testing.T) {
	far := allowed(t)
	far.Run("navigate", "localhost:"+far.serveNew("app"))
	far.eval(`onmessage = (e) => { document.title = e.data }; document.body.innerHTML = '<a target=_blank rel=opener href="http://localhost:` + far.serveNew("docs") + `">Docs</a>'`)
	far.Run("click", "text=Docs")
	h.Eventually(t, "the new tab has loaded", func() bool { return far.title() == "docs" })
}

func TestAPageBehindAServiceWorkerReachesThemToo(t *testing.T) {
	far := allowed(t)
	app := far.serveNew("app")
	far.Run("navigate", "localhost:"+app)
	far.eval(`new Promise((done) => { navigator.serviceWorker.oncontrollerchange = () => done(1); navigator.serviceWorker.register('/passing.js') })`)
	for _, name := range []string{"fetch", "WebSocket", "event stream"} {
		held := h.FreePort(t)
		persons := serveHere(t, held)
		far.serve(name, held)
		h.Equal(t, far.eval(calls[name](held)), name)
		h.Equal(t, persons.requests.Load(), 0)
		far.Run("reload")
	}
}

func TestAPageOfAnotherSiteOpensNoPort(t *testing.T) {
	far := stranger(t)
	far.answer("All sites", "Allow")
	app, secret, held := far.serveNew("app"), far.serveNew("secret"), h.FreePort(t)
	persons, other := serveHere(t, held), h.NewSite(t)
	attack := func(port string) string {
		return `Promise.all([` + fetches(port) + `, ` + connects(port) + `,
			fetch('http://localhost:` + app + `/.tabwire/port/` + port + `', {mode: 'no-cors'}).then(() => 'failed', () => 'failed'),
			new Promise((done) => document.body.append(Object.assign(document.createElement('iframe'), {src: 'http://localhost:` + port + `', onload: () => done('failed')}))),
		]).then((all) => [...new Set(all)].join())`
	}
	far.Run("navigate", "localhost:"+app)
	for _, port := range []string{secret, held} {
		framed := h.OnHost("other.test", other.Page(`<body><script>`+attack(port)+`.then((got) => parent.postMessage(got, '*'))</script>`))
		h.Equal(t, far.eval(frames(framed)), "failed")
	}
	far.Run("navigate", h.OnHost("other.test", other.Page(`<body>`)))
	h.Contains(t, far.Run("eval", attack(secret)), "failed", "port "+secret+" is not forwarded: only a page of your own dev server opens a port")
	h.Equal(t, far.eval(attack(held)), "failed")
	h.Equal(t, isOpenHere(t, secret), false)
	h.Equal(t, persons.requests.Load(), 0)
}

func TestADevServersPageNeverReachesThePersonsOwnPrograms(t *testing.T) {
	far, held := allowed(t), h.FreePort(t)
	persons := serveHere(t, held)
	far.Run("navigate", "localhost:"+far.serveNew("app"))
	tryAll := `Promise.all(['localhost', '127.0.0.1', 'a.localhost', 'localhost.', '0.0.0.0', '[::1]', '[::ffff:127.0.0.1]', '127.0.0.2', '0x7f.1', 'LOCALHOST']
		.map((host) => fetch('http://' + host + ':` + held + `/', {mode: 'no-cors'}).then(() => host, () => '')).concat(` + connects(held) + `)).then((all) => all.join(''))`
	h.Equal(t, far.eval(tryAll), "failed")

	// Nor does a worker, whether it started under the debugger or while that was away.
	far.eval("worker = new Worker(URL.createObjectURL(new Blob([`onmessage = () => " + fetches(held) + ".then(postMessage)`]))), 1")
	page := asking().View(t, far.eval("location.href"))
	for _, tab := range asking().Hub().Browsers()[0].Tabs(asking().OwnerID(t, far.Owner)) {
		h.Check(t, tab.Detach(h.Context(t)))
	}
	h.Equal(t, page.Eval(tryAll), "failed")
	page.Eval("late = new Worker(URL.createObjectURL(new Blob([`postMessage(1); onmessage = () => " + fetches(held) + ".then(postMessage)`]))); new Promise((done) => { late.onmessage = () => done(1) })")
	for _, worker := range []string{"worker", "late"} {
		h.Equal(t, far.eval(`new Promise((done) => { `+worker+`.onmessage = (e) => done(e.data); `+worker+`.postMessage(1) })`), "failed")
	}
	h.Equal(t, persons.requests.Load(), 0)
}

func TestAFailedRequestSaysWhy(t *testing.T) {
	far, app, dead, held := allowed(t), h.FreePort(t), h.FreePort(t), h.FreePort(t)
	nothing := func(port string) string { return "nothing listens on port " + port + " of your machine" }
	h.Contains(t, far.Fails(fault.NavigationFailed, "navigate", "localhost:"+app), nothing(app))
	server := far.serve("app", app)
	far.Run("navigate", "localhost:"+app)

	h.Contains(t, far.Run("eval", fetches(dead)), "failed", "note: a request failed: "+nothing(dead))
	h.Lacks(t, far.Run("eval", fetches(dead)), "note: a request failed")
	h.Contains(t, far.Run("network", "--status", "failed"), "localhost:"+dead+"/name", nothing(dead))
	h.Contains(t, far.Run("investigate"), nothing(dead))
	serveHere(t, held)
	h.Contains(t, far.Run("eval", connects(held)), "failed", nothing(held))

	t.Log("a mock answers for a server that is not there, and then the server does")
	far.Run("rules", "add", "localhost:"+dead, "--body", "mock", "--times", "1")
	h.Equal(t, far.eval(fetches(dead)), "mock")
	backend := far.serve("API", dead)
	h.Equal(t, far.eval(fetches(dead)), "API")
	h.Check(t, backend.Close())
	far.Run("reload")
	h.Contains(t, far.Run("eval", fetches(dead)), "failed", nothing(dead))

	h.Contains(t, far.Fails(fault.NavigationFailed, "navigate", "localhost:"+app+"/redirect?to=http://localhost:"+held), nothing(held))
	h.Check(t, server.Close())
	h.Contains(t, far.Fails(fault.NavigationFailed, "navigate", "localhost:"+app), nothing(app))
	h.Contains(t, far.Fails(fault.URLForbidden, "navigate", "localhost:"+held), nothing(held), "Start your server")
}

func TestATokensSitesMeanItsOwnPorts(t *testing.T) {
	app, backend := h.FreePort(t), h.FreePort(t)
	far := allowed(t, "--site", "localhost:"+app, "--site", "localhost:"+backend)
	for name, port := range map[string]string{"app": app, "API": backend} {
		serveHere(t, port)
		far.serve(name, port)
	}
	far.Run("navigate", "localhost:"+app)
	h.Contains(t, far.title(), "app as")
	h.Equal(t, far.eval(fetches(backend))+", "+far.eval(connects(backend)), "API, API")
	other := far.serveNew("other")
	h.Contains(t, far.Run("eval", fetches(other)), "failed", "port "+other+" is not forwarded: localhost:"+other+" is not among this token's sites")
	far.Fails(fault.URLForbidden, "navigate", "localhost:"+other)
	h.Equal(t, isOpenHere(t, other), false)
}
