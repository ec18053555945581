package page_test

import (
	"slices"
	"strings"
	"testing"

	"tabwire/auth/fault"
	"tabwire/bridge"
	"tabwire/bridge/bridgetest"
	"tabwire/broker/internal/page"
	"tabwire/broker/internal/page/pagetest"
)

var inputs = map[string]func(*page.Input){
	"a click": func(in *page.Input) { in.Click(page.Point{X: 5, Y: 5}, page.ButtonLeft, 1) },
	"a hover": func(in *page.Input) { in.Move(page.Point{X: 5, Y: 5}) },
	"a press": func(in *page.Input) { in.ButtonDown(page.ButtonLeft, 1) },
	"a drop":  func(in *page.Input) { in.Drag("drop", page.Point{X: 5, Y: 5}, nil) },
	"a key":   func(in *page.Input) { in.Press(page.KeyFor("a")) },
	"text":    func(in *page.Input) { in.InsertText("a") },
}

// aimAt has the library find an iframe element that shows a frame, at every point and at the focus. With no frame it finds a plain element.
func aimAt(p *pagetest.Page, frameID string) {
	reply := `{"value":{"number":1}}`
	if frameID != "" {
		reply = `{"value":{"number":1,"embeds":true}}`
	}
	p.Answer("Runtime.evaluate", func(bridgetest.Command) any {
		return page.Params{"result": bridge.Params{"value": reply, "objectId": "element"}}
	})
	p.Answer("DOM.describeNode", func(bridgetest.Command) any { return page.Params{"node": page.Params{"frameId": frameID}} })
}

// inputSent names the input and shield commands in order, with each run of input as one.
func inputSent(p *pagetest.Page) string {
	var steps []string
	for _, command := range p.Sent("") {
		if strings.HasPrefix(command.Method, "Input.") {
			steps = append(steps, "input")
		} else if strings.HasPrefix(command.Method, "shield.") {
			steps = append(steps, command.Method)
		}
	}
	return strings.Join(slices.Compact(steps), " ")
}

func TestInputNeverFallsIntoAForbiddenFrame(t *testing.T) {
	bank := []pagetest.Frame{{ID: "bank", Parent: top, URL: bankURL}}
	for _, row := range []struct {
		name, url string
		frames    []pagetest.Frame
		aim       string
		want      fault.Code
		sent      string
	}{
		{"on a permitted page", appURL, nil, "", ok, "input"},
		{"on a forbidden page", bankURL, nil, "", fault.URLForbidden, ""},
		{"in a forbidden frame", appURL, bank, "bank", fault.URLForbidden, ""},
		{"beside a forbidden frame", appURL, bank, "", ok, "shield.raise input shield.lower"},
	} {
		p := pagetest.Open(t, row.url, row.frames...)
		aimAt(p, row.aim)
		for name, input := range inputs {
			p.Forget()
			expect(t, name+" "+row.name, outcome(page.SendInput(p.Call, input)), row.want)
			expect(t, name+" "+row.name+": sent", inputSent(p), row.sent)
		}
	}
}

func TestInputThatTheShieldSwallowedFails(t *testing.T) {
	p := pagetest.Open(t, appURL, pagetest.Frame{ID: "bank", Parent: top, URL: bankURL})
	aimAt(p, "")
	p.Answer("shield.lower", func(bridgetest.Command) any { return true })
	expect(t, "a click", outcome(page.SendInput(p.Call, inputs["a click"])), fault.URLForbidden)
	expect(t, "sent", inputSent(p), "shield.raise input shield.lower")
}
