package network

import (
	"cmp"
	"context"
	"fmt"

	"tabwire/broker/api"
	"tabwire/broker/internal/har"
	"tabwire/broker/internal/page"
)

func addReplay(c *page.Call, p api.ReplayHARParams) (api.Rule, error) {
	url, err := urlPattern(p.Match)
	if err = cmp.Or(err, checkDelay(p.Delay), checkMayAnswer(c)); err != nil {
		return api.Rule{}, err
	}
	content, err := c.Files.Read(p.File, har.MaxBytes)
	if err != nil {
		return api.Rule{}, err
	}
	replay, err := har.Load(content)
	if err != nil {
		return api.Rule{}, err
	}
	action := "replay " + api.Count(replay.Answers, "response")
	if replay.Bodiless > 0 {
		action += fmt.Sprintf(" (%d more have no body in the file)", replay.Bodiless)
	}
	r := newRule(c, cmp.Or(p.Match, "*"), action)
	r.replayBytes = int64(replay.Bytes)
	paused := func(ctx context.Context, request *page.PausedRequest) bool {
		if !url.MatchString(request.Request.URL) || !r.mayAnswer(request) {
			return false
		}
		if asked := preflightOf(request); asked != "" && replay.Has(asked, request.Request.URL) {
			return allowPreflight(ctx, request)
		}
		answer := replay.Find(request.Request.Method, request.Request.URL, request.PostData())
		switch {
		case answer == nil && p.Missing == "block":
			request.Fail("BlockedByClient")
		case answer == nil || (p.Delay != 0 && page.Pause(ctx, p.Delay.Std()) != nil):
			return false
		case r.claim(0) && answer.Status == 0:
			request.Fail("Failed")
		default:
			fulfill(ctx, request, cmp.Or(p.Status, answer.Status), withCORS(request, answer.Headers), answer.Body)
		}
		return true
	}
	return r.install(c, page.Interceptor{Patterns: []page.Pattern{{URL: url.wildcard}}, Fresh: true, Paused: paused})
}
