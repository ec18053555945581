package broker

import (
	"context"
	"errors"

	"tabwire/auth"
	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/session"
	"tabwire/tunnel"
)

const fromThisMachine = "this machine"

// stream is a local connection or a tunnel's stream, whose token has been checked.
type stream struct {
	*tunnel.Conn
	open   api.Open
	login  auth.Login
	caller session.Caller
	owner  *owner
	// via is nil on the broker's own socket.
	via *ownerTunnel
}

// serveStream takes a connection of the broker's own socket, or a stream of a tunnel that loginID logged in to.
func (b *Broker) serveStream(conn *tunnel.Conn, via *ownerTunnel, loginID string) {
	defer conn.Close()
	if via == nil {
		defer context.AfterFunc(b.drained, func() { _ = conn.Close() })()
	}
	s, err := b.authenticate(conn, via, loginID)
	if err == nil {
		err = b.dispatchStream(s)
	}
	if err != nil {
		conn.Refuse(err)
	}
}

func (b *Broker) authenticate(conn *tunnel.Conn, via *ownerTunnel, loginID string) (*stream, error) {
	s := &stream{Conn: conn, via: via}
	err := conn.ReceiveWithin(tunnel.HandshakeTimeout, tunnel.FrameOpen, &s.open)
	if err != nil {
		return nil, err
	}
	if s.login, err = b.store.Check(s.open.Token); err != nil {
		return nil, err
	}
	s.caller = session.Caller{Identity: s.login.Identity, OnBrokerSocket: true, From: fromThisMachine}
	if via != nil {
		if s.login.ID != loginID {
			return nil, fault.New(fault.Unauthorized, "the stream's token is not that of the tunnel's owner")
		}
		s.caller.OnBrokerSocket, s.caller.From = false, via.from
	}
	s.owner = b.owner(s.login.ID)
	return s, nil
}

func (b *Broker) dispatchStream(s *stream) error {
	if s.open.Kind == api.StreamStop {
		return b.serveStop(s, api.Ready{})
	}
	if b.onDemand && s.open.Successor.IsNewerThan(api.ThisRelease()) && s.requireAdmin() == nil {
		b.log.Info("making way for a newer tabwire", "release", s.open.Successor)
		return b.serveStop(s, api.Ready{Retiring: true})
	}
	if err := tunnel.CheckVersion("this tabwire", s.open.Version); err != nil {
		return err
	}
	if err := s.owner.streams.take(1); err != nil {
		return err
	}
	defer s.owner.streams.give(1)
	if s.via == nil {
		// On a tunnel, the link says that it is ready, and a token's end closes the tunnel.
		defer context.AfterFunc(s.login.Valid, func() { _ = s.Close() })()
		ready := api.Ready{Epoch: b.epoch, Release: api.ThisRelease(), Route: api.Route{Broker: auth.LocalOwner, Owner: s.login.Name}}
		if err := s.Send(tunnel.FrameReady, ready); err != nil {
			return err
		}
	}
	switch s.open.Kind {
	case api.StreamCall:
		return b.serveCall(s)
	case api.StreamPing:
		return s.Send(tunnel.FrameMessage, api.Outcome{OK: true})
	case api.StreamHold:
		return b.serveHold(s)
	case api.StreamCDP:
		return b.serveCDP(s)
	case api.StreamCDPURL:
		return b.serveCDPURL(s)
	case api.StreamAttach:
		return b.serveAttach(s)
	case api.StreamDevcontainers:
		return b.serveDevcontainers(s)
	case api.StreamCarrier:
		return b.serveCarrier(s)
	default:
		return fault.New(fault.Unsupported, "this broker takes no stream of kind %.40q", s.open.Kind).WithHint("Update tabwire on the browser's machine.")
	}
}

func (s *stream) requireAdmin() error {
	if s.via == nil && s.login.Name == auth.LocalOwner {
		return nil
	}
	return fault.New(fault.AccessDenied, "only the browser's own machine may manage the broker").WithHint("Run the command there.")
}

func (b *Broker) serveStop(s *stream, answer api.Ready) error {
	if err := s.requireAdmin(); err != nil {
		return err
	}
	defer b.end(nil)
	// Whoever waits for the broker to be gone must not find its socket answering.
	_ = b.socket.Close()
	return s.Send(tunnel.FrameReady, answer)
}

// serveHold keeps a session until the client goes away. A dropped tunnel leaves it for the client's return.
func (b *Broker) serveHold(s *stream) error {
	release, err := b.engine.Hold(s.caller, s.open.Session)
	if err != nil {
		return fault.From(err)
	}
	if err = s.Send(tunnel.FrameMessage, api.Outcome{OK: true}); err == nil {
		_, _, err = s.Peek()
	}
	release(!errors.Is(err, tunnel.ErrDropped) && b.life.Err() == nil)
	return nil
}
