package cdp

import (
	"context"
	"encoding/json"
	"errors"
	"strconv"
	"sync"

	"tabwire/auth/fault"
	"tabwire/bridge"
	"tabwire/broker/api"
	"tabwire/tunnel"
)

const (
	// maxUnreadBytes is how far a client may fall behind. The browser never waits for one.
	maxUnreadBytes = 2 * tunnel.MaxMessageSize
	// maxPayloadBytes leaves room in a message for what stands around its result or parameters.
	maxPayloadBytes = tunnel.MaxMessageSize - 1<<10
)

// outbox holds the messages that are on their way to a client. It is safe for concurrent use.
type outbox struct {
	filled   chan struct{}
	overflow context.CancelCauseFunc
	// discard is for `cdp send`, which hears no events.
	discard bool

	mu       sync.Mutex
	messages [][]byte
	unread   int
}

func (o *outbox) add(message []byte) {
	if o.discard {
		return
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.unread += len(message); o.unread > maxUnreadBytes {
		o.messages = nil
		o.overflow(fault.New(fault.RateLimited, "the client left %d MiB unread", maxUnreadBytes>>20))
		return
	}
	o.messages = append(o.messages, message)
	select {
	case o.filled <- struct{}{}:
	default:
	}
}

// drain writes until ctx has ended and nothing is left. What came meanwhile goes in one write.
func (o *outbox) drain(ctx context.Context, conn *tunnel.Conn) error {
	for last := false; !last; {
		select {
		case <-o.filled:
		case <-ctx.Done():
			last = true
		}
		o.mu.Lock()
		batch := o.messages
		o.messages = nil
		o.mu.Unlock()
		size := 0
		for _, message := range batch {
			size += len(message)
			if err := conn.QueueRaw(message); err != nil {
				return err
			}
		}
		if err := conn.Flush(); err != nil {
			return err
		}
		o.mu.Lock()
		if o.unread <= maxUnreadBytes {
			o.unread -= size
		}
		o.mu.Unlock()
	}
	return nil
}

// encode leaves Chrome's own JSON as it is, since a screenshot is too long to scan again.
func encode(value any) json.RawMessage {
	raw, isRaw := value.(json.RawMessage)
	if !isRaw && value != nil {
		raw, _ = json.Marshal(value) // Only plain data is passed.
	}
	if len(raw) == 0 || string(raw) == "null" {
		return json.RawMessage("{}")
	}
	return raw
}

// envelope joins a message's start, its payload and its session, whose id needs no escaping.
func envelope(start string, payload []byte, session string) []byte {
	message := make([]byte, 0, len(start)+len(payload)+len(session)+len(`,"sessionId":""}`))
	message = append(append(message, start...), payload...)
	if session != "" {
		message = append(message, `,"sessionId":"`+session+`"`...)
	}
	return append(message, '}')
}

// emit drops an event that no message can hold.
func (c *client) emit(v *view, method string, params any) {
	if payload := encode(params); len(payload) <= maxPayloadBytes {
		c.out.add(envelope(`{"method":`+strconv.Quote(method)+`,"params":`, payload, v.id))
	}
}

func (o *outbox) reply(id *int64, session string, result json.RawMessage, err error) {
	start := "{"
	if id != nil {
		start += `"id":` + strconv.FormatInt(*id, 10) + ","
	}
	if err != nil {
		o.add(envelope(start+`"error":`, encode(wireError(err)), session))
	} else {
		o.add(envelope(start+`"result":`, result, session))
	}
}

// wireError keeps Chrome's own words, since clients match on them.
func wireError(err error) *api.CDPError {
	if known, ok := errors.AsType[*api.CDPError](err); ok {
		return known
	}
	if chrome, ok := errors.AsType[*bridge.ChromeError](err); ok {
		if chrome.Code == 0 {
			return &api.CDPError{Code: api.CDPServerError, Message: chrome.Message}
		}
		return &api.CDPError{Code: chrome.Code, Message: chrome.Message}
	}
	return api.CDPRefusal(err)
}

// asChrome is a failure that Chrome would word the same way.
func asChrome(code int, message string) error {
	return fault.New(fault.BrowserError, "%w", &api.CDPError{Code: code, Message: message})
}
