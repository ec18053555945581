package cdp

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/session"
	"tabwire/tunnel"
)

const (
	// maxMethodLength keeps what is echoed of a method short.
	maxMethodLength = 100
	// workLimit bounds a command that the broker answers by itself. A long page's picture is the slowest.
	workLimit = time.Minute
)

// command is one of a client's, from its arrival until its reply.
type command struct {
	method string
	// args is a map, because a struct would take "URL" for "url" where Chrome does not.
	args map[string]json.RawMessage
	view *view
	// call is aimed at the view's tab, if it has one.
	call *session.Call
	done func(result json.RawMessage, err error)
}

// handler answers a command, with the client's mutex held. errLater says that the reply will follow.
type handler func(*client, *command) (result any, err error)

var errLater = errors.New("the reply follows")

func (cmd *command) domain() string {
	domain, _, _ := strings.Cut(cmd.method, ".")
	return domain
}

// arg is a parameter's value, or the zero value if it is absent or of another type.
func arg[T any](cmd *command, name string) (value T) {
	_ = json.Unmarshal(cmd.args[name], &value)
	return value
}

func (cmd *command) set(name string, value any) {
	cmd.args[name], _ = json.Marshal(value) // Only plain data is passed.
}

func parseArgs(params json.RawMessage) (map[string]json.RawMessage, error) {
	var args map[string]json.RawMessage
	if len(params) > 0 && json.Unmarshal(params, &args) != nil {
		return nil, &api.CDPError{Code: api.CDPInvalidParams, Message: "Message may have object 'params' property"}
	}
	if args == nil {
		args = map[string]json.RawMessage{}
	}
	return args, nil
}

// parse returns as much of a message as it could read, so that an error can carry its id.
func parse(data []byte) (api.CDPMessage, map[string]json.RawMessage, error) {
	var message api.CDPMessage
	err := json.Unmarshal(data, &message)
	_, mistyped := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case err != nil && !mistyped:
		return api.CDPMessage{}, nil, &api.CDPError{Code: api.CDPParseError, Message: "Message must be valid JSON"}
	case err != nil || message.Method == "" || len(message.Method) > maxMethodLength:
		return message, nil, &api.CDPError{Code: api.CDPInvalidRequest, Message: "Message must have an integer 'id' and a string 'method'"}
	}
	args, err := parseArgs(message.Params)
	return message, args, err
}

func (c *client) receive(data []byte) {
	defer c.survive()
	message, args, err := parse(data)
	if err == nil && message.ID == nil {
		if c.takeAside(message) {
			return
		}
		err = &api.CDPError{Code: api.CDPInvalidRequest, Message: "Message must have integer 'id' property"}
	}
	if err != nil {
		c.out.reply(message.ID, "", nil, err)
		return
	}
	cmd := &command{method: message.Method, args: args, done: func(result json.RawMessage, err error) {
		c.out.reply(message.ID, message.SessionID, result, err)
	}}
	c.mu.Lock()
	v := c.views[message.SessionID]
	c.mu.Unlock()
	if v == nil {
		c.out.reply(message.ID, "", nil, errNoSession())
		return
	}
	c.execute(c.call, v, cmd)
}

func errNoSession() error {
	return asChrome(api.CDPSessionNotFound, "Session with given id not found.")
}

// takeAside handles what the endpoint itself says. A client that says the same gains nothing by it.
func (c *client) takeAside(message api.CDPMessage) bool {
	var aside api.CDPAside
	if json.Unmarshal(message.Params, &aside) != nil {
		return false
	}
	switch message.Method {
	case api.CDPOffer:
		c.offered = aside.Port
	case api.CDPSaved:
		c.locked(func() { c.finishDownload(aside.GUID, aside.Path != "", aside.Path) })
	default:
		return false
	}
	return true
}

// execute returns once the command is on its way, so that the next cannot overtake it.
func (c *client) execute(call *session.Call, v *view, cmd *command) {
	cmd.view, cmd.call = v, call
	if v.node != nil {
		cmd.call = call.On(v.node.watch.tab)
	}
	handle, err := route(cmd)
	if err == nil {
		err = c.prepare(cmd)
	}
	c.locked(func() {
		c.pending++
		v.pending[cmd] = true
		var result any
		switch {
		case err != nil:
		case v.ended:
			err = errNoSession()
		case c.pending > maxPending:
			err = fault.New(fault.RateLimited, "%d commands already wait for their replies", maxPending)
		default:
			result, err = handle(c, cmd)
		}
		if !errors.Is(err, errLater) {
			c.answer(cmd, result, err)
		}
	})
}

// answer replies, unless the end of the command's session already has.
func (c *client) answer(cmd *command, result any, err error) {
	if !cmd.view.pending[cmd] {
		return
	}
	delete(cmd.view.pending, cmd)
	c.pending--
	if fault.Is(err, fault.URLForbidden, fault.PageRestricted, fault.AccessDenied, fault.ScopeMissing, fault.Unsupported) {
		c.background(func() { c.Authority.Record(cmd.call, logName(cmd.method), arg[string](cmd, "url"), err) })
	}
	encoded := encode(result)
	if len(encoded) > maxPayloadBytes || (fault.Is(err, fault.TooLarge) && cmd.domain() == "Runtime") {
		encoded, err = api.CDPTooLarge(cmd.method == "Runtime.evaluate" || cmd.method == "Runtime.callFunctionOn", tunnel.MaxMessageSize)
	}
	cmd.done(encoded, err)
}

// later answers a command with work that waits for the browser, and so runs without the mutex.
func (c *client) later(cmd *command, work func(call *session.Call) (any, error)) (any, error) {
	c.background(func() {
		ctx, cancel := context.WithTimeout(cmd.call, workLimit)
		defer cancel()
		result, err := work(cmd.call.With(ctx))
		c.locked(func() { c.answer(cmd, result, err) })
	})
	return nil, errLater
}

// relay passes a command to the view's target. amend, if set, sees a good reply before the client does.
func (c *client) relay(cmd *command, amend func(json.RawMessage) any) (any, error) {
	target := cmd.view.node.target
	method, params := target.Layer(cmd.view, cmd.method, cmd.args)
	err := target.Relay(method, params, func(result json.RawMessage, err error) {
		c.locked(func() {
			if err == nil && amend != nil && !cmd.view.ended {
				c.answer(cmd, amend(result), nil)
			} else {
				c.answer(cmd, result, err)
			}
		})
	})
	if err != nil {
		return nil, err
	}
	return nil, errLater
}

func passOn(c *client, cmd *command) (any, error) { return c.relay(cmd, nil) }

func accept(*client, *command) (any, error) { return nil, nil }
