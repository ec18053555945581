package session

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"tabwire/auth/fault"
	"tabwire/bridge"
	"tabwire/broker/api"
)

// maxNotes bounds what waits for a session's next result.
const maxNotes = 10

// Session is one agent's work inside an owner. It is safe for concurrent use.
type Session struct {
	Holdings
	// Owner is the owner's id.
	Owner string
	Name  string
	Refs  Refs

	manager   *Manager
	ownerName string
	life      context.Context
	end       context.CancelCauseFunc
	cleanedUp chan struct{}
	// The manager's mutex guards these two.
	users int
	idle  *time.Timer
	// opening makes two first navigations share one tab.
	opening  chan struct{}
	unlogged atomic.Bool

	mu      sync.Mutex
	browser string
	tabs    []*Tab
	// working stays after its tab closes, so that a call never falls through to another tab.
	working *Tab
	notes   []string
}

func newSession(manager *Manager, caller Caller, name string) *Session {
	s := &Session{
		Owner: caller.ID, Name: name, manager: manager, ownerName: caller.Name,
		cleanedUp: make(chan struct{}), opening: make(chan struct{}, 1),
	}
	s.life, s.end = context.WithCancelCause(context.Background())
	return s
}

// Life ends when the session does. Background work of the session runs under it.
func (s *Session) Life() context.Context { return s.life }

// Manager is the manager that holds the session.
func (s *Session) Manager() *Manager { return s.manager }

// Hub is the hub whose browsers the session uses.
func (s *Session) Hub() *bridge.Hub { return s.manager.hub }

// Browser returns the session's browser. A name changes it. Once a session has used a browser it
// keeps to it, so that work never moves to another profile unasked.
func (s *Session) Browser(ctx context.Context, name string) (*bridge.Browser, error) {
	s.mu.Lock()
	if name == "" {
		name = s.browser
	}
	s.mu.Unlock()
	browser, err := s.manager.hub.Browser(ctx, name)
	if err != nil {
		return nil, err
	}
	if browser.Isolation != nil && browser.Isolation.Owner != s.Owner {
		return nil, bridge.ErrIsolatedEnded()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.browser != browser.Name && s.working != nil && s.working.Browser.Name != browser.Name {
		s.working = nil
	}
	s.browser = browser.Name
	return browser, nil
}

// KeepTo makes a browser the session's, whether or not it is there.
func (s *Session) KeepTo(name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.browser, s.working = name, nil
}

// BrowserName names the session's browser. It is empty until the session has used one.
func (s *Session) BrowserName() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.browser
}

// Tabs lists the open tabs that the session has opened or used.
func (s *Session) Tabs() []*Tab {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.tabs)
}

// Tab returns one of the owner's tabs by id.
func (s *Session) Tab(id string) (*Tab, error) {
	tab, err := s.manager.hub.Tab(s.Owner, id)
	if err != nil {
		return nil, err
	}
	return s.Take(tab), nil
}

// Working returns the working tab, which may have closed, or nil.
func (s *Session) Working() *Tab {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.working
}

// Select makes a tab the working tab.
func (s *Session) Select(tab *Tab) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.working, s.browser = tab, tab.Browser.Name
}

// WorkingTab returns the tab for a call that names none. A session that has had none takes the tab
// that the person shared last.
func (s *Session) WorkingTab(browser *bridge.Browser) (*Tab, error) {
	if tab := s.Working(); tab != nil {
		if tab.Closed() {
			return nil, cmp.Or[error](tab.TakenBack(), fault.New(fault.TabNotFound, "the working tab %s is gone", tab.ID))
		}
		return tab, nil
	}
	for _, tab := range slices.Backward(browser.Tabs(s.Owner)) {
		if tab.Shared {
			taken := s.Take(tab)
			s.Select(taken)
			return taken, nil
		}
	}
	return nil, fault.New(fault.TabNotFound, "this session has no tab yet").WithHint("Open one with `navigate URL`.")
}

// HasTab reports whether the session has a working tab, open or not, or one that the person shared to take.
func (s *Session) HasTab(browser *bridge.Browser) bool {
	_, err := s.WorkingTab(browser)
	return err == nil || s.Working() != nil
}

