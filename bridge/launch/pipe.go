package launch

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
)

// PipeEvent is a CDP event from the pipe.
type PipeEvent struct {
	Method    string          `json:"method"`
	SessionID string          `json:"sessionId"`
	Params    json.RawMessage `json:"params"`
}

type pipeCall struct {
	session string
	replies chan pipeMessage
}

type pipeMessage struct {
	PipeEvent
	ID     int64                     `json:"id"`
	Result json.RawMessage           `json:"result"`
	Error  *struct{ Message string } `json:"error"`
}

// Pipe speaks CDP over a launched browser's debugging pipe: JSON messages that each end in a zero
// byte. It is safe for concurrent use.
type Pipe struct {
	from, to *os.File
	closed   chan struct{}
	writing  sync.Mutex

	mu      sync.Mutex
	lastID  int64
	waiting map[int64]pipeCall
	watch   map[string]func(PipeEvent)
	// relay is offered each message of a session before it is decoded.
	relay atomic.Pointer[func(session string, message []byte) bool]
}

func newPipe(from, to *os.File) *Pipe {
	pipe := &Pipe{
		from: from, to: to, closed: make(chan struct{}),
		waiting: map[int64]pipeCall{}, watch: map[string]func(PipeEvent){},
	}
	go pipe.read()
	return pipe
}

// Call runs a command on a session, or on the browser for "". result may be nil.
func (p *Pipe) Call(ctx context.Context, session, method string, params, result any) error {
	replies := make(chan pipeMessage, 1)
	p.mu.Lock()
	p.lastID++
	id := p.lastID
	p.waiting[id] = pipeCall{session, replies}
	p.mu.Unlock()
	defer func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.waiting, id)
	}()
	if err := p.write(ctx, id, session, method, params); err != nil {
		return err
	}
	select {
	case reply, answered := <-replies:
		if !answered {
			return fmt.Errorf("%s: its target has gone", method)
		}
		if reply.Error != nil {
			return fmt.Errorf("%s: %s", method, reply.Error.Message)
		}
		if result == nil {
			return nil
		}
		return json.Unmarshal(reply.Result, result)
	case <-p.closed:
		return errors.New("the browser exited")
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// Watch passes a session's events to f, in order, until it is called with nil. f must not Call.
func (p *Pipe) Watch(session string, f func(PipeEvent)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if f == nil {
		delete(p.watch, session)
	} else {
		p.watch[session] = f
	}
}

func (p *Pipe) write(ctx context.Context, id int64, session, method string, params any) error {
	data, err := json.Marshal(struct {
		ID        int64  `json:"id"`
		SessionID string `json:"sessionId,omitempty"`
		Method    string `json:"method"`
		Params    any    `json:"params,omitempty"`
	}{id, session, method, params})
	if err != nil {
		return err
	}
	return p.Write(ctx, data)
}

// Write sends a whole message, whose reply is for Relay.
func (p *Pipe) Write(ctx context.Context, message []byte) error {
	p.writing.Lock()
	defer p.writing.Unlock()
	deadline, _ := ctx.Deadline()
	_ = p.to.SetWriteDeadline(deadline) // Pipes on Windows take none.
	_, err := p.to.Write(append(message, 0))
	return err
}

// Relay offers take each message of a session, in order. Those that it takes are not decoded. It must not Call.
func (p *Pipe) Relay(take func(session string, message []byte) bool) { p.relay.Store(&take) }

// SplitSession cuts off the session that Chrome names last in a message, if any. The rest lacks its closing brace.
func SplitSession(message []byte) (rest []byte, session string) {
	const mark, idLength = `,"sessionId":"`, 32
	at := len(message) - len(`"}`) - idLength - len(mark)
	if at < 0 || !bytes.HasPrefix(message[at:], []byte(mark)) || !bytes.HasSuffix(message, []byte(`"}`)) {
		return message, ""
	}
	return message[:at], string(message[at+len(mark):][:idLength])
}

func (p *Pipe) read() {
	defer close(p.closed)
	defer p.from.Close()
	reader := bufio.NewReaderSize(p.from, 64<<10)
	for {
		data, err := reader.ReadBytes(0)
		if err != nil {
			return
		}
		if take := p.relay.Load(); take != nil {
			message := data[:len(data)-1]
			if _, session := SplitSession(message); session != "" && (*take)(session, message) {
				continue
			}
		}
		var received pipeMessage
		if json.Unmarshal(data[:len(data)-1], &received) != nil {
			return
		}
		p.mu.Lock()
		replies, watch := p.waiting[received.ID].replies, p.watch[received.SessionID]
		p.mu.Unlock()
		switch {
		case replies != nil:
			replies <- received
		case received.Method == "Target.detachedFromTarget" && received.SessionID == "":
			p.failSession(received.Params)
		case received.ID == 0 && watch != nil:
			watch(received.PipeEvent)
		}
	}
}

// failSession ends the calls on a session that has gone, which Chrome would never answer.
func (p *Pipe) failSession(detached json.RawMessage) {
	var gone struct{ SessionID string }
	if json.Unmarshal(detached, &gone) != nil || gone.SessionID == "" {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for id, call := range p.waiting {
		if call.session == gone.SessionID {
			delete(p.waiting, id)
			close(call.replies)
		}
	}
}

// close makes the browser exit, which in turn ends read.
func (p *Pipe) close() { _ = p.to.Close() }
