package network

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"tabwire/auth"
	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/logged"
	"tabwire/broker/internal/page"
)

func fetch(c *page.Call, p api.FetchParams) (api.FetchResult, error) {
	address, err := addressOf(c, p.URL)
	if err != nil {
		return api.FetchResult{}, err
	}
	request := page.Request{URL: address, Method: strings.ToUpper(p.Method), Headers: p.Headers}
	switch {
	case p.BodyFile != "" && p.Body != "":
		return api.FetchResult{}, fault.New(fault.InvalidParams, "give `body` or `body_file`, not both").WithHint("Leave one out.")
	case p.BodyFile != "":
		if request.Body, err = c.Files.Read(p.BodyFile, page.MaxFetchBytes); err != nil {
			return api.FetchResult{}, err
		}
	case p.Body != "":
		request.Body = []byte(p.Body)
	}
	if request.Body != nil {
		request.Method = cmp.Or(request.Method, http.MethodPost)
		if !slices.ContainsFunc(p.Headers, func(header api.Pair) bool { return strings.EqualFold(header.Key, "Content-Type") }) {
			request.Headers = append(request.Headers, api.Pair{Key: "Content-Type", Value: typeOf(p.BodyFile, request.Body)})
		}
	}
	if !slices.Contains([]string{"", http.MethodGet, http.MethodHead, http.MethodOptions}, request.Method) {
		if err := c.RequireScope(auth.ScopeAct); err != nil {
			return api.FetchResult{}, err
		}
	}
	main, err := page.Main(c)
	if err != nil {
		return api.FetchResult{}, err
	}
	response, err := main.Fetch(request)
	if err != nil {
		return api.FetchResult{}, err
	}
	result := api.FetchResult{Status: response.Status, URL: logged.ShownURL(response.URL), Headers: apiHeaders(response.Headers)}
	result.Body, err = deliverBody(c, response.Body, response.Headers.Get("Content-Type"), p.File)
	return result, err
}

func addressOf(c *page.Call, given string) (string, error) {
	if !api.Fetch.ReadsAsRelative(given) {
		return api.CompleteURL(given)
	}
	given = strings.TrimSpace(given)
	base, err := url.Parse(c.Tab.URL())
	if err != nil || base.Host == "" {
		return "", fault.New(fault.InvalidParams, "%q is relative, and the tab shows no web page", api.ShortURL(given)).WithHint("Give a whole URL, or `navigate` first.")
	}
	// On an intranet, a host's name has no dot.
	if first, _, _ := strings.Cut(given, "/"); strings.EqualFold(first, base.Hostname()) {
		return c.Destination("http://" + given)
	}
	whole, err := base.Parse(given)
	if err != nil {
		return "", fault.New(fault.InvalidParams, "%q is not a URL", api.ShortURL(given)).WithHint("Write a lone %% as %%25.")
	}
	if whole.Host == base.Host {
		return whole.String(), nil
	}
	return c.Destination(whole.String())
}
