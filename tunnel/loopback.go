package tunnel

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"syscall"
	"time"
)

// loopbackTimeout bounds a dial to a server whose backlog is full.
const loopbackTimeout = 3 * time.Second

// DialLoopback connects to a port of this machine. A dev server may listen on either family alone, so it tries both.
func DialLoopback(ctx context.Context, port int) (net.Conn, error) {
	dialer := net.Dialer{Timeout: loopbackTimeout}
	conn, err := dialer.DialContext(ctx, "tcp4", net.JoinHostPort("127.0.0.1", strconv.Itoa(port)))
	if err != nil {
		if conn, err := dialer.DialContext(ctx, "tcp6", net.JoinHostPort("::1", strconv.Itoa(port))); err == nil {
			return conn, nil
		}
	}
	return conn, err
}

// Listens reports whether a server takes connections on a port of this machine's loopback.
func Listens(ctx context.Context, port int) bool {
	conn, err := DialLoopback(ctx, port)
	if err == nil {
		_ = conn.Close()
	}
	return err == nil
}

// LoopbackID is equal for two processes whose localhost is the same. An address cannot tell that:
// Docker Desktop's containers and an `ssh -L` both arrive looking local.
func LoopbackID() string {
	// Whatever cannot be read is left out.
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	namespace, _ := os.Readlink("/proc/self/ns/net")
	facts := string(boot) + namespace
	if len(boot) == 0 || namespace == "" {
		facts, _ = os.Hostname()
		interfaces, _ := net.Interfaces()
		for _, each := range interfaces {
			facts += each.HardwareAddr.String()
		}
	}
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(facts)))
}

// IsAddressInUse reports whether listening failed because the port is taken.
func IsAddressInUse(err error) bool {
	const windowsAddressInUse = syscall.Errno(10048)
	return errors.Is(err, syscall.EADDRINUSE) || errors.Is(err, windowsAddressInUse)
}
