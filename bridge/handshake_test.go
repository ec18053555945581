package bridge

import (
	"bytes"
	"context"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"

	"tabwire/bridge/recorded"
	"tabwire/extension"
)

const (
	testSecret = "the pairing secret"
	testPort   = 4000
	testNonce  = "0123456789abcdef0123456789abcdef"
)

// scriptedPeer answers each read with the next of its messages, which may depend on what it has heard.
type scriptedPeer struct {
	says  []func(heard []greeting) []byte
	heard []greeting
	raw   []byte
}

func (p *scriptedPeer) Read(context.Context) (websocket.MessageType, []byte, error) {
	if len(p.says) == 0 {
		return 0, nil, io.EOF
	}
	next := p.says[0]
	p.says = p.says[1:]
	return websocket.MessageText, next(p.heard), nil
}

func (p *scriptedPeer) Write(_ context.Context, _ websocket.MessageType, data []byte) error {
	var message greeting
	err := json.Unmarshal(data, &message)
	p.heard, p.raw = append(p.heard, message), append(p.raw, data...)
	return err
}

func peerWith(key string, port int) *scriptedPeer {
	return &scriptedPeer{says: []func([]greeting) []byte{
		func([]greeting) []byte {
			return fmt.Appendf(nil, `{"version":1,"nonce":%q}`, testNonce)
		},
		func(heard []greeting) []byte {
			return fmt.Appendf(nil, `{"proof":%q}`, proof(key, "extension", port, testNonce, heard[0].Nonce))
		},
	}}
}

func TestHandshakeNeedsTheSecret(t *testing.T) {
	hub := NewHub(Config{Secret: testSecret})
	if err := hub.exchangeProofs(t.Context(), peerWith(testSecret, testPort), testPort); err != nil {
		t.Fatal(err)
	}
	echo := peerWith("", testPort)
	echo.says[1] = func(heard []greeting) []byte { return fmt.Appendf(nil, `{"proof":%q}`, heard[0].Proof) }
	for name, peer := range map[string]*scriptedPeer{
		"no secret":                peerWith("", testPort),
		"another secret":           peerWith("guess", testPort),
		"a proof for another port": peerWith(testSecret, testPort+1),
		"the broker's own proof":   echo,
	} {
		if hub.exchangeProofs(t.Context(), peer, testPort) == nil {
			t.Errorf("%s was admitted", name)
		}
	}
	if NewHub(Config{}).exchangeProofs(t.Context(), peerWith("", testPort), testPort) == nil {
		t.Error("a hub with no secret admitted a peer")
	}
}

func pairRequest(code string) string {
	body := fmt.Sprintf(`{"nonce":%q,"proof":%q}`, testNonce, proof(code, "pair", testPort, testNonce, ""))
	return fmt.Sprintf("POST /pair HTTP/1.1\r\nHost: 127.0.0.1:%d\r\nOrigin: %s\r\nContent-Length: %d\r\n\r\n%s", testPort, extension.Origin, len(body), body)
}

// answerTo returns all that the hub says to one connection's bytes.
func answerTo(hub *Hub, input []byte) string {
	conn := recorded.Play(testPort, input)
	_ = hub.Serve(conn)
	hub.sockets.Wait()
	return conn.Answer()
}

func TestPairingCodeWorksOnceAndExpires(t *testing.T) {
	hub := NewHub(Config{Secret: testSecret})
	newCode := func() string {
		typed, _ := hub.NewPairingCode()
		return strings.Join(strings.Split(typed, "-")[1:], "")
	}
	pairs := func(code string) bool {
		answer := answerTo(hub, []byte(pairRequest(code)))
		if strings.Contains(answer, testSecret) || strings.Contains(answer, hex.EncodeToString([]byte(testSecret))) {
			t.Fatalf("the secret crossed in the clear: %s", answer)
		}
		return strings.Contains(answer, "sealed")
	}
	if pairs("") {
		t.Error("paired with no code open")
	}
	replaced, code := newCode(), newCode()
	if bits := 5 * len(code); bits < 80 {
		t.Errorf("a code has %d bits", bits)
	}
	if pairs(replaced) || !pairs(code) || pairs(code) {
		t.Error("only the newest code should work, and only once")
	}
	code = newCode()
	hub.pairing.expires = time.Now().Add(-time.Second)
	if pairs(code) {
		t.Error("an expired code worked")
	}
}

