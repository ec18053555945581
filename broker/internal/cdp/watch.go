package cdp

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"sync/atomic"

	"tabwire/bridge"
	"tabwire/broker/internal/page"
	"tabwire/broker/internal/session"
)

const (
	// typeTab is the target that holds a page. Puppeteer reaches pages only through it.
	typeTab = "tab"
	// defaultContext stands for the person's profile.
	defaultContext = "TABWIRE"
)

// watch is what a client knows of one tab. The client's mutex guards it.
type watch struct {
	tab     *session.Tab
	call    *session.Call
	guarded *page.Tab
	stop    func()
	// nodes are the targets that the client may see, each after its parent.
	nodes     []*node
	title     string
	requests  requests
	screening page.Screening
	// straying holds the frames whose next document is a forbidden site's.
	straying map[string]bool
	// downloads counts those that began, and captures says that they come to the client's machine.
	downloads int
	captures  atomic.Bool
	// holdsBlobs is the main document that keeps its blobs for downloading. Only the reader uses it.
	holdsBlobs string
}

// node is a target as clients know it.
type node struct {
	id, kind string
	watch    *watch
	parent   *node
	// target is nil for a tab.
	target *bridge.Target
	// parentFrame is an iframe's or a worker's.
	parentFrame string
	url         string
	// sealed says that its process holds a forbidden frame, so the client hears only of its structure.
	sealed bool
	// hidden holds both ids of each context that is an extension's.
	hidden map[string]bool
}

func (w *watch) nodeOf(target *bridge.Target) *node {
	if at := slices.IndexFunc(w.nodes, func(n *node) bool { return n.target == target }); at >= 0 && target != nil {
		return w.nodes[at]
	}
	return nil
}

// page is nil while the tab is detached or on a forbidden site.
func (w *watch) page() *node {
	if len(w.nodes) < 2 {
		return nil
	}
	return w.nodes[1]
}

// nodes lists every target, the oldest tab's first.
func (c *client) nodes() []*node {
	var all []*node
	for _, tab := range c.call.Browser.Tabs(c.call.Caller.ID) {
		if w := c.watches[tab]; w != nil {
			all = append(all, w.nodes...)
		}
	}
	return all
}

func (c *client) find(id string) *node {
	for _, n := range c.nodes() {
		if n.id == id {
			return n
		}
	}
	return nil
}

// adoptSoon does not block.
func (c *client) adoptSoon(tab *bridge.Tab) {
	c.locked(func() {
		w := c.watches[tab]
		if tab.Owner != c.call.Caller.ID || tab.Browser != c.call.Browser || c.adopting[tab] || (w != nil && w.page() != nil) {
			return
		}
		c.adopting[tab] = true
		c.background(func() {
			_, _ = c.adopt(tab) // The review tries again.
			c.locked(func() { delete(c.adopting, tab) })
		})
	})
}

// adopt attaches a tab and announces it.
func (c *client) adopt(leased *bridge.Tab) (page *node, err error) {
	if leased.Scratch {
		return nil, errNoTarget()
	}
	if err := c.call.Permit(leased.URL()); err != nil && !leased.Attached() {
		return nil, err
	}
	tab := c.call.Session.Take(leased)
	call, cancel := briefly(c.call.On(tab))
	defer cancel()
	var w *watch
	c.locked(func() { w = c.watch(tab) })
	if err := tab.Attach(call); err != nil || w == nil {
		return nil, cmp.Or(err, errDisconnect)
	}
	c.armDownloads(call, w)
	c.locked(func() {
		c.reconcile(w)
		page = w.page()
	})
	if page == nil {
		return nil, cmp.Or(call.Permit(tab.URL()), errNoTarget())
	}
	return page, nil
}

func (c *client) watch(tab *session.Tab) *watch {
	if w := c.watches[tab.Tab]; w != nil || tab.Closed() {
		return w
	}
	w := &watch{tab: tab, call: c.call.On(tab), guarded: page.Guard(c.call.On(tab)).Tab, straying: map[string]bool{}}
	stopEvents := tab.Listen(func(event bridge.Event) { c.locked(func() { c.take(w, event) }) })
	stopTargets := tab.OnTarget(func(target *bridge.Target) {
		c.locked(func() {
			if parent := w.nodeOf(target.Parent); parent != nil {
				c.addTarget(parent, target, true)
			}
		})
	})
	stopHearing := tab.Hear(bridge.HearWhole)
	w.stop = func() {
		stopHearing()
		stopEvents()
		stopTargets()
	}
	c.watches[tab.Tab] = w
	return w
}

