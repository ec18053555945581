package page

import (
	"context"
	"sync"
	"sync/atomic"

	"tabwire/bridge"
	"tabwire/broker/internal/session"
)

// Session is one agent's work inside an owner. It is safe for concurrent use.
type Session struct {
	*session.Holdings
	Name string

	raw  *session.Session
	once sync.Once
	// latest is the newest call. What outlasts a call, such as a rule, is judged by its token.
	latest   atomic.Pointer[session.Call]
	browsers sync.Map
}

func sessionOf(raw *session.Call) *Session {
	s := session.State[Session](raw.Session)
	s.once.Do(func() { s.Holdings, s.Name, s.raw = &raw.Session.Holdings, raw.Session.Name, raw.Session })
	if known := s.latest.Load(); known == nil || raw.Err() == nil {
		s.latest.Store(&session.Call{Context: s.raw.Life(), Caller: raw.Caller, Session: s.raw, Gate: raw.Gate})
	}
	return s
}

// Life ends when the session does. Background work of the session runs under it.
func (s *Session) Life() context.Context { return s.raw.Life() }

// Note leaves a line for the session's next result.
func (s *Session) Note(line string) { s.raw.Note(line) }

// LogRequests says whether the session's tabs keep a record of their requests.
func (s *Session) LogRequests(on bool) { s.raw.LogRequests(on) }

// Tabs lists the open tabs that the session has opened or used.
func (s *Session) Tabs() (tabs []*Tab) {
	for _, raw := range s.raw.Tabs() {
		tabs = append(tabs, s.tab(raw))
	}
	return tabs
}

// Tab returns one of the owner's tabs by id.
func (s *Session) Tab(id string) (*Tab, error) { return s.tabOrError(s.raw.Tab(id)) }

// Working returns the working tab, which may have closed, or nil.
func (s *Session) Working() *Tab { return s.tab(s.raw.Working()) }

// WorkingTab returns the tab for a call that names none.
func (s *Session) WorkingTab(browser *Browser) (*Tab, error) {
	return s.tabOrError(s.raw.WorkingTab(browser.raw))
}

// Select makes a tab the working tab.
func (s *Session) Select(tab *Tab) { s.raw.Select(tab.raw) }

// OpenTab opens a blank tab that closes with the session, in a new window if bounds are given.
func (s *Session) OpenTab(ctx context.Context, browser *Browser, window *Bounds) (*Tab, error) {
	return s.tabOrError(s.raw.OpenTab(ctx, browser.raw, window))
}

// OpenAtEnd opens a blank tab for an undo step, when the session no longer takes any. The caller closes it.
func (s *Session) OpenAtEnd(ctx context.Context, browser *Browser) (*Tab, error) {
	caller := s.latest.Load().Caller
	opened, err := browser.raw.OpenScratch(ctx, caller.ID, caller.Name)
	if err != nil {
		return nil, err
	}
	return s.tab(s.raw.Take(opened)), nil
}

// OnPopup calls f with each tab that a page opens, if follows accepts its opener's id. Neither may block.
func (s *Session) OnPopup(follows func(openerID string) bool, f func(*Tab)) (stop func()) {
	return s.raw.Hub().OnLease(func(opened *bridge.Tab) {
		if opened.Owner == s.raw.Owner && opened.Opener != nil && follows(opened.Opener.ID) {
			f(s.tab(s.raw.Take(opened)))
		}
	})
}

// Browsers lists the connected browsers. With none, it waits briefly for one that may be on its way back.
func (s *Session) Browsers(ctx context.Context) (browsers []*Browser, err error) {
	if _, err := s.raw.Hub().Browser(ctx, ""); err != nil {
		return nil, err
	}
	for _, raw := range s.raw.Hub().Browsers() {
		browsers = append(browsers, s.browser(raw))
	}
	if own := s.raw.Hub().Known(s.raw.BrowserName()); own != nil && own.Isolation != nil {
		browsers = append(browsers, s.browser(own))
	}
	return browsers, nil
}

// End ends the session's calls, and returns once its work is undone. With keepTabs, its tabs go to the person.
func (s *Session) End(keepTabs bool) {
	ending := session.CloseTabs
	if keepTabs {
		ending = session.KeepTabs
	}
	<-s.raw.Manager().End(s.raw, ending)
}

func (s *Session) tabOrError(raw *session.Tab, err error) (*Tab, error) {
	if err != nil {
		return nil, err
	}
	return s.tab(raw), nil
}
