package look_test

import (
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	h "tabwire/e2e/harness"
)

func TestOutlineOfTheForm(t *testing.T) {
	agent := visit(t, "/form.html")
	h.Equal(t, withoutRefs(outline(agent, nil)), `heading "Sign up" h1
form [e]
  textbox "First name" [e]
  textbox "Last name" [e]
  textbox "Email" [e] required
  textbox "Phone" [e]
  textbox "Company" [e]
  textbox "Street" [e]
  textbox "City" [e]
  textbox "Postcode" [e]
  textbox "Website" [e]
  textbox "Notes" [e]
  combobox "Country" [e] value="Choose" options="Choose","Canada","Germany","Japan"
  checkbox "Accept terms" [e]
  button "Submit" [e]`)
	h.Contains(t, agent.CLI("snapshot"), `page "Sign up" http://`, `button "Submit" [e`)
}

func TestRolesAndNamesAgreeWithChrome(t *testing.T) {
	agent := visit(t, "/roles.html")
	// Chrome lists the options of a closed select, which are not drawn, and names a summary's role its own way.
	agent.Eval(`document.querySelectorAll('optgroup').forEach((group) => group.remove())`)
	chromeRoles := map[string]string{"image": "img", "DisclosureTriangle": "button"}
	chrome := map[string][]string{}
	tree := h.Call(agent, api.Snapshot, P{"accessibility": true, "budget": "deep"})
	for _, match := range regexp.MustCompile(`(?m)^ *(\w+)(?: ("(?:[^"\\]|\\.)*"))?`).FindAllStringSubmatch(tree.Outline, -1) {
		role := match[1]
		if mapped := chromeRoles[role]; mapped != "" {
			role = mapped
		}
		name, _ := strconv.Unquote(match[2])
		// Chrome counts an icon with no name as an image, which tells an agent nothing.
		if role != "img" || name != "" {
			chrome[role] = append(chrome[role], api.OneLine(name))
		}
	}
	for role := range strings.FieldsSeq(`alert article banner blockquote button cell checkbox columnheader combobox complementary
		contentinfo dialog form group heading img link list listbox listitem main menu menuitem menuitemcheckbox meter navigation option
		paragraph progressbar radio region rowheader search searchbox slider spinbutton status switch tab table tablist tabpanel textbox tree treeitem`) {
		var ours []string
		for _, match := range h.Call(agent, api.Find, P{"role": role, "limit": 200}).Matches {
			ours = append(ours, match.Name)
		}
		if got, want := fmt.Sprintf("%q", ours), fmt.Sprintf("%q", chrome[role]); got != want {
			t.Errorf("%s:\n  ours %s\nChrome %s", role, got, want)
		}
	}
}

func TestStatesValuesAndWhatIsHidden(t *testing.T) {
	shown := withoutRefs(outline(visit(t, "/roles.html"), nil))
	h.Contains(t, shown, `link "Alpha" [e] current`, `heading "Declared heading" h3`, `"Plain bold text, with"`,
		`button "Bold" [e] pressed`, `button "Menu" [e] collapsed`, `button "Undo" [e] disabled`, `textbox "Wrapped" [e] value="Ada"`,
		`textbox "Only a hint" [e] readonly`, `radio "Small" [e] checked disabled`, `textbox "Story" [e] invalid value="Once"`,
		`progressbar "Upload" [e] value="3"`, `checkbox "All" [e] mixed`, `checkbox "Styled box" [e] checked`, `tab "List" [e] selected`,
		`textbox "Message" [e] value="Hello"`, `button "Seen again" [e]`, `button "In contents" [e]`, `treeitem "main.go" [e]`)
	h.Lacks(t, shown, "secretly", "Folded away", "Inside details", "Unseen")
}

