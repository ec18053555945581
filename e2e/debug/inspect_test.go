package debug

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	h "tabwire/e2e/harness"
)

var refPattern = regexp.MustCompile(` \[e\d+\]`)

// plain is a call's text without its refs, whose numbers depend on earlier calls.
func plain(agent *h.Agent, op string, params h.P) string {
	return refPattern.ReplaceAllString(agent.Text(op, params), "")
}

func TestDOMQueryIsBounded(t *testing.T) {
	agent := h.Open(t, `<ul class="md:w-[50%]" data-kind=list style=color:red>`+strings.Repeat(`<li>Item <b>bold</b></li>`, 500)+`</ul>
		<p hidden>Away</p><input type=password value=hunter2><div id=host></div>
		<script>host.attachShadow({mode: 'closed'}).innerHTML = '<i>Inside</i>'</script>`)
	h.Equal(t, plain(agent, "dom", h.P{"target": ".md:w-[50%]", "limit": 3}),
		"<ul class=\"md:w-[50%]\"> (+498 inside)\n  <li> \"Item\" (+1 inside)\n  <li> \"Item\" (+1 inside)")
	h.Equal(t, plain(agent, "dom", h.P{"target": "ul", "depth": 0, "attribute": "data-*"}), `<ul data-kind="list"> (+500 inside)`)
	h.Equal(t, h.Call(agent, api.DOM, h.P{"target": "li", "limit": 10}).More, 490)
	h.Equal(t, plain(agent, "dom", h.P{"target": "p, #host"}), "<p> \"Away\" hidden\n<div id=\"host\">\n  <i> \"Inside\"")
	h.Lacks(t, agent.CLI("dom", "input", "--attribute", "*")+agent.CLI("inspect", "input")+
		agent.Text("patch.style", h.P{"target": "input", "styles": h.P{"--shown": "attr(value)"}}), "hunter2")
	agent.Fails(fault.InvalidSelector, "dom", h.P{"target": "li[="})
	agent.Fails(fault.NotFound, "dom", h.P{"target": "table"})
}

func TestInspectAnElementAndItsStyles(t *testing.T) {
	agent := h.Open(t, `<style>button{--gap:4px;color:red;position:absolute;left:10px;top:20px;width:80px;height:30px}button::after{content:"!"}</style>
		<main id=app><button disabled data-x="1">Save <b>now</b></button></main>`)
	h.Equal(t, plain(agent, "inspect", h.P{"target": "button"}), `button "Save now!" visible disabled
in: html > body > main#app
box: 10,20,80,30
attributes: disabled="" data-x="1"
text: "Save now"
html: <button disabled="" data-x="1">Save <b>now</b></button>`)
	h.Equal(t, h.Call(agent, api.Inspect, h.P{"target": "button", "length": 8}).HTML, "<button…")
	h.Contains(t, agent.CLI("inspect", "styles", "button"), "position: absolute", "color: rgb(255, 0, 0)")
	h.Contains(t, agent.CLI("inspect", "styles", "button", "--pseudo", "after"), `content: "!"`)
	h.Contains(t, agent.CLI("inspect", "styles", "button", "--", "--*", "margin*"), "--gap: 4px", "margin-top: 0px")
	h.Contains(t, agent.Fails(fault.InvalidParams, "inspect.styles", h.P{"target": "button", "property": "colour"}), "colour")
}

func TestRulesShowTheRealCascade(t *testing.T) {
	site, agent := h.NewSite(t), h.Shared().Agent(t)
	site.Serve("/app.css", "text/css", `@layer base { #t { color: green !important } }
p { color: red !important; margin: 1px; colr: red }
@media (min-width: 1px) { .a { margin-inline-start: 5px } }
p:hover { top: 1px } p::before { content: "x" }
body { font-size: 20px; padding: 9px; color: blue }`)
	site.Serve("/built.css", "text/css", `p{left:1px}/*# sourceMappingURL=built.map */`)
	site.Serve("/built.map", "application/json", `{"version":3,"sources":["src/p.scss"],"mappings":"AAyCI"}`)
	site.Serve("/torn.css", "text/css", `p{right:1px}/*# sourceMappingURL=app.css */`)
	url := site.Page(`<link rel=stylesheet href=app.css><link rel=stylesheet href=built.css><link rel=stylesheet href=torn.css>
<style>
 .a { z-index: 1; z-index: 2 } #t { border: var(--line) } p { border-top-color: red }</style><p id=t class=a style="color: pink">Text</p>`)
	agent.Navigate(url)
	rules := func(params h.P) string {
		params["target"] = "#t"
		return strings.ReplaceAll(plain(agent, "inspect.rules", params), site.URL, "")
	}
	h.Equal(t, rules(h.P{"property": "color"}), `paragraph "xText"
style attribute
  color: pink (overridden)
p at app.css:2
  color: red !important (overridden)
@layer base #t at app.css:1
  color: green !important
body at app.css:5 inherited from body
  color: blue (overridden)`)
	h.Equal(t, agent.Eval("getComputedStyle(t).color"), "rgb(0, 128, 0)")
	all := rules(h.P{})
	h.Contains(t, all, "margin: 1px (partly overridden)", "colr: red (invalid)", "@media (min-width: 1px) .a at app.css:3", "font-size: 20px\n",
		".a at /page1:3:2\n  z-index: 1 (overridden)\n  z-index: 2\n", "p at src/p.scss:42", "p at torn.css:1", "torn.css: it is malformed")
	h.Contains(t, rules(h.P{"property": "border-top-color"}), "border: var(--line)\n", "border-top-color: red (overridden)")
	h.Lacks(t, all, "padding", ":hover", "(browser)")
	h.Contains(t, rules(h.P{"property": "display"}), "(browser)\n  display: block")
	h.Contains(t, rules(h.P{"state": "hover"}), "p:hover at")
	h.Contains(t, rules(h.P{"pseudo": "before"}), `content: "x"`, "inherited from paragraph")
	h.Equal(t, agent.Eval("getComputedStyle(t).top"), "auto")
}

