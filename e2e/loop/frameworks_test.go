package loop

import (
	"regexp"
	"strings"
	"testing"

	h "tabwire/e2e/harness"
)

type P = h.P

func TestMain(m *testing.M) { h.Main(m) }

// open waits out Vite's first bundling of the libraries.
func open(t *testing.T, url, shows string) *h.Agent {
	agent := h.Shared().Agent(t)
	agent.Text("navigate", P{"url": url, "timeout": h.Timeout.String()})
	agent.Text("wait", P{"text": shows, "timeout": h.Timeout.String()})
	return agent
}

// names fails unless the text has the place as a whole word.
func names(t *testing.T, text, place string) {
	t.Helper()
	if !regexp.MustCompile(`[ (]` + regexp.QuoteMeta(place) + `\b`).MatchString(text) {
		t.Errorf("%s is missing from:\n%s", place, text)
	}
}

func TestEachFaultOfARealProjectLeadsToItsLine(t *testing.T) {
	for _, framework := range Frameworks {
		t.Run(framework.Name, func(t *testing.T) {
			project := framework.Serve(t, "")
			agent := open(t, project.URL, "Lima")

			t.Log("a refused call")
			saved := agent.Text("click", P{"target": "text=Save"})
			saved += withNotes(agent, "wait", P{"text": "Could not save"})
			h.Contains(t, saved, `POST /api/orders → 422 {"error":"name is required"}`, `opened alert "Could not save"`)
			names(t, saved, project.PlaceOf("src/api.js", "fetch("))

			t.Log("a wrong style")
			names(t, agent.Text("inspect.rules", P{"target": ".total", "property": "color"}), project.PlaceOf(project.Sheet, ".total {"))

			t.Log("the component")
			agent.Text("click", P{"target": "text=More"})
			agent.Text("fill", P{"target": "label=Code", "text": "hunter22"})
			drawer := agent.Text("inspect.component", P{"target": "text=Save"})
			h.Contains(t, drawer, "component OrderForm at ", `city: "Lima"`, "count: 2", `entered: "********"`, "in App at ")
			h.Lacks(t, drawer, "hunter22", "sk-live", "production")
			names(t, drawer, project.PlaceOf(project.Form, map[bool]string{true: "{save}", false: `"save"`}[framework.Name != Vue.Name]))
			names(t, drawer, project.PlaceOf(project.App, "<OrderForm"))

			t.Log("a render error")
			place, mend := project.BreakRendering()
			agent.Navigate(project.URL)
			h.Eventually(t, "the page has thrown", func() bool { return strings.Contains(agent.Text("investigate", nil), "reading 'city'") })
			names(t, agent.Text("investigate", nil), place)
			mend()

			t.Log("a syntax error")
			place, _ = project.BreakSyntax()
			for _, shown := range []string{agent.Text("reload", nil), agent.Text("snapshot", nil), agent.Text("state", nil)} {
				names(t, shown, place)
				h.Contains(t, shown, "Vite error at ", "Unexpected token")
				h.Lacks(t, shown, "node_modules", "clickable")
			}
		})
	}
}

func TestALibrarysComponentsAreFolded(t *testing.T) {
	project := React19.Serve(t, "")
	agent := open(t, project.URL+"mui.html", "12 euros")
	const file = "src/Checkout.jsx"
	drawer := agent.Text("inspect.component", P{"target": "text=Pay"})
	h.Contains(t, drawer, "React component Checkout at ", `through Button {variant: "contained"`, `state: {step: ""}`)
	names(t, drawer, project.PlaceOf(file, "<Button"))

	rule := agent.Text("inspect.rules", P{"target": "text=12 euros", "property": "letter-spacing"})
	h.Contains(t, rule, "of Checkout at ")
	names(t, rule, project.PlaceOf(file, "letterSpacing"))

	t.Log("hot reload calls an arrow function in a memo or a forwardRef _c")
	h.Contains(t, agent.Text("inspect.component", P{"target": "text=No refunds"}), "React component Notice at ", "in Terms at ")

	t.Log("Vite writes out an @import, which moves the rules below it")
	names(t, agent.Text("inspect.rules", P{"target": ".terms", "property": "color"}), project.PlaceOf("src/terms.css", ".terms {"))
	imported := agent.Text("inspect.rules", P{"target": ".terms", "property": "padding"})
	h.Contains(t, imported, ".terms at src/terms.css\n", "css.devSourcemap")

	asked := agent.Text("click", P{"target": "text=Pay"})
	h.Contains(t, asked, "opened dialog", `"Pay now?"`)
	paid := agent.Text("click", P{"target": h.RefOf(t, asked, `button "YES"`)})
	h.Contains(t, paid, `opened alert "Paid"`)
	h.Lacks(t, paid, "opened dialog")
}

func TestAProductionBuildSaysSoAndGivesWhatItCan(t *testing.T) {
	for _, framework := range []Framework{React19, Vue, Svelte} {
		t.Run(framework.Name, func(t *testing.T) {
			drawer := open(t, framework.Serve(t, "production").URL, "Lima").Text("inspect.component", P{"target": "text=Save"})
			h.Contains(t, drawer, "a production build of ")
			if framework.Name != Svelte.Name {
				h.Contains(t, drawer, " at "+framework.Form+":", `city: "Lima"`)
			}
		})
	}
}
