package cdp

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"tabwire/bridge"
)

// maxRequests is how many of a tab's latest requests a client can still hear of and read.
const maxRequests = 10000

// structure is all that a client hears of a target that holds a forbidden frame.
var structure = []string{
	"Page.frameAttached", "Page.frameDetached", "Page.frameNavigated", "Page.navigatedWithinDocument", "Page.lifecycleEvent",
	"Page.frameStartedLoading", "Page.frameStoppedLoading", "Page.domContentEventFired", "Page.loadEventFired", "Inspector.targetCrashed",
	"Runtime.executionContextCreated", "Runtime.executionContextDestroyed", "Runtime.executionContextsCleared",
}

// requests remembers which of a tab's requests went to permitted sites.
type requests struct {
	permitted map[string]bool
	order     []string
}

func (r *requests) note(id string, permitted bool) {
	if r.permitted == nil {
		r.permitted = map[string]bool{}
	}
	if _, known := r.permitted[id]; !known {
		if r.order = append(r.order, id); len(r.order) > maxRequests {
			delete(r.permitted, r.order[0])
			r.order = r.order[1:]
		}
	}
	r.permitted[id] = permitted
}

// take passes one of a tab's events to the sessions that hear it.
func (c *client) take(w *watch, event bridge.Event) {
	w.screening.Note(w.guarded, event.Method)
	switch event.Method {
	case "Page.screencastFrame":
		// Chrome sends no more until each frame is acknowledged, and the client will not see this one.
		var shot struct{ SessionID int }
		if w.screening.Withholds() && event.Decode(&shot) {
			event.Target.Post("Page.screencastFrameAck", bridge.Params{"sessionId": shot.SessionID})
		}
	case bridge.EventClosed:
		c.reconcile(w)
		w.stop()
		delete(c.watches, w.tab.Tab)
		return
	case bridge.EventDropped:
		c.tellDropped(w, event)
		return
	case bridge.EventDetached, "Target.detachedFromTarget":
		c.prune(w, w.tab.Targets())
		return
	case "Page.frameNavigated", "Page.frameDetached", "Page.navigatedWithinDocument":
		var moved struct {
			FrameID, Reason string
			Frame           struct{ ID string }
		}
		if event.Decode(&moved) && moved.Reason != "swap" {
			delete(w.straying, moved.Frame.ID+moved.FrameID)
		}
		if w.page() != nil {
			c.reconcile(w)
		}
	}
	n := w.nodeOf(event.Target)
	if n == nil {
		return
	}
	n.noteWorld(event)
	if strings.HasPrefix(event.Method, "Network.") {
		event = w.vetRequest(event)
	}
	hearers := c.viewsWhere(func(v *view) bool { return v.node == n && v.wants(event) })
	if len(hearers) == 0 {
		return
	}
	if params, ok := n.vet(event); ok {
		for _, v := range hearers {
			c.emit(v, event.Method, params)
		}
	}
}

// tellDropped uses the log that clients show with the console.
func (c *client) tellDropped(w *watch, event bridge.Event) {
	var dropped bridge.Dropped
	event.Decode(&dropped)
	text := fmt.Sprintf("tabwire could not keep up with this page, and dropped %d console lines and %d socket messages", dropped.Console, dropped.Messages)
	if dropped.Detached {
		text = "tabwire could not keep up with this page's events, and lets go of it"
	}
	entry := bridge.Params{"source": "other", "level": "warning", "text": text, "timestamp": time.Now().UnixMilli()}
	for _, v := range c.viewsWhere(func(v *view) bool {
		return v.node == w.page() && (v.hears["Log"] || v.hears["Runtime"] || v.hears["Network"])
	}) {
		c.emit(v, "Log.entryAdded", encode(bridge.Params{"entry": entry}))
	}
}

