package attach

import (
	"context"
	"errors"
	"io"
	"reflect"
	"sync"
	"sync/atomic"
	"time"

	"tabwire/broker/internal/server"

	"tabwire/auth"
	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/tunnel"
	"tabwire/tunnel/carrier"
)

const (
	// introductionTimeout covers the start of a link on a slow far side.
	introductionTimeout = 45 * time.Second
	// The pause before a failed set-up is tried again doubles from the first to the last.
	firstSetupRetry = 2 * time.Second
	lastSetupRetry  = 256 * time.Second
)

var (
	errAttachedAnew = fault.New(fault.NotConnected, "it is being attached anew")
	// errOtherOwner matches the failure of an attachment whose far side holds another owner's token.
	errOtherOwner = errors.New("attached as")
)

// attachment keeps one owner's tunnel up, over a command that this machine runs.
type attachment struct {
	manager *Manager
	owner   string
	target  carrier.Target
	setup   api.Setup
	life    context.Context
	end     context.CancelCauseFunc
	done    chan struct{}
	// wake says that its container may have started.
	wake chan struct{}

	connected             atomic.Bool
	failure, setupFailure atomic.Pointer[fault.Error]
}

// attempt says how one tunnel of an attachment comes about.
type attempt struct {
	// requested is set when the person asked for it just now. Only then is an owner made.
	requested bool
	// nameGiven says that the person chose the owner, and so means to replace whichever the far side has.
	nameGiven bool
	// container is the one that the tunnel leads into, if any.
	container *carrier.Container
	// terms, if set, replace the owner's.
	terms *auth.Terms
	// up is called once the tunnel serves.
	up func()
}

func (m *Manager) newAttachment(owner string, as storedAttachment) *attachment {
	a := &attachment{manager: m, owner: owner, target: as.Target, setup: as.Setup, done: make(chan struct{}), wake: make(chan struct{}, 1)}
	a.life, a.end = context.WithCancelCause(m.life)
	return a
}

func (a *attachment) finish() {
	m := a.manager
	m.mu.Lock()
	if m.running[a.owner] == a {
		delete(m.running, a.owner)
	}
	m.mu.Unlock()
	a.end(nil)
	close(a.done)
}

func (a *attachment) options(mode carrier.Mode) carrier.Options {
	return carrier.Options{Mode: mode, Executable: a.manager.Executable, Setup: a.setup.Args()}
}

// keepAttached attaches again and again, until the attachment ends or only the person can help.
func (a *attachment) keepAttached() {
	var backoff tunnel.Backoff
	for target := a.target; ; {
		conn, far, err := carrier.Open(a.life, target, a.options(carrier.Background))
		if err == nil {
			var since time.Time
			a.noteSetup(far)
			err = a.serve(conn, attempt{container: far.Container, up: func() {
				if since = time.Now(); far.Container != nil {
					target = a.pin(far.Container.Pin(target))
				}
			}})
			if !since.IsZero() {
				backoff.Lasted(since)
			}
		}
		if !a.worthRetrying(fault.From(err)) {
			return
		}
		if a.manager.watch.Load().wakes(target, errors.Is(err, carrier.ErrNoDevcontainer)) {
			backoff.Reset()
			select {
			case <-a.wake:
			case <-time.After(parkedRetry):
			case <-a.life.Done():
			}
		} else if !backoff.Wait(a.life, a.wake) {
			return
		}
	}
}

func (a *attachment) wakeUp() {
	select {
	case a.wake <- struct{}{}:
	default:
	}
}

// pin stores what a connection showed of the target.
func (a *attachment) pin(target carrier.Target) carrier.Target {
	if stored, _ := a.manager.find(a.owner); stored.Untried || !reflect.DeepEqual(stored.Target, target.Lasting()) {
		if err := a.manager.record(a.owner, func(stored *storedAttachment) { stored.Target, stored.Untried = target.Lasting(), false }); err != nil {
			a.manager.log.Warn("cannot record the attachment's project", "owner", a.owner, "reason", err)
		}
	}
	return target
}

// noteSetup keeps a failure to set the far side up, for `tabwire owners` to show.
func (a *attachment) noteSetup(far carrier.Far) *api.Outcome {
	outcome := a.setup.Outcome(far.Setup)
	if outcome != nil {
		if a.setupFailure.Store(outcome.Error); outcome.Error != nil {
			a.manager.log.Warn("cannot set up the far side", "owner", a.owner, "reason", outcome.Error)
		}
	}
	return outcome
}

