// Package localhost tests that localhost means the agent's machine, in a browser that asks as a person's does.
package localhost

import (
	"fmt"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/coder/websocket"

	"tabwire/auth/home"
	"tabwire/broker/api"
	h "tabwire/e2e/harness"
	"tabwire/tunnel"
)

func TestMain(m *testing.M) { h.Main(m) }

var asking = sync.OnceValue(func() *h.Stack { return h.NewStack(h.Package(), h.Options{AskConsent: true}) })

// box is an agent's machine.
type box struct {
	*h.Island
	t *testing.T
}

func stranger(t *testing.T, flags ...string) box { return box{asking().NewIsland(t, flags...), t} }

// allowed is a machine that the person allowed with the prompt's own choices: its dev servers alone.
func allowed(t *testing.T, flags ...string) box {
	b := stranger(t, flags...)
	b.answer("Allow")
	return b
}

// answer waits for the person to press these controls.
func (b box) answer(controls ...string) {
	b.t.Helper()
	h.Equal(b.t, b.during(controls, "access", "request").Status, 0)
}

// during runs a command while the person presses these controls in the popup.
func (b box) during(controls []string, args ...string) h.Output {
	b.t.Helper()
	ended := make(chan h.Output, 1)
	go func() { ended <- b.Try(args...) }()
	asking().Press(b.t, controls...)
	return <-ended
}

// eval returns a script's value alone.
func (b box) eval(js string) string {
	b.t.Helper()
	output := b.Try("eval", js)
	if output.Status != 0 {
		b.t.Fatalf("%s: %+v", js, output)
	}
	return strings.Trim(output.Stdout, "\"\n")
}

func (b box) title() string { return b.eval("document.title") }

func (b box) forwards() []api.ForwardInfo {
	return h.Result[api.ForwardListResult](b.t, b.Machine, "forward", "list").Forwards
}

// Each of these scripts has the name of the server that answered as its value, or "failed".
func fetches(port string) string {
	return `fetch('http://localhost:` + port + `/name', {method: 'PUT', body: 'x'}).then((r) => r.text(), () => 'failed')`
}

func connects(port string) string {
	return `new Promise((done) => Object.assign(new WebSocket('ws://localhost:` + port + `/socket'), {onmessage: (e) => done(e.data), onerror: () => done('failed')}))`
}

func frames(url string) string {
	return `new Promise((done) => { onmessage = (e) => done(e.data); document.body.append(Object.assign(document.createElement('iframe'), {src: '` + url + `'})) })`
}

func inWorker(script string) string {
	return "new Promise((done) => { new Worker(URL.createObjectURL(new Blob([`" + script + ".then(postMessage)`]))).onmessage = (e) => done(e.data) })"
}

// server is a dev server or an API that tells its name, and counts its requests.
type server struct {
	*http.Server
	requests atomic.Int64
}

func serve(t *testing.T, name string, listener net.Listener) *server {
	s, mux := &server{}, http.NewServeMux()
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "<!doctype html><title>%s as %s%s</title><body><script>(opener ?? parent).postMessage(%[1]q, '*')</script>", name, r.Host, r.URL.RequestURI())
	})
	mux.HandleFunc("/name", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, name) })
	mux.HandleFunc("/redirect", func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, r.FormValue("to"), http.StatusFound) })
	script := func(path, source string) {
		mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "text/javascript")
			fmt.Fprint(w, source)
		})
	}
	script("/answering.js", `onfetch = (e) => e.respondWith(new Response('<title>From the worker</title>', {headers: {'content-type': 'text/html'}}))`)
	script("/passing.js", `onactivate = (e) => e.waitUntil(clients.claim()); onfetch = (e) => e.respondWith(fetch(e.request))`)
	mux.HandleFunc("/events", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprintf(w, "data: %s\n\n", name)
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	})
	mux.HandleFunc("/socket", func(w http.ResponseWriter, r *http.Request) {
		if socket, err := websocket.Accept(w, r, &websocket.AcceptOptions{InsecureSkipVerify: true}); err == nil {
			_ = socket.Write(r.Context(), websocket.MessageText, []byte(name))
			_ = socket.Close(websocket.StatusNormalClosure, "")
		}
	})
	s.Server = &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.requests.Add(1)
		w.Header().Set("Access-Control-Allow-Origin", "*")
		w.Header().Set("Access-Control-Allow-Methods", "*")
		mux.ServeHTTP(w, r)
	})}
	go func() { _ = s.Serve(listener) }()
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func (b box) serve(name, port string) *server { return serve(b.t, name, b.Listen("127.0.0.1:"+port)) }

// serveNew starts a server on a port that is free on the browser's machine too.
func (b box) serveNew(name string) (port string) {
	port = h.FreePort(b.t)
	b.serve(name, port)
	return port
}

func listenHere(t *testing.T, port string) net.Listener {
	listener, err := net.Listen("tcp", "127.0.0.1:"+port)
	h.Check(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	return listener
}

// serveHere starts a program of the person's on the browser's machine.
func serveHere(t *testing.T, port string) *server {
	return serve(t, "the person's", listenHere(t, port))
}

// relay holds a port of the browser's machine and leads it to the box's, as VS Code does.
func (b box) relay(port string) net.Listener {
	listener := listenHere(b.t, port)
	go home.Accept(listener, func(near net.Conn) {
		if far, err := b.Dial("127.0.0.1:" + port); err != nil {
			_ = near.Close()
		} else {
			go tunnel.Splice(near, far)
		}
	})
	return listener
}

func isOpenHere(t *testing.T, port string) bool {
	var number int
	_, _ = fmt.Sscan(port, &number)
	return tunnel.Listens(t.Context(), number)
}