func TestClickableElementsWithNoRole(t *testing.T) {
	agent := h.Open(t, `<div id="app"><div style="cursor:pointer">Hand <b>cursor</b></div><div onclick="">Attribute</div><div id="l">Listener</div>
		<div id="p">Property</div><div tabindex="0">Tab stop</div><div draggable="true">Drag</div><div id="late">Late</div><button>Real</button>
		<div style="height:20px;overflow:auto"><p style="height:99px">Long</p></div><div style="height:0;overflow:hidden">Shut</div></div>
		<script>for (const el of [l, app]) el.addEventListener('click', () => {}); p.onclick = () => {}</script>`)
	h.Equal(t, withoutRefs(outline(agent, nil)), `clickable "Hand cursor" [e]
clickable "Attribute" [e]
clickable "Listener" [e]
clickable "Property" [e]
clickable "Tab stop" [e]
clickable "Drag" [e] draggable
"Late"
button "Real" [e]
scrollable [e]
  "Long"`)
	agent.Eval(`late.addEventListener('pointerdown', () => {})`)
	h.Contains(t, outline(agent, nil), `clickable "Late"`)
}

func framesURL(site *h.Site, origins ...string) string {
	return site.URL + "/look/frames.html?next=" + strings.Join(origins, "&next=")
}

func TestFramesAreShownInPlace(t *testing.T) {
	site, otherPort := h.NewSite(t), h.NewSite(t)
	agent := h.Shared().Agent(t)
	agent.Navigate(framesURL(site, h.OnHost("other.test", site.URL), otherPort.URL))
	shown := outline(agent, nil)
	h.Equal(t, withoutRefs(shown), `"Text 0"
button "Button 0" [e]
clickable "Div 0" [e]
iframe "Frame 1" [e]
  "Text 1"
  button "Button 1" [e]
  clickable "Div 1" [e]
  iframe "Frame 2" [e]
    "Text 2"
    button "Button 2" [e]
    clickable "Div 2" [e]
    "After 2"
  "After 1"
"After 0"`)
	for _, label := range []string{"Button 1", "Div 1", "Button 2", "Div 2"} {
		agent.Text("click", P{"target": h.RefOf(t, shown, label)})
		h.Contains(t, outline(agent, nil), label+" hit")
	}
	inner := outline(agent, P{"target": h.RefOf(t, shown, "Frame 2")})
	h.Contains(t, inner, "Text 2")
	h.Lacks(t, inner, "Text 1")
	h.Lacks(t, outline(agent, P{"depth": 2}), "Text 2")
	h.Contains(t, outline(agent, P{"accessibility": true}), `button "Button 2 hit"`)
	h.Equal(t, h.Call(agent, api.Find, P{"role": "button"}).Total, 3)
	h.Contains(t, h.Call(agent, api.Find, P{"role": "button", "nth": -1}).Matches[0].Name, "Button 2")
	h.Contains(t, agent.Text("read", P{"format": "text"}), "Div 0\nText 1\n", "After 2\nAfter 1\nAfter 0")
	h.Contains(t, agent.Text("read", nil), "Text 2")
}

func TestListenersInFramesOfTheSameOrigin(t *testing.T) {
	site, agent := h.NewSite(t), h.Shared().Agent(t)
	agent.Navigate(framesURL(site, site.URL, site.URL))
	h.Contains(t, outline(agent, nil), `clickable "Div 0"`, `clickable "Div 1"`, `button "Button 1"`, `clickable "Div 2"`, `button "Button 2"`)
}

func TestAForbiddenFrameShowsNothing(t *testing.T) {
	// A site that is merely not allowed still loads as a frame.
	site, agent := h.NewSite(t), h.Shared().Join(t, api.InviteParams{TokenTerms: api.TokenTerms{Site: []string{"open.test"}}}).Agent(t)
	closed := h.OnHost("closed.test", site.Page(`<button>Secret</button>`))
	agent.Navigate(h.OnHost("open.test", site.Page(`<iframe title="Closed" src="`+closed+`"></iframe><p>After</p>`)))
	h.Equal(t, withoutRefs(outline(agent, nil)), "iframe \"Closed\" [e] forbidden\n\"After\"")
	h.Contains(t, outline(agent, P{"accessibility": true}), "  forbidden\n")
	h.Equal(t, content(agent, P{"format": "text"}), "(forbidden frame)\nAfter")
	agent.Fails(fault.URLForbidden, "snapshot", P{"target": "iframe"})
}

