package localhost

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	h "tabwire/e2e/harness"
)

func TestChromiumLoadsADevServerThatExistsOnlyInANamespace(t *testing.T) {
	port, far := h.FreePort(t), allowed(t)
	serve(t, "app", far.Listen("[::1]:"+port))
	h.Equal(t, isOpenHere(t, port), false)
	h.Contains(t, far.Run("navigate", "localhost:"+port), "forwarded your port "+port)
	h.Equal(t, far.title(), "app as localhost:"+port+"/")
	h.Equal(t, far.eval(connects(port)), "app")
	h.Equal(t, far.eval(`new Promise((done) => { new EventSource('/events').onmessage = (e) => done(e.data) })`), "app")
	listening, err := exec.Command("ss", "-Hltn", "sport = :"+port).Output()
	h.Check(t, err)
	for line := range strings.Lines(string(listening)) {
		h.Equal(t, net.ParseIP(strings.Trim(strings.TrimSuffix(strings.Fields(line)[3], ":"+port), "[]")).IsLoopback(), true)
	}

	// The forward outlasts its carrier and its link.
	h.CutCarrier(far.Machine)
	far.Run("stop")
	// Asked from inside: the first call starts the link, and only a link in the namespace reaches the server.
	h.Eventually(t, "the broker answers", func() bool { return far.Try("forward", "list").Status == 0 })
	h.Contains(t, far.eval("fetch('/again').then((r) => r.text())"), "/again")
	h.Contains(t, far.Run("forward", "list"), "http://localhost:"+port)

	far.eval("navigator.serviceWorker.register('/answering.js').then(() => navigator.serviceWorker.ready).then(() => 1)")
	far.Run("navigate", "localhost:"+port)
	h.Equal(t, far.title(), "From the worker")
	h.Check(t, asking().Revoke(far.Owner))
	serveHere(t, port)
	h.Equal(t, asking().PersonOpens(t, "http://localhost:"+port+"/next").Eval("document.title"), "the person's as localhost:"+port+"/next")
}

func TestTwoOwnersThatServeTheSamePortsEachGetTheirOwn(t *testing.T) {
	app, backend := h.FreePort(t), h.FreePort(t)
	first, second := allowed(t), allowed(t)
	first.serve("first app", app)
	second.serve("second app", app)
	first.serve("first API", backend)
	second.serve("second API", backend)
	first.Run("navigate", "localhost:"+app)
	h.Contains(t, second.Run("navigate", "localhost:"+app+"/a?b=c"), "in the browser is your port "+app, "CORS", "OAuth")
	moved := second.forwards()[0]
	h.Equal(t, first.title(), "first app as localhost:"+app+"/")
	h.Equal(t, second.title(), fmt.Sprintf("second app as localhost:%d/a?b=c", moved.BrowserPort))
	for _, script := range []string{fetches(backend), connects(backend), frames("http://localhost:" + backend), inWorker(fetches(backend)), inWorker(connects(backend))} {
		// The second takes the API's port, so each has one that moved.
		h.Equal(t, second.eval(script), "second API")
		h.Equal(t, first.eval(script), "first API")
	}
	h.Equal(t, second.eval(fetches(app))+", "+second.eval(connects(app)), "second app, second app")
	movedAPI := strconv.Itoa(first.forwards()[1].BrowserPort)
	h.Equal(t, second.eval(fetches(movedAPI))+", "+second.eval(connects(movedAPI)), "failed, failed")
	h.Check(t, os.WriteFile(filepath.Join(second.Dir, "list.csv"), []byte("localhost:"+app+"/a,/a\n"), 0o600))
	h.Contains(t, second.Run("redirects", "--csv", "list.csv"), moved.URL+"/a 200")

	h.Lacks(t, first.Fails(fault.URLForbidden, "navigate", moved.URL), second.Owner)
	second.Fails(fault.UnknownHandle, "forward", "stop", strconv.Itoa(moved.BrowserPort))
	first.Run("forward", "stop", app)
	first.Run("forward", "stop", backend)
	h.Equal(t, first.Run("forward", "list"), "no forwards\n")
	asking().Local.Run(t, "detach", second.Owner)
	h.Equal(t, isOpenHere(t, app) || isOpenHere(t, backend) || isOpenHere(t, strconv.Itoa(moved.BrowserPort)), false)
}

