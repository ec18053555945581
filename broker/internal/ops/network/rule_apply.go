package network

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"tabwire/broker/api"
	"tabwire/broker/internal/page"
)

const (
	// rewriteTimeout is how long a body that is to be rewritten may take to end.
	rewriteTimeout = 30 * time.Second
	// maxClaimed bounds the requests whose response a rule waits for. One that is cancelled never has one.
	maxClaimed = 4096
)

// change is the rule that `rules add` makes.
type change struct {
	*rule
	api.RuleParams
	url, find pattern
	stubs     bool
	body      []byte

	claimedMu sync.Mutex
	claimed   map[string]bool
}

func (ch *change) rewrites(side string) bool { return ch.Find != "" && ch.In == side }

func (ch *change) editsResponse() bool {
	return ch.rewrites("response") || (len(ch.ResponseHeaders) > 0 && !ch.stubs && !ch.Block && ch.Redirect == "")
}

// answers reports whether the agent decides any of what the page gets.
func (ch *change) answers() bool { return ch.stubs || ch.Redirect != "" || ch.editsResponse() }

// reachesServer reports whether the rule changes what a server gets, or reads what it sends.
func (ch *change) reachesServer() bool {
	return ch.Find != "" || ch.editsResponse() || len(ch.RequestHeaders) > 0
}

func (ch *change) apply(ctx context.Context, request *page.PausedRequest) bool {
	if request.Stage() == page.StageResponse {
		return ch.swapClaim(request.RequestID, false) && ch.editResponse(ctx, request)
	}
	address := request.Request.URL
	asked := preflightOf(request)
	if !ch.url.MatchString(address) || (ch.Method != "" && !strings.EqualFold(ch.Method, cmp.Or(asked, request.Request.Method))) ||
		(ch.reachesServer() && ch.call.Permit(address) != nil) {
		return false
	}
	if asked != "" {
		usedUp := ch.Times > 0 && ch.describe().Hits >= ch.Times
		return (ch.stubs || ch.Redirect != "") && !usedUp && ch.mayAnswer(request) && allowPreflight(ctx, request)
	}
	destination, ok := ch.destination(address)
	if !ok || !typeMatches(ch.Type, request.ResourceType) || (ch.answers() && !ch.mayAnswer(request)) || !ch.claim(ch.Times) {
		return false
	}
	if ch.Delay != 0 && page.Pause(ctx, ch.Delay.Std()) != nil {
		return false
	}
	switch {
	case ch.Block:
		request.Fail("BlockedByClient")
	case ch.Redirect != "":
		ch.answer(ctx, request, http.StatusTemporaryRedirect, page.Headers{{Name: "Location", Value: destination}})
	case ch.stubs:
		path, _, _ := strings.Cut(address, "?")
		name := cmp.Or(ch.BodyFile, path[strings.LastIndexByte(path, '/'):])
		ch.answer(ctx, request, cmp.Or(ch.Status, http.StatusOK), page.Headers{{Name: "Content-Type", Value: typeOf(name, ch.body)}})
	default:
		ch.editRequest(request)
		return false
	}
	return true
}

// destination is where a redirect leads. ok is false if the request must be left alone.
func (ch *change) destination(address string) (destination string, ok bool) {
	if ch.Redirect == "" {
		return "", true
	}
	destination = ch.Redirect
	if ch.url.hasGroups {
		destination = string(ch.url.ExpandString(nil, ch.Redirect, address, ch.url.FindStringSubmatchIndex(address)))
	}
	if err := ch.call.Permit(destination); err != nil {
		ch.note(err)
		return "", false
	}
	// The destination may match the pattern too.
	return destination, destination != address && destination+"/" != address
}

func (ch *change) answer(ctx context.Context, request *page.PausedRequest, status int, headers page.Headers) {
	headers = withCORS(request, headers).With("Cache-Control", "no-store")
	for _, header := range ch.ResponseHeaders {
		// An owner may answer for any server, but not leave anything in the name of one that is forbidden.
		if !changesStorage(header.Key) || ch.call.Permit(request.Request.URL) == nil {
			headers = headers.With(header.Key, header.Value)
		}
	}
	fulfill(ctx, request, status, headers, ch.body)
}

