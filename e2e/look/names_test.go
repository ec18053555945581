package look_test

import (
	"regexp"
	"strconv"
	"strings"
	"testing"

	"tabwire/broker/api"
	h "tabwire/e2e/harness"
)

const namingStyles = `<meta charset="utf-8"><style>
	.upper { text-transform: uppercase } .lower { text-transform: lowercase } .capital { text-transform: capitalize }
	.new::before { content: "new " } .icon::before { content: "*" / "star" }
	.steps { counter-reset: step 3 }
	.step::before { counter-increment: step; content: "" / counter(step) }
	.path::before { counter-increment: step; content: "" / counters(step, "-", lower-alpha) }
	.roman::after { counter-set: part 14; content: "" / counter(part, upper-roman) }
	.item::before { content: "" / counter(list-item) }
	.echo::before { content: attr(value) }
</style>`

// A naming is some markup, and the role and name of its element that is marked with @.
type naming struct{ html, role, name string }

// checkNamings puts the cases on one page, and holds each to its role and name.
func checkNamings(t *testing.T, cases []naming) *h.Agent {
	t.Helper()
	var page strings.Builder
	for _, each := range cases {
		page.WriteString("<div>" + strings.Replace(each.html, "@", `data-testid="case"`, 1) + "</div>")
	}
	agent := h.Open(t, namingStyles+page.String())
	found := h.Call(agent, api.Find, P{"testid": "case", "limit": len(cases)})
	h.Equal(t, found.Total, len(cases))
	for at, want := range cases {
		if got := found.Matches[at]; got.Role != want.role || got.Name != want.name {
			t.Errorf("%s\nis %s %q, not %s %q", want.html, got.Role, got.Name, want.role, want.name)
		}
	}
	return agent
}

func TestNamesOfEachKindAreChromes(t *testing.T) {
	cases := []naming{
		{`<button @ class="upper">pay <span style="text-transform:none">now</span></button>`, "button", "PAY now"},
		{`<button @ class="lower">QUIET</button>`, "button", "quiet"},
		{`<button @ class="capital">re<b>ad</b> today's e-mail</button>`, "button", "Read Today's E-Mail"},
		{`<button @ class="upper" lang="tr">bitir</button>`, "button", "BİTİR"},
		{`<button @ class="upper" lang="no such">weiß</button>`, "button", "WEISS"},
		{`<button @ class="upper" aria-label="shut">x</button>`, "button", "shut"},
		{`<button @ class="upper new">post</button>`, "button", "NEW POST"},
		{`<button @ class="upper icon">post</button>`, "button", "star POST"},
		{`<label class="upper">town <input @></label>`, "textbox", "TOWN"},
		{`<button @ aria-labelledby="unseen"></button><p id="unseen" class="upper" hidden>undrawn</p>`, "button", "undrawn"},

		{`<p class="steps"><i class="step"></i><i class="step" hidden></i><button @ class="step">Ship</button></p>`, "button", "5 Ship"},
		{`<div class="steps"><p class="steps"><button @ class="path">Pack</button></p></div>`, "button", "c-d Pack"},
		{`<h2 @ class="roman">Part</h2>`, "heading", "Part XIV"},
		{`<ol start="7"><li>x<li><a @ href="#" class="item">Rinse</a></ol>`, "link", "8 Rinse"},

		{`<button @ aria-owns="far">Near</button><p aria-hidden="true"><span id="far">and far</span></p>`, "button", "Near and far"},
		{`<h2 @>Kept <span id="taken">taken</span></h2><p aria-owns="taken">x</p>`, "heading", "Kept"},
		{`<button @ aria-owns="gone">Alone</button><p id="gone" hidden>x</p>`, "button", "Alone"},
		{`<div role="tree"><div @ role="treeitem" aria-owns="leaves">Branch</div>
			<div role="group" id="leaves"><div role="treeitem">Leaf</div></div></div>`, "treeitem", "Branch"},

		{`<button @ id="set">x</button><p id="by">Set by script</p>
			<script>document.getElementById('set').ariaLabelledByElements = [document.getElementById('by')]</script>`, "button", "Set by script"},
		{`<button @>Live<span inert> inert</span></button>`, "button", "Live"},
		{`<a @ href="#"><ruby>東<rt>ひがし</rt></ruby></a>`, "link", "東"},
		{`<label><input @ type="checkbox">Every <input placeholder="few"> days</label>`, "checkbox", "Every few days"},
		{`<a @ href="#">Top <img alt="" title="Arrow" src="data:,"></a>`, "link", "Top"},
		{`<table @ summary="Tides"><tr><th>High<td>6</table>`, "table", "Tides"},

		{`<svg><a @ href="#" xlink:title="North"><rect width="9" height="9"/></a></svg>`, "link", "North"},
		{`<svg><circle @ r="9"><title>Oslo</title></circle></svg>`, "graphics-symbol", "Oslo"},
		{`<svg><g @ aria-label="Bars"><rect width="9" height="9"/></g></svg>`, "group", "Bars"},
		{`<article><header @ aria-label="Byline">x</header></article>`, "sectionheader", "Byline"},
		{`<p @ role="comment" aria-label="From Ada">x</p>`, "comment", "From Ada"},
	}
	agent := checkNamings(t, cases)

	chrome := map[string]bool{}
	tree := h.Call(agent, api.Snapshot, P{"accessibility": true, "budget": "deep"}).Outline
	for _, match := range regexp.MustCompile(`(?m)^ *([\w-]+) ("(?:[^"\\]|\\.)*")`).FindAllStringSubmatch(tree, -1) {
		name, _ := strconv.Unquote(match[2])
		chrome[match[1]+" "+api.OneLine(name)] = true
	}
	for _, want := range cases {
		if !chrome[want.role+" "+want.name] {
			t.Errorf("Chrome has no %s %q", want.role, want.name)
		}
	}
	h.Equal(t, h.Call(agent, api.Snapshot, P{"target": `role=graphics-symbol[name="Oslo"]`}).Outline != "", true)
}

