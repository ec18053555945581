// Package attach keeps tunnels up to the places where agents run, over commands of this machine such as ssh and docker exec.
package attach

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"

	"tabwire/broker/internal/server"

	"tabwire/auth"
	"tabwire/auth/fault"
	"tabwire/auth/home"
	"tabwire/broker/api"
	"tabwire/tunnel/carrier"
)

const (
	attachmentsFile    = "attachments.json"
	attachmentsVersion = 1
)

// Config is what a Manager works with.
type Config struct {
	Home   home.Home
	Server *server.Server
	// Executable is the tabwire that is installed on far sides.
	Executable string
}

// Manager keeps the places that this broker reaches out to, by owner name.
type Manager struct {
	Config
	life  context.Context
	log   *slog.Logger
	store *auth.Store

	// switching is held while the watch is started or stopped, and deciding while it is settled
	// which place an owner stands for. They are taken in this order, and never by an attachment.
	switching, deciding sync.Mutex
	watch               atomic.Pointer[watch]

	mu      sync.Mutex
	stored  storedAttachments
	running map[string]*attachment
	// tickets holds foreground attachments that wait for their carrier.
	tickets map[string]chan<- handover
}

type storedAttachments struct {
	Attachments map[string]storedAttachment `json:"attachments"`
	// Devcontainers is set while they are attached as they start. That leaves out those whose owners were Revoked.
	Devcontainers *storedWatch     `json:"devcontainers,omitempty"`
	Revoked       []carrier.Target `json:"revoked,omitempty"`
}

type storedAttachment struct {
	Target carrier.Target `json:"target"`
	api.Setup
	// Watched ones were made by the watch for devcontainers, and follow its options. An Untried one has never connected.
	Watched bool `json:"watched,omitempty"`
	Untried bool `json:"untried,omitempty"`
	// Idle ones are not attached at a start. They are kept to know that the owner's name means this place.
	Idle bool `json:"idle,omitempty"`
	// Stopped is the failure after which only the person may try again.
	Stopped *fault.Error `json:"stopped,omitempty"`
}

// Load reads the stored attachments. They run until life ends.
func Load(life context.Context, config Config) (*Manager, error) {
	m := &Manager{
		Config: config, life: life, log: config.Server.Log, store: config.Server.Store,
		running: map[string]*attachment{}, tickets: map[string]chan<- handover{},
	}
	if err := m.Home.Load(attachmentsFile, attachmentsVersion, &m.stored); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if m.stored.Attachments == nil {
		m.stored.Attachments = map[string]storedAttachment{}
	}
	return m, nil
}

// Resume starts the stored attachments, and the watch for devcontainers.
func (m *Manager) Resume() {
	m.mu.Lock()
	defer m.mu.Unlock()
	for name, stored := range m.stored.Attachments {
		m.resume(name, stored)
	}
	if m.stored.Devcontainers != nil {
		m.startWatch(*m.stored.Devcontainers)
	}
}

// attachInBackground stores an attachment for an owner that has none running, and starts it.
func (m *Manager) attachInBackground(name string, as storedAttachment) error {
	return m.changeAttachments(func(stored *storedAttachments) {
		stored.Attachments[name] = as
		m.resume(name, as)
	})
}

// resume attaches in the background, unless the attachment waits for the person. The caller holds the lock.
func (m *Manager) resume(name string, stored storedAttachment) {
	if stored.Idle || stored.Stopped != nil || m.life.Err() != nil {
		return
	}
	a := m.newAttachment(name, stored)
	m.running[name] = a
	m.Server.Go(func() {
		defer a.finish()
		a.keepAttached()
	})
}

// take makes a the owner's attachment, and ends the one before.
func (m *Manager) take(name string, a *attachment, reason error) {
	m.mu.Lock()
	old := m.running[name]
	if m.running[name] = a; a == nil {
		delete(m.running, name)
	}
	m.mu.Unlock()
	if old != nil {
		old.end(reason)
		<-old.done
	}
}

