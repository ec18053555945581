package broker

import (
	"context"
	"io"
	"net"
	"slices"
	"sync"
	"time"

	"tabwire/auth"
	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/forward"
	"tabwire/tunnel"
)

// doorway keeps count of the TCP connections that have proved nothing yet.
type doorway struct {
	mu       sync.Mutex
	waiting  []*visitor
	failures map[string]int
	since    time.Time
}

type visitor struct {
	address string
	conn    io.Closer
}

// enter makes room if it must, and returns the function that ends the visit.
func (d *doorway) enter(address string, conn io.Closer) (leave func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if len(d.waiting) >= maxHandshakes {
		counts := map[string]int{}
		for _, v := range d.waiting {
			counts[v.address]++
		}
		oldestOfBusiest := slices.MaxFunc(d.waiting, func(a, b *visitor) int { return counts[a.address] - counts[b.address] })
		_ = oldestOfBusiest.conn.Close()
		d.remove(oldestOfBusiest)
	}
	entered := &visitor{address: address, conn: conn}
	d.waiting = append(d.waiting, entered)
	return func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.remove(entered)
	}
}

func (d *doorway) remove(v *visitor) {
	d.waiting = slices.DeleteFunc(d.waiting, func(other *visitor) bool { return other == v })
}

// failed counts a failed login, and reports whether its address has had too many.
func (d *doorway) failed(address string) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	if time.Since(d.since) > failedLoginWindow {
		d.failures, d.since = map[string]int{}, time.Now()
	}
	if d.failures[address] == 0 && len(d.failures) >= maxFailingAddresses {
		return true
	}
	d.failures[address]++
	return d.failures[address] > maxFailedLogins
}

// arrival is a carrier on its way to being a tunnel.
type arrival struct {
	carrier io.ReadWriteCloser
	// from is what the person is shown: "tcp 10.0.0.2", "ssh://box".
	from string
	// ownerID, if set, is the only owner that may log in.
	ownerID string
	// published is what the engine says of the container, never what the far side does.
	published []int
}

func (b *Broker) acceptTCP(conn net.Conn) {
	host, _, _ := net.SplitHostPort(conn.RemoteAddr().String())
	leave := b.doorway.enter(host, conn)
	b.work.Go(func() {
		t, login, err := b.logIn(b.life, arrival{carrier: conn, from: "tcp " + host})
		leave()
		if err == nil && t != nil {
			_ = b.serveTunnel(t, login, nil) // It logs the reason.
		}
	})
}

// logIn runs the handshake. An invite gets its token in the welcome, and no tunnel.
func (b *Broker) logIn(ctx context.Context, from arrival) (*ownerTunnel, auth.Login, error) {
	var login auth.Login
	t := &ownerTunnel{from: from.from, published: from.published}
	server := tunnel.Server{
		HostKey: b.hostKey,
		Check:   func(credential tunnel.Credential) error { return b.judge(ctx, from, credential) },
		Welcome: func(credential tunnel.Credential, hello tunnel.Hello) (any, error) {
			welcome := api.Welcome{Epoch: b.epoch, Name: b.name, Release: api.ThisRelease()}
			var err error
			if credential.Kind == tunnel.KindInvite {
				welcome.Owner, welcome.Token, err = b.store.Redeem(credential.Secret)
				return welcome, err
			}
			login, err = b.store.Check(credential.Secret)
			welcome.Owner, t.sharesLoopback = login.Name, hello.Loopback == tunnel.LoopbackID()
			return welcome, err
		},
	}
	var err error
	if t.Session, err = server.Accept(ctx, from.carrier); err != nil {
		return nil, login, err
	}
	if login.ID == "" {
		b.log.Info("invite used", "from", from.from)
		// The client hangs up once it has the token. Closing first could cut that short.
		giveUp := time.AfterFunc(drainPatience, t.Close)
		defer giveUp.Stop()
		_ = t.Wait()
		return nil, login, nil
	}
	return t, login, nil
}

func (b *Broker) judge(ctx context.Context, from arrival, credential tunnel.Credential) error {
	var err error
	if credential.Kind == tunnel.KindInvite && from.ownerID == "" {
		err = b.store.CheckInvite(credential.Secret)
	} else if login, checkErr := b.store.Check(credential.Secret); checkErr != nil {
		err = checkErr
	} else if credential.Kind != tunnel.KindToken || login.Name == auth.LocalOwner || (from.ownerID != "" && login.ID != from.ownerID) {
		err = fault.New(fault.Unauthorized, "this token cannot log in here")
	}
	if err == nil {
		return nil
	}
	if !b.doorway.failed(from.from) {
		b.log.Warn("refused a login", "from", from.from, "reason", err)
		return err
	}
	select {
	case <-time.After(failedLoginDelay):
	case <-ctx.Done():
	}
	return err
}

// serveTunnel takes the tunnel's streams until it ends, and says why it did. It calls ready, if set, once the tunnel is listed.
func (b *Broker) serveTunnel(t *ownerTunnel, login auth.Login, ready func()) *fault.Error {
	defer b.owner(login.ID).addTunnel(t)()
	defer context.AfterFunc(login.Valid, func() { t.CloseWith(fault.From(context.Cause(login.Valid))) })()
	defer context.AfterFunc(b.drained, func() { t.CloseWith(fault.New(fault.NotConnected, "its broker stopped")) })()
	defer b.forwards.Connected(forward.Machine{Identity: login.Identity, SharesLoopback: t.sharesLoopback, Published: t.published})()
	if b.gate != nil {
		b.gate.NoteTunnel(login.Identity)
	}
	b.log.Info("tunnel up", "owner", login.Name, "from", t.from)
	if ready != nil {
		ready()
	}
	for {
		stream, err := t.Accept()
		if err != nil {
			break
		}
		b.work.Go(func() { b.serveStream(stream, t, login.ID) })
	}
	reason := t.Wait()
	b.log.Info("tunnel down", "owner", login.Name, "from", t.from, "reason", reason)
	return reason
}
