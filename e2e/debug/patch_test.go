package debug

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	h "tabwire/e2e/harness"
)

const looks = `[document.body.innerHTML, document.adoptedStyleSheets.length]`

func patchStates(list api.PatchList) (states []string) {
	for _, each := range list.Patches {
		states = append(states, each.State)
	}
	return states
}

func TestEachKindOfPatchRollsBackToTheLetter(t *testing.T) {
	agent := h.Open(t, `<style>h1{transition:color 9s;top:1px!important}</style><h1 id=t class="a  b" style="margin:var(--m)"><i></i> Old <b>title</b></h1><a id=l href=/x>Link</a><p id=p></p>`)
	before := agent.Eval(looks)
	h.Equal(t, plain(agent, "patch.style", h.P{"target": "h1", "styles": h.P{"color": "red", "top": "5px", "margin-top": "3px !important"}}),
		`p1 style on heading "Old title": color: red; margin-top: 3px !important; top: 5px
  color: "rgb(0, 0, 0)" → "rgb(255, 0, 0)"
  margin-top: "0px" → "3px"
  top still computes to "1px"`)
	agent.CLI("patch", "style", "a", "display=block")
	agent.CLI("patch", "class", "h1", "c", "--remove", "a")
	agent.CLI("patch", "text", "h1", "<img src=x>")
	agent.CLI("patch", "text", "#p", "Filled")
	agent.CLI("patch", "attribute", "a", "href", "--remove")
	agent.CLI("patch", "attribute", "a", "data-x", "1")
	writeFile(t, agent.Machine.Dir, "fix.css", "a { left: 7px }\n.nope { top: 0 }")
	h.Contains(t, agent.CLI("patch", "css", "--file", "fix.css"), `".nope" matches nothing yet`)
	h.Equal(t, agent.Eval(`[t.className, t.innerText, t.children.length, p.innerText, l.outerHTML, getComputedStyle(l).left].join('|')`),
		`b c|<img src=x>|2|Filled|<a id="l" style="display: block;" data-x="1">Link</a>|7px`)
	h.Contains(t, agent.CLI("inspect", "rules", "a", "left"), "a at (patch p8):1:1")
	h.Equal(t, strings.Count(agent.CLI("patch"), "\n"), 7)
	h.Equal(t, strings.Count(agent.CLI("patch", "rollback", "--all"), "(rolled back)"), 8)
	h.Equal(t, agent.Eval(looks), before)
	h.Equal(t, agent.CLI("patch"), "no patches")
}

func TestPatchesRollBackInAnyOrderAndSpareThePagesOwnChanges(t *testing.T) {
	agent := h.Open(t, `<p id=p style="color:green">Text</p><ul id=u><li>Row</li></ul>`)
	style := func(name, value string) string {
		return h.Call(agent, api.PatchStyle, h.P{"target": "p", "styles": h.P{name: value}}).ID
	}
	rollBack := func(id string) string { return h.Call(agent, api.PatchRollback, h.P{"id": id}).Patches[0].State }
	first, second := style("color", "red"), style("color", "blue")
	h.Equal(t, patchStates(h.Call(agent, api.Patches, nil)), []string{api.PatchOverwritten, api.PatchActive})
	h.Equal(t, rollBack(first), api.PatchRolledBack)
	h.Equal(t, agent.Eval("p.style.color"), "blue")
	agent.Eval("p.style.top = '1px'")
	h.Equal(t, rollBack(second), api.PatchRolledBack)
	h.Equal(t, agent.Eval("p.style.cssText"), "color: green; top: 1px;")

	overwritten := style("color", "red")
	agent.Eval("p.style.color = 'pink'")
	h.Equal(t, rollBack(overwritten), api.PatchOverwritten)
	h.Equal(t, agent.Eval("p.style.color"), "pink")

	rendered := h.Call(agent, api.PatchText, h.P{"target": "li", "text": "Mine"}).ID
	agent.Eval("u.innerHTML = '<li>Theirs</li>'")
	h.Equal(t, rollBack(rendered), api.PatchDetached)
	h.Equal(t, agent.Eval("u.innerText"), "Theirs")

	navigated := style("color", "red")
	agent.Navigate(h.NewSite(t).Page(`<p id=p style="color:red">Next</p>`))
	h.Contains(t, agent.CLI("patch"), "gone: the page was left")
	h.Equal(t, rollBack(navigated), api.PatchNavigated)
	h.Equal(t, agent.Eval("p.style.color"), "red")
	agent.Text("back", nil)
	h.Equal(t, agent.Eval("p.style.color === 'red'"), "false")
	agent.Fails(fault.UnknownHandle, "patch.rollback", h.P{"id": navigated})
}

