// Package endpoint is the WebSocket on the agent machine's loopback that CDP clients connect to. It checks
// who connects, copies their messages to and from the broker, and does the part that needs this machine:
// its files and its ports.
package endpoint

import (
	"context"
	"io"
	"log"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"

	"tabwire/auth"
	"tabwire/auth/fault"
	"tabwire/auth/home"
	"tabwire/broker/api"
	"tabwire/broker/client"
	"tabwire/tunnel"
)

const (
	// maxURLs bounds the URLs of one daemon. Asking again on the same terms gives the same one.
	maxURLs = 64
	// maxHeaderBytes bounds what is read before the secret is checked.
	maxHeaderBytes = 16 << 10
)

// Trace records the traffic of one URL's clients.
type Trace interface {
	// Record takes a message of the numbered connection. sent says that it is the client's.
	Record(connection int, sent bool, message []byte)
	Close() error
}

// Tracer starts a trace in a file.
type Tracer func(path string) (Trace, error)

// Server holds a daemon's CDP URLs. It listens from the first on. It is safe for concurrent use.
type Server struct {
	home   home.Home
	tracer Tracer
	life   context.Context
	end    context.CancelFunc
	work   sync.WaitGroup

	mu      sync.Mutex
	http    *http.Server
	port    string
	entries []*entry
}

// entry is one URL.
type entry struct {
	api.CDPURLRequest
	broker string
	secret string
	client *client.Client
	trace  Trace
	keeper keeper
	life   context.Context
	end    context.CancelFunc
	// clients counts those connected now, and the server's mutex guards the count of all so far.
	clients     sync.WaitGroup
	connections int
}

// New returns a server that the caller must Close.
func New(ctx context.Context, h home.Home, tracer Tracer) *Server {
	s := &Server{home: h, tracer: tracer}
	s.life, s.end = context.WithCancel(ctx)
	return s
}

// Close ends every URL and its clients.
func (s *Server) Close() {
	s.end()
	s.remove(func(*entry) bool { return true })
	s.mu.Lock()
	if s.http != nil {
		_ = s.http.Close()
	}
	s.mu.Unlock()
	s.work.Wait()
}

// Serve answers a stream of kind StreamCDPURL, whose token for that broker has been checked.
func (s *Server) Serve(conn *tunnel.Conn, broker string) error {
	var request api.CDPURLRequest
	if err := conn.ReceiveWithin(tunnel.HandshakeTimeout, tunnel.FrameMessage, &request); err != nil {
		return err
	}
	if request.Stop {
		return conn.Send(tunnel.FrameMessage, api.CDPURL{Stopped: new(s.remove(func(e *entry) bool { return e.broker == broker }))})
	}
	if request.Trace != "" {
		// Two traces in one file would garble each other.
		s.remove(func(e *entry) bool { return e.Trace == request.Trace })
	}
	e, url, isNew, err := s.add(request, broker)
	if err != nil {
		return err
	}
	if request.Isolated {
		if err := e.checkIsolated(); err != nil {
			s.remove(func(other *entry) bool { return other == e && isNew })
			return err
		}
	}
	err = conn.Send(tunnel.FrameMessage, api.CDPURL{URL: url, Isolated: request.Isolated})
	if request.Hold {
		_, _, _ = conn.Peek()
		s.remove(func(other *entry) bool { return other == e })
	}
	return err
}

func (s *Server) add(request api.CDPURLRequest, broker string) (e *entry, url string, isNew bool, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.listen(); err != nil {
		return nil, "", false, err
	}
	same := func(e *entry) bool { return !e.Hold && e.CDPURLRequest == request && e.broker == broker }
	if at := slices.IndexFunc(s.entries, same); at >= 0 {
		return s.entries[at], s.entries[at].url("127.0.0.1:" + s.port), false, nil
	}
	if len(s.entries) >= maxURLs {
		return nil, "", false, fault.New(fault.RateLimited, "there are already %d CDP URLs", maxURLs).WithHint("`tabwire cdp stop` ends them.")
	}
	e = &entry{CDPURLRequest: request, broker: broker, secret: auth.NewSecret()}
	// Whoever holds the URL may be a model, so its paths are confined as the MCP server's are.
	e.client, err = client.New(client.Options{
		Home: s.home, Broker: broker, Session: request.Session, Browser: request.Browser, Dir: request.Dir, NoStart: true, RefuseSecrets: true,
	})
	if err == nil && request.Trace != "" {
		e.trace, err = s.tracer(request.Trace)
	}
	if err != nil {
		return nil, "", false, err
	}
	e.life, e.end = context.WithCancel(s.life)
	s.entries = append(s.entries, e)
	return e, e.url("127.0.0.1:" + s.port), true, nil
}

