package act

import (
	"testing"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	h "tabwire/e2e/harness"
)

const quickly = "300ms"

func TestAValueThatIsLostIsAFailure(t *testing.T) {
	agent := h.Open(t, `<input id=phone oninput="value = value.replace(/(\d{3})(\d{3})/, '($1) $2-')"><input id=price onblur="value = (+value).toFixed(2)">
		<input id=fickle onblur="value = ''"><input id=free role=combobox aria-expanded=false><button onclick="sent = true">Send</button><script>sent = false</script>`)
	h.Contains(t, agent.Text("fill", h.P{"target": "#phone", "text": "5551234567"}), `"(555) 123-4567"`)
	h.Contains(t, agent.Text("form.fill", h.P{"fields": h.P{"#free": "anything", "#price": "5"}}), `"5.00"`)
	h.Equal(t, agent.Eval("document.activeElement.id"), "price")
	agent.Fails(fault.NoEffect, "form.fill", h.P{"fields": h.P{"#fickle": "a"}, "submit": "button"}, "#fickle")
	agent.Text("fill", h.P{"target": "#fickle", "text": "a"})
	agent.Fails(fault.NoEffect, "click", h.P{"target": "button"}, "held back")
	h.Equal(t, agent.Eval("sent"), "false")
	agent.Text("click", h.P{"target": "button"})
	h.Equal(t, agent.Eval("sent"), "true")
	agent.Eval(`free.maxLength = free.value.length`)
	agent.Fails(fault.NoEffect, "type", h.P{"target": "#free", "text": "thing"})
}

func TestPasteAndOnePassage(t *testing.T) {
	agent := h.Open(t, `<textarea>one two</textarea><input id=strict onpaste="return false"><div id=rich contenteditable>a <b>bold</b> word</div><p tabindex=0>Text</p>`)
	agent.Text("paste", h.P{"target": "textarea", "text": " three"})
	agent.Text("fill", h.P{"target": "textarea", "replace": "two", "text": "2"})
	agent.Text("fill", h.P{"target": "#rich", "replace": "word", "text": "move"})
	h.Equal(t, agent.Eval(`[document.querySelector('textarea').value, rich.innerText, rich.firstElementChild.tagName].join().replace('\u00a0', ' ')`), "one 2 three,a bold move,B")
	agent.Fails(fault.NoEffect, "fill", h.P{"target": "textarea", "replace": "four", "text": "4"})
	agent.Fails(fault.NoEffect, "paste", h.P{"target": "#strict", "text": "a"}, "refuses")
	agent.Fails(fault.NoEffect, "paste", h.P{"target": "p", "text": "a"}, "takes no paste")
}

func TestAnEditorThatWillNotGiveItsDocument(t *testing.T) {
	agent := h.Open(t, `<div id=box style="height:200px;overflow:hidden"><textarea style="width:9px;height:9px"></textarea><pre></pre></div><script>
		const [input, view] = box.children;
		lines = Array.from({length: 90}, (_, n) => 'line ' + n);
		let isAll = false, first = 0;
		const draw = () => { view.textContent = lines.slice(first, first + 9).join('\n'); input.value = lines[0] };
		input.onkeydown = (event) => { isAll = event.ctrlKey };
		input.onpaste = (event) => { event.preventDefault(); lines.splice(0, isAll ? 90 : 0, event.clipboardData.getData('text')); first = 0; draw() };
		box.onwheel = (event) => { first += event.deltaY / 10; draw() };
		draw()</script>`)
	h.Contains(t, agent.Text("scroll", h.P{"target": "#box", "direction": "down", "pixels": 200}), "turned the wheel")
	h.Contains(t, agent.Text("read", h.P{"target": "#box"}), "Partial: ", "line 20")
	agent.Text("fill", h.P{"target": "role=textbox", "text": "only"})
	h.Equal(t, agent.Eval("lines.join()"), "only")
}

