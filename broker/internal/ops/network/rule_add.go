package network

import (
	"cmp"
	"encoding/json"
	"fmt"
	"mime"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"

	"tabwire/auth"
	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/page"
)

const (
	// maxBodyBytes bounds a mock's body, and a body that is rewritten.
	maxBodyBytes = 8 << 20
	maxDelay     = 10 * time.Minute
)

func addRule(c *page.Call, p api.RuleParams) (api.Rule, error) {
	change, err := newChange(c, p)
	if err != nil {
		return api.Rule{}, err
	}
	if change.answers() {
		if err := checkMayAnswer(c); err != nil {
			return api.Rule{}, err
		}
	}
	change.rule = newRule(c, p.Match, change.action())
	patterns := []page.Pattern{{URL: change.url.wildcard}}
	if change.editsResponse() {
		patterns = append(patterns, page.Pattern{URL: change.url.wildcard, Stage: page.StageResponse})
	}
	return change.install(c, page.Interceptor{Patterns: patterns, Fresh: true, Paused: change.apply})
}

func invalidRule(format string, args ...any) error {
	return fault.New(fault.InvalidParams, format, args...).WithHint("See `help rules add`.")
}

func newChange(c *page.Call, p api.RuleParams) (*change, error) {
	ch := &change{RuleParams: p, stubs: p.Status != 0 || p.Body != nil || p.BodyFile != "", claimed: map[string]bool{}}
	endings := slices.DeleteFunc([]bool{p.Block, p.Redirect != "", ch.stubs, p.Find != ""}, func(given bool) bool { return !given })
	switch {
	case p.Match == "":
		return nil, invalidRule("`match` is empty; * matches every request")
	case len(endings) > 1 || (p.Body != nil && p.BodyFile != ""):
		return nil, invalidRule("a rule does one of `block`, `redirect`, `find`, and answering with `status` and one body")
	case p.Replace != "" && p.Find == "":
		return nil, invalidRule("`replace` needs `find`")
	case ch.action() == "":
		return nil, invalidRule("the rule does nothing: give it a `body`, `status`, `block`, `redirect`, `delay`, headers or `find`")
	}
	if err := cmp.Or(checkDelay(p.Delay), page.CheckHeaders(slices.Concat(p.RequestHeaders, p.ResponseHeaders))); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(p.ResponseHeaders, func(header api.Pair) bool { return changesStorage(header.Key) }) {
		if err := c.RequireScope(auth.ScopeStorage); err != nil {
			return nil, err
		}
	}
	var err error
	if ch.url, err = urlPattern(p.Match); err != nil {
		return nil, err
	}
	if ch.find, err = textPattern(p.Find); err != nil {
		return nil, err
	}
	switch {
	case p.Redirect != "":
		ch.Redirect, err = api.CompleteURL(p.Redirect)
	case p.BodyFile != "":
		ch.body, err = c.Files.Read(p.BodyFile, maxBodyBytes)
	case p.Body != nil:
		ch.body = []byte(*p.Body)
	}
	return ch, err
}

func changesStorage(header string) bool {
	return strings.EqualFold(header, "Set-Cookie") || strings.EqualFold(header, "Clear-Site-Data")
}

func checkDelay(delay api.Duration) error {
	if delay.Std() > maxDelay {
		return invalidRule("`delay` is over %v", maxDelay)
	}
	return nil
}

// action describes the rule, without the values that it holds.
func (ch *change) action() string {
	var parts []string
	add := func(when bool, format string, args ...any) {
		if when {
			parts = append(parts, fmt.Sprintf(format, args...))
		}
	}
	add(ch.Delay != 0, "delay %v", ch.Delay.Std())
	add(ch.Block, "block")
	add(ch.Redirect != "", "redirect to %s", api.ShortURL(ch.Redirect))
	add(ch.stubs, "answer %d with %s", cmp.Or(ch.Status, http.StatusOK), api.ByteSize(int64(len(ch.body))))
	add(len(ch.RequestHeaders) > 0, "change request headers")
	add(len(ch.ResponseHeaders) > 0 && !ch.stubs, "change response headers")
	add(ch.Find != "", "rewrite the %s", ch.In)
	add(ch.Times > 0 && len(parts) > 0, "at most %s", api.Count(ch.Times, "time"))
	return strings.Join(parts, ", ")
}

// typeOf guesses a body's content type from a name, or else from the body.
func typeOf(name string, body []byte) string {
	if known := mime.TypeByExtension(path.Ext(name)); known != "" {
		return known
	}
	if json.Valid(body) {
		return "application/json"
	}
	return http.DetectContentType(body)
}
