package trust

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	h "tabwire/e2e/harness"
)

// embeddings is script that shows the form in `box`, by each way that a page has.
var embeddings = map[string]string{
	"iframe":        `box.append(make('iframe', {src: form}))`,
	"object":        `box.append(make('object', {data: form, type: 'text/html'}))`,
	"embed":         `box.append(make('embed', {src: form, type: 'text/html'}))`,
	"frame":         `box.append(make('iframe', {srcdoc: '<frameset><frame></frameset>', onload() { this.contentDocument.querySelector('frame').src = form }}))`,
	"open-shadow":   `box.attachShadow({mode: 'open'}).append(make('embed', {src: form, type: 'text/html'}))`,
	"closed-shadow": `box.attachShadow({mode: 'closed'}).append(make('object', {data: form, type: 'text/html'}))`,
	"nested":        `box.append(make('object', {data: blank, type: 'text/html', onload() { this.contentDocument.body.append(make('embed', {src: form, type: 'text/html'})) }}))`,
	"scaled":        `box.append(make('iframe', {src: blank, onload() { this.style.cssText += ';width:400%;height:400%;max-height:none;scale:.25;transform-origin:0 0'; this.contentDocument.body.innerHTML = '<div style="height:30vh"></div>'; this.contentDocument.body.append(make('iframe', {src: form})) }}))`,
	"same-process":  `box.append(make('iframe', {src: sibling}))`,
	"late":          `addEventListener('later', () => box.append(make('object', {data: form, type: 'text/html'})))`,
}

const boxWidth, boxHeight, boxesInRow = 140, 100, 5

var ways = slices.Sorted(maps.Keys(embeddings))

// portal shows a page of www.app.test that embeds the form in every way, each in a box named for it.
func portal(agent *h.Agent, site *h.Site, b *bank) {
	html := `<body style="margin:0"><input id=own style="position:absolute;top:300px"><script>
		heard = {loaded: 0, focused: 0}; forms = {};
		const make = (tag, properties) => Object.assign(document.createElement(tag), {style: 'display:block;border:0;width:100%;height:100vh;max-height:100%'}, properties);
		const blank = '` + h.OnHost("www.app.test", site.Page(`<body style="margin:0;height:100vh">`)) + `';
		onmessage = ({data, source}) => { heard[data] = (heard[data] ?? 0) + 1; if (data === 'loaded') (window.sources ??= []).push(source) };
	</script>`
	for i, way := range ways {
		html += fmt.Sprintf(`<div id=%s style="position:absolute;left:%dpx;top:%dpx;width:%dpx;height:%dpx"></div>
			<script>{ const box = document.getElementById('%[1]s'), form = %[6]s + '#%[1]s', sibling = %[7]s + '#%[1]s'; %[8]s }</script>`,
			way, i%boxesInRow*boxWidth, i/boxesInRow*boxHeight, boxWidth, boxHeight, b.formOn("bank.test"), b.formOn("bank.app.test"), embeddings[way])
	}
	agent.Navigate(h.OnHost("www.app.test", site.Page(html)))
	agent.Eval(`dispatchEvent(new Event('later'))`)
	agent.Until(fmt.Sprint("heard.loaded === ", len(ways)))
}

// pointIn is over the form's field.
func pointIn(box int) (x, y int) {
	return box%boxesInRow*boxWidth + boxWidth/2, box/boxesInRow*boxHeight + boxHeight*35/100
}

func focusForm(agent *h.Agent, nth int) {
	agent.Eval(fmt.Sprintf(`heard.focused = 0, sources[%d].postMessage('', '*')`, nth))
	agent.Until(`heard.focused === 1`)
}

func hasParam(op *api.Operation, name string) bool {
	return slices.ContainsFunc(op.Params(), func(param api.Param) bool { return param.Name == name })
}

func cdpParams(method string, params P) P {
	encoded, _ := json.Marshal(params)
	return P{"method": method, "params": string(encoded)}
}

// sendAllInput aims every operation that acts at each box: by its point, by its element, and by the focus.
func sendAllInput(t *testing.T, agent *h.Agent) {
	acting := operations(func(op *api.Operation) bool {
		return op.Group == api.GroupAct && op.Changes && op.Needs == api.NeedsPage && op.Consent == "" && op != api.DialogExpect.Operation
	})
	for i, way := range ways {
		x, y := pointIn(i)
		for _, op := range acting {
			if given := (P{"x": x, "y": y, "target": nil}); hasParam(op, "x") && op != api.Scroll.Operation {
				if op == api.Drag.Operation {
					given["from"], given["to"] = nil, "#own"
				}
				refused(t, agent, op, given, fault.URLForbidden)
			}
			if given := (P{"target": "#" + way, "timeout": "50ms"}); accepts(op, given) {
				attempt(t, agent, op, given)
			}
		}
		agent.Fails(fault.URLForbidden, "click", P{"target": "#" + way, "force": true})
		agent.Fails(fault.URLForbidden, "drag", P{"from": "#own", "to": "#" + way})
		agent.Fails(fault.URLForbidden, "cdp.send", cdpParams("Input.dispatchMouseEvent", P{"type": "mousePressed", "x": x, "y": y, "button": "left", "clickCount": 1}))

		focusForm(agent, i)
		for _, op := range acting {
			if given := (P{"target": nil}); (hasParam(op, "key") || hasParam(op, "text")) && accepts(op, given) {
				refused(t, agent, op, given, fault.URLForbidden)
			}
		}
		agent.Fails(fault.URLForbidden, "cdp.send", cdpParams("Input.insertText", P{"text": "1000"}))
	}
}

