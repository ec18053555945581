package broker

import (
	"net"

	"tabwire/broker/internal/server"
	"tabwire/broker/trace"
	"tabwire/tunnel/link/endpoint"

	"tabwire/auth"
	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/session"
)

// handlers lists the operations that need the daemon itself.
func (b *Broker) handlers() []session.Handler {
	return []session.Handler{
		session.Handle(api.Invite, func(_ *session.Call, p api.InviteParams) (api.InviteResult, error) { return b.Invite(p) }),
		session.Handle(api.Owners, func(*session.Call, api.None) (api.OwnersResult, error) { return b.Owners(), nil }),
		session.Handle(api.PairByCode, func(*session.Call, api.None) (api.PairResult, error) {
			if b.launched != nil {
				return api.PairResult{}, fault.New(fault.Unsupported, "a broker that launched its browser pairs with no other").WithHint("Use `tabwire setup`.")
			}
			code, expires := b.hub.NewPairingCode()
			return api.PairResult{Code: code, Expires: expires}, nil
		}),
		session.Handle(api.Rotate, func(c *session.Call, p api.RotateParams) (api.Done, error) {
			return api.Done{Message: "the broker took the token"}, b.server.Store.Rotate(c.Caller.Name, p.Hash, p.Finish)
		}),
		session.Handle(api.Detach, func(_ *session.Call, p api.OwnerParams) (api.Done, error) {
			return api.Done{Message: "detached " + p.Owner}, b.Detach(p.Owner)
		}),
		session.Handle(api.Revoke, func(_ *session.Call, p api.OwnerParams) (api.Done, error) {
			return api.Done{Message: "revoked " + p.Owner}, b.Revoke(p.Owner)
		}),
	}
}

// Invite makes a one-time invite.
func (b *Broker) Invite(p api.InviteParams) (api.InviteResult, error) {
	if b.running.SSH == Off {
		return api.InviteResult{}, fault.New(fault.Unsupported, "this broker opens no port for links").
			WithHint("Use `tabwire attach`, or run `tabwire setup --ssh %s`.", DefaultSSHAddr)
	}
	if p.Address == "" {
		p.Address = reachable(b.running.SSH)
	}
	if err := auth.CheckAddress(p.Address); err != nil {
		return api.InviteResult{}, err
	}
	terms, err := server.TermsOf(p.TokenTerms)
	if err != nil {
		return api.InviteResult{}, err
	}
	secret, expires, err := b.server.Store.Invite(p.Owner, terms)
	if err != nil {
		return api.InviteResult{}, err
	}
	invite := auth.Invite{Address: p.Address, Fingerprint: b.server.HostKey.Fingerprint(), Secret: secret}
	return api.InviteResult{Invite: invite.Encode(), Owner: p.Owner, Address: p.Address, Expires: expires}, nil
}

// reachable turns an address that stands for every interface into one that can be dialled.
func reachable(address string) string {
	host, port, _ := net.SplitHostPort(address)
	if host != "" && !net.ParseIP(host).IsUnspecified() {
		return address
	}
	addresses, _ := net.InterfaceAddrs() // With none, loopback will do.
	for _, candidate := range addresses {
		if network, ok := candidate.(*net.IPNet); ok && network.IP.To4() != nil && network.IP.IsGlobalUnicast() {
			return net.JoinHostPort(network.IP.String(), port)
		}
	}
	return net.JoinHostPort("127.0.0.1", port)
}

// Owners lists the owners, and how each is connected.
func (b *Broker) Owners() api.OwnersResult {
	result := api.OwnersResult{Devcontainers: b.attachments.DescribeWatch()}
	for _, stored := range b.server.Store.Owners() {
		info := api.OwnerInfo{Name: stored.Name, Scopes: stored.Identity().Scopes, Sites: stored.Sites, Created: stored.Created}
		for _, token := range stored.Tokens {
			info.Expires = token.Expires
		}
		info.From, info.Attachment = b.from(stored), b.attachments.Describe(stored.Name)
		info.Connected = len(info.From) > 0
		result.Owners = append(result.Owners, info)
	}
	return result
}

// Detach ends an owner's attachment and forwards. The owner keeps its token.
func (b *Broker) Detach(name string) error { return b.attachments.Detach(name) }

// Revoke removes an owner, which ends its tunnels, calls and sessions.
func (b *Broker) Revoke(name string) error {
	if err := b.attachments.Revoke(name); err != nil || b.secrets == nil {
		return err
	}
	return b.secrets.RemoveOwner(name)
}

// from lists where an owner is connected from.
func (b *Broker) from(owner auth.Owner) []string {
	if owner.Name == auth.LocalOwner {
		return []string{server.FromThisMachine}
	}
	return b.server.From(owner.ID)
}

// managingStreams lists the kinds of stream that only the person may open.
func (b *Broker) managingStreams() map[api.StreamKind]func(*server.Stream) error {
	// It is for agents on the browser's own machine. Any other's link answers for itself.
	cdp := endpoint.New(b.life, b.home, trace.Create)
	b.cleanUps = append(b.cleanUps, cdp.Close)
	return map[api.StreamKind]func(*server.Stream) error{
		api.StreamCDPURL:        func(s *server.Stream) error { return cdp.Serve(s.Conn, auth.LocalOwner) },
		api.StreamAttach:        b.attachments.ServeAttach,
		api.StreamCarrier:       b.attachments.ServeCarrier,
		api.StreamDevcontainers: b.attachments.ServeDevcontainers,
	}
}
