package broker

import (
	"context"
	"errors"
	"io"
	"sync/atomic"
	"time"

	"tabwire/auth"
	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/tunnel"
	"tabwire/tunnel/carrier"
)

// introductionPatience covers the start of a link on a slow far side.
const introductionPatience = 45 * time.Second

// attachment keeps one owner's tunnel up, over a command that this machine runs.
type attachment struct {
	broker *Broker
	owner  string
	target carrier.Target
	life   context.Context
	end    context.CancelCauseFunc
	done   chan struct{}

	connected atomic.Bool
	failure   atomic.Pointer[fault.Error]
}

// attempt says how one tunnel of an attachment comes about.
type attempt struct {
	// requested is set when the person asked for it just now. Only then is an owner made.
	requested bool
	// terms, if set, replace the owner's.
	terms *auth.Terms
	// up is called once the tunnel serves.
	up func()
}

func (b *Broker) newAttachment(owner string, target carrier.Target) *attachment {
	a := &attachment{broker: b, owner: owner, target: target, done: make(chan struct{})}
	a.life, a.end = context.WithCancelCause(b.life)
	return a
}

func (a *attachment) finish() {
	all := &a.broker.attachments
	all.mu.Lock()
	if all.running[a.owner] == a {
		delete(all.running, a.owner)
	}
	all.mu.Unlock()
	a.end(nil)
	close(a.done)
}

// keepAttached attaches again and again, until the attachment ends or only the person can help.
func (a *attachment) keepAttached() {
	var backoff tunnel.Backoff
	for {
		conn, _, err := carrier.Open(a.life, a.target, carrier.Options{Mode: carrier.Background, Executable: a.broker.executable})
		if err == nil {
			var since time.Time
			err = a.serve(conn, attempt{up: func() { since = time.Now() }})
			if !since.IsZero() {
				backoff.Lasted(since)
			}
		}
		if !a.worthRetrying(fault.From(err)) || !backoff.Wait(a.life, nil) {
			return
		}
	}
}

// worthRetrying notes why the tunnel is down. A failure that stops the attachment is
// stored, so that not even a restart of the broker repeats a refused login.
func (a *attachment) worthRetrying(reason *fault.Error) bool {
	if a.life.Err() != nil {
		return false
	}
	log := a.broker.log.With("owner", a.owner, "target", a.target.String(), "reason", reason)
	if before := a.failure.Swap(reason); reason.Retry {
		if before == nil || before.Message != reason.Message {
			log.Info("attaching again")
		}
		return true
	}
	log.Warn("stopped attaching; run `tabwire attach` again")
	if err := a.broker.record(a.owner, func(stored *storedAttachment) bool { stored.Stopped = reason; return true }); err != nil {
		log.Warn("cannot record that", "error", err)
	}
	return false
}

// serve runs one tunnel over the stdio of a far side's tabwire, and returns why it ended or never began.
func (a *attachment) serve(stdio io.ReadWriteCloser, how attempt) *fault.Error {
	b := a.broker
	conn := tunnel.NewConn(tunnel.AsConn(stdio))
	defer conn.Close()
	ownerID, err := a.introduce(conn, how)
	if err != nil {
		if reason, ok := errors.AsType[*fault.Error](err); ok {
			return reason.Within("the far side")
		}
		return fault.New(fault.NotConnected, "the far side's tabwire ended before the tunnel was up").WithHint("See link.log in its tabwire home.")
	}
	t, login, err := b.logIn(a.life, arrival{carrier: conn, from: a.target.String(), ownerID: ownerID})
	if err != nil {
		return fault.From(err)
	}
	// A stopping broker closes its tunnels itself, once their calls have answered.
	defer context.AfterFunc(a.life, func() {
		if reason, given := reasonOf(a.life); given {
			t.CloseWith(reason)
		}
	})()
	defer a.connected.Store(false)
	return b.serveTunnel(t, login, func() {
		a.connected.Store(true)
		a.failure.Store(nil)
		how.up()
	})
}

// introduce pins this broker's key on the far side, and gives it a token unless it holds a good one.
// Both travel inside the carrier, which the person's own tools authenticated.
func (a *attachment) introduce(conn *tunnel.Conn, how attempt) (ownerID string, err error) {
	b := a.broker
	ctx, cancel := context.WithTimeout(a.life, introductionPatience)
	defer cancel()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	if err := conn.Send(tunnel.FrameMessage, api.Introduction{
		Version: tunnel.Version, Name: b.name, Fingerprint: b.hostKey.Fingerprint(),
		Owner: a.owner, Carrier: a.target.String(), Requested: how.requested,
	}); err != nil {
		return "", err
	}
	var holding api.Holding
	if err := conn.Receive(tunnel.FrameMessage, &holding); err != nil {
		return "", err
	}
	token, err := a.admit(holding, how)
	if err != nil {
		return "", err
	}
	if err := conn.Send(tunnel.FrameMessage, api.Admission{Token: token}); err != nil {
		return "", err
	}
	owner, known := b.store.Owner(a.owner)
	if !known {
		return "", auth.NoSuchOwner(a.owner)
	}
	return owner.ID, conn.Receive(tunnel.FrameReady, nil)
}

// admit returns a new token, or "" if the far side's will do. The owner stays the same, so a rebuilt container keeps its grants.
func (a *attachment) admit(holding api.Holding, how attempt) (string, error) {
	store := a.broker.store
	held, err := store.CheckHash(holding.TokenHash)
	owner, known := store.Owner(a.owner)
	switch {
	case how.terms != nil:
		return store.Issue(a.owner, *how.terms)
	case err == nil && held.Name == a.owner:
		return "", nil
	case how.requested:
		return store.Issue(a.owner, auth.Terms{Scopes: owner.Scopes, Sites: owner.Sites})
	case err == nil:
		return "", fault.New(fault.AttachFailed, "it is now attached as %q", held.Name).WithHint("Run `tabwire revoke %s` to forget this name.", a.owner)
	case !known || owner.LifetimeSeconds > 0:
		// A token that was meant to end is not renewed unasked.
		return "", fault.New(fault.Unauthorized, "its token is gone or has expired").WithHint("Run `tabwire attach` again.")
	}
	return store.Issue(a.owner, owner.Terms)
}
