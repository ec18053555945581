package forward

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"tabwire/bridge"
	"tabwire/broker/internal/activity"
	"tabwire/broker/internal/page"
	"tabwire/broker/internal/session"
)

// readyTimeout is how long a call waits for its tab to take the patterns. A page that hangs must still be left.
const readyTimeout = 2 * time.Second

// Gate is what judging a page's request needs of the gate.
type Gate interface {
	session.Gate
	// SendState returns once the call's browser knows of its owner's forwards.
	SendState(c *session.Call) error
}

// Pages makes localhost mean the owner's machine in the tabs of each owner that has a forward. It is safe for concurrent use.
type Pages struct {
	table    *Table
	gate     Gate
	sessions *session.Manager
	// script is the two halves of the hook, in the order that they run.
	script [2]string

	mu   sync.Mutex
	tabs map[*bridge.Tab]*routedTab
}

// routedTab is a tab whose requests to localhost are judged here, from its owner's first forward until it closes.
type routedTab struct {
	*Pages
	tab      *bridge.Tab
	direct   []string
	patterns atomic.Pointer[[]bridge.Pattern]
	ready    chan struct{}

	hopsMu sync.Mutex
	// hops holds each frame's latest document from localhost, which a redirect may follow.
	hops  map[string]hop
	unpin func()
}

// ServePages starts judging the requests of the owners' tabs. Call it once, before any call runs.
func (t *Table) ServePages(gate Gate, sessions *session.Manager) (stop func(), err error) {
	p := &Pages{table: t, gate: gate, sessions: sessions, tabs: map[*bridge.Tab]*routedTab{}}
	for i, file := range []string{"localhost/answer.js", "localhost/ask.js"} {
		if p.script[i], err = page.Invocation(file, activity.PortQuestion); err != nil {
			return nil, err
		}
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.pages = p
	sessions.ExplainWith(p.explain)
	stopLeases, stopFollowing := t.config.Hub.OnLease(p.route), t.config.Hub.OnFollow(p.route)
	return func() {
		stopLeases()
		stopFollowing()
	}, nil
}

// follow brings every tab in line with the forwards. It does not block.
func (p *Pages) follow(now *bound) {
	for _, browser := range p.table.config.Hub.Browsers() {
		for owner := range now.machines {
			for _, tab := range browser.Tabs(owner) {
				p.route(tab)
			}
		}
	}
}

func (p *Pages) route(tab *bridge.Tab) {
	p.mu.Lock()
	defer p.mu.Unlock()
	now, r := p.table.bound.Load(), p.tabs[tab]
	direct := now.directPorts(tab.Owner)
	switch {
	case tab.Browser.Isolation != nil: // Its localhost is its owner's already.
	case r == nil && now.isElsewhere(tab.Owner) && now.find(func(f forward) bool { return f.Owner == tab.Owner }) != nil:
		r = &routedTab{Pages: p, tab: tab, direct: direct, ready: make(chan struct{}), hops: map[string]hop{}}
		r.patterns.Store(new(patternsWithout(direct)))
		p.tabs[tab] = r
		r.start()
	case r != nil && !slices.Equal(direct, r.direct):
		r.direct = direct
		r.patterns.Store(new(patternsWithout(direct)))
		go p.outwait(tab.RenewPatterns())
	}
}

func (r *routedTab) start() {
	r.tab.OnTarget(r.hook)
	for _, target := range r.tab.Targets() {
		r.hook(target)
	}
	_, inForce := r.tab.StartIntercept(bridge.Interceptor{
		Rank: bridge.RankPolicy, LocalhostPatterns: func() []bridge.Pattern { return *r.patterns.Load() }, Paused: r.judge,
	})
	go func() {
		r.outwait(inForce)
		close(r.ready)
		_ = r.tab.Await(r.table.life, r.tab.Closed)
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(r.tabs, r.tab)
	}()
}

// outwait ignores a failure: the extension then goes on blocking what is not forwarded.
func (p *Pages) outwait(inForce func(context.Context) error) {
	ctx, cancel := context.WithTimeout(p.table.life, readyTimeout)
	defer cancel()
	_ = inForce(ctx)
}

func (p *Pages) await(ctx context.Context, tab *bridge.Tab) {
	p.mu.Lock()
	r := p.tabs[tab]
	p.mu.Unlock()
	if r != nil {
		select {
		case <-r.ready:
		case <-ctx.Done():
		}
	}
}

// hook has a target's pages ask before they open what Chrome lets no debugger pause, such as a WebSocket.
func (r *routedTab) hook(target *bridge.Target) {
	if !target.HasFrames() {
		target.Post("Runtime.evaluate", bridge.Params{"expression": r.script[0] + ";" + r.script[1]})
		return
	}
	const method = "Page.addScriptToEvaluateOnNewDocument"
	target.Post(method, bridge.Params{"source": r.script[0], "runImmediately": true, "worldName": bridge.LocalhostWorld})
	target.Post(method, bridge.Params{"source": r.script[1], "runImmediately": true})
}

// callOf stands for the tab's owner in the gate's checks, since no call is behind a page's request.
func (p *Pages) callOf(ctx context.Context, tab *bridge.Tab) *session.Call {
	caller := session.Caller{Identity: p.table.bound.Load().machines[tab.Owner].Identity}
	return &session.Call{Context: ctx, Caller: caller, Browser: tab.Browser, Gate: p.gate}
}
