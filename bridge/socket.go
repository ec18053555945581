package bridge

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"
	fastjson "github.com/segmentio/encoding/json"

	"tabwire/auth/fault"
)

const (
	// maxMessageBytes fits a full-page screenshot, or a large page's accessibility tree.
	maxMessageBytes = 128 << 20
	// maxKeptBufferBytes fits a piece of a stream.
	maxKeptBufferBytes = 2 << 20
	// maxQueuedCommands is far above what a working extension leaves unread.
	maxQueuedCommands = 4096
	// pingInterval also keeps the worker alive: Chrome stops one that gets no real message for 30 s.
	pingInterval = 5 * time.Second
	// maxSilentPings may go by with nothing at all from the extension. A reply alone would be too strict a
	// sign of life: it waits behind the events of a page that floods its console.
	maxSilentPings = 3
)

// Params is the parameters of a command.
type Params = map[string]any

// command goes to the extension. A method that starts with a capital is Chrome's own (CDP); the
// others are in extension/worker/commands.js. One with no id gets no reply.
type command struct {
	ID      int64  `json:"id,omitempty"`
	Method  string `json:"method"`
	Owner   string `json:"owner,omitempty"`
	Tab     int    `json:"tab,omitempty"`
	Session string `json:"session,omitempty"`
	Params  any    `json:"params,omitempty"`
	// Limit, if set, is the longest reply that the extension may pass on, in characters.
	Limit int `json:"limit,omitempty"`
	// Binary lets the reply to an IO.read come as a binary message: its id in eight bytes, one that marks the end, and the data.
	Binary bool `json:"binary,omitempty"`
}

// message comes from the extension: a reply if it has an id, and an event otherwise.
type message struct {
	ID      int64           `json:"id"`
	Result  json.RawMessage `json:"result"`
	Error   *refusal        `json:"error"`
	Method  string          `json:"method"`
	Tab     int             `json:"tab"`
	Session string          `json:"session"`
	Params  json.RawMessage `json:"params"`

	piece *streamPiece
}

type refusal struct {
	Code    fault.Code `json:"code"`
	CDPCode int        `json:"cdp_code"`
	Message string     `json:"message"`
	Hint    string     `json:"hint"`
}

// ChromeError is Chrome's own refusal of a command. It comes wrapped in a browser_error fault.
type ChromeError struct {
	Code    int
	Message string
}

func (e *ChromeError) Error() string { return e.Message }

// socket is one proven connection.
type socket struct {
	ws     *websocket.Conn
	life   context.Context
	end    context.CancelCauseFunc
	outbox chan []byte
	// silentPings counts those sent since the last message came.
	silentPings atomic.Int32

	mu      sync.Mutex
	lastID  int64
	waiting map[int64]chan *message
	// relayed holds a func(*message) for each id whose reply is handled in order with the events.
	relayed sync.Map
}

func newSocket(life context.Context, ws *websocket.Conn) *socket {
	s := &socket{ws: ws, outbox: make(chan []byte, maxQueuedCommands), waiting: map[int64]chan *message{}}
	s.life, s.end = context.WithCancelCause(life)
	return s
}

// run passes events to handle, in order, until the connection ends.
func (s *socket) run(handle func(*message)) error {
	var workers sync.WaitGroup
	workers.Go(func() { s.end(s.write()) })
	workers.Go(func() { s.end(s.ping()) })
	s.end(s.read(handle))
	workers.Wait()
	return context.Cause(s.life)
}

func (s *socket) read(handle func(*message)) error {
	var buffer bytes.Buffer
	for {
		kind, frame, err := s.ws.Reader(s.life)
		if err == nil {
			_, err = buffer.ReadFrom(frame)
		}
		if err != nil {
			return err
		}
		s.silentPings.Store(0)
		if kind == websocket.MessageBinary {
			err = s.deliverPiece(buffer.Bytes())
		} else {
			err = s.deliverLines(buffer.Bytes(), handle)
		}
		if err != nil {
			return err
		}
		if buffer.Reset(); buffer.Cap() > maxKeptBufferBytes {
			buffer = bytes.Buffer{}
		}
	}
}

func (s *socket) deliver(received *message, handle func(*message)) {
	if received.ID == 0 {
		handle(received)
	} else if reply := s.forget(received.ID); reply != nil {
		reply <- received
	} else if done, ok := s.relayed.LoadAndDelete(received.ID); ok {
		done.(func(*message))(received)
	}
}

// deliverLines uses the faster parser, since every owner's messages wait meanwhile.
func (s *socket) deliverLines(lines []byte, handle func(*message)) error {
	for line := range bytes.Lines(lines) {
		received := new(message)
		if err := fastjson.Unmarshal(line, received); err != nil {
			return err
		}
		s.deliver(received, handle)
	}
	return nil
}

