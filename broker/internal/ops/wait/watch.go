package wait

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/page"
)

const (
	// maxWatches bounds a session's watches, ended ones that were not stopped included.
	maxWatches = 20
	// minPeriod is what one check gets to run in, and minReloadPeriod spares the site.
	minPeriod       = 100 * time.Millisecond
	minReloadPeriod = time.Second
)

type watches struct {
	mu   sync.Mutex
	last int
	byID map[string]*watch
}

type watch struct {
	stop  context.CancelFunc
	ended chan struct{}

	mu    sync.Mutex
	state api.WatchResult
}

func (w *watch) report() api.WatchResult {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.state
}

func startWatch(c *page.Call, p api.WatchParams) (api.WatchResult, error) {
	if err := checkGiven(p.Condition); err != nil {
		return api.WatchResult{}, err
	}
	if every := p.Every.Std(); every < minPeriod || (p.Reload && every < minReloadPeriod) || every > api.MaxTimeout || p.Lifetime.Std() > page.SessionIdleLimit {
		return api.WatchResult{}, fault.New(fault.InvalidParams, "every must be from %v (%v with reload) to %v, and lifetime at most %v",
			minPeriod, minReloadPeriod, api.MaxTimeout, page.SessionIdleLimit)
	}
	all := page.State[watches](c.Session)
	all.mu.Lock()
	defer all.mu.Unlock()
	if len(all.byID) >= maxWatches {
		return api.WatchResult{}, fault.New(fault.RateLimited, "the session already has %d watches", maxWatches).WithHint("End one with `watch stop`.")
	}
	all.last++
	life, stop := context.WithTimeout(c.Session.Life(), p.Lifetime.Std())
	w := &watch{stop: stop, ended: make(chan struct{}), state: api.WatchResult{ID: fmt.Sprint("w", all.last), State: api.WatchWaiting}}
	if all.byID == nil {
		all.byID = map[string]*watch{}
	}
	all.byID[w.state.ID] = w
	started := w.state
	go w.run(c.With(life), p)
	return started, nil
}

// run makes each check a call of its own, so that pause, revocation and policy apply to it.
func (w *watch) run(c *page.Call, p api.WatchParams) {
	defer close(w.ended)
	defer w.stop()
	state := api.WatchWaiting
	for first := true; state == api.WatchWaiting; first = false {
		period, cancel := context.WithTimeout(c, p.Every.Std())
		err := checkOnce(c, p, !first && p.Reload)
		switch {
		case err == nil:
			state = api.WatchMet
		case errors.Is(c.Err(), context.DeadlineExceeded):
			state = api.WatchExpired
		case c.Err() != nil:
			state = api.WatchStopped
		case !fault.From(err).Retry && !fault.Is(err, fault.Paused, fault.DialogOpen):
			state = api.WatchFailed
		}
		w.mu.Lock()
		w.state.State = state
		if c.Err() == nil {
			w.state.Checks++
			if w.state.Detail = ""; err != nil {
				w.state.Detail = err.Error()
			}
		}
		w.mu.Unlock()
		if state == api.WatchWaiting {
			<-period.Done()
		}
		cancel()
	}
	if state != api.WatchStopped {
		c.Session.Note(fmt.Sprintf("watch %s %s", w.report().ID, state))
	}
}

func checkOnce(c *page.Call, p api.WatchParams, reload bool) error {
	if reload {
		if _, err := page.Run(c, api.Reload, api.ReloadParams{Arrival: api.Arrival{Brief: true}}); err != nil {
			return err
		}
	}
	params, err := json.Marshal(struct {
		api.Condition
		api.Common
	}{p.Condition, api.Common{Timeout: min(p.Every, api.Duration(page.ActionTimeout))}})
	if err == nil {
		_, err = c.Run(api.Step{Op: api.Wait.Name, Params: params})
	}
	return err
}

func findWatch(c *page.Call, id string, forget bool) (*watch, error) {
	all := page.State[watches](c.Session)
	all.mu.Lock()
	defer all.mu.Unlock()
	w := all.byID[id]
	if w == nil {
		return nil, fault.New(fault.UnknownHandle, "this session has no watch %.20q", id).WithHint("Start one with `watch start`.")
	}
	if forget {
		delete(all.byID, id)
	}
	return w, nil
}

func pollWatch(c *page.Call, p api.WatchPollParams) (api.WatchResult, error) {
	w, err := findWatch(c, p.ID, false)
	if err != nil {
		return api.WatchResult{}, err
	}
	if p.Wait {
		select {
		case <-w.ended:
		case <-c.Done():
		}
	}
	// To be still waiting at the deadline is an answer.
	if errors.Is(c.Err(), context.DeadlineExceeded) {
		return w.report(), nil
	}
	return w.report(), context.Cause(c)
}

func stopWatch(c *page.Call, p api.WatchID) (api.WatchResult, error) {
	w, err := findWatch(c, p.ID, true)
	if err != nil {
		return api.WatchResult{}, err
	}
	w.stop()
	<-w.ended
	return w.report(), nil
}
