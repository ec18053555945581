package isolated

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"maps"
	"sync"
	"time"

	"tabwire/auth/fault"
	"tabwire/auth/home"
	"tabwire/bridge"
	"tabwire/broker/api"
	"tabwire/broker/internal/session"
)

// Handlers lists this package's operations.
func (m *Manager) Handlers() []session.Handler {
	return []session.Handler{session.Handle(api.SessionStart, m.startSession)}
}

// held is a session's browser.
type held struct {
	mu      sync.Mutex
	browser *Browser
}

func (m *Manager) startSession(c *session.Call, p api.SessionStartParams) (api.SessionStarted, error) {
	if !p.Isolated {
		return api.SessionStarted{}, fault.New(fault.InvalidParams, "only an isolated session needs starting").WithHint("Any other starts at its first call.")
	}
	own := session.State[held](c.Session)
	own.mu.Lock()
	defer own.mu.Unlock()
	if b := own.browser; b != nil && b.life.Err() == nil {
		c.Session.KeepTo(b.name)
		return api.SessionStarted{Session: c.Session.Name, Browser: b.name, Headed: b.Headed, Already: true}, nil
	}
	b, done, err := m.use(c, api.Isolated{Key: rand.Text(), Headed: p.Headed}, true)
	if err != nil {
		return api.SessionStarted{}, err
	}
	if err := m.marks.set(c.Session, true); err != nil {
		done()
		return api.SessionStarted{}, err
	}
	own.browser = b
	c.Session.KeepTo(b.name)
	m.unmarkAtEnd(c.Session)
	c.Session.Defer(func(ctx context.Context) {
		done()
		select {
		case <-b.gone:
		case <-ctx.Done():
		}
	})
	return api.SessionStarted{Session: c.Session.Name, Browser: b.name, Headed: b.Headed}, nil
}

// Resume keeps a session that was isolated when the broker last ran from going on, unawares, in the person's browser.
func (m *Manager) Resume(s *session.Session) {
	if m.marks.has(s) {
		s.KeepTo(bridge.IsolatedPrefix)
		m.unmarkAtEnd(s)
	}
}

func (m *Manager) unmarkAtEnd(s *session.Session) {
	s.Defer(func(context.Context) {
		if m.life.Err() == nil {
			_ = m.marks.set(s, false) // Then it must be ended once more after a restart.
		}
	})
}

const (
	marksFile    = "isolated.json"
	marksVersion = 1
)

// marks is the sessions that are isolated, with when each began.
type marks struct {
	home home.Home

	mu       sync.Mutex
	Sessions map[string]time.Time `json:"sessions"`
}

func loadMarks(h home.Home) (*marks, error) {
	m := &marks{home: h, Sessions: map[string]time.Time{}}
	if err := h.Load(marksFile, marksVersion, m); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if m.Sessions == nil {
		m.Sessions = map[string]time.Time{}
	}
	const forgottenAfter = 7 * 24 * time.Hour
	maps.DeleteFunc(m.Sessions, func(_ string, began time.Time) bool { return time.Since(began) > forgottenAfter })
	return m, nil
}

func (m *marks) has(s *session.Session) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	_, marked := m.Sessions[s.Owner+" "+s.Name]
	return marked
}

func (m *marks) set(s *session.Session, isolated bool) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if delete(m.Sessions, s.Owner+" "+s.Name); isolated {
		m.Sessions[s.Owner+" "+s.Name] = time.Now().UTC().Truncate(time.Second)
	}
	return m.home.Save(marksFile, marksVersion, m)
}
