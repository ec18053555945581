package outline

import (
	"strings"
	"testing"
)

func TestDiffLines(t *testing.T) {
	for name, test := range map[string]struct{ before, after, want string }{
		"nothing":                 {`button "A" [e1]`, `button "A" [e1]`, ``},
		"focus alone":             {`button "A" [e1]`, `button "A" [e1] focused`, ``},
		"a new wrapper alone":     {`button "A" [e1]`, "form [e2]\n  button \"A\" [e1]", `+ form [e2]`},
		"a changed state":         {`checkbox "A" [e1]`, `checkbox "A" [e1] checked`, `~ checkbox "A" [e1] checked`},
		"a changed text":          {`"one"`, `"two"`, "- \"one\"\n+ \"two\""},
		"text that looks a state": {`"not \" focused"`, `"not \""`, "- \"not \\\" focused\"\n+ \"not \\\"\""},
		"text that looks a ref":   {`"a [e1]"`, `"b [e1]"`, "- \"a [e1]\"\n+ \"b [e1]\""},
		"nesting is kept":         {`main [e1]`, "main [e1]\n  dialog [e2]\n    \"Hi\"", "+ dialog [e2]\n+   \"Hi\""},
		"a long removal":          {"a\nb\nc\nd\ne\nf\ng\nz", "z", "- a\n- b\n- c\n- d\n- … 3 more lines"},
	} {
		got := strings.Join(diffLines(strings.Split(test.before, "\n"), strings.Split(test.after, "\n")), "\n")
		if got != test.want {
			t.Errorf("%s: got\n%s\nwant\n%s", name, got, test.want)
		}
	}
}
