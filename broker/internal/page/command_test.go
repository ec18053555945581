package page_test

import (
	"testing"

	"tabwire/auth/fault"
	"tabwire/broker/internal/page"
	"tabwire/broker/internal/page/pagetest"
)

func TestOnlyGuardedCommandsAreSent(t *testing.T) {
	p := mixedPage(t)
	for _, row := range []struct {
		name, target, method string
		params               page.Params
		want                 fault.Code
	}{
		{"listed", top, "DOM.getDocument", nil, ok},
		{"to a permitted frame's target", "widget", "DOM.getDocument", nil, ok},
		{"about a permitted frame", top, "Accessibility.getFullAXTree", page.Params{"frameId": "blank"}, ok},
		{"exempt, to a forbidden frame's target", "bank", "Emulation.setLocaleOverride", page.Params{"locale": "fr"}, ok},
		{"a capture", top, "Page.captureScreenshot", nil, fault.Internal},
		{"input", top, "Input.dispatchMouseEvent", nil, fault.Internal},
		{"piercing", top, "DOM.getDocument", page.Params{"pierce": true}, fault.Internal},
		{"to a forbidden frame's target", "bank", "DOM.getDocument", nil, fault.URLForbidden},
		{"to a target inside a forbidden frame", "app-in-bank", "DOM.getDocument", nil, fault.URLForbidden},
		{"about a forbidden frame", top, "Accessibility.getFullAXTree", page.Params{"frameId": "blank-by-bank"}, fault.URLForbidden},
		{"about an unknown frame", top, "Accessibility.getFullAXTree", page.Params{"frameId": "gone"}, fault.StaleRef},
	} {
		target := p.Call.Tab.Frame(row.target).Target()
		p.Forget()
		expect(t, row.name+": Send", outcome(target.Send(p.Call, row.method, row.params, nil)), row.want)
		expect(t, row.name+": StartPatiently", outcome(target.StartPatiently(row.method, row.params).Wait(p.Call, nil)), row.want)
		target.Post(row.method, row.params)
		want := 0
		if row.want == ok {
			want = 3
		}
		expect(t, row.name+": commands sent", len(p.Sent("")), want)
	}
}

func TestOnlyGuardedRequestsReachTheExtension(t *testing.T) {
	for _, row := range []struct {
		url, method string
		want        fault.Code
	}{
		{appURL, "cookies.list", ok},
		{appURL, "debugger.detach", fault.Internal},
		{appURL, "Runtime.evaluate", fault.Internal},
		{bankURL, "cookies.list", fault.URLForbidden},
		{bankURL, "tabs.activate", ok},
	} {
		p, name := pagetest.Open(t, row.url), row.method+" on "+row.url
		expect(t, name, outcome(p.Call.Tab.Request(p.Call, row.method, nil, nil)), row.want)
		expect(t, name+": sent", len(p.Sent("")) > 0, row.want == ok)
	}
}

func TestATargetIsJudgedByWhatItShowsNow(t *testing.T) {
	p := pagetest.Open(t, appURL)
	root := p.Call.Tab.Frame(top).Target()
	expect(t, "before it navigates", outcome(root.Send(p.Call, "Runtime.evaluate", nil, nil)), ok)
	p.Show(pagetest.Frame{ID: top, URL: bankURL})
	p.Forget()
	expect(t, "Send", outcome(root.Send(p.Call, "Runtime.evaluate", nil, nil)), fault.URLForbidden)
	_, err := root.Use(p.Call, "DOM")
	expect(t, "Use", outcome(err), fault.URLForbidden)
	expect(t, "commands sent", len(p.Sent("")), 0)
}