func (m *Manager) changeAttachments(change func(*storedAttachments)) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	change(&m.stored)
	return m.Home.Save(attachmentsFile, attachmentsVersion, m.stored)
}

// record changes what is stored of an owner's attachment, if anything is.
func (m *Manager) record(name string, change func(*storedAttachment)) error {
	return m.changeAttachments(func(all *storedAttachments) {
		if stored, ok := all.Attachments[name]; ok {
			change(&stored)
			all.Attachments[name] = stored
		}
	})
}

func (m *Manager) find(name string) (storedAttachment, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	stored, ok := m.stored.Attachments[name]
	return stored, ok
}

// Describe is nil for an owner that is not attached.
func (m *Manager) Describe(name string) *api.AttachmentInfo {
	m.mu.Lock()
	defer m.mu.Unlock()
	stored, a := m.stored.Attachments[name], m.running[name]
	switch {
	case a != nil && a.connected.Load():
		return &api.AttachmentInfo{Target: a.target.String(), State: api.AttachmentConnected, SetupError: a.setupFailure.Load()}
	case stored.Stopped != nil:
		return &api.AttachmentInfo{Target: stored.Target.String(), State: api.AttachmentStopped, Error: stored.Stopped}
	case a != nil:
		return &api.AttachmentInfo{Target: a.target.String(), State: api.AttachmentRetrying, Error: a.failure.Load()}
	}
	return nil
}

// Detach ends an owner's attachment and forwards. The owner keeps its token.
func (m *Manager) Detach(name string) error {
	m.deciding.Lock()
	defer m.deciding.Unlock()
	return m.disconnect(name, false)
}

// disconnect leaves an attachment idle. The next watch brings back one that stays watched.
func (m *Manager) disconnect(name string, watched bool) error {
	owner, known := m.store.Owner(name)
	if !known {
		return auth.NoSuchOwner(name)
	}
	if _, attached := m.find(name); !attached {
		return fault.New(fault.InvalidParams, "%q was not attached: it connects by itself", name).
			WithHint("To shut it out, run `tabwire revoke %s`.", name)
	}
	m.take(name, nil, final("the person detached it"))
	m.Server.Disconnected(owner.ID)
	return m.record(name, func(stored *storedAttachment) { stored.Idle, stored.Stopped, stored.Watched = true, nil, watched })
}

// Revoke removes an owner, attached or not, which ends its tunnels, calls and sessions.
func (m *Manager) Revoke(name string) error {
	revoked, err := m.revokeAttached(name)
	if revoked.ID != "" {
		m.log.Info("revoked", "owner", name)
		m.Server.Revoked(revoked.ID)
	}
	return err
}

// revokeAttached ends an owner's attachment first, so that it cannot bring the owner back.
func (m *Manager) revokeAttached(name string) (auth.Owner, error) {
	m.deciding.Lock()
	defer m.deciding.Unlock()
	m.take(name, nil, fault.New(fault.Unauthorized, "the owner %q was revoked", name))
	var forgetErr error
	if stored, attached := m.find(name); attached {
		forgetErr = m.changeAttachments(func(all *storedAttachments) {
			if delete(all.Attachments, name); isDevcontainer(stored.Target) {
				all.Revoked = append(slices.DeleteFunc(all.Revoked, stored.Target.SamePlace), stored.Target)
				all.Revoked = all.Revoked[max(len(all.Revoked)-maxRevokedPlaces, 0):]
			}
		})
	}
	revoked, err := m.store.Revoke(name)
	if err == nil {
		err = forgetErr
	}
	return revoked, err
}

// final is a reason for a tunnel's end that waiting will not mend.
func final(reason string) *fault.Error {
	err := fault.New(fault.NotConnected, "%s", reason)
	err.Retry = false
	return err
}

// reasonOf is why ctx ended, if someone gave a reason.
func reasonOf(ctx context.Context) (*fault.Error, bool) {
	return errors.AsType[*fault.Error](context.Cause(ctx))
}
