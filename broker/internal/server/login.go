package server

import (
	"context"
	"io"
	"net"
	"time"

	"tabwire/auth"
	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/forward"
	"tabwire/tunnel"
)

// Arrival is a carrier on its way to being a tunnel.
type Arrival struct {
	Carrier io.ReadWriteCloser
	// From is what the person is shown: "tcp 10.0.0.2", "ssh://box".
	From string
	// OwnerID, if set, is the only owner that may log in.
	OwnerID string
	// Published lists the ports of the browser's localhost that lead to the same port of the attached container.
	// It is what the engine says, never what the far side does.
	Published []int
}

func (s *Server) acceptTCP(conn net.Conn) {
	host, _, _ := net.SplitHostPort(conn.RemoteAddr().String())
	leave := s.unauthenticated.add(host, conn)
	s.Go(func() {
		t, err := s.LogIn(s.life, Arrival{Carrier: conn, From: "tcp " + host})
		leave()
		if err == nil && t != nil {
			_ = s.ServeTunnel(t, nil) // It logs the reason.
		}
	})
}

// LogIn runs the handshake. An invite gets its token in the welcome, and no tunnel.
func (s *Server) LogIn(ctx context.Context, from Arrival) (*Tunnel, error) {
	t := &Tunnel{from: from.From, published: from.Published}
	server := tunnel.Server{
		HostKey: s.HostKey,
		Check:   func(credential tunnel.Credential) error { return s.judge(ctx, from, credential) },
		Welcome: func(credential tunnel.Credential, hello tunnel.Hello) (any, error) {
			welcome := api.Welcome{Epoch: s.Epoch, Name: s.Name, Release: api.ThisRelease()}
			var err error
			if credential.Kind == tunnel.KindInvite {
				welcome.Owner, welcome.Token, err = s.Store.Redeem(credential.Secret)
				return welcome, err
			}
			t.login, err = s.Store.Check(credential.Secret)
			welcome.Owner, t.sharesLoopback = t.login.Name, hello.Loopback == tunnel.LoopbackID()
			return welcome, err
		},
	}
	var err error
	if t.Session, err = server.Accept(ctx, from.Carrier); err != nil {
		return nil, err
	}
	if t.login.ID == "" {
		s.Log.Info("invite used", "from", from.From)
		// The client hangs up once it has the token. Closing first could cut that short.
		giveUp := time.AfterFunc(drainTimeout, t.Close)
		defer giveUp.Stop()
		_ = t.Wait()
		return nil, nil
	}
	return t, nil
}

func (s *Server) judge(ctx context.Context, from Arrival, credential tunnel.Credential) error {
	var err error
	if credential.Kind == tunnel.KindInvite && from.OwnerID == "" {
		err = s.Store.CheckInvite(credential.Secret)
	} else if login, checkErr := s.Store.Check(credential.Secret); checkErr != nil {
		err = checkErr
	} else if credential.Kind != tunnel.KindToken || login.Name == auth.LocalOwner || (from.OwnerID != "" && login.ID != from.OwnerID) {
		err = fault.New(fault.Unauthorized, "this token cannot log in here")
	}
	if err == nil {
		return nil
	}
	if !s.unauthenticated.failed(from.From) {
		s.Log.Warn("refused a login", "from", from.From, "reason", err)
		return err
	}
	select {
	case <-time.After(FailedLoginDelay):
	case <-ctx.Done():
	}
	return err
}

// ServeTunnel takes the tunnel's streams until it ends, and says why it did. It calls ready, if set, once the tunnel is listed.
func (s *Server) ServeTunnel(t *Tunnel, ready func()) *fault.Error {
	login := t.login
	defer s.owner(login.ID).addTunnel(t)()
	defer context.AfterFunc(login.Valid, func() { t.CloseWith(fault.From(context.Cause(login.Valid))) })()
	defer context.AfterFunc(s.drained, func() { t.CloseWith(fault.New(fault.NotConnected, "its broker stopped")) })()
	defer s.Forwards.Connected(forward.Machine{Identity: login.Identity, SharesLoopback: t.sharesLoopback, Published: t.published})()
	if s.Runner != nil {
		s.Runner.NoteTunnel(login.Identity)
	}
	s.Log.Info("tunnel up", "owner", login.Name, "from", t.from)
	if ready != nil {
		ready()
	}
	for {
		stream, err := t.Accept()
		if err != nil {
			break
		}
		s.Go(func() { s.serveStream(stream, t) })
	}
	reason := t.Wait()
	s.Log.Info("tunnel down", "owner", login.Name, "from", t.from, "reason", reason)
	return reason
}
