package broker

import (
	"context"
	"time"

	"tabwire/broker/api"
	"tabwire/broker/internal/forward"
	"tabwire/tunnel"
)

// tunnelPatience is how long a page's request waits for its owner's tunnel to come back.
const tunnelPatience = 4 * time.Second

func (b *Broker) startForwards() (err error) {
	if b.forwards, err = forward.NewTable(forward.Config{Home: b.home, Hub: b.hub, Open: b.openToOwner, Log: b.log}); err == nil {
		b.cleanUps = append(b.cleanUps, b.forwards.Close)
	}
	return err
}

// openToOwner starts a stream to an owner's link, over its newest tunnel.
func (b *Broker) openToOwner(ctx context.Context, id string, open api.Open) (*tunnel.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, tunnelPatience)
	defer cancel()
	o := b.owner(id)
	var tunnels []*ownerTunnel
	if err := o.tunnelAdded.Await(ctx, func() bool { tunnels = o.openTunnels(); return len(tunnels) > 0 }); err != nil {
		return nil, err
	}
	conn, err := tunnels[len(tunnels)-1].Open()
	if err != nil {
		return nil, err
	}
	open.Version = tunnel.Version
	if err := conn.Send(tunnel.FrameOpen, open); err != nil {
		_ = conn.Close()
		return nil, err
	}
	return conn, nil
}
