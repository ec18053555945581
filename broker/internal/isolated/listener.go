package isolated

import (
	"bytes"
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"io"
	"log"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"tabwire/auth"
)

const (
	// proxyDomain ends each browser's name for the proxy. The rest of that name is a secret, which TLS shows in its first message.
	proxyDomain = ".tabwire.invalid"
	// tlsHandshake is the first byte of a TLS connection, and of no HTTP request.
	tlsHandshake = 0x16
	// certificateLife is longer than a broker runs.
	certificateLife = 10 * 365 * 24 * time.Hour
)

// proxy is the listener of the proxy's server. It binds no port: Divert hands it connections of the bridge's.
type proxy struct {
	config *tls.Config
	// keyHash is how browsers are told to trust the certificate.
	keyHash  string
	accepted chan net.Conn
	life     context.Context
}

func (p *proxy) Accept() (net.Conn, error) {
	select {
	case conn := <-p.accepted:
		return conn, nil
	case <-p.life.Done():
		return nil, net.ErrClosed
	}
}

func (*proxy) Close() error   { return nil }
func (*proxy) Addr() net.Addr { return &net.TCPAddr{} }

func (m *Manager) browserAt(host string) *Browser {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.find(func(b *Browser) bool { return auth.SameSecret(host, b.host) })
}

func (m *Manager) startProxy() (*proxy, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{DNSNames: []string{"*" + proxyDomain}, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(certificateLife)}
	signed, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return nil, err
	}
	public, err := x509.MarshalPKIXPublicKey(key.Public())
	if err != nil {
		return nil, err
	}
	hash := sha256.Sum256(public)
	p := &proxy{keyHash: base64.StdEncoding.EncodeToString(hash[:]), accepted: make(chan net.Conn), life: m.life}
	p.config = &tls.Config{MinVersion: tls.VersionTLS13, SessionTicketsDisabled: true, GetCertificate: func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
		if m.browserAt(hello.ServerName) == nil {
			return nil, errClosed
		}
		return &tls.Certificate{Certificate: [][]byte{signed}, PrivateKey: key}, nil
	}}
	server := &http.Server{ReadHeaderTimeout: time.Hour, ErrorLog: log.New(io.Discard, "", 0), Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		b := m.browserAt(r.TLS.ServerName)
		if b == nil {
			panic(http.ErrAbortHandler)
		}
		b.serveProxy(w, r)
	})}
	context.AfterFunc(m.life, func() { _ = server.Close() })
	go func() { _ = server.Serve(p) }() // It ends with the manager.
	return p, nil
}

// Divert returns the bridge's listener without the connections that are the proxy's.
func (m *Manager) Divert(listener net.Listener) net.Listener { return diverting{listener, m} }

type diverting struct {
	net.Listener
	manager *Manager
}

func (d diverting) Accept() (net.Conn, error) {
	conn, err := d.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return &undecided{Conn: conn, manager: d.manager}, nil
}

// undecided is a connection whose first byte tells whose it is. Until it has shown a browser's name, the bridge's limits hold for it.
type undecided struct {
	net.Conn
	manager *Manager
	// isRead is used by the one reader.
	isRead   bool
	diverted atomic.Bool
}

func (u *undecided) Read(p []byte) (int, error) {
	if u.diverted.Load() {
		return 0, io.EOF
	}
	n, err := u.Conn.Read(p)
	if u.isRead || n == 0 {
		return n, err
	}
	if u.isRead = true; p[0] != tlsHandshake {
		return n, err
	}
	proxy, err := u.manager.proxy()
	if err != nil {
		return 0, err
	}
	secured := tls.Server(replayed{u.Conn, io.MultiReader(bytes.NewReader(bytes.Clone(p[:n])), u.Conn)}, proxy.config)
	if secured.HandshakeContext(proxy.life) != nil {
		return 0, io.EOF
	}
	u.diverted.Store(true)
	_ = u.Conn.SetDeadline(time.Time{})
	select {
	case proxy.accepted <- secured:
	case <-proxy.life.Done():
		_ = u.Conn.Close()
	}
	return 0, io.EOF
}

func (u *undecided) unlessDiverted(change func() error) error {
	if u.diverted.Load() {
		return nil
	}
	return change()
}

func (u *undecided) Close() error { return u.unlessDiverted(u.Conn.Close) }

func (u *undecided) SetReadDeadline(t time.Time) error {
	return u.unlessDiverted(func() error { return u.Conn.SetReadDeadline(t) })
}

// replayed is a connection with what has been read of it put back.
type replayed struct {
	net.Conn
	reader io.Reader
}

func (r replayed) Read(p []byte) (int, error) { return r.reader.Read(p) }
