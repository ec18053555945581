package act

import (
	"fmt"
	"testing"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	h "tabwire/e2e/harness"
)

// recorder makes `log` hold each trusted event of those types, with its target's id.
func recorder(types string) string {
	return `<script>log = []; for (const type of '` + types + `'.split(' '))
		addEventListener(type, e => e.isTrusted && log.push(type + ':' + e.composedPath()[0].id), true)</script>`
}

func TestClickIsTrusted(t *testing.T) {
	agent := h.Open(t, `<button id=a>Save</button>`+recorder("mousedown mouseup click"))
	h.Contains(t, agent.Text("click", h.P{"target": "text=Save"}), `clicked button "Save" [e`)
	h.Equal(t, agent.Eval(`log.join()`), "mousedown:a,mouseup:a,click:a")
}

func TestClickWithButtonCountModifiersAndOffset(t *testing.T) {
	agent := h.Open(t, `<div id=a style="width:200px;height:100px" oncontextmenu="event.preventDefault()"></div>
		<script>for (const type of ['dblclick', 'contextmenu', 'click'])
			a.addEventListener(type, e => window[type + 'd'] = [e.shiftKey, e.altKey, e.offsetX, e.offsetY].join())</script>`)
	agent.Text("click", h.P{"target": "#a", "count": 2})
	h.Equal(t, agent.Eval(`dblclickd`), "false,false,100,50")
	agent.Text("click", h.P{"target": "#a", "button": "right"})
	h.Equal(t, agent.Eval(`contextmenud`), "false,false,100,50")
	agent.Text("click", h.P{"target": "#a", "modifier": []string{"Shift", "Alt"}, "x": 10, "y": 20})
	h.Equal(t, agent.Eval(`clickd`), "true,true,10,20")
	h.Contains(t, agent.Text("click", h.P{"x": 38, "y": 48}), "div#a")
	h.Equal(t, agent.Eval(`clickd`), "false,false,30,40")
	agent.Fails(fault.InvalidParams, "click", h.P{"x": 99999, "y": 1})
	agent.Fails(fault.InvalidParams, "click", h.P{})
}

func TestClicksLandInFrames(t *testing.T) {
	site, otherPort := h.NewSite(t), h.NewSite(t)
	inner := func(name string) string {
		return fmt.Sprintf(`<p style="height:40px"></p><button onclick="top.postMessage('%[1]s button '+event.isTrusted, '*')">%[1]s button</button>
			<div style="cursor:pointer" onclick="top.postMessage('%[1]s div '+event.isTrusted, '*')">%[1]s div</div>`, name)
	}
	frame := func(url string, height int) string {
		return fmt.Sprintf(`<iframe src="%s" style="margin:30px 70px;border:9px solid;padding:11px;width:400px;height:%dpx"></iframe>`, url, height)
	}
	deep := h.OnHost("deep.test", site.Page(inner("deep")))
	agent := h.Open(t, `<script>got = []; onmessage = e => got.push(e.data)</script>`+
		frame(h.OnHost("cross.test", site.Page(inner("cross"))), 150)+
		frame(otherPort.Page(inner("port")), 150)+`<p style="height:2000px"></p>`+
		frame(h.OnHost("middle.test", site.Page(`<p style="height:900px"></p>`+frame(deep, 150))), 300))

	outline := agent.Text("snapshot", nil)
	for _, name := range []string{"cross button", "cross div", "port button", "port div", "deep button", "deep div", "cross button"} {
		agent.Eval(`got = []`)
		agent.Text("click", h.P{"target": h.RefOf(t, outline, `"`+name+`"`)})
		agent.Until(`got.join() === '` + name + ` true'`)
	}
	agent.Eval(`got = []`)
	agent.Text("click", h.P{"target": "text=deep div"})
	agent.Until(`got.join() === 'deep div true'`)
}

