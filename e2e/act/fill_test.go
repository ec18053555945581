package act

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	h "tabwire/e2e/harness"
)

const awkwardText = `a.b@example.test é ñ 日本語 😀👩‍👩‍👧 "q" <b> \ {1} ~_-+`

func TestTextMakesAnExactRoundTrip(t *testing.T) {
	agent := h.Open(t, `<input id=a value=old><textarea id=b></textarea><input id=c type=email>`+recorder("input"))
	h.Equal(t, *h.Call(agent, api.Fill, h.P{"target": "#a", "text": awkwardText}).Value, awkwardText)
	h.Equal(t, agent.Eval(`log.join()`), "input:a")
	h.Equal(t, *h.Call(agent, api.TypeText, h.P{"target": "#b", "text": awkwardText + "\nnext"}).Value, awkwardText+"\nnext")
	agent.Text("fill", h.P{"target": "#c", "text": "a.b"})
	agent.Text("focus", h.P{"target": "#a"})
	agent.Text("type", h.P{"target": "#c", "text": "@example.test"})
	h.Equal(t, []string{agent.Eval(`a.value`), agent.Eval(`b.value`), agent.Eval(`c.value`)}, []string{awkwardText, awkwardText + "\nnext", "a.b@example.test"})
	agent.Text("fill", h.P{"target": "#a", "text": ""})
	h.Equal(t, agent.Eval(`a.value`), "")
}

func TestTypePressesKeysAtThePaceAsked(t *testing.T) {
	agent := h.Open(t, `<input id=a autofocus><script>keys = []; a.onkeydown = e => keys.push({key: e.key, code: e.code, shift: e.shiftKey, at: performance.now()})</script>`)
	agent.Text("type", h.P{"target": "#a", "text": "aB.", "delay": "40ms", "jitter": "20ms"})
	h.Equal(t, agent.Eval(`keys.map(k => [k.key, k.code, k.shift].join()).join(' ')`), "a,KeyA,false B,KeyB,true .,Period,false")
	h.Equal(t, agent.Eval(`keys[2].at - keys[0].at >= 79`), "true")
	h.Contains(t, agent.Text("type", h.P{"text": "z"}), `= "aB.z"`)
}

func TestResultGivesWhatTheFieldReallyHolds(t *testing.T) {
	agent := h.Open(t, `<input id=digits oninput="this.value = this.value.replace(/\D/g, '')"><input id=short maxlength=3>
		<input id=never onbeforeinput="event.preventDefault()"><input id=fixed readonly><button id=button></button>`)
	for target, want := range map[string]string{"#digits": "12", "#short": "a1b", "#never": ""} {
		agent.Fails(fault.NoEffect, "fill", h.P{"target": target, "text": "a1b2"}, `holds "`+want+`"`)
	}
	agent.Fails(fault.NoEffect, "type", h.P{"target": "#digits", "text": "x3"}, `holds "123"`)
	agent.Fails(fault.NoEffect, "fill", h.P{"target": "#never", "text": "x", "submit": true})
	agent.Fails(fault.Disabled, "fill", h.P{"target": "#fixed", "text": "x", "timeout": "500ms"})
	agent.Fails(fault.WrongElement, "fill", h.P{"target": "#button", "text": "x"})
}

func TestSecretsAreNotEchoed(t *testing.T) {
	agent := h.Open(t, `<input id=a type=password><input id=b autocomplete=one-time-code><input id=c autocomplete=cc-number maxlength=4>`)
	for _, target := range []string{"#a", "#b", "#c"} {
		for _, op := range []string{"fill", "type"} {
			reply := agent.Try(api.FormatJSON, op, h.P{"target": target, "text": "hunter2", "diff": true})
			told := fmt.Sprint(string(reply.Result), reply.Error)
			h.Contains(t, told, "****")
			h.Lacks(t, told, "hunt")
		}
		h.Lacks(t, agent.Text("press", h.P{"target": target, "key": "q"}), " q")
	}
	cut := agent.Try(api.FormatText, "form.fill", h.P{"fields": h.P{"#c": "hunter2"}})
	h.Equal(t, cut.Error.Code, fault.NoEffect)
	h.Lacks(t, cut.Text+cut.Error.Message, "hunt")
	h.Equal(t, agent.Eval(`a.value`), "hunter2hunter2q")
}

func TestFillFieldsThatHaveNoText(t *testing.T) {
	agent := h.Open(t, `<input id=day type=date onchange="changed = true"><input id=level type=range><input id=n type=number>`)
	agent.Text("fill", h.P{"target": "#day", "text": "2026-12-31"})
	agent.Text("fill", h.P{"target": "#level", "text": 70})
	agent.Text("fill", h.P{"target": "#n", "text": -1.5})
	agent.Fails(fault.InvalidParams, "fill", h.P{"target": "#day", "text": "31/12/2026"})
	h.Equal(t, agent.Eval(`[day.value, changed, level.value, n.value].join()`), "2026-12-31,true,70,-1.5")
}