func TestPatchesEndWithTheirSessionUnlessCommitted(t *testing.T) {
	site, owner, guest := h.NewSite(t), h.Shared().Agent(t), h.Shared().Agent(t)
	const strict = "default-src 'none'; frame-src *; require-trusted-types-for 'script'"
	inner := h.OnHost("other.test", site.Page(`<h2>Inner</h2>`))
	tab := owner.Navigate(site.Page(`<p id=p>Text</p><iframe src="`+inner+`"></iframe>`, "Content-Security-Policy", strict)).Tab
	guest.Text("tabs.select", h.P{"tab": tab})
	owner.CLI("patch", "style", "p", "top=1px")
	guest.CLI("patch", "style", "p", "color=red")
	guest.CLI("patch", "css", "h2 { left: 3px }", "--beside", "h2")
	guest.CLI("highlight", "p")
	h.Contains(t, guest.CLI("patch", "commit", h.Call(guest, api.PatchText, h.P{"target": "p", "text": "Kept"}).ID), "(committed)")
	seen := func() string {
		return owner.Eval("[p.innerText, p.style.cssText, document.documentElement.children.length].join('|')") + "|" +
			h.Call(owner, api.InspectStyles, h.P{"target": "h2", "property": "left"}).Styles[0].Value
	}
	h.Equal(t, seen(), "Kept|top: 1px; color: red;|3|3px")
	h.Equal(t, len(h.Call(owner, api.Patches, nil).Patches), 1)
	guest.Text("session.end", nil)
	h.Equal(t, seen(), "Kept|top: 1px;|2|auto")
	h.Contains(t, owner.CLI("inspect", "styles", "p", "top"), "1px")
}

func TestBadPatchesLeaveThePageAsItWas(t *testing.T) {
	agent := h.Open(t, `<p>Text</p><input>`)
	before := agent.Eval(looks)
	for css, problem := range map[string]string{
		"p { color: red }\np { colr: red }": `line 2: Chrome does not take "colr: red"`,
		"p { width: 10 }":                   "width: 10",
		"p:nope { top: 0 }":                 "p:nope",
		"p { top: 0":                        "{ is never closed",
		"p { top: calc(0 }":                 "( is never closed",
		"p { top: 0 } }":                    "closes nothing",
		"p { content: 'x }":                 "' is never closed",
		"color: red":                        "color: red",
		"@import 'x.css'; p { top: 0 }":     "@import",
		"@media print { p { top: up } }":    "top: up",
		"/* nothing */":                     "no rule",
	} {
		h.Contains(t, agent.Fails(fault.InvalidParams, "patch.css", h.P{"css": css}), problem)
	}
	for _, styles := range []h.P{{"color": "red", "width": "wide"}, {"colour": "red"}, {"color": "red; top: 0"}, {"margin*": "0"}, {}} {
		agent.Fails(fault.InvalidParams, "patch.style", h.P{"target": "p", "styles": styles})
	}
	agent.Fails(fault.InvalidParams, "patch.attribute", h.P{"target": "p", "name": "a b"})
	agent.Fails(fault.InvalidParams, "patch.class", h.P{"target": "p"})
	agent.Fails(fault.WrongElement, "patch.text", h.P{"target": "input", "text": "x"})
	agent.Fails(fault.UnknownHandle, "patch.commit", h.P{"id": "p99"})
	agent.Fails(fault.InvalidParams, "patch.rollback", nil)
	h.Equal(t, agent.Eval(looks), before)
	h.Equal(t, agent.Text("patch", nil), "no patches")

	agent.Text("patch.css", h.P{"css": `@layer a, b; @font-face { font-family: x; src: local("x;}") } @keyframes k { from { top: 0 } 50% { top: 1px } }
		p { --x: 1; background: url(data:image/png;base64,AA==); &:hover, > b { top: 0 } @media (width > 1px) { color: blue } /* } */ }`})
	h.Equal(t, agent.Eval("getComputedStyle(document.querySelector('p')).color"), "rgb(0, 0, 255)")
}