func TestActsInsideShadowRoots(t *testing.T) {
	agent := h.Open(t, `<div id=outer></div><div id=shut></div><script>
		const inner = outer.attachShadow({mode: 'open'}).appendChild(document.createElement('div')).attachShadow({mode: 'open'});
		inner.innerHTML = '<input aria-label=Nested>';
		field = inner.firstChild;
		const closed = shut.attachShadow({mode: 'closed'});
		closed.innerHTML = '<button>Hidden away</button>';
		closed.firstChild.onclick = e => clicked = e.isTrusted</script>`)
	outline := agent.Text("snapshot", nil)
	agent.Text("fill", h.P{"target": h.RefOf(t, outline, `"Nested"`), "text": "deep"})
	agent.Text("click", h.P{"target": h.RefOf(t, outline, `"Hidden away"`)})
	h.Equal(t, agent.Eval(`[field.value, clicked]`), `["deep",true]`)
}

func TestRefsKeepTheirElementAndAreNeverReused(t *testing.T) {
	site := h.NewSite(t)
	url := site.Page(`<button id=a>Go</button>` + recorder("click"))
	agent := h.Shared().Agent(t)
	first := h.RefOf(t, agent.Navigate(url).Controls, `"Go"`)
	agent.Eval(`document.body.insertAdjacentHTML('afterbegin', '<button id=b>Go</button>')`)
	agent.Text("snapshot", nil)
	agent.Text("click", h.P{"target": first})
	h.Equal(t, agent.Eval(`log.join()`), "click:a")

	if again := h.RefOf(t, agent.Navigate(url).Controls, `"Go"`); again == first {
		t.Fatalf("%s was given out twice", first)
	}
	agent.Fails(fault.StaleRef, "click", h.P{"target": first})
	agent.Fails(fault.StaleRef, "click", h.P{"target": "e99999"})
	h.Equal(t, agent.Eval(`log.length`), "0")
}

func TestRefOfAnotherTabIsRefused(t *testing.T) {
	url := h.NewSite(t).Page(`<button>Go</button>`)
	agent := h.Shared().Agent(t)
	first := agent.Navigate(url)
	agent.Text("tabs.open", h.P{"url": url})
	h.Contains(t, agent.Fails(fault.StaleRef, "click", h.P{"target": h.RefOf(t, first.Controls, "Go")}), first.Tab)
}

func TestRecoveryIsOptInAndNeedsOneMatch(t *testing.T) {
	agent := h.Open(t, `<div id=box><button id=old>Save</button></div>`+recorder("click"))
	ref := h.RefOf(t, agent.Text("snapshot", nil), `"Save"`)
	agent.Eval(`box.innerHTML = '<button id=fresh>Save</button>'`)
	agent.Fails(fault.StaleRef, "click", h.P{"target": ref})
	agent.Text("click", h.P{"target": ref, "recover": true})
	agent.Eval(`box.innerHTML += '<button>Save</button>'`)
	agent.Fails(fault.Ambiguous, "click", h.P{"target": ref, "recover": true})
	h.Equal(t, agent.Eval(`log.join()`), "click:fresh")
}

func TestTwoMatchesAreAmbiguous(t *testing.T) {
	agent := h.Open(t, `<button id=a>Edit</button><button id=b>Edit</button>`+recorder("click"))
	outline := agent.Text("snapshot", nil)
	message := agent.Fails(fault.Ambiguous, "click", h.P{"target": "text=Edit"})
	h.Contains(t, message, "2 elements", "["+h.RefOf(t, outline, "Edit")+"]", `], button "Edit" [e`)
	agent.Text("click", h.P{"target": "text=Edit", "nth": 1})
	h.Equal(t, agent.Eval(`log.join()`), "click:b")
}