// OwnTab returns a working tab that may be navigated: never the person's. It opens one if need be.
func (s *Session) OwnTab(ctx context.Context, browser *bridge.Browser) (*Tab, error) {
	select {
	case s.opening <- struct{}{}:
		defer func() { <-s.opening }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	if tab := s.Working(); tab != nil && !tab.Closed() && !tab.Shared {
		return tab, nil
	}
	tab, err := s.OpenTab(ctx, browser, nil)
	if err == nil {
		s.Select(tab)
	}
	return tab, err
}

// OpenTab opens a blank tab that closes with the session, in a new window if bounds are given.
func (s *Session) OpenTab(ctx context.Context, browser *bridge.Browser, window *bridge.Bounds) (*Tab, error) {
	return s.Adopt(ctx, browser, func(ctx context.Context) (*bridge.Tab, error) {
		return browser.OpenTab(ctx, s.Owner, s.ownerName, window)
	})
}

// OpenScratch is OpenTab for a step of the broker's own.
func (s *Session) OpenScratch(ctx context.Context, browser *bridge.Browser) (*Tab, error) {
	return s.Adopt(ctx, browser, func(ctx context.Context) (*bridge.Tab, error) { return browser.OpenScratch(ctx, s.Owner, s.ownerName) })
}

// Adopt makes the tab that open returns one that closes with the session.
func (s *Session) Adopt(ctx context.Context, browser *bridge.Browser, open func(context.Context) (*bridge.Tab, error)) (*Tab, error) {
	if len(browser.Tabs(s.Owner)) >= MaxTabsPerOwner {
		return nil, fault.New(fault.RateLimited, "this owner already has %d tabs", MaxTabsPerOwner).WithHint("Close some with `tabs close`.")
	}
	// A caller that leaves must not leave behind a tab that no session knows.
	deadline, _ := ctx.Deadline()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), max(cleanUpTimeout, min(time.Until(deadline), api.DefaultTimeout)))
	defer cancel()
	opened, err := open(ctx)
	if err != nil {
		return nil, err
	}
	tab := s.Take(opened)
	tab.own.Store(true)
	if s.life.Err() != nil {
		tab.cleanUp(ctx, CloseTabs)
		return nil, context.Cause(s.life)
	}
	return tab, nil
}

// Take returns the session's view of one of its owner's tabs. Its record of the tab starts here.
func (s *Session) Take(leased *bridge.Tab) *Tab {
	s.mu.Lock()
	defer s.mu.Unlock()
	if tab := s.find(leased); tab != nil {
		return tab
	}
	tab := newTab(s, leased)
	s.tabs = append(s.tabs, tab)
	return tab
}

func (s *Session) find(leased *bridge.Tab) *Tab {
	if at := slices.IndexFunc(s.tabs, func(tab *Tab) bool { return tab.Tab == leased }); at >= 0 {
		return s.tabs[at]
	}
	return nil
}

func (s *Session) offered(leased *bridge.Tab) {
	s.mu.Lock()
	opener, browser := s.find(leased.Opener), s.browser
	s.mu.Unlock()
	switch {
	case opener != nil:
		opener.opened(s.Take(leased))
	case leased.Shared && (browser == "" || browser == leased.Browser.Name):
		s.Select(s.Take(leased))
		s.Note("the person shared tab " + leased.ID + ", which is now the working tab")
	}
}

// followed moves with the front tab of a shared window, unless the session works in a tab of its own.
func (s *Session) followed(front *bridge.Tab) {
	working, browser := s.Working(), s.BrowserName()
	if (browser == "" || browser == front.Browser.Name) && (working == nil || (working.Shared && working.Tab != front)) {
		s.Select(s.Take(front))
		s.Note("the person switched to tab " + front.ID + ", which is now the working tab")
	}
}

// Note leaves a line for the session's next result.
func (s *Session) Note(line string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.notes = append(s.notes[max(len(s.notes)+1-maxNotes, 0):], line)
}

func (s *Session) takeNotes() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	notes := s.notes
	s.notes = nil
	return notes
}

func (s *Session) drop(tab *Tab) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tabs = slices.DeleteFunc(s.tabs, func(other *Tab) bool { return other == tab })
}

func (s *Session) cleanUp(ctx context.Context, ending Ending) {
	s.undoAll(ctx)
	var tabs sync.WaitGroup
	for _, tab := range s.Tabs() {
		tabs.Go(func() { tab.cleanUp(ctx, ending) })
	}
	tabs.Wait()
}