// reconcile brings the targets that the client knows in line with those that it may see now.
func (c *client) reconcile(w *watch) {
	live := w.tab.Targets()
	c.prune(w, live)
	if len(w.nodes) == 0 {
		main, err := w.tab.MainFrame()
		// A page answers nothing while a dialog is open, and a client that is setting it up would wait for ever.
		if err != nil || !w.mayShow(main) || w.tab.Dialog() != nil {
			return
		}
		tab := &node{id: "TAB" + main.ID, kind: typeTab, watch: w, url: shown(w.call, w.tab.URL())}
		w.nodes = append(w.nodes, tab)
		// A tab is announced with its page, which a client asks it for at once.
		c.add(&node{id: main.ID, kind: bridge.TargetPage, watch: w, parent: tab, target: main.Target(), url: tab.url}, false)
		c.announce(tab, false)
	}
	for i := 1; i < len(w.nodes); i++ {
		n := w.nodes[i]
		n.sealed = permitTarget(w.call, n.target) != nil
		for _, target := range live {
			if target.Parent == n.target && w.nodeOf(target) == nil {
				c.addTarget(n, target, false)
			}
		}
	}
	c.noteURLs(w)
}

// prune removes the targets that are gone or forbidden, each before its parent.
func (c *client) prune(w *watch, live []*bridge.Target) {
	gone := map[*node]bool{}
	for _, n := range w.nodes {
		shows := n
		if n.kind == typeTab {
			shows = w.page()
		}
		gone[n] = gone[n.parent] || !slices.Contains(live, shows.target) ||
			(shows.target.HasFrames() && !w.mayShow(w.tab.Frame(shows.id)))
	}
	for _, n := range slices.Backward(w.nodes) {
		if gone[n] {
			c.withdraw(n)
		}
	}
	w.nodes = slices.DeleteFunc(w.nodes, func(n *node) bool { return gone[n] })
}

// mayShow leaves a client its page on Chrome's error page, so that it can go on after a blocked link.
func (w *watch) mayShow(frame *bridge.Frame) bool {
	if frame == nil {
		return true // Its target's end is on its way.
	}
	if frame.Parent() == nil && frame.Failed() {
		return true
	}
	return permitFrame(w.call, frame) == nil
}

func (c *client) addTarget(parent *node, target *bridge.Target, waiting bool) {
	var info struct{ TargetID, URL, ParentFrameID string }
	w := parent.watch
	if json.Unmarshal(target.Info, &info) != nil || w.straying[info.TargetID] {
		return
	}
	if (target.HasFrames() && !w.mayShow(w.tab.Frame(info.TargetID))) || (!target.HasFrames() && parent.sealed) {
		return
	}
	c.add(&node{id: info.TargetID, kind: target.Type, watch: w, parent: parent, target: target, parentFrame: info.ParentFrameID, url: info.URL}, waiting)
}

func (c *client) add(n *node, waiting bool) {
	n.hidden = map[string]bool{}
	for _, event := range n.target.Announced("Runtime") {
		n.noteWorld(event)
	}
	n.sealed = permitTarget(n.watch.call, n.target) != nil
	n.watch.nodes = append(n.watch.nodes, n)
	c.announce(n, waiting)
}

func (c *client) noteURLs(w *watch) {
	for _, n := range w.nodes {
		url := n.url
		if n.kind == typeTab || n.kind == bridge.TargetPage {
			url = w.tab.URL()
		} else if frame := w.tab.Frame(n.id); frame != nil {
			url = frame.URL()
		}
		if url = shown(w.call, url); url != n.url {
			n.url, w.title = url, ""
			c.tellDiscoverers(n, "Target.targetInfoChanged", bridge.Params{"targetInfo": c.info(n)})
		}
	}
}

// info is Chrome's TargetInfo.
func (c *client) info(n *node) bridge.Params {
	info := bridge.Params{
		"targetId": n.id, "type": n.kind, "title": n.url, "url": n.url,
		"attached": true, "canAccessOpener": false, "browserContextId": defaultContext,
	}
	if n.parentFrame != "" {
		info["parentFrameId"] = n.parentFrame
	}
	if n.kind != typeTab && n.kind != bridge.TargetPage {
		return info
	}
	info["title"] = cmp.Or(n.watch.title, n.url)
	// A document that has not begun to load has ":" for a URL, and Puppeteer waits for one that is not empty.
	if !strings.Contains(strings.TrimPrefix(n.url, ":"), ":") {
		info["url"] = ""
	}
	if opener := c.watches[n.watch.tab.Opener]; opener != nil && opener.page() != nil && n.kind != typeTab {
		info["openerId"], info["openerFrameId"] = opener.page().id, opener.page().id
	}
	return info
}
