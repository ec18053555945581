package carrier

import (
	"bufio"
	"context"
	"net"
	"runtime"
	"sync"
	"time"

	"tabwire/auth/fault"
)

const (
	// dialTimeout bounds the wait for a broker's first byte.
	dialTimeout = 6 * time.Second
	// redialInterval starts a further attempt beside one that hangs. A slow link can
	// then take its time, while a network that has just come back is found quickly.
	redialInterval = 1500 * time.Millisecond
)

// DialTCP returns a connection on which the other side has begun to speak, as an SSH server does at once.
func DialTCP(ctx context.Context, address string) (net.Conn, error) {
	type outcome struct {
		conn net.Conn
		err  error
	}
	var attempts sync.WaitGroup
	defer attempts.Wait()
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	outcomes := make(chan outcome)
	redial := time.NewTicker(redialInterval)
	defer redial.Stop()
	for {
		attempts.Go(func() {
			conn, err := dialGreeted(ctx, address)
			if ctx.Err() == nil {
				select {
				case outcomes <- outcome{conn, err}:
					return
				case <-ctx.Done():
				}
			}
			if err == nil {
				_ = conn.Close()
			}
		})
		select {
		case first := <-outcomes:
			return first.conn, first.err
		case <-ctx.Done():
			return nil, fault.New(fault.NotConnected, "nothing answered within %v", dialTimeout)
		case <-redial.C:
		}
	}
}

func dialGreeted(ctx context.Context, address string) (net.Conn, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, explainRoute(runtime.GOOS, fault.New(fault.NotConnected, "%v", err))
	}
	stop := context.AfterFunc(ctx, func() { _ = conn.Close() })
	greeted := greetedConn{Conn: conn, reader: bufio.NewReader(conn)}
	if _, err := greeted.reader.Peek(1); !stop() || err != nil {
		_ = conn.Close()
		return nil, fault.New(fault.NotConnected, "the connection was closed before any greeting")
	}
	return greeted, nil
}

type greetedConn struct {
	net.Conn
	reader *bufio.Reader
}

func (c greetedConn) Read(p []byte) (int, error) { return c.reader.Read(p) }
