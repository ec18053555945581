package userscript

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"tabwire/auth"
	"tabwire/broker/api"
	"tabwire/broker/internal/page"
)

// installed is the scripts that Chrome runs in each new document of a session's tab.
type installed struct {
	mu sync.Mutex
	// byID lasts as long as target, which a detach ends.
	target   page.Target
	byID     map[string]*page.Preloaded
	watching bool
	unpin    func()
}

// wanted lists the scripts that the caller may have running now. The session's own replace kept ones of their names.
func wanted(c *page.Call) []page.Userscript {
	dropKept(c)
	scripts := ownScripts(c.Session)
	for _, script := range offered(c) {
		if script.Kept && !slices.ContainsFunc(scripts, named(script.Name)) {
			scripts = append(scripts, script)
		}
	}
	return slices.DeleteFunc(scripts, func(script page.Userscript) bool {
		return !c.Caller.Has(auth.ScopeEval) || c.Permit(script.URL) != nil || c.RequireScriptRight(script.URL) != nil
	})
}

// dropKept gives up the session's copy of each script that has been kept, so that the person's Remove ends it.
func dropKept(c *page.Call) {
	own, lasting := page.State[shelf](c.Session), offered(c)
	own.mu.Lock()
	defer own.mu.Unlock()
	own.scripts = slices.DeleteFunc(own.scripts, func(script page.Userscript) bool {
		return slices.ContainsFunc(lasting, func(other page.Userscript) bool { return other.Kept && other.ID == script.ID })
	})
}

// Prepare puts the caller's userscripts in force in its tab. A failure is left for the call's own work to meet.
func Prepare(c *page.Call) { _ = install(c) }

func install(c *page.Call) error {
	scripts, in := wanted(c), page.State[installed](c.Tab)
	in.retire(scripts)
	if len(scripts) == 0 || c.Tab.Dialog() != nil || c.Tab.Crashed() {
		return nil
	}
	// A page that hangs must not keep the call from closing or leaving it.
	ctx, cancel := context.WithTimeout(c, page.ActionTimeout)
	defer cancel()
	if err := c.Tab.Attach(ctx); err != nil {
		return err
	}
	main, err := c.Tab.MainFrame()
	if err != nil {
		return err
	}
	in.watch(c)
	for _, script := range scripts {
		added, err := in.add(c.Tab, main.Target(), script)
		if added != nil {
			err = added.Wait(ctx)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// add returns nil for a script that is there already, or on its way.
func (in *installed) add(tab *page.Tab, target page.Target, script page.Userscript) (*page.Preloaded, error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.target != target {
		in.target, in.byID = target, map[string]*page.Preloaded{}
	}
	if in.unpin == nil {
		// Chrome forgets the scripts when the debugger leaves.
		in.unpin = tab.Pin()
	}
	if known := in.byID[script.ID]; known != nil && !known.Failed() {
		return nil, nil
	}
	origin := api.OriginOf(script.URL)
	source, err := page.Invocation("userscript/run.js",
		page.Params{"id": script.ID, "origin": origin, "path": strings.TrimPrefix(script.URL, origin), "atStart": script.At == "start"},
		json.RawMessage("async function(){\n"+script.JS+"\n}"))
	if err != nil {
		return nil, err
	}
	in.byID[script.ID] = page.StartPreload(target, source+"\n//# sourceURL=userscript:"+script.Name)
	return in.byID[script.ID], nil
}

// retire takes out every script but those given.
func (in *installed) retire(staying []page.Userscript) {
	in.mu.Lock()
	defer in.mu.Unlock()
	for id, script := range in.byID {
		if !slices.ContainsFunc(staying, identified(id)) {
			script.Remove()
			delete(in.byID, id)
		}
	}
	if len(in.byID) == 0 && in.unpin != nil {
		in.unpin()
		in.unpin = nil
	}
}

// watch has a script leave as soon as the person removes it or closes its site, and with the session.
func (in *installed) watch(c *page.Call) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.watching {
		return
	}
	in.watching = true
	stop := c.Browser.OnAccess(func() { go func() { in.retire(wanted(c)) }() })
	c.Tab.Defer(func(context.Context) {
		stop()
		in.retire(nil)
	})
}

func retireEverywhere(c *page.Call) {
	for _, tab := range c.Session.Tabs() {
		page.State[installed](tab).retire(wanted(c.On(tab)))
	}
}
