package page

import (
	"cmp"
	"context"
	"encoding/base64"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"tabwire/auth/fault"
	"tabwire/bridge"
	"tabwire/broker/api"
)

// MaxFetchBytes bounds each body of a Fetch. In base64 it still fits one message of the extension.
const MaxFetchBytes = 24 << 20

// Request is what a frame is to fetch.
type Request struct {
	URL     string    `json:"url"`
	Method  string    `json:"method"`
	Headers api.Pairs `json:"headers"`
	Body    []byte    `json:"body"`
	// Unlogged marks what tabwire fetches for itself. It stays out of the tab's record, and only its own origin gets cookies.
	Unlogged bool `json:"-"`
}

// Response is a fetched response, after any redirects.
type Response struct {
	Status  int
	URL     string
	Headers bridge.Headers
	Body    []byte
}

// Fetch makes a request as the frame's page would. A redirect to a forbidden URL is never followed.
func (f *Frame) Fetch(request Request) (Response, error) {
	c := f.call
	if strings.HasPrefix(request.URL, "data:") {
		return readDataURL(request.URL)
	}
	if err := c.Permit(request.URL); err != nil {
		return Response{}, err
	}
	request.Method = cmp.Or(request.Method, http.MethodGet)
	credentials := "include"
	if request.Unlogged {
		defer c.Tab.Activity.LeaveOut(request.URL)()
		credentials = "same-origin"
	}
	var mu sync.Mutex
	var refusal error
	stop, err := c.Tab.raw.Intercept(c, bridge.Interceptor{
		Rank: bridge.RankPolicy, Patterns: []bridge.Pattern{{Type: "XHR"}, {Type: "Fetch"}},
		Paused: func(_ context.Context, paused *bridge.PausedRequest) bool {
			if paused.RedirectedRequestID == "" || paused.FrameID != f.Slot.ID() {
				return false
			}
			err := c.Permit(paused.Request.URL)
			if err != nil {
				mu.Lock()
				refusal = fault.From(err).Within("the request was redirected to %s", c.ShownURL(paused.Request.URL))
				mu.Unlock()
				paused.Fail("BlockedByClient")
			}
			return err != nil
		},
	})
	if err != nil {
		return Response{}, err
	}
	defer stop()

	var response Response
	err = f.Call("network/fetch.js", "request", &response, struct {
		Request
		Credentials string `json:"credentials"`
		MaxBytes    int    `json:"maxBytes"`
		Millis      int64  `json:"millis"`
	}{request, credentials, MaxFetchBytes, MillisLeft(c)})
	if err != nil {
		mu.Lock()
		defer mu.Unlock()
		return Response{}, cmp.Or(refusal, err)
	}
	// A service worker follows redirects unseen.
	if err := c.Permit(cmp.Or(response.URL, request.URL)); err != nil {
		return Response{}, err
	}
	return response, nil
}

// MillisLeft is how long the library may wait for something, and still answer before the call's deadline.
func MillisLeft(c *Call) int64 {
	deadline, _ := c.Deadline()
	return max(time.Until(deadline)-replyMargin, 0).Milliseconds()
}

func readDataURL(address string) (Response, error) {
	kind, data, _ := strings.Cut(strings.TrimPrefix(address, "data:"), ",")
	if plain, err := url.PathUnescape(data); err == nil {
		data = plain
	}
	kind, encoded := strings.CutSuffix(kind, ";base64")
	response := Response{Status: http.StatusOK, URL: "data:", Headers: bridge.Headers{{Name: "content-type", Value: kind}}, Body: []byte(data)}
	if encoded {
		var err error
		if response.Body, err = base64.RawStdEncoding.DecodeString(strings.TrimRight(data, "=")); err != nil {
			return Response{}, fault.New(fault.InvalidParams, "the data: URL is not valid base64")
		}
	}
	return response, nil
}
