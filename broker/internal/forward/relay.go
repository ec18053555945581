package forward

import (
	"net"

	"tabwire/auth/fault"
)

// listenForBrowser is listenLoopback that also sees to it that the browser's own localhost leads there.
// Under WSL a program of Windows may hold the port, and the owner's pages would then reach that program.
func (t *Table) listenForBrowser(port int) ([]net.Listener, error) {
	listeners, err := listenLoopback(t.life, port)
	if err != nil || t.config.AwaitRelay == nil {
		return listeners, err
	}
	port = listeners[0].Addr().(*net.TCPAddr).Port
	if err = t.config.AwaitRelay(t.life, port); err == nil {
		return listeners, nil
	}
	closeAll(listeners)
	if fault.Is(err, fault.AddressInUse) {
		return nil, errHeld(port)
	}
	return nil, err
}
