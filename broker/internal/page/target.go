package page

import (
	"strings"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/session"
)

// Found is an element with its description, such as `button "Save" [e7]`.
type Found struct {
	Element
	Label string
}

// Find resolves a target once, with no waiting. Wrap it in Retry to wait for the element.
func Find(c *Call, target api.Target) (Found, error) {
	var found Found
	frame, err := CallOn(c, target, "target.js", "identify", &found)
	found.Frame = frame
	return found, err
}

// Await is Find that waits for the element to appear.
func Await(c *Call, target api.Target) (found Found, err error) {
	err = Retry(c, func() error {
		found, err = Find(c, target)
		return err
	})
	return found, err
}

// CallOn runs a library function whose first argument is the target's Query, in the frame that
// holds the target, and returns that frame. In the main frame that takes one command.
func CallOn(c *Call, target api.Target, module, function string, result any, args ...any) (*Frame, error) {
	call := func(frame *Frame, q query) (*Frame, error) {
		return frame, frame.Call(module, function, result, append([]any{q}, args...)...)
	}
	if ref, ok := session.ParseRef(target.Target); ok {
		element, err := elementOfRef(c, ref)
		if err != nil {
			return nil, err
		}
		frame, err := call(element.Frame, query{Number: element.Number, Recover: target.Recover})
		if fault.Is(err, fault.StaleRef) {
			err = errStale(ref)
		}
		return frame, err
	}
	main, err := Main(c)
	if err != nil {
		return nil, err
	}
	q := query{Target: target.Target, Nth: target.Nth}
	if _, err = call(main, q); !fault.Is(err, fault.NotFound) {
		return main, err
	}
	element, searchErr := searchFrames(c, q)
	switch {
	case searchErr != nil:
		return nil, searchErr
	case element.Frame == nil:
		return nil, err
	default:
		return call(element.Frame, query{Number: element.Number})
	}
}

// Query turns a target into the library's query in this frame. here is false for a ref that points elsewhere.
func (f *Frame) Query(target string) (q any, here bool) {
	ref, isRef := session.ParseRef(target)
	if !isRef {
		return query{Target: target}, true
	}
	place, err := f.call.Session.raw.Refs.Place(ref)
	return query{Number: place.Number}, err == nil && place.FrameID == f.Slot.ID() && place.Key == f.Key
}

func elementOfRef(c *Call, ref int) (Element, error) {
	place, err := c.Session.raw.Refs.Place(ref)
	if err != nil {
		return Element{}, err
	}
	if place.TabID != c.Tab.ID {
		return Element{}, fault.New(fault.StaleRef, "e%d is a ref of tab %s, not of %s", ref, place.TabID, c.Tab.ID).
			WithHint("Give that tab as `tab`, or take a `snapshot` of this one.")
	}
	holder := c.Tab.Frame(place.FrameID)
	if holder.Gone() {
		return Element{}, errStale(ref)
	}
	frame, err := Open(c, holder)
	if err != nil {
		return Element{}, err
	}
	if frame.Key != place.Key {
		return Element{}, errStale(ref)
	}
	return frame.Element(place.Number), nil
}

func errStale(ref int) error { return fault.New(fault.StaleRef, "e%d has left the page", ref) }

// searchFrames returns the zero Element when no child frame has a match.
func searchFrames(c *Call, q query) (Element, error) {
	results, err := GatherOver(c, Each, func(frame *Frame) (found Found, err error) {
		if err = frame.Call("target.js", "identify", &found, q); fault.Is(err, fault.NotFound) {
			return Found{}, nil
		}
		found.Frame = frame
		return found, err
	})
	if err != nil {
		return Element{}, err
	}
	var only Found
	var labels []string
	for _, found := range results {
		if found.Frame != nil {
			only, labels = found, append(labels, found.Label)
		}
	}
	if len(labels) > 1 {
		return Element{}, fault.New(fault.Ambiguous, "%d frames hold a match: %s", len(labels), strings.Join(labels, ", ")).
			WithHint("Use one of the listed refs.")
	}
	return only.Element, nil
}
