package outline

import (
	"cmp"
	"errors"
	"slices"
	"sync"

	"tabwire/bridge"
	"tabwire/broker/internal/page"
	"tabwire/broker/internal/session"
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
	frames map[*bridge.Document]*told
}

// told is used by one call at a time, the one that holds the tab's turn.
type told struct {
	documentObject string
	nodes          map[int]bool
}

func (l *listening) of(document *bridge.Document) *told {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.frames[document] == nil {
		current := map[*bridge.Document]*told{document: {nodes: map[int]bool{}}}
		for other, known := range l.frames {
			if other.Current() {
				current[other] = known
			}
		}
		l.frames = current
	}
	return l.frames[document]
}

// outlineWithListeners outlines one frame, once its library knows which elements listen for clicks.
// Only Chrome can say that.
func outlineWithListeners(c *session.Call, frame *page.Frame, wanted options) (own outline, err error) {
	known := session.State[listening](c.Tab).of(frame.Document)
	isFirst := known.documentObject == ""
	if isFirst {
		if known.documentObject, err = pageDocument(c, frame); err != nil {
			return own, err
		}
	}
	// `pierce` would add shadow roots, but with it Chrome mixes up the worlds' views of a node, and can crash the tab.
	asked := frame.Target.Start("DOMDebugger.getEventListeners", bridge.Params{"objectId": known.documentObject, "depth": -1})
	// After the first time there is seldom a new one, so the outline need not wait for the answer.
	var early bridge.PendingCall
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
func pageDocument(c *session.Call, frame *page.Frame) (objectID string, err error) {
	world, err := frame.Frame.MainWorld(c)
	if err != nil {
		return "", err
	}
	var evaluation bridge.Evaluation
	params := bridge.Params{"expression": "document", "uniqueContextId": world.UniqueID, "silent": true, "disableBreaks": true}
	err = frame.Target.Send(c, "Runtime.evaluate", params, &evaluation)
	return evaluation.Result.ObjectID, unlessRefused(err)
}

// newListeners returns the listening nodes that the library has not been told of.
func newListeners(c *session.Call, known *told, asked *bridge.Pending) (fresh []int, err error) {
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

func tellLibrary(c *session.Call, frame *page.Frame, nodes []int) (err error) {
	var resolving []*bridge.Pending
	for _, node := range nodes {
		resolving = append(resolving, frame.Target.Start("DOM.resolveNode", bridge.Params{"backendNodeId": node, "executionContextId": frame.World.ID}))
	}
	var notes []bridge.PendingCall
	for _, pending := range resolving {
		var resolved struct{ Object bridge.RemoteObject }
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
	if _, refused := errors.AsType[*bridge.ChromeError](err); refused {
		return nil
	}
	return err
}