func TestBoxesPointsSpacingAndFrames(t *testing.T) {
	site, agent := h.NewSite(t), h.Shared().Agent(t)
	inner := h.OnHost("other.test", site.Page(`<style>#inner{color:red}</style>`+square("inner", 30, 40, "blue")))
	agent.Navigate(site.Page(`<body style=margin:0><div id=clip style="width:60px;overflow:hidden">
		<div id=box style="width:100px;height:20px;margin:1px 2px 3px 4px;padding:5px;border:2px solid"></div></div>` +
		square("cover", 50, 10, "red") + square("a", 100, 100, "red") + square("b", 100, 135, "red") + `<div id=off hidden><p>x</p></div>
		<iframe name=side style="position:absolute;left:200px;top:100px;border:0" src="` + inner + `"></iframe>`))
	h.Equal(t, plain(agent, "inspect.box", h.P{"target": "#box"}), `div#box
box: 4,1,114,34
content: 100x20
padding: 5 5 5 5
border: 2 2 2 2
margin: 1 2 3 4
clipped by div#clip, with overflow: hidden
its centre is covered by div#cover`)
	h.Contains(t, agent.Fails(fault.NotVisible, "inspect.box", h.P{"target": "p"}), "div#off", "display: none")
	h.Equal(t, h.Call(agent, api.InspectBox, h.P{"target": "#inner"}).Box, api.Rect{X: 230, Y: 140, Width: 20, Height: 20})
	h.Contains(t, agent.CLI("inspect", "rules", "#inner"), "#inner at "+inner+":1:")

	h.Contains(t, plain(agent, "inspect.point", h.P{"x": 55, "y": 15}), "div#cover position: absolute, z-index: auto\ndiv#box\ndiv#clip")
	stack := h.Call(agent, api.InspectPoint, h.P{"x": 235, "y": 145}).Elements
	h.Contains(t, stack[0], "div#inner")
	h.Contains(t, strings.Join(stack[1:], "\n"), "iframe")
	agent.Fails(fault.InvalidParams, "inspect.point", h.P{"x": 90000, "y": 1})

	h.Equal(t, plain(agent, "inspect.spacing", h.P{"from": "#a", "to": "#b"}),
		"div#b is below div#a\ngap: x -20, y 15\ninset (top right bottom left): 35 0 -35 0\naligned: left, centre, right")
	h.Equal(t, h.Call(agent, api.InspectSpacing, h.P{"from": "#a", "to": "#inner"}).GapX, 110.0)
	h.Equal(t, h.Call(agent, api.InspectSpacing, h.P{"from": "iframe", "to": "#inner"}).Relation, "inside")
	h.Contains(t, plain(agent, "inspect.frames", nil), "\n  "+inner+` "side" at 200,100,300,150 own process`)
}

func TestListenersHaveTheirPlaces(t *testing.T) {
	site, agent := h.NewSite(t), h.Shared().Agent(t)
	site.Serve("/app.js.map", "application/json", `{"version":3,"sources":["src/cart.ts"],"mappings":"AAyCI,wGACA"}`)
	site.Serve("/app.js", "text/javascript", "b.addEventListener('click', function save() {}, {once: true})\n//# sourceMappingURL=app.js.map")
	url := site.Page(`<main><button id=b>Go</button></main><script src=app.js></script><script>
b.onkeydown = () => 1; addEventListener('click', function track() {}, true)</script>`)
	agent.Navigate(url)
	own := plain(agent, "inspect.listeners", h.P{"target": "#b"})
	h.Contains(t, own, `click once on button "Go" at src/cart.ts:42: function save() {}`, `keydown on button "Go" at `+url+":2:")
	h.Lacks(t, own, "track")
	clicks := agent.CLI("inspect", "listeners", "#b", "click")
	h.Contains(t, clicks, "click capture on window", "save")
	h.Lacks(t, clicks, "keydown")
	h.Equal(t, len(h.Call(agent, api.InspectListeners, nil).Listeners), 1)
}

