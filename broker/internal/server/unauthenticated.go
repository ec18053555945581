package server

import (
	"io"
	"slices"
	"sync"
	"time"
)

// unauthenticated is the TCP connections that have proved nothing yet.
type unauthenticated struct {
	mu       sync.Mutex
	waiting  []*connection
	failures map[string]int
	since    time.Time
}

type connection struct {
	address string
	conn    io.Closer
}

// add makes room if it must, and returns the function that takes the connection off the list.
func (u *unauthenticated) add(address string, conn io.Closer) (leave func()) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if len(u.waiting) >= MaxHandshakes {
		counts := map[string]int{}
		for _, v := range u.waiting {
			counts[v.address]++
		}
		oldestOfBusiest := slices.MaxFunc(u.waiting, func(a, b *connection) int { return counts[a.address] - counts[b.address] })
		_ = oldestOfBusiest.conn.Close()
		u.remove(oldestOfBusiest)
	}
	entered := &connection{address: address, conn: conn}
	u.waiting = append(u.waiting, entered)
	return func() {
		u.mu.Lock()
		defer u.mu.Unlock()
		u.remove(entered)
	}
}

func (u *unauthenticated) remove(v *connection) {
	u.waiting = slices.DeleteFunc(u.waiting, func(other *connection) bool { return other == v })
}

// failed counts a failed login, and reports whether its address has had too many.
func (u *unauthenticated) failed(address string) bool {
	u.mu.Lock()
	defer u.mu.Unlock()
	if time.Since(u.since) > failedLoginWindow {
		u.failures, u.since = map[string]int{}, time.Now()
	}
	if u.failures[address] == 0 && len(u.failures) >= maxFailingAddresses {
		return true
	}
	u.failures[address]++
	return u.failures[address] > MaxFailedLogins
}
