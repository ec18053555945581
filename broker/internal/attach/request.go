package attach

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"io"
	"slices"
	"time"

	"tabwire/broker/internal/server"

	"tabwire/auth"
	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/tunnel"
	"tabwire/tunnel/carrier"
)

// progressInterval spaces the reports of an install.
const progressInterval = 50 * time.Millisecond

// handoverTimeout is how long a carrier waits for its attachment.
const handoverTimeout = 2 * time.Second

// handover is a carrier that a foreground `tabwire attach` runs.
type handover struct {
	conn *tunnel.Conn
	// released is closed when the attachment is done with it.
	released chan struct{}
}

// ServeAttach attaches at the person's request. It answers once the tunnel is up, and the attachment lives on without it.
func (m *Manager) ServeAttach(s *server.Stream) error {
	var request api.AttachRequest
	if err := s.ReceiveWithin(tunnel.StallTimeout, tunnel.FrameMessage, &request); err != nil {
		return err
	}
	a, how, err := m.beginAttachment(request)
	if err != nil {
		return err
	}
	_, wasKnown := m.store.Owner(a.owner)

	// Until the tunnel is up, a client that goes away takes its request with it.
	asking, gone := context.WithCancel(context.Background())
	defer func() {
		// A refusal reads the stream too, so the reader below must end first.
		_ = s.SetReadDeadline(time.Now())
		<-asking.Done()
	}()
	keepGoing := context.AfterFunc(asking, func() { a.end(final("`tabwire attach` was interrupted")) })
	m.Server.Go(func() {
		_, _, _ = s.Peek()
		gone()
	})
	attached, ended := make(chan api.AttachResult, 1), make(chan *fault.Error, 1)
	m.Server.Go(func() {
		defer a.finish()
		if reason := a.attachNow(s, request.Foreground, how, attached, ended); reason != nil && !request.Foreground && a.worthRetrying(reason) {
			a.keepAttached()
		}
	})
	select {
	case result := <-attached:
		if !request.Foreground {
			keepGoing()
		}
		if err := s.Send(tunnel.FrameMessage, api.AttachEvent{Attached: &result}); err != nil || !request.Foreground {
			return err
		}
		return <-ended
	case reason := <-ended:
		<-a.done
		m.undoAttach(a.owner, wasKnown)
		return reason.Within("cannot attach %s", a.target)
	}
}

// beginAttachment works out whose attachment a request is, and ends that owner's earlier one.
func (m *Manager) beginAttachment(request api.AttachRequest) (_ *attachment, how attempt, err error) {
	how = attempt{requested: true, nameGiven: request.Owner != ""}
	var target carrier.Target
	if err := json.Unmarshal(request.Target, &target); err != nil || target.Program == "" || (target.Kind == carrier.Command && len(target.Prefix) == 0) {
		return nil, how, fault.New(fault.ProtocolError, "the request names no target")
	}
	if how.terms, err = givenTerms(request.TokenTerms); err != nil {
		return nil, how, err
	}
	container, err := carrier.Locate(m.life, target, carrier.Requested)
	if err != nil {
		return nil, how, fault.From(err).Within("cannot attach %s", target)
	}
	how.container = &container
	m.deciding.Lock()
	defer m.deciding.Unlock()
	name, target := request.Owner, container.Pin(target)
	if name == "" {
		if name, target, err = m.nameFor(target, container); err != nil {
			return nil, how, err
		}
	}
	if err := auth.CheckName(name); err != nil {
		return nil, how, err
	}
	before, _ := m.find(name)
	a := m.newAttachment(name, storedAttachment{Target: target, Setup: request.Apply(before.Setup)})
	m.take(name, a, errAttachedAnew)
	return a, how, nil
}

// nameFor finds the owner that a target means, and the target by which to keep it attached.
func (m *Manager) nameFor(target carrier.Target, container carrier.Container) (string, carrier.Target, error) {
	if name, stored, _ := m.leadingTo(container); name != "" {
		if stored.Target.Kind == carrier.Devcontainer {
			target = container.ByFolder() // A container's name does not outlast a rebuild.
		}
		return name, target, nil
	}
	name := auth.PlainName(target.Label())
	stored, attached := m.find(name)
	switch _, known := m.store.Owner(name); {
	case !known || (attached && stored.Target.SamePlace(target)):
		return name, target, nil
	case target.Kind == carrier.Devcontainer && stored.Target.Project == target.Project:
		return m.freeName(container), target, nil // It is another of the project's configurations.
	}
	// A name that merely coincides must not inherit another place's grants.
	return "", target, fault.New(fault.InvalidParams, "the owner %q already stands for another place", name).
		WithHint("Choose a name with --owner NAME. `--owner %s` moves that owner, with its grants, to %s.", name, target)
}

