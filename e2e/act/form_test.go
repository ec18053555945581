package act

import (
	"net/http"
	"strings"
	"testing"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	h "tabwire/e2e/harness"
)

// The texts of neighbouring fields are sent together. Whatever the page does between them, none may land in another's field.
func TestEachTextOfAFormReachesOnlyItsOwnField(t *testing.T) {
	const fields = `<input id=a value=old><input id=b><input id=c value=old><input id=d><input id=e><input id=other>
		<script>seen = []; document.addEventListener('input', (event) => seen.push(event.isTrusted && event.target.id + event.data), true)</script>`
	values := h.P{"fields": h.P{"#a": "1", "#b": "2", "#c": "3", "#d": "3", "#e": "5"}}
	const state = `[...document.querySelectorAll('input'), ...frames[0]?.document.querySelectorAll('input') ?? []].map((input) => input.value).join('|').replace(/\|*$/, '')`
	for name, script := range map[string]string{
		"nothing":                  ``,
		"moves the focus":          `a.oninput = () => other.focus()`,
		"moves it into a frame":    `document.write('<iframe srcdoc="<input>"></iframe>'); a.oninput = (event) => { event.stopPropagation(); frames[0].document.querySelector('input').focus() }`,
		"keeps the event":          `b.oninput = (event) => event.stopPropagation()`,
		"keeps it, and blurs":      `b.oninput = (event) => { event.stopPropagation(); b.blur() }`,
		"disables the next field":  `b.oninput = () => { c.disabled = true; setTimeout(() => c.disabled = false, 30) }`,
		"replaces the next field":  `a.oninput = () => b.replaceWith(b.cloneNode())`,
		"shows a field only later": `c.hidden = true; b.oninput = () => setTimeout(() => c.hidden = false, 30)`,
	} {
		t.Run(name, func(t *testing.T) {
			agent := h.Open(t, fields+"<script>"+script+"</script>")
			h.Equal(t, len(h.Call(agent, api.FormFill, values).Fields), 5)
			h.Equal(t, agent.Eval(state), "1|2|3|3|5")
			h.Equal(t, agent.Eval("seen.join()"), "a1,b2,c3,d3,e5")
		})
	}
	t.Run("rejects a text", func(t *testing.T) {
		agent := h.Open(t, fields+`<script>b.onbeforeinput = (event) => event.preventDefault()</script>`)
		agent.Fails(fault.NoEffect, "form.fill", values, `holds ""`)
		h.Equal(t, agent.Eval(state), "1||3|3|5")
	})
	t.Run("opens a dialog", func(t *testing.T) {
		agent := h.Open(t, fields+`<script>b.oninput = () => alert('Wait')</script>`)
		agent.Fails(fault.DialogOpen, "form.fill", values)
		agent.Text("dialog.accept", nil)
		agent.Text("fill", h.P{"target": "#other", "text": "3"})
		h.Equal(t, agent.Eval("other.value"), "3")
	})
	t.Run("covers the rest", func(t *testing.T) {
		agent := h.Open(t, fields+`<dialog id=sheet><input id=inside></dialog><script>b.oninput = () => sheet.showModal()</script>`)
		h.Contains(t, agent.Fails(fault.Covered, "form.fill", h.P{"fields": values["fields"], "timeout": "4s"}), "field 3")
		h.Equal(t, agent.Eval(state), "1|2|old")
	})
}

