package home

import (
	"context"
	"errors"
	"time"

	"tabwire/auth/fault"
)

// claimTimeout covers a daemon that is still starting, or still closing its browser.
const claimTimeout = 30 * time.Second

// Daemon names one of a home's daemons. Its lock, socket and log are named after it.
type Daemon string

// The daemons.
const (
	Broker Daemon = "broker"
	Link   Daemon = "link"
)

// ErrRunning says that the daemon already serves this home.
var ErrRunning = errors.New("already running")

// Socket is the name of the daemon's socket.
func (d Daemon) Socket() string { return string(d) + ".sock" }

// Log is the name of the log that the daemon keeps when it was started on demand.
func (d Daemon) Log() string { return string(d) + ".log" }

func (d Daemon) lock() string { return string(d) + ".lock" }

// Claim makes this process the home's daemon. If another holds the lock, Claim waits
// until that one serves, and returns ErrRunning, or until it has gone.
func (h Home) Claim(ctx context.Context, daemon Daemon) (*Lock, error) {
	ctx, cancel := context.WithTimeout(ctx, claimTimeout)
	defer cancel()
	ticker := time.NewTicker(lockPoll)
	defer ticker.Stop()
	for {
		if lock, err := h.TryLock(daemon.lock()); !errors.Is(err, ErrLocked) {
			return lock, err
		}
		if conn, err := h.Dial(ctx, daemon.Socket()); err == nil {
			_ = conn.Close()
			return nil, fault.New(fault.AddressInUse, "a %s is %w for %s", daemon, ErrRunning, h.dir).
				WithHint("Use that one, or end it with `tabwire stop`.")
		}
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return nil, h.stuck(daemon)
		}
	}
}

// AwaitExit returns once no process is the home's daemon, or a new one has taken over.
func (h Home) AwaitExit(ctx context.Context, daemon Daemon) error {
	lock, err := h.Claim(ctx, daemon)
	if err == nil {
		lock.Unlock()
	} else if !errors.Is(err, ErrRunning) {
		return err
	}
	return nil
}

func (h Home) stuck(daemon Daemon) error {
	return fault.New(fault.NotConnected, "a %s holds %s and does not answer", daemon, h.Path(daemon.lock())).
		WithHint("End that tabwire process, then try again.")
}

// acceptRetry is the pause after a failed accept, as when descriptors have run out.
const acceptRetry = 50 * time.Millisecond
