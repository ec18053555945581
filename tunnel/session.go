package tunnel

import (
	"encoding/binary"
	"encoding/json"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/yamux"
	"golang.org/x/crypto/ssh"

	"tabwire/auth/fault"
)

const (
	// keepaliveInterval is how often each side pings.
	keepaliveInterval = 3 * time.Second
	// silentIntervals of hearing nothing end a session: 12 to 15 s after the peer's last byte.
	silentIntervals = 4
	// streamWindow is the most that a stream holds unread. The pacer, not this, sets the speed.
	streamWindow = 4 << 20
	// acceptBacklog is how many streams may be opened before the peer has taken any.
	acceptBacklog = 256
	// maxStreams ends a tunnel whose peer ignores refusals, or never closes its streams.
	maxStreams = 4096
	// writeTimeout is long because the keepalive judges the peer, and yamux cannot retry a late write.
	writeTimeout = time.Minute
	// halfClosedTimeout frees a stream that the peer never closes.
	halfClosedTimeout = 5 * time.Minute
	// goodbyeTimeout bounds the wait for a peer to hear why its session ends.
	goodbyeTimeout = 300 * time.Millisecond

	goodbyeRequest = "goodbye@tabwire"
)

// Session is one end of an open tunnel. Either end may open streams. It is safe for concurrent use.
type Session struct {
	ssh   *sshConn
	mux   *yamux.Session
	pacer *pacer
	done  chan struct{}
}

// sshConn is an SSH connection that refuses everything but a goodbye.
type sshConn struct {
	ssh.Conn
	reason   atomic.Pointer[fault.Error]
	draining sync.WaitGroup
}

func newSSHConn(conn ssh.Conn, requests <-chan *ssh.Request) *sshConn {
	c := &sshConn{Conn: conn}
	c.draining.Go(func() {
		for request := range requests {
			var reason fault.Error
			isGoodbye := request.Type == goodbyeRequest && json.Unmarshal(request.Payload, &reason) == nil
			if isGoodbye {
				c.reason.CompareAndSwap(nil, &reason)
			}
			_ = request.Reply(isGoodbye, nil)
		}
	})
	return c
}

func (c *sshConn) refuseChannels(channels <-chan ssh.NewChannel) {
	c.draining.Go(func() {
		for channel := range channels {
			refuseChannel(channel)
		}
	})
}

func refuseChannel(channel ssh.NewChannel) {
	_ = channel.Reject(ssh.Prohibited, "this is a tabwire broker: it offers no shell, command or forward")
}

func newSession(conn *sshConn, channel io.ReadWriter, start func(io.ReadWriteCloser, *yamux.Config) (*yamux.Session, error), keepalive time.Duration) (*Session, error) {
	line := &wire{channel: channel, conn: conn}
	mux, err := start(line, &yamux.Config{
		AcceptBacklog:          acceptBacklog,
		KeepAliveInterval:      keepalive, // Unused, but checked.
		ConnectionWriteTimeout: writeTimeout,
		MaxStreamWindowSize:    streamWindow,
		StreamCloseTimeout:     halfClosedTimeout,
		LogOutput:              io.Discard,
	})
	if err != nil {
		return nil, err
	}
	s := &Session{ssh: conn, mux: mux, pacer: newPacer(mux.Ping), done: make(chan struct{})}
	go s.watch(line, keepalive)
	return s, nil
}

// watch counts any byte as a sign of life, so a slow link that is busy is not taken for a dead one.
func (s *Session) watch(line *wire, keepalive time.Duration) {
	ticker := time.NewTicker(keepalive)
	defer ticker.Stop()
	for silent := 0; !s.mux.IsClosed(); {
		s.pacer.probe()
		select {
		case <-s.mux.CloseChan():
		case <-ticker.C:
			if silent++; line.heard.Swap(false) {
				silent = 0
			}
			if silent >= silentIntervals {
				s.ssh.reason.CompareAndSwap(nil, fault.New(fault.NotConnected, "the other side was silent for %v", silentIntervals*keepalive))
				_ = s.mux.Close()
			}
		}
	}
	_ = s.mux.Close() // Waits for a Close that is under way.
	s.ssh.draining.Wait()
	close(s.done)
}

// Open starts a stream. It costs no round trip, and the peer learns of it with its first bytes.
func (s *Session) Open() (*Conn, error) {
	raw, err := s.mux.OpenStream()
	if err != nil {
		_ = s.mux.Close()
		return nil, ErrDropped
	}
	return s.wrap(raw), nil
}

// Accept waits for the peer's next stream.
func (s *Session) Accept() (*Conn, error) {
	raw, err := s.mux.AcceptStream()
	if err != nil {
		_ = s.mux.Close()
		return nil, ErrDropped
	}
	if s.mux.NumStreams() > maxStreams {
		s.CloseWith(fault.New(fault.RateLimited, "the tunnel had over %d streams open", maxStreams))
		return nil, ErrDropped
	}
	return s.wrap(raw), nil
}

// Dropped reports whether the session can carry no more.
func (s *Session) Dropped() bool { return s.mux.IsClosed() }

// Wait returns once the session and its carrier have ended, and says why they did.
func (s *Session) Wait() *fault.Error {
	<-s.done
	if reason := s.ssh.reason.Load(); reason != nil {
		return reason
	}
	return fault.New(fault.NotConnected, "the connection closed")
}

// Close ends the session and its carrier.
func (s *Session) Close() {
	_ = s.mux.Close()
	<-s.done
}

// CloseWith is Close that first tells the peer the reason, which its Wait returns.
func (s *Session) CloseWith(reason *fault.Error) {
	s.ssh.reason.CompareAndSwap(nil, reason)
	giveUp := time.AfterFunc(goodbyeTimeout, s.Close)
	defer giveUp.Stop()
	if payload, err := json.Marshal(reason); err == nil {
		_, _, _ = s.ssh.SendRequest(goodbyeRequest, true, payload)
	}
	s.Close()
}

// From the yamux specification.
const (
	yamuxHeaderSize   = 12
	yamuxData         = 0
	yamuxWindowUpdate = 1
	yamuxSYN          = 1
)

// wire is the SSH channel as yamux sees it. yamux writes a stream's opening, a data header and
// its body apart; wire joins them, so that a call is one packet where it would be three.
type wire struct {
	channel io.ReadWriter
	conn    io.Closer
	heard   atomic.Bool

	held       []byte
	bodyIsNext bool
}

func (w *wire) Read(p []byte) (int, error) {
	n, err := w.channel.Read(p)
	w.heard.Store(true)
	return n, err
}

func (w *wire) Write(p []byte) (int, error) {
	w.held = append(w.held, p...)
	isHeader := !w.bodyIsNext && len(p) == yamuxHeaderSize
	w.bodyIsNext = isHeader && p[1] == yamuxData && binary.BigEndian.Uint32(p[8:]) > 0
	opensStream := isHeader && p[1] == yamuxWindowUpdate && binary.BigEndian.Uint16(p[2:]) == yamuxSYN
	if w.bodyIsNext || opensStream {
		return len(p), nil
	}
	_, err := w.channel.Write(w.held)
	w.held = w.held[:0]
	return len(p), err
}

func (w *wire) Close() error { return w.conn.Close() }
