package isolated

import (
	"context"
	"net"
	"net/http"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	h "tabwire/e2e/harness"
)

// raw speaks CDP by hand, to a page of its own.
type raw struct {
	t       *testing.T
	socket  *websocket.Conn
	session string
	lastID  int
}

func (b box) dial(url string) (*websocket.Conn, *http.Response, error) {
	inside := &http.Transport{DialContext: func(_ context.Context, _, address string) (net.Conn, error) { return b.Dial(address) }}
	return websocket.Dial(h.Context(b.t), url, &websocket.DialOptions{HTTPClient: &http.Client{Transport: inside}})
}

func (b box) connect(url string) *raw {
	socket, _, err := b.dial(url) //nolint:bodyclose // The connection is the body.
	h.Check(b.t, err)
	b.t.Cleanup(func() { _ = socket.CloseNow() })
	r := &raw{t: b.t, socket: socket}
	target := r.call("Target.createTarget", P{"url": "about:blank"})["targetId"]
	r.session = r.call("Target.attachToTarget", P{"targetId": target, "flatten": true})["sessionId"].(string)
	return r
}

func (b box) url() string { return strings.TrimSpace(b.Try("cdp", "--isolated").Stdout) }

func (r *raw) try(method string, params P) (P, *api.CDPError) {
	r.t.Helper()
	r.lastID++
	message := P{"id": r.lastID, "method": method, "params": params, "sessionId": r.session}
	if strings.HasPrefix(method, "Target.") || strings.HasPrefix(method, "Browser.") {
		delete(message, "sessionId")
	}
	h.Check(r.t, wsjson.Write(h.Context(r.t), r.socket, message))
	for {
		var reply struct {
			ID     int
			Result P
			Error  *api.CDPError
		}
		if h.Check(r.t, wsjson.Read(h.Context(r.t), r.socket, &reply)); reply.ID == r.lastID {
			return reply.Result, reply.Error
		}
	}
}

func (r *raw) call(method string, params P) P {
	r.t.Helper()
	result, failure := r.try(method, params)
	if failure != nil {
		r.t.Fatalf("%s: %v", method, failure)
	}
	return result
}

func (r *raw) eval(js string) any {
	r.t.Helper()
	return r.call("Runtime.evaluate", P{"expression": js, "awaitPromise": true, "userGesture": true})["result"].(P)["value"]
}

func (r *raw) reaches(url string) bool {
	return r.eval(`fetch('`+url+`', {mode: 'no-cors'}).then(() => true, () => false)`) == true
}

// closing waits for the endpoint to end the connection, and returns why.
func (r *raw) closing() string {
	for {
		if _, _, err := r.socket.Read(h.Context(r.t)); err != nil {
			return err.Error()
		}
	}
}

func TestItGivesNothingOfItsMachine(t *testing.T) {
	b := allowed(t)
	page := b.connect(b.url())
	page.call("Page.navigate", P{"url": site})
	drop := func(data P) P { return P{"type": "drop", "x": 1, "y": 1, "data": data} }
	for _, each := range []struct {
		method string
		params P
	}{
		{"Page.navigate", P{"url": "file:///etc/passwd"}},
		{"Page.navigate", P{"url": " FILE:///etc/passwd"}},
		{"Page.navigate", P{"url": "view-source:file:///etc/passwd"}},
		{"Page.navigate", P{"url": "about:version"}},
		{"Target.createTarget", P{"url": "chrome://settings"}},
		{"Network.loadNetworkResource", P{"url": "file:///etc/passwd"}},
		{"Input.dispatchDragEvent", drop(P{"files": []string{"/etc/passwd"}, "items": []P{}})},
		{"Input.dispatchDragEvent", drop(P{"items": []P{{"mimeType": "text/uri-list", "data": "file:///etc/passwd"}}})},
		{"DOM.getFileInfo", nil},
		{"Extensions.loadUnpacked", P{"path": "/tmp"}},
		{"Target.createBrowserContext", P{"proxyServer": "direct://"}},
		{"Target.createBrowserContext", P{"proxyBypassList": "*"}},
		{"Target.exposeDevToolsProtocol", nil},
		{"Target.sendMessageToTarget", nil},
		{"Browser.getBrowserCommandLine", nil},
		{"Browser.grantPermissions", P{"permissions": []string{"clipboardReadWrite"}}},
		{"Browser.grantPermissions", P{"permissions": []string{"geolocation", "videoCapture"}}},
		{"Browser.grantPermissions", P{"permissions": []string{"displayCapture"}}},
		{"Browser.setPermission", P{"permission": P{"name": "microphone"}, "setting": "granted"}},
		{"Cast.startDesktopMirroring", nil},
		{"Future.method", nil},
	} {
		if _, failure := page.try(each.method, each.params); failure == nil || !strings.HasPrefix(failure.Message, "tabwire ") {
			t.Errorf("%s %v should be refused by tabwire: %v", each.method, each.params, failure)
		}
	}
	for _, js := range []string{
		`navigator.mediaDevices.getUserMedia({video: true})`, `navigator.mediaDevices.getUserMedia({audio: true})`,
		`navigator.mediaDevices.getDisplayMedia()`, `navigator.clipboard.readText()`, `fetch('file:///etc/passwd')`,
	} {
		h.Equal(t, page.eval(js+`.then(() => 'got it', () => 'refused')`), any("refused"))
	}

	// The island shares this disk, so a path that the agent's side forbids stands for one of the browser's machine.
	h.Check(t, os.WriteFile(b.Dir+"/.env", []byte("KEY=1"), 0o600))
	input := page.call("Runtime.evaluate", P{"expression": "document.querySelector('input')"})["result"].(P)["objectId"]
	_, failure := page.try("DOM.setFileInputFiles", P{"objectId": input, "files": []string{b.Dir + "/.env"}})
	h.Contains(t, failure.Message, "path_forbidden")

	persons, err := net.Listen("tcp", "127.0.0.1:0")
	h.Check(t, err)
	requests, port := serve(t, persons), strconv.Itoa(persons.Addr().(*net.TCPAddr).Port)
	for _, address := range []string{"127.0.0.1:" + port, "localhost:" + port, "0.0.0.0:" + port, asking().BridgeAddr() + "/ping"} {
		h.Equal(t, page.reaches("http://"+address), false)
	}
	h.Equal(t, requests.Load(), 0)
	h.Equal(t, page.reaches(site), true)
}

