package link

import (
	"context"
	"io"
	"net"
	"sync"
	"time"

	"tabwire/auth"
	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/tunnel"
	"tabwire/tunnel/carrier"
)

// comebackTimeout is how long after a drop a new call waits for the tunnel, before it is told what is missing.
const comebackTimeout = 4 * time.Second

// peer is the link's side of one joined broker.
type peer struct {
	link     *Link
	remote   auth.Remote
	life     context.Context
	end      context.CancelFunc
	wake     chan struct{}
	proxying proxying

	mu      sync.Mutex
	changed chan struct{}
	session *tunnel.Session
	ready   api.Ready
	// failure is why there is no tunnel. attempts counts the dials begun, and lastFailed is the latest that made none.
	failure              *fault.Error
	attempts, lastFailed int
	patientUntil         time.Time
}

func (l *Link) startPeer(remote auth.Remote) *peer {
	p := &peer{link: l, remote: remote, wake: make(chan struct{}, 1), changed: make(chan struct{})}
	p.life, p.end = context.WithCancel(l.life)
	if p.dials() {
		l.tunnels.Go(p.keepDialling)
	} else {
		p.patientUntil = time.Now().Add(comebackTimeout)
		p.failure = fault.New(fault.NotConnected, "it has not attached since this link started")
	}
	return p
}

func (p *peer) dials() bool { return p.remote.Address != "" }

func (p *peer) keepDialling() {
	var backoff tunnel.Backoff
	for p.life.Err() == nil {
		p.mu.Lock()
		p.attempts++
		p.mu.Unlock()
		conn, err := carrier.DialTCP(p.life, p.remote.Address)
		if err != nil {
			p.failed(fault.From(err))
		} else if since := time.Now(); p.carry(conn, "tcp "+p.remote.Address) {
			backoff.Lasted(since)
		}
		p.mu.Lock()
		hopeless := p.failure != nil && !p.failure.Retry
		p.mu.Unlock()
		if !hopeless {
			backoff.Wait(p.life, p.wake)
			continue
		}
		// A refused login is tried again only when a caller asks.
		select {
		case <-p.wake:
		case <-p.life.Done():
		}
	}
}

// takeCarrier runs a tunnel over a connection from the process that the broker's attach started.
func (p *peer) takeCarrier(local *tunnel.Conn, description string) error {
	p.link.mu.Lock()
	if p.life.Err() != nil {
		p.link.mu.Unlock()
		return net.ErrClosed
	}
	p.link.tunnels.Add(1)
	p.link.mu.Unlock()
	defer p.link.tunnels.Done()
	p.update(func() {
		p.failure = fault.New(fault.NotConnected, "it began to attach and has not finished")
		p.patientUntil = time.Now().Add(tunnel.HandshakeTimeout)
	})
	if err := local.Send(tunnel.FrameReady, api.Ready{}); err != nil {
		return err
	}
	p.carry(local, description)
	return nil
}

// carry runs a tunnel until it ends, and reports whether it came up.
func (p *peer) carry(conn io.ReadWriteCloser, description string) bool {
	var welcome api.Welcome
	session, err := handshake(p.remote.Fingerprint, tunnel.KindToken, p.remote.Token).Connect(p.life, conn, &welcome)
	if err != nil {
		p.failed(fault.From(err))
		return false
	}
	defer context.AfterFunc(p.life, session.Close)()
	var replaced *tunnel.Session
	p.update(func() {
		replaced, p.session = p.session, session
		p.ready = api.Ready{
			Epoch: welcome.Epoch, Release: welcome.Release,
			Route: api.Route{Link: true, Broker: p.remote.Name, Carrier: description, Owner: welcome.Owner},
		}
	})
	if replaced != nil {
		replaced.Close() // The broker would not attach again if it still heard the old one.
	}
	p.link.log.Info("tunnel up", "broker", p.remote.Name, "carrier", description)
	for {
		stream, err := session.Accept()
		if err != nil {
			break
		}
		p.link.streams.Go(func() { p.serveBroker(stream) })
	}
	reason := session.Wait()
	p.link.log.Info("tunnel down", "broker", p.remote.Name, "reason", reason)
	p.update(func() {
		if p.session == session {
			p.session, p.failure, p.patientUntil = nil, reason, time.Now().Add(comebackTimeout)
		}
	})
	return true
}

func handshake(fingerprint, kind, secret string) tunnel.Client {
	return tunnel.Client{
		Fingerprint: fingerprint, Credential: tunnel.Credential{Kind: kind, Secret: secret}, Hello: tunnel.Hello{Loopback: tunnel.LoopbackID()},
	}
}

func (p *peer) failed(reason *fault.Error) {
	p.update(func() {
		if p.failure == nil || p.failure.Message != reason.Message {
			p.link.log.Warn("no tunnel", "broker", p.remote.Name, "reason", reason)
		}
		p.failure = reason
		p.lastFailed = p.attempts
	})
}

func (p *peer) update(change func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change()
	close(p.changed)
	p.changed = make(chan struct{})
}

// await returns the tunnel. Without one it waits for a fresh attempt, or while the tunnel is likely to be on its way back.
func (p *peer) await() (*tunnel.Session, api.Ready, error) {
	p.mu.Lock()
	earlier := p.attempts
	p.mu.Unlock()
	for {
		p.mu.Lock()
		session, ready, changed := p.session, p.ready, p.changed
		failure, lastFailed, patience := p.failure, p.lastFailed, time.Until(p.patientUntil)
		p.mu.Unlock()
		if session != nil && !session.Dropped() {
			return session, ready, nil
		}
		tried := session == nil && (!p.dials() || lastFailed > earlier)
		if tried && (patience <= 0 || !failure.Retry) {
			return nil, api.Ready{}, p.explain(failure)
		}
		var impatient <-chan time.Time
		if tried {
			impatient = time.After(patience)
		} else {
			select {
			case p.wake <- struct{}{}:
			default:
			}
		}
		select {
		case <-changed:
		case <-impatient:
		case <-p.life.Done():
			return nil, api.Ready{}, net.ErrClosed
		}
	}
}

// explain names the browser's machine that is missing.
func (p *peer) explain(failure *fault.Error) error {
	switch {
	case failure.Code != fault.NotConnected:
		return failure.Within("the broker %q", p.remote.Name)
	case p.dials():
		return failure.Within("cannot reach the broker %q at %s", p.remote.Name, p.remote.Address).
			WithHint("On that machine, `tabwire status` starts the broker. `tabwire doctor` here shows each hop.")
	default:
		return failure.Within("the browser's machine %q is not attached", p.remote.Name).
			WithHint("Wake that machine and run `tabwire owners` on it, which starts its broker and shows this attachment; `tabwire attach` makes a new one.")
	}
}
