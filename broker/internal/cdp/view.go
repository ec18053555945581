package cdp

import (
	"slices"
	"strconv"
	"time"

	"tabwire/bridge"
	"tabwire/broker/api"
)

// view is one of a client's CDP sessions. The client's mutex guards all but its first three fields.
type view struct {
	id string
	// node is nil for the browser.
	node   *node
	parent *view

	ended   bool
	pending map[*command]bool
	// discover and autoAttach are nil while they are off.
	discover, autoAttach targetFilter
	// holdsChildren makes new frames and workers wait until the client has set them up.
	holdsChildren bool
	automatic     bool
	// hears holds the domains whose events the client gets.
	hears map[string]bool
	// undos holds what the session has put in place, by what the client calls it.
	undos map[string]func()
	fetch *fetch
}

// The keys of view.undos, besides a domain's name.
const (
	undoHold       = "hold"
	undoGuard      = "guard"
	undoScreencast = "screencast"
	undoScript     = "script "
	undoBinding    = "binding "
	undoBreakpoint = "breakpoint "
)

func newView(id string, n *node, parent *view) *view {
	return &view{id: id, node: n, parent: parent, pending: map[*command]bool{}, hears: map[string]bool{}, undos: map[string]func(){}}
}

// release undoes one thing, if it is in place.
func (v *view) release(key string) {
	if undo := v.undos[key]; undo != nil {
		delete(v.undos, key)
		undo()
	}
}

func (v *view) undo() {
	v.ended = true
	if v.node == nil || v.node.target == nil {
		return
	}
	v.node.target.Withdraw(v)
	for key := range v.undos {
		v.release(key)
	}
}

// targetFilter is Chrome's: the first entry that fits a type decides.
type targetFilter []struct {
	Type    string
	Exclude bool
}

func filterOf(cmd *command) targetFilter {
	if filter := arg[targetFilter](cmd, "filter"); filter != nil {
		return filter
	}
	return targetFilter{{"browser", true}, {typeTab, true}, {}}
}

func (f targetFilter) admits(kind string) bool {
	for _, entry := range f {
		if entry.Type == "" || entry.Type == kind {
			return !entry.Exclude
		}
	}
	return false
}

// attracts reports whether the view attaches to a target by itself.
func (v *view) attracts(n *node) bool {
	isChild := n.parent == v.node || (v.node == nil && n.kind == bridge.TargetPage)
	return isChild && v.autoAttach.admits(n.kind)
}

func (c *client) viewsWhere(wanted func(*view) bool) []*view {
	var found []*view
	for _, v := range c.views {
		if wanted(v) {
			found = append(found, v)
		}
	}
	return found
}

func (c *client) tellDiscoverers(n *node, method string, params any) {
	for _, v := range c.views {
		if v.discover.admits(n.kind) {
			c.emit(v, method, params)
		}
	}
}

// announce tells of a new target. One that is waiting has run nothing yet.
func (c *client) announce(n *node, waiting bool) {
	c.tellDiscoverers(n, "Target.targetCreated", bridge.Params{"targetInfo": c.info(n)})
	for _, parent := range c.viewsWhere(func(v *view) bool { return v.attracts(n) }) {
		if len(c.views) < maxViews {
			c.attach(parent, n, waiting && parent.holdsChildren).automatic = true
		}
	}
}

func (c *client) withdraw(n *node) {
	for _, v := range c.viewsWhere(func(v *view) bool { return v.node == n }) {
		c.detach(v)
	}
	c.tellDiscoverers(n, "Target.targetDestroyed", bridge.Params{"targetId": n.id})
}

// attach starts a session on a target, or for nil on the browser.
func (c *client) attach(parent *view, n *node, hold bool) *view {
	c.serial++
	id, info := "browser"+strconv.Itoa(c.serial), browserInfo()
	if n != nil {
		id, info = api.CDPSessionID(n.watch.tab.ID, n.id, c.serial), c.info(n)
	}
	v := newView(id, n, parent)
	c.views[id] = v
	if hold {
		// A client that never lets the frame go must not stall the page for the others.
		resume := n.target.HoldStart()
		impatient := time.AfterFunc(stepTimeout, resume)
		v.undos[undoHold] = func() {
			impatient.Stop()
			resume()
		}
	}
	c.emit(parent, "Target.attachedToTarget", bridge.Params{"sessionId": id, "targetInfo": info, "waitingForDebugger": hold})
	return v
}

// detach ends a session, and those that were made through it.
func (c *client) detach(v *view) {
	if v.ended {
		return
	}
	for _, child := range c.viewsWhere(func(other *view) bool { return other.parent == v }) {
		c.detach(child)
	}
	v.undo()
	delete(c.views, v.id)
	if v.parent == nil {
		c.emit(v, "Inspector.detached", bridge.Params{"reason": "target_closed"})
		c.end(errDisconnect)
		return
	}
	gone := bridge.Params{"sessionId": v.id}
	if v.node != nil {
		gone["targetId"] = v.node.id
	}
	c.emit(v.parent, "Target.detachedFromTarget", gone)
	for cmd := range v.pending {
		c.answer(cmd, nil, asChrome(api.CDPServerError, "Target closed"))
	}
}

func (c *client) attachedTo(parent *view, n *node) bool {
	return slices.ContainsFunc(c.viewsWhere(func(v *view) bool { return v.parent == parent }), func(v *view) bool { return v.node == n && v.automatic })
}
