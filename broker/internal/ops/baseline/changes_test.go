package baseline

import (
	"strings"
	"testing"
	"unicode"
)

// sketch reads a tree in which a capital is an element, small letters are its text, and brackets hold its children.
func sketch(document, text string) []node {
	nodes, open := []node{{Parent: none, Tag: "root", Selector: "root", Facts: map[string]string{}, document: document}}, []int{0}
	for _, char := range text {
		last := len(nodes) - 1
		switch {
		case unicode.IsUpper(char):
			nodes = append(nodes, node{Parent: open[len(open)-1], Number: last + 1, Tag: string(char), Selector: string(char), Facts: map[string]string{}, document: document})
		case char == '(':
			open = append(open, last)
		case char == ')' && len(open) > 1:
			open = open[:len(open)-1]
		case unicode.IsLower(char):
			nodes[last].Facts["text"] += string(char)
		}
	}
	return nodes
}

func TestDifferences(t *testing.T) {
	for _, c := range []struct{ before, after, want string }{
		{"U(La Lb Lc)", "U(La Lb Lc)", ""},
		{"U(La Lb Lc)", "U(Lz La Lb Lc)", `added L "z" to U`},
		{"U(La Lb Lc)", "U(Lb Lc Lz)", `removed L "a" from U|added L "z" to U`},
		{"U(La Lb Lc)", "U(La Lz Lc)", `changed L "z" text: "b" → "z"`},
		{"U(La Lb Lc)", "U(Lb Lc La)", `moved L "a" from place 1 to 3 in U`},
		{"U(La Lb) O(Lc)", "U(Lb) O(Lc La)", `moved L "a" from U to O`},
		{"T(R(Da Bx) R(Db Bx))", "T(R(Db Bx))", `removed R "a x" from T`},
		{"T(R(Da Bx) R(Db Bx))", "T(R(Dz Bx) R(Da Bx) R(Db By))", `added R "z x" to T|changed B "y" text: "x" → "y"`},
		{"Pa", "S(Pa)", `added S "a" to root|moved P "a" from root to S`},
		{"Pa H Pb H Pc", "Pa Pb H Pc", `removed H from root`},
	} {
		var got []string
		for _, each := range differences(sketch("one", c.before), sketch("two", c.after)) {
			got = append(got, each.String())
		}
		if strings.Join(got, "|") != c.want {
			t.Errorf("%s to %s:\ngot  %s\nwant %s", c.before, c.after, strings.Join(got, "|"), c.want)
		}
	}
}

func FuzzOnlyEqualTreesHaveNoDifferences(f *testing.F) {
	f.Add("U(La Lb(I I) Lb)", "U(Lb La(I))")
	f.Add("A(A(A)) A(A)", "A(A) A(A(A))")
	f.Fuzz(func(t *testing.T, one, other string) {
		if changes := differences(sketch("one", one), sketch("two", one)); len(changes) > 0 {
			t.Fatalf("%q differs from itself: %v", one, changes)
		}
		p := pair(sketch("one", one), sketch("two", other))
		if changes := differences(p.before.nodes, p.after.nodes); (len(changes) == 0) != (p.before.whole[0] == p.after.whole[0]) {
			t.Fatalf("%q to %q: %v", one, other, changes)
		}
	})
}
