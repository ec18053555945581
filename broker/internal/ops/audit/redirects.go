package audit

import (
	"context"
	"fmt"
	"net/url"
	"strings"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/api/sheet"
	"tabwire/broker/internal/fanout"
	"tabwire/broker/internal/page"
	"tabwire/broker/internal/redact"
)

const (
	// probeTabs work at once, each on at least urlsPerTab.
	probeTabs  = 4
	urlsPerTab = 10
)

func redirects(c *page.Call, p api.RedirectsParams) (result api.RedirectsResult, err error) {
	starts, err := startsOf(c, p)
	if err != nil {
		return result, err
	}
	tabs := make([]*page.Call, min(probeTabs, 1+len(starts)/urlsPerTab))
	for i := range tabs {
		var done func()
		if tabs[i], done, err = page.ScratchTab(c); err != nil {
			return result, err
		}
		defer done()
		if err := tabs[i].Tab.Attach(c); err != nil {
			return result, err
		}
		// The browser remembers permanent redirects, and the question is what the server says today.
		if err := tabs[i].Tab.Send(c, "Network.setCacheDisabled", page.Params{"cacheDisabled": true}, nil); err != nil {
			return result, err
		}
	}
	chains := make([]api.Chain, len(starts))
	fanout.Do(len(starts), len(tabs), func(worker, i int) {
		chains[i], _ = follow(c, starts[i].URL, func(address string) answer { return navigateHop(tabs[worker], address) })
	})
	if err := context.Cause(c); err != nil {
		return result, err
	}
	redactor := redact.Unless(false)
	for i, chain := range chains {
		chain.Expected = starts[i].Expected
		if chain.Problem == "" && chain.Expected != "" && !sameURL(chain.Expected, chain.Hops[len(chain.Hops)-1].URL) {
			chain.Problem = "it should end at " + redactor.URL(chain.Expected)
		}
		for j := range chain.Hops {
			chain.Hops[j].URL = redactor.URL(chain.Hops[j].URL)
		}
		if chain.Expected = redactor.URL(chain.Expected); chain.Problem != "" {
			result.Broken++
		}
		result.Chains = append(result.Chains, chain)
	}
	if p.File != "" || len(chains) > api.ShownChains {
		result.File, err = c.Files.Send(api.FileInfo{Path: p.File, Name: "redirects.csv", MIME: "text/csv"}, chainsAsCSV(result.Chains))
	}
	if err == nil && result.Broken > 0 {
		err = fault.New(fault.AssertionFailed, "%d of %s did not end well", result.Broken, api.Count(len(chains), "URL")).WithHint("Each chain says why.")
	}
	return result, err
}

func startsOf(c *page.Call, p api.RedirectsParams) (starts []sheet.Link, err error) {
	for _, given := range p.URL {
		address, err := api.CompleteURL(given)
		if err != nil {
			return nil, err
		}
		starts = append(starts, sheet.Link{URL: address})
	}
	if p.CSV != "" {
		content, err := c.Files.Read(p.CSV, sheet.MaxBytes)
		if err != nil {
			return nil, err
		}
		listed, err := sheet.Links(content)
		if err != nil {
			return nil, fault.From(err).Within("%s", p.CSV)
		}
		starts = append(starts, forwarded(c, listed)...)
	}
	if len(starts) == 0 || len(starts) > sheet.MaxRows {
		return nil, fault.New(fault.InvalidParams, "give 1 to %d URLs, not %d", sheet.MaxRows, len(starts)).WithHint("Name them, or give a `csv`.")
	}
	return starts, nil
}

// forwarded makes localhost in a list mean the agent's machine, as it does in a parameter.
func forwarded(c *page.Call, links []sheet.Link) []sheet.Link {
	origins := map[string]string{}
	move := func(address string) string {
		local, _, ok := api.LoopbackDestination(address)
		if !ok {
			return address
		}
		origin := strings.TrimSuffix(address, local.Opaque)
		if origins[origin] == "" {
			origins[origin], _ = c.Destination(origin) // Its chain reports a site that is closed.
		}
		return origins[origin] + local.Opaque
	}
	for i, link := range links {
		links[i] = sheet.Link{URL: move(link.URL), Expected: move(link.Expected)}
	}
	return links
}

func navigateHop(c *page.Call, address string) answer {
	return probe(c, "", func(ctx context.Context) answer {
		started, err := c.Tab.Navigate(ctx, address)
		if err != nil {
			c.Tab.Start("Page.stopLoading", nil)
		}
		return answer{failure: started.ErrorText}
	})
}

func sameURL(a, b string) bool {
	first, err := url.Parse(a)
	if err != nil {
		return a == b
	}
	second, err := url.Parse(b)
	return err == nil && spelledAsChrome(first) == spelledAsChrome(second)
}

func chainsAsCSV(chains []api.Chain) []byte {
	rows := [][]string{{"url", "final_url", "status", "redirects", "expected", "problem", "chain"}}
	for _, chain := range chains {
		last := chain.Hops[len(chain.Hops)-1]
		rows = append(rows, []string{
			chain.Hops[0].URL, last.URL, fmt.Sprint(last.Status), fmt.Sprint(len(chain.Hops) - 1), chain.Expected, chain.Problem, api.Chain{Hops: chain.Hops}.String(),
		})
	}
	return sheet.Write(rows)
}
