package outline

import (
	"cmp"
	"context"
	"time"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/fanout"
	"tabwire/broker/internal/page"
)

const (
	// frameWait keeps one frame that hangs, such as an advert's, from costing the whole page.
	frameWait = 4 * time.Second
	// maxParallelChildren bounds the frames of one document that are read at once.
	maxParallelChildren = 8
)

// Scope is the part of a page that a reading is about.
type Scope struct {
	Frame *page.Frame
	// Number is the element's, or 0 for the whole frame.
	Number int
}

// ScopeOf resolves a target: none stands for the page, and an iframe for its document. It waits for
// the element only if the caller gave a timeout.
func ScopeOf(c *page.Call, target api.OptionalTarget) (scope Scope, err error) {
	if target.Target == "" {
		scope.Frame, err = page.Main(c)
		return scope, err
	}
	var found struct {
		Number  int
		IsFrame bool
	}
	err = TryOrWait(c, c.Request.Timeout != 0, func() error {
		scope.Frame, err = page.CallOn(c, api.Target(target), "scope.js", "scopeOf", &found)
		return err
	})
	if err == nil && found.IsFrame {
		scope.Frame, err = scope.Frame.Child(found.Number)
		return scope, err
	}
	scope.Number = found.Number
	return scope, err
}

// TryOrWait makes one attempt, or with wait retries as page.Retry does.
func TryOrWait(c *page.Call, wait bool, attempt func() error) error {
	if wait {
		return page.Retry(c, attempt)
	}
	return attempt()
}

// VisitChildren calls visit, several at once, with the frame of each iframe element. It returns for
// each a word that says why it could not be read, or "".
func VisitChildren(c *page.Call, parent *page.Frame, iframes []int, visit func(c *page.Call, index int, child *page.Frame) error) ([]string, error) {
	obstacles, errs := make([]string, len(iframes)), make([]error, len(iframes))
	ids := parent.ChildIDs(iframes)
	fanout.Do(len(iframes), maxParallelChildren, func(_, i int) {
		if ids[i] == "" {
			node, err := parent.Element(iframes[i]).Node()
			if ids[i] = node.FrameID; err != nil {
				obstacles[i], errs[i] = obstacleOf(c, err)
				return
			}
		}
		obstacles[i], errs[i] = visitFrame(c, ids[i], func(c *page.Call, child *page.Frame) error { return visit(c, i, child) })
	})
	if err := cmp.Or(errs...); err != nil {
		return nil, err
	}
	return obstacles, nil
}

func visitFrame(c *page.Call, id string, visit func(*page.Call, *page.Frame) error) (obstacle string, err error) {
	frame := c.Tab.Frame(id)
	if frame.Gone() || (frame.Failed() && frame.Permit() == nil) {
		return "unloaded", nil
	}
	ctx, cancel := withFrameWait(c)
	defer cancel()
	child, err := page.Open(c.With(ctx), frame)
	if err == nil {
		err = visit(c.With(ctx), child)
	}
	if err != nil && ctx.Err() != nil && c.Err() == nil {
		return "unresponsive", nil
	}
	return obstacleOf(c, err)
}

// EachFrame is page.Each that goes on without a frame that hangs, and says so. A frame is good only during its visit.
func EachFrame(c *page.Call, visit func(order int, frame *page.Frame) error) error {
	ctx, cancel := withFrameWait(c)
	defer cancel()
	err := page.Each(c.With(ctx), visit)
	if err != nil && ctx.Err() != nil && c.Err() == nil {
		c.Session.Note("a frame did not answer, and was left out")
		return nil
	}
	return err
}

// Gather visits first, and with everywhere the frames of EachFrame too. The results are in the order of the frames.
func Gather[T any](c *page.Call, first *page.Frame, everywhere bool, visit func(*page.Frame) (T, error)) ([]T, error) {
	return page.GatherOver(c, func(c *page.Call, each func(int, *page.Frame) error) error {
		if err := each(0, first); err != nil || !everywhere {
			return err
		}
		return EachFrame(c, each)
	}, visit)
}

func withFrameWait(c *page.Call) (context.Context, context.CancelFunc) {
	// A frame's own frames must run out of time before it does.
	wait := frameWait + c.Tab.WorldsTime()
	if deadline, ok := c.Deadline(); ok {
		wait = min(wait, time.Until(deadline)*3/4)
	}
	return context.WithTimeout(c, wait)
}

// obstacleOf tells a failure that is one frame's own from one that ends the call.
func obstacleOf(c *page.Call, err error) (string, error) {
	switch {
	case err == nil || c.Err() != nil:
		return "", err
	case fault.Is(err, fault.URLForbidden, fault.PageRestricted):
		return "forbidden", nil
	case fault.Is(err, fault.StaleRef):
		return "unloaded", nil
	}
	return "", err
}
