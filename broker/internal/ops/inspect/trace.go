package inspect

import (
	"crypto/rand"

	"tabwire/broker/internal/page"
)

// trace is something that a session has left in a document, under a key that no other session has.
type trace struct {
	key, module, remover string
	address              page.Address
	forget               func()
}

func leave(frame *page.Frame, module, remover string) trace {
	key := rand.Text()
	return trace{key, module, remover, frame.Address(), frame.Defer(module, remover, key)}
}

func (t trace) remove(c *page.Call) error {
	frame, err := t.address.Open(c)
	if err == nil {
		err = frame.Call(t.module, t.remover, nil, t.key)
	}
	if err != nil && !page.IsOutOfReach(err) {
		return err
	}
	t.forget()
	return nil
}
