// Package session holds each agent's work: its working tab, its refs, what it
// must undo at its end, and the Call that an operation's handler is given.
package session

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"tabwire/broker/internal/gate"

	"tabwire/auth/fault"
	"tabwire/bridge"
	"tabwire/broker/api"
)

const (
	// IdleLimit ends a session that nothing holds and no call has used.
	IdleLimit = 8 * time.Hour
	// MaxSessionsPerOwner keeps one owner from filling the broker.
	MaxSessionsPerOwner = 256
	// MaxTabsPerOwner keeps one from filling the browser.
	MaxTabsPerOwner = 50
	// MaxNameLength bounds a session's name.
	MaxNameLength = 64

	// cleanUpTimeout bounds the undoing of one session's work, on a page that may never answer.
	cleanUpTimeout = 5 * time.Second
)

// Caller is who makes a call.
type Caller = gate.Caller

type key struct{ owner, name string }

// Manager holds every session. It is safe for concurrent use.
type Manager struct {
	hub       *bridge.Hub
	log       *slog.Logger
	stopWatch func()
	explain   Explainer
	// OnStart, if set, sees each session before its first call. It must not block.
	OnStart  func(*Session)
	cleanUps sync.WaitGroup

	mu       sync.Mutex
	sessions map[key]*Session
	closed   bool
}

// NewManager returns a manager for the hub's tabs. The caller must Close it, before the hub.
func NewManager(hub *bridge.Hub, log *slog.Logger) *Manager {
	if log == nil {
		log = slog.New(slog.DiscardHandler)
	}
	m := &Manager{hub: hub, log: log, sessions: map[key]*Session{}, explain: func(*bridge.Tab, string, string) string { return "" }}
	stopOffers, stopFollowing := hub.OnLease(m.offer), hub.OnFollow(m.follow)
	m.stopWatch = func() {
		stopOffers()
		stopFollowing()
	}
	return m
}

// Use returns the caller's session of that name, and starts it if need be.
// It cannot idle out until release is called.
func (m *Manager) Use(caller Caller, name string) (s *Session, release func(), err error) {
	if name, err = checkName(name); err != nil {
		return nil, nil, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.closed {
		return nil, nil, fault.New(fault.NotConnected, "the broker is stopping")
	}
	s = m.sessions[key{caller.ID, name}]
	if s == nil {
		if len(m.of(caller.ID)) >= MaxSessionsPerOwner {
			return nil, nil, fault.New(fault.RateLimited, "this owner already has %d sessions", MaxSessionsPerOwner).
				WithHint("End one with `tabwire session end --session NAME`.")
		}
		s = newSession(m, caller, name)
		s.idle = time.AfterFunc(IdleLimit, func() { m.endIfIdle(s) })
		m.sessions[key{caller.ID, name}] = s
		if m.OnStart != nil {
			m.OnStart(s)
		}
	}
	s.users++
	return s, sync.OnceFunc(func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		if s.users--; s.users == 0 && s.life.Err() == nil {
			s.idle.Reset(IdleLimit)
		}
	}), nil
}

// Hold keeps a session alive for a connected client. Releasing it with end false leaves it to idle
// out, so that a client whose tunnel dropped finds it again.
func (m *Manager) Hold(caller Caller, name string) (release func(end bool), err error) {
	s, stopUsing, err := m.Use(caller, name)
	if err != nil {
		return nil, err
	}
	return func(end bool) {
		stopUsing()
		if !end {
			return
		}
		// The client may have ended the session itself, and begun another of the same name.
		m.mu.Lock()
		current := m.sessions[key{caller.ID, s.Name}]
		m.mu.Unlock()
		if current != nil {
			m.End(current, CloseTabs)
		}
	}, nil
}

// Sessions lists an owner's sessions.
func (m *Manager) Sessions(owner string) []*Session {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.of(owner)
}

func (m *Manager) of(owner string) []*Session {
	var sessions []*Session
	for k, s := range m.sessions {
		if k.owner == owner {
			sessions = append(sessions, s)
		}
	}
	return sessions
}

// Ending is what becomes of the tabs that a session opened.
type Ending int

const (
	// CloseTabs closes them, except those marked to be kept, which go to the person.
	CloseTabs Ending = iota
	// KeepTabs gives them all to the person.
	KeepTabs
	// leaveTabs leaves them the owner's, to be found again after a restart of the broker.
	leaveTabs
)

// End ends a session's calls and undoes its work. The channel closes when that is done.
func (m *Manager) End(s *Session, ending Ending) <-chan struct{} {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.end(s, ending)
	return s.cleanedUp
}

func (m *Manager) end(s *Session, ending Ending) {
	if m.sessions[key{s.Owner, s.Name}] != s {
		return
	}
	delete(m.sessions, key{s.Owner, s.Name})
	s.idle.Stop()
	s.end(fault.New(fault.Cancelled, "the session ended"))
	m.cleanUps.Go(func() {
		ctx, cancel := context.WithTimeout(context.Background(), cleanUpTimeout)
		defer cancel()
		s.cleanUp(ctx, ending)
		close(s.cleanedUp)
	})
}

func (m *Manager) endIfIdle(s *Session) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if s.users == 0 {
		m.end(s, CloseTabs)
	}
}

// EndOwner ends a revoked owner's sessions, and then has each browser forget its grant.
func (m *Manager) EndOwner(owner string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	sessions := m.of(owner)
	for _, s := range sessions {
		m.end(s, CloseTabs)
	}
	m.cleanUps.Go(func() {
		for _, s := range sessions {
			<-s.cleanedUp
		}
		for _, browser := range m.hub.Browsers() {
			browser.Tell(owner, "access.forget", nil)
		}
	})
}

// Close undoes every session's work, and leaves all tabs open.
func (m *Manager) Close() {
	m.stopWatch()
	m.mu.Lock()
	m.closed = true
	for _, s := range slices.Collect(maps.Values(m.sessions)) {
		m.end(s, leaveTabs)
	}
	m.mu.Unlock()
	m.cleanUps.Wait()
}

// offer tells an owner's sessions of a tab that a page opened or the person shared.
func (m *Manager) offer(tab *bridge.Tab) {
	for _, s := range m.Sessions(tab.Owner) {
		s.offered(tab)
	}
}

func (m *Manager) follow(front *bridge.Tab) {
	for _, s := range m.Sessions(front.Owner) {
		s.followed(front)
	}
}

func checkName(name string) (string, error) {
	if name == "" {
		return api.DefaultSession, nil
	}
	valid := len(name) <= MaxNameLength
	for _, r := range name {
		valid = valid && (r == '-' || r == '_' || r == '.' || (r >= '0' && r <= '9') || (r >= 'a' && r <= 'z') || (r >= 'A' && r <= 'Z'))
	}
	if !valid {
		return "", fault.New(fault.InvalidParams, "%.70q is not a session name", name).
			WithHint("Use up to %d letters, digits, dots, dashes and underscores.", MaxNameLength)
	}
	return name, nil
}