func TestAFrameThatHangsDoesNotCostThePage(t *testing.T) {
	t.Parallel()
	site, agent, looping := h.NewSite(t), h.NewStack(t, h.Options{}).Agent(t), make(chan struct{})
	site.HandleFunc("/looping", func(http.ResponseWriter, *http.Request) { close(looping) })
	frame := site.Page(`<script>onmessage = () => { const r = new XMLHttpRequest(); r.open('GET', '/looping', false); r.send(); for (;;); }</script>`)
	agent.Navigate(site.Page(`<iframe src="` + h.OnHost("hung.test", frame) + `"></iframe><button>After</button>`))
	agent.Eval(`frames[0].postMessage('', '*')`)
	<-looping
	h.Equal(t, withoutRefs(outline(agent, nil)), "iframe [e] unresponsive\nbutton \"After\" [e]")
	reply := agent.Try(api.FormatText, "find", P{"role": "button"})
	h.Contains(t, reply.Text+strings.Join(reply.Notes, ""), `button "After"`, "a frame did not answer")
}

func TestEveryRefInAShadowRootWorks(t *testing.T) {
	agent := visit(t, "/look/shadow.html")
	shown := outline(agent, nil)
	h.Equal(t, withoutRefs(shown), "textbox \"Deep field\" [e]\n\"Closed text\"\nbutton \"Slotted caption\" [e]")
	agent.Text("fill", P{"target": h.RefOf(t, shown, "Deep field"), "text": "hello"})
	h.Contains(t, outline(agent, nil), "typed hello")
	agent.Text("click", P{"target": h.RefOf(t, shown, "Slotted caption")})
	h.Contains(t, agent.Text("read", P{"format": "text"}), "Closed text\nSlotted caption\nclosed button clicked")
	h.Contains(t, agent.Text("read", P{"format": "html"}), `<template shadowrootmode="closed"><p>Closed text</p>`)
	for _, target := range []string{"#deep", "outer-box input", "outer-box >>> #deep", "label=deep field"} {
		h.Contains(t, outline(agent, P{"target": target}), "Deep field")
	}
}

func TestARefStaysWithItsElement(t *testing.T) {
	const page = `<button onclick="document.title = 'original'">Go</button>`
	agent := h.Open(t, page)
	ref := h.RefOf(t, outline(agent, nil), "Go")
	agent.Eval(`document.body.insertAdjacentHTML('afterbegin', '<button>Go</button>')`)
	if shown := outline(agent, nil); h.RefOf(t, shown, "Go") == ref || !strings.HasSuffix(shown, "["+ref+"]") {
		t.Fatalf("%s should still be the second button:\n%s", ref, shown)
	}
	agent.Text("click", P{"target": ref})
	h.Equal(t, agent.Eval("document.title"), "original")

	agent.Eval(`document.body.innerHTML = '<button>Go</button>'`)
	agent.Fails(fault.StaleRef, "snapshot", P{"target": ref})
	h.Contains(t, outline(agent, P{"target": ref, "recover": true}), `button "Go"`)
	agent.Navigate(h.NewSite(t).Page(page))
	h.Lacks(t, outline(agent, nil), "["+ref+"]")
	agent.Fails(fault.StaleRef, "click", P{"target": ref})
}

func TestAHostilePageCannotBreakOrForge(t *testing.T) {
	agent := visit(t, "/look/hostile.html")
	shown := agent.Text("snapshot", nil)
	h.Contains(t, shown, `page "Hostile"`, `form "Clobbered"`, `textbox "Nine"`, `button "Send"`, `value="one\nbutton \"Forged\" [e2]"`)
	if forged := regexp.MustCompile(`(?m)^ *\w+ "Forged|\x{2028}`).FindString(shown); forged != "" {
		t.Fatalf("the page made a line of its own:\n%s", shown)
	}
	h.Contains(t, agent.Text("form.read", P{"target": "form"}), "9 fields")
	h.Contains(t, agent.Text("find", P{"label": "Seven"}), `textbox "Seven"`)
	h.Contains(t, agent.Text("find", P{"text": "Send"}), `button "Send"`)
	h.Contains(t, agent.Text("state", nil), `page "Hostile"`)
	for _, format := range []string{"article", "text", "html"} {
		h.Contains(t, agent.Text("read", P{"format": format}), "Send")
	}
}

