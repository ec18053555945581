package outline

import (
	"cmp"
	"errors"
	"slices"
	"sync"

	"tabwire/broker/internal/page"
)

const (
	// maxNewListeners bounds the work that one outline spends on them: each costs three commands.
	maxNewListeners = 200
	// maxToldNodes bounds what is remembered of a page that keeps making new ones. Past it, they are told again.
	maxToldNodes = 20_000
)

// listening is, for each frame of a tab, what its library has been told about click listeners.
type listening struct {
	mu     sync.Mutex
	frames map[string]*told
}

// told is used by one call at a time, the one that holds the tab's turn.
type told struct {
	current        func() bool
	documentObject string
	nodes          map[int]bool
}

func (l *listening) of(frame *page.Frame) *told {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.frames[frame.Key] == nil {
		current := map[string]*told{frame.Key: {current: frame.Current, nodes: map[int]bool{}}}
		for key, known := range l.frames {
			if known.current() {
				current[key] = known
			}
		}
		l.frames = current
	}
	return l.frames[frame.Key]
}

// outlineWithListeners outlines one frame, once its library knows which elements listen for clicks.
// Only Chrome can say that.
func outlineWithListeners(c *page.Call, frame *page.Frame, wanted options) (own outline, err error) {
	known := page.State[listening](c.Tab).of(frame)
	isFirst := known.documentObject == ""
	if isFirst {
		if known.documentObject, err = pageDocument(c, frame); err != nil {
			return own, err
		}
	}
	// `pierce` would add shadow roots, but with it Chrome mixes up the worlds' views of a node, and can crash the tab.
	asked := frame.Target.Start("DOMDebugger.getEventListeners", page.Params{"objectId": known.documentObject, "depth": -1})
	// After the first time there is seldom a new one, so the outline need not wait for the answer.
	var early page.PendingCall
	if !isFirst {
		early = frame.Start("outline.js", "outline", wanted)
	}
	fresh, err := newListeners(c, known, asked)
	if err != nil {
		return own, err
	}
	if !isFirst {
		if len(fresh) == 0 {
			err = frame.Wait(early, &own)
			return own, err
		}
		if _, err := early.Wait(c); err != nil {
			return own, err
		}
	}
	if err := tellLibrary(c, frame, fresh); err != nil {
		return own, err
	}
	err = frame.Call("outline.js", "outline", &own, wanted)
	return own, err
}

// pageDocument returns a handle on the document in the page's own world, whose listeners are the ones that matter.
func pageDocument(c *page.Call, frame *page.Frame) (objectID string, err error) {
	world, err := frame.MainWorld()
	if err != nil {
		return "", err
	}
	var evaluation page.Evaluation
	params := page.Params{"expression": "document", "uniqueContextId": world.UniqueID, "silent": true, "disableBreaks": true}
	err = frame.Target.Send(c, "Runtime.evaluate", params, &evaluation)
	return evaluation.Result.ObjectID, unlessRefused(err)
}

// newListeners returns the listening nodes that the library has not been told of.
func newListeners(c *page.Call, known *told, asked *page.Pending) (fresh []int, err error) {
	var reply struct {
		Listeners []struct {
			Type          string
			BackendNodeID int
		}
	}
	if err := asked.Wait(c, &reply); err != nil {
		return nil, unlessRefused(err)
	}
	clicks := []string{"click", "dblclick", "mousedown", "pointerdown"}
	for _, listener := range reply.Listeners {
		if node := listener.BackendNodeID; slices.Contains(clicks, listener.Type) && !known.nodes[node] && len(fresh) < maxNewListeners {
			if len(known.nodes) >= maxToldNodes {
				clear(known.nodes)
			}
			known.nodes[node] = true
			fresh = append(fresh, node)
		}
	}
	return fresh, nil
}

func tellLibrary(c *page.Call, frame *page.Frame, nodes []int) (err error) {
	var resolving []*page.Pending
	for _, node := range nodes {
		resolving = append(resolving, frame.Target.Start("DOM.resolveNode", page.Params{"backendNodeId": node, "executionContextId": frame.World.ID}))
	}
	var notes []page.PendingCall
	for _, pending := range resolving {
		var resolved struct{ Object page.RemoteObject }
		err = cmp.Or(err, unlessRefused(pending.Wait(c, &resolved)))
		if object := resolved.Object.ObjectID; object != "" {
			notes = append(notes, frame.StartOn(object, "outline/listeners.js", "noteListener"))
			frame.Release(object)
		}
	}
	for _, note := range notes {
		if failure := frame.Wait(note, nil); !page.IsOutOfReach(failure) {
			err = cmp.Or(err, failure)
		}
	}
	return err
}

// unlessRefused drops Chrome's refusal of a node or document that has just gone: the outline will not miss it.
func unlessRefused(err error) error {
	if _, refused := errors.AsType[*page.ChromeError](err); refused {
		return nil
	}
	return err
}