func TestBaselinesSayWhatChanged(t *testing.T) {
	site, agent := h.NewSite(t), h.Shared().Agent(t)
	inner := h.OnHost("other.test", site.Page(`<em>Framed</em>`))
	agent.Navigate(site.Page(`<h1>Cart</h1><ul><li>Tea<li>Milk<li>Rice</ul><p id=note>Note</p><button>Pay</button><input type=password>
		<time></time><iframe src="` + inner + `"></iframe><script>document.querySelector('time').append(Math.random())</script>`))
	agent.CLI("baseline", "save", "--ignore", "time", "--property", "color")
	agent.CLI("baseline", "save", "list", "ul")
	agent.Text("reload", nil)
	h.Equal(t, agent.CLI("baseline", "diff"), "no changes")

	agent.Eval(`const $ = (s) => document.querySelector(s);
		$('ul').innerHTML = '<li>Milk<li>Rice<li>Tea<li><b>Salt</b>'; note.hidden = true; $('button').disabled = true; $('button').style.color = 'black';
		$('h1').style.color = 'red'; $('input').value = 'hunter2'`)
	agent.CLI("patch", "text", "em", "Reframed")
	h.Equal(t, plain(agent, "baseline.diff", nil), `1 added, 1 removed, 4 changed, 1 moved
removed p#note "Note" from body
changed h1 "Cart" style color: "rgb(0, 0, 0)" → "rgb(255, 0, 0)"
moved li "Tea" from place 1 to 3 in ul
added li "Salt" to ul
changed button "Pay" state: none → "disabled"
changed input "********" text: none → "********"
changed em "Reframed" text: "Framed" → "Reframed"`)
	scoped := h.Call(agent, api.BaselineDiff, h.P{"name": "list", "limit": 1})
	h.Equal(t, []int{scoped.Moved, scoped.Added, scoped.More}, []int{1, 1, 1})
	h.Equal(t, h.Call(agent, api.Inspect, h.P{"target": scoped.Changes[0].Ref}).Content, "Tea")

	h.Contains(t, agent.CLI("baseline"), `"default": `, "with color", `"list": 4 elements of "ul" in `+site.URL)
	h.Shared().Agent(t).Fails(fault.UnknownHandle, "baseline", h.P{"name": "list"})
	h.Equal(t, agent.CLI("baseline", "remove", "list"), "removed 1 baseline")
	agent.Fails(fault.UnknownHandle, "baseline.diff", h.P{"name": "list"})
	agent.Fails(fault.InvalidSelector, "baseline.save", h.P{"ignore": "[="})
	agent.Fails(fault.InvalidParams, "baseline.save", h.P{"ignore": "e1"})
	agent.Fails(fault.InvalidParams, "baseline.save", h.P{"property": "colour"})
	agent.Eval(`document.body.innerHTML = '<i></i>'.repeat(20000)`)
	agent.Fails(fault.TooLarge, "baseline.save", nil)
	h.Equal(t, len(h.Call(agent, api.Baselines, nil).Baselines), 1)
}

func TestAReactAppIsInspectedAndGoesOnWorkingUnderPatches(t *testing.T) {
	site, agent := h.NewSite(t), h.Shared().Agent(t)
	esbuild := exec.Command(filepath.Join(h.Root(), "node_modules/.bin/esbuild"), "counter.jsx", "--bundle", "--minify", "--jsx=automatic", "--sourcemap=inline", "--sources-content=false")
	bundle, err := esbuild.Output()
	h.Check(t, err)
	site.Serve("/bundle.js", "text/javascript", string(bundle))
	agent.Navigate(site.Page(`<main></main><script src=bundle.js></script>`))
	h.Contains(t, plain(agent, "inspect.listeners", h.P{"target": "button", "type": "click"}),
		`click react on button "Count: 0" at counter.jsx:7:`, "click on main at")

	agent.Text("patch.text", h.P{"target": "button", "text": "Total: "})
	agent.Text("patch.class", h.P{"target": "button", "add": "wide"})
	agent.Text("click", h.P{"target": "button"})
	agent.Until(`document.body.innerText === 'Total: 1'`)
	h.Equal(t, patchStates(h.Call(agent, api.PatchRollback, h.P{"all": true})), []string{api.PatchRolledBack, api.PatchOverwritten})
	agent.Text("click", h.P{"target": "button"})
	agent.Until(`document.querySelector('main').innerHTML === '<button type="button" class="used">Count: 2</button>'`)
}