func TestActionsWaitForTheirTarget(t *testing.T) {
	for name, html := range map[string]string{
		"far below the fold":    `<p style="height:5000px"></p><button id=a>Go</button>`,
		"in a scrolled box":     `<div style="height:100px;overflow:auto"><p style="height:900px"></p><button id=a>Go</button></div>`,
		"under a sticky header": `<div style="position:fixed;inset:0 0 40% 0;background:red"></div><p style="height:2000px"></p><button id=a>Go</button><p style="height:2000px"></p>`,
		"added later":           `<script>start = () => setTimeout(() => document.body.insertAdjacentHTML('beforeend', '<button id=a>Go</button>'), 200)</script><body>`,
		"shown later":           `<button id=a hidden>Go</button><script>start = () => setTimeout(() => a.hidden = false, 200)</script>`,
		"enabled later":         `<button id=a disabled>Go</button><script>start = () => setTimeout(() => a.disabled = false, 200)</script>`,
		"uncovered later":       `<button id=a>Go</button><div id=c style="position:fixed;inset:0"></div><script>start = () => setTimeout(() => c.remove(), 200)</script>`,
		"pulsing in place":      `<button id=a>Go</button><script>a.animate({scale: [1, 1.2]}, {duration: 300, iterations: Infinity})</script>`,
		"sliding in": `<button id=a style="margin-left:600px">Go</button><script>start = () => {
			const slide = a.animate({translate: ['-500px', 0]}, 500); a.onclick = () => slide.playState === 'finished' || log.push('early') }</script>`,
	} {
		t.Run(name, func(t *testing.T) {
			agent := h.Open(t, html+recorder("click"))
			agent.Eval(`window.start?.()`)
			agent.Text("click", h.P{"target": "#a"})
			h.Equal(t, agent.Eval(`log.join()`), "click:a")
		})
	}
}

func TestActionsNameTheirObstacle(t *testing.T) {
	agent := h.Open(t, `<button id=under>Buy</button>
		<div id=banner style="position:fixed;inset:0 0 auto 0;height:60px;background:gold"><span style="display:block;height:100%">We use cookies</span></div>
		<p style="height:80px"></p><button id=off disabled>Off</button><button id=unseen hidden>Unseen</button><button id=moving>Moving</button>
		<script>moving.animate({translate: [0, '900px']}, {duration: 9000, iterations: Infinity})</script>`+recorder("click"))
	for target, want := range map[string]struct {
		code fault.Code
		says string
	}{
		"#under": {fault.Covered, `div#banner "We use cookies"`}, "#off": {fault.Disabled, `"Off"`}, "#unseen": {fault.NotVisible, "not visible"},
		"#moving": {fault.Unstable, `"Moving"`}, "#none": {fault.NotFound, "#none"}, "div[[": {fault.InvalidSelector, "div[["},
	} {
		agent.Fails(want.code, "click", h.P{"target": target, "timeout": "400ms"}, want.says)
	}
	h.Equal(t, agent.Eval(`log.length`), "0")
}

func TestPressThatMissesReachesNothingElse(t *testing.T) {
	// The mouse's arrival swaps the buttons, once, so the first press falls on Delete.
	agent := h.Open(t, `<div id=row style="display:flex"><button id=keep style="width:99px" onclick="log.push('keep')">Keep</button>
		<button style="width:99px" onmousedown="log.push('delete')" onclick="log.push('delete')">Delete</button></div>
		<script>log = []; keep.addEventListener('mousemove', () => row.append(keep), {once: true})</script>`)
	agent.Text("click", h.P{"target": "#keep"})
	h.Equal(t, agent.Eval(`log.join()`), "keep")
}