func TestEditorFedOnlyByBeforeInput(t *testing.T) {
	const text = "first line\nsecond é 😀\nthird"
	for name, insert := range map[string]string{
		"keeps breaks": "e.data", "drops breaks": `e.data.replaceAll('\n', '')`,
		// The first try loses text, which must not count against the second.
		"stops at a break": `e.data.split('\n')[0]`,
	} {
		t.Run(name, func(t *testing.T) {
			agent := h.Open(t, `<div id=editor contenteditable style="min-height:2em"></div><script>
				model = 'old\ntext';
				const draw = () => {
					editor.replaceChildren(...model.split('\n').map(line => Object.assign(document.createElement('p'), {textContent: line})));
					getSelection().selectAllChildren(editor); getSelection().collapseToEnd() };
				editor.addEventListener('beforeinput', e => {
					e.preventDefault();
					if (!getSelection().isCollapsed) model = '';
					else if (e.inputType.startsWith('delete')) model = model.slice(0, -1);
					if (e.inputType === 'insertText') model += `+insert+`;
					if (/Paragraph|LineBreak/.test(e.inputType)) model += '\n';
					draw() });
				draw()</script>`)
			result := h.Call(agent, api.Fill, h.P{"target": "#editor", "text": text})
			h.Equal(t, [3]any{agent.Eval(`model`), *result.Value, result.Differs}, [3]any{text, text, false})
		})
	}
}

func TestPressAndHeldKeys(t *testing.T) {
	agent := h.Open(t, `<form onsubmit="event.preventDefault(); sent = a.value"><input id=a value=hello></form><input id=b>`)
	agent.Text("press", h.P{"target": "#a", "key": "Backspace", "count": 2})
	agent.Text("key.down", h.P{"key": "Shift"})
	agent.Text("press", h.P{"key": "p"})
	agent.Text("key.up", h.P{"key": "Shift"})
	agent.Text("press", h.P{"key": "+"})
	h.Contains(t, agent.Text("press", h.P{"key": "enter"}), "pressed enter on textbox")
	h.Equal(t, agent.Eval(`sent`), "helP+")
	agent.Text("press", h.P{"key": "ControlOrMeta+A"})
	agent.Text("press", h.P{"key": "Delete"})
	agent.Text("press", h.P{"key": "Tab"})
	h.Equal(t, agent.Eval(`[a.value, document.activeElement.id]`), `["","b"]`)
	h.Contains(t, agent.Fails(fault.UnknownKey, "press", h.P{"key": "Control+Entr"}), "Entr")
}

func TestClipboard(t *testing.T) {
	agent := h.Open(t, `<textarea id=a></textarea>`)
	agent.Text("clipboard.write", h.P{"text": "two\nlines 😀"})
	agent.Text("press", h.P{"target": "#a", "key": "ControlOrMeta+v"})
	h.Equal(t, agent.Eval(`a.value`), "two\nlines 😀")
	agent.Text("fill", h.P{"target": "#a", "text": "copied"})
	agent.Text("press", h.P{"key": "ControlOrMeta+a"})
	agent.Text("press", h.P{"key": "ControlOrMeta+c"})
	h.Equal(t, agent.Text("clipboard.read", nil), "copied")
}

func TestNativeSelect(t *testing.T) {
	agent := h.Open(t, `<select id=a><option>Female<option disabled>Other<option value=m>Male</select>
		<select id=many multiple><option>A<option selected>B<option>C</select><select id=unseen hidden><option>X<option>Y</select>
		<script>changes = []; onchange = e => changes.push(e.target.value + e.isTrusted)</script>`)
	h.Contains(t, agent.Text("select", h.P{"target": "#a", "option": "male"}), `= "Male"`)
	agent.Text("select", h.P{"target": "#a", "option": "Female"})
	agent.Text("select", h.P{"target": "#a", "option": "Female"})
	h.Equal(t, agent.Eval(`changes.join()`), "mtrue,Femaletrue")
	h.Contains(t, agent.Text("select", h.P{"target": "#many", "option": []string{"A", "C"}}), `= "A, C"`)
	agent.Text("select", h.P{"target": "#unseen", "option": "Y"})
	h.Equal(t, agent.Eval(`[[...many.selectedOptions].map(o => o.text), unseen.value]`), `[["A","C"],"Y"]`)
	h.Contains(t, agent.Fails(fault.OptionNotFound, "select", h.P{"target": "#a", "option": "ale"}), `"Female", "Other", "Male"`)
	agent.Fails(fault.InvalidParams, "select", h.P{"target": "#a", "option": []string{"Male", "Female"}})
}

