package bench

import (
	"context"
	"encoding/json"
	"net/http"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	h "tabwire/e2e/harness"
)

// startRaw is the floor: bare CDP commands on a page's own socket, with no check of any kind.
func startRaw(t h.Scope) *tool {
	address := startChromium(t, 0)
	var socket string
	h.Eventually(t, "Chromium has a page", func() bool {
		response, err := http.Get("http://" + address + "/json/list")
		h.Check(t, err)
		defer response.Body.Close()
		var targets []struct{ Type, WebSocketDebuggerURL string }
		h.Check(t, json.NewDecoder(response.Body).Decode(&targets))
		for _, target := range targets {
			if target.Type == "page" {
				socket = target.WebSocketDebuggerURL
			}
		}
		return socket != ""
	})
	conn, _, err := websocket.Dial(h.Context(t), socket, nil) //nolint:bodyclose // The library closes it.
	h.Check(t, err)
	t.Cleanup(func() { _ = conn.CloseNow() })
	conn.SetReadLimit(64 << 20)

	lastID := 0
	send := func(method string, params h.P) answer {
		ctx, cancel := context.WithTimeout(context.Background(), h.Timeout)
		defer cancel()
		lastID++
		h.Check(t, wsjson.Write(ctx, conn, h.P{"id": lastID, "method": method, "params": params}))
		var reply struct {
			Error  json.RawMessage
			Result struct {
				Result struct{ Value json.RawMessage }
				Data   []byte
			}
		}
		// No domain is enabled, so nothing but replies arrives.
		if h.Check(t, wsjson.Read(ctx, conn, &reply)); reply.Error != nil {
			t.Fatalf("%s: %s", method, reply.Error)
		}
		return answer{text: string(reply.Result.Result.Value), image: reply.Result.Data}
	}

	raw := &tool{name: "raw CDP"}
	var box struct{ X, Y float64 }
	raw.eval = func(js string) string {
		return send("Runtime.evaluate", h.P{"expression": js, "returnByValue": true}).text
	}
	raw.open = func(url string) {
		send("Page.navigate", h.P{"url": url})
		h.Eventually(t, "the page loads", func() bool { return raw.eval("document.readyState === 'complete' && 'terms' in window") == "true" })
		h.Check(t, json.Unmarshal([]byte(raw.eval("terms.getBoundingClientRect().toJSON()")), &box))
	}
	clickTerms := func(int) (got answer) {
		for _, kind := range []string{"mousePressed", "mouseReleased"} {
			got = send("Input.dispatchMouseEvent", h.P{"type": kind, "x": box.X + 5, "y": box.Y + 5, "button": "left", "clickCount": 1})
		}
		return got
	}
	raw.ways = map[action][]way{
		evaluate: {func(n int) answer { return answer{text: raw.eval(sum(n))} }},
		click:    {clickTerms},
		fillForm: {func(n int) answer {
			for _, f := range formFields(n) {
				if f.role == "textbox" {
					raw.eval("document.getElementById('" + f.id + "').focus()")
					send("Input.insertText", h.P{"text": f.value})
				}
			}
			raw.eval("country.value = 'jp'")
			return clickTerms(n)
		}},
		screenshot: {func(int) answer { return send("Page.captureScreenshot", h.P{"format": "jpeg", "quality": 80}) }},
	}
	return raw
}