func TestCheck(t *testing.T) {
	agent := h.Open(t, `<style>label {position: relative; display: block} .skin {position: absolute; inset: 0; background: teal}</style>
		<label><input type=checkbox id=styled><span class=skin></span>Styled</label>
		<input type=checkbox id=unseen hidden><label for=unseen>Unseen</label>
		<input type=radio id=radio checked><input type=checkbox id=stuck onclick="return false"><input type=checkbox id=mixed>
		<div role=switch id=aria aria-checked=false onclick="this.ariaChecked = this.ariaChecked !== 'true'">Dark</div>
		<script>mixed.indeterminate = true</script>`)
	for _, target := range []string{"#styled", "#unseen", "#aria"} {
		h.Contains(t, agent.Text("check", h.P{"target": target}), "checked")
	}
	h.Contains(t, agent.Text("check", h.P{"target": "#styled"}), "already checked")
	h.Equal(t, agent.Eval(`[styled.checked, unseen.checked, aria.ariaChecked]`), `[true,true,"true"]`)
	agent.Text("check", h.P{"target": "label=Styled", "off": true})
	agent.Text("check", h.P{"target": "#mixed", "off": true})
	h.Equal(t, agent.Eval(`[styled.checked, mixed.checked, mixed.indeterminate]`), `[false,false,false]`)
	agent.Fails(fault.NoEffect, "check", h.P{"target": "#stuck"})
	agent.Fails(fault.WrongElement, "check", h.P{"target": "#radio", "off": true})
	agent.Fails(fault.WrongElement, "check", h.P{"target": ".skin"})
}

func TestHoverAndSeparateButtons(t *testing.T) {
	agent := h.Open(t, `<style>#sub {display: none} #menu:hover #sub {display: block}</style>
		<div id=menu>Menu<a id=sub href=#x>Settings</a></div><div id=pad style="height:99px"></div>`+recorder("mousedown mouseup"))
	h.Contains(t, agent.Text("hover", h.P{"target": "#menu", "diff": true}), `link "Settings"`)
	agent.Text("mouse.down", h.P{"target": "#pad"})
	h.Equal(t, agent.Eval(`log.join()`), "mousedown:pad")
	agent.Text("mouse.up", nil)
	h.Equal(t, agent.Eval(`log.join()`), "mousedown:pad,mouseup:pad")
}

func TestDrag(t *testing.T) {
	agent := h.Open(t, `<div id=card draggable=true ondragstart="event.dataTransfer.setData('text/plain', 'card')">Card</div>
		<p id=wall>No drops here</p>
		<div id=done style="height:80px" ondragover="event.preventDefault()" ondrop="dropped = event.dataTransfer.getData('text/plain') + event.isTrusted">Done</div>
		<div id=knob style="width:20px;height:20px;background:red;position:relative;left:0"></div>
		<input id=range type=range value=0 style="width:200px">
		<script>knob.onpointerdown = down => { knob.setPointerCapture(down.pointerId); knob.onpointermove = e => knob.style.left = e.x - down.x + 'px';
			knob.onpointerup = () => { knob.onpointermove = null; released = knob.style.left } }</script>`)
	agent.Text("drag", h.P{"from": "#card", "to": "#done"})
	h.Equal(t, agent.Eval(`dropped`), "cardtrue")
	agent.Fails(fault.NoEffect, "drag", h.P{"from": "#card", "to": "#wall"})
	agent.Text("drag", h.P{"from": "#knob", "dx": 150})
	h.Equal(t, agent.Eval(`released`), "150px")
	agent.Text("drag", h.P{"from": "#range", "dx": 120})
	h.Equal(t, agent.Eval(`range.value`), "100")
}

func TestScroll(t *testing.T) {
	agent := h.Open(t, `<div id=box style="height:100px;overflow:auto"><p style="height:1000px;margin:0"></p></div><p style="height:3000px"></p><p id=end>End</p>`)
	h.Equal(t, h.Call(agent, api.Scroll, h.P{"direction": "down", "pixels": 300}).Y, 300)
	h.Equal(t, h.Call(agent, api.Scroll, h.P{"target": "#box", "direction": "bottom"}).Y, 900)
	h.Equal(t, agent.Eval(`[scrollY, box.scrollTop]`), "[300,900]")
	h.Contains(t, agent.Text("scroll", h.P{"target": "#box", "direction": "down"}), "could not scroll further")
	agent.Text("scroll", h.P{"target": "#end"})
	h.Equal(t, agent.Eval(`end.getBoundingClientRect().bottom <= innerHeight`), "true")
}

