package browser

import (
	"encoding/json"
	"strconv"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	h "tabwire/e2e/harness"
	"tabwire/e2e/released/sample"
)

// century keeps the sample's token from expiring.
const century = "876000h"

// The records hold these, so they cannot change.
const (
	secretName, secretValue = "shop-password", "guards-nothing"
	isolatedSession         = "clean"
)

// record has the binary under test and its extension write each kind of stored file, and saves them in folder.
func record(t *testing.T, folder string) {
	w, b := sample.NewWorld(t, h.Binary()), newBrowser(t)
	setUp(t, w)
	connectMachines(t, w)
	pairAndName(t, w, b)
	grant(t, w, b)
	w.Box.Run(t, "forward", w.SitePort(), "--as", w.ForwardPort)
	writeProject(t, w)
	storeSecret(t, w)
	isolateSession(t, w, b)
	keepDecisions(t, w, b)
	w.Laptop.Run(t, "policy", "deny", sample.Denied)

	invite := sample.Result[api.InviteResult](t, w.Laptop, "invite", "guest", "--scope", "read")
	w.Laptop.Write(t, "invite.txt", invite.Invite)
	var running struct{ PID int }
	h.Check(t, json.Unmarshal([]byte(w.Laptop.Read(t, ".tabwire/running.json")), &running))
	w.Save(t, folder, invite.Expires, strconv.Itoa(running.PID))
}

// setUp starts the broker under a host name of its own, since the other machines store that name.
func setUp(t *testing.T, w *sample.World) {
	output := h.Finish(t, w.Laptop.Command(h.Context(t), "unshare", "--map-root-user", "--uts", "sh", "-c", `hostname laptop && exec "$@"`, "sh",
		h.Binary(), "setup", "--ssh", "127.0.0.1:"+w.SSHPort, "--bridge", "127.0.0.1:"+w.BridgePort), "")
	if output.Status != 0 {
		t.Fatalf("setup: %+v", output)
	}
	h.Equal(t, sample.Result[api.Release](t, w.Laptop, "version").Version, api.Version)
}

func connectMachines(t *testing.T, w *sample.World) {
	invite := sample.Result[api.InviteResult](t, w.Laptop, "invite", "ci", "--scope", "read,act", "--site", sample.Shop, "--lifetime", century)
	w.CI.Run(t, "join", invite.Invite)
	w.CI.Fails(t, fault.ScopeMissing, "eval", "1")
	w.Laptop.Run(t, "attach", "--owner", "box", "--", "env", "HOME="+w.Box.Dir)
	w.Box.Run(t, "install", "cursor")
}

func pairAndName(t *testing.T, w *sample.World, b browser) {
	b.uninstall(t)
	b.load(t, storeCopy(t, w.Laptop))
	popup := b.OpenPopup(t)
	defer popup.Detach()
	enter := func(field, text, button string) {
		popup.Click(field)
		popup.Eval("document.activeElement.select()")
		popup.Call("Input.insertText", h.P{"text": text}, nil)
		popup.Click(button)
	}
	enter("Pairing code", sample.Result[api.PairResult](t, w.Laptop, "pair").Code, "Pair")
	popup.Click("Browser name: " + connected(t, w.Laptop).Name)
	enter("Browser name", "work", "Rename")
	h.Eventually(t, "the browser has its new name", func() bool { return connected(t, w.Laptop).Name == "work" })
}

// agree has a machine ask for something, and the person press a control.
func agree(t *testing.T, machine sample.Machine, b browser, control string, args ...string) {
	asking := machine.Command(h.Context(t), h.Binary(), args...)
	h.Check(t, asking.Start())
	b.Press(t, control)
	h.Check(t, asking.Wait())
}

func grant(t *testing.T, w *sample.World, b browser) {
	agree(t, w.Box, b, "Allow", "access", "request", "--consent", "history", "--site", sample.Shop, "--site", sample.Denied, "--site", sample.Unconfirmed)
}

