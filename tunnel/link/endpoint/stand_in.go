package endpoint

import (
	"bufio"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httputil"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/coder/websocket"

	"tabwire/auth/fault"
	"tabwire/tunnel"
)

// StandIn plays Chrome's executable for a tool that launches one, such as Puppeteer or Lighthouse. It starts an isolated
// browser behind an endpoint's URL, and offers it as the switches ask: on a pipe or a port. It returns when that browser ends.
func StandIn(ctx context.Context, endpointURL string, switches []string, stderr io.Writer) error {
	if endpointURL == "" {
		return fault.New(fault.InvalidParams, "there is no browser to stand in for").WithHint("Run the tool as `tabwire cdp --isolated -- COMMAND`.")
	}
	// The key lets the tool join the browser that this connection holds.
	address := endpointURL + "/" + launchPath + "?" + url.Values{"switch": switches, "key": {rand.Text()}}.Encode()
	held, response, err := websocket.Dial(ctx, address, nil) //nolint:bodyclose // The library has closed it.
	if err != nil {
		var reason []byte
		if response != nil {
			reason, _ = io.ReadAll(response.Body)
		}
		return fault.New(fault.NoBrowser, "no isolated browser: %s", cmp.Or(strings.TrimSpace(string(reason)), "its URL has ended"))
	}
	defer func() { _ = held.CloseNow() }()
	held.SetReadLimit(tunnel.MaxMessageSize)
	if slices.Contains(switches, "--remote-debugging-pipe") {
		relayPipe(ctx, held)
		return nil
	}
	port := "0"
	for _, each := range switches {
		if given, ok := strings.CutPrefix(each, "--remote-debugging-port="); ok {
			port = given
		}
	}
	listener, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", port))
	if err != nil {
		return fault.New(fault.AddressInUse, "cannot listen on port %.10s: %w", port, err)
	}
	server := &http.Server{ReadHeaderTimeout: tunnel.HandshakeTimeout, Handler: portServer{endpointURL, address}}
	defer server.Close()
	go func() { _ = server.Serve(listener) }() // It ends with Close.
	// Puppeteer takes the whole URL from this line, and Lighthouse only its port.
	_, path, _ := strings.Cut(strings.TrimPrefix(address, "ws://"), "/")
	fmt.Fprintf(stderr, "\nDevTools listening on ws://%s/%s\n", listener.Addr(), path)
	_, _, _ = held.Read(ctx)
	return nil
}

// relayPipe copies between descriptors 3 and 4, whose messages each end in a zero byte, and the browser.
func relayPipe(ctx context.Context, browser *websocket.Conn) {
	const reads, writes = 3, 4
	go func() {
		defer func() { _ = browser.CloseNow() }()
		messages := bufio.NewReader(os.NewFile(reads, "commands"))
		for {
			message, err := messages.ReadBytes(0)
			if err != nil || browser.Write(ctx, websocket.MessageText, message[:len(message)-1]) != nil {
				return
			}
		}
	}()
	for replies := os.NewFile(writes, "replies"); ; {
		_, message, err := browser.Read(ctx)
		if err != nil {
			return
		}
		if _, err := replies.Write(append(message, 0)); err != nil {
			return
		}
	}
}

// portServer is the debugging port. A request under the endpoint's secret goes on to it. Lighthouse can send
// no secret, so a process of the same user may ask for the URL, where the system can tell that it is one.
type portServer struct{ endpointURL, browserURL string }

func (s portServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	host, _, _ := net.SplitHostPort(r.Host)
	switch endpoint, err := url.Parse("http" + strings.TrimPrefix(s.endpointURL, "ws")); {
	case err != nil || (host != "127.0.0.1" && host != "localhost") || r.Header["Origin"] != nil || r.Header["Sec-Fetch-Site"] != nil:
		http.Error(w, "Web pages may not connect.", http.StatusForbidden)
	case !strings.HasPrefix(r.URL.Path, "/json/version"):
		endpoint.Path = ""
		(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(endpoint) }}).ServeHTTP(w, r)
	case !isFromThisUser(r.RemoteAddr, r.Context().Value(http.LocalAddrContextKey).(net.Addr).String()):
		http.Error(w, "Only on Linux, and only to its own user, does this port tell its URL. Connect to TABWIRE_CDP_URL.", http.StatusForbidden)
	default:
		respond(w, map[string]string{"Protocol-Version": "1.3", "webSocketDebuggerUrl": s.browserURL})
	}
}

// isFromThisUser finds the peer's socket in Linux's table.
func isFromThisUser(peer, local string) bool {
	const from, to, uid = 1, 2, 7
	inTable := func(address string) string {
		parsed, err := netip.ParseAddrPort(address)
		if err != nil || !parsed.Addr().Is4() {
			return ""
		}
		return fmt.Sprintf("%08X:%04X", binary.NativeEndian.Uint32(parsed.Addr().AsSlice()), parsed.Port())
	}
	table, _ := os.ReadFile("/proc/net/tcp") // Without it, nobody is known.
	for line := range strings.Lines(string(table)) {
		// A socket that has been closed has no user, and shows as root's.
		if fields := strings.Fields(line); len(fields) > uid && fields[from] == inTable(peer) && fields[to] == inTable(local) && fields[to+1] == "01" {
			return fields[uid] == strconv.Itoa(os.Getuid())
		}
	}
	return false
}
