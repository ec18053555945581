package runner

import (
	"context"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"tabwire/auth/fault"
)

// The defaults of Limits.
const (
	// DefaultCallRate is about twice what one agent reaches by calling without a pause, so only a flood meets it.
	DefaultCallRate = 2000
	// DefaultIdleDetach outlasts a model's usual thinking, since a detached tab records no console or network.
	DefaultIdleDetach = 2 * time.Minute

	// burstSeconds is how many seconds' worth of calls may come at once.
	burstSeconds = 2
	// detachTimeout bounds how long an owner's next call can wait behind the detaching of its tabs.
	detachTimeout = 2 * time.Second
)

// Limits are the gate's own. Zero stands for the default.
type Limits struct {
	// CallRate is each owner's calls a second, steps included.
	CallRate int
	// IdleDetach is how long after an owner's last call the debugger leaves its tabs.
	IdleDetach time.Duration
}

// usage is how busy one owner is.
type usage struct {
	calls *rate.Limiter
	// refusals spares the audit log a flood's every call, which would push older lines out.
	refusals rate.Sometimes

	mu      sync.Mutex
	running int
	last    time.Time
}

func (r *Runner) usageOf(owner string) *usage {
	known, ok := r.usage.Load(owner)
	if !ok {
		known, _ = r.usage.LoadOrStore(owner, &usage{
			calls:    rate.NewLimiter(rate.Limit(r.config.CallRate), burstSeconds*r.config.CallRate),
			refusals: rate.Sometimes{Interval: time.Second},
		})
	}
	return known.(*usage)
}

func (u *usage) admit() error {
	if u.calls.Allow() {
		return nil
	}
	return fault.New(fault.RateLimited, "this owner is over its limit of %.0f calls a second", float64(u.calls.Limit())).WithHint("Slow down.")
}

// occupy keeps the owner's tabs attached until done is called.
func (u *usage) occupy() (done func()) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.running++
	return func() {
		u.mu.Lock()
		defer u.mu.Unlock()
		u.running, u.last = u.running-1, time.Now()
	}
}

func (u *usage) idleFor(pause time.Duration) bool {
	u.mu.Lock()
	defer u.mu.Unlock()
	return u.running == 0 && time.Since(u.last) >= pause
}

// detachIdleTabs lets Chrome hide its debugging bar. The next call attaches again.
func (r *Runner) detachIdleTabs(ctx context.Context) {
	r.usage.Range(func(owner, known any) bool {
		u := known.(*usage)
		u.mu.Lock()
		defer u.mu.Unlock()
		if u.running > 0 || time.Since(u.last) < r.config.IdleDetach {
			return true
		}
		ctx, cancel := context.WithTimeout(ctx, detachTimeout)
		defer cancel()
		for _, browser := range r.config.Hub.Browsers() {
			for _, tab := range browser.Tabs(owner.(string)) {
				// Only an attached debugger knows of a dialog or a crash.
				if tab.Attached() && !tab.Pinned() && tab.Dialog() == nil && !tab.Crashed() {
					_ = tab.Request(ctx, "debugger.rest", nil, nil) // The next round tries again.
				}
			}
		}
		return true
	})
}