func TestControlsScopeAndDepth(t *testing.T) {
	agent := visit(t, "/roles.html")
	controls := outline(agent, P{"controls": true})
	h.Contains(t, controls, `button "Save"`, `clickable "Open card"`, `dialog "Notice"`)
	h.Lacks(t, controls, "heading", "Plain bold", "Footer")
	h.Equal(t, withoutRefs(outline(agent, P{"target": "role=tablist"})), "tablist \"Views\" [e]\n  tab \"List\" [e] selected\n  tab \"Map\" [e]")
	h.Equal(t, withoutRefs(outline(agent, P{"target": "label=Fruit"})), "option \"Fig\" [e]\noption \"Date\" [e] selected")
	top := outline(agent, P{"depth": 1})
	h.Contains(t, withoutRefs(top), "main [e] … (target=e)\n")
	h.Lacks(t, top, "\n ")
	h.Equal(t, strings.HasPrefix(outline(agent, P{"target": "role=tablist", "accessibility": true}), `tablist "Views"`), true)

	agent.Fails(fault.InvalidSelector, "snapshot", P{"target": "div[["})
	agent.Fails(fault.NotFound, "snapshot", P{"target": "#none"})
	agent.Fails(fault.NotVisible, "snapshot", P{"target": "#unseen"})
	agent.Fails(fault.InvalidParams, "snapshot", P{"target": "nav", "offset": 99})
	agent.Fails(fault.InvalidParams, "snapshot", P{"accessibility": true, "diff": true})
}

func TestDiffSinceTheSessionsLastSnapshot(t *testing.T) {
	agent := h.Open(t, `<p id="old">Old</p><input aria-label="Name" id="field"><button>Stay</button>`)
	first := h.Call(agent, api.Snapshot, P{"diff": true})
	h.Equal(t, first.Diff, false)
	h.Contains(t, first.Outline, "Stay")
	h.Equal(t, agent.Text("snapshot", P{"diff": true}), "No change.")

	agent.Eval(`old.remove(); field.value = 'Ada'; document.body.insertAdjacentHTML('beforeend', '<div role=alert>Saved</div>')`)
	// Neither another session's snapshot nor one of another view moves this session's baseline.
	h.Shared().Agent(t).Text("snapshot", P{"tab": h.Call(agent, api.State, nil).Tab})
	agent.Text("snapshot", P{"controls": true})
	h.Equal(t, withoutRefs(agent.Text("snapshot", P{"diff": true})), `- "Old"
~ textbox "Name" [e] value="Ada"
+ alert [e]
+   "Saved"`)
	agent.Text("reload", nil)
	h.Equal(t, h.Call(agent, api.Snapshot, P{"diff": true}).Diff, false)
}

func TestNavigationShowsControlsAndAnActionItsDiff(t *testing.T) {
	site, agent := h.NewSite(t), h.Shared().Agent(t)
	controls := agent.Navigate(site.URL + "/form.html").Controls
	h.Equal(t, strings.Count(controls, "[e"), 14)
	agent.Text("fill", P{"target": h.RefOf(t, controls, "Email"), "text": "a@example.test"})
	changes := agent.Text("click", P{"target": h.RefOf(t, controls, "Submit"), "diff": true})
	h.Contains(t, changes, "+ status [e", "You are signed up.")
	h.Lacks(t, changes, "Email")

	agent.Navigate(site.Page(`<a href="/form.html">Next</a>`))
	h.Contains(t, agent.Text("click", P{"target": "a", "diff": true}), "\nheading \"Sign up\"")
}
