package cdp

import (
	"cmp"
	"context"
	"encoding/json"
	"log/slog"
	"strings"
	"sync/atomic"

	"tabwire/auth/fault"
	"tabwire/bridge"
	"tabwire/broker/api"
	"tabwire/broker/internal/page"
	"tabwire/broker/internal/session"
	"tabwire/broker/internal/transfer"
)

// Handlers lists this package's operations.
func Handlers() []session.Handler { return []session.Handler{session.Handle(api.CDPSend, send)} }

// standIn is the client that a session's `cdp send` calls on one tab go through, so that they meet the
// same filter, and are undone in the same way. Only the call that has the tab's turn uses it.
type standIn struct {
	*client
	pinned bool
}

// gated is the Authority for a call, which the gate paces and records itself.
type gated struct{}

func (gated) Pace(*session.Call) error                    { return nil }
func (gated) Record(*session.Call, string, string, error) {}
func (gated) Destination(c *session.Call, url string) (string, error) {
	return url, c.Permit(url)
}

func send(c *session.Call, p api.CDPSendParams) (api.EvalResult, error) {
	args, err := parseArgs(p.Params)
	if err != nil {
		return api.EvalResult{}, fault.New(fault.InvalidParams, "params must be a JSON object")
	}
	cmd := &command{method: api.Clip(p.Method, maxMethodLength), args: args}
	if domain := cmd.domain(); domain == "Target" || domain == "Fetch" || cmd.method == "Browser.close" || strings.HasSuffix(cmd.method, ".setDownloadBehavior") {
		return api.EvalResult{}, fault.New(fault.Unsupported, "%q needs a client that stays connected", cmd.method).WithHint("`tabwire cdp` prints the URL for one.")
	}
	s := session.State[standIn](c.Tab)
	v, err := s.viewOf(c, p.TargetID)
	if err != nil {
		return api.EvalResult{}, err
	}
	result := json.RawMessage("{}")
	switch {
	case p.Upload == nil:
		result, err = s.run(c, v, cmd)
	case cmd.method == "DOM.setFileInputFiles":
		err = s.setFiles(c, v, cmd, p.Upload)
	default:
		err = fault.New(fault.InvalidParams, "upload is only for DOM.setFileInputFiles")
	}
	if err != nil {
		return api.EvalResult{}, err
	}
	return transfer.DeliverValue(page.Guard(c), result, p.File)
}

func (s *standIn) viewOf(c *session.Call, targetID string) (v *view, err error) {
	if s.client == nil {
		s.client = newClient(c.With(c.Session.Life()), Options{Authority: gated{}, Log: slog.Default()})
		s.out.discard = true
		c.Tab.Defer(func(context.Context) { s.close() })
	}
	main, err := s.adopt(c.Tab.Tab)
	if err != nil {
		return nil, err
	}
	s.locked(func() {
		n := s.find(cmp.Or(targetID, main.id))
		if n == nil || n.target == nil {
			return
		}
		if known := s.viewsWhere(func(v *view) bool { return v.node == n }); len(known) > 0 {
			v = known[0]
		} else {
			v = s.attach(s.views[""], n, false)
		}
	})
	if v == nil {
		return nil, fault.New(fault.NotFound, "the tab has no target %.40q", targetID).WithHint("A cross-site frame's target has the frame's id.")
	}
	return v, nil
}

func (s *standIn) run(c *session.Call, v *view, cmd *command) (result json.RawMessage, err error) {
	type reply struct {
		result json.RawMessage
		err    error
	}
	var replied atomic.Pointer[reply]
	cmd.done = func(result json.RawMessage, err error) {
		replied.Store(&reply{result, err})
		c.Tab.Wake()
	}
	s.execute(c, v, cmd)
	err = c.Tab.Await(c, func() bool { return replied.Load() != nil || c.Tab.Dialog() != nil })
	s.locked(func() {
		// An idle detach would drop what was set.
		if !s.pinned && (bridge.IsSetting(cmd.method) || len(v.undos) > 0) {
			s.pinned = true
			unpin := c.Tab.Pin()
			c.Tab.Defer(func(context.Context) { unpin() })
		}
		s.answer(cmd, nil, cmp.Or[error](err, fault.New(fault.DialogOpen, "a dialog is open")))
	})
	if got := replied.Load(); got != nil {
		return got.result, got.err
	}
	return nil, cmp.Or(err, context.Cause(s.call))
}

// setFiles does what DOM.setFileInputFiles would, with bytes from the agent's machine.
func (s *standIn) setFiles(c *session.Call, v *view, cmd *command, paths []string) error {
	files, err := c.Files.Uploads(paths)
	if err != nil {
		return err
	}
	delete(cmd.args, "files")
	described, err := s.run(c, v, &command{method: "DOM.describeNode", args: cmd.args})
	if err != nil {
		return err
	}
	var input struct {
		Node struct {
			BackendNodeID int
			NodeName      string
		}
		Object struct{ ObjectID string }
	}
	if json.Unmarshal(described, &input) != nil || input.Node.NodeName != "INPUT" {
		return fault.New(fault.WrongElement, "the node is not a file input")
	}
	// Its object is made in the page's own world, which tells its frame.
	target := v.node.target
	if err := target.Send(c, "DOM.resolveNode", bridge.Params{"backendNodeId": input.Node.BackendNodeID}, &input); err != nil {
		return err
	}
	target.Post("Runtime.releaseObject", bridge.Params{"objectId": input.Object.ObjectID})
	holder := target.FrameOf(worldOfObject(input.Object.ObjectID))
	if holder == nil {
		return fault.New(fault.StaleRef, "the input has left the page")
	}
	guarded := page.Guard(c)
	frame, err := page.Open(guarded, guarded.Tab.Frame(holder.ID))
	if err != nil {
		return err
	}
	return transfer.SetFiles(frame, input.Node.BackendNodeID, files)
}
