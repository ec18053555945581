// Package page is a handler's only way to a tab. Whatever it hands out has been through site policy:
// frames, commands, input, captures, events, requests and logs. exceptions.go names all that works on a forbidden page.
package page

import (
	"context"

	"tabwire/auth"
	"tabwire/broker/api"
	"tabwire/broker/internal/session"
)

// Call is one authorized call, as its handler sees it. It is the handler's context: it ends at the
// deadline, on cancel, on pause, and with the session.
type Call struct {
	context.Context
	Caller  session.Caller
	Session *Session
	Request *api.Decoded
	// Browser is set from api.NeedsBrowser up, and Tab from api.NeedsTab up.
	Browser *Browser
	Tab     *Tab
	Files   *session.Files

	raw *session.Call
}

// Guard returns a call as a handler may have it.
func Guard(raw *session.Call) *Call {
	s := sessionOf(raw)
	return &Call{Context: raw, Caller: raw.Caller, Session: s, Request: raw.Request, Browser: s.browser(raw.Browser), Tab: s.tab(raw.Tab), Files: raw.Files, raw: raw}
}

// Handle binds a function to its declaration.
func Handle[P any, R api.Result](op api.Op[P, R], run func(*Call, P) (R, error)) Handler {
	return session.Handle(op, func(raw *session.Call, params P) (R, error) {
		c := Guard(raw)
		result, err := run(c, params)
		return result, withNearMisses(c, err)
	})
}

// With returns the same call under a narrower context.
func (c *Call) With(ctx context.Context) *Call {
	narrowed := *c
	narrowed.raw = c.raw.With(ctx)
	narrowed.Context = narrowed.raw
	return &narrowed
}

// On returns the same call aimed at another of the session's tabs, such as one that it just opened.
func (c *Call) On(tab *Tab) *Call {
	moved := *c
	moved.raw = c.raw.On(tab.raw)
	moved.Context, moved.Tab, moved.Browser = moved.raw, tab, tab.Browser
	return &moved
}

// Outer lists the operations that this call is a step of, the innermost first.
func (c *Call) Outer() (ops []*api.Operation) {
	for outer := c.raw.Parent; outer != nil; outer = outer.Parent {
		ops = append(ops, outer.Request.Op)
	}
	return ops
}

// Permit says whether the caller may see or act on what is at a URL. A handler needs it only for a URL
// that comes from elsewhere than the tab, such as a file or something that the session kept.
func (c *Call) Permit(url string) error { return c.raw.Permit(url) }

// Destination is Permit for a URL to load that no parameter holds. It first forwards its port, and returns the URL to use.
func (c *Call) Destination(url string) (string, error) { return c.raw.Gate.Destination(c.raw, url) }

// ShownURL is the URL, or only its origin if the site is forbidden: a path or query may hold a secret.
func (c *Call) ShownURL(url string) string { return c.raw.ShownURL(url) }

// ShownSource is ShownURL for a place in a stack, which may also be a name such as webpack:///app.js.
func (c *Call) ShownSource(source string) string { return c.raw.ShownSource(source) }

// RequireScope is for a scope that depends on a parameter's value, which a declaration cannot say.
func (c *Call) RequireScope(scope auth.Scope) error { return c.raw.RequireScope(scope) }

// RequireConsent is RequireScope for a separate consent.
func (c *Call) RequireConsent(consent api.Consent) error { return c.raw.RequireConsent(consent) }

// RequireScriptRight must pass before anything of the agent's that can run as script reaches the origin of url.
func (c *Call) RequireScriptRight(url string) error { return c.raw.RequireScriptRight(url) }

// TakeEffects returns what has happened in a tab since it was last asked.
func (c *Call) TakeEffects(tab *Tab) api.Effects { return c.raw.TakeEffects(tab.raw) }

// TakeErrors returns the tab's new console errors, which TakeEffects then leaves out, and counts those too many to keep.
func (c *Call) TakeErrors() (entries []ConsoleEntry, more int) {
	taken, more := c.raw.TakeErrors(c.Tab.raw)
	permits := c.Tab.permits()
	for _, entry := range taken {
		entry, _ = shownEntry(permits, entry)
		entries = append(entries, entry)
	}
	return entries, more
}

// Run runs another operation as a step of this one, on this call's tab unless the step names its own.
func (c *Call) Run(step api.Step) (api.Result, error) { return c.raw.Run(step) }

// RunDecoded is Run for a step that has been checked already.
func (c *Call) RunDecoded(step *api.Decoded) (api.Result, error) { return c.raw.Gate.Run(c.raw, step) }

// Lookahead is for RunAhead.
type Lookahead = session.Lookahead

// StepOutcome is one of a Lookahead's.
type StepOutcome = session.StepOutcome

// RunAhead is RunDecoded for a step that may also do those after it.
func (c *Call) RunAhead(step *api.Decoded, ahead *Lookahead) (api.Result, error) {
	offering := *c.raw
	offering.Next = ahead
	return offering.Gate.Run(&offering, step)
}

// TakeAhead returns the steps that this one may do too, or nil. Only the first to ask gets them.
func (c *Call) TakeAhead() (ahead *Lookahead) {
	ahead, c.raw.Ahead = c.raw.Ahead, nil
	return ahead
}

// Run is Call.Run with types.
func Run[P any, R api.Result](c *Call, op api.Op[P, R], params P) (R, error) {
	return session.Run(c.raw, op, params)
}

// RunSolo is Run for an operation that an agent may not use as a step, where a handler has a need of its own for it.
func RunSolo[P any, R api.Result](c *Call, op api.Op[P, R], params P) (R, error) {
	return session.RunSolo(c.raw, op, params)
}

// State returns a session's or a tab's one value of type T, which starts as its zero value.
// T guards its own fields, unless it is used only during the tab's turn.
func State[T any](holder session.Holder) *T { return session.State[T](holder) }
