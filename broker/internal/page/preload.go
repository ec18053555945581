package page

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"sync"

	"tabwire/bridge"
	"tabwire/broker/api"
	"tabwire/extension"
)

// Invocation is a script that calls a file of extension/page in the page's own world. See extension.PageFunction.
// A json.RawMessage among the arguments goes in as it is, so it may be code.
func Invocation(file string, args ...any) (string, error) {
	function, err := extension.PageFunction(file)
	if err != nil {
		return "", err
	}
	written := make([]string, len(args))
	for i, arg := range args {
		code, isCode := arg.(json.RawMessage)
		if !isCode {
			if code, err = json.Marshal(arg); err != nil {
				return "", err
			}
		}
		written[i] = string(code)
	}
	return "(" + function + ")(" + strings.Join(written, ",") + ")", nil
}

// Preloaded is a script that Chrome has been asked to run in each new document of one target.
type Preloaded struct {
	target   *bridge.Target
	answered chan struct{}
	// err may be read once answered is closed.
	err error

	mu         sync.Mutex
	identifier string
	removed    bool
}

// StartPreload has a script run in a target's present documents, and before each new one's own scripts.
// The script must itself keep to the sites that it is for. StartPreload does not block.
func StartPreload(target Target, source string) *Preloaded {
	return startPreload(target.raw, source, true)
}

func startPreload(target *bridge.Target, source string, now bool) *Preloaded {
	p := &Preloaded{target: target, answered: make(chan struct{})}
	pending := target.StartPatiently("Page.addScriptToEvaluateOnNewDocument", bridge.Params{"source": source, "runImmediately": now})
	// The answer may come after the call has ended, and is still needed to take the script out again.
	go func() {
		defer close(p.answered)
		ctx, cancel := context.WithTimeout(context.Background(), api.MaxTimeout)
		defer cancel()
		var reply struct{ Identifier string }
		p.err = pending.Wait(ctx, &reply)
		p.mu.Lock()
		defer p.mu.Unlock()
		p.identifier = reply.Identifier
		p.removeIfDue()
	}()
	return p
}

// Wait returns once Chrome has answered. If ctx ends first, the script is still on its way.
func (p *Preloaded) Wait(ctx context.Context) error {
	select {
	case <-p.answered:
		return p.err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// Failed reports whether Chrome has answered, and did not take the script.
func (p *Preloaded) Failed() bool {
	select {
	case <-p.answered:
		return p.err != nil
	default:
		return false
	}
}

// Remove takes the script out, now or as soon as Chrome has named it. It does not block, and a dialog is no obstacle.
func (p *Preloaded) Remove() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.removed = true
	p.removeIfDue()
}

func (p *Preloaded) removeIfDue() {
	if p.removed && p.identifier != "" {
		p.target.Post("Page.removeScriptToEvaluateOnNewDocument", bridge.Params{"identifier": p.identifier})
		p.identifier = ""
	}
}

// Preload runs a script in the page's own world: now in each frame of the tab, and then before each new
// document's own scripts, also after a detach. Behind a dialog it returns at once, and the script runs when
// that closes. It heeds no site policy, which is for the script to do.
func Preload(ctx context.Context, guarded *Tab, source string) (remove func(), err error) {
	tab := guarded.raw
	var mu sync.Mutex
	added := map[*bridge.Target]*Preloaded{}
	add := func(target *bridge.Target, now bool) {
		live := tab.FrameTargets()
		mu.Lock()
		defer mu.Unlock()
		maps.DeleteFunc(added, func(known *bridge.Target, _ *Preloaded) bool { return !slices.Contains(live, known) })
		if target.HasFrames() && added[target] == nil {
			added[target] = startPreload(target, source, now)
		}
	}
	current := func() map[*bridge.Target]*Preloaded {
		mu.Lock()
		defer mu.Unlock()
		return maps.Clone(added)
	}
	stop := tab.OnTarget(func(target *bridge.Target) { add(target, false) })
	remove = func() {
		stop()
		for _, script := range current() {
			script.Remove()
		}
	}
	for _, target := range tab.FrameTargets() {
		add(target, true)
	}
	for target, script := range current() {
		if tab.Dialog() != nil {
			break
		}
		patient, cancel := context.WithTimeout(ctx, ActionTimeout)
		err := script.Wait(patient)
		cancel()
		if err != nil && target.Type == bridge.TargetPage {
			remove()
			return nil, err
		}
	}
	return remove, nil
}
