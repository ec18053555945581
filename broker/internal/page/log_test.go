package page_test

import (
	"fmt"
	"strings"
	"testing"

	"tabwire/auth/fault"
	"tabwire/broker/internal/page"
	"tabwire/broker/internal/page/pagetest"
)

func consoleOf(p *pagetest.Page) string {
	return joined(p.Call.Tab.Activity.Console.Since(0).Entries, func(entry page.ConsoleEntry) string { return entry.Text })
}

// fetch has a frame make a request with a secret in each of its parts, and returns its number in the log.
func fetch(p *pagetest.Page, frameID, url string) (seq int) {
	id, headers := frameID+" "+url, page.Params{"X-Token": "secret"}
	p.Emit(frameID, "Network.requestWillBeSent", page.Params{"requestId": id, "frameId": frameID, "type": "Fetch", "request": page.Params{
		"url": url, "method": "POST", "headers": headers, "postDataEntries": []page.Params{{"bytes": []byte("secret")}},
	}})
	p.Emit(frameID, "Network.responseReceived", page.Params{"requestId": id, "response": page.Params{"status": 201, "statusText": "secret", "headers": headers}})
	p.Emit(frameID, "Network.loadingFinished", page.Params{"requestId": id})
	return p.Call.Tab.Activity.Requests.Cursor()
}

func TestTheLogWithholdsAForbiddenFramesMessages(t *testing.T) {
	p := mixedPage(t)
	for _, frame := range []string{top, "bank", "widget", "bank-in-widget", "blank", "blank-by-bank", "blank-in-bank", "app-in-bank"} {
		p.LogError(frame, frame)
	}
	expect(t, "messages", consoleOf(p), "main widget blank")
	for seq, want := range map[int]bool{1: true, 2: false} {
		entry, held := p.Call.Tab.Activity.Console.Get(seq)
		expect(t, fmt.Sprint("Get ", seq), held || entry.Text != "", want)
	}
	p.Deny("widget.test")
	expect(t, "messages after a deny", consoleOf(p), "main blank")
}

func TestABrowserMessageNeedsBothItsURLAndItsFramePermitted(t *testing.T) {
	p := mixedPage(t)
	for _, row := range []struct{ text, target, url string }{
		{"shown", top, appURL},
		{"about-the-bank", top, bankURL},
		{"within-the-bank", "bank", "https://cdn.test/statement.png"},
		{"the-banks-own", "bank", ""},
		{"embedded-by-the-bank", "app-in-bank", appURL},
	} {
		p.Emit(row.target, "Log.entryAdded", page.Params{"entry": page.Params{"source": "security", "level": "error", "timestamp": 1, "text": row.text, "url": row.url}})
		expect(t, row.text+": in a result", len(p.Call.TakeEffects(p.Call.Tab).ConsoleErrors) == 1, row.text == "shown")
	}
	expect(t, "messages", consoleOf(p), "shown")
}

func TestAStackNamesOnlyTheOriginOfAForbiddenScript(t *testing.T) {
	p := pagetest.Open(t, appURL)
	p.Emit(top, "Runtime.consoleAPICalled", page.Params{"type": "error", "timestamp": 1, "stackTrace": page.Params{
		"callFrames": []page.Params{{"url": bankURL, "scriptId": "1"}, {"url": appURL, "scriptId": "2"}},
	}})
	entry, _ := p.Call.Tab.Activity.Console.Get(1)
	expect(t, "stack", joined(entry.Stack, func(place page.StackFrame) string { return place.URL + "#" + place.ScriptID }), "https://bank.test# "+appURL+"#2")
}

func TestTheLogWithholdsForbiddenRequestsAndTheirBodies(t *testing.T) {
	p := mixedPage(t)
	log := p.Call.Tab.Activity
	for _, row := range []struct {
		frame, url   string
		listed, open bool
	}{
		{top, appURL, true, true},
		{"widget", appURL, true, true},
		{top, bankURL, true, false},
		{"bank", appURL, false, false},
		{"bank", bankURL, false, false},
		{"blank-by-bank", appURL, false, false},
		{"app-in-bank", appURL, false, false},
		{"app-in-bank", bankURL, false, false},
	} {
		name, finished := row.url+" from "+row.frame, make(chan page.LoggedRequest, 1)
		log.OnFinish(func(request page.LoggedRequest) { finished <- request })
		seq := fetch(p, row.frame, row.url)
		request, held := log.Requests.Get(seq)
		expect(t, name+": held", held, row.listed)
		expect(t, name+": listed", len(log.Requests.Since(seq-1).Entries) == 1, row.listed)
		expect(t, name+": heard of", len(finished) == 1, row.open)
		details := fmt.Sprint(request.URL, request.Headers, request.ResponseHeaders, request.StatusText, string(request.PostData))
		expect(t, name+": details", strings.Contains(details, "secret"), row.open)
		if row.listed && !row.open {
			expect(t, name+": what is left", fmt.Sprint(request.Withheld, " ", request.URL, " ", request.Status), "true https://bank.test 201")
		}

		p.Forget()
		want, sent := fault.UnknownHandle, 0
		if row.open {
			want, sent = ok, 2
		}
		byNumber := page.LoggedRequest{Seq: seq}
		expect(t, name+": body", outcome(log.StartBody(byNumber).Wait(p.Call, nil)), want)
		expect(t, name+": post data", outcome(log.StartPostData(byNumber).Wait(p.Call, nil)), want)
		expect(t, name+": commands sent", len(p.Sent("")), sent)
	}
}

func TestALaterDenyWithholdsTheBodyOfARequestThatAHandlerHolds(t *testing.T) {
	p := pagetest.Open(t, appURL)
	log := p.Call.Tab.Activity
	request, _ := log.Requests.Get(fetch(p, top, "https://api.test/me"))
	expect(t, "before the deny", outcome(log.StartBody(request).Wait(p.Call, nil)), ok)
	p.Deny("api.test")
	expect(t, "after it", outcome(log.StartBody(request).Wait(p.Call, nil)), fault.UnknownHandle)
}

func TestASocketsMessagesNeedBothItsURLAndItsFramePermitted(t *testing.T) {
	p := mixedPage(t)
	for _, row := range []struct{ text, target, url string }{
		{"shown", top, "wss://app.test/live"},
		{"to-the-bank", top, "wss://bank.test/live"},
		{"within-the-bank", "bank", "wss://app.test/live"},
		{"embedded-by-the-bank", "app-in-bank", "wss://app.test/live"},
	} {
		p.Emit(row.target, "Network.webSocketCreated", page.Params{"requestId": row.text, "url": row.url})
		p.Emit(row.target, "Network.webSocketFrameReceived", page.Params{"requestId": row.text, "response": page.Params{"payloadData": row.text}})
	}
	expect(t, "messages", joined(p.Call.Tab.Activity.Messages.Since(0).Entries, func(m page.SocketMessage) string { return m.Data }), "shown")
}
