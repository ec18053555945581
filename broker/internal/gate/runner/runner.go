// Package runner is the one door to every operation. Each call, and each step
// inside one, is put to the gate here before its handler runs.
package runner

import (
	"cmp"
	"context"
	"encoding/json"
	"hash/maphash"
	"log/slog"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"tabwire/broker/internal/gate"

	"tabwire/auth/fault"
	"tabwire/auth/home"
	"tabwire/bridge"
	"tabwire/broker/api"
	"tabwire/broker/internal/auditlog"
	"tabwire/broker/internal/session"
	"tabwire/broker/internal/spool"
)

// maxStepDepth bounds calls inside calls.
const maxStepDepth = 4

// Config is what a Runner works with.
type Config struct {
	Hub      *bridge.Hub
	Sessions *session.Manager
	Spool    spool.Dir
	Handlers []session.Handler
	Forwards Forwards
	// PrepareTab, if set, runs before each handler that has its tab's turn.
	PrepareTab func(c *session.Call)
	// Observe, if set, runs each authorized call on a tab, during its turn, and so may record it.
	Observe func(c *session.Call, run func(*session.Call) (api.Result, error)) (api.Result, error)
	// LateNotes, if set, tells what earlier actions have caused since they returned.
	LateNotes func(c *session.Call) []string
	// Home holds the policy file and the audit log.
	Home home.Home
	// OwnPorts are the broker's, and closed to every page.
	OwnPorts []int
	// Owners describes every owner, without its forwards.
	Owners func() []bridge.Owner
	Limits
	Log *slog.Logger
}

// Forwards also acts for a call.
type Forwards interface {
	gate.Forwards
	// Serial rises whenever those may have changed.
	Serial() int64
	// Reroute sees each destination before it is checked, and returns the one to use.
	Reroute(c *session.Call, destination string) (string, error)
	// Doubts lists the held ports of a call that the person should be asked about.
	Doubts(c *session.Call) []int
	// Ready waits until the call's tab may load a dev server's page.
	Ready(c *session.Call)
	// EndOwner ends an owner's forwards.
	EndOwner(owner string)
}

// Runner authorizes and runs calls. It is safe for concurrent use.
type Runner struct {
	config   Config
	handlers map[*api.Operation]session.Handler
	policy   policyFile
	// usage holds a *usage for each owner id.
	usage sync.Map
	// revoked holds the ids of owners that have lost a grant, until their forwards are seen to.
	revoked sync.Map

	refreshing sync.Mutex
	state      atomic.Pointer[bridge.BrokerState]
	// statedForwards is the serial of the forwards that the state holds.
	statedForwards atomic.Int64

	started  time.Time
	audit    *auditlog.Log
	metrics  auditlog.Metrics
	activity activity
	seed     maphash.Seed

	wake chan struct{}
	stop func()
}

// New returns a runner over the handlers. The caller must Stop it.
func New(config Config) *Runner {
	config.CallRate, config.IdleDetach = cmp.Or(config.CallRate, DefaultCallRate), cmp.Or(config.IdleDetach, DefaultIdleDetach)
	r := &Runner{
		config: config, handlers: map[*api.Operation]session.Handler{}, policy: policyFile{home: config.Home},
		started: stamp(time.Now()), audit: auditlog.NewLog(config.Home, config.Log), seed: maphash.MakeSeed(), wake: make(chan struct{}, 1),
	}
	for _, handler := range slices.Concat(config.Handlers, r.policyHandlers(), r.recordHandlers()) {
		r.handlers[handler.Op] = handler
	}
	r.handlers[api.Status.Operation] = r.withHealth(r.handlers[api.Status.Operation])
	r.policy.current.Store(&loadedPolicy{})
	if err := r.policy.reload(nil); err != nil {
		config.Log.Warn("every site is closed until the policy is mended", "reason", err)
	}
	r.state.Store(&bridge.BrokerState{})

	life, end := context.WithCancel(context.Background())
	stopWatching := config.Hub.OnDecision(r.decided)
	var upkeep sync.WaitGroup
	upkeep.Go(func() { r.keepUp(life) })
	r.wakeUp()
	r.stop = func() {
		stopWatching()
		end()
		upkeep.Wait()
		r.audit.Close()
	}
	return r
}

// Stop ends the gate's background work, once no call runs.
func (r *Runner) Stop() { r.stop() }

// Call runs a call whose token has been checked. The caller removes the files, given and returned.
func (r *Runner) Call(ctx context.Context, caller session.Caller, call api.Call, received []*spool.File) (api.Outcome, []*spool.File) {
	refuse := func(op string, err error) api.Outcome {
		// A flood of malformed calls is a flood too.
		err = cmp.Or(r.usageOf(caller.ID).admit(), err)
		r.record(&session.Call{Caller: caller}, op, "", time.Now(), err)
		return api.Failed(err)
	}
	op, err := api.Lookup(call.Op)
	if err != nil {
		return refuse("unknown", err), nil
	}
	request, err := op.Decode(call.Params)
	if err != nil {
		return refuse(op.Name, err), nil
	}
	c, end, err := r.open(ctx, caller, call.Session, request)
	if err != nil {
		return refuse(op.Name, err), nil
	}
	defer end()
	c.Files.Received = received
	notes := r.takeNotes(c)
	result, err := r.run(c, call.Browser)
	outcome := render(result, err, call.Format)
	outcome.Notes = slices.Concat(notes, r.takeNotes(c), r.warnOfRepeats(c, call, err))
	if result == nil {
		spool.RemoveAll(c.Files.Sending())
		return outcome, nil
	}
	return outcome, c.Files.Sending()
}

