package broker

import (
	"io"
	"net"
	"testing"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/tunnel"
)

// offering is a link, with the broker's side of its tunnel played by hand.
type offering struct {
	*rig
	t     *testing.T
	owner string
	tell  func(api.Open)
}

func newOffering(t *testing.T) offering {
	r := newRig(t)
	box := r.join("box")
	wantServed(t, box.Client, "box")
	owner, _ := r.server.Store.Owner("box")
	return offering{r, t, owner.ID, func(open api.Open) {
		open.Kind = api.StreamPing
		conn, _, err := box.Open(t.Context(), open)
		if err != nil {
			t.Fatal(err)
		}
		_ = conn.Close()
	}}
}

// greeter listens on a loopback address, and says hello to each connection.
func greeter(t *testing.T, host string) (port int, listener net.Listener) {
	listener = must(net.Listen("tcp", host+":0"))
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_, _ = io.WriteString(conn, "hello")
			_ = conn.Close()
		}
	}()
	return listener.Addr().(*net.TCPAddr).Port, listener
}

func (o offering) dial(host string, port int) error {
	conn := must(o.server.OpenToOwner(o.t.Context(), o.owner, api.Open{Kind: api.StreamDial, Host: host, Port: port}))
	defer conn.Close()
	if err := conn.Receive(tunnel.FrameReady, nil); err != nil {
		return err
	}
	if greeting, _ := io.ReadAll(conn); string(greeting) != "hello" {
		o.t.Fatalf("the server said %q", greeting)
	}
	return nil
}

func (o offering) wantDials(host string, port int) {
	o.t.Helper()
	if err := o.dial(host, port); err != nil {
		o.t.Fatal(err)
	}
}

func (o offering) askFor(port int, page string) (offer api.PortOffer, err error) {
	conn := must(o.server.OpenToOwner(o.t.Context(), o.owner, api.Open{Kind: api.StreamOffer, Port: port, Page: page}))
	defer conn.Close()
	err = conn.Receive(tunnel.FrameMessage, &offer)
	return offer, err
}

func TestTheLinkDialsOnlyOfferedPorts(t *testing.T) {
	o := newOffering(t)
	port, _ := greeter(t, "127.0.0.1")
	wantFault(t, o.dial("", port), fault.AccessDenied)
	o.tell(api.Open{Offer: []int{port}})
	o.wantDials("", port)
	wantFault(t, o.dial("127.0.0.1", port), fault.AccessDenied)
	o.tell(api.Open{Withdraw: []int{port}})
	wantFault(t, o.dial("", port), fault.AccessDenied)

	otherPort, other := greeter(t, "127.0.0.2")
	wantFault(t, o.dial("127.0.0.2", otherPort), fault.AccessDenied)
	o.tell(api.Open{OfferHost: other.Addr().String()})
	o.wantDials("127.0.0.2", otherPort)
	o.tell(api.Open{WithdrawHost: other.Addr().String()})
	wantFault(t, o.dial("127.0.0.2", otherPort), fault.AccessDenied)
}

func TestTheLinkOffersAPortOnlyForAPageThatItShows(t *testing.T) {
	o := newOffering(t)
	appPort, app := greeter(t, "127.0.0.1")
	apiPort, _ := greeter(t, "127.0.0.1")
	laterPort, _ := greeter(t, "127.0.0.1")
	_, page, _ := net.SplitHostPort(app.Addr().String())
	refused := func(port int) {
		t.Helper()
		_, err := o.askFor(port, ":"+page)
		wantFault(t, err, fault.AccessDenied)
		wantFault(t, o.dial("", port), fault.AccessDenied)
	}
	refused(apiPort)

	// A login's callback is dialled, and is no dev server.
	o.tell(api.Open{Callback: appPort})
	o.wantDials("", appPort)
	refused(apiPort)

	o.tell(api.Open{Offer: []int{appPort}})
	if offer, err := o.askFor(apiPort, ":"+page); err != nil || !offer.Listening {
		t.Fatal(offer, err)
	}
	o.wantDials("", apiPort)

	_ = app.Close()
	refused(laterPort)
}
