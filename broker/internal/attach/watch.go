package attach

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"tabwire/auth"
	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/tunnel"
	"tabwire/tunnel/carrier"
)

const (
	// eventsProof is how long an engine's events must flow before it counts as watched. A client that cannot subscribe ends sooner.
	eventsProof = 300 * time.Millisecond
	// parkedRetry is how often an attachment that waits for an event looks anyway.
	parkedRetry = time.Minute
)

// storedWatch is what `tabwire attach --devcontainers` asked for.
type storedWatch struct {
	Engines []carrier.Target `json:"engines"`
	auth.Terms
	api.Setup
}

// watch attaches devcontainers as they start.
type watch struct {
	storedWatch
	manager *Manager
	life    context.Context
	end     context.CancelFunc
	engines []*watchedEngine
	// tried is done once each engine has answered or failed, and ended once none is followed.
	tried, ended sync.WaitGroup
}

type watchedEngine struct {
	carrier.Target
	// outage is why its events do not flow, and refusal why one of its containers got no owner.
	outage, refusal atomic.Pointer[fault.Error]
	// running is the containers of the last look.
	running []carrier.Container
}

func (m *Manager) startWatch(stored storedWatch) *watch {
	w := &watch{storedWatch: stored, manager: m}
	w.life, w.end = context.WithCancel(m.life)
	for _, target := range stored.Engines {
		w.engines = append(w.engines, &watchedEngine{Target: target})
	}
	m.watch.Store(w)
	for _, engine := range w.engines {
		w.tried.Add(1)
		w.ended.Add(1)
		m.Server.Go(func() {
			defer w.ended.Done()
			w.keepFollowing(engine)
		})
	}
	return w
}

// stopWatch returns once nothing more is attached. Attachments that waited for its events go back to looking for themselves.
func (m *Manager) stopWatch() {
	if w := m.watch.Swap(nil); w != nil {
		w.end()
		w.ended.Wait()
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, a := range m.running {
		a.wakeUp()
	}
}

func (w *watch) keepFollowing(engine *watchedEngine) {
	tried := sync.OnceFunc(w.tried.Done)
	defer tried()
	var backoff tunnel.Backoff
	for {
		reason := fault.From(w.follow(engine, func() {
			engine.outage.Store(nil)
			backoff.Reset()
			tried()
		}))
		if w.life.Err() != nil {
			return
		}
		if engine.outage.Swap(reason) == nil {
			w.manager.log.Info("cannot watch for devcontainers", "engine", engine.name(), "reason", reason)
		}
		if tried(); !backoff.Wait(w.life, nil) {
			return
		}
	}
}

// follow looks at the engine's devcontainers now and after each start, and returns why it no longer can.
func (w *watch) follow(engine *watchedEngine, working func()) error {
	if err := w.look(w.life, engine); err != nil {
		return err
	}
	ctx, end := context.WithCancelCause(w.life)
	var following sync.WaitGroup
	defer following.Wait()
	defer end(nil)
	started := make(chan struct{}, 1)
	following.Go(func() { end(carrier.FollowStarts(ctx, engine.Target, started)) })
	for proven := time.After(eventsProof); ; {
		select {
		case <-proven:
			working()
		case <-started:
			if err := w.look(ctx, engine); err != nil && ctx.Err() == nil {
				return err
			}
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

func (w *watch) look(ctx context.Context, engine *watchedEngine) error {
	running, err := carrier.Devcontainers(ctx, engine.Target)
	if err != nil {
		return err
	}
	var refusal error
	// The oldest comes first, so that it gets the plainest name.
	for _, c := range slices.Backward(running) {
		isNew := !slices.ContainsFunc(engine.running, func(before carrier.Container) bool { return before.ID == c.ID })
		if err := w.adopt(c, isNew); err != nil {
			refusal = fault.From(err).Within("%s", c.ByFolder())
		}
	}
	engine.running = running
	engine.refusal.Store(fault.From(refusal))
	return nil
}

// wakes reports whether an attachment that failed for this reason can wait for an event, and need not poll.
func (w *watch) wakes(target carrier.Target, absent bool) bool {
	return w != nil && target.Kind == carrier.Devcontainer && slices.ContainsFunc(w.engines, func(engine *watchedEngine) bool {
		return carrier.SameEngine(engine.Target, target) && (absent || engine.outage.Load() != nil)
	})
}

func (e *watchedEngine) name() string { return strings.TrimSuffix(filepath.Base(e.Program), ".exe") }
