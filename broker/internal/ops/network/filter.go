package network

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/logged"
	"tabwire/broker/internal/page"
)

// pattern is a `match` or a `find`.
type pattern struct {
	*regexp.Regexp
	// hasGroups says that the caller wrote the expression, so $1 means something.
	hasGroups bool
	// wildcard is what Chrome is to pause. It may match more.
	wildcard string
}

func textPattern(text string) (pattern, error) {
	source, isRegex := strings.CutPrefix(text, "regex=")
	found := pattern{hasGroups: isRegex, wildcard: "*"}
	if !isRegex {
		source, found.wildcard = regexp.QuoteMeta(text), "*"+page.QuoteWildcard(text)+"*"
	}
	var err error
	if found.Regexp, err = regexp.Compile(source); err != nil {
		return found, fault.New(fault.InvalidParams, "%s", api.ShortURL(err.Error())).WithHint("Patterns after regex= are RE2, which has no lookaround.")
	}
	return found, nil
}

func urlPattern(text string) (pattern, error) {
	if strings.HasPrefix(text, "regex=") || !strings.Contains(text, "*") {
		return textPattern(text)
	}
	var quoted, wildcards []string
	for part := range strings.SplitSeq(text, "*") {
		quoted, wildcards = append(quoted, regexp.QuoteMeta(part)), append(wildcards, page.QuoteWildcard(part))
	}
	start := "^(?:[a-z]+://)?"
	if text[0] == '/' {
		start += "[^/]*"
	}
	found, err := textPattern("regex=" + start + strings.Join(quoted, ".*") + `(?:\?.*)?$`)
	found.hasGroups, found.wildcard = false, "*"+strings.Join(wildcards, "*")+"*"
	return found, err
}

// typeMatches takes Chrome's name for a kind of request. Scripts ask for data in two ways, and few care which.
func typeMatches(wanted []string, kind string) bool {
	kind = strings.ToLower(kind)
	return len(wanted) == 0 || slices.Contains(wanted, kind) || (kind == "xhr" && slices.Contains(wanted, "fetch"))
}

// filterOf accepts the requests that match and that the caller may see.
func filterOf(f api.RequestFilter) (func(page.LoggedRequest) bool, error) {
	url, err := urlPattern(f.Match)
	if err != nil {
		return nil, err
	}
	status, err := statusFilter(strings.ToLower(f.Status))
	if err != nil {
		return nil, err
	}
	return func(r page.LoggedRequest) bool {
		// What was redacted must not be found by guessing at it.
		return status(r) && typeMatches(f.Type, r.Type) && (f.Method == "" || strings.EqualFold(f.Method, r.Method)) &&
			!r.Withheld && (f.Match == "" || url.MatchString(logged.ShownURL(r.URL)))
	}, nil
}

func statusFilter(wanted string) (func(page.LoggedRequest) bool, error) {
	switch wanted {
	case "":
		return func(page.LoggedRequest) bool { return true }, nil
	case logged.StateFailed:
		return page.LoggedRequest.Failed, nil
	case logged.StatePending:
		return func(r page.LoggedRequest) bool { return !r.Done && !r.Abandoned }, nil
	}
	digits := strings.TrimRight(wanted, "x")
	if _, err := strconv.ParseUint(digits, 10, 16); err != nil || len(wanted) != len("200") {
		return nil, fault.New(fault.InvalidParams, "%q is not a status", api.ShortURL(wanted)).WithHint("Give one such as 404, 5xx, failed or pending.")
	}
	return func(r page.LoggedRequest) bool { return strings.HasPrefix(strconv.Itoa(r.Status), digits) }, nil
}
