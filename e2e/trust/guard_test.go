package trust

import (
	"context"
	"encoding/json"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"tabwire/auth/fault"
	"tabwire/bridge"
	"tabwire/broker/api"
	h "tabwire/e2e/harness"
	"tabwire/extension"
)

// The broker's checks are bypassed here, so only the extension stands in the way.
func TestTheExtensionRefusesWhatChromeWouldAllow(t *testing.T) {
	stack, site := h.Shared(), h.NewSite(t)
	bank := h.OnHost("bank.test", site.Page(``, "Set-Cookie", "session="+secret+"; HttpOnly"))
	h.Open(t, ``).Navigate(bank)
	agent, own := stack.Join(t, api.InviteParams{}).Agent(t), h.OnHost("own.test", site.Page(`<input type=file>`))
	id := agent.Navigate(own).Tab
	tab, err := stack.Hub().Tab(h.Call(agent, api.Log, nil).Entries[0].OwnerID, id)
	h.Check(t, err)

	for _, command := range []struct {
		method string
		params bridge.Params
		code   fault.Code
	}{
		{"Page.navigate", bridge.Params{"url": extension.Origin + "/ui/popup.html"}, fault.URLForbidden},
		{"Page.navigate", bridge.Params{"url": "file:///etc/hostname"}, fault.URLForbidden},
		{"Page.navigate", bridge.Params{"url": "view-source:file:///etc/hostname"}, fault.URLForbidden},
		{"Page.navigate", bridge.Params{"url": "http://" + stack.BridgeAddr()}, fault.URLForbidden},
		{"DOM.setFileInputFiles", bridge.Params{"files": []string{"/etc/hostname"}, "nodeId": 1}, fault.Unsupported},
		{"Input.dispatchDragEvent", bridge.Params{"type": "drop", "x": 1, "y": 1, "data": bridge.Params{"files": []string{"/etc/hostname"}}}, fault.Unsupported},
		{"Network.getAllCookies", nil, fault.Unsupported},
		{"Storage.getCookies", nil, fault.Unsupported},
		{"Network.getCookies", bridge.Params{"urls": []string{bank}}, fault.URLForbidden},
		{"Network.clearBrowserCookies", nil, fault.Unsupported},
		{"Target.createTarget", bridge.Params{"url": bank}, fault.Unsupported},
		{"Target.attachToTarget", bridge.Params{"targetId": "x"}, fault.Unsupported},
		{"Browser.close", nil, fault.Unsupported},
	} {
		if err := tab.Send(h.Context(t), command.method, command.params, nil); !fault.Is(err, command.code) {
			t.Errorf("%s %v should fail with %s: %v", command.method, command.params, command.code, err)
		}
	}

	t.Log("a request to another site carries its cookie, and its events do not")
	events := make(chan string, 100)
	defer tab.Listen(func(event bridge.Event) {
		select {
		case events <- event.Method + string(event.Params):
		default:
		}
	})()
	agent.Text("rules.add", P{"match": "bank.test", "delay": "1ms"})
	sent := make(chan string, 1)
	site.HandleFunc("/bounce", func(w http.ResponseWriter, r *http.Request) {
		sent <- r.Header.Get("Cookie")
		http.Redirect(w, r, own, http.StatusFound)
	})
	agent.Navigate(h.OnHost("bank.test", site.URL+"/bounce"))
	h.Contains(t, <-sent, secret)
	var heard strings.Builder
	for len(events) > 0 {
		heard.WriteString(<-events)
	}
	h.Contains(t, heard.String(), "Fetch.requestPaused", "bank.test")
	h.Lacks(t, heard.String(), secret)
}

func TestAWebPageCanUseNeitherListener(t *testing.T) {
	stack := asking()
	// The person's own tab, which no rule of the extension fences in.
	page := asking().PersonOpens(t, h.NewSite(t).Page(``))
	for _, address := range []string{stack.BridgeAddr(), stack.SSHAddr()} {
		h.Equal(t, page.Eval(`new Promise((end) => Object.assign(new WebSocket('ws://`+address+`/extension'), {onopen: () => end('open'), onerror: () => end('refused')}))`), "refused")
		h.Equal(t, page.Eval(`fetch('http://`+address+`/ping').then(() => 'read', () => 'refused')`), "refused")
	}
	h.Equal(t, len(stack.Hub().Browsers()), 1)
}

func TestWithoutItsBrokerTheExtensionLetsGoAndIgnoresAnImpostor(t *testing.T) {
	stack := h.NewStack(t, h.Options{Windows: true})
	agent, url := stack.Agent(t), h.NewSite(t).Page(`<button onclick="clicked = true">Go</button>`)
	agent.Navigate(url)
	agent.Text("rules.add", P{"match": "*", "delay": "1m"})
	worker := stack.Worker(t)
	h.Check(t, stack.Hub().Close())
	worker.Until(`chrome.debugger.getTargets().then((all) => all.some((target) => target.url === '` + url + `' && !target.attached))`)
	page := stack.View(t, url)
	page.Click("Go")
	h.Equal(t, page.Eval(`fetch(location).then((response) => clicked && response.ok)`), "true")

	heard := make(chan []string, 1)
	listener, err := net.Listen("tcp", stack.BridgeAddr())
	h.Check(t, err)
	impostor := &http.Server{ReadHeaderTimeout: h.Timeout, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if socket, err := websocket.Accept(w, r, &websocket.AcceptOptions{InsecureSkipVerify: true}); err == nil {
			select {
			case heard <- impersonate(r.Context(), socket):
			default:
			}
		}
	})}
	go func() { _ = impostor.Serve(listener) }()
	defer impostor.Close()
	messages := <-heard
	h.Equal(t, len(messages), 1)
	h.Lacks(t, messages[0], "proof", "profile")
	stack.OpenPopup(t).Until(`document.body.innerText.includes('That is not your broker')`)
	h.Equal(t, len(stack.Targets(t, url)), 1)
}

// impersonate plays a broker without the secret, and returns all that the extension said before it hung up.
func impersonate(ctx context.Context, socket *websocket.Conn) (heard []string) {
	defer func() { _ = socket.CloseNow() }()
	for {
		_, message, err := socket.Read(ctx)
		if err != nil {
			return heard
		}
		heard = append(heard, string(message))
		for _, reply := range []P{{"version": 1, "nonce": "n", "proof": "guessed"}, {"id": 1, "method": "tabs.list", "owner": "x"}} {
			encoded, _ := json.Marshal(reply)
			_ = socket.Write(ctx, websocket.MessageText, encoded)
		}
	}
}
