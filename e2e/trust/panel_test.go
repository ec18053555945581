package trust

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tabwire/auth/fault"
	"tabwire/bridge"
	h "tabwire/e2e/harness"
	"tabwire/extension"
)

// keep saves a picture in light and dark where TABWIRE_TEST_PICTURES names a folder; `make docs` uses that.
func keep(view *h.View, name string) {
	dir := os.Getenv("TABWIRE_TEST_PICTURES")
	if dir == "" {
		return
	}
	for _, scheme := range []string{"dark", "light"} {
		view.Call("Emulation.setEmulatedMedia", bridge.Params{"features": []P{{"name": "prefers-color-scheme", "value": scheme}}}, nil)
		view.Screenshot(filepath.Join(dir, name+"-"+scheme+".png"))
	}
}

func TestThePanelsInARealWindow(t *testing.T) {
	stack := h.NewStack(t, h.Options{AskConsent: true, Headed: true, BrowserArgs: []string{"--window-position=0,0"}})
	site, agent := h.NewSite(t), stack.Agent(t)

	t.Log("the prompt works by keyboard")
	url := h.OnHost("shop.test", site.URL+"/form.html")
	agent.Fails(fault.AccessDenied, "navigate", P{"url": url})
	popup := stack.OpenPopup(t)
	popup.Until(`document.querySelector('.prompt .primary:enabled') !== null`)
	keep(popup, "prompt")
	h.Eventually(t, "Tab reaches Allow", func() bool {
		popup.Press("Tab")
		return popup.Eval(`document.activeElement.textContent`) == "Allow"
	})
	popup.Press("Enter")
	eventuallyFails(t, agent, "", "navigate", P{"url": url})

	t.Log("the side panel shows the owner and its calls as they happen")
	popup.Click("Open the side panel")
	panel := stack.View(t, extension.Origin+"/ui/panel.html")
	agent.Text("fill", P{"target": "#first", "text": "Ada"})
	agent.Text("snapshot", nil)
	panel.Until(`['devbox', 'tcp 127.0.0.1', 'Sign up', 'filled in', 'read the page'].every((text) => document.body.innerText.includes(text))`)
	// A call that was refused as Allow was pressed asks only now.
	browser := stack.Hub().Browsers()[0]
	for owner := range browser.Access().Grants {
		h.Check(t, browser.Request(t.Context(), owner, "access.ask", bridge.AccessRequest{Sites: []string{fmt.Sprint("shop.test:", site.Port)}}, nil))
	}
	h.Lacks(t, agent.Text("access", nil), "a prompt waits")
	keep(panel, "panel")
	h.Lacks(t, panel.Eval(`document.body.innerText`), "Ada")

	t.Log("a page's title stays text")
	agent.Eval(`document.title = '<img src=x> \u202e\u0007'`)
	panel.Until(`document.body.innerText.includes('<img src=x>')`)
	h.Equal(t, panel.Eval(`document.querySelectorAll('main img').length`), "0")
	h.Equal(t, strings.ContainsAny(agent.Text("tabs", nil), "\u202e\a"), false)
}
