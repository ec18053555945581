package client

import (
	"context"
	"encoding/json"

	"tabwire/broker/api"
	"tabwire/tunnel"
	"tabwire/tunnel/carrier"
)

// AttachDevcontainers has this home's broker attach every devcontainer of these engines, now and as each starts.
// It returns once each engine has answered or failed. Empty terms stay as they are.
func (c *Client) AttachDevcontainers(ctx context.Context, engines []carrier.Target, setup api.SetupChange, terms api.TokenTerms) (api.DevcontainersInfo, error) {
	encoded, err := json.Marshal(engines)
	if err != nil {
		return api.DevcontainersInfo{}, err
	}
	return c.requestDevcontainers(ctx, api.DevcontainersRequest{Engines: encoded, SetupChange: setup, TokenTerms: terms})
}

// DetachDevcontainers undoes AttachDevcontainers. The owners keep their tokens and grants.
func (c *Client) DetachDevcontainers(ctx context.Context) error {
	_, err := c.requestDevcontainers(ctx, api.DevcontainersRequest{Stop: true})
	return err
}

func (c *Client) requestDevcontainers(ctx context.Context, request api.DevcontainersRequest) (api.DevcontainersInfo, error) {
	conn, _, err := c.openTo(ctx, ownBroker, api.Open{Kind: api.StreamDevcontainers}, true)
	if err != nil {
		return api.DevcontainersInfo{}, err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	_ = conn.Send(tunnel.FrameMessage, request) // If this fails, so does the read.
	return nextFromBroker[api.DevcontainersInfo](ctx, conn)
}
