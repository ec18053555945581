package session

import "testing"

func TestRefsAreReadAsToolsSpellThem(t *testing.T) {
	for _, spelling := range []string{"e7", " e7 ", "[e7]", "@e7", "ref=e7", "[ref=e7]"} {
		if ref, ok := ParseRef(spelling); !ok || ref != 7 {
			t.Errorf("%q: %d, %v", spelling, ref, ok)
		}
	}
	for _, selector := range []string{"e", "em", "7", "e7 a", "#e7", "e-7", "e99999999999"} {
		if _, ok := ParseRef(selector); ok {
			t.Errorf("%q was taken for a ref", selector)
		}
	}
}