// writeProject saves each kind of file that a command writes and another reads back.
func writeProject(t *testing.T, w *sample.World) {
	w.Site.Serve("/price", "text/plain", "12 crowns")
	for _, command := range [][]string{
		{"record", "start"},
		{"navigate", w.URL(sample.Shop, "/shop")},
		{"fill", "label=Name", "Ann"},
		{"fill", "label=Password", "throwaway"},
		{"click", "text=Sign in"},
		{"assert", "h1", "--text", "Hello Ann"},
		{"record", "stop", "recording.jsonl"},
		{"screenshot", "--target", "#swatch", "--file", "swatch.png"},
		{"cookies", "set", "theme", "dark"},
		{"eval", "localStorage.cart = 'tea'; sessionStorage.step = 'pay'"},
		{"storage", "save", "--file", "storage.json"},
		{"network", "capture"},
		{"eval", "fetch('/price').then((response) => response.text())"},
		{"har", "--file", "requests.har", "--bodies"},
		{"tabs", "close"},
		{"windows", "open", w.URL(sample.Shop, "/shop?window"), "--width", "640", "--height", "480"},
		{"windows", "save", "layout.json"},
	} {
		w.Box.Run(t, command...)
	}
	writeTrace(t, w)
}

func writeTrace(t *testing.T, w *sample.World) {
	ctx, endpoint := h.Context(t), sample.Result[api.CDPURL](t, w.Box, "cdp", "--trace", "trace.jsonl")
	socket, _, err := websocket.Dial(ctx, endpoint.URL, nil)
	h.Check(t, err)
	h.Check(t, socket.Write(ctx, websocket.MessageText, []byte(`{"id": 1, "method": "Browser.getVersion"}`)))
	_, _, err = socket.Read(ctx)
	h.Check(t, err)
	h.Check(t, socket.Close(websocket.StatusNormalClosure, ""))
	w.Box.Run(t, "cdp", "stop")
	h.Eventually(t, "the trace has the reply", func() bool { return strings.Contains(w.Box.Read(t, "trace.jsonl"), "protocolVersion") })
}

func storeSecret(t *testing.T, w *sample.World) {
	set := w.Laptop.Command(h.Context(t), h.Binary(), "secret", "set", secretName, "--site", sample.Shop, "--owner", "box")
	if output := h.Finish(t, set, secretValue); output.Status != 0 {
		t.Fatalf("secret set: %+v", output)
	}
}

// isolateSession leaves a session open, since isolated.json forgets one that ends. It is the laptop's, so that the box's grant is alike in every record.
func isolateSession(t *testing.T, w *sample.World, b browser) {
	agree(t, w.Laptop, b, "Allow", "access", "request", "--consent", "isolated")
	w.Laptop.Run(t, "--session", isolatedSession, "session", "start", "--isolated")
}

// keepDecisions has the person decide the rest of what the extension keeps, and dumps its database.
func keepDecisions(t *testing.T, w *sample.World, b browser) {
	w.Box.Run(t, "userscript", "add", "mark", w.URL(sample.Shop, "/shop"), "window.marked = 'by the kept script'")
	agree(t, w.Box, b, "Keep", "userscript", "keep", "mark")
	w.Box.Run(t, "session", "end")

	worker := b.Worker(t)
	worker.Eval(databaseScript)
	dump := func() string { return worker.Eval("dumpDatabase('tabwire')") }
	w.Laptop.Run(t, "policy", "deny", sample.Unconfirmed)
	h.Eventually(t, "the extension has stored the rule", func() bool { return strings.Contains(dump(), `"effect": "deny"`) })
	w.Laptop.Run(t, "policy", "remove", sample.Unconfirmed)
	b.Press(t, "Pause")
	h.Eventually(t, "the extension has stored the pause", func() bool { return strings.Contains(dump(), `"paused": true`) })
	w.Laptop.Write(t, databaseFile, dump())
	worker.Detach()
	b.uninstall(t)
}
