package server

import (
	"context"
	"slices"
	"sync"
	"time"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/spool"
)

// results is one owner's running calls and unclaimed results, by call id.
// It is what makes a call that changes something run at most once.
type results struct {
	epoch string

	mu    sync.Mutex
	calls map[string]*call
	// kept lists finished calls that nobody is reading, oldest first.
	kept []*call
	// forgotten holds the ids of calls that ran and may be sent again, though their results are gone.
	forgotten      map[string]bool
	forgottenOrder []string
	// Until unsureUntil, an unknown id may be one that even forgotten had no room for.
	unsureUntil time.Time
}

// call is one call, across all the streams that carry it.
type call struct {
	id      string
	changes bool
	ctx     context.Context
	cancel  context.CancelFunc
	// done is closed once outcome and files are set.
	done    chan struct{}
	outcome api.Outcome
	files   []*spool.File

	readers  int
	resent   bool
	finished bool
	dropped  bool
	expiry   *time.Timer
}

// disconnectReason is how a stream left its call.
type disconnectReason int

const (
	// disconnectBroken may be followed by a resend, so the call runs on and its result is kept.
	disconnectBroken disconnectReason = iota
	// disconnectAbandoned is a client that went away.
	disconnectAbandoned
	// disconnectDone is a client that has the whole response.
	disconnectDone
)

func newResults(epoch string) *results {
	return &results{epoch: epoch, calls: map[string]*call{}, forgotten: map[string]bool{}}
}

// join finds the request's call, or starts one under parent. If it is new, the caller runs it and calls finish.
// Either way the caller must leave it.
func (r *results) join(parent context.Context, request api.Request, changes bool) (c *call, isNew bool, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if c := r.calls[request.ID]; c != nil {
		r.unkeep(c)
		c.readers++
		c.resent = true
		return c, false, nil
	}
	resent := request.Epoch != ""
	switch {
	case !changes:
	case resent && request.Epoch != r.epoch:
		return nil, false, fault.New(fault.OutcomeUnknown, "%s may or may not have run: the broker restarted meanwhile", request.Op)
	case r.forgotten[request.ID] || (resent && time.Now().Before(r.unsureUntil)):
		return nil, false, fault.New(fault.OutcomeUnknown, "%s may have run, and the broker no longer has its result", request.Op)
	}
	c = &call{id: request.ID, changes: changes, done: make(chan struct{}), readers: 1, resent: resent}
	c.ctx, c.cancel = context.WithCancel(parent)
	r.calls[c.id] = c
	return c, true, nil
}

func (r *results) finish(c *call, outcome api.Outcome, files []*spool.File) {
	r.mu.Lock()
	defer r.mu.Unlock()
	c.outcome, c.files, c.finished = outcome, files, true
	c.cancel()
	close(c.done)
	r.settle(c)
}

func (r *results) leave(c *call, how disconnectReason) {
	r.mu.Lock()
	defer r.mu.Unlock()
	c.readers--
	if how != disconnectBroken {
		c.cancel()
		// The first copy of a resent request may still be on its way, in a tunnel that only seemed dead.
		r.drop(c, how == disconnectAbandoned || c.resent)
	}
	r.settle(c)
}

// settle frees or keeps a finished call once its last reader has left.
func (r *results) settle(c *call) {
	if !c.finished || c.readers > 0 {
		return
	}
	if c.dropped {
		spool.RemoveAll(c.files)
		return
	}
	r.kept = append(r.kept, c)
	c.expiry = time.AfterFunc(keptResultAge, func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		if slices.Contains(r.kept, c) {
			r.evict(c)
		}
	})
	for r.overfull() {
		r.evict(r.kept[0])
	}
}

func (r *results) overfull() bool {
	var inMemory, spooled int64
	for _, c := range r.kept {
		inMemory += int64(len(c.outcome.Result) + len(c.outcome.Text))
		for _, file := range c.files {
			spooled += file.Info().Size
			inMemory += min(file.Info().Size, spool.MaxInMemory)
		}
	}
	return len(r.kept) > maxKeptResults || inMemory > maxBufferedBytes || spooled > maxSpooledBytes
}

func (r *results) unkeep(c *call) {
	if at := slices.Index(r.kept, c); at >= 0 {
		r.kept = slices.Delete(r.kept, at, at+1)
		c.expiry.Stop()
	}
}

func (r *results) evict(c *call) {
	r.unkeep(c)
	r.drop(c, true)
	spool.RemoveAll(c.files)
}

func (r *results) drop(c *call, mayComeAgain bool) {
	if c.dropped {
		return
	}
	c.dropped = true
	delete(r.calls, c.id)
	if !mayComeAgain || !c.changes {
		return
	}
	r.forgotten[c.id] = true
	if r.forgottenOrder = append(r.forgottenOrder, c.id); len(r.forgottenOrder) > maxForgottenIDs {
		delete(r.forgotten, r.forgottenOrder[0])
		r.forgottenOrder = r.forgottenOrder[1:]
		// No client resends for longer than this.
		r.unsureUntil = time.Now().Add(api.MaxTimeout + keptResultAge)
	}
}

// clear cancels what runs and frees what is kept.
func (r *results) clear() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for len(r.kept) > 0 {
		r.evict(r.kept[0])
	}
	for _, c := range r.calls {
		c.cancel()
		r.drop(c, true)
	}
}
