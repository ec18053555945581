// Package bridgetest plays the extension against a real hub, so that a test needs no browser.
package bridgetest

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"tabwire/bridge"
	"tabwire/extension"
)

const (
	// Owner is the id of the owner that holds the tab.
	Owner = "owner"

	secret    = "the pairing secret"
	tabNumber = 1
	// patience only ends a test that would hang.
	patience = 10 * time.Second
)

// Command is one that the broker sent.
type Command struct {
	ID      int64
	Method  string
	Session string
	Params  bridge.Params
}

// Extension has one leased tab. It answers a command with no result, unless told otherwise.
type Extension struct {
	Hub *bridge.Hub
	Tab *bridge.Tab
	// Context ends with the test, or when that has hung.
	Context context.Context

	t        testing.TB
	ws       *websocket.Conn
	received bridge.Signal

	mu      sync.Mutex
	sent    []Command
	answers map[string]func(Command) any
	// held has a key for each method whose answers are held back.
	held   map[string][]Command
	frames map[string]shownFrame
	worlds int
}

// Start connects to a new hub, and leases a tab that shows url. The debugger is not attached.
func Start(t testing.TB, url string) *Extension {
	t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	t.Cleanup(cancel)
	e := &Extension{
		Hub: bridge.NewHub(bridge.Config{Secret: secret}), Context: ctx, t: t,
		answers: map[string]func(Command) any{}, held: map[string][]Command{},
		frames: map[string]shownFrame{Main: {Frame: Frame{ID: Main, URL: url}}},
	}
	e.Answer("Page.getFrameTree", e.frameTree)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	e.must(err)
	var running sync.WaitGroup
	running.Go(func() { _ = e.Hub.Serve(listener) })
	t.Cleanup(func() {
		_ = e.Hub.Close()
		running.Wait()
	})
	e.shakeHands(listener.Addr().(*net.TCPAddr).Port, url)
	running.Go(e.serve)
	e.must(e.Hub.Await(ctx, func() bool {
		browsers := e.Hub.Browsers()
		return len(browsers) == 1 && len(browsers[0].Tabs(Owner)) == 1
	}))
	e.Tab = e.Hub.Browsers()[0].Tabs(Owner)[0]
	return e
}

func (e *Extension) shakeHands(port int, url string) {
	options := &websocket.DialOptions{HTTPHeader: http.Header{"Origin": {extension.Origin}}}
	ws, _, err := websocket.Dial(e.Context, fmt.Sprintf("ws://127.0.0.1:%d/extension", port), options) //nolint:bodyclose // The library does.
	e.must(err)
	e.ws = ws
	ws.SetReadLimit(-1)
	nonce := strings.Repeat("0", 32)
	e.must(e.write(bridge.Params{"version": 1, "nonce": nonce}))
	var challenge struct{ Nonce string }
	e.must(wsjson.Read(e.Context, ws, &challenge))
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write(fmt.Appendf(nil, "tabwire extension %d %s %s", port, nonce, challenge.Nonce))
	e.must(e.write(bridge.Params{"proof": hex.EncodeToString(mac.Sum(nil))}))
	e.must(e.write(bridge.Params{
		"profile": bridge.Profile{ID: "profile", Name: "chrome"},
		"leases":  []bridge.Params{{"tab": tabNumber, "owner": Owner, "url": url}},
	}))
}

func (e *Extension) serve() {
	defer e.ws.CloseNow() //nolint:errcheck // The test is over.
	for {
		var command Command
		if wsjson.Read(e.Context, e.ws, &command) != nil {
			return
		}
		e.mu.Lock()
		if command.Method != "ping" {
			e.sent = append(e.sent, command)
		}
		waiting, holds := e.held[command.Method]
		if holds {
			e.held[command.Method] = append(waiting, command)
		}
		e.mu.Unlock()
		e.received.Notify()
		if !holds {
			e.reply(command)
		}
	}
}

func (e *Extension) reply(command Command) {
	if command.ID == 0 {
		return
	}
	e.mu.Lock()
	answer := e.answers[command.Method]
	e.mu.Unlock()
	reply := bridge.Params{"id": command.ID}
	if answer != nil {
		reply["result"] = answer(command)
	}
	_ = e.write(reply) // Whoever waits for it hears of a lost connection.
}

// Answer sets what gives the result of a method.
func (e *Extension) Answer(method string, result func(Command) any) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.answers[method] = result
}

// Hold keeps back the answers to a method until release.
func (e *Extension) Hold(method string) (release func()) {
	e.Sync()
	e.mu.Lock()
	defer e.mu.Unlock()
	e.held[method] = nil
	return func() {
		e.Sync()
		e.mu.Lock()
		waiting := e.held[method]
		delete(e.held, method)
		e.mu.Unlock()
		for _, command := range waiting {
			e.reply(command)
		}
	}
}

// Emit sends an event of the target that holds a frame, and returns once the tab's listeners have heard it.
func (e *Extension) Emit(frameID, method string, params bridge.Params) {
	e.t.Helper()
	e.must(e.write(bridge.Params{"method": method, "tab": tabNumber, "session": e.frame(frameID).session, "params": params}))
	e.Sync()
}

// Sync returns once each side has taken in all that the other sent before. Both read in order, so a round trip shows it.
func (e *Extension) Sync() {
	e.t.Helper()
	e.must(e.Tab.Browser.Request(e.Context, "", "ping", nil, nil))
}

// Sent lists the commands so far whose method starts with prefix. None is still on its way.
func (e *Extension) Sent(prefix string) []Command {
	e.t.Helper()
	e.Sync()
	return e.recorded(prefix)
}

// AwaitSent returns the first command whose method starts with prefix, which another goroutine may have yet to send.
func (e *Extension) AwaitSent(prefix string) Command {
	e.t.Helper()
	if err := e.received.Await(e.Context, func() bool { return len(e.recorded(prefix)) > 0 }); err != nil {
		e.t.Fatalf("%s was never sent", prefix)
	}
	return e.recorded(prefix)[0]
}

// Forget empties the record of commands.
func (e *Extension) Forget() {
	e.Sync()
	e.mu.Lock()
	defer e.mu.Unlock()
	e.sent = nil
}

func (e *Extension) recorded(prefix string) (commands []Command) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, command := range e.sent {
		if strings.HasPrefix(command.Method, prefix) {
			commands = append(commands, command)
		}
	}
	return commands
}

func (e *Extension) write(message bridge.Params) error { return wsjson.Write(e.Context, e.ws, message) }

func (e *Extension) must(err error) {
	e.t.Helper()
	if err != nil {
		e.t.Fatal(err)
	}
}