func TestRolesDependOnTheirPlace(t *testing.T) {
	checkNamings(t, []naming{
		{`<p @ role="listitem">x</p>`, "paragraph", ""},
		{`<div role="list"><div><p @ role="listitem">x</p></div></div>`, "listitem", ""},
		{`<ul aria-owns="stray"></ul><li @ id="stray">x</li>`, "listitem", ""},
		{`<svg><rect @ width="9" height="9"/></svg>`, "", ""},
		// These three differ from Chrome on purpose.
		{`<article><header @>x</header></article>`, "", ""},
		{`<ul><li @ role="option">Astray</li></ul>`, "option", "Astray"},
		{`<a @ href="#"><article>A whole card</article></a>`, "link", "A whole card"},
	})
}

func TestNamesEndWhereReferencesFormARing(t *testing.T) {
	checkNamings(t, []naming{
		{`<div @ role="button" id="a" aria-owns="a b">One</div><p id="b" aria-owns="a">two</p>`, "button", "One two"},
		{`<button @ id="c" aria-owns="d">Actions</button><div role="menu" id="d" aria-labelledby="c">x</div>`, "button", "Actions"},
		{`<div role="listbox" id="e"><div @ role="option" aria-selected="true" aria-labelledby="e">Red</div></div>`, "option", "Red"},
	})
}

func TestNamesHoldNoSecret(t *testing.T) {
	checkNamings(t, []naming{
		{`<button @ aria-owns="a">Use</button><input id="a" type="password" value="hunter2">`, "button", "Use ********"},
		{`<button @ aria-owns="b">Use</button><textarea id="b" role="note" autocomplete="one-time-code">123456</textarea>`, "button", "Use"},
		{`<input @ class="echo" role="button" type="password" value="hunter2">`, "button", ""},
		{`<label class="upper"><input @ type="checkbox">keep <input type="password" value="hunter2"></label>`, "checkbox", "KEEP ********"},
	})
}

func TestNamesMatchAsWrittenAndAsDrawn(t *testing.T) {
	agent := h.Open(t, namingStyles+`<button><span class="upper">Save</span> all</button>
		<input type="submit" class="upper" value="Send"><label class="upper">Town <input></label>`)
	for target, want := range map[string]string{
		`role=button[name="Save all"]`: `button "SAVE all"`, `role=button[name="SAVE all"]`: `button "SAVE all"`,
		`role=button[name="Send"]`: `button "Send"`, `role=button[name="SEND"]`: `button "Send"`,
		`label="Town"`: `textbox "TOWN"`, `label="TOWN"`: `textbox "TOWN"`,
	} {
		h.Contains(t, outline(agent, P{"target": target}), want)
	}
}

func TestNamesFollowChangesOfOwnersAndCounters(t *testing.T) {
	agent := h.Open(t, namingStyles+`<div id="list" class="steps"><button class="step">Go <b id="part">on</b></button></div><p id="other">x</p>`)
	h.Contains(t, outline(agent, nil), `button "4 Go on"`)
	agent.Eval(`list.style.counterReset = 'step 8'; other.setAttribute('aria-owns', 'part')`)
	h.Contains(t, outline(agent, nil), `button "9 Go"`)
}
