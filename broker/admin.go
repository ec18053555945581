package broker

import (
	"net"
	"slices"
	"time"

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
			return api.Done{Message: "the broker took the token"}, b.store.Rotate(c.Caller.Name, p.Hash, p.Finish)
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
	terms, err := termsOf(p.TokenTerms)
	if err != nil {
		return api.InviteResult{}, err
	}
	secret, expires, err := b.store.Invite(p.Owner, terms)
	if err != nil {
		return api.InviteResult{}, err
	}
	invite := auth.Invite{Address: p.Address, Fingerprint: b.hostKey.Fingerprint(), Secret: secret}
	return api.InviteResult{Invite: invite.Encode(), Owner: p.Owner, Address: p.Address, Expires: expires}, nil
}

func termsOf(p api.TokenTerms) (auth.Terms, error) {
	if p.Lifetime != 0 && p.Lifetime.Std() < time.Second {
		return auth.Terms{}, fault.New(fault.InvalidParams, "lifetime must be at least 1s; a bare number is milliseconds")
	}
	sites, err := auth.CleanPatterns(p.Site)
	if err != nil {
		return auth.Terms{}, err
	}
	terms := auth.Terms{Sites: sites, LifetimeSeconds: int64(p.Lifetime.Std().Seconds())}
	for _, scope := range p.Scope {
		if !slices.Contains(auth.AllScopes, auth.Scope(scope)) {
			return auth.Terms{}, fault.New(fault.InvalidParams, "there is no scope %.40q", scope).WithHint("The scopes are %v.", auth.AllScopes)
		}
		if !slices.Contains(terms.Scopes, auth.Scope(scope)) {
			terms.Scopes = append(terms.Scopes, auth.Scope(scope))
		}
	}
	return terms, nil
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
	result := api.OwnersResult{Devcontainers: b.attachments.describeWatch()}
	for _, stored := range b.store.Owners() {
		info := api.OwnerInfo{Name: stored.Name, Scopes: stored.Identity().Scopes, Sites: stored.Sites, Created: stored.Created}
		for _, token := range stored.Tokens {
			info.Expires = token.Expires
		}
		if stored.Name == auth.LocalOwner {
			info.From = []string{fromThisMachine}
		}
		for _, t := range b.owner(stored.ID).openTunnels() {
			info.From = append(info.From, t.from)
		}
		info.From = slices.Compact(info.From)
		info.Attachment = b.attachments.describe(stored.Name)
		info.Connected = len(info.From) > 0
		result.Owners = append(result.Owners, info)
	}
	return result
}

// Revoke removes an owner, which ends its tunnels, calls and sessions.
func (b *Broker) Revoke(name string) error {
	revoked, err := b.revokeAttached(name)
	if revoked.ID == "" {
		return err
	}
	b.log.Info("revoked", "owner", name)
	b.owner(revoked.ID).results.clear()
	b.engine.EndOwner(revoked.ID)
	b.forwards.EndOwner(revoked.ID)
	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.owners, revoked.ID)
	return err
}
