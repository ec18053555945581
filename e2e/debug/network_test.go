package debug

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	h "tabwire/e2e/harness"
)

// apiSite has /echo, which repeats a request, and /forever, which never ends.
func apiSite(t *testing.T) *h.Site {
	site := h.NewSite(t)
	site.HandleFunc("/echo", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		w.Header().Set("Content-Type", "text/plain")
		w.Header().Set("X-Server", "real")
		fmt.Fprintf(w, "%s|%s|%s|%s", r.Method, r.Header.Get("X-Test"), r.Header.Get("Cookie"), body)
	})
	site.HandleFunc("/forever", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		for tick := time.Tick(5 * time.Millisecond); r.Context().Err() == nil; <-tick {
			fmt.Fprint(w, "event: tick\ndata: tock\n\n")
			w.(http.Flusher).Flush()
		}
	})
	return site
}

// openOn uses a host of the test's own, so that no other test's cookies are there.
func openOn(t *testing.T, site *h.Site, html string, headers ...string) (agent *h.Agent, origin string) {
	host := strings.ToLower(t.Name()) + ".test"
	agent = h.Shared().Agent(t)
	agent.Navigate(h.OnHost(host, site.Page(html, headers...)))
	return agent, h.OnHost(host, site.URL)
}

func get(agent *h.Agent, url string, init ...string) string {
	return agent.Eval(fmt.Sprintf(`fetch(%q, {%s}).then(async r => r.status + ' ' + await r.text(), () => 'failed')`, url, strings.Join(init, ",")))
}

func awaitRequest(agent *h.Agent, match string) api.RequestSummary {
	return h.Call(agent, api.NetworkWait, h.P{"match": match, "since": 0}).Requests[0]
}

func TestNetworkListsFiltersAndOpensRequests(t *testing.T) {
	site := apiSite(t)
	site.Handle("/moved", http.RedirectHandler("/echo?after", http.StatusFound))
	site.Serve("/long", "application/json", `["`+strings.Repeat("x", 10000)+`"]`)
	agent, _ := openOn(t, site, ``, "Set-Cookie", "sid=cookie-value-1; HttpOnly")
	get(agent, "/echo?page=2&token=abc", `method: 'POST'`, `body: '{"user":"ada","password":"hunter2"}'`, `headers: {'X-Test': 'yes'}`)
	get(agent, "/missing")
	get(agent, "/moved")
	get(agent, "/long")
	long := awaitRequest(agent, "/long")

	urls := func(filter h.P) (found []string) {
		for _, request := range h.Call(agent, api.Network, filter).Requests {
			found = append(found, request.URL[strings.LastIndex(request.URL, "/"):])
		}
		return found
	}
	h.Equal(t, urls(h.P{"status": "failed", "type": "fetch"}), []string{"/missing"})
	h.Equal(t, urls(h.P{"status": "3xx"}), []string{"/moved"})
	h.Equal(t, urls(h.P{"method": "post"}), []string{"/echo?page=2&token=REDACTED"})
	h.Equal(t, urls(h.P{"match": "/m*"}), []string{"/missing", "/moved"})
	h.Equal(t, urls(h.P{"match": "regex=after$"}), []string{"/echo?after"})
	h.Equal(t, urls(h.P{"match": "token=a"}), nil)

	post := awaitRequest(agent, "page=2").ID
	h.Eventually(t, "the wire's headers come", func() bool { return strings.Contains(agent.CLI("network", "show", post), "Cookie: REDACTED") })
	shown := agent.Text("network.show", h.P{"id": post})
	h.Contains(t, shown, "X-Test: yes", "X-Server: real", `"user":"ada"`, "POST|yes|")
	h.Lacks(t, shown, "hunter2", "cookie-value-1", "token=abc")
	h.Contains(t, agent.Text("network.show", h.P{"id": post, "reveal": true}), "hunter2", "Cookie: sid=cookie-value-1", "token=abc")
	h.Lacks(t, agent.Text("network.show", h.P{"id": awaitRequest(agent, "/moved").ID}), "GET|")
	h.Equal(t, len(readFile(t, h.Call(agent, api.NetworkShow, h.P{"id": long.ID}).ResponseBody.File)), 10004)

	agent.Fails(fault.UnknownHandle, "network.show", h.P{"id": "r999"})
	agent.Fails(fault.InvalidParams, "network", h.P{"match": "regex=("})
	agent.Fails(fault.InvalidParams, "network", h.P{"status": "bad"})
	agent.Text("network", h.P{"clear": true})
	h.Equal(t, urls(h.P{"type": "fetch"}), nil)
}

func TestWaitCountsFromTheLastAction(t *testing.T) {
	agent, _ := openOn(t, apiSite(t), ``)
	get(agent, "/echo?old")
	agent.Eval(`setTimeout(() => { for (const n of [1, 2]) fetch('/echo?new' + n).then(r => r.text()) }, 100)`)
	text := agent.Text("network.wait", h.P{"match": "/echo", "count": 2})
	h.Contains(t, text, "new1", "new2")
	h.Lacks(t, text, "old")
	agent.Fails(fault.Timeout, "network.wait", h.P{"match": "old", "timeout": "200ms"})
}