func TestThePersonsDecisionsHold(t *testing.T) {
	b := allowed(t, "--site", "localhost:3000", "--site", "localhost:3001")
	denied, outside := serve(t, b.Listen("127.0.0.1:3001")), serve(t, b.Listen("127.0.0.1:3002"))
	url := b.url()
	page := b.connect(url)
	page.call("Page.navigate", P{"url": site})
	h.Equal(t, page.reaches("http://localhost:3002"), false)
	h.Equal(t, page.reaches("http://localhost:3001"), true)
	asking().Local.Run(t, "policy", "deny", "localhost:3001", "--owner", b.Owner)
	h.Equal(t, page.reaches("http://localhost:3001"), false)
	_, failure := page.try("Page.navigate", P{"url": "http://localhost:3001"})
	h.Contains(t, failure.Message, "the site policy closes")
	h.Equal(t, [2]int64{denied.Load(), outside.Load()}, [2]int64{1, 0})

	asking().Press(t, "Pause")
	h.Contains(t, page.closing(), "paused")
	b.Fails(fault.Paused, "cdp", "--isolated")
	asking().Press(t, "Resume")

	page = b.connect(url)
	b.Run("--session", "clean", "session", "start", "--isolated")
	folders := profiles(os.Getpid())
	asking().Press(t, "Revoke "+b.Owner)
	h.Contains(t, page.closing(), "access_denied")
	awaitGone(t, folders)
	// Told only that its browser has ended, an agent would start another.
	h.Contains(t, b.Fails(fault.AccessDenied, "--session", "clean", "navigate", site), "the person has withdrawn")
}

func TestABrowserEndsWithItsClient(t *testing.T) {
	b := allowed(t)
	page := b.connect(b.url() + "/launch")
	folders := profiles(os.Getpid())
	h.Check(t, page.socket.CloseNow())
	awaitGone(t, folders)
}

func TestTheBrokerSaysWhatToDoWithNoBrowser(t *testing.T) {
	b := allowed(t)
	t.Setenv("TABWIRE_CHROME", b.Dir+"/none")
	h.Contains(t, b.Fails(fault.NoBrowser, "session", "start", "--isolated"), "apt-get install chromium")
	h.Contains(t, b.Fails(fault.NoBrowser, "cdp", "--isolated", "--", "true"), "apt-get install chromium")
}

func TestAnOwnerHasALimitOfBrowsers(t *testing.T) {
	b := allowed(t)
	// Browsers that never finish starting cost nothing, and count all the same.
	h.WriteProgram(t, b.Dir+"/slow", "#!/bin/sh\nexec cat <&3 >/dev/null\n")
	t.Setenv("TABWIRE_CHROME", b.Dir+"/slow")
	const limit = 8
	refusals := make(chan string, limit+1)
	for number := range limit + 1 {
		command := b.Tabwire(t.Context(), "--session", "s"+strconv.Itoa(number), "session", "start", "--isolated")
		go func() {
			output, _ := command.CombinedOutput()
			refusals <- string(output)
		}()
	}
	h.Contains(t, <-refusals, "rate_limited", "already has 8 isolated browsers")
}
