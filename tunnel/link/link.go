// Package link is the broker's stand-in on an agent's machine. It keeps one
// tunnel open to each joined broker, and splices local connections onto streams,
// so that a command never pays for a handshake.
package link

import (
	"cmp"
	"context"
	"log/slog"
	"net"
	"sync"

	"tabwire/auth"
	"tabwire/auth/fault"
	"tabwire/auth/home"
	"tabwire/broker/api"
	"tabwire/tunnel"
	"tabwire/tunnel/link/endpoint"
)

// Config sets up a Link.
type Config struct {
	Home home.Home
	Log  *slog.Logger
	// OnDemand says that a client started it, so a newer client may start another in its place.
	OnDemand bool
	// Trace makes the files that record CDP traffic. It comes from a layer above, which knows what a secret looks like.
	Trace endpoint.Tracer
}

// Link is a running link daemon.
type Link struct {
	// home is this place's own part of the home, which others may share.
	home     home.Home
	log      *slog.Logger
	listener net.Listener
	ports    *offeredPorts
	onDemand bool
	endpoint *endpoint.Server

	life context.Context
	end  context.CancelFunc
	// severed ends after the tunnels have, so that a broker never takes the link's exit for its clients' leaving.
	severed context.Context
	tunnels sync.WaitGroup
	streams sync.WaitGroup
	done    chan struct{}

	mu    sync.Mutex
	peers map[string]*peer
}

// Start makes this process the home's link. If there is one already, the error matches home.ErrRunning.
func Start(ctx context.Context, config Config) (*Link, error) {
	here, err := auth.SettleLink(ctx, config.Home)
	if err != nil {
		return nil, err
	}
	lock, err := here.Claim(ctx, home.Link)
	if err != nil {
		return nil, err
	}
	l := &Link{
		home: here, log: cmp.Or(config.Log, slog.New(slog.DiscardHandler)),
		peers: map[string]*peer{}, done: make(chan struct{}), onDemand: config.OnDemand,
	}
	if l.ports, err = loadOfferedPorts(l.home); err == nil {
		l.listener, err = l.home.Listen(home.Link.Socket())
	}
	if err != nil {
		lock.Unlock()
		return nil, err
	}
	var sever context.CancelFunc
	l.life, l.end = context.WithCancel(ctx)
	l.severed, sever = context.WithCancel(context.WithoutCancel(ctx))
	l.endpoint = endpoint.New(l.life, config.Home, config.Trace)
	err = l.reload()
	l.streams.Go(func() {
		home.Accept(l.listener, func(conn net.Conn) { l.streams.Go(func() { l.serve(tunnel.NewConn(conn)) }) })
	})
	context.AfterFunc(l.life, func() {
		_ = l.listener.Close()
		l.mu.Lock() // No tunnel starts once this is through.
		clear(l.peers)
		l.mu.Unlock()
		l.tunnels.Wait()
		sever()
		l.streams.Wait()
		l.endpoint.Close()
		lock.Unlock()
		close(l.done)
	})
	if err != nil {
		l.Close()
		return nil, err
	}
	return l, nil
}

// Wait returns once the link has ended: by Close, by its context, or by `tabwire stop`.
func (l *Link) Wait() { <-l.done }

// Close ends the link and its tunnels.
func (l *Link) Close() {
	l.end()
	l.Wait()
}

// reload brings the tunnels in line with the home's joined brokers. With none left, the link ends.
func (l *Link) reload() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	joined, err := auth.LoadJoined(l.home)
	if err != nil {
		return err
	}
	for name, old := range l.peers {
		if remote, _ := joined.Find(name); remote != old.remote {
			old.end()
			delete(l.peers, name)
		}
	}
	for _, remote := range joined.Brokers {
		if l.peers[remote.Name] == nil && l.life.Err() == nil {
			l.peers[remote.Name] = l.startPeer(remote)
		}
	}
	if len(joined.Brokers) == 0 {
		l.end()
	}
	return nil
}

// authenticate finds the broker whose token the client holds.
func (l *Link) authenticate(open api.Open) (*peer, error) {
	find := func() *peer {
		l.mu.Lock()
		defer l.mu.Unlock()
		if p := l.peers[open.Broker]; p != nil && auth.SameSecret(open.Token, p.remote.Token) {
			return p
		}
		return nil
	}
	if p := find(); p != nil {
		return p, nil
	}
	// The client may have read a newer list than the link has.
	if err := l.reload(); err != nil {
		return nil, err
	}
	if p := find(); p != nil {
		return p, nil
	}
	if l.life.Err() != nil {
		return nil, net.ErrClosed
	}
	return nil, fault.New(fault.Unauthorized, "the link knows no broker by that name and token")
}

func (l *Link) serve(local *tunnel.Conn) {
	defer local.Close()
	defer context.AfterFunc(l.severed, func() { _ = local.Close() })()
	if err := l.serveOpen(local); err != nil {
		local.Refuse(err)
	}
}

func (l *Link) serveOpen(local *tunnel.Conn) error {
	var open api.Open
	if err := local.ReceiveWithin(tunnel.HandshakeTimeout, tunnel.FrameOpen, &open); err != nil {
		return err
	}
	p, err := l.authenticate(open)
	if err != nil {
		return err
	}
	if retiring := l.onDemand && open.Successor.IsNewerThan(api.ThisRelease()); retiring || open.Kind == api.StreamStop {
		defer l.end()
		_ = l.listener.Close()
		return local.Send(tunnel.FrameReady, api.Ready{Retiring: retiring})
	}
	if err := tunnel.CheckVersion("this tabwire", open.Version); err != nil {
		return err
	}
	switch open.Kind {
	case api.StreamReload:
		if err := l.reload(); err != nil {
			return err
		}
		return local.Send(tunnel.FrameReady, api.Ready{})
	case api.StreamCarrier:
		return p.takeCarrier(local, open.Carrier)
	case api.StreamCDPURL:
		if err := local.Send(tunnel.FrameReady, api.Ready{}); err != nil {
			return err
		}
		return l.endpoint.Serve(local, open.Broker)
	default:
		return l.relay(p, local, open)
	}
}

// relay knows nothing of what a stream carries, so a new kind of stream needs no change here.
func (l *Link) relay(p *peer, local *tunnel.Conn, open api.Open) error {
	if err := l.ports.update(p.remote.Fingerprint, open); err != nil {
		return err
	}
	if open.Isolated != nil {
		defer p.proxying.allow()()
	}
	session, ready, err := p.await()
	if err != nil {
		return err
	}
	stream, err := session.Open()
	if err != nil {
		return err
	}
	defer stream.Close()
	// The client must know the epoch before the broker can know the call.
	if err := local.Send(tunnel.FrameReady, ready); err != nil {
		return err
	}
	if err := stream.Queue(tunnel.FrameOpen, open); err != nil {
		return err
	}
	stream.QueueUnread(local)
	if err := stream.Flush(); err != nil {
		return err
	}
	tunnel.Splice(local, stream)
	return nil
}
