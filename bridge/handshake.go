package bridge

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"tabwire/extension"
)

// The handshake is four JSON messages. Neither side says anything about itself until the other has
// proved the pairing secret, and the secret never crosses.
//
//	extension → {"version": 1, "nonce": E}
//	broker    → {"version": 1, "nonce": B, "proof": HMAC-SHA256(secret, "tabwire broker PORT E B"), "lines": true}
//	extension → {"proof": HMAC-SHA256(secret, "tabwire extension PORT E B")}
//	extension → {"profile": …, "access": …, "leases": […]}
const (
	protocolVersion = 1

	handshakeTimeout = 5 * time.Second
	// maxHeaderBytes leaves room for the cookies that Chrome holds for 127.0.0.1.
	maxHeaderBytes = 64 << 10
	// maxHandshakeBytes bounds a message from a peer that has proved nothing.
	maxHandshakeBytes = 1 << 10
	nonceLength       = 32
)

type greeting struct {
	Version int    `json:"version,omitempty"`
	Nonce   string `json:"nonce,omitempty"`
	Proof   string `json:"proof,omitempty"`
	// Lines lets the extension put several messages into one, a line each.
	Lines bool `json:"lines,omitempty"`
}

// messenger is the part of a WebSocket that the handshake uses.
type messenger interface {
	Read(ctx context.Context) (websocket.MessageType, []byte, error)
	Write(ctx context.Context, kind websocket.MessageType, data []byte) error
}

type introduction struct {
	Profile Profile `json:"profile"`
	Access  Access  `json:"access"`
	Leases  []lease `json:"leases"`
	// Ticket is an isolated browser's.
	Ticket string `json:"ticket"`
}

// ServeHTTP answers the extension's probe, its pairing and its WebSocket, and nothing else.
func (h *Hub) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	local, _ := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	origin := r.Header.Get("Origin")
	switch {
	case local == nil || !isLoopbackHost(r.Host, local.Port):
		http.Error(w, "wrong host", http.StatusForbidden)
	case r.URL.Path == "/ping" && (origin == "" || origin == extension.Origin):
		w.WriteHeader(http.StatusNoContent)
	case r.URL.Path == "/pair" && origin == extension.Origin && r.Method == http.MethodPost:
		h.servePairing(w, r, local.Port)
	case r.URL.Path != "/extension" || origin != extension.Origin:
		http.Error(w, "only the tabwire extension may connect", http.StatusForbidden)
	default:
		h.serveExtension(w, r, local.Port)
	}
}

// isLoopbackHost stops DNS rebinding, where a page's own name comes to point at this port.
func isLoopbackHost(hostPort string, port int) bool {
	host, gotPort, err := net.SplitHostPort(hostPort)
	return err == nil && gotPort == fmt.Sprint(port) && (host == "127.0.0.1" || host == "localhost" || host == "::1")
}

func (h *Hub) serveExtension(w http.ResponseWriter, r *http.Request, port int) {
	h.mu.Lock()
	if h.life.Err() != nil {
		h.mu.Unlock()
		return
	}
	h.sockets.Add(1)
	h.mu.Unlock()
	defer h.sockets.Done()

	conn := r.Context().Value(connKey{})
	defer h.unauthenticated.leave(conn)
	// The origin was checked above; the library's own check would let a missing one pass.
	ws, err := websocket.Accept(w, r, &websocket.AcceptOptions{InsecureSkipVerify: true})
	if err != nil {
		return
	}
	defer ws.CloseNow() //nolint:errcheck // The connection is over either way.
	intro, err := h.handshake(ws, port)
	if err != nil {
		// One with an old secret tries twice a second.
		h.refusals.Do(func() { h.log.Warn("refused an extension", "reason", err) })
		return
	}
	h.unauthenticated.leave(conn)
	var browser *Browser
	if intro.Ticket == "" {
		browser = h.admit(intro.Profile)
	} else if browser = h.admitIsolated(intro); browser == nil {
		return
	}
	h.log.Info("browser connected", "browser", browser.Name)
	err = browser.serve(newSocket(h.life, ws), intro)
	h.log.Info("browser disconnected", "browser", browser.Name, "reason", err)
}

func (h *Hub) handshake(ws *websocket.Conn, port int) (introduction, error) {
	ctx, cancel := context.WithTimeout(h.life, handshakeTimeout)
	defer cancel()
	var intro introduction
	ws.SetReadLimit(maxHandshakeBytes)
	if err := h.exchangeProofs(ctx, ws, port); err != nil {
		return intro, err
	}
	ws.SetReadLimit(maxMessageBytes)
	err := wsjson.Read(ctx, ws, &intro)
	return intro, err
}

// exchangeProofs returns nil only to a peer that holds the pairing secret.
func (h *Hub) exchangeProofs(ctx context.Context, peer messenger, port int) error {
	hello, err := readGreeting(ctx, peer)
	if err != nil {
		return err
	}
	if len(hello.Nonce) != nonceLength || h.secret == "" {
		return errors.New("no nonce, or no pairing secret")
	}
	nonce := rand.Text()
	challenge, err := json.Marshal(greeting{Version: protocolVersion, Nonce: nonce, Proof: proof(h.secret, "broker", port, hello.Nonce, nonce), Lines: true})
	if err == nil {
		err = peer.Write(ctx, websocket.MessageText, challenge)
	}
	if err != nil {
		return err
	}
	if hello.Version != protocolVersion {
		return fmt.Errorf("it speaks version %d, not %d; run `tabwire setup` to update it", hello.Version, protocolVersion)
	}
	answer, err := readGreeting(ctx, peer)
	if err != nil {
		return err
	}
	if !hmac.Equal([]byte(answer.Proof), []byte(proof(h.secret, "extension", port, hello.Nonce, nonce))) {
		return errors.New("it does not hold the pairing secret")
	}
	return nil
}

func readGreeting(ctx context.Context, peer messenger) (greeting, error) {
	var message greeting
	_, data, err := peer.Read(ctx)
	if err == nil {
		err = json.Unmarshal(data, &message)
	}
	return message, err
}

func proof(secret, prover string, port int, extensionNonce, brokerNonce string) string {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write(fmt.Appendf(nil, "tabwire %s %d %s %s", prover, port, extensionNonce, brokerNonce))
	return hex.EncodeToString(mac.Sum(nil))
}
