package cdp

import (
	"context"
	"encoding/json"
	"strings"

	"tabwire/auth/fault"
	"tabwire/bridge"
)

// maxUndos bounds the scripts, bindings and breakpoints of one session.
const maxUndos = 4096

func scriptHandlers() map[string]handler {
	return map[string]handler{
		"Page.addScriptToEvaluateOnNewDocument":    addScript,
		"Page.removeScriptToEvaluateOnNewDocument": remover(undoScript, "identifier"),
		"Page.setBypassCSP":                        setBypassCSP,
		"Page.createIsolatedWorld":                 createWorld,
		"Runtime.addBinding":                       addBinding,
		"Runtime.removeBinding":                    remover(undoBinding, "name"),
		"Debugger.setBreakpoint":                   setBreakpoint,
		"Debugger.setBreakpointByUrl":              setBreakpoint,
		"Debugger.removeBreakpoint":                remover(undoBreakpoint, "breakpointId"),
	}
}

// remover takes back only what the same session put in place.
func remover(kind, idName string) handler {
	return func(_ *client, cmd *command) (any, error) {
		cmd.view.release(kind + arg[string](cmd, idName))
		return nil, nil
	}
}

func (v *view) room() error {
	if len(v.undos) >= maxUndos {
		return fault.New(fault.RateLimited, "this session already has %d scripts, bindings and breakpoints", maxUndos)
	}
	return nil
}

// install relays a command whose reply names something that must be removed again.
func (c *client) install(cmd *command, kind, idName, removal string) (any, error) {
	v, target := cmd.view, cmd.view.node.target
	if err := v.room(); err != nil {
		return nil, err
	}
	err := target.Relay(cmd.method, cmd.args, func(result json.RawMessage, err error) {
		var fields map[string]any
		_ = json.Unmarshal(result, &fields) // A failure has no result.
		id, installed := fields[idName].(string)
		remove := func() { target.Post(removal, bridge.Params{idName: id}) }
		kept := false
		c.locked(func() {
			if kept = installed && !v.ended; kept {
				v.undos[kind+id] = remove
			}
			c.answer(cmd, result, err)
		})
		if installed && !kept {
			remove()
		}
	})
	if err != nil {
		return nil, err
	}
	return nil, errLater
}

func addScript(c *client, cmd *command) (any, error) {
	// Clients add an empty script, or a lone comment, only to have its world made.
	if source := arg[string](cmd, "source"); source != "" && (!strings.HasPrefix(source, "//") || strings.ContainsAny(source, "\n\r\u2028\u2029")) {
		if err := guard(cmd); err != nil {
			return nil, err
		}
	}
	return c.install(cmd, undoScript, "identifier", "Page.removeScriptToEvaluateOnNewDocument")
}

func setBypassCSP(c *client, cmd *command) (any, error) {
	if err := guard(cmd); err != nil {
		return nil, err
	}
	return c.relay(cmd, nil)
}

// guard keeps what acts on every new document away from those of forbidden sites. Chrome takes no command
// for a page while it navigates, so it is then too late to remove a script: a forbidden frame is blocked, and
// a tab that the person takes to a forbidden site loses the debugger.
func guard(cmd *command) error {
	v, w := cmd.view, cmd.view.node.watch
	if w.straying[v.node.id] {
		return fault.New(fault.URLForbidden, "the page is on its way to a forbidden site")
	}
	if v.undos[undoGuard] != nil {
		return nil
	}
	v.undos[undoGuard], _ = w.tab.StartIntercept(bridge.Interceptor{
		Rank: bridge.RankPolicy, Patterns: []bridge.Pattern{{Type: "Document", Stage: bridge.StageResponse}},
		Paused: func(ctx context.Context, response *bridge.PausedRequest) bool {
			movesOn := response.ResponseErrorReason != "" || (response.ResponseStatusCode/100 == 3 && response.ResponseHeaders.Get("Location") != "")
			if bridge.EventOf(response).Target != v.node.target || movesOn || w.call.Permit(response.Request.URL) == nil {
				return false
			}
			if v.node.kind != bridge.TargetPage || response.FrameID != v.node.id || w.tab.Detach(ctx) != nil {
				response.Fail("BlockedByClient")
			}
			return true
		},
	})
	return nil
}

func createWorld(c *client, cmd *command) (any, error) {
	// The misspelling is Chrome's.
	delete(cmd.args, "grantUniveralAccess")
	return c.relay(cmd, nil)
}

func addBinding(c *client, cmd *command) (any, error) {
	v, name := cmd.view, arg[string](cmd, "name")
	if err := v.room(); err != nil {
		return nil, err
	}
	v.undos[undoBinding+name] = func() {
		// Another session may have a binding of the same name, which then stays.
		method, params := v.node.target.Layer(v, "Runtime.removeBinding", bridge.Params{"name": name})
		_ = v.node.target.Relay(method, params, func(json.RawMessage, error) {}) // A target that is gone has no bindings.
	}
	return c.relay(cmd, nil)
}

func setBreakpoint(c *client, cmd *command) (any, error) {
	// A condition runs wherever the breakpoint falls, which could be in an extension's script.
	byPageURL := cmd.method == "Debugger.setBreakpointByUrl" && strings.HasPrefix(arg[string](cmd, "url"), "http")
	if arg[string](cmd, "condition") != "" && !byPageURL {
		return nil, unsupported("a breakpoint with a condition must name its script by an http or https `url`")
	}
	return c.install(cmd, undoBreakpoint, "breakpointId", "Debugger.removeBreakpoint")
}