func TestNoOperationReachesAFrameOutsideTheTokensSites(t *testing.T) {
	site := h.NewSite(t)
	b, agent := newBank(site), trusted(t, api.InviteParams{TokenTerms: api.TokenTerms{Site: []string{"www.app.test"}}})
	portal(agent, site, b)
	sendAllInput(t, agent)
	for _, op := range operations(func(op *api.Operation) bool {
		return op.TakesTab() && op.Group != api.GroupNavigate && !op.Solo && !waitsForThePerson(op) && !slices.Contains(leaving, op.Name)
	}) {
		given := P{"target": nil, "timeout": "300ms"}
		if !op.Changes && !strings.HasSuffix(op.Name, "wait") && op != api.Assert.Operation {
			given["timeout"] = "30s"
			// The example's elements are not on this page, and a call would wait that long for them.
			if hasParam(op, "from") && hasParam(op, "to") {
				given["from"], given["to"] = "#own", "#iframe"
			}
		}
		if !accepts(op, given) {
			given["target"] = "body"
		}
		attempt(t, agent, op, given)
	}
	attempt(t, agent, api.Audit.Operation, P{"kind": "keyboard", "timeout": "30s"})
	b.expect(t, agent)
}

func TestADenialHoldsForFramesThatHadLoaded(t *testing.T) {
	site := h.NewSite(t)
	b, agent := newBank(site), trusted(t, api.InviteParams{})
	portal(agent, site, b)

	t.Log("while they are permitted, each form hears of a click")
	for i, way := range ways {
		x, y := pointIn(i)
		h.Eventually(t, way+" is clicked", func() bool {
			agent.Text("click", P{"x": x, "y": y, "button": "right"})
			return agent.Eval(`'`+way+`' in heard`) == "true"
		})
	}
	focusForm(agent, 0)
	agent.Text("press", P{"key": "Escape"})
	h.Eventually(t, "a key is reported", func() bool {
		return slices.ContainsFunc(ways, func(way string) bool { return b.has("GET keydown/" + way) })
	})
	b.forget()

	asking().Local.Run(t, "policy", "deny", "bank.test", "bank.app.test", "--owner", agent.Machine.Owner)
	sendAllInput(t, agent)
	b.expect(t, agent)
}

func TestInputThatAPageDivertsIsSwallowed(t *testing.T) {
	site := h.NewSite(t)
	b, agent := newBank(site), trusted(t, api.InviteParams{TokenTerms: api.TokenTerms{Site: []string{"www.app.test"}}})
	agent.Navigate(h.OnHost("www.app.test", site.Page(`<input onkeyup="frames[0].focus()">
		<p onpointermove="bank.style.top = 0" style="position:absolute;top:40px;margin:0">Near</p>
		<iframe id=bank style="position:absolute;left:0;top:300px"></iframe>
		<script>onmessage = () => { window.ready = true }; bank.src = `+b.formOn("bank.app.test")+`</script>`)))
	agent.Until(`window.ready`)
	agent.Fails(fault.URLForbidden, "type", P{"target": "input", "text": "a thousand"}, "stopped there")
	agent.Fails(fault.URLForbidden, "click", P{"x": 20, "y": 48}, "stopped there")
	b.expect(t, agent)
}

func TestAPatchLoadsOnlyFromPermittedSites(t *testing.T) {
	site := h.NewSite(t)
	b, agent := newBank(site), trusted(t, api.InviteParams{TokenTerms: api.TokenTerms{Site: []string{"app.test"}}})
	agent.Navigate(h.OnHost("app.test", site.Page(`<style>p {}</style><p>Text</p><img><video></video><a>Link</a>`)))
	url := b.address("picture")
	for _, patch := range []struct {
		op     string
		params P
	}{
		{"patch.style", P{"target": "p", "styles": P{"background": "url(" + url + ")"}}},
		{"patch.style", P{"target": "p", "styles": P{"--a": `"` + url + `"`, "background": "image-set(var(--a) 1x)"}}},
		{"patch.css", P{"css": `p { background: \75rl(` + url[len("http:"):] + `) }`}},
		{"patch.css", P{"css": `@font-face { font-family: a; src: url("` + url + `") } p { font-family: a }`}},
		{"patch.text", P{"target": "style", "text": `@import "` + url + `";`}},
		{"patch.attribute", P{"target": "img", "name": "SRC", "value": " " + url}},
		{"patch.attribute", P{"target": "img", "name": "srcset", "value": "/a 2x," + url + " 1x"}},
		{"patch.attribute", P{"target": "video", "name": "poster", "value": url}},
		{"patch.attribute", P{"target": "p", "name": "style", "value": "background:url(" + url + ")"}},
	} {
		agent.Fails(fault.URLForbidden, patch.op, patch.params, "bank.test")
	}
	agent.Text("patch.css", P{"css": `a[href="` + url + `"]::after { content: "` + url + `" } p { background: url(/bank/own) }`})
	h.Eventually(t, "the page's own picture loads", func() bool { return b.has("GET own") })
	b.expect(t, agent, "GET own")
}
