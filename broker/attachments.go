package broker

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"sync"
	"sync/atomic"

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

// attachments is the places that this broker reaches out to, by owner name.
type attachments struct {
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

func (b *Broker) resumeAttachments(config Config, settings home.Settings) error {
	all := &b.attachments
	all.running, all.tickets = map[string]*attachment{}, map[string]chan<- handover{}
	all.stored.Attachments = map[string]storedAttachment{}
	if err := b.home.Load(attachmentsFile, attachmentsVersion, &all.stored); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if all.stored.Attachments == nil {
		all.stored.Attachments = map[string]storedAttachment{}
	}
	if settings.SetUp && config.Launch {
		return nil // They were attached to the person's browser, not to a throwaway one.
	}
	all.mu.Lock()
	defer all.mu.Unlock()
	for name, stored := range all.stored.Attachments {
		b.resume(name, stored)
	}
	if all.stored.Devcontainers != nil {
		b.startWatch(*all.stored.Devcontainers)
	}
	return nil
}

// attachInBackground stores an attachment for an owner that has none running, and starts it.
func (b *Broker) attachInBackground(name string, as storedAttachment) error {
	return b.changeAttachments(func(stored *storedAttachments) {
		stored.Attachments[name] = as
		b.resume(name, as)
	})
}

// resume attaches in the background, unless the attachment waits for the person. The caller holds the lock.
func (b *Broker) resume(name string, stored storedAttachment) {
	if stored.Idle || stored.Stopped != nil || b.life.Err() != nil {
		return
	}
	a := b.newAttachment(name, stored)
	b.attachments.running[name] = a
	b.work.Go(func() {
		defer a.finish()
		a.keepAttached()
	})
}

// take makes a the owner's attachment, and ends the one before.
func (all *attachments) take(name string, a *attachment, reason error) {
	all.mu.Lock()
	old := all.running[name]
	if all.running[name] = a; a == nil {
		delete(all.running, name)
	}
	all.mu.Unlock()
	if old != nil {
		old.end(reason)
		<-old.done
	}
}

func (b *Broker) changeAttachments(change func(*storedAttachments)) error {
	all := &b.attachments
	all.mu.Lock()
	defer all.mu.Unlock()
	change(&all.stored)
	return b.home.Save(attachmentsFile, attachmentsVersion, all.stored)
}

// record changes what is stored of an owner's attachment, if anything is.
func (b *Broker) record(name string, change func(*storedAttachment)) error {
	return b.changeAttachments(func(all *storedAttachments) {
		if stored, ok := all.Attachments[name]; ok {
			change(&stored)
			all.Attachments[name] = stored
		}
	})
}

func (all *attachments) find(name string) (storedAttachment, bool) {
	all.mu.Lock()
	defer all.mu.Unlock()
	stored, ok := all.stored.Attachments[name]
	return stored, ok
}

func (all *attachments) describe(name string) *api.AttachmentInfo {
	all.mu.Lock()
	defer all.mu.Unlock()
	stored, a := all.stored.Attachments[name], all.running[name]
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
func (b *Broker) Detach(name string) error {
	b.attachments.deciding.Lock()
	defer b.attachments.deciding.Unlock()
	return b.disconnect(name, false)
}

// disconnect leaves an attachment idle. The next watch brings back one that stays watched.
func (b *Broker) disconnect(name string, watched bool) error {
	owner, known := b.store.Owner(name)
	if !known {
		return auth.NoSuchOwner(name)
	}
	if _, attached := b.attachments.find(name); !attached {
		return fault.New(fault.InvalidParams, "%q was not attached: it connects by itself", name).
			WithHint("To shut it out, run `tabwire revoke %s`.", name)
	}
	b.attachments.take(name, nil, final("the person detached it"))
	b.owner(owner.ID).results.clear()
	b.forwards.EndOwner(owner.ID)
	return b.record(name, func(stored *storedAttachment) { stored.Idle, stored.Stopped, stored.Watched = true, nil, watched })
}

// revokeAttached ends an owner's attachment first, so that it cannot bring the owner back.
func (b *Broker) revokeAttached(name string) (auth.Owner, error) {
	b.attachments.deciding.Lock()
	defer b.attachments.deciding.Unlock()
	b.attachments.take(name, nil, fault.New(fault.Unauthorized, "the owner %q was revoked", name))
	var forgetErr error
	if stored, attached := b.attachments.find(name); attached {
		forgetErr = b.changeAttachments(func(all *storedAttachments) {
			if delete(all.Attachments, name); isDevcontainer(stored.Target) {
				all.Revoked = append(slices.DeleteFunc(all.Revoked, stored.Target.SamePlace), stored.Target)
				all.Revoked = all.Revoked[max(len(all.Revoked)-maxRevokedPlaces, 0):]
			}
		})
	}
	revoked, err := b.store.Revoke(name)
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