func (v *view) wants(event bridge.Event) bool {
	domain, _, _ := strings.Cut(event.Method, ".")
	switch event.Method {
	case "Inspector.targetCrashed", "Inspector.targetReloadedAfterCrash":
		return true
	case "Inspector.workerScriptLoaded":
		return v.hears["Runtime"]
	case "Input.dragIntercepted":
		return true
	case "Page.javascriptDialogOpening":
		// One that the broker has answered, as it does when it closes a tab, is not the client's to answer.
		return v.hears[domain] && v.node.watch.tab.Dialog() != nil
	case lifecycle:
		return v.hears[lifecycle]
	case "Page.screencastFrame", "Page.screencastVisibilityChanged":
		return v.undos[undoScreencast] != nil && !v.node.watch.screening.Withholds()
	case "Page.downloadWillBegin", "Page.downloadProgress":
		return v.hears[domain] && !v.node.watch.captures.Load()
	case "Runtime.bindingCalled":
		var called struct{ Name string }
		return event.Decode(&called) && v.undos[undoBinding+called.Name] != nil
	}
	return v.hears[domain]
}

// noteWorld keeps track of the contexts of extensions, tabwire's and any other.
func (n *node) noteWorld(event bridge.Event) {
	switch event.Method {
	case "Runtime.executionContextsCleared":
		// The numbers start anew in another process.
		clear(n.hidden)
	case "Runtime.executionContextCreated":
		var created struct {
			Context struct {
				bridge.World
				Name string
			}
		}
		world := &created.Context
		if !event.Decode(&created) {
			return
		}
		delete(n.hidden, strconv.Itoa(world.ID))
		if bridge.IsOwnWorld(world.Name, world.Origin) || strings.HasPrefix(world.Origin, "chrome-extension:") {
			n.hidden[strconv.Itoa(world.ID)], n.hidden[world.UniqueID] = true, true
		}
	}
}

// vet returns an event as the client may see it, if it may.
func (n *node) vet(event bridge.Event) (params any, ok bool) {
	if n.sealed && !slices.Contains(structure, event.Method) {
		return nil, false
	}
	switch domain, _, _ := strings.Cut(event.Method, "."); {
	case domain == "Page" && event.Method != lifecycle && event.Method != "Page.screencastFrame":
		return masker(n.watch.call)(event.Params), true
	case (domain == "Runtime" || domain == "Debugger") && len(n.hidden) > 0:
		var from struct {
			ExecutionContextID int
			Context            struct{ ID int }
		}
		return event.Params, event.Decode(&from) && !n.hidden[strconv.Itoa(from.ExecutionContextID+from.Context.ID)]
	}
	return event.Params, true
}

// vetRequest blanks the method of an event that concerns a forbidden site. To the client, a request that is
// redirected to one fails there.
func (w *watch) vetRequest(event bridge.Event) bridge.Event {
	var about struct {
		RequestID, URL, Type, FrameID string
		Timestamp                     float64
		Request                       struct{ URL string }
	}
	if !event.Decode(&about) || about.RequestID == "" {
		return event
	}
	permitted, known := w.requests.permitted[about.RequestID]
	if url := about.Request.URL + about.URL; url != "" {
		redirected := permitted
		permitted = w.call.Permit(url) == nil
		w.requests.note(about.RequestID, permitted)
		if about.Type == "Document" {
			if delete(w.straying, about.FrameID); !permitted {
				w.straying[about.FrameID] = true
			}
		}
		if redirected && !permitted {
			event.Method, event.Params = "Network.loadingFailed", encode(bridge.Params{
				"requestId": about.RequestID, "timestamp": about.Timestamp, "type": about.Type, "errorText": "net::ERR_BLOCKED_BY_CLIENT",
			})
			return event
		}
	}
	// Extra information may come first, and the extension has taken other sites' cookies out of it.
	if !permitted && (known || !strings.HasSuffix(event.Method, "ExtraInfo")) {
		event.Method = ""
	}
	return event
}
