package service

import (
	"context"
	"log/slog"
	"time"

	"tabwire/auth"
	"tabwire/auth/home"
	"tabwire/broker"
	"tabwire/broker/client"
)

const (
	// watchInterval is how soon a failed broker is noticed, and maxRetryGap how rarely one that will not start is tried.
	watchInterval = time.Second
	maxRetryGap   = time.Minute
	stopTimeout   = 15 * time.Second
)

// Watch starts the broker, and again whenever it has failed, until ctx ends; then it stops it.
// A broker that ended in good order stays down until a command starts one, so `tabwire stop` and upgrades work as ever.
func Watch(ctx context.Context, h home.Home, log *slog.Logger) error {
	c, err := client.New(client.Options{Home: h, Broker: auth.LocalOwner})
	if err != nil {
		return err
	}
	leaveConsole()
	for wanted, gap := true, watchInterval; ctx.Err() == nil; {
		if wanted = wanted || hasFailed(ctx, h); wanted {
			if _, err := c.Reach(ctx); err == nil {
				log.Info("the broker is up")
				wanted, gap = false, watchInterval
			} else if ctx.Err() == nil {
				log.Warn("cannot start the broker", "reason", err)
				gap = min(2*gap, maxRetryGap)
			}
		}
		select {
		case <-ctx.Done():
		case <-time.After(gap):
		}
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopTimeout)
	defer cancel()
	_, err = c.Stop(ctx, home.Broker)
	return err
}

// hasFailed reports whether a broker has gone and left its description behind.
func hasFailed(ctx context.Context, h home.Home) bool {
	if _, err := broker.ReadRunning(h); err != nil {
		return false
	}
	lock, err := h.Claim(ctx, home.Broker)
	if err != nil {
		return false
	}
	defer lock.Unlock()
	_, err = broker.ReadRunning(h)
	return err == nil
}
