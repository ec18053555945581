package cdp

import (
	"context"
	"maps"

	"tabwire/bridge"
	"tabwire/broker/api"
	"tabwire/broker/internal/session"
)

// maxPatterns bounds what one session asks to have paused.
const maxPatterns = 256

// fetch is a session's use of the Fetch domain, as one of the tab's interceptors.
type fetch struct {
	remove func()
	// held is the requests that wait for the client, by id.
	held map[string]heldRequest
}

type heldRequest struct {
	*bridge.PausedRequest
	// taken gets false if the request is to go on to the next interceptor.
	taken chan bool
}

func fetchHandlers() map[string]handler {
	return map[string]handler{
		"Fetch.enable":                   enableFetch,
		"Fetch.disable":                  disable,
		"Fetch.continueRequest":          answerRequest,
		"Fetch.continueResponse":         answerRequest,
		"Fetch.continueWithAuth":         answerRequest,
		"Fetch.failRequest":              answerRequest,
		"Fetch.fulfillRequest":           answerRequest,
		"Fetch.getResponseBody":          readHeld,
		"Fetch.takeResponseBodyAsStream": readHeld,
	}
}

func enableFetch(c *client, cmd *command) (any, error) {
	v := cmd.view
	if !v.node.target.HasFrames() {
		return nil, asChrome(api.CDPMethodNotFound, "'Fetch.enable' wasn't found")
	}
	wanted := bridge.Interceptor{Rank: bridge.RankClient, Patterns: arg[[]bridge.Pattern](cmd, "patterns")}
	if wanted.Patterns == nil {
		wanted.Patterns = []bridge.Pattern{{}}
	}
	if len(wanted.Patterns) > maxPatterns {
		return nil, unsupported("Fetch.enable takes up to %d patterns", maxPatterns)
	}
	// Its context is not heeded, because a request stays held when the client only changes its patterns.
	wanted.Paused = func(_ context.Context, request *bridge.PausedRequest) bool { return c.hold(v, request) }
	if arg[bool](cmd, "handleAuthRequests") {
		wanted.Challenged = wanted.Paused
	}
	remove, inForce := v.node.watch.tab.StartIntercept(wanted)
	if v.fetch == nil {
		v.fetch = &fetch{held: map[string]heldRequest{}}
		v.undos["Fetch"] = v.stopFetch
	} else {
		v.fetch.remove()
	}
	v.fetch.remove = remove
	return c.later(cmd, func(call *session.Call) (any, error) {
		err := inForce(call)
		if err != nil {
			// A pattern that Chrome refuses would spoil the tab's other interceptors.
			remove()
		}
		return nil, err
	})
}

func (v *view) stopFetch() {
	for _, request := range v.fetch.held {
		request.taken <- false
	}
	v.fetch.remove()
	v.fetch = nil
}

// hold shows a request to the client, and waits for its answer or its leaving.
func (c *client) hold(v *view, request *bridge.PausedRequest) (taken bool) {
	n := v.node
	if bridge.EventOf(request).Target != n.target || n.watch.call.Permit(request.Request.URL) != nil {
		return false
	}
	var answered chan bool
	c.locked(func() {
		if v.fetch != nil && !n.sealed {
			answered = make(chan bool, 1)
			v.fetch.held[request.RequestID] = heldRequest{request, answered}
			c.emit(v, bridge.EventOf(request).Method, bridge.EventOf(request).Params)
		}
	})
	return answered != nil && <-answered
}

func heldBy(cmd *command) (heldRequest, error) {
	if f := cmd.view.fetch; f != nil {
		if request, ok := f.held[arg[string](cmd, "requestId")]; ok {
			return request, nil
		}
	}
	return heldRequest{}, asChrome(api.CDPInvalidParams, "Invalid InterceptionId.")
}

func readHeld(c *client, cmd *command) (any, error) {
	if _, err := heldBy(cmd); err != nil {
		return nil, err
	}
	return c.relay(cmd, nil)
}

func answerRequest(c *client, cmd *command) (any, error) {
	request, err := heldBy(cmd)
	if err != nil {
		return nil, err
	}
	f := cmd.view.fetch
	delete(f.held, request.RequestID)
	continues := cmd.method == "Fetch.continueRequest"
	if (continues || cmd.method == "Fetch.continueResponse") && len(cmd.args) == 1 {
		request.taken <- false
		return nil, nil
	}
	params := bridge.Params{}
	if continues && request.Stage() == bridge.StageRequest {
		maps.Copy(params, request.Amendments())
	}
	for name, value := range cmd.args {
		params[name] = value
	}
	return c.later(cmd, func(call *session.Call) (any, error) {
		err := bridge.EventOf(request.PausedRequest).Target.Send(call, cmd.method, params, nil)
		if err != nil {
			// Chrome refused the answer, and the request must not hang.
			request.Fail("Failed")
		}
		request.taken <- true
		return nil, err
	})
}