// mendSetup tries a failed set-up again while the tunnel lasts. A new container's own commands often mend the cause, as by a chown.
func (a *attachment) mendSetup(ctx context.Context) {
	for pause := firstSetupRetry; pause <= lastSetupRetry && a.setupFailure.Load() != nil; pause *= 2 {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
		far, err := carrier.SetUp(ctx, a.target, a.options(carrier.Background))
		if err == nil {
			a.noteSetup(far)
		} else if !fault.From(err).Retry {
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
	log := a.manager.log.With("owner", a.owner, "target", a.target.String(), "reason", reason)
	if before := a.failure.Swap(reason); reason.Retry {
		if before == nil || before.Message != reason.Message {
			log.Info("attaching again")
		}
		return true
	}
	if stored, _ := a.manager.find(a.owner); stored.Untried && errors.Is(reason, errOtherOwner) {
		log.Info("the devcontainer has an owner already")
		a.manager.Server.Go(func() { _ = a.manager.Revoke(a.owner) }) // The person may have been quicker.
		return false
	}
	log.Warn("stopped attaching; run `tabwire attach` again")
	if err := a.manager.record(a.owner, func(stored *storedAttachment) { stored.Stopped = reason }); err != nil {
		log.Warn("cannot record that", "error", err)
	}
	return false
}

// serve runs one tunnel over the stdio of a far side's tabwire, and returns why it ended or never began.
func (a *attachment) serve(stdio io.ReadWriteCloser, how attempt) *fault.Error {
	m := a.manager
	conn := tunnel.NewConn(tunnel.AsConn(stdio))
	defer conn.Close()
	var published []int
	if how.container != nil {
		published = how.container.Published(a.life)
	}
	ownerID, err := a.introduce(conn, how)
	if err != nil {
		if reason, ok := errors.AsType[*fault.Error](err); ok {
			return reason.Within("the far side")
		}
		return fault.New(fault.NotConnected, "the far side's tabwire ended before the tunnel was up").WithHint("See link.log in its tabwire home.")
	}
	t, err := m.Server.LogIn(a.life, server.Arrival{Carrier: conn, From: a.target.String(), OwnerID: ownerID, Published: published})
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
	lasting, dropped := context.WithCancel(a.life)
	var mending sync.WaitGroup
	defer mending.Wait()
	defer dropped()
	mending.Go(func() { a.mendSetup(lasting) })
	return m.Server.ServeTunnel(t, func() {
		a.connected.Store(true)
		a.failure.Store(nil)
		how.up()
	})
}

// introduce pins this broker's key on the far side, and gives it a token unless it holds a good one.
// Both travel inside the carrier, which the person's own tools authenticated.
func (a *attachment) introduce(conn *tunnel.Conn, how attempt) (ownerID string, err error) {
	m := a.manager
	ctx, cancel := context.WithTimeout(a.life, introductionTimeout)
	defer cancel()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	if err := conn.Send(tunnel.FrameMessage, api.Introduction{
		Version: tunnel.Version, Name: m.Server.Name, Fingerprint: m.Server.HostKey.Fingerprint(),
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
	owner, known := m.store.Owner(a.owner)
	if !known {
		return "", auth.NoSuchOwner(a.owner)
	}
	return owner.ID, conn.Receive(tunnel.FrameReady, nil)
}

// admit returns a new token, or "" if the far side's will do. The owner stays the same, so a rebuilt container keeps its grants.
func (a *attachment) admit(holding api.Holding, how attempt) (string, error) {
	store := a.manager.store
	held, err := store.CheckHash(holding.TokenHash)
	owner, known := store.Owner(a.owner)
	switch {
	case how.requested && !how.nameGiven && how.container.ID != "" && err == nil && held.Name != a.owner && len(a.manager.Server.From(held.ID)) > 0:
		// The engine could not tell that this is the same user, or the container was reached some other way.
		return "", fault.New(fault.InvalidParams, "it is already %w %q", errOtherOwner, held.Name).
			WithHint("Add `--owner %s` to keep that owner, or another name to replace it.", held.Name)
	case how.terms != nil:
		return store.Issue(a.owner, *how.terms)
	case err == nil && held.Name == a.owner:
		return "", nil
	case how.requested:
		return store.Issue(a.owner, auth.Terms{Scopes: owner.Scopes, Sites: owner.Sites})
	case err == nil:
		return "", fault.New(fault.AttachFailed, "it is now %w %q", errOtherOwner, held.Name).WithHint("Run `tabwire revoke %s` to forget this name.", a.owner)
	case !known || owner.LifetimeSeconds > 0:
		// A token that was meant to end is not renewed unasked.
		return "", fault.New(fault.Unauthorized, "its token is gone or has expired").WithHint("Run `tabwire attach` again.")
	}
	return store.Issue(a.owner, owner.Terms)
}