func TestComboboxThatRendersOptionsOnlyWhenOpen(t *testing.T) {
	agent := h.Open(t, `<ul role=listbox aria-label=Decoy><li role=option onclick="picked = 'decoy'">Pear</ul>
		<div id=fruit role=combobox tabindex=0 aria-label=Fruit aria-expanded=false>Choose</div><script>
		const close = () => { window.list?.remove(); fruit.ariaExpanded = false };
		fruit.onkeydown = e => e.key === 'Escape' && close();
		fruit.onclick = () => setTimeout(() => {
			fruit.ariaExpanded = true;
			document.body.insertAdjacentHTML('beforeend', '<ul id=list role=listbox><li role=option>Apple<li role=option>Pear</ul>');
			list.onclick = e => { fruit.textContent = picked = e.target.textContent; close() } }, 50)</script>`)
	h.Contains(t, agent.Text("select", h.P{"target": "label=Fruit", "option": "Pear"}), `= "Pear"`)
	h.Equal(t, agent.Eval(`picked`), "Pear")
	h.Contains(t, agent.Fails(fault.OptionNotFound, "select", h.P{"target": "#fruit", "option": "Plum"}), `"Apple", "Pear"`)
	h.Equal(t, agent.Eval(`fruit.ariaExpanded`), "false")
}

func TestSelectWaitsForOptionsFromASlowServer(t *testing.T) {
	// The delay is what is tested: a list that has other options is given up after a second, and a page cannot see that moment.
	const delay = 2 * time.Second
	site, agent := h.NewSite(t), h.Shared().Agent(t)
	site.HandleFunc("/cities", func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-time.After(delay):
			fmt.Fprint(w, `<li role=option>Lima<li role=option>Oslo`)
		case <-r.Context().Done():
		}
	})
	agent.Navigate(site.Page(`<button id=city role=combobox aria-controls=list aria-expanded=false>Choose</button><ul id=list role=listbox hidden></ul><script>
		const show = (open) => { city.ariaExpanded = open; list.hidden = !open };
		city.onclick = async () => { show(true); list.innerHTML = await (await fetch('/cities')).text() };
		list.onclick = e => { city.textContent = e.target.textContent; show(false) }</script>`))
	h.Contains(t, agent.Text("select", h.P{"target": "#city", "option": "Oslo", "timeout": h.Timeout.String()}), `= "Oslo"`)
	h.Equal(t, agent.Eval(`city.textContent`), "Oslo")
}

func TestWholeFormInOneCall(t *testing.T) {
	site := h.NewSite(t)
	site.Serve("/save", "text/plain", "Saved as #7")
	agent := h.Shared().Agent(t)
	controls := agent.Navigate(site.Page(`<form><label>Name <input name=who></label><label>Size <select name=size><option>S<option>L</select></label>
		<label>Agree <input type=checkbox name=agree></label><input aria-label=Code name=code onbeforeinput="return false"><button>Send</button></form><p role=status id=out></p>
		<script>document.forms[0].onsubmit = async e => { e.preventDefault(); sent = [...new FormData(e.target)].join(' ');
			out.textContent = await (await fetch('/save')).text() }</script>`)).Controls

	reply := agent.Try(api.FormatText, "form.fill", h.P{"fields": api.Pairs{{Key: "label=Name", Value: "Bo"}, {Key: "label=Size", Value: "XL"}}, "submit": "text=Send"})
	h.Equal(t, [2]any{reply.Error.Code, reply.Text}, [2]any{fault.OptionNotFound, "filled 1 field"})
	h.Contains(t, reply.Error.Message, "field 2 (label=Size)")
	agent.Fails(fault.NoEffect, "form.fill", h.P{"fields": h.P{"label=Code": "1"}, "submit": "text=Send"})
	h.Equal(t, agent.Eval(`window.sent`), "null")

	result := agent.Text("form.fill", h.P{
		"fields": h.P{h.RefOf(t, controls, `"Name"`): "Ann", "label=Size": "L", "label=Agree": true}, "submit": h.RefOf(t, controls, `"Send"`),
	})
	h.Contains(t, result, "filled 3 fields", `clicked button "Send"`, "Saved as #7")
	h.Equal(t, agent.Eval(`sent`), "who,Ann size,L agree,on code,")
	h.Contains(t, agent.CLI("form", "fill", "label=Name=a=b", "[name=size]=S", "--submit", "text=Send", "--expect", "Saved"), "filled 2 fields")
	h.Equal(t, strings.Fields(agent.Eval(`sent`))[:2], []string{"who,a=b", "size,S"})
}
