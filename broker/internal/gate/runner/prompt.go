package runner

import (
	"context"
	"errors"
	"strings"
	"time"

	"tabwire/auth/fault"
	"tabwire/bridge"
	"tabwire/broker/internal/gate"
	"tabwire/broker/internal/session"
)

// promptTimeout is how long a refusal waits to hear whether it has raised a prompt.
const promptTimeout = 2 * time.Second

const signInHint = "If this is a sign-in page, the person can sign in there for you: `tabwire handoff 'Please sign in' --kind login`."

// advise raises the prompt that would let a refused call through, and returns the error that says how things stand.
// Only a call's own failure does so: a frame or a request that was merely left out prompts nobody.
func (r *Runner) advise(c *session.Call, err error) error {
	if err == nil || c.Browser == nil {
		return err
	}
	isShutOut := fault.Is(err, fault.URLForbidden) && c.Tab != nil && r.facts(c).Permit(c.Tab.URL()) != nil
	if isShutOut && c.Browser.Access().SignsIn(c.Caller.ID) {
		return fault.New(fault.URLForbidden, "the person is signing in on another site").WithHint("`handoff wait` returns when they are back.")
	}
	lack, isUngranted := errors.AsType[*gate.Ungranted](err)
	if isUngranted {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(c), promptTimeout)
		defer cancel()
		var prompt bridge.Prompted
		if c.Browser.Request(ctx, c.Caller.ID, "access.ask", lack.Request, &prompt) == nil && prompt.No != "" {
			return lack.Refused(fault.From(err).Code, prompt.No)
		}
	}
	// A step's error comes here again as its replay's.
	if told := fault.From(err); isShutOut && !c.Browser.Access().Throwaway && !strings.HasPrefix(told.Hint, signInHint) {
		return told.WithHint("%s Otherwise: %s", signInHint, told.Hint)
	}
	return err
}
