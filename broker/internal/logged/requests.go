package logged

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"

	"tabwire/broker/api"
	"tabwire/broker/internal/page"
	"tabwire/broker/internal/redact"
	"tabwire/broker/internal/sources"
)

// The states of an api.RequestSummary.
const (
	StatePending   = "pending"
	StateOpen      = "open"
	StateDone      = "done"
	StateFailed    = "failed"
	StateAbandoned = "abandoned"
)

const (
	// maxBodyRunes holds a validation error or two.
	maxBodyRunes = 200
	// maxFailureBytes keeps a large error page from being fetched for its first line.
	maxFailureBytes = 1 << 20
)

// IDOf is a request's id, such as "r7".
func IDOf(seq int) string { return "r" + strconv.Itoa(seq) }

// ShownURL is a URL without its secrets.
func ShownURL(url string) string { return redact.Unless(false).URL(url) }

// StateOf says how far a request has come.
func StateOf(r page.LoggedRequest) string {
	switch {
	case r.Failure != "":
		return StateFailed
	case r.Done:
		return StateDone
	case r.Abandoned:
		return StateAbandoned
	case r.Status != 0:
		return StateOpen
	default:
		return StatePending
	}
}

// SummaryOf is a request's line in a list.
func SummaryOf(r page.LoggedRequest) api.RequestSummary {
	return api.RequestSummary{
		ID: IDOf(r.Seq), Method: r.Method, URL: ShownURL(r.URL), Type: r.Type, Status: r.Status, State: StateOf(r),
		Problem: r.Failure, Bytes: r.Size, MS: r.Duration.Milliseconds(), From: r.From,
	}
}

// IsText bears a body that was cut inside a character.
func IsText(body []byte) bool {
	for cut := range utf8.UTFMax {
		if whole := body[:max(len(body)-cut, 0)]; utf8.Valid(whole) && (len(whole) > 0 || cut == 0) {
			return bytes.IndexByte(body, 0) < 0
		}
	}
	return false
}

// ShownBody is a body without its secrets.
func ShownBody(redactor *redact.Redactor, mime string, body []byte) []byte {
	if redactor == nil || len(body) == 0 || (!IsText(body) && !strings.Contains(mime, "multipart/")) {
		return body
	}
	return []byte(redactor.Scrub(redactor.Body(strings.ToLower(mime), string(body))))
}

// Body returns a response's body, or of one that goes on as much as has arrived.
func Body(ctx context.Context, tab *page.Tab, request page.LoggedRequest) ([]byte, error) {
	if !request.Done {
		var reply struct{ BufferedData []byte }
		err := tab.Activity.StartBodySoFar(request).Wait(ctx, &reply)
		// Chrome refuses this for one that has ended meanwhile.
		if _, refused := errors.AsType[*page.ChromeError](err); !refused {
			return reply.BufferedData, err
		}
	}
	var body page.Body
	if err := tab.Activity.StartBody(request).Wait(ctx, &body); err != nil {
		return nil, err
	}
	return body.Bytes()
}

// Request describes one briefly: if it failed, with the start of its response and the code that made it.
func (l Console) Request(request page.LoggedRequest) api.CausedRequest {
	caused := api.CausedRequest{RequestSummary: SummaryOf(request)}
	if request.Withheld {
		caused.URL = l.c.ShownURL(request.URL)
	}
	caused.Path = caused.URL
	if here, err := url.Parse(l.c.Tab.URL()); err == nil && strings.HasPrefix(caused.URL, here.Scheme+"://"+here.Host+"/") {
		caused.Path = strings.TrimPrefix(caused.URL, here.Scheme+"://"+here.Host)
	}
	if !request.Failed() || request.Withheld || !request.IsFetch() {
		return caused
	}
	if request.Status != 0 && request.BodySize <= maxFailureBytes {
		if body, err := Body(l.c, l.c.Tab, request); err == nil && IsText(body) {
			redactor := redact.Unless(false)
			redactor.Learn(request)
			caused.Body = api.Clip(gist(request.MIME, string(ShownBody(redactor, request.MIME, body))), maxBodyRunes)
		}
	}
	if sources.IsDevelopment(request.Site) {
		if place := l.FirstOwn(request.Initiator); place != nil && place.File != "" && !place.InLibrary() {
			place.URL = ShownURL(place.URL)
			caused.Initiator = place
		}
	}
	return caused
}

// gist is a body on one line, and of an error page only its words.
func gist(mime, body string) string {
	var compact bytes.Buffer
	if json.Compact(&compact, []byte(body)) == nil {
		return api.OneLine(compact.String())
	}
	if !strings.Contains(mime, "html") {
		return api.OneLine(body)
	}
	var words []string
	for tokens, tag := html.NewTokenizer(strings.NewReader(body)), ""; tokens.Next() != html.ErrorToken; {
		token := tokens.Token()
		if token.Type != html.TextToken {
			tag = token.Data
		} else if text := api.OneLine(token.Data); text != "" && tag != "script" && tag != "style" && !slices.Contains(words, text) {
			words = append(words, text)
		}
	}
	return strings.Join(words, " ")
}
