package read

import (
	"strings"
	"testing"
)

func TestParseCondition(t *testing.T) {
	for text, want := range map[string]condition{
		"Status = Paid": {"Status", "=", "Paid"},
		"a==b":          {"a", "=", "b"},
		"Total>=5":      {"Total", ">=", "5"},
		"URL!~x=1":      {"URL", "!~", "x=1"},
		"Note=":         {"Note", "=", ""},
		"~a=b":          {"", "~", "a=b"},
		"Hello!":        {"", "~", "Hello!"},
	} {
		if got := parseCondition(text); got != want {
			t.Errorf("%q: got %+v, want %+v", text, got, want)
		}
	}
}

func FuzzParseCondition(f *testing.F) {
	f.Add("a >= b")
	f.Fuzz(func(t *testing.T, text string) {
		got := parseCondition(text)
		if !strings.HasPrefix(strings.TrimSpace(text), got.Column) || !strings.Contains(text, got.Value) || got.Operator == "" {
			t.Errorf("%q became %+v", text, got)
		}
	})
}