func TestIdleConnectionsCannotKeepTheExtensionOut(t *testing.T) {
	hub := NewHub(Config{Secret: testSecret})
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	go hub.Serve(listener) //nolint:errcheck // Close ends it.
	defer hub.Close()
	for range 2 * maxUnauthenticated {
		idle, err := net.Dial("tcp", listener.Addr().String())
		if err != nil {
			t.Fatal(err)
		}
		defer idle.Close()
	}
	options := &websocket.DialOptions{HTTPHeader: http.Header{"Origin": {extension.Origin}}}
	ws, _, err := websocket.Dial(t.Context(), "ws://"+listener.Addr().String()+"/extension", options) //nolint:bodyclose // The library does.
	if err != nil {
		t.Fatal(err)
	}
	defer ws.CloseNow() //nolint:errcheck // The test is over.
	hub.unauthenticated.mu.Lock()
	held := len(hub.unauthenticated.conns)
	hub.unauthenticated.mu.Unlock()
	if held > maxUnauthenticated {
		t.Errorf("%d unproven connections are held", held)
	}
	_ = ws.Write(t.Context(), websocket.MessageText, fmt.Appendf(nil, `{"version":1,"nonce":%q%s}`, testNonce, strings.Repeat(" ", maxHandshakeBytes)))
	if _, answer, err := ws.Read(t.Context()); err == nil {
		t.Errorf("an oversized greeting was answered: %s", answer)
	}
}

func TestEachProfileKeepsItsName(t *testing.T) {
	var kept map[string]string
	start := func() *Hub {
		return NewHub(Config{Names: kept, KeepNames: func(names map[string]string) { kept = names }})
	}
	hub := start()
	got := []string{hub.admit(Profile{ID: "a", Name: "chrome"}).Name, hub.admit(Profile{ID: "b", Name: "chrome"}).Name}
	hub = start()
	for _, profile := range []Profile{
		{ID: "new", Name: "chrome"}, {ID: "a", Name: "chrome"}, {ID: "b", Name: "<b>\x1b", Renamed: true}, {ID: "new", Name: "chrome", Renamed: true},
	} {
		got = append(got, hub.admit(profile).Name)
	}
	if want := "chrome chrome-2 chrome-3 chrome b-- chrome"; strings.Join(got, " ") != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func FuzzGreetings(f *testing.F) {
	f.Add([]byte(`{"version":1,"nonce":"`+testNonce+`"}`), []byte(`{"proof":"00"}`))
	hub := NewHub(Config{Secret: testSecret})
	f.Fuzz(func(t *testing.T, hello, answer []byte) {
		peer := &scriptedPeer{says: []func([]greeting) []byte{func([]greeting) []byte { return hello }, func([]greeting) []byte { return answer }}}
		if err := hub.exchangeProofs(t.Context(), peer, testPort); err == nil || len(peer.heard) > 1 {
			t.Fatalf("a peer with no secret got through: %v, %s", err, peer.raw)
		}
	})
}

// panicLog fails on what net/http logs when it recovers.
type panicLog struct{ t *testing.T }

func (l panicLog) Write(line []byte) (int, error) {
	if bytes.Contains(line, []byte("panic serving")) {
		l.t.Errorf("%s", line)
	}
	return len(line), nil
}

// FuzzBridgePort covers all that a stranger's bytes reach: HTTP, pairing, the upgrade, WebSocket frames and greetings.
func FuzzBridgePort(f *testing.F) {
	frame := func(text string) string { return string([]byte{0x81, 0x80 | byte(len(text)), 0, 0, 0, 0}) + text }
	upgrade := fmt.Sprintf("GET /extension HTTP/1.1\r\nHost: 127.0.0.1:%d\r\nOrigin: %s\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"+
		"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n", testPort, extension.Origin)
	f.Add([]byte(upgrade + frame(`{"version":1,"nonce":"`+testNonce+`"}`) + frame(`{"proof":"00"}`) + frame(`{"profile":{}}`)))
	f.Add([]byte(pairRequest("guess")))
	f.Add(fmt.Appendf(nil, "GET /ping HTTP/1.1\r\nHost: localhost:%d\r\n\r\n", testPort))
	f.Fuzz(func(t *testing.T, input []byte) {
		hub := NewHub(Config{Secret: testSecret})
		hub.server.ErrorLog = log.New(panicLog{t}, "", 0)
		defer hub.Close()
		hub.NewPairingCode()
		if answer := answerTo(hub, input); len(hub.known()) > 0 || hub.pairing.code == "" {
			t.Fatalf("a peer with no secret was admitted or paired: %s", answer)
		}
	})
}
