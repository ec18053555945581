package sketch

import "testing"

func TestAValueGivesUpItsDeepestLevelsFirst(t *testing.T) {
	city := Value{Key: "city", Kind: "string", Text: "Li\nma"}
	order := Value{Kind: "object", Text: "Order", Items: []Value{
		{Key: "customer", Kind: "object", Items: []Value{city}}, {Key: "lines", Kind: "list", More: 2}, {Key: "id", Kind: "word", Text: "7"},
	}}
	for maxRunes, want := range map[int]string{
		100: `Order {customer: {city: "Li\nma"}, lines: [… 2 more], id: 7}`,
		50:  `Order {customer: {…}, lines: [… 2 more], id: 7}`,
		10:  `Order {cu…`,
	} {
		if got, cut := (Writer{}).Write(order, maxRunes); got != want || !cut {
			t.Errorf("within %d: got %s, cut %v", maxRunes, got, cut)
		}
	}
	if _, cut := (Writer{}).Write(city, 100); cut {
		t.Error("a value that fits is cut")
	}
}
