package bridge

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"sync"

	"tabwire/auth/fault"
)

// Profile is how a browser profile introduces itself.
type Profile struct {
	ID string `json:"id"`
	// Run changes when the browser restarts, and Chrome's tab numbers with it.
	Run  string `json:"run"`
	Name string `json:"name"`
	// Renamed says that the person has just typed the name.
	Renamed bool `json:"renamed"`
	// OS is Chrome's name for it: "mac", "win", "linux" or "cros".
	OS               string `json:"os"`
	Version          string `json:"version"`
	ExtensionVersion string `json:"extension_version"`
	UserAgent        string `json:"user_agent"`
}

type lease struct {
	Tab     int    `json:"tab"`
	Owner   string `json:"owner"`
	URL     string `json:"url"`
	Shared  bool   `json:"shared"`
	Scratch bool   `json:"aside"`
	Opener  int    `json:"opener"`
	// Followed marks a tab that is shared because it came to the front of a shared window.
	Followed bool `json:"followed"`
}

// Browser is one run of one profile. It outlasts a restart of the extension's worker, and so do its
// tabs. It is safe for concurrent use.
type Browser struct {
	Name    string
	Profile Profile
	// Isolation is nil but for a browser that the broker started for one owner.
	Isolation *Isolation

	hub *Hub
	// serving makes a new connection wait until the one that it replaces has let go.
	serving sync.Mutex
	decided listeners[Access]

	mu         sync.Mutex
	socket     *socket
	access     Access
	tabs       map[int]*Tab
	tabsOpened int
	// takenBack is the latest tabs that the person took.
	takenBack []*Tab
}

func newBrowser(hub *Hub, name string, profile Profile) *Browser {
	return &Browser{Name: name, Profile: profile, hub: hub, tabs: map[int]*Tab{}}
}

// Connected reports whether the extension is connected now.
func (b *Browser) Connected() bool { return b.currentSocket() != nil }

// Access returns the person's decisions. The caller must not change them.
func (b *Browser) Access() Access {
	b.mu.Lock()
	own := b.access
	b.mu.Unlock()
	if b.Isolation != nil {
		return b.Isolation.bounded(own)
	}
	return own
}

// OnAccess calls f whenever the person decides something. f must not block.
func (b *Browser) OnAccess(f func(Access)) (stop func()) { return b.decided.add(f) }

// Tabs lists an owner's tabs, the oldest first.
func (b *Browser) Tabs(owner string) []*Tab {
	tabs := slices.DeleteFunc(b.allTabs(), func(tab *Tab) bool { return tab.Owner != owner })
	b.mu.Lock()
	defer b.mu.Unlock()
	slices.SortFunc(tabs, func(x, y *Tab) int { return cmp.Compare(x.order, y.order) })
	return tabs
}

// Request runs one of the extension's own commands for an owner.
func (b *Browser) Request(ctx context.Context, owner, method string, params, result any) error {
	return b.start(command{Method: method, Owner: owner, Params: params}).Wait(ctx, result)
}

// Tell is Request with no wait and no reply. Nothing is sent while the browser is away.
func (b *Browser) Tell(owner, method string, params any) {
	b.post(command{Method: method, Owner: owner, Params: params})
}

// Bounds is a window's place on the screen. Chrome chooses what is left out.
type Bounds struct {
	Left   *int `json:"left,omitempty"`
	Top    *int `json:"top,omitempty"`
	Width  *int `json:"width,omitempty"`
	Height *int `json:"height,omitempty"`
}

// OpenTab opens a blank background tab in the owner's group, or in a new window if one is given.
func (b *Browser) OpenTab(ctx context.Context, owner, ownerName string, window *Bounds) (*Tab, error) {
	return b.requestTab(ctx, command{Method: "tabs.open", Owner: owner, Params: Params{"owner_name": ownerName, "window": window}})
}

// OpenScratch is OpenTab for a step of the broker's own.
func (b *Browser) OpenScratch(ctx context.Context, owner, ownerName string) (*Tab, error) {
	return b.requestTab(ctx, command{Method: "tabs.open", Owner: owner, Params: Params{"owner_name": ownerName, "aside": true}})
}

// requestTab runs a command that leases a new tab.
func (b *Browser) requestTab(ctx context.Context, cmd command) (*Tab, error) {
	var opened struct{ Tab int }
	if err := b.start(cmd).Wait(ctx, &opened); err != nil {
		return nil, err
	}
	if tab := b.tab(opened.Tab); tab != nil {
		return tab, nil
	}
	return nil, errTabNotFound()
}

// TabState is what Chrome's tab strip knows of a tab. It needs no live page.
type TabState struct {
	Tab       *Tab   `json:"-"`
	Number    int    `json:"tab"`
	Window    int    `json:"window"`
	Index     int    `json:"index"`
	URL       string `json:"url"`
	Title     string `json:"title"`
	Active    bool   `json:"active"`
	Muted     bool   `json:"muted"`
	Discarded bool   `json:"discarded"`
}

