package bridge

import (
	"context"
	"encoding/json"
)

// Relay sends a command on behalf of a CDP client. done gets the reply in Chrome's order among the tab's
// events, and must not block. It is never called if Relay fails, or if the browser disconnects first.
func (t *Target) Relay(method string, params any, done func(json.RawMessage, error)) error {
	if life := t.debugging.life; life.Err() != nil {
		return context.Cause(life)
	}
	s := t.Tab().Browser.currentSocket()
	if s == nil {
		return errDisconnected()
	}
	cmd := t.Tab().command(method, params)
	cmd.Session = t.Session
	return s.relay(cmd, func(reply *message) {
		var result json.RawMessage
		err := (&Pending{method: method}).decode(reply, &result)
		done(result, err)
	})
}

func (s *socket) relay(cmd command, done func(*message)) error {
	s.mu.Lock()
	s.lastID++
	cmd.ID = s.lastID
	s.mu.Unlock()
	s.relayed.Store(cmd.ID, done)
	err := s.post(cmd)
	if err != nil {
		s.relayed.Delete(cmd.ID)
	}
	return err
}