// fulfill has nobody to tell of a refusal, which comes when the page has given the request up.
func fulfill(ctx context.Context, request *page.PausedRequest, status int, headers page.Headers, body []byte) {
	_ = request.Fulfill(ctx, status, headers, body)
}

func (ch *change) editRequest(request *page.PausedRequest) {
	for _, header := range ch.RequestHeaders {
		request.SetHeader(header.Key, header.Value)
	}
	if body := request.PostData(); ch.rewrites("request") && ch.find.Match(body) {
		request.SetPostData(ch.replaced(body))
	}
	if ch.editsResponse() {
		ch.swapClaim(request.RequestID, true)
	}
}

func (ch *change) swapClaim(id string, claimed bool) (was bool) {
	ch.claimedMu.Lock()
	defer ch.claimedMu.Unlock()
	was = ch.claimed[id]
	delete(ch.claimed, id)
	if claimed {
		if len(ch.claimed) == maxClaimed {
			clear(ch.claimed)
		}
		ch.claimed[id] = true
	}
	return was
}

func (ch *change) replaced(body []byte) []byte {
	if ch.find.hasGroups {
		return ch.find.ReplaceAll(body, []byte(ch.Replace))
	}
	return ch.find.ReplaceAllLiteral(body, []byte(ch.Replace))
}

func (ch *change) editResponse(ctx context.Context, request *page.PausedRequest) (taken bool) {
	if request.ResponseStatusCode == 0 {
		return false
	}
	for _, header := range ch.ResponseHeaders {
		request.SetHeader(header.Key, header.Value)
	}
	headers := request.ResponseHeaders
	if !ch.rewrites("response") || request.ResponseStatusCode/100 == 3 {
		return false
	}
	length, _ := strconv.Atoi(headers.Get("Content-Length"))
	if length > maxBodyBytes || strings.HasPrefix(headers.Get("Content-Type"), "text/event-stream") {
		ch.note(fmt.Errorf("a stream, or a body over %d MiB, cannot be rewritten", maxBodyBytes>>20))
		return false
	}
	reading, cancel := context.WithTimeout(ctx, rewriteTimeout)
	defer cancel()
	body, err := request.Body(reading)
	if err != nil {
		// Once Chrome has begun to read it for us, the page can no longer have it.
		request.Fail("Failed")
		if ctx.Err() == nil {
			ch.note(errors.New("a body that was to be rewritten did not end, or was too long, so its request failed"))
		}
		return true
	}
	fulfill(ctx, request, request.ResponseStatusCode, headers.With("Content-Length", "").With("Content-Encoding", ""), ch.replaced(body))
	return true
}

func requestHeader(request *page.PausedRequest, name string) string {
	return page.HeadersOf(request.Request.Headers).Get(name)
}

// preflightOf returns the method that a CORS preflight asks about, or "" for another request.
func preflightOf(request *page.PausedRequest) string {
	if request.Request.Method != http.MethodOptions {
		return ""
	}
	return requestHeader(request, "Access-Control-Request-Method")
}

func withCORS(request *page.PausedRequest, headers page.Headers) page.Headers {
	if origin := requestHeader(request, "Origin"); origin != "" {
		return headers.With("Access-Control-Allow-Origin", origin).With("Access-Control-Allow-Credentials", "true")
	}
	return headers
}

func allowPreflight(ctx context.Context, request *page.PausedRequest) (taken bool) {
	// Chrome must not remember the answer, or it would hold for the real server once the rule is gone.
	headers := withCORS(request, nil).With("Access-Control-Max-Age", "0").With("Access-Control-Allow-Methods", preflightOf(request)).
		With("Access-Control-Allow-Headers", requestHeader(request, "Access-Control-Request-Headers"))
	fulfill(ctx, request, http.StatusNoContent, headers, nil)
	return true
}