func TestSocketsAndEndlessStreams(t *testing.T) {
	site := apiSite(t)
	site.HandleFunc("/socket", func(w http.ResponseWriter, r *http.Request) {
		if socket, err := websocket.Accept(w, r, nil); err == nil {
			defer func() { _ = socket.CloseNow() }()
			_, _, _ = socket.Read(r.Context())
			for range 1500 {
				_ = socket.Write(r.Context(), websocket.MessageText, []byte("pong"))
			}
			_ = socket.Write(r.Context(), websocket.MessageBinary, []byte{1, 2, 3})
			_, _, _ = socket.Read(r.Context())
		}
	})
	agent, _ := openOn(t, site, ``)
	agent.Eval(`new Promise(done => { ws = new WebSocket('/socket'); ws.onopen = () => ws.send('ping'); ws.onmessage = e => typeof e.data == 'string' || done() })`)
	agent.Eval(`ws.send('{"token":"abc","say":"bye"}')`)
	socket := awaitRequest(agent, "/socket")
	h.Equal(t, socket.Status, 101)
	h.Eventually(t, "the last frame is there", func() bool { return strings.Contains(agent.Text("network.messages", nil), "bye") })
	h.Contains(t, agent.Text("network.messages", h.P{"id": socket.ID}), "received: pong", "received 3B base64: AQID", `sent: {"token":"REDACTED"`, "503 dropped")

	agent.Eval(`new Promise(done => new EventSource('/forever').addEventListener('tick', () => done()))`)
	stream := awaitRequest(agent, "/forever")
	h.Equal(t, stream.State, "open")
	h.Contains(t, agent.Text("network.messages", h.P{"id": stream.ID}), "received tick: tock")
	h.Contains(t, agent.Text("network.show", h.P{"id": stream.ID}), "so far", "data: tock")
	h.Contains(t, agent.Text("har", h.P{"bodies": true}), "without a body")
	agent.Fails(fault.Timeout, "fetch", h.P{"url": stream.URL, "timeout": "500ms"})
	agent.Fails(fault.UnknownHandle, "network.messages", h.P{"id": "r999"})
}

func TestBeaconsAreDecoded(t *testing.T) {
	agent, _ := openOn(t, h.NewSite(t), `<script>
		navigator.sendBeacon('/g/collect?v=2&tid=G-1', 'en=purchase&epn.value=9.5\r\nen=scroll');
		new Image().src = '/tr/?id=77&ev=AddToCart&cd[content_name]=Hat';
		fetch('/v1/t', {method: 'POST', body: JSON.stringify({type: 'track', event: 'Signed Up', properties: {plan: 'pro'}})});
		fetch('/v1/other');
	</script>`)
	h.Eventually(t, "all are sent", func() bool { return len(h.Call(agent, api.NetworkBeacons, nil).Beacons) == 4 })
	h.Contains(t, agent.Text("network.beacons", nil),
		`ga4 G-1 "purchase" value="9.5"`, `ga4 G-1 "scroll"`, `meta 77 "AddToCart" content_name="Hat"`, `segment "Signed Up" plan="pro"`)
}

func TestCaptureKeepsBodiesAcrossSites(t *testing.T) {
	site := apiSite(t)
	agent := h.Shared().Agent(t)
	agent.Text("network.capture", nil)
	agent.Navigate(h.OnHost("first.test", site.Page(``)))
	get(agent, "/echo")
	id := awaitRequest(agent, "/echo").ID
	agent.Navigate(h.OnHost("second.test", site.Page(``)))
	h.Contains(t, agent.Text("network.show", h.P{"id": id}), "GET|||")

	agent.Text("network.capture", h.P{"off": true})
	get(agent, "/echo?unkept")
	id = awaitRequest(agent, "unkept").ID
	agent.Navigate(h.OnHost("third.test", site.Page(``)))
	h.Contains(t, agent.Text("network.show", h.P{"id": id}), "no longer holds")
}

func TestFetchUsesThePagesCookies(t *testing.T) {
	site := apiSite(t)
	site.Serve("/binary", "application/octet-stream", "\x00\xff\x01")
	agent, origin := openOn(t, site, ``, "Set-Cookie", "sid=1; HttpOnly", "Content-Security-Policy", "default-src 'none'")
	h.Contains(t, agent.CLI("fetch", origin+"/echo", "--body", "é", "--headers", "X-Test=yes"), "200 ", "POST|yes|sid=1|é")
	h.Equal(t, h.Call(agent, api.Fetch, h.P{"url": origin + "/missing"}).Status, 404)
	saved := h.Call(agent, api.Fetch, h.P{"url": origin + "/binary"}).Body.File
	h.Equal(t, string(readFile(t, saved)), "\x00\xff\x01")
	echoed := h.Call(agent, api.Fetch, h.P{"url": origin + "/echo", "method": "put", "body_file": writeFile(t, agent.Machine.Dir, "sent.bin", "\x00\xff")})
	h.Equal(t, string(readFile(t, echoed.Body.File)), "PUT||sid=1|\x00\xff")

	agent.Fails(fault.InvalidParams, "fetch", h.P{"url": origin, "headers": h.P{"Cookie": "a=b"}})
	agent.Fails(fault.InvalidParams, "fetch", h.P{"url": origin, "method": "GET", "body": "x"})
	agent.Fails(fault.NavigationFailed, "fetch", h.P{"url": h.OnHost("nocors.test", site.URL) + "/echo"})
}
