package apps

import (
	"fmt"
	"strings"
	"testing"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	h "tabwire/e2e/harness"
)

const code = "def f(x):\n    if x[0] == \"(\":\n\n\t\treturn {\n  'é': 1 \n"

func TestEditorsAndATerminal(t *testing.T) {
	agent := open(t, "editors.js", `<style>.box { height: 150px } .cm-editor { height: 100% }</style>
		<div class=box id=monaco></div><div class=box id=textarea></div><div class=box id=mirror></div><div id=terminal></div>`)
	read := func(target string) api.Content {
		return *h.Call(agent, api.Read, P{"target": target, "budget": "deep"}).Content
	}
	h.Contains(t, h.Call(agent, api.Read, nil).Partial, "an editor draws only")

	for _, editor := range []string{"#monaco", "#textarea", "#mirror"} {
		t.Log(editor)
		held := func() string { return agent.Eval(fmt.Sprintf("documentOf['%s']()", editor)) }
		start := read(editor)
		h.Equal(t, [3]any{start.Content == held(), strings.Count(start.Content, "\n"), start.Partial}, [3]any{true, 500, ""})

		agent.Text("fill", P{"target": editor, "replace": "call(400,", "text": "last(400,"})
		h.Equal(t, held() == strings.Replace(start.Content, "call(400,", "last(400,", 1), true)
		agent.Fails(fault.Ambiguous, "fill", P{"target": editor, "replace": "call(", "text": ""}, "499 times")

		agent.Text("fill", P{"target": editor, "text": code})
		h.Equal(t, [2]string{held(), read(editor).Content}, [2]string{code, code})
		agent.Text("paste", P{"target": editor, "text": "if (a) {\n"})
		h.Equal(t, strings.Replace(held(), "if (a) {\n", "", 1), code)

		agent.Text("fill", P{"target": editor, "text": ""})
		h.Equal(t, [2]string{held(), read(editor).Content}, [2]string{"", ""})
	}

	t.Log("a passage is found whatever its line ends, and the document keeps its own")
	agent.Eval(`useCRLF("one\r\ntwo\r\nthree\r\n")`)
	agent.Text("fill", P{"target": "#mirror", "replace": "one\ntwo", "text": "1\n2"})
	agent.Text("fill", P{"target": "#mirror", "replace": "2\r\nthree", "text": "2\r\n3"})
	h.Equal(t, agent.Eval("documentOf['#mirror']()"), "1\r\n2\r\n3\r\n")

	screen := read("#terminal")
	h.Equal(t, screen.Content, "$ ls\n  a.txt   b.txt")
	agent.Fails(fault.WrongElement, "fill", P{"target": "#terminal", "text": "x"}, "terminal")
	agent.Text("paste", P{"target": "#terminal", "text": "cat a"})
	agent.Text("type", P{"target": "#terminal", "text": ".txt"})
	h.Equal(t, agent.Eval("typed"), "cat a.txt")
}
