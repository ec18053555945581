package trust

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"tabwire/auth/fault"
	"tabwire/bridge"
	"tabwire/broker/api"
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
	xdotool := func(args ...string) {
		command := exec.Command("xdotool", args...)
		command.Env = append(os.Environ(), "DISPLAY="+stack.Display)
		h.Check(t, command.Run())
	}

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
	panel.Until(`['devbox', 'tcp 127.0.0.1', 'Sign up', 'fill', 'snapshot'].every((text) => document.body.innerText.includes(text))`)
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

	t.Log("Cancel on Chrome's debugging bar is a pause")
	// The bar lies between the toolbar and the page, and its button follows a text whose width varies.
	const barY, firstX, step, lastX = 115, 300, 25, 900
	x := firstX
	h.Eventually(t, "a click lands on Cancel", func() bool {
		xdotool("mousemove", fmt.Sprint(x), fmt.Sprint(barY), "click", "1")
		if x += step; x > lastX {
			x = firstX
		}
		return codeOf(agent.Try(api.FormatText, "access", nil).Outcome) == fault.Paused
	})
	panel.Click("Resume")
	eventuallyFails(t, agent, "", "snapshot", nil)
}
