package page

import (
	"slices"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/session"
)

// Matches is the elements of one frame that a target names.
type Matches struct {
	Frame *Frame `json:"-"`
	// Numbers has the first few, and Total counts them all.
	Numbers []int
	Total   int
}

// FindAll is Find for a target that may name many elements: those of the main frame, or if it has none, of the others.
func FindAll(c *Call, target string, limit int) ([]Matches, error) {
	if _, isRef := session.ParseRef(target); isRef {
		found, err := Find(c, api.Target{Target: target})
		return []Matches{{Frame: found.Frame, Numbers: []int{found.Number}, Total: 1}}, err
	}
	search := func(frame *Frame) (Matches, error) {
		matches := Matches{Frame: frame}
		err := frame.Call("inspect/query.js", "matches", &matches, target, limit)
		return matches, err
	}
	main, err := Main(c)
	if err != nil {
		return nil, err
	}
	if own, err := search(main); err != nil || own.Total > 0 {
		return []Matches{own}, err
	}
	all, err := Gather(c, search)
	if all = slices.DeleteFunc(all, func(m Matches) bool { return m.Total == 0 }); err == nil && len(all) == 0 {
		err = fault.New(fault.NotFound, "nothing matches %q", api.ShortURL(target))
	}
	return all, err
}

// Root is Await for a target that may be left out. Then it gives the main frame, and the number 0.
func Root(c *Call, target api.OptionalTarget) (Found, error) {
	if target.Target != "" {
		return Await(c, api.Target(target))
	}
	main, err := Main(c)
	return Found{Element: Element{Frame: main}, Label: "the page"}, err
}
