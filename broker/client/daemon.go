package client

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"time"

	"tabwire/auth"
	"tabwire/auth/fault"
	"tabwire/auth/home"
	"tabwire/broker/api"
	"tabwire/tunnel"
)

// OnDemandFlag tells a daemon that a client started it and waits for ReportStart.
const OnDemandFlag = "on-demand"

// startTimeout is above the time that a daemon itself waits for its predecessor.
const startTimeout = 35 * time.Second

// ReportStart tells the client that started this daemon how that went. Losing a race to another daemon counts as well.
func ReportStart(to io.Writer, err error) {
	outcome := api.Outcome{OK: true}
	if err != nil && !errors.Is(err, home.ErrRunning) {
		outcome = api.Failed(err)
	}
	_ = json.NewEncoder(to).Encode(outcome) // The client may have gone, and the daemon serves on.
}

// startDaemon returns once the daemon serves. h is the daemon's part of the home.
func (c *Client) startDaemon(ctx context.Context, h home.Home, daemon home.Daemon) error {
	cannot := func(err error) error {
		return fault.New(fault.NotConnected, "cannot start the %s: %v", daemon, err).WithHint("See %s.", h.Path(daemon.Log()))
	}
	executable, err := c.executable()
	if err != nil {
		return fault.From(err).Within("cannot start the %s", daemon)
	}
	log, err := h.OpenLog(daemon.Log())
	if err != nil {
		return err
	}
	defer log.Close()
	report, reporter, err := os.Pipe()
	if err != nil {
		return cannot(err)
	}
	defer report.Close()

	command := exec.CommandContext(context.WithoutCancel(ctx), executable, string(daemon), "--"+OnDemandFlag)
	command.Env = append(os.Environ(), home.EnvVar+"="+c.options.Home.Path())
	command.Dir, command.Stdout, command.Stderr, command.SysProcAttr = h.Path(), reporter, log, detached()
	err = command.Start()
	_ = reporter.Close()
	if err != nil {
		return cannot(err)
	}
	go func() { _ = command.Wait() }() // Reaps the daemon, should it end before this process does.

	answered := make(chan error, 1)
	go func() {
		var outcome api.Outcome
		if err := json.NewDecoder(report).Decode(&outcome); err != nil {
			answered <- cannot(errors.New("it ended at once"))
		} else if outcome.Error != nil {
			answered <- outcome.Error.Within("cannot start the %s", daemon)
		}
		close(answered)
	}()
	select {
	case err := <-answered:
		return err
	case <-time.After(startTimeout):
		return cannot(errors.New("it did not come up in time"))
	case <-ctx.Done():
		return fault.From(ctx.Err())
	}
}

// Stop ends one of the home's daemons, waits until it has gone, and reports whether it was running.
func (c *Client) Stop(ctx context.Context, daemon home.Daemon) (bool, error) {
	h, err := auth.HomeOf(c.options.Home, daemon)
	if err != nil {
		return false, err
	}
	probe, err := h.Dial(ctx, daemon.Socket())
	if errors.Is(err, os.ErrPermission) {
		_, err = c.dialDaemon(ctx, daemon, false)
		return false, err
	} else if err != nil {
		return false, nil
	}
	_ = probe.Close()
	to := destination{daemon: daemon}
	if daemon == home.Link {
		joined, err := auth.LoadJoined(h)
		if err != nil {
			return true, err
		}
		if len(joined.Brokers) > 0 {
			to = viaLink(joined.Brokers[0])
		}
	}
	conn, _, err := c.openTo(ctx, to, api.Open{Kind: api.StreamStop}, false)
	if err != nil {
		return true, err
	}
	_ = conn.Close()
	return true, h.AwaitExit(ctx, daemon)
}

// OpenLink starts a stream that the link itself serves, on behalf of a joined broker.
func (c *Client) OpenLink(ctx context.Context, remote auth.Remote, open api.Open) (*tunnel.Conn, error) {
	conn, _, err := c.openTo(ctx, viaLink(remote), open, true)
	return conn, err
}

// Forget removes a joined broker, and has a running link drop its tunnel.
func (c *Client) Forget(ctx context.Context, name string) error {
	var remote auth.Remote
	err := auth.UpdateJoined(ctx, c.options.Home, func(joined *auth.Joined) (err error) {
		remote, err = joined.Find(name)
		joined.Remove(name)
		return err
	})
	if err != nil {
		return err
	}
	// The link still knows the old token. If it is not running, there is nothing to tell.
	if conn, _, err := c.openTo(ctx, viaLink(remote), api.Open{Kind: api.StreamReload}, false); err == nil {
		_ = conn.Close()
	}
	return nil
}
