package tunnel

import (
	"context"
	"errors"
	"net"
	"strconv"
	"strings"
	"syscall"
	"time"

	"tabwire/auth/fault"
)

// browserDialTimeout bounds a dial to a host that drops packets and never refuses.
const browserDialTimeout = 20 * time.Second

// DialForBrowser connects as a browser on this machine would. A failure's message starts with Chrome's name for it.
func DialForBrowser(ctx context.Context, host string, port int) (conn net.Conn, err error) {
	address := net.JoinHostPort(host, strconv.Itoa(port))
	if host == "localhost" || strings.HasSuffix(host, ".localhost") {
		conn, err = DialLoopback(ctx, port)
	} else {
		conn, err = (&net.Dialer{Timeout: browserDialTimeout}).DialContext(ctx, "tcp", address)
	}
	const windowsRefused = syscall.Errno(10061)
	_, isUnknown := errors.AsType[*net.DNSError](err)
	switch {
	case err == nil:
		return conn, nil
	case isUnknown:
		return nil, fault.New(fault.NavigationFailed, "net::ERR_NAME_NOT_RESOLVED: your machine knows no host %.70s", host)
	case errors.Is(err, syscall.ECONNREFUSED) || errors.Is(err, windowsRefused):
		return nil, fault.New(fault.NavigationFailed, "net::ERR_CONNECTION_REFUSED: nothing listens on %.80s, as your machine sees it", address)
	default:
		return nil, fault.New(fault.NavigationFailed, "net::ERR_ADDRESS_UNREACHABLE: your machine cannot reach %.80s", address)
	}
}