func (e *entry) url(host string) string { return "ws://" + host + "/" + e.secret }

// remove returns once the URLs' clients are gone and their traces are whole.
func (s *Server) remove(match func(*entry) bool) (count int) {
	var removed []*entry
	s.mu.Lock()
	s.entries = slices.DeleteFunc(s.entries, func(e *entry) bool {
		if match(e) {
			removed = append(removed, e)
			e.end()
		}
		return match(e)
	})
	s.mu.Unlock()
	for _, e := range removed {
		e.clients.Wait()
		if e.trace != nil {
			_ = e.trace.Close() // Each line was written as it came.
		}
	}
	return len(removed)
}

func (s *Server) listen() error {
	if s.life.Err() != nil {
		return net.ErrClosed
	}
	if s.http != nil {
		return nil
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return fault.New(fault.AddressInUse, "cannot listen on this machine's loopback: %w", err)
	}
	s.port = strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
	server := s.newHTTPServer()
	s.http = server
	s.work.Go(func() { _ = server.Serve(listener) }) // It ends with Close.
	return nil
}

func (s *Server) newHTTPServer() *http.Server {
	server := &http.Server{
		Handler: s, DisableGeneralOptionsHandler: true, ErrorLog: log.New(io.Discard, "", 0),
		ReadHeaderTimeout: tunnel.HandshakeTimeout, MaxHeaderBytes: maxHeaderBytes,
	}
	server.SetKeepAlivesEnabled(false)
	return server
}

// admit checks a request's Host, Origin and secret. The caller must call clients.Done on the entry.
func (s *Server) admit(w http.ResponseWriter, r *http.Request) (e *entry, path string) {
	secret, path, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	s.mu.Lock()
	defer s.mu.Unlock()
	at := slices.IndexFunc(s.entries, func(e *entry) bool { return auth.SameSecret(secret, e.secret) })
	switch {
	case r.Host != "127.0.0.1:"+s.port && r.Host != "localhost:"+s.port:
		http.Error(w, "The Host must be this machine's loopback.", http.StatusForbidden)
	case r.Header["Origin"] != nil || r.Header["Sec-Fetch-Site"] != nil:
		http.Error(w, "Web pages may not connect.", http.StatusForbidden)
	case at < 0:
		http.Error(w, "Use the whole URL that `tabwire cdp` prints, as a WebSocket endpoint.", http.StatusUnauthorized)
	default:
		s.entries[at].clients.Add(1)
		return s.entries[at], strings.TrimSuffix(path, "/")
	}
	return nil, ""
}

// ServeHTTP implements http.Handler.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	e, path := s.admit(w, r)
	if e == nil {
		return
	}
	defer e.clients.Done()
	target, isPage := strings.CutPrefix(path, pagePath)
	var err error
	switch {
	case path == "json/version":
		err = e.serveVersion(w, r)
	case path == "json" || path == "json/list":
		err = e.serveList(w, r)
	case e.Isolated && strings.HasPrefix(path, "session"):
		e.serveSelenium(w, r)
	case path == "" || isPage || (e.Isolated && path == launchPath):
		s.mu.Lock()
		e.connections++
		number := e.connections
		s.mu.Unlock()
		var isolated *api.Isolated
		if isolated, err = e.browserFor(r, path); err == nil {
			err = e.serveClient(w, r, map[bool]string{true: target}[isPage], isolated, number)
		}
	default:
		http.Error(w, "There are only json/version and json/list.", http.StatusNotFound)
	}
	if err != nil {
		status := http.StatusForbidden
		if fault.From(err).Code.Meaning().Exit == fault.ExitUnreachable {
			status = http.StatusServiceUnavailable
		}
		http.Error(w, api.CDPRefusal(err).Message, status)
	}
}
