package look_test

import (
	"fmt"
	"testing"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	h "tabwire/e2e/harness"
)

// deepPage nests 2,000 of a tag inside outer. Only a script can: the HTML parser stops at 512.
func deepPage(outer, tag string) string {
	return fmt.Sprintf(`<title>Deep</title><h1>Top</h1><%s id=outer></%[1]s><p>After</p><script>
		let at = outer;
		for (let level = 1; level <= 2000; level++) {
			at = at.appendChild(document.createElement('%s'));
			if (level === 1000) at.innerHTML = 'Midway <a href=/half>Half</a><i hidden>Unseen</i>';
		}
		at.innerHTML = 'Bottom <button onclick="document.title = 1">Press</button>';
	</script>`, outer, tag)
}

func TestADeepPageIsReadWhole(t *testing.T) {
	agent := h.Shared().Agent(t)
	arrival := agent.Text("navigate", P{"url": h.NewSite(t).Page(deepPage("main", "div"))})
	for _, text := range []string{arrival, outline(agent, nil), agent.Text("read", nil), agent.Text("read", P{"format": "text"})} {
		h.Contains(t, text, "Top", "Midway", "Half", "Bottom", "Press", "After")
		h.Lacks(t, text, "Unseen")
	}
	source := h.Call(agent, api.Read, P{"format": "html", "file": "deep.html"})
	h.Contains(t, fileContent(t, source.File), "Press</button></div></div>", "</div></main><p>After</p>")
	agent.Text("click", P{"target": h.RefOf(t, arrival, "Press")})
	h.Equal(t, agent.Eval("document.title"), "1")
}

func TestADeepNameIsReadWhole(t *testing.T) {
	h.Contains(t, outline(h.Open(t, deepPage("h2", "span")), nil), "Midway Half Bottom Press")
}

func TestWhatOutgrowsTheStackIsTooLargeAndNoFaultOfOurs(t *testing.T) {
	agent := h.Open(t, `<button aria-owns=n1>Chain</button><script>
		for (let n = 1; n < 3000; n++) document.body.insertAdjacentHTML('beforeend', '<span id=n' + n + ' aria-owns=n' + (n + 1) + '></span>');
	</script>`)
	agent.Text("reload", nil)
	agent.Fails(fault.TooLarge, "snapshot", nil, "too deeply nested")
	h.Contains(t, agent.Text("read", nil), "Chain")
}