func TestMutationsAreRecordedWithinBounds(t *testing.T) {
	agent := h.Open(t, `<ul id=list><li id=old>Old</li></ul><p id=p>One</p><input id=pw type=password>`)
	agent.Fails(fault.UnknownHandle, "mutations", nil)
	agent.CLI("mutations", "start")
	agent.Text("highlight", h.P{"target": "p"})
	agent.Eval(`p.className = 'a'; p.className = 'b'; p.firstChild.data = 'Two'; old.remove(); list.innerHTML = '<li>New</li>'; pw.setAttribute('value', 'hunter2')`)
	h.Equal(t, regexp.MustCompile(`\d+ms `).ReplaceAllString(plain(agent, "mutations", nil), ""), `attribute class: none → "a" in p#p.b
attribute class: "a" → "b" in p#p.b
text "One" → "Two" in p#p.b
removed li#old "Old" in ul#list
added li "New" in ul#list
attribute value: ******** in input#pw
(cursor 6)`)
	h.Equal(t, len(h.Call(agent, api.Mutations, h.P{"since": 2, "kind": "attribute"}).Entries), 1)
	agent.Eval(`for (let i = 1; i <= 20000; i++) p.title = i`)
	flood := h.Call(agent, api.Mutations, nil)
	h.Equal(t, []int{len(flood.Entries), flood.Older, flood.Dropped}, []int{30, 970, 19006})

	agent.Text("mutations.start", h.P{"target": "#list"})
	agent.Eval(`p.title = list.title = 'x'`)
	h.Equal(t, len(h.Call(agent, api.Mutations, nil).Entries), 1)
	agent.Text("reload", nil)
	h.Contains(t, agent.Fails(fault.UnknownHandle, "mutations", nil), "page was left")
	agent.Text("mutations.stop", nil)
	h.Contains(t, agent.Fails(fault.UnknownHandle, "mutations", nil), "no watch")
}

func TestHighlightIsDrawnAndLeavesNoTrace(t *testing.T) {
	agent := h.Open(t, square("a", 100, 50, "white")+square("b", 200, 50, "white")+`<p hidden>x</p>`)
	before := agent.Eval("document.documentElement.outerHTML")
	h.Equal(t, len(h.Call(agent, api.Highlight, h.P{"target": "div", "color": "blue", "label": "<b>"}).Elements), 2)
	expectPixel(t, shoot(t, agent, h.P{}), 200, 60, blue)
	agent.CLI("highlight", "#a")
	picture := shoot(t, agent, h.P{})
	expectPixel(t, picture, 100, 60, red)
	expectPixel(t, picture, 200, 60, white)
	agent.CLI("highlight", "clear")
	h.Equal(t, agent.Eval("document.documentElement.outerHTML"), before)
	agent.Fails(fault.NotVisible, "highlight", h.P{"target": "p"})
}

func TestMenusFindASettingAndFollowNoAction(t *testing.T) {
	site, agent := h.NewSite(t), h.Shared().Agent(t)
	const menu = `<nav><ul><li><a href=/home>Home</a><li><span>Settings</span><ul hidden><li><a href=/general>General</a><li><a href=/mail>Mail</a></ul>
		<li><a href=/gone>Gone</a><li><a href=/act/logout>Leave</a><li><a href="/act/x?_wpnonce=1">Go</a><li><a href=/act/y data-method=post>Do</a></ul></nav>`
	var actions atomic.Int64
	site.HandleFunc("/act/", func(http.ResponseWriter, *http.Request) { actions.Add(1) })
	site.Serve("/general", "text/html", menu+`<div role=tablist><a href=/regional>Regional</a></div>`)
	site.Serve("/regional", "text/html", menu+`<label>Timezone <select><option>UTC</select></label>`)
	site.Serve("/mail", "text/html", menu+`<main></main><script>document.querySelector('main').innerHTML = '<h2>SMTP' + ' host</h2>'</script>`)
	home := agent.Navigate(site.Serve("/home", "text/html", menu)).URL

	h.Equal(t, agent.CLI("menus", "time zone"), fmt.Sprintf("\"Timezone\" in \"Settings > General > Regional\" %s/regional\n(4 pages read, 1 failed)", site.URL))
	h.Equal(t, agent.Text("menus", h.P{"text": "mail", "pages": 0}), fmt.Sprintf("\"Settings > Mail\" %s/mail\n(1 page read, 3 unread)", site.URL))
	h.Contains(t, agent.Text("menus", h.P{"text": "smtp host"}), "not found")
	h.Contains(t, agent.Text("menus", h.P{"text": "smtp host", "render": true, "limit": 1}), `"SMTP host" in "Settings > Mail"`)
	h.Equal(t, actions.Load(), 0)
	h.Equal(t, agent.Eval("location.href"), home)
	agent.Fails(fault.InvalidParams, "menus", h.P{"text": " "})
}