// givenTerms is nil if the request leaves the owner's as they are.
func givenTerms(given api.TokenTerms) (*auth.Terms, error) {
	if len(given.Scope)+len(given.Site) == 0 && given.Lifetime == 0 {
		return nil, nil
	}
	terms, err := server.TermsOf(given)
	return &terms, err
}

// attachNow runs the first tunnel. It reports to attached once that is up, and returns why it ended; or it returns nil if it never came up.
// ended hears of a failure to come up, and of a foreground tunnel's end.
func (a *attachment) attachNow(s *server.Stream, foreground bool, how attempt, attached chan<- api.AttachResult, ended chan<- *fault.Error) *fault.Error {
	stdio, far, err := a.firstCarrier(s, foreground)
	wasUp, reason := false, fault.From(err)
	if err == nil {
		result := api.AttachResult{Owner: a.owner, Target: a.target.String(), Platform: far.Platform, Installed: far.Installed, PathLine: far.PathLine}
		if !foreground {
			result.Setup, how.container = a.noteSetup(far), cmp.Or(far.Container, how.container)
		}
		how.up = func() {
			wasUp = true
			if err := a.manager.changeAttachments(func(stored *storedAttachments) {
				// Nothing in the background can answer a prompt, so a foreground attachment is stored as idle.
				stored.Attachments[a.owner] = storedAttachment{Target: a.target.Lasting(), Setup: a.setup, Idle: foreground}
				stored.Revoked = slices.DeleteFunc(stored.Revoked, how.container.IsPlaceOf)
			}); err != nil {
				a.manager.log.Warn("the attachment will not outlast this broker", "owner", a.owner, "reason", err)
			}
			attached <- result
		}
		reason = a.serve(stdio, how)
	}
	if !wasUp || foreground {
		ended <- reason
	}
	if !wasUp {
		return nil
	}
	return reason
}

func (a *attachment) firstCarrier(s *server.Stream, foreground bool) (io.ReadWriteCloser, carrier.Far, error) {
	if !foreground {
		var reported time.Time
		options := a.options(carrier.Requested)
		options.Progress = func(sent, size int64) {
			if sent == size || time.Since(reported) > progressInterval {
				reported = time.Now()
				_ = s.Send(tunnel.FrameMessage, api.AttachEvent{Sent: sent, Size: size})
			}
		}
		return carrier.Open(a.life, a.target, options)
	}
	m, ticket, handed := a.manager, rand.Text(), make(chan handover)
	m.mu.Lock()
	m.tickets[ticket] = handed
	m.mu.Unlock()
	defer func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		delete(m.tickets, ticket)
	}()
	_ = s.Send(tunnel.FrameMessage, api.AttachEvent{Ticket: ticket, Setup: &a.setup}) // A client that has gone ends the attachment.
	select {
	case given := <-handed:
		a.manager.Server.Go(func() {
			<-a.done
			close(given.released)
		})
		return given.conn, carrier.Far{}, nil
	case <-a.life.Done():
		return nil, carrier.Far{}, context.Cause(a.life)
	}
}

// ServeCarrier passes a foreground client's carrier to the attachment that waits for it.
func (m *Manager) ServeCarrier(s *server.Stream) error {
	m.mu.Lock()
	handed := m.tickets[s.Open.Carrier]
	m.mu.Unlock()
	given := handover{conn: s.Conn, released: make(chan struct{})}
	select {
	case handed <- given:
		<-given.released
		return nil
	case <-time.After(handoverTimeout):
		return fault.New(fault.ProtocolError, "no attachment waits for this carrier")
	}
}

// undoAttach leaves things as they were before a request that failed.
func (m *Manager) undoAttach(name string, wasKnown bool) {
	m.mu.Lock()
	stored, wasAttached := m.stored.Attachments[name]
	superseded := m.running[name] != nil
	if wasAttached && !superseded {
		m.resume(name, stored)
	}
	m.mu.Unlock()
	if !wasKnown && !wasAttached && !superseded {
		_, _ = m.store.Revoke(name) // Most failures come before there is an owner to revoke.
	}
}
