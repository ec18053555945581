package link

import (
	"fmt"
	"net"
	"testing"

	"tabwire/auth"
	"tabwire/auth/fault"
	"tabwire/auth/home"
	"tabwire/broker/api"
	"tabwire/tunnel"
)

// listen starts a server that hangs up at once, so that no splice lingers.
func listen(t *testing.T) (port int) {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	go home.Accept(listener, func(conn net.Conn) { _ = conn.Close() })
	return listener.Addr().(*net.TCPAddr).Port
}

// ask opens a stream as our broker, and returns the code of the link's refusal, if any.
func ask(t *testing.T, ports *offeredPorts, open api.Open) fault.Code {
	t.Helper()
	p := &peer{link: &Link{ports: ports}, remote: auth.Remote{Fingerprint: ourBroker}, life: t.Context()}
	near, far := net.Pipe()
	p.link.streams.Go(func() { p.serveBroker(tunnel.NewConn(far)) })
	defer p.link.streams.Wait()
	stream := tunnel.NewConn(near)
	defer stream.Close()
	if err := stream.Send(tunnel.FrameOpen, open); err != nil {
		t.Fatal(err)
	}
	answer := tunnel.FrameReady
	if open.Kind == api.StreamOffer {
		answer = tunnel.FrameMessage
	}
	if err := stream.Receive(answer, &struct{}{}); err != nil {
		return fault.From(err).Code
	}
	return ""
}

func TestABrokerReachesOnlyWhatItWasOffered(t *testing.T) {
	offered, asHost, anothers, private := listen(t), listen(t), listen(t), listen(t)
	ports := load(t, home.At(t.TempDir()))
	update(t, ports, ourBroker, api.Open{Offer: []int{offered}, OfferHost: fmt.Sprint("127.0.0.1:", asHost)})
	update(t, ports, otherBroker, api.Open{Offer: []int{anothers}})
	for _, row := range []struct {
		name string
		open api.Open
		want fault.Code
	}{
		{"an offered port", api.Open{Kind: api.StreamDial, Port: offered}, ""},
		{"an offered host", api.Open{Kind: api.StreamDial, Host: "127.0.0.1", Port: asHost}, ""},
		{"another port", api.Open{Kind: api.StreamDial, Port: private}, fault.AccessDenied},
		{"another broker's port", api.Open{Kind: api.StreamDial, Port: anothers}, fault.AccessDenied},
		{"another port of an offered host", api.Open{Kind: api.StreamDial, Host: "127.0.0.1", Port: private}, fault.AccessDenied},
		{"an offered port on a host", api.Open{Kind: api.StreamDial, Host: "127.0.0.1", Port: offered}, fault.AccessDenied},
		{"a port that the broker offers itself", api.Open{Kind: api.StreamDial, Port: private, Offer: []int{private}, Callback: private}, fault.AccessDenied},
		{"a watch on another port", api.Open{Kind: api.StreamWatch, Port: private}, fault.AccessDenied},
		{"a stream of an unknown kind", api.Open{Kind: "shell", Port: offered}, fault.Unsupported},
	} {
		if got := ask(t, ports, row.open); got != row.want {
			t.Errorf("%s: got %q, want %q", row.name, got, row.want)
		}
	}
}

func TestABrokerGainsAPortOnlyForAPageThatThisSideShows(t *testing.T) {
	shown, anothers, called := listen(t), listen(t), listen(t)
	for _, row := range []struct {
		name, page string
		want       fault.Code
	}{
		{"a page of an offered port", fmt.Sprint(":", shown), ""},
		{"a page of an offered host", "db.test:80", ""},
		{"no page", "", fault.AccessDenied},
		{"a page of another broker's port", fmt.Sprint(":", anothers), fault.AccessDenied},
		{"a page of another host", fmt.Sprint("other.test:", shown), fault.AccessDenied},
	} {
		ports := load(t, home.At(t.TempDir()))
		update(t, ports, ourBroker, api.Open{Offer: []int{shown}, OfferHost: "db.test:80"})
		update(t, ports, otherBroker, api.Open{Offer: []int{anothers}})
		got := ask(t, ports, api.Open{Kind: api.StreamOffer, Port: called, Page: row.page})
		if gained := ports.mayDial(ourBroker, called); got != row.want || gained != (row.want == "") {
			t.Errorf("%s: got %q, want %q; the port is offered: %t", row.name, got, row.want, gained)
		}
	}
}
