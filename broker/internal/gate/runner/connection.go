package runner

import (
	"context"
	"errors"
	"time"

	"tabwire/bridge"
	"tabwire/broker/api"
	"tabwire/broker/internal/gate"
	"tabwire/broker/internal/session"
)

// Serve authorizes a CDP client as it would a call, and runs it with no deadline. The client's Call ends on
// pause, when the grant is withdrawn, and with its session. Its owner's tabs stay attached meanwhile.
func (r *Runner) Serve(ctx context.Context, caller session.Caller, open api.Open, serve func(*session.Call) error) error {
	op := api.CDPConnection
	if open.Isolated != nil {
		op = api.CDPIsolatedConnection
	}
	request, err := op.Decode(nil)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	c, end, err := r.open(ctx, caller, open.Session, request)
	if err != nil {
		return err
	}
	defer end()
	use := r.usageOf(caller.ID)
	defer use.occupy()()

	admitting, stop := context.WithTimeout(c, api.DefaultTimeout)
	defer stop()
	admitted := c.With(admitting)
	if err = use.admit(); err == nil {
		err = r.authorize(admitted, open.Browser)
	}
	c.Browser = admitted.Browser
	err = r.advise(c, err)
	r.record(c, request.Op.Name, "", time.Now(), err)
	if err != nil {
		return err
	}
	finish := r.show(c, "")
	defer finish(api.OutcomeOK, nil)
	defer stopWhenBarred(c, cancel)()
	return explain(c, serve(c))
}

// stopWhenBarred cancels a call on pause, or when the person withdraws its grant.
func stopWhenBarred(c *session.Call, cancel context.CancelCauseFunc) (stop func()) {
	check := func(access bridge.Access) {
		if err := barred(c, access); err != nil {
			cancel(err)
		}
	}
	stop = c.Browser.OnAccess(check)
	check(c.Browser.Access())
	return stop
}

// Pace waits until the owner's rate of calls allows one more command. A client cannot be told to try again.
func (r *Runner) Pace(c *session.Call) error { return r.usageOf(c.Caller.ID).calls.Wait(c) }

// Destination does for a client's navigation, or a URL from a file, what authorize does for a parameter. It returns the URL to load.
func (r *Runner) Destination(c *session.Call, given string) (string, error) {
	given, err := r.config.Forwards.Reroute(c, given)
	if err == nil {
		err = r.Permit(c, given)
	}
	if err != nil {
		return given, err
	}
	r.config.Forwards.Ready(c)
	return given, r.SendState(c)
}

// Record logs one of a client's commands, and raises the prompt that would let a refused one through.
func (r *Runner) Record(c *session.Call, op, url string, err error) {
	r.record(c, op, originAt(url), time.Now(), err)
	if lack, ok := errors.AsType[*gate.Ungranted](err); ok && c.Browser != nil && !c.Browser.Access().SignsIn(c.Caller.ID) {
		c.Browser.Tell(c.Caller.ID, "access.ask", lack.Request)
	}
}
