package person

import (
	"fmt"
	"net"
	"net/http"
	"testing"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	h "tabwire/e2e/harness"
)

func TestSharingATabThreeWaysAndStopping(t *testing.T) {
	d, agent := desk(), stranger(t, "guest")
	agent.Text("access", nil)
	mine := d.PersonOpens(t, h.OnHost("mail.test", h.NewSite(t).Page(`<title>Inbox</title><label>Note <input></label><button>Save</button>`)))
	const markup = `document.documentElement.outerHTML`
	unmarked := mine.Eval(markup)
	marked := func(title string) {
		t.Helper()
		d.until(t, `chrome.tabs.query({title: 'Inbox'}).then(async ([{groupId}]) => (groupId < 0 ? '' : (await chrome.tabGroups.get(groupId)).title) === '`+title+`')`)
	}
	isShared := func() {
		t.Helper()
		marked("Shared with guest")
		h.Equal(t, agent.Eval(markup), unmarked)
	}
	isTakenBack := func() {
		t.Helper()
		marked("")
		h.Contains(t, refusal(t, agent, fault.AccessDenied, "snapshot", nil), "the person took back the tab", "No prompt is waiting")
		h.Equal(t, h.Call(agent, api.Access, nil).Pending, false)
	}

	t.Log("one click in the popup")
	popup := d.popup(t)
	popup.Until(says("Share this tab"))
	d.keep(t, "share", popup)
	popup.Click("Share this tab with guest")
	isShared()
	h.Equal(t, h.Call(agent, api.Access, nil).OwnTabs, false)

	t.Log("the activity reads as what happened")
	agent.Text("fill", P{"target": "label=Note", "text": "swordfish"})
	agent.Text("click", P{"target": "text=Save"})
	d.closePopup(t, popup)
	popup = d.popup(t)
	popup.Until(says(`guest clicked "Save" on mail.test`))
	popup.Until(says("guest can use this tab"))
	text := popup.Eval(`document.body.innerText`)
	h.Contains(t, text, `filled in "Note" on mail.test`)
	h.Lacks(t, text, "swordfish", "Owner", "owner", "Scope")
	d.keep(t, "shared", popup)
	popup.Click("Stop")
	isTakenBack()
	d.closePopup(t, popup)

	t.Log("the shortcut, which no key of the agent's can press")
	d.turnTo(t, d.browser)
	d.xdotool(t, "key", "alt+shift+s")
	isShared()
	d.until(t, `chrome.action.getTitle({}).then((title) => title === 'tabwire: guest can use this tab')`)
	agent.Text("press", P{"key": "Alt+Shift+S"})
	isShared()
	d.xdotool(t, "key", "alt+shift+s")
	isTakenBack()

	t.Log("the context menu, where the item is above View page source and Inspect")
	for _, outcome := range []func(){isShared, isTakenBack} {
		d.clickPage(t, "3")
		d.awaitMenu(t)
		d.xdotool(t, "key", "Up", "Up", "Up")
		d.keep(t, "menu", nil)
		d.xdotool(t, "key", "Return")
		outcome()
	}
}

func TestRevokeClosesTheForwards(t *testing.T) {
	d, port := desk(), h.FreePort(t)
	far := d.NewIsland(t)
	server := &http.Server{Handler: http.NotFoundHandler(), ReadHeaderTimeout: h.Timeout}
	listener := far.Listen("127.0.0.1:" + port)
	go func() { _ = server.Serve(listener) }()
	defer server.Close()
	far.Fails(fault.AccessDenied, "forward", port)
	d.answer(t, "Allow")
	far.Run("forward", port)
	answers := func() bool {
		conn, err := net.DialTimeout("tcp", fmt.Sprint("127.0.0.1:", port), h.Timeout)
		return err == nil && conn.Close() == nil
	}
	h.Equal(t, answers(), true)
	d.popup(t).Click("Revoke " + far.Owner)
	h.Eventually(t, "the port is closed", func() bool { return !answers() })
	h.Lacks(t, far.Run("forward", "list"), port)
}
