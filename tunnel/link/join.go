package link

import (
	"context"

	"tabwire/auth"
	"tabwire/auth/fault"
	"tabwire/auth/home"
	"tabwire/broker/api"
	"tabwire/tunnel"
	"tabwire/tunnel/carrier"
)

// Join trades an invite for a token, stores it, and makes that broker the home's default.
// With no name, the broker is called what it calls itself.
func Join(ctx context.Context, h home.Home, invite auth.Invite, name string) (auth.Remote, error) {
	if name != "" {
		if err := auth.CheckName(name); err != nil {
			return auth.Remote{}, err
		}
	}
	// A home that cannot keep the token must not cost the invite.
	if err := auth.SettleJoining(ctx, h); err != nil {
		return auth.Remote{}, err
	}
	if err := auth.UpdateJoined(ctx, h, func(*auth.Joined) error { return nil }); err != nil {
		return auth.Remote{}, err
	}
	welcome, err := redeem(ctx, invite)
	if fault.Is(err, fault.NotConnected) {
		return auth.Remote{}, fault.From(err).Within("cannot reach the broker at %s", invite.Address).
			WithHint("Check that it runs. If this machine knows it by another address, add --address HOST:PORT; " +
				"if it has no route there, run `tabwire attach` on the browser's machine instead.")
	} else if err != nil {
		return auth.Remote{}, err
	}
	remote := auth.Remote{Name: name, Address: invite.Address, Fingerprint: invite.Fingerprint, Owner: welcome.Owner, Token: welcome.Token}
	err = auth.UpdateJoined(ctx, h, func(joined *auth.Joined) error {
		remote = joined.Put(remote, welcome.Name)
		joined.Default = remote.Name
		return nil
	})
	return remote, err
}

func redeem(ctx context.Context, invite auth.Invite) (api.Welcome, error) {
	var welcome api.Welcome
	conn, err := carrier.DialTCP(ctx, invite.Address)
	if err != nil {
		return welcome, err
	}
	session, err := handshake(invite.Fingerprint, tunnel.KindInvite, invite.Secret).Connect(ctx, conn, &welcome)
	if err != nil {
		return welcome, err
	}
	session.Close()
	return welcome, nil
}
