package page

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"tabwire/bridge"
)

// Event is a CDP event of a permitted frame, or one of the tab's own, which have no Target.
type Event struct {
	Method string
	Target Target
	Params json.RawMessage
}

// Decode reads the event's parameters, and reports whether they fit.
func (e Event) Decode(params any) bool { return json.Unmarshal(e.Params, params) == nil }

// Listen calls f with each event of those methods that comes from a permitted frame, in Chrome's order.
// f must not block: it may Post or Start, but not Wait.
func (t *Tab) Listen(f func(Event), method string, others ...string) (stop func()) {
	return t.raw.Listen(func(raw bridge.Event) {
		if raw.Method != method && !slices.Contains(others, raw.Method) {
			return
		}
		if event, permitted := t.event(raw); permitted {
			f(event)
		}
	})
}

// OnEvent calls f after every event, and tells it nothing but the method. f must not block.
func (t *Tab) OnEvent(f func(method string)) (stop func()) {
	return t.raw.Listen(func(raw bridge.Event) { f(raw.Method) })
}

func (t *Tab) event(raw bridge.Event) (_ Event, permitted bool) {
	event := Event{Method: raw.Method, Params: raw.Params}
	if raw.Target == nil {
		return event, true
	}
	event.Target = Target{raw.Target, t}
	// Each domain names an event's frame in its own way.
	var about struct {
		FrameID, URL            string
		Frame                   struct{ ID string }
		ExecutionContextAuxData struct{ FrameID string }
		Context                 struct{ AuxData struct{ FrameID string } }
		ExecutionContextID      int
	}
	raw.Decode(&about)
	frameID := cmp.Or(about.FrameID, about.Frame.ID, about.ExecutionContextAuxData.FrameID, about.Context.AuxData.FrameID)
	if frameID == "" && about.ExecutionContextID != 0 {
		if frame := raw.Target.FrameOf(about.ExecutionContextID); frame != nil {
			frameID = frame.ID
		}
	}
	if raw.Method == "Page.frameStartedNavigating" && t.Frame(frameID).IsMain() && t.Browser.judge().Permit(about.URL) == nil {
		return event, true // It tells only where the tab is going.
	}
	return event, event.Target.permit(frameID) == nil
}

// Intercept adds an interceptor, which lasts across a detach. It is offered only the requests of permitted frames,
// and the documents of permitted sites. It is in force on return, or from the next attach. remove does not block.
func (t *Tab) Intercept(ctx context.Context, added Interceptor) (remove func(), err error) {
	guard := func(handle func(context.Context, *PausedRequest) bool) func(context.Context, *PausedRequest) bool {
		if handle == nil {
			return nil
		}
		return func(ctx context.Context, request *PausedRequest) bool {
			return t.permitRequest(request) == nil && handle(ctx, request)
		}
	}
	return t.raw.Intercept(ctx, Interceptor{
		Rank: added.Rank, Patterns: added.Patterns, Fresh: added.Fresh, Paused: guard(added.Paused), Challenged: guard(added.Challenged),
	})
}

func (t *Tab) permitRequest(request *PausedRequest) error {
	if frame := t.Frame(request.FrameID); !frame.Gone() && !frame.IsMain() {
		if err := frame.Parent().Permit(); err != nil {
			return err
		}
	}
	return t.Browser.judge().Permit(t.SiteOf(request))
}

// SiteOf is the site that will use a response: a document's own, and otherwise that of the frame that asked.
func (t *Tab) SiteOf(request *PausedRequest) string {
	if frame := t.raw.Frame(request.FrameID); frame != nil && request.ResourceType != "Document" {
		return frame.Site()
	}
	return request.Request.URL
}