// open makes a call in its session, which lasts until end. The call ends with the session.
func (r *Runner) open(ctx context.Context, caller session.Caller, name string, request *api.Decoded) (c *session.Call, end func(), err error) {
	s, release, err := r.config.Sessions.Use(caller, name)
	if err != nil {
		return nil, nil, err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	stop := context.AfterFunc(s.Life(), func() { cancel(context.Cause(s.Life())) })
	c = &session.Call{Context: ctx, Caller: caller, Session: s, Request: request, Gate: r, Files: &session.Files{Spool: r.config.Spool}}
	return c, func() {
		stop()
		cancel(nil)
		release()
	}, nil
}

// Run implements session.Gate.
func (r *Runner) Run(parent *session.Call, request *api.Decoded) (api.Result, error) {
	depth := 0
	for outer := parent; outer != nil; outer = outer.Parent {
		depth++
	}
	if depth > maxStepDepth {
		return nil, fault.New(fault.TooLarge, "steps are nested more than %d deep", maxStepDepth)
	}
	if request.Tab == "" {
		request.Tab = parent.Request.Tab
		if parent.Tab != nil {
			request.Tab = parent.Tab.ID
		}
	}
	files, endFiles := parent.Files.ForStep()
	step := &session.Call{
		Context: parent, Caller: parent.Caller, Session: parent.Session, Request: request,
		Parent: parent, Files: files, Gate: r, Ahead: parent.Next,
	}
	result, err := r.run(step, "")
	endFiles(result != nil)
	if ahead := parent.Next; ahead != nil {
		for i, done := range ahead.Done {
			also := *step
			also.Request = ahead.Steps[i]
			origin := originOf(&also)
			r.show(&also, origin)(r.record(&also, also.Request.Op.Name, origin, time.Now(), done.Err), done.Result)
		}
	}
	return result, err
}

func (r *Runner) run(c *session.Call, browserName string) (result api.Result, err error) {
	op, start := c.Request.Op, time.Now()
	origin, finish := "", func(string, api.Result) {}
	defer func() {
		err = r.advise(c, err)
		finish(r.record(c, op.Name, origin, start, err), result)
	}()
	defer func() {
		// One call's fault must not take the browser from every other owner.
		if cause := recover(); cause != nil {
			r.config.Log.Error("an operation panicked", "op", op.Name, "cause", cause, "stack", string(debug.Stack()))
			result, err = nil, fault.New(fault.Internal, "%s failed unexpectedly; the broker's log has the details", op.Name)
		}
	}()
	handler, ok := r.handlers[op]
	if !ok {
		return nil, fault.New(fault.Unsupported, "this broker does not run %s", op.Name)
	}

	use := r.usageOf(c.Caller.ID)
	if err := use.admit(); err != nil {
		return nil, err
	}
	if op.Needs >= api.NeedsGrant {
		defer use.occupy()()
	}

	limit := c.Request.Deadline()
	bounded, stop := context.WithTimeoutCause(c.Context, limit, &timeout{op.Name, limit})
	defer stop()
	ctx, cancel := context.WithCancelCause(bounded)
	defer cancel(nil)
	c.Context = ctx

	err = r.authorize(c, browserName)
	origin = originOf(c)
	finish = r.show(c, origin)
	if err != nil {
		return nil, explain(c, err)
	}
	if c.Browser != nil {
		defer stopWhenBarred(c, cancel)()
	}
	if c.Tab == nil {
		result, err = handler.Run(c)
	} else {
		result, err = r.runOnTab(c, handler)
	}
	return result, explain(c, err)
}

// takeNotes gives nothing of a page to a token that may not read one, nor to anyone during a pause.
func (r *Runner) takeNotes(c *session.Call) []string {
	browser := r.config.Hub.Known(c.Session.BrowserName())
	if !c.Caller.MayHearOfPages() || (browser != nil && browser.Access().Paused) {
		return nil
	}
	// Notes are only read, whatever the call itself would do to their sites.
	if gate.UseOf(c.Request) == gate.Controls {
		c = c.With(c.Context)
		c.Request = &api.Decoded{Op: api.Status.Operation, Params: &api.None{}}
	}
	var late []string
	if r.config.LateNotes != nil {
		late = r.config.LateNotes(c)
	}
	notes := append(c.TakeNotes(), late...)
	for i, note := range notes {
		notes[i] = api.Printable(note)
	}
	return notes
}

func render(result api.Result, err error, format api.Format) api.Outcome {
	outcome := api.Outcome{OK: err == nil}
	if err != nil {
		shown := *fault.From(err)
		shown.Message, shown.Hint = api.Printable(shown.Message), api.Printable(shown.Hint)
		outcome.Error = &shown
	}
	switch {
	case result == nil:
	case format == api.FormatText:
		outcome.Text = api.Printable(result.Text())
	default:
		if outcome.Result, err = json.Marshal(result); err != nil {
			return api.Failed(err)
		}
	}
	return outcome
}