func TestNoPartOfADisabledControlIsClicked(t *testing.T) {
	agent := h.Open(t, `<button disabled style="position:fixed;left:0;top:99px"><b>Buy</b></button><fieldset disabled><legend>Open</legend><button><i>Ship</i></button>
		<label>Gift <input type=checkbox></label></fieldset>`)
	for _, spot := range []h.P{{"target": "text=Buy"}, {"target": "text=Ship"}, {"target": "text=Gift"}, {"x": 15, "y": 109}} {
		spot["timeout"] = quickly
		agent.Fails(fault.Disabled, "click", spot)
	}
	agent.Text("click", h.P{"target": "text=Open"})
}

func TestAControlsOwnDrawingTakesItsClick(t *testing.T) {
	agent := h.Open(t, `<script>log = []</script><a href=# onclick="log.push('link')"><p><span style="pointer-events:none">Deep</span></p></a>
		<svg height=60><g><rect width=99 height=40 onclick="log.push('shape')"/><text y=25 pointer-events=none>Node</text></g></svg>
		<span style="position:relative"><input id=box type=checkbox style="opacity:0"><i onclick="box.checked = true" style="position:absolute;inset:0"></i></span>
		<iframe style="margin:70px;rotate:40deg" srcdoc="<button onclick=top.log.push('turned')>Turned</button>"></iframe>
		<div style="width:99px;height:99px;overflow:auto"><div id=map style="width:3000px;height:3000px" onclick="log.push(event.offsetX + ' ' + event.offsetY)"></div></div>`)
	for _, target := range []string{"text=Deep", "text=Node", "iframe >> text=Turned"} {
		agent.Text("click", h.P{"target": target})
	}
	agent.Text("click", h.P{"target": "#map", "x": 2500, "y": 2700})
	agent.Text("check", h.P{"target": "#box"})
	h.Equal(t, agent.Eval("log.join()"), "link,shape,turned,2500 2700")
}

func TestInputIsARealDevices(t *testing.T) {
	agent := h.Open(t, `<body style="margin:0"><canvas style="width:300px;height:200px"></canvas><input><script>log = [];
		onpointerdown = onpointerup = (event) => log.push(event.x + '/' + event.pressure);
		onkeydown = (event) => log.push(event.code + '/' + event.location);
		document.querySelector('canvas').addEventListener('wheel', (event) => { event.preventDefault(); log.push(event.deltaY) })</script>`)
	agent.Text("drag", h.P{"x": 10, "y": 10, "dx": 50})
	agent.Text("scroll", h.P{"target": "canvas", "direction": "up", "pixels": 120})
	for _, key := range []string{"Shift+a", "NumpadEnter", "ControlRight"} {
		agent.Text("press", h.P{"key": key})
	}
	h.Equal(t, agent.Eval("log.join(' ')"), "10/0.5 60/0 -120 ShiftLeft/1 KeyA/0 NumpadEnter/3 ControlRight/2")
	h.Contains(t, agent.CLI("fill", "input", "-5", "--timeout", "30s"), `"-5"`)
}

func TestTargetsMeanWhatTheOutlineShows(t *testing.T) {
	agent := h.Open(t, `<p aria-hidden=true><button>Send</button></p><button style="position:absolute;left:-999px">Send</button><button id=real>Send</button>
		<ul><li>Anna <button>Edit</button><li>Bert <button id=bert>Edit</button></ul><button>Save changes</button><a href=#>Home >> Shop</a>
		<script>onclick = ({target}) => document.title = target.id</script>`)
	clicked := func(target string) string {
		agent.Text("click", h.P{"target": target})
		return agent.Eval("document.title")
	}
	h.Equal(t, clicked("text=Send"), "real")
	agent.Fails(fault.Ambiguous, "click", h.P{"target": "text=Edit"}, `in "Anna Edit"`)
	h.Equal(t, clicked("li:last-child >> text=Edit"), "bert")
	h.Equal(t, clicked(h.Call(agent, api.Find, h.P{"role": "listitem"}).Matches[1].Ref+" >> button"), "bert")
	clicked("text=Home >> Shop")
	agent.Fails(fault.NotFound, "click", h.P{"target": "text=Save chnages", "timeout": quickly}, `the nearest: button "Save changes"`)
	agent.Fails(fault.InvalidParams, "download", h.P{"url": "text=Send"}, "names an element")
}

