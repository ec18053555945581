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
		if now := t.bound.Load().of(f.Owner, f.server); now != nil && now.inherited && fault.Is(err, fault.AccessDenied) {
			t.troubles.set(f, errNotRenewed(f.Port))
		} else {
			t.troubles.set(f, refusalIn(err))
		}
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
func (t *Table) renewOffer(ctx context.Context, f forward, page *forward) (refusal *fault.Error) {
	switch offer, err := t.askOffer(ctx, f.Owner, f.Port, page); {
	case fault.Is(err, fault.AccessDenied):
		refusal = errNotRenewed(f.Port)
	case fault.Is(err, fault.VersionMismatch): // Such a link answers each dial for itself.
	case err != nil:
		refusal = fault.From(err)
	case !offer.Listening:
		refusal = errNothingListens(f.Port)
	}
	if refusal == nil {
		t.update(f.Owner, f.server, func(f *forward) { f.inherited = false })
	}
	t.troubles.set(f, refusal)
	return refusal
}

// errNotRenewed is all that is known of a port which the link has not offered, since it tells nothing of those.
func errNotRenewed(port int) *fault.Error {
	return fault.New(fault.NotConnected, "no server has been seen on port %d of your machine since that reconnected", port).
		WithHint("Start its server, and `navigate` to your app again.")
}

func errAway() *fault.Error {
	return fault.New(fault.NotConnected, "your machine's tunnel was down").WithHint("Try again.")
}