// TabStates describes an owner's tabs, in the order of the tab strip.
func (b *Browser) TabStates(ctx context.Context, owner string) ([]TabState, error) {
	var states []TabState
	if err := b.Request(ctx, owner, "tabs.list", nil, &states); err != nil {
		return nil, err
	}
	for i := range states {
		states[i].Tab = b.tab(states[i].Number)
	}
	return slices.DeleteFunc(states, func(state TabState) bool { return state.Tab == nil }), nil
}

func (b *Browser) currentSocket() *socket {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.socket
}

func (b *Browser) start(cmd command) *Pending {
	if s := b.currentSocket(); s != nil {
		return s.start(cmd)
	}
	return &Pending{err: errDisconnected()}
}

func (b *Browser) post(cmd command) {
	if s := b.currentSocket(); s != nil {
		if err := s.post(cmd); err != nil {
			b.hub.log.Warn("dropped a command", "method", cmd.Method, "reason", err)
		}
	}
}

func (b *Browser) tab(number int) *Tab {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.tabs[number]
}

func (b *Browser) allTabs() []*Tab {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Collect(maps.Values(b.tabs))
}

func (b *Browser) serve(s *socket, intro introduction) error {
	if old := b.currentSocket(); old != nil {
		old.end(errors.New("its worker connected again"))
	}
	b.serving.Lock()
	defer b.serving.Unlock()

	for _, tab := range b.allTabs() {
		if !slices.ContainsFunc(intro.Leases, func(l lease) bool { return l.Tab == tab.number() && l.Owner == tab.Owner }) {
			b.dropTab(tab.number())
		}
	}
	b.mu.Lock()
	before := b.access
	b.socket, b.access = s, intro.Access
	b.mu.Unlock()
	b.hub.decided.call(Decision{Browser: b, Before: before, After: intro.Access})
	for _, held := range intro.Leases {
		b.addTab(held)
	}
	b.Tell("", "profile.name", Params{"name": b.Name})
	b.hub.changed.Notify()

	err := s.run(b.handle)

	b.mu.Lock()
	b.socket = nil
	b.mu.Unlock()
	for _, tab := range b.allTabs() {
		tab.detached(errDisconnected())
	}
	b.hub.noteDisconnect()
	return err
}

func (b *Browser) handle(event *message) {
	switch event.Method {
	case "access.changed":
		var access Access
		if json.Unmarshal(event.Params, &access) == nil {
			b.mu.Lock()
			before := b.access
			b.access = access
			b.mu.Unlock()
			b.decided.call(b.Access())
			b.hub.decided.call(Decision{Browser: b, Before: before, After: access})
			b.hub.changed.Notify()
		}
	case "extension.error":
		b.hub.extensionErrors.Add(1)
		b.hub.log.Warn("an error in the extension", "browser", b.Name, "error", string(event.Params))
	case "tabs.followed":
		b.follow(event.Tab)
	case "tabs.leased":
		var added lease
		if json.Unmarshal(event.Params, &added) == nil {
			b.addTab(added)
		}
	case "tabs.replaced":
		var replacement lease
		if json.Unmarshal(event.Params, &replacement) == nil {
			b.renumberTab(event.Tab, replacement.Tab)
		}
	case "tabs.released":
		b.noteTakeBack(event)
		b.dropTab(event.Tab)
	default:
		if tab := b.tab(event.Tab); tab != nil {
			tab.handle(event)
		}
	}
}

func (b *Browser) addTab(added lease) {
	b.mu.Lock()
	if known := b.tabs[added.Tab]; known != nil {
		b.mu.Unlock()
		known.noteURL(added.URL)
		return
	}
	b.tabsOpened++
	tab := newTab(b, added, b.tabs[added.Opener], b.tabsOpened)
	b.tabs[added.Tab] = tab
	b.mu.Unlock()
	if !added.Followed {
		b.hub.leased.call(tab)
	}
}

// follow makes a tab the one that was shared last.
func (b *Browser) follow(number int) {
	b.mu.Lock()
	tab := b.tabs[number]
	if tab != nil {
		b.tabsOpened++
		tab.order = b.tabsOpened
	}
	b.mu.Unlock()
	if tab != nil {
		b.hub.followed.call(tab)
	}
}

// renumberTab follows Chrome, which may give a tab a new number when it discards it.
func (b *Browser) renumberTab(from, to int) {
	b.mu.Lock()
	tab := b.tabs[from]
	if tab != nil {
		delete(b.tabs, from)
		b.tabs[to] = tab
		tab.chromeNumber.Store(int64(to))
	}
	b.mu.Unlock()
}

func (b *Browser) dropTab(number int) {
	b.mu.Lock()
	tab := b.tabs[number]
	delete(b.tabs, number)
	b.mu.Unlock()
	if tab != nil {
		tab.close()
	}
}

func (b *Browser) closeTabs() {
	for _, tab := range b.allTabs() {
		b.dropTab(tab.number())
	}
}

func errTabNotFound() error { return fault.New(fault.TabNotFound, "there is no such tab") }