func TestARefEndsWhenItsElementIsReused(t *testing.T) {
	agent := h.Open(t, `<button onclick="names.unshift('new.md'); draw()">Add</button><div id=list></div>
		<p><button onclick="textContent = textContent === 'Follow' ? 'Unfollow' : 'Follow'">Follow</button><button onclick="textContent = 'Likes ' + ++likes">Likes 1</button></p>
		<script>names = ['old.md']; likes = 1;
		(draw = () => names.forEach((name, at) => (list.children[at] ?? list.appendChild(document.createElement('button'))).textContent = name))()</script>`)
	outline := agent.Text("snapshot", nil)
	for _, name := range []string{"Follow", "Likes 1", "Follow", "Likes 1", "Follow", "Add"} {
		agent.Text("click", h.P{"target": h.RefOf(t, outline, `button "`+name)})
	}
	old := h.RefOf(t, outline, `button "old.md`)
	h.Lacks(t, agent.Text("snapshot", nil), "["+old+"]")
	agent.Fails(fault.StaleRef, "click", h.P{"target": old}, `"old.md" became "new.md"`)
	h.Contains(t, agent.Text("click", h.P{"target": old, "recover": true}), `"old.md"`)
}

func TestSelectsOfEveryMake(t *testing.T) {
	agent := h.Open(t, `<select id=twice><option><optgroup label=Red><option value=r>Pinot</optgroup><optgroup label=White><option value=w>Pinot</optgroup></select>
		<input id=plain readonly onclick="menu.hidden = false"><ul id=menu hidden onclick="plain.value = event.target.textContent; hidden = true"><li>Oak<li>Elm</ul>
		<div id=tags role=combobox aria-controls=choices aria-expanded=false onclick="choices.hidden = false">Tags<div id=choices role=listbox hidden><a href=#bug>bug</a></div></div>
		<button id=long role=combobox aria-controls=pane aria-expanded=false onclick="pane.hidden = false; draw()">None</button>
		<div id=pane role=listbox hidden style="height:100px;overflow:auto" onscroll="draw()" onclick="long.textContent = event.target.textContent; hidden = true"><div id=rows style="height:2000px;position:relative"></div></div>
		<script>draw = () => { const first = Math.floor(pane.scrollTop / 20);
			rows.innerHTML = [0, 1, 2, 3, 4, 5].map((n) => '<div role=option style="position:absolute;top:' + (first + n) * 20 + 'px">Room ' + (first + n) + '</div>').join('') }</script>`)
	agent.Fails(fault.Ambiguous, "select", h.P{"target": "#twice", "option": "Pinot"}, `value "w" in "White"`)
	for target, option := range map[string]string{"#twice": "w", "#plain": "Elm", "#tags": "bug", "#long": "Room 60"} {
		agent.Text("select", h.P{"target": target, "option": option})
	}
	h.Equal(t, agent.Eval("[twice.value, plain.value, location.hash, long.textContent].join()"), "w,Elm,#bug,Room 60")
}

func TestAFormThatLosesOrRefusesSomethingIsNotSaved(t *testing.T) {
	agent := h.Open(t, `<form onsubmit="return !(saved = true)"><input id=count onblur="value = Math.min(value, 10)"><input id=name><input id=needed required>
		<input id=word type=password oninput="value = value.toLowerCase()"><button>Send</button><div onclick="saved = true">Store</div></form>
		<div><span>Oak</span><div><input role=combobox aria-label=Tree></div></div><script>saved = false</script>`)
	agent.Text("fill", h.P{"target": "#count", "text": "55"})
	agent.Fails(fault.NoEffect, "click", h.P{"target": "text=Store"}, "held back")
	agent.Fails(fault.NoEffect, "fill", h.P{"target": "#word", "text": "Hunter"})
	agent.Fails(fault.NoEffect, "form.fill", h.P{"fields": h.P{"#name": "Ada"}, "submit": "text=Send"}, "did not submit")
	h.Equal(t, agent.Eval("saved"), "false")
	h.Contains(t, agent.Text("form.read", nil), `value="Oak"`)
}
