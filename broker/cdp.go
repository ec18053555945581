package broker

import (
	"context"

	"tabwire/auth"
	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/cdp"
	"tabwire/broker/internal/forward"
	"tabwire/broker/internal/session"
)

// serveCDP emulates a browser for one client, until either side ends.
func (b *Broker) serveCDP(s *stream) error {
	if b.gate == nil {
		return fault.New(fault.NoBrowser, "this broker has no browser")
	}
	if err := s.owner.cdpClients.take(1); err != nil {
		return err
	}
	defer s.owner.cdpClients.give(1)
	ctx, cancel := context.WithCancelCause(s.login.Valid)
	defer cancel(nil)
	defer context.AfterFunc(b.life, func() { cancel(fault.New(fault.NotConnected, "the broker stopped")) })()
	options := cdp.Options{Authority: b.gate, Target: s.open.Target, Log: b.log}
	if s.via != nil {
		options.Offer = func(ctx context.Context, port int) context.Context {
			return forward.WithOffer(ctx, api.Open{Offer: []int{port}})
		}
	}
	return b.gate.Serve(ctx, s.caller, s.open, func(c *session.Call) error { return cdp.Serve(c, s.Conn, options) })
}

// serveCDPURL is for agents on the browser's own machine. Any other's link answers for itself.
func (b *Broker) serveCDPURL(s *stream) error {
	if err := s.requireAdmin(); err != nil {
		return err
	}
	return b.endpoint.Serve(s.Conn, auth.LocalOwner)
}
