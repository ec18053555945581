package isolated

import (
	"bytes"
	"context"
	"io"
	"log"
	"maps"
	"net"
	"net/http"
	"net/http/httputil"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"tabwire/auth"
	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/tunnel"
)

const (
	// maxConnections bounds one browser's. Chrome itself keeps to about 300 a context.
	maxConnections = 1024
	maxIdlePerHost = 32
	// idleTimeout is shorter than that of Node's server, so that no request meets a closing connection.
	idleTimeout = 4 * time.Second
	// failureLife is how long after a failed dial Chrome's vague word for it is taken to mean that one.
	failureLife = 2 * time.Second
)

// traffic is a browser's connections, each with its address.
type traffic struct {
	once    sync.Once
	forward *httputil.ReverseProxy

	mu   sync.Mutex
	open map[*tracked]string
	// failure is Chrome's name for why the latest dial failed.
	failure  string
	failedAt time.Time
}

type tracked struct {
	net.Conn
	traffic *traffic
}

func (t *tracked) Close() error {
	t.traffic.mu.Lock()
	delete(t.traffic.open, t)
	t.traffic.mu.Unlock()
	_ = t.SetDeadline(time.Now()) // Closing a stream ends no read.
	return t.Conn.Close()
}

func (t *tracked) CloseWrite() error { return tunnel.NewConn(t.Conn).CloseWrite() }

func (t *traffic) track(conn net.Conn, address string) (net.Conn, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.open) >= maxConnections {
		_ = conn.Close()
		return nil, fault.New(fault.RateLimited, "net::ERR_INSUFFICIENT_RESOURCES: the browser has %d connections", maxConnections)
	}
	if t.open == nil {
		t.open = map[*tracked]string{}
	}
	added := &tracked{conn, t}
	t.open[added] = address
	return added, nil
}

func (t *traffic) closeUnless(keeps func(address string) bool) {
	t.mu.Lock()
	open := maps.Clone(t.open)
	t.mu.Unlock()
	for conn, address := range open {
		if !keeps(address) {
			_ = conn.Close()
		}
	}
}

func (t *traffic) closeAll() { t.closeUnless(func(string) bool { return false }) }

// vagueFailures are all that Chrome can tell of a proxy that could not connect.
var vagueFailures = [][]byte{[]byte(`"errorText":"net::ERR_EMPTY_RESPONSE"`), []byte(`"errorText":"net::ERR_TUNNEL_CONNECTION_FAILED"`)}

// withTrueFailure puts the reason into a message of Chrome's, as a browser without a proxy would have it.
func (t *traffic) withTrueFailure(message []byte) []byte {
	t.mu.Lock()
	defer t.mu.Unlock()
	if time.Since(t.failedAt) < failureLife {
		for _, vague := range vagueFailures {
			message = bytes.Replace(message, vague, []byte(`"errorText":`+strconv.Quote(t.failure)), 1)
		}
	}
	return message
}

// permit holds a connection to the token's sites, the policy and Pause.
func (b *Browser) permit(address string) error {
	if b.judge.Browser.Access().Paused {
		return fault.New(fault.Paused, "the person paused all agents")
	}
	return b.judge.Gate.PermitByPolicy(b.judge, "http://"+address)
}

func (b *Browser) dial(ctx context.Context, address string) (net.Conn, error) {
	host, text, _ := net.SplitHostPort(address)
	port, _ := strconv.Atoi(text)
	if b.judge.Caller.OnBrokerSocket {
		if slices.Contains(b.manager.OwnPorts, port) {
			return nil, fault.New(fault.URLForbidden, "port %d is the broker's own", port)
		}
		conn, err := tunnel.DialForBrowser(ctx, host, port)
		if err != nil {
			return nil, err
		}
		return b.traffic.track(conn, address)
	}
	stream, err := b.manager.Open(ctx, b.judge.Caller.ID, api.Open{Kind: api.StreamDial, Host: host, Port: port, Isolated: &api.Isolated{}})
	if err != nil {
		return nil, err
	}
	conn, err := b.traffic.track(stream, address)
	if err != nil {
		return nil, err
	}
	if err := stream.ReceiveWithin(tunnel.StallTimeout, tunnel.FrameReady, nil); err != nil {
		_ = conn.Close()
		return nil, err
	}
	return conn, nil
}

// fail ends a request as a failure of the network, and not with a page of the proxy's.
func (b *Browser) fail(address string, err error) {
	name, reason, isNamed := strings.Cut(fault.From(err).Message, ": ")
	switch {
	case fault.Is(err, fault.URLForbidden, fault.Paused):
		name = "net::ERR_BLOCKED_BY_CLIENT"
	case !isNamed || !strings.HasPrefix(name, "net::"):
		panic(http.ErrAbortHandler)
	}
	b.traffic.mu.Lock()
	isRepeat := time.Since(b.traffic.failedAt) < failureLife
	// Chrome asks its maker's servers for things by itself.
	if !isChromesOwn(address) {
		b.traffic.failure, b.traffic.failedAt = name, time.Now()
		if b.name != "" && isNamed && !isRepeat && !fault.Is(err, fault.URLForbidden) {
			b.judge.Session.Note(reason)
		}
	}
	b.traffic.mu.Unlock()
	panic(http.ErrAbortHandler)
}

func isChromesOwn(address string) bool {
	site, _ := auth.SiteOf("http://" + address)
	return site.Covered("google.com", "googleapis.com", "gstatic.com", "gvt1.com")
}

func (b *Browser) serveProxy(w http.ResponseWriter, r *http.Request) {
	address := r.URL.Host
	if r.URL.Port() == "" {
		address += ":80"
	}
	// The extension looks for the broker so.
	if b.name != "" && r.URL.Path == "/ping" && address == net.JoinHostPort("127.0.0.1", strconv.Itoa(b.manager.BridgePort)) {
		w.WriteHeader(http.StatusNoContent)
		return
	}
	if err := b.permit(address); err != nil {
		b.fail(address, err)
	}
	if r.Method != http.MethodConnect {
		// The server's own headers go on as they are, with none added.
		w.Header()["Date"], w.Header()["Content-Type"] = nil, nil
		b.forwarder().ServeHTTP(w, r)
		return
	}
	server, err := b.dial(r.Context(), address)
	if err != nil {
		b.fail(address, err)
	}
	defer server.Close()
	browser, _, err := http.NewResponseController(w).Hijack()
	if err == nil {
		_, _ = io.WriteString(browser, "HTTP/1.1 200 OK\r\n\r\n") // The splice meets any failure again.
		tunnel.Splice(browser, server)
	}
}

// forwarder is for plain HTTP, which Chrome sends to a proxy request by request.
func (b *Browser) forwarder() *httputil.ReverseProxy {
	b.traffic.once.Do(func() {
		b.traffic.forward = &httputil.ReverseProxy{
			FlushInterval: -1, ErrorLog: log.New(io.Discard, "", 0),
			Rewrite: func(r *httputil.ProxyRequest) {
				r.Out.URL.RawQuery = r.In.URL.RawQuery
				for _, name := range []string{"Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto"} {
					r.Out.Header[name] = r.In.Header[name]
				}
			},
			ErrorHandler: func(_ http.ResponseWriter, r *http.Request, err error) { b.fail(r.URL.Host, err) },
			Transport: &http.Transport{
				DisableCompression: true, MaxIdleConnsPerHost: maxIdlePerHost, IdleConnTimeout: idleTimeout,
				DialContext: func(ctx context.Context, _, address string) (net.Conn, error) { return b.dial(ctx, address) },
			},
		}
	})
	return b.traffic.forward
}