func TestScrollFindsTheAppsContainerAndLoadsMore(t *testing.T) {
	agent := h.Open(t, `<body style="margin:0;overflow:hidden"><div id=feed style="height:100vh;overflow:auto"></div><script>
		let rows = 0, loading;
		const more = () => { for (let i = 0; i < 10 && rows < 60; i++) feed.insertAdjacentHTML('beforeend', '<p style="height:100px">Row ' + ++rows + '.</p>'); loading = false };
		more();
		feed.onscroll = () => { if (!loading && feed.scrollTop + feed.clientHeight > feed.scrollHeight - 5) { loading = true; setTimeout(more, 60) } }</script>`)
	h.Contains(t, agent.Text("scroll", h.P{"until": "text=Row 35."}), "Row 35.")
	h.Contains(t, agent.Text("scroll", h.P{"until": "end"}), "the end")
	h.Equal(t, agent.Eval(`feed.children.length`), "60")
	agent.Fails(fault.NotFound, "scroll", h.P{"until": "text=Row 99."})
}

func TestDismiss(t *testing.T) {
	agent := h.Open(t, `<header style="position:sticky;top:0">Shop <button onclick="log.push('header')">Close</button></header><p>Goods</p>
		<div id=cookies style="position:fixed;inset:auto 0 0 0;height:90px">Cookies?
			<button onclick="log.push('accept');cookies.remove()">Accept all</button><button onclick="log.push('reject');cookies.remove()">Reject all</button></div>
		<dialog id=news>Our newsletter <input aria-label=Email></dialog>
		<div id=terms role=dialog style="position:fixed;left:0;top:200px">Terms <button onclick="log.push('agree');terms.remove()">I agree</button></div>
		<script>log = []; news.showModal()</script>`)
	result := h.Call(agent, api.Dismiss, nil)
	h.Equal(t, [2]int{len(result.Dismissed), len(result.Remaining)}, [2]int{2, 1})
	h.Equal(t, agent.Eval(`[log.join(), news.open]`), `["reject",false]`)
	agent.Text("dismiss", h.P{"accept": true})
	h.Equal(t, agent.Eval(`log.join()`), "reject,agree")
	h.Equal(t, agent.Text("dismiss", nil), "found no overlay")
}

func TestHostilePages(t *testing.T) {
	site := h.NewSite(t)
	const form = `<input id=a aria-label=Name><button>Go</button><p id=tabwire></p><img name=title>`
	for name, url := range map[string]string{
		"strict policy": site.Page(form, "Content-Security-Policy", "default-src 'none'"),
		"sandbox":       site.Page(form, "Content-Security-Policy", "sandbox"),
		"broken built-ins": site.Page(form + `<script>Array.from = JSON.stringify = JSON.parse = Object.keys = Array.prototype.map =
			Array.prototype.push = Element.prototype.getBoundingClientRect = () => { throw 1 }; Promise = null</script>`),
	} {
		t.Run(name, func(t *testing.T) {
			agent := h.Shared().Agent(t)
			controls := agent.Navigate(url).Controls
			h.Contains(t, agent.Text("fill", h.P{"target": h.RefOf(t, controls, "Name"), "text": "Ann"}), `= "Ann"`)
			agent.Text("click", h.P{"target": "text=Go"})
			h.Equal(t, agent.Eval(`({value: [a.value], on: document.activeElement.localName})`), `{"on":"button","value":["Ann"]}`)
			h.Contains(t, agent.Text("snapshot", nil), "Ann")
		})
	}
}

func TestAFailedDragLeavesTheTabWorking(t *testing.T) {
	agent := h.Open(t, `<p draggable=true ondragend="ended = true">Card</p><div hidden>Bin</div><button onclick="document.title = ended">Next</button>`)
	agent.Fails(fault.NotVisible, "drag", h.P{"from": "p", "to": "div"})
	agent.Text("click", h.P{"target": "button"})
	h.Equal(t, agent.Eval("document.title"), "true")
}
