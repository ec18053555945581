package person

import (
	"fmt"
	"strings"
	"testing"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	h "tabwire/e2e/harness"
	"tabwire/extension"
)

const longHost = "accounts.google.com.signin.a-very-long-name-of-a-tenant.evil.test"

func TestTheWelcomePageShowsTheConnectionAndTheNextSteps(t *testing.T) {
	d := desk()
	page := d.View(t, extension.Origin+"/ui/welcome.html")
	page.Until(says("Connected"))
	h.Contains(t, page.Eval(`document.body.innerText`), "Pin tabwire", "tabwire install claude")
	d.keep(t, "welcome", page)

	t.Log("it is in a tab, so it is told nothing else and decides nothing")
	h.Equal(t, page.Eval(`new Promise((told) => {
		const port = chrome.runtime.connect();
		port.postMessage({action: 'pause', paused: true});
		port.onMessage.addListener(({state}) => told(Object.keys(state).join()));
	})`), "connection,name")
	h.Equal(t, d.Hub().Browsers()[0].Access().Paused, false)
}

func TestARequestIsNoticedFromAnotherProgramAndTakesNoKey(t *testing.T) {
	d, site, agent := desk(), h.NewSite(t), stranger(t, "devbox")
	url := h.OnHost(longHost, site.Page(`<title>Shop</title>`))
	d.turnTo(t, d.editor)
	var asked <-chan api.Outcome
	typed := d.typeDuring(t, func() {
		agent.Fails(fault.AccessDenied, "navigate", P{"url": url})
		asked = inBackground(agent, "access.request", P{"reason": "To <b>check</b> the order"})
		d.notification(t)
	})
	h.Equal(t, d.takeTyped(t, "."), typed)
	d.keep(t, "notification", nil)

	page := d.clickNotification(t)
	page.Until(says("To <b>check</b> the order"))
	text := page.Eval(`document.body.innerText`)
	h.Contains(t, text, fmt.Sprintf("devbox asks to use %s:%d", longHost, site.Port), url, "Always", "Once")
	h.Lacks(t, text, "owner", "Owner", "scope", "All sites")
	h.Equal(t, page.Eval(`[...document.querySelectorAll('.prompt *')].some((each) => each.clientWidth && each.scrollWidth > each.clientWidth)`), "false")
	d.keep(t, "request", page)

	t.Log("it stays while the person is elsewhere, and stray keys answer nothing")
	page.Until(`!document.querySelector('.primary:disabled')`)
	d.xdotool(t, "key", "Return", "space")
	d.turnTo(t, d.editor)
	h.Equal(t, h.Call(agent, api.Access, nil).Pending, true)

	t.Log("the same page in any other tab is not listened to")
	d.PersonOpens(t, approvalPage+"?").Until(says("from its icon"))
	d.eval(t, `chrome.tabs.query({url: '`+approvalPage+`?'}).then(([tab]) => chrome.tabs.update(tab.id, {url: 'about:blank'}))`)

	page.Click("Options")
	d.keep(t, "request-options", page)
	page.Click("Once")
	page.Click("Allow")
	h.Equal(t, (<-asked).Error, nil)
	d.awaitNoApproval(t)
	d.until(t, `chrome.notifications.getAll().then((all) => !all.prompt)`)
	h.Equal(t, agent.Navigate(url).Title, "Shop")

	t.Log("after Deny the agent hears a no, and of no prompt")
	bank := P{"url": h.OnHost("bank.test", site.Page(``))}
	h.Contains(t, refusal(t, agent, fault.URLForbidden, "navigate", bank), "access request --site bank.test")
	page = d.clickNotification(t)
	page.Until(says("bank.test"))
	d.keep(t, "request-more", page)
	page.Click("Deny")
	d.awaitNoApproval(t)
	no := refusal(t, agent, fault.URLForbidden, "navigate", bank)
	h.Contains(t, no, "the person said no", "No prompt is waiting")
	h.Lacks(t, no, "access request")

	t.Log("once ends with the task")
	owner := d.OwnerID(t, "devbox")
	agent.Text("session.end", nil)
	h.Eventually(t, "the grant has ended", func() bool { return !d.Hub().Browsers()[0].Access().Granted(owner) })
}

func TestAHandoffIsNoticedWithTheSidePanelOpenAndChromeMinimized(t *testing.T) {
	d, agent := desk(), allowed(t, "helper", nil, "All sites")
	agent.Navigate(h.OnHost("shop.test", h.NewSite(t).Page(`<title>Basket</title>`)))
	d.popup(t).Click("Open the side panel")
	panel := d.View(t, extension.Origin+"/ui/panel.html")
	panel.Until(says("Basket"))
	d.keep(t, "side-panel", panel)
	d.xdotool(t, "windowminimize", "--sync", d.browser)
	confirmed := inBackground(agent, "handoff", P{"message": "May I pay 12 crowns?"})
	page := d.clickNotification(t)
	page.Until(says("May I pay 12 crowns?"))
	d.keep(t, "handoff", page)
	page.Click("Confirm")
	h.Equal(t, (<-confirmed).Error, nil)
	d.awaitNoApproval(t)
	_, _ = panel.TryEval(`close()`) // A page that closes may not answer.
}

func TestClosingTheDebuggingBarSaysWhyAndOffersResume(t *testing.T) {
	d, agent := desk(), allowed(t, "worker", nil, "All sites")
	agent.Navigate(h.OnHost("shop.test", h.NewSite(t).Page(``)))
	d.turnTo(t, d.browser)
	// The bar lies between the toolbar and the page, and its button follows a text whose width varies.
	const barY, firstX, step, lastX = 115, 300, 25, 900
	x := firstX
	h.Eventually(t, "a click lands on Cancel", func() bool {
		d.xdotool(t, "mousemove", "--window", d.browser, fmt.Sprint(x), fmt.Sprint(barY), "click", "1")
		if x += step; x > lastX {
			x = firstX
		}
		return d.Hub().Browsers()[0].Access().Paused
	})
	h.Contains(t, refusal(t, agent, fault.Paused, "snapshot", nil), "closing Chrome's debugging bar")
	d.notification(t)
	popup := d.popup(t)
	popup.Until(says("You closed Chrome’s debugging bar"))
	d.keep(t, "paused", popup)
	d.closePopup(t, popup)
	h.Eventually(t, "a click lands on the notification's Resume", func() bool {
		window := d.notification(t)
		var height int
		_, size, _ := strings.Cut(d.output("xwininfo", "-id", window), "Height:")
		_, _ = fmt.Sscan(size, &height)
		d.output("xdotool", "mousemove", "--window", window, "45", fmt.Sprint(height-25), "click", "1")
		return agent.Try(api.FormatText, "snapshot", nil).OK
	})
}
