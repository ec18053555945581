// Package server takes logins and streams. It checks the token of each, holds every owner to its limits,
// and keeps a call's result for a client that lost its connection.
package server

import (
	"context"
	"crypto/rand"
	"log/slog"
	"net"
	"sync"
	"time"

	"tabwire/auth"
	"tabwire/auth/home"
	"tabwire/broker/api"
	"tabwire/broker/internal/forward"
	"tabwire/broker/internal/gate/runner"
	"tabwire/broker/internal/isolated"
	"tabwire/broker/internal/session"
	"tabwire/broker/internal/spool"
	"tabwire/tunnel"
)

// Config is what a Server works with.
type Config struct {
	// Name is the machine's.
	Name    string
	Store   *auth.Store
	HostKey tunnel.HostKey
	Spool   spool.Dir
	Log     *slog.Logger
	// OnDemand says that a client started the broker, so a newer client may start another in its place.
	OnDemand bool
	// Stop ends the server's life, when the person asks for that.
	Stop func()
}

// Parts is what streams are handed to. It must be set before the first arrives.
type Parts struct {
	Engine   Engine
	Forwards *forward.Table
	// Runner and Isolated are nil where there is no browser.
	Runner   *runner.Runner
	Isolated *isolated.Manager
	// Managing serves the kinds of stream that only the person may open.
	Managing map[api.StreamKind]func(*Stream) error
}

// Engine is what runs calls, once the transport has done its part.
type Engine interface {
	Call(ctx context.Context, caller session.Caller, call api.Call, files []*spool.File) (api.Outcome, []*spool.File)
	Hold(caller session.Caller, name string) (release func(end bool), err error)
	EndOwner(id string)
}

// Server is safe for concurrent use.
type Server struct {
	Config
	Parts

	// Epoch is new at each start.
	Epoch           string
	unauthenticated unauthenticated
	socket          net.Listener
	// life ends when the broker begins to stop, and drained once its calls have answered.
	life, drained   context.Context
	drain           context.CancelFunc
	answering, work sync.WaitGroup

	mu     sync.Mutex
	owners map[string]*owner
}

// New returns a server that takes calls until life ends. The caller must then Drain it.
func New(life context.Context, config Config) *Server {
	s := &Server{Config: config, life: life, Epoch: rand.Text(), owners: map[string]*owner{}}
	s.drained, s.drain = context.WithCancel(context.WithoutCancel(life))
	return s
}

// Serve accepts local connections on socket, and tunnels on ssh unless that is nil, until they are closed.
func (s *Server) Serve(socket, ssh net.Listener) {
	s.socket = socket
	s.Go(func() {
		home.Accept(socket, func(conn net.Conn) { s.Go(func() { s.serveStream(tunnel.NewConn(conn), nil) }) })
	})
	if ssh != nil {
		s.Go(func() { home.Accept(ssh, s.acceptTCP) })
	}
}

// Go runs work that Drain waits for.
func (s *Server) Go(work func()) { s.work.Go(work) }

// beginCall counts a call that must be let answer before the broker stops. answered may be called twice.
func (s *Server) beginCall() (answered func(), ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.life.Err() != nil {
		return nil, false
	}
	s.answering.Add(1)
	return sync.OnceFunc(s.answering.Done), true
}

// Drain lets the running calls answer, and returns once no stream is left.
func (s *Server) Drain() {
	s.mu.Lock() // No call begins once this is through.
	impatient := time.AfterFunc(drainTimeout, s.drain)
	s.mu.Unlock()
	s.answering.Wait()
	impatient.Stop()
	s.drain()
	s.work.Wait()
	for _, o := range s.owners {
		o.results.clear()
	}
}
