package released

import (
	"strings"
	"testing"
)

func TestWhatBreaksARecord(t *testing.T) {
	for _, c := range []struct{ name, recorded, now, want string }{
		{"an addition", "a: int", "a: int\nb: int", ""},
		{"a removal", "a: int\nb", "a: int", "b is gone"},
		{"another type", "a: int", "a: string", "a was `int` and is now `string`"},
		{"a caveat that goes", "a: int // optional", "a: int", ""},
		{"a caveat that comes", "a: int", "a: int // optional", "a was `int` and is now `int // optional`"},
		{"a demand that goes", "a\na requires x", "a", ""},
		{"a demand that comes", "a", "a\na requires x", "a now requires x"},
		{"a new subject's demand", "a", "a\nb\nb requires x", ""},
		{"a lower minimum", "a\na requires a minimum: 2", "a\na requires a minimum: 1", ""},
		{"a higher minimum", "a\na requires a minimum: 2", "a\na requires a minimum: 10", "a now requires a minimum: 10"},
		{"a higher maximum", "a\na requires a maximum: 2", "a\na requires a maximum: 10", ""},
		{"a lower maximum", "a\na requires a maximum: 2", "a\na requires a maximum: 1", "a now requires a maximum: 1"},
	} {
		recorded := parse(parse(c.recorded).String())
		if got := strings.Join(parse(c.now).breaks(recorded), "\n"); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}
