package audit

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"tabwire/broker/api"
	"tabwire/broker/internal/page"
)

const (
	// maxHops is where Chrome gives up too.
	maxHops    = 20
	hopTimeout = 10 * time.Second
	// maxVisits lets a chain come back once, as it does after setting a cookie.
	maxVisits = 2
)

// answer is how a server answered one request. With neither a status nor a failure, nothing was heard.
type answer struct {
	status            int
	location, failure string
}

// probe has the tab make a request, and ends it at its response's headers: no body is read and no redirect followed.
func probe(c *page.Call, address string, request func(context.Context) answer) answer {
	ctx, cancel := context.WithTimeout(c, hopTimeout)
	defer cancel()
	heard := make(chan answer, 1)
	// Chrome may spell the URL otherwise, so a tab that is only for probing pauses everything.
	pattern := page.Pattern{URL: page.QuoteWildcard(address), Stage: page.StageResponse}
	if address == "" {
		pattern = page.Pattern{Type: "Document", Stage: page.StageResponse}
	}
	stop, err := c.Tab.Intercept(ctx, page.Interceptor{
		Rank: page.RankPolicy, Patterns: []page.Pattern{pattern},
		Paused: func(_ context.Context, paused *page.PausedRequest) bool {
			got := answer{status: paused.ResponseStatusCode, failure: paused.ResponseErrorReason}
			if got.status/100 == 3 {
				got.location = paused.ResponseHeaders.Get("location")
			}
			select {
			case heard <- got:
			default:
			}
			paused.Fail("Aborted")
			return true
		},
	})
	if err != nil {
		return answer{failure: err.Error()}
	}
	defer stop()
	unheard := request(ctx)
	select {
	case got := <-heard:
		return got
	default:
		return unheard
	}
}

// follow walks a chain. unchecked says that its problem is no proof that it is broken.
func follow(c *page.Call, address string, ask func(address string) answer) (chain api.Chain, unchecked bool) {
	visits := map[string]int{}
	for {
		address, _, _ = strings.Cut(address, "#")
		chain.Hops = append(chain.Hops, api.Hop{URL: c.ShownURL(address)})
		err := c.Permit(address)
		if visits[address]++; err != nil || api.OriginOf(address) == "" {
			chain.Problem = "not followed: the site is closed to this owner"
			return chain, true
		} else if visits[address] > maxVisits || len(chain.Hops) > maxHops {
			chain.Problem = "the redirects never end"
			return chain, false
		}
		got := ask(address)
		chain.Hops[len(chain.Hops)-1].Status = got.status
		switch {
		case got.status == 0 && got.failure == "":
			chain.Problem = "no answer"
			return chain, true
		case got.status == 0:
			chain.Problem = "no response: " + got.failure
			return chain, false
		case got.status >= http.StatusBadRequest:
			chain.Problem = cmp.Or(http.StatusText(got.status), "an error status")
			// Sites answer so to what they take for a robot, or a stranger.
			const robotRefusal = 999
			return chain, got.status == http.StatusUnauthorized || got.status == http.StatusForbidden || got.status == http.StatusTooManyRequests || got.status == robotRefusal
		case got.location == "":
			return chain, false
		}
		from, err := url.Parse(address)
		if err == nil {
			from, err = from.Parse(strings.ReplaceAll(got.location, `\`, "/"))
		}
		if err != nil {
			chain.Problem = "it redirects to what is no URL"
			return chain, true
		}
		address = spelledAsChrome(from)
	}
}

func spelledAsChrome(address *url.URL) string {
	origin := api.OriginOf(address.String())
	if origin == "" {
		return address.String()
	}
	const unsafe = ` "'<>`
	var spelled strings.Builder
	for _, b := range []byte(address.RequestURI()) {
		if b > '~' || (strings.IndexByte(unsafe, b) >= 0 && strings.Contains(spelled.String(), "?")) {
			fmt.Fprintf(&spelled, "%%%02X", b)
		} else {
			spelled.WriteByte(b)
		}
	}
	return origin + spelled.String()
}
