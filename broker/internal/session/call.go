package session

import (
	"context"
	"encoding/json"
	"net/url"
	"strings"

	"tabwire/auth"
	"tabwire/auth/fault"
	"tabwire/bridge"
	"tabwire/broker/api"
)

// Gate is the authority behind a Call, for the checks that only a running handler can ask for.
type Gate interface {
	// Run passes one call made by another through every check.
	Run(parent *Call, request *api.Decoded) (api.Result, error)
	// Permit says whether the caller may see or act on what is at a URL.
	Permit(c *Call, url string) error
	// PermitByPolicy is the part of Permit that no grant can lift: the token's sites and the site policy.
	PermitByPolicy(c *Call, url string) error
	// PermitControl says whether the person lets the caller do anything at all on a URL's site, as a script could.
	PermitControl(c *Call, url string) error
	// Destination is Permit for a URL that no parameter holds. It first forwards its port, and returns the URL to load.
	Destination(c *Call, url string) (string, error)
	// RequireConsent says whether the person gave a separate consent.
	RequireConsent(c *Call, consent api.Consent) error
	// Serves says whether a URL leads to the caller's own machine, through one of its forwards.
	Serves(c *Call, url string) bool
}

// Call is one authorized call, as its handler sees it. It is the handler's context: it ends at the
// deadline, on cancel, on pause, and with the session.
type Call struct {
	context.Context
	Caller  Caller
	Session *Session
	Request *api.Decoded
	// Browser is set from api.NeedsBrowser up, and Tab from api.NeedsTab up.
	Browser *bridge.Browser
	Tab     *Tab
	// Parent is the call that this one is a step of.
	Parent *Call
	// HasTurn says that this call holds its tab's turn, which its steps then share.
	HasTurn bool
	Files   *Files
	Gate    Gate
	// Ahead is what this step may do along with its own work, and Next what this call offers to the step that it runs.
	Ahead, Next *Lookahead
}

// Lookahead lets one step of a batch do those after it too, where that is quicker. They must need nothing that it does not.
type Lookahead struct {
	// Steps are for the same tab.
	Steps []*api.Decoded
	// Done has the outcomes of the first steps, if the handler did any. Only the last may have failed.
	Done []StepOutcome
	// Futile says that the page allowed no more than one step at a time, so trying again would only cost.
	Futile bool
}

// StepOutcome is what a step would have returned by itself.
type StepOutcome struct {
	Result api.Result
	Err    error
}

type callKey struct{}

// Value implements context.Context.
func (c *Call) Value(key any) any {
	if key == (callKey{}) {
		return c
	}
	return c.Context.Value(key)
}

// CallOf returns the call beneath a handler's, with its unguarded tab. Handlers cannot import this package, so they have no such way.
func CallOf(ctx context.Context) *Call { return ctx.Value(callKey{}).(*Call) }

// With returns the same call under a narrower context.
func (c *Call) With(ctx context.Context) *Call {
	narrowed := *c
	narrowed.Context = ctx
	return &narrowed
}

// On returns the same call aimed at another of the session's tabs, such as one that it just opened.
func (c *Call) On(tab *Tab) *Call {
	moved := *c
	moved.Tab, moved.Browser, moved.HasTurn = tab, tab.Browser, false
	return &moved
}

// Permit says whether the caller may see or act on what is at a URL.
func (c *Call) Permit(url string) error { return c.Gate.Permit(c, url) }

// ShownURL is the URL, or only its origin if the site is forbidden: a path or query may hold a secret.
func (c *Call) ShownURL(raw string) string {
	if c.Permit(raw) == nil {
		return raw
	}
	if browser := c.Session.Hub().Known(c.Session.BrowserName()); browser != nil && browser.Access().SignsIn(c.Caller.ID) {
		return "(where the person is signing in)"
	}
	parsed, err := url.Parse(raw)
	if err != nil {
		return "(forbidden)"
	}
	return parsed.Scheme + "://" + parsed.Host + " (forbidden)"
}

// ShownSource is ShownURL for a place in a stack, which may also be a name such as webpack:///app.js.
func (c *Call) ShownSource(source string) string {
	if strings.HasPrefix(source, "http") {
		return c.ShownURL(source)
	}
	return source
}

// RequireScope is for a scope that depends on a parameter's value, which a declaration cannot say.
func (c *Call) RequireScope(scope auth.Scope) error {
	return c.Caller.RequireScope(c.Request.Op, scope)
}

// RequireScriptRight must pass before anything of the agent's that can run as script reaches the origin
// of url: markup, a response's body, a userscript. An owner that serves the origin could put script there anyway.
func (c *Call) RequireScriptRight(url string) error {
	if err := c.Gate.PermitControl(c, url); err != nil {
		return err
	}
	if c.Caller.Has(auth.ScopeEval) || c.Gate.Serves(c, url) {
		return nil
	}
	return fault.New(fault.ScopeMissing, "%s could run script on a site that this owner does not serve, which needs the scope %q", c.Request.Op.Name, auth.ScopeEval)
}

// RequireConsent is RequireScope for a separate consent.
func (c *Call) RequireConsent(consent api.Consent) error { return c.Gate.RequireConsent(c, consent) }

// Run runs another operation as a step of this one, on this call's tab unless the step names its own.
func (c *Call) Run(step api.Step) (api.Result, error) {
	request, err := step.Decode()
	if err != nil {
		return nil, err
	}
	return c.Gate.Run(c, request)
}

// Run is Call.Run with types.
func Run[P any, R api.Result](c *Call, op api.Op[P, R], params P) (R, error) {
	return run[R](c, params, func(raw json.RawMessage) (*api.Decoded, error) { return api.Step{Op: op.Name, Params: raw}.Decode() })
}

// RunSolo is Run for an operation that an agent may not use as a step, where a handler has a need of its own for it.
func RunSolo[P any, R api.Result](c *Call, op api.Op[P, R], params P) (R, error) {
	return run[R](c, params, op.Decode)
}

func run[R api.Result](c *Call, params any, decode func(json.RawMessage) (*api.Decoded, error)) (typed R, err error) {
	raw, err := json.Marshal(params)
	if err != nil {
		return typed, err
	}
	request, err := decode(raw)
	if err != nil {
		return typed, err
	}
	result, err := c.Gate.Run(c, request)
	typed, _ = result.(R)
	return typed, err
}

// Handler is what an operation does.
type Handler struct {
	Op  *api.Operation
	Run func(*Call) (api.Result, error)
}

// Partial is a result that is worth showing beside an error, because it says how far the call got.
type Partial interface {
	api.Result
	IsPartial() bool
}

// Handle binds a function to its declaration.
func Handle[P any, R api.Result](op api.Op[P, R], run func(*Call, P) (R, error)) Handler {
	return Handler{Op: op.Operation, Run: func(c *Call) (api.Result, error) {
		result, err := run(c, *c.Request.Params.(*P))
		if partial, ok := any(result).(Partial); err != nil && !(ok && partial.IsPartial()) {
			return nil, err
		}
		return result, err
	}}
}