func TestALaunchedBrowserKeepsOwnersApartToo(t *testing.T) {
	stack, port, held := h.Shared(), h.FreePort(t), h.FreePort(t)
	far := box{stack.NewIsland(t), t}
	far.serve("app", port)
	far.Run("navigate", "localhost:"+port)
	stack.Local.Agent(t).Fails(fault.URLForbidden, "navigate", h.P{"url": "http://127.0.0.1:" + port})
	// An owner on the browser's own loopback finds that port listening, and still may not have it.
	neighbour := stack.Agent(t)
	neighbour.Fails(fault.URLForbidden, "navigate", h.P{"url": "localhost:" + port})
	neighbour.Fails(fault.URLForbidden, "forward", h.P{"port": port})

	// It grants all of localhost, and a port that the agent serves still means the agent's.
	persons := serveHere(t, held)
	far.serve("API", held)
	h.Equal(t, far.eval(fetches(held)), "API")
	far.Run("navigate", "localhost:"+held)
	h.Contains(t, far.title(), "API as")
	h.Equal(t, persons.requests.Load(), 0)
}

func TestAnotherHostIsForwardedByName(t *testing.T) {
	far, port := allowed(t), h.FreePort(t)
	service := serve(t, "service", far.Listen("127.0.0.2:"+port))
	address := "127.0.0.2:" + port
	h.Equal(t, far.Run("forward", address), "http://localhost:"+port+" in the browser is "+address+"\n")
	for _, url := range []string{"localhost:" + port, address} {
		far.Run("navigate", url)
		h.Equal(t, far.title(), "service as localhost:"+port+"/")
	}
	// Its pages are a dev server's, and the machine's own port of that number is another server.
	h.Equal(t, far.eval(fetches(far.serveNew("API"))), "API")
	far.serve("own", port)
	h.Contains(t, far.Run("navigate", "localhost:"+port), "from now on", "in the browser is "+address)
	h.Equal(t, far.title(), "own as localhost:"+port+"/")
	far.Run("navigate", address)
	h.Contains(t, far.title(), "service as")

	h.Check(t, service.Close())
	h.Contains(t, far.Fails(fault.NavigationFailed, "navigate", address), "your machine cannot reach "+address)
	h.Equal(t, far.Run("forward", "stop", address), "stopped forwarding "+address+"\n")
	h.Equal(t, len(far.forwards()), 2)
	h.Contains(t, far.Fails(fault.NotFound, "forward", "no.such.invalid:80"), `knows no host "no.such.invalid"`)
}

func TestForwardingNeedsItsScope(t *testing.T) {
	agent := h.Shared().Join(t, api.InviteParams{TokenTerms: api.TokenTerms{Scope: []string{"read", "act"}}}).Agent(t)
	agent.Fails(fault.ScopeMissing, "forward", h.P{"port": h.FreePort(t)})
	agent.Fails(fault.URLForbidden, "navigate", h.P{"url": h.Shared().SSHAddr()})
}

func TestAServerThatStartsLateIsReachedThroughANewLink(t *testing.T) {
	far := allowed(t)
	app, port := far.serveNew("app"), h.FreePort(t)
	first := far.Listen("127.0.0.1:" + port)
	serve(t, "before", first)
	far.Run("navigate", "localhost:"+app)
	h.Equal(t, far.eval(connects(port)), "before")

	// As in a rebuilt container, the new link has offered nothing.
	h.Check(t, first.Close())
	h.Check(t, far.Home.Remove("offered-ports.json"))
	far.Run("stop")
	h.Eventually(t, "the link is back", func() bool { return far.Try("navigate", "localhost:"+app).Status == 0 })
	h.Equal(t, far.eval(connects(port)), "failed")
	far.serve("after", port)
	h.Equal(t, far.eval(connects(port)), "after")
}
