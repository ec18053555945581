package forward

import (
	"context"
	"io"
	"sync"
	"time"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/tunnel"
)

// offerTimeout bounds the link's answer to whether a port listens.
const offerTimeout = 10 * time.Second

// dial connects to a forward's server, and keeps the reason if that fails.
func (t *Table) dial(ctx context.Context, f forward) (io.ReadWriteCloser, error) {
	conn, err := t.config.Open(ctx, f.Owner, api.Open{Kind: api.StreamDial, Host: f.Host, Port: f.Port})
	if err != nil {
		t.troubles.set(f, errAway())
		return nil, err
	}
	return &dialled{Conn: conn, ready: sync.OnceValue(func() error {
		err := conn.ReceiveWithin(tunnel.StallTimeout, tunnel.FrameReady, nil)
		t.troubles.set(f, refusalIn(err))
		return err
	})}, nil
}

// dialled reads the link's answer only when the server's is wanted, so a new connection costs no round trip.
type dialled struct {
	*tunnel.Conn
	ready func() error
}

func (d *dialled) Read(p []byte) (int, error) {
	if err := d.ready(); err != nil {
		return 0, err
	}
	return d.Conn.Read(p)
}

// askOffer asks the link about a port. With the server of a page that calls it, the link may offer one that no agent has.
func (t *Table) askOffer(ctx context.Context, owner string, port int, page *forward) (offer api.PortOffer, err error) {
	open := api.Open{Kind: api.StreamOffer, Port: port}
	if page != nil {
		open.Page = page.address()
	}
	conn, err := t.config.Open(ctx, owner, open)
	if err != nil {
		return offer, errAway()
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	switch err = conn.ReceiveWithin(offerTimeout, tunnel.FrameMessage, &offer); {
	case err == nil:
		return offer, nil
	case fault.Is(err, fault.Unsupported):
		return offer, fault.New(fault.VersionMismatch, "the tabwire on your machine is too old to offer it unasked").WithHint("Run `tabwire forward %d`.", port)
	case fault.Is(err, fault.AccessDenied):
		return offer, fault.New(fault.AccessDenied, "the server of the page that calls it no longer listens").WithHint("Start that server, or run `tabwire forward %d`.", port)
	}
	return offer, errAway()
}

// renewOffer has a new link offer an inherited forward's port, as it would a port that a page calls for the first time.
func (t *Table) renewOffer(ctx context.Context, f forward, page *forward) {
	// If that fails, so does the dial, which gives the reason.
	if offer, err := t.askOffer(ctx, f.Owner, f.Port, page); err == nil && offer.Listening {
		t.update(f.Owner, f.server, func(f *forward) { f.inherited = false })
		t.troubles.set(f, nil)
	}
}

func errAway() *fault.Error {
	return fault.New(fault.NotConnected, "your machine's tunnel was down").WithHint("Try again.")
}
