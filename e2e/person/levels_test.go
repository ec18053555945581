package person

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	h "tabwire/e2e/harness"
)

const shopPage = `<title>Shop</title><label>Card <input></label><button onclick="document.title += ' paid'">Pay</button><div style="height: 300vh"></div>`

func TestLookOnly(t *testing.T) {
	d, site, agent := desk(), h.NewSite(t), allowed(t, "looker", P{"site": "app.test"})
	asked := inBackground(agent, "access.request", P{"site": "shop.test"})
	d.answer(t, "Look only", "Allow")
	h.Contains(t, (<-asked).Text, "on shop.test you may only look")
	shop := h.OnHost("shop.test", site.Page(shopPage))
	agent.Navigate(shop)
	h.Contains(t, agent.Text("snapshot", nil), `button "Pay"`)
	agent.Text("scroll", P{"direction": "down"})
	agent.Fails(fault.AccessDenied, "click", P{"target": "text=Pay"}, "only look at shop.test")
	for op, params := range map[string]P{"eval": {"js": "1"}, "wait": {"js": "1"}, "fetch": {"url": "/"}, "cookies": nil, "cdp.send": {"method": "Page.reload"}} {
		agent.Fails(fault.URLForbidden, op, params, "only look at shop.test")
	}

	t.Log("another site is no way round")
	agent.Navigate(h.OnHost("app.test", site.Page(`<iframe src="`+shop+`"></iframe>`)))
	h.Equal(t, agent.Eval("1 + 1"), "2")
	pay := h.RefOf(t, agent.Text("snapshot", nil), `"Pay"`)
	agent.Fails(fault.URLForbidden, "eval", P{"target": pay, "js": "el.click()"}, "only look")
	agent.Fails(fault.AccessDenied, "click", P{"target": pay}, "only look")
	agent.Fails(fault.URLForbidden, "fetch", P{"url": shop}, "only look")

	t.Log("nor is a CDP client")
	socket, _, err := websocket.Dial(h.Context(t), strings.TrimSpace(agent.CLI("cdp")), nil) //nolint:bodyclose // Dial closes it.
	h.Check(t, err)
	defer func() { _ = socket.CloseNow() }()
	h.Check(t, socket.Write(h.Context(t), websocket.MessageText, fmt.Appendf(nil, `{"id": 1, "method": "Target.createTarget", "params": {"url": %q}}`, shop)))
	_, reply, err := socket.Read(h.Context(t))
	h.Check(t, err)
	h.Contains(t, string(reply), "only look at shop.test")

	t.Log("the person changes the site's level")
	popup := d.popup(t)
	popup.Click("Change access for looker")
	popup.Until(`!!document.querySelector('select')`)
	d.keep(t, "change", popup)
	popup.Eval(`document.querySelector('select[name="level shop.test"]').value = 'act'`)
	popup.Click("Allow")
	h.Eventually(t, "it may click", func() bool { return agent.Try(api.FormatText, "click", P{"target": pay}).OK })
}

func TestAskBeforeEachAction(t *testing.T) {
	d, agent := desk(), allowed(t, "asker", P{"site": "shop.test"}, "Ask before each action")
	url := h.OnHost("shop.test", h.NewSite(t).Page(shopPage))
	agent.Navigate(url)
	shop := d.View(t, url)
	agent.Fails(fault.URLForbidden, "eval", P{"js": "1"}, "step by step")
	answer := func(action, control string) {
		t.Helper()
		var page *h.View
		h.Eventually(t, "the person is asked to let it "+action, func() bool {
			page = d.clickNotification(t)
			shown, _ := page.TryEval(says("asker asks to " + action))
			return shown == "true"
		})
		h.Lacks(t, page.Eval(`document.body.innerText`), "4111")
		d.keep(t, "ask", page)
		page.Click(control)
	}

	t.Log("a yes outlasts the call's time, and is good for one action")
	pay := P{"target": "text=Pay", "timeout": "1s"}
	h.Contains(t, refusal(t, agent, fault.Timeout, "click", pay), "nothing was done")
	answer(`click "Pay"`, "Allow")
	d.awaitNoApproval(t)
	h.Equal(t, shop.Eval("document.title"), "Shop")
	agent.Text("click", P{"target": "text=Pay"})
	h.Equal(t, shop.Eval("document.title"), "Shop paid")

	t.Log("a yes is for the element that the person was told of")
	swapped := inBackground(agent, "click", P{"target": "button", "timeout": "1m"})
	d.notification(t)
	shop.Eval(`document.querySelector('button').textContent = 'Delete all'`)
	answer(`click "Pay"`, "Allow")
	h.Equal(t, (<-swapped).Error.Code, fault.StaleRef)
	d.awaitNoApproval(t)
	shop.Eval(`document.querySelector('button').textContent = 'Pay'`)

	t.Log("each step of a batch asks")
	batch := inBackground(agent, "batch", P{"timeout": "1m", "steps": []P{
		{"op": "fill", "target": "label=Card", "text": "4111", "timeout": "1m"}, {"op": "click", "target": "text=Pay", "timeout": "1m"},
	}})
	answer(`fill in "Card"`, "Allow")
	shop.Until(`document.querySelector('input').value === '4111'`)
	answer(`click "Pay"`, "Deny")
	h.Contains(t, (<-batch).Error.Message, `the person said no: you may not click "Pay"`)
	d.awaitNoApproval(t)

	h.Equal(t, shop.Eval("document.title"), "Shop paid")

	t.Log("and of a replay")
	steps := `{"format": "tabwire-recording", "version": 1}
{"op": "navigate", "url": "` + url + `"}
{"op": "click", "target": "label=Card"}`
	h.Check(t, os.WriteFile(filepath.Join(agent.Machine.Dir, "steps.jsonl"), []byte(steps), 0o600))
	replay := inBackground(agent, "replay", P{"recording": "steps.jsonl"})
	answer(`click "Card"`, "Deny")
	h.Contains(t, (<-replay).Error.Message, "the person said no")
	d.awaitNoApproval(t)
}
