package page

import (
	"context"

	"tabwire/auth/fault"
	"tabwire/bridge"
	"tabwire/broker/api"
)

// Address finds a document again in a later call, also after the debugger has let go of the tab.
type Address struct{ frameID, key string }

// Address is the address of the frame's present document.
func (f *Frame) Address() Address { return Address{f.Slot.ID(), f.Key} }

// Open fails with bridge.ErrDocumentGone inside if the frame has left the document.
func (a Address) Open(c *Call) (*Frame, error) {
	if holder := c.Tab.Frame(a.frameID); !holder.Gone() {
		frame, err := Open(c, holder)
		if err != nil || frame.Key == a.key {
			return frame, err
		}
	}
	return nil, errDocumentGone()
}

// Defer has a library function take a change back when the session or its tab ends, or else as soon as
// a dialog or a pause is over. See Holdings.Defer.
func (f *Frame) Defer(module, function string, args ...any) (forget func()) {
	c, address := f.call, f.Address()
	undo := func(ctx context.Context) error {
		if err := c.Tab.Attach(ctx); err != nil {
			return err
		}
		frame, err := address.Open(c.With(ctx))
		if err == nil {
			if err = frame.Call(module, function, nil, args...); fault.Is(err, fault.DialogOpen) {
				frame.Tidy(module, function, args...)
			}
		}
		return err
	}
	return c.Tab.Defer(func(ctx context.Context) {
		// Of any other failure, nobody is left to tell.
		if !c.Tab.Closed() && fault.Is(undo(ctx), fault.Paused) {
			go afterPause(c.Tab.raw.Tab, undo)
		}
	})
}

// afterPause ends with the tab, whose library takes everything back as it is released.
func afterPause(tab *bridge.Tab, undo func(context.Context) error) {
	defer tab.Browser.OnAccess(func(bridge.Access) { tab.Wake() })()
	if tab.Await(context.Background(), func() bool { return !tab.Browser.Access().Paused }) == nil {
		defer tab.Pin()()
		ctx, cancel := context.WithTimeout(context.Background(), api.DefaultTimeout)
		defer cancel()
		_ = undo(ctx)
	}
}