// Selects and checkboxes go with the texts, as keys. No key may work anything but its own field.
func TestEachKeyOfAFormReachesOnlyItsOwnField(t *testing.T) {
	const fields = `<form id=f><input id=a><select id=b><option>x<option>y<option>z</select><input id=c type=checkbox>
		<input id=d type=radio name=r><input id=e><input id=g type=checkbox checked><button id=other type=button onclick="seen.push('other')">Other</button></form>
		<script>seen = []; document.addEventListener('input', (event) => seen.push(event.isTrusted ? event.target.id : 'untrusted'), true)</script>`
	values := h.P{"fields": h.P{"#a": "1", "#b": "z", "#c": true, "#d": true, "#e": "5", "#g": false}}
	const state = `[a.value, b.value, c.checked, d.checked, e.value, g.checked].join()`
	for name, script := range map[string]string{
		"nothing":                     ``,
		"focuses a button":            `b.onchange = () => { c.onfocus = () => { c.onfocus = null; other.focus() } }`,
		"focuses a text field":        `c.onchange = (event) => { event.stopPropagation(); a.focus() }`,
		"cancels the space":           `c.onkeyup = c.onkeydown = (event) => event.preventDefault()`,
		"adds an option":              `a.oninput = () => b.prepend(new Option('w'))`,
		"moves the option to the top": `a.oninput = () => b.prepend(b.options[2].cloneNode(true)) ?? b.options[3].remove()`,
		"disables the checkbox":       `b.onchange = () => { c.disabled = true; setTimeout(() => c.disabled = false, 30) }`,
		"reads the form":              `f.oninput = () => new FormData(f)`,
	} {
		t.Run(name, func(t *testing.T) {
			agent := h.Open(t, fields+"<script>"+script+"</script>")
			var actions []string
			for _, field := range h.Call(agent, api.FormFill, values).Fields {
				h.Equal(t, field.Differs, false)
				actions = append(actions, field.Action)
			}
			h.Equal(t, strings.Join(actions, ","), "filled,selected in,checked,checked,filled,unchecked")
			h.Equal(t, agent.Eval(state), "1,z,true,true,5,false")
			h.Equal(t, agent.Eval("seen.join()"), "a,b,c,d,e,g")
		})
	}
	for name, script := range map[string]string{
		"cancels the arrow":       `b.onkeydown = (event) => event.preventDefault()`,
		"ticks the box by itself": `b.onchange = () => c.checked = true`,
		"ticks it a moment later": `c.onclick = (event) => { event.preventDefault(); setTimeout(() => c.checked = true) }`,
	} {
		t.Run(name, func(t *testing.T) {
			agent := h.Open(t, fields+"<script>"+script+"</script>")
			agent.Text("form.fill", values)
			h.Equal(t, agent.Eval(state), "1,z,true,true,5,false")
		})
	}
	t.Run("refuses the tick", func(t *testing.T) {
		agent := h.Open(t, fields+`<script>c.onclick = (event) => event.preventDefault()</script>`)
		h.Contains(t, agent.Fails(fault.NoEffect, "form.fill", values), "field 3")
		h.Equal(t, agent.Eval(state), "1,z,false,false,,true")
	})
	t.Run("resets the select", func(t *testing.T) {
		agent := h.Open(t, fields+`<script>e.oninput = () => b.value = 'x'</script>`)
		agent.Fails(fault.NoEffect, "form.fill", values, `holds "x"`)
	})
	t.Run("opens a dialog", func(t *testing.T) {
		agent := h.Open(t, fields+`<script>b.onchange = () => alert('Wait')</script>`)
		agent.Fails(fault.DialogOpen, "form.fill", values)
		agent.Text("dialog.accept", nil)
		agent.Text("press", h.P{"target": "#other", "key": "Space"})
		h.Equal(t, agent.Eval("seen.filter((id) => id === 'other').length"), "1")
	})
	t.Run("submits at the last field", func(t *testing.T) {
		agent := h.Open(t, fields+`<script>g.onchange = () => { e.name = 'e'; f.requestSubmit() }</script>`)
		h.Equal(t, len(h.Call(agent, api.FormFill, values).Fields), 6)
		agent.Until(`location.search === '?r=on&e=5'`)
	})
	t.Run("loads another page for the rest", func(t *testing.T) {
		// A page that is gone before it can say how far the run got is outcome_unknown, so the next waits until this one is idle.
		site, agent, idle := h.NewSite(t), h.Shared().Agent(t), make(chan struct{})
		next := site.Page(fields) + "?next"
		site.HandleFunc("/idle", func(http.ResponseWriter, *http.Request) { close(idle) })
		site.HandleFunc("/next", func(w http.ResponseWriter, r *http.Request) {
			select {
			case <-idle:
				http.Redirect(w, r, next, http.StatusFound)
			case <-r.Context().Done():
			}
		})
		agent.Navigate(site.Page(fields + `<script>b.onchange = () => { location = '/next'; scheduler.postTask(() => fetch('/idle'), {priority: 'background'}) }</script>`))
		agent.Text("form.fill", values)
		h.Equal(t, agent.Eval(`location.search + `+state), "?next,x,true,true,5,false")
	})
}
