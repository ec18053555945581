package client

import (
	"context"
	"net"
	"slices"
	"strconv"
	"time"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/tunnel"
)

// lookupTimeout keeps a resolver that does not answer from using up a call's time.
const lookupTimeout = 5 * time.Second

// offerFor fills in what a call asks to show to the browser, and what it takes back.
// A port in a URL counts only if something listens on it here.
func offerFor(ctx context.Context, call *api.Decoded, open *api.Open) error {
	switch params := call.Params.(type) {
	case *api.ForwardParams:
		if params.Host != "" {
			open.OfferHost = net.JoinHostPort(params.Host, strconv.Itoa(params.Port))
			return lookUp(ctx, params.Host)
		}
		open.Offer = []int{params.Port}
	case *api.ForwardStopParams:
		if params.Host != "" {
			open.WithdrawHost = net.JoinHostPort(params.Host, strconv.Itoa(params.Port))
		} else {
			open.Withdraw = []int{params.Port}
		}
	case *api.SessionStartParams:
		open.Isolated = &api.Isolated{}
	case *api.OpenParams:
		open.Callback, _ = params.CallbackPort()
	}
	for _, url := range call.AllValues(api.KindURL) {
		if port, served := servedHere(ctx, url); served && !slices.Contains(open.Offer, port) {
			open.Offer = append(open.Offer, port)
		}
	}
	return nil
}

func lookUp(ctx context.Context, host string) error {
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	if _, err := net.DefaultResolver.LookupHost(ctx, host); err != nil {
		return fault.New(fault.NotFound, "this machine knows no host %.70q", host).WithHint("Check the name. A Compose service has one only while it runs.")
	}
	return nil
}

// servedHere reports whether a URL names a port that listens on this machine's loopback.
func servedHere(ctx context.Context, url string) (port int, served bool) {
	_, port, local := api.LoopbackDestination(url)
	return port, local && tunnel.Listens(ctx, port)
}
