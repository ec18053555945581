package server

import (
	"context"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/cdp"
	"tabwire/broker/internal/forward"
	"tabwire/broker/internal/session"
)

// serveCDP emulates a browser for one client, until either side ends.
func (s *Server) serveCDP(stream *Stream) error {
	if s.Runner == nil {
		return fault.New(fault.NoBrowser, "this broker has no browser")
	}
	if err := stream.owner.cdpClients.take(1); err != nil {
		return err
	}
	defer stream.owner.cdpClients.give(1)
	ctx, cancel := context.WithCancelCause(stream.login.Valid)
	defer cancel(nil)
	defer context.AfterFunc(s.life, func() { cancel(fault.New(fault.NotConnected, "the broker stopped")) })()
	if stream.Open.Isolated != nil {
		return s.Runner.Serve(ctx, stream.caller, stream.Open, func(c *session.Call) error { return s.Isolated.Serve(c, stream.Conn, stream.Open, s.Runner) })
	}
	options := cdp.Options{Authority: s.Runner, Target: stream.Open.Target, Log: s.Log}
	if stream.via != nil {
		options.Offer = func(ctx context.Context, port int) context.Context {
			return forward.WithOffer(ctx, api.Open{Offer: []int{port}})
		}
	}
	return s.Runner.Serve(ctx, stream.caller, stream.Open, func(c *session.Call) error { return cdp.Serve(c, stream.Conn, options) })
}
