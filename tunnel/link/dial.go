package link

import (
	"context"
	"net"
	"strconv"
	"time"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/tunnel"
)

// hostDialTimeout bounds a dial to another host, which may drop packets and never refuse.
const hostDialTimeout = 10 * time.Second

// serveBroker answers a stream that the broker opened.
func (p *peer) serveBroker(stream *tunnel.Conn) {
	defer stream.Close()
	var open api.Open
	err := stream.ReceiveWithin(tunnel.HandshakeTimeout, tunnel.FrameOpen, &open)
	switch {
	case err != nil:
	case open.Kind == api.StreamDial:
		err = p.splice(stream, open)
	case open.Kind == api.StreamOffer:
		err = p.offer(stream, open)
	case open.Kind == api.StreamProxy:
		err = p.holdProxy(stream)
	case open.Kind == api.StreamWatch:
		err = p.watch(stream, open.Port)
	default:
		err = fault.New(fault.Unsupported, "the link takes no stream of kind %.40q from a broker", open.Kind)
	}
	if err != nil {
		stream.Refuse(err)
	}
}

func (p *peer) splice(stream *tunnel.Conn, open api.Open) error {
	dial := p.dial
	if open.Isolated != nil {
		dial = p.dialForIsolated
	}
	server, err := dial(open.Host, open.Port)
	if err != nil {
		return err
	}
	defer server.Close()
	if err := stream.Send(tunnel.FrameReady, api.Ready{}); err != nil {
		return err
	}
	tunnel.Splice(stream, server)
	return nil
}

func (p *peer) dial(host string, port int) (net.Conn, error) {
	if host == "" {
		if !p.link.ports.mayDial(p.remote.Fingerprint, port) {
			return nil, errNotOffered(strconv.Itoa(port))
		}
		server, err := tunnel.DialLoopback(p.life, port)
		if err != nil {
			return nil, fault.New(fault.NotConnected, "nothing listens on port %d of your machine", port).WithHint("Start its server.")
		}
		return server, nil
	}
	address := net.JoinHostPort(host, strconv.Itoa(port))
	if !p.link.ports.hasHost(p.remote.Fingerprint, address) {
		return nil, errNotOffered(address)
	}
	server, err := (&net.Dialer{Timeout: hostDialTimeout}).DialContext(p.life, "tcp", address)
	if err != nil {
		return nil, fault.New(fault.NotConnected, "your machine cannot reach %s: %w", address, err).WithHint("Start its server.")
	}
	return server, nil
}

func errNotOffered(what string) error {
	return fault.New(fault.AccessDenied, "nobody on your machine asked to forward %.70s", what).WithHint("Run `tabwire forward %.70s`.", what)
}

// offer adds a port that listens here and that a page calls. It does so only while this side shows that page's server,
// so a broker gets nothing from a machine whose agents are not showing it one.
func (p *peer) offer(stream *tunnel.Conn, open api.Open) error {
	broker := p.remote.Fingerprint
	if !p.link.ports.mayDial(broker, open.Port) && !p.shows(open.Page) {
		return errNotOffered(strconv.Itoa(open.Port))
	}
	offer := api.PortOffer{Listening: tunnel.Listens(p.life, open.Port)}
	if offer.Listening && open.Page != "" {
		if err := p.link.ports.update(broker, api.Open{Offer: []int{open.Port}}); err != nil {
			return err
		}
	}
	offer.Near = listeningAmong(open.Port+1, open.Port+api.NearPorts)
	return stream.Send(tunnel.FrameMessage, offer)
}

func (p *peer) shows(server string) bool {
	host, text, _ := net.SplitHostPort(server)
	port, _ := strconv.Atoi(text)
	if host != "" {
		return p.link.ports.hasHost(p.remote.Fingerprint, server)
	}
	return p.link.ports.hasPort(p.remote.Fingerprint, port) && tunnel.Listens(p.life, port)
}

// watch tells the broker when a new connection comes to a port. That shows whether a port of the browser's machine leads here.
func (p *peer) watch(stream *tunnel.Conn, port int) error {
	if !p.link.ports.mayDial(p.remote.Fingerprint, port) {
		return errNotOffered(strconv.Itoa(port))
	}
	arrival, err := watchConnections(port)
	if err != nil {
		return fault.New(fault.Unsupported, "this system does not list its connections: %w", err)
	}
	if err := stream.Send(tunnel.FrameReady, api.Ready{}); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(p.life, tunnel.StallTimeout)
	defer cancel()
	p.link.streams.Go(func() {
		_, _, _ = stream.Peek() // The broker closes the stream when it has waited long enough.
		cancel()
	})
	if err := arrival(ctx); err != nil {
		return err
	}
	return stream.Send(tunnel.FrameMessage, api.Outcome{OK: true})
}
