package page

import (
	"context"
	"errors"
	"strings"
	"time"

	"tabwire/auth"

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
	head, inner, isChain := strings.Cut(target.Target, " >> ")
	if ref, ok := session.ParseRef(strings.TrimSpace(head)); ok {
		element, err := elementOfRef(c, ref)
		if err != nil {
			return nil, err
		}
		q := query{Number: element.Number, Given: true, Recover: target.Recover}
		if isChain {
			q.Target, q.Nth = inner, target.Nth
		}
		frame, err := call(element.Frame, q)
		if isChain && fault.Is(err, fault.NotFound) {
			if child, childErr := element.Frame.Child(element.Number); childErr == nil {
				return call(child, query{Target: inner, Nth: target.Nth})
			}
		}
		if fault.Is(err, fault.StaleRef) && strings.Contains(err.Error(), "another item") {
			err = fault.From(err).Within("e%d", ref)
		} else if fault.Is(err, fault.StaleRef) {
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
	if isChain {
		// Its first step may be a frame, which no selector crosses.
		if outer, outerErr := Find(c, api.Target{Target: head}); outerErr == nil {
			return CallOn(c, api.Target{Target: outer.Ref() + " >> " + inner, Nth: target.Nth}, module, function, result, args...)
		}
	}
	element, searchErr := searchFrames(c, q)
	switch {
	case searchErr != nil:
		return nil, searchErr
	case element.Frame == nil:
		return nil, fault.New(fault.NotFound, "%w", &noMatch{err, target.Target}).WithHint("%s", fault.From(err).Hint)
	default:
		return call(element.Frame, query{Number: element.Number})
	}
}

// Query turns a target into the library's query in this frame. here is false for a ref that points elsewhere.
func (f *Frame) Query(target string) (q any, here bool) {
	ref, isRef := session.ParseRef(target)
	if !isRef {
		head, _, _ := strings.Cut(target, " >> ")
		_, startsAtRef := session.ParseRef(head)
		return query{Target: target}, !startsAtRef
	}
	place, err := f.call.Session.raw.Refs.Place(ref)
	return query{Number: place.Number, Given: true}, err == nil && place.FrameID == f.Slot.ID() && place.Key == f.Key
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

// nearTimeout bounds the search for what a target may have meant, which comes after the call's own time.
const nearTimeout = time.Second

// noMatch is inside the error of a target that matches nothing.
type noMatch struct {
	error
	target string
}

// withNearMisses is for a call's last error, since each attempt before it would pay for the search.
func withNearMisses(c *Call, err error) error {
	missing, ok := errors.AsType[*noMatch](err)
	if !ok || c.Tab == nil || !c.Caller.Has(auth.ScopeRead) {
		return err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(c), nearTimeout)
	defer cancel()
	var near []string
	main, mainErr := Main(c.With(ctx))
	if mainErr != nil || main.Call("locate/near.js", "nearMisses", &near, missing.target) != nil || len(near) == 0 {
		return err
	}
	told := fault.From(err)
	return fault.New(told.Code, "%s; the nearest: %s", told.Message, strings.Join(near, ", ")).WithHint("If one of those is meant, use its ref. Otherwise take a `snapshot`.")
}
