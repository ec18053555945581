package server

import (
	"context"
	"errors"

	"tabwire/auth"
	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/session"
	"tabwire/tunnel"
)

// FromThisMachine is where a caller on the broker's own socket is from.
const FromThisMachine = "this machine"

// Stream is a local connection or a tunnel's stream, whose token has been checked.
type Stream struct {
	*tunnel.Conn
	Open   api.Open
	login  auth.Login
	caller session.Caller
	owner  *owner
	// via is nil on the broker's own socket.
	via *Tunnel
}

// serveStream takes a connection of the broker's own socket, or a stream of a tunnel.
func (s *Server) serveStream(conn *tunnel.Conn, via *Tunnel) {
	defer conn.Close()
	if via == nil {
		defer context.AfterFunc(s.drained, func() { _ = conn.Close() })()
	}
	stream, err := s.authenticate(conn, via)
	if err == nil {
		err = s.dispatchStream(stream)
	}
	if err != nil {
		conn.Refuse(err)
	}
}

func (s *Server) authenticate(conn *tunnel.Conn, via *Tunnel) (*Stream, error) {
	stream := &Stream{Conn: conn, via: via}
	err := conn.ReceiveWithin(tunnel.HandshakeTimeout, tunnel.FrameOpen, &stream.Open)
	if err != nil {
		return nil, err
	}
	if stream.login, err = s.Store.Check(stream.Open.Token); err != nil {
		return nil, err
	}
	stream.caller = session.Caller{Identity: stream.login.Identity, OnBrokerSocket: true, From: FromThisMachine}
	if via != nil {
		if stream.login.ID != via.login.ID {
			return nil, fault.New(fault.Unauthorized, "the stream's token is not that of the tunnel's owner")
		}
		stream.caller.OnBrokerSocket, stream.caller.From = false, via.from
	}
	stream.owner = s.owner(stream.login.ID)
	return stream, nil
}

func (s *Server) dispatchStream(stream *Stream) error {
	if stream.Open.Kind == api.StreamStop {
		return s.serveStop(stream, api.Ready{})
	}
	if s.OnDemand && stream.Open.Successor.IsNewerThan(api.ThisRelease()) && stream.requireAdmin() == nil {
		s.Log.Info("making way for a newer tabwire", "release", stream.Open.Successor)
		return s.serveStop(stream, api.Ready{Retiring: true})
	}
	if err := tunnel.CheckVersion("this tabwire", stream.Open.Version); err != nil {
		return err
	}
	if err := stream.owner.streams.take(1); err != nil {
		return err
	}
	defer stream.owner.streams.give(1)
	if stream.via == nil {
		// On a tunnel, the link says that it is ready, and a token's end closes the tunnel.
		defer context.AfterFunc(stream.login.Valid, func() { _ = stream.Close() })()
		ready := api.Ready{Epoch: s.Epoch, Release: api.ThisRelease(), Route: api.Route{Broker: auth.LocalOwner, Owner: stream.login.Name}}
		if err := stream.Send(tunnel.FrameReady, ready); err != nil {
			return err
		}
	}
	switch stream.Open.Kind {
	case api.StreamCall:
		return s.serveCall(stream)
	case api.StreamPing:
		return stream.Send(tunnel.FrameMessage, api.Outcome{OK: true})
	case api.StreamHold:
		return s.serveHold(stream)
	case api.StreamCDP:
		return s.serveCDP(stream)
	}
	manage, known := s.Managing[stream.Open.Kind]
	if !known {
		return fault.New(fault.Unsupported, "this broker takes no stream of kind %.40q", stream.Open.Kind).WithHint("Update tabwire on the browser's machine.")
	}
	if err := stream.requireAdmin(); err != nil {
		return err
	}
	return manage(stream)
}

func (stream *Stream) requireAdmin() error {
	if stream.caller.MayManage() {
		return nil
	}
	return fault.New(fault.AccessDenied, "only the browser's own machine may manage the broker").WithHint("Run the command there.")
}

func (s *Server) serveStop(stream *Stream, answer api.Ready) error {
	if err := stream.requireAdmin(); err != nil {
		return err
	}
	defer s.Stop()
	// Whoever waits for the broker to be gone must not find its socket answering.
	_ = s.socket.Close()
	return stream.Send(tunnel.FrameReady, answer)
}

// serveHold keeps a session until the client goes away. A dropped tunnel leaves it for the client's return.
func (s *Server) serveHold(stream *Stream) error {
	release, err := s.Engine.Hold(stream.caller, stream.Open.Session)
	if err != nil {
		return fault.From(err)
	}
	if err = stream.Send(tunnel.FrameMessage, api.Outcome{OK: true}); err == nil {
		_, _, err = stream.Peek()
	}
	release(!errors.Is(err, tunnel.ErrDropped) && s.life.Err() == nil)
	return nil
}
