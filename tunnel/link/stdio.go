package link

import (
	"context"
	"io"

	"tabwire/auth"
	"tabwire/auth/fault"
	"tabwire/auth/home"
	"tabwire/broker/api"
	"tabwire/broker/client"
	"tabwire/tunnel"
	"tabwire/tunnel/carrier"
)

// ServeStdio is the far end of `tabwire attach`. It takes the broker's introduction, hands its
// stdio to the home's link as a carrier, and returns when either ends. The link lives on.
func ServeStdio(ctx context.Context, c *client.Client, stdio io.ReadWriteCloser) error {
	if _, err := io.WriteString(stdio, carrier.Started); err != nil {
		return err
	}
	broker := tunnel.NewConn(tunnel.AsConn(stdio))
	link, err := meet(ctx, c, broker)
	if err != nil {
		_ = broker.Send(tunnel.FrameError, fault.From(err))
		return err
	}
	defer link.Close()
	if err := broker.Send(tunnel.FrameReady, api.Ready{}); err != nil {
		return err
	}
	// A read of stdin cannot be interrupted, so that direction is left to end with the process.
	go func() {
		_, _ = io.Copy(link, broker)
		_ = link.CloseWrite()
	}()
	_, _ = io.Copy(broker, link)
	return nil
}

func meet(ctx context.Context, c *client.Client, broker *tunnel.Conn) (*tunnel.Conn, error) {
	var introduction api.Introduction
	if err := broker.Receive(tunnel.FrameMessage, &introduction); err != nil {
		return nil, err
	}
	if err := tunnel.CheckVersion("the broker", introduction.Version); err != nil {
		return nil, err
	}
	if err := auth.SettleAttached(ctx, c.Home(), introduction.Fingerprint, introduction.Owner); err != nil {
		return nil, err
	}
	remote, err := keepToken(ctx, c.Home(), broker, introduction)
	if err != nil {
		return nil, err
	}
	open := api.Open{Kind: api.StreamCarrier, Carrier: introduction.Carrier}
	link, err := c.OpenLink(ctx, remote, open)
	if fault.Is(err, fault.VersionMismatch) {
		// The link still runs the binary that this one replaced.
		if _, err := c.Stop(ctx, home.Link); err != nil {
			return nil, err
		}
		return c.OpenLink(ctx, remote, open)
	}
	return link, err
}

// keepToken tells the broker which token this home holds, and stores the one that it is to use.
func keepToken(ctx context.Context, h home.Home, broker *tunnel.Conn, introduction api.Introduction) (auth.Remote, error) {
	joined, err := auth.LoadJoined(h)
	if err != nil {
		return auth.Remote{}, err
	}
	held, known := joined.WithKey(introduction.Fingerprint)
	var holding api.Holding
	if known {
		holding.TokenHash = auth.Hash(held.Token)
	}
	if err := broker.Send(tunnel.FrameMessage, holding); err != nil {
		return held, err
	}
	var admission api.Admission
	if err := broker.Receive(tunnel.FrameMessage, &admission); err != nil {
		return held, err
	}
	remote := auth.Remote{Name: held.Name, Fingerprint: introduction.Fingerprint, Owner: introduction.Owner, Token: held.Token}
	if admission.Token != "" {
		remote.Token = admission.Token
	}
	if remote == held && !introduction.Requested {
		return held, nil
	}
	err = auth.UpdateJoined(ctx, h, func(joined *auth.Joined) error {
		remote = joined.Put(remote, introduction.Name)
		// Attaching again in the background must not take agents away from the browser that they use.
		if introduction.Requested || len(joined.Brokers) == 1 {
			joined.Default = remote.Name
		}
		return nil
	})
	return remote, err
}
