package link

import (
	"net"
	"sync"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/tunnel"
)

// proxying is whether the link dials anywhere for a broker. It does so only while that runs an isolated
// browser which a client of this machine has asked for.
type proxying struct {
	mu sync.Mutex
	// leaves counts the streams that asked for such a browser and are still open, and browsers those that run.
	leaves, browsers int
}

// allow lets the broker start an isolated browser until done.
func (p *proxying) allow() (done func()) { return p.count(&p.leaves) }

func (p *proxying) count(counter *int) (done func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	*counter++
	return func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		*counter--
	}
}

func (p *proxying) isPositive(counter *int) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return *counter > 0
}

func errNoIsolated() error {
	return fault.New(fault.AccessDenied, "nobody on your machine asked for an isolated browser").WithHint("Run `tabwire session start --isolated`.")
}

// holdProxy lasts as long as one isolated browser.
func (p *peer) holdProxy(stream *tunnel.Conn) error {
	if !p.proxying.isPositive(&p.proxying.leaves) {
		return errNoIsolated()
	}
	defer p.proxying.count(&p.proxying.browsers)()
	if err := stream.Send(tunnel.FrameReady, api.Ready{}); err != nil {
		return err
	}
	_, _, _ = stream.Peek() // The broker closes the stream with the browser.
	return nil
}

func (p *peer) dialForIsolated(host string, port int) (net.Conn, error) {
	if !p.proxying.isPositive(&p.proxying.browsers) {
		return nil, errNoIsolated()
	}
	return tunnel.DialForBrowser(p.life, host, port)
}