func (s *socket) deliverPiece(data []byte) error {
	const idBytes = 8
	if len(data) <= idBytes {
		return errors.New("a binary message has no header")
	}
	if reply := s.forget(int64(binary.BigEndian.Uint64(data))); reply != nil {
		reply <- &message{piece: &streamPiece{bytes: bytes.Clone(data[idBytes+1:]), EOF: data[idBytes] == 1}}
	}
	return nil
}

// write has the socket's own context: the library closes a connection whose writer's context ends.
func (s *socket) write() error {
	for {
		select {
		case data := <-s.outbox:
			if err := s.ws.Write(s.life, websocket.MessageText, data); err != nil {
				return err
			}
		case <-s.life.Done():
			return nil
		}
	}
}

func (s *socket) ping() error {
	ticker := time.NewTicker(pingInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			if s.silentPings.Add(1) > maxSilentPings {
				return errors.New("no answer to a ping")
			}
			// Its id asks for a reply, which nobody waits for.
			s.forget(s.start(command{Method: "ping"}).id)
		case <-s.life.Done():
			return nil
		}
	}
}

// post never blocks, so that an event's listener may call it.
func (s *socket) post(cmd command) error {
	data, err := json.Marshal(cmd)
	if err != nil {
		return err
	}
	select {
	case s.outbox <- data:
		return nil
	default:
		return fault.New(fault.RateLimited, "the browser is %d commands behind", maxQueuedCommands)
	}
}

func (s *socket) start(cmd command) *Pending {
	reply := make(chan *message, 1)
	s.mu.Lock()
	s.lastID++
	cmd.ID = s.lastID
	s.waiting[cmd.ID] = reply
	s.mu.Unlock()
	if err := s.post(cmd); err != nil {
		s.forget(cmd.ID)
		return &Pending{err: err}
	}
	return &Pending{socket: s, id: cmd.ID, method: cmd.Method, reply: reply}
}

func (s *socket) forget(id int64) chan *message {
	s.mu.Lock()
	defer s.mu.Unlock()
	reply := s.waiting[id]
	delete(s.waiting, id)
	return reply
}

// Pending is a command that has been sent. Commands reach Chrome in the order that they were started,
// so several can be started before the first is waited for.
type Pending struct {
	socket *socket
	id     int64
	method string
	reply  chan *message
	// interrupted ends when the tab can no longer answer; its cause says why.
	interrupted context.Context
	err         error
}

// ErrDisconnected is inside the error of a command whose browser left before it answered.
var ErrDisconnected = errors.New("the browser disconnected")

// Wait decodes the reply into result, which may be nil.
func (p *Pending) Wait(ctx context.Context, result any) error {
	if p.err != nil {
		return p.err
	}
	var interrupted <-chan struct{}
	if p.interrupted != nil {
		interrupted = p.interrupted.Done()
	}
	var err error
	select {
	case reply := <-p.reply:
		return p.decode(reply, result)
	case <-interrupted:
		err = context.Cause(p.interrupted)
	case <-p.socket.life.Done():
		err = errDisconnected()
	case <-ctx.Done():
		err = context.Cause(ctx)
	}
	if p.socket.forget(p.id) == nil {
		// The reply came first, and it is the truth.
		return p.decode(<-p.reply, result)
	}
	return err
}

func (p *Pending) abandon() {
	if p.socket != nil {
		p.socket.forget(p.id)
	}
}

func (p *Pending) decode(reply *message, result any) error {
	switch piece, isPiece := result.(*streamPiece); {
	case isPiece && reply.piece != nil:
		*piece = *reply.piece
		return nil
	case reply.Error == nil && (result == nil || reply.Result == nil):
		return nil
	case reply.Error == nil:
		// A screenshot is too long to scan again for nothing.
		if raw, ok := result.(*json.RawMessage); ok {
			*raw = reply.Result
			return nil
		}
		return fastjson.Unmarshal(reply.Result, result)
	case reply.Error.Code != "" && reply.Error.Hint != "":
		return fault.New(reply.Error.Code, "%s", reply.Error.Message).WithHint("%s", reply.Error.Hint)
	case reply.Error.Code != "":
		return fault.New(reply.Error.Code, "%s", reply.Error.Message)
	case p.interrupted != nil && p.interrupted.Err() != nil:
		return context.Cause(p.interrupted)
	default:
		return fault.New(fault.BrowserError, "%s: %w", p.method, &ChromeError{Code: reply.Error.CDPCode, Message: reply.Error.Message})
	}
}

// WaitAll waits for every command, and returns the first error.
func WaitAll(ctx context.Context, commands ...*Pending) error {
	var first error
	for _, pending := range commands {
		if err := pending.Wait(ctx, nil); first == nil {
			first = err
		}
	}
	return first
}

func errDisconnected() error { return fault.New(fault.NoBrowser, "%w", ErrDisconnected) }
