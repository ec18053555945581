package network

import (
	"context"
	"errors"
	"slices"
	"sync"

	"tabwire/broker/api"
	"tabwire/broker/internal/page"
)

func addAuth(c *page.Call, p api.HTTPAuthParams) (api.Rule, error) {
	address, err := api.CompleteURL(p.URL)
	if err != nil {
		return api.Rule{}, err
	}
	origin := api.OriginOf(address)
	if origin == "" || p.User == "" {
		return api.Rule{}, invalidRule("authentication needs an http or https origin, and a user")
	}
	r := newRule(c, origin, "authenticate")
	var mu sync.Mutex
	var tried []string
	challenged := func(_ context.Context, request *page.PausedRequest) bool {
		// A proxy on the way must not get what was meant for the server.
		if request.Challenge.Source == "Proxy" || api.OriginOf(request.Challenge.Origin) != origin {
			return false
		}
		mu.Lock()
		defer mu.Unlock()
		if slices.Contains(tried, request.RequestID) {
			r.note(errors.New("the server refused the credentials"))
			request.Authenticate("", "")
			return true
		}
		tried = append(tried[max(len(tried)+1-maxClaimed, 0):], request.RequestID)
		r.claim(0)
		request.Authenticate(p.User, p.Password)
		return true
	}
	return r.install(c, page.Interceptor{Patterns: []page.Pattern{{URL: page.QuoteWildcard(origin) + "/*"}}, Challenged: challenged})
}
