package bridge

import (
	"context"
	"net"
	"net/http"
	"slices"
	"sync"
)

// maxUnauthenticated is how many connections may have proved nothing at once. One more ends the oldest,
// so idle connections cannot keep out an extension, whose handshake takes milliseconds.
const maxUnauthenticated = 64

// unauthenticated is the connections that have not finished the handshake.
type unauthenticated struct {
	mu    sync.Mutex
	conns []net.Conn
}

type connKey struct{}

// enter is the server's ConnContext.
func (u *unauthenticated) enter(ctx context.Context, conn net.Conn) context.Context {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.conns = append(u.conns, conn); len(u.conns) > maxUnauthenticated {
		_ = u.conns[0].Close()
		u.conns = slices.Delete(u.conns, 0, 1)
	}
	return context.WithValue(ctx, connKey{}, conn)
}

// watch is the server's ConnState.
func (u *unauthenticated) watch(conn net.Conn, state http.ConnState) {
	if state == http.StateClosed {
		u.leave(conn)
	}
}

func (u *unauthenticated) leave(conn any) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.conns = slices.DeleteFunc(u.conns, func(other net.Conn) bool { return other == conn })
}
