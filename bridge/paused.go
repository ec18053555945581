package bridge

import (
	"cmp"
	"context"
	"encoding/base64"
	"maps"
	"net/http"
	"slices"
	"strings"
)

// Header is one HTTP header.
type Header struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Headers is a list of headers, in which a name may repeat.
type Headers []Header

// Get returns the first value of a name, in any letter case.
func (h Headers) Get(name string) string {
	if at := slices.IndexFunc(h, func(header Header) bool { return strings.EqualFold(header.Name, name) }); at >= 0 {
		return h[at].Value
	}
	return ""
}

// With returns a copy in which a name has only that value, or none if the value is empty.
func (h Headers) With(name, value string) Headers {
	changed := slices.DeleteFunc(append(Headers{}, h...), func(header Header) bool { return strings.EqualFold(header.Name, name) })
	if value == "" {
		return changed
	}
	return append(changed, Header{name, value})
}

// HeadersOf lists Chrome's object of headers by name. There, a line break parts the values of one name.
func HeadersOf(object map[string]string) Headers {
	headers := make(Headers, 0, len(object))
	for _, name := range slices.Sorted(maps.Keys(object)) {
		for value := range strings.SplitSeq(object[name], "\n") {
			headers = append(headers, Header{name, value})
		}
	}
	return headers
}

// PausedRequest is a request that waits for an interceptor's answer. One goroutine uses it at a time.
type PausedRequest struct {
	event Event

	RequestID string
	// RedirectedRequestID is the RequestID of the hop before, if there was one.
	RedirectedRequestID string
	// NetworkID is the request's id in Network events.
	NetworkID, FrameID, ResourceType string
	Request                          struct {
		URL, Method     string
		Headers         map[string]string
		HasPostData     bool
		PostDataEntries []struct{ Bytes []byte }
	}

	ResponseErrorReason string
	ResponseStatusCode  int
	ResponseHeaders     Headers
	Challenge           *struct{ Source, Origin, Scheme, Realm string } `json:"authChallenge"`

	// amended holds the parameters that Continue adds.
	amended Params
	// refusal is the reason that Continue fails it with instead.
	refusal string
}

// EventOf is Chrome's own event, whose Target takes further Fetch commands. It is no method, so that holding a request gives no way to its tab.
func EventOf(r *PausedRequest) Event { return r.event }

// Stage is where the request is paused. At StageResponse it has a status or an error.
func (r *PausedRequest) Stage() Stage {
	if r.ResponseStatusCode != 0 || r.ResponseErrorReason != "" {
		return StageResponse
	}
	return StageRequest
}

// PostData is the request's body, without any files in it.
func (r *PausedRequest) PostData() []byte {
	if amended, ok := r.amended["postData"].([]byte); ok {
		return amended
	}
	var body []byte
	for _, entry := range r.Request.PostDataEntries {
		body = append(body, entry.Bytes...)
	}
	return body
}

// SetPostData amends the request's body, at StageRequest.
func (r *PausedRequest) SetPostData(body []byte) { r.amend("postData", append([]byte{}, body...)) }

// SetHeader amends a header of the request, or at StageResponse of the response. An empty value removes it.
func (r *PausedRequest) SetHeader(name, value string) {
	if r.Stage() == StageResponse {
		r.ResponseHeaders = r.ResponseHeaders.With(name, value)
		r.amend("responseHeaders", r.ResponseHeaders)
		return
	}
	headers, ok := r.amended["headers"].(Headers)
	if !ok {
		headers = HeadersOf(r.Request.Headers)
	}
	r.amend("headers", headers.With(name, value))
}

// SetURL sends the request elsewhere, unseen by the page.
func (r *PausedRequest) SetURL(url string) { r.amend("url", url) }

// Refuse keeps the request off the network, with a reason as for Fail. A later interceptor may still answer it.
func (r *PausedRequest) Refuse(reason string) { r.refusal = reason }

// Amendments returns the parameters that earlier interceptors set for Continue.
func (r *PausedRequest) Amendments() Params { return maps.Clone(r.amended) }

func (r *PausedRequest) amend(name string, value any) {
	if r.amended == nil {
		r.amended = Params{}
	}
	r.amended[name] = value
}

// Continue lets the request go on, with its amendments.
func (r *PausedRequest) Continue() {
	if r.refusal != "" {
		r.Fail(r.refusal)
		return
	}
	r.amend("requestId", r.RequestID)
	method := "Fetch.continueRequest"
	switch {
	case r.Challenge != nil:
		method, r.amended["authChallengeResponse"] = "Fetch.continueWithAuth", Params{"response": "Default"}
	case r.amended["responseHeaders"] != nil && r.ResponseStatusCode != 0:
		// With no body, this keeps the server's. Unlike continueResponse, it makes Chrome heed the new headers.
		method, r.amended["responseCode"] = "Fetch.fulfillRequest", r.ResponseStatusCode
	}
	r.event.Target.Post(method, r.amended)
}

// Fail ends the request with one of Chrome's reasons, such as "BlockedByClient" or "Aborted".
func (r *PausedRequest) Fail(reason string) {
	r.event.Target.Post("Fetch.failRequest", Params{"requestId": r.RequestID, "errorReason": reason})
}

// Fulfill answers the request. If Chrome refuses the answer, the request fails, and does not hang.
func (r *PausedRequest) Fulfill(ctx context.Context, status int, headers Headers, body []byte) error {
	params := Params{
		"requestId": r.RequestID, "responseCode": status, "responseHeaders": append(Headers{}, headers...), "body": append([]byte{}, body...),
		// Chrome refuses a status that it has no phrase for.
		"responsePhrase": cmp.Or(http.StatusText(status), "Unknown"),
	}
	err := r.event.Target.Send(ctx, "Fetch.fulfillRequest", params, nil)
	if err != nil {
		r.Fail("Failed")
	}
	return err
}

// Authenticate answers a Challenge. With no user it gives up, and the page gets the server's refusal.
func (r *PausedRequest) Authenticate(user, password string) {
	answer := Params{"response": "ProvideCredentials", "username": user, "password": password}
	if user == "" {
		answer = Params{"response": "CancelAuth"}
	}
	r.event.Target.Post("Fetch.continueWithAuth", Params{"requestId": r.RequestID, "authChallengeResponse": answer})
}

// Body waits for the whole body of a request at StageResponse.
func (r *PausedRequest) Body(ctx context.Context) ([]byte, error) {
	var body Body
	if err := r.event.Target.Send(ctx, "Fetch.getResponseBody", Params{"requestId": r.RequestID}, &body); err != nil {
		return nil, err
	}
	return body.Bytes()
}

// Body is how Chrome sends a response's content.
type Body struct {
	Body          string
	Base64Encoded bool
}

// Bytes decodes the content.
func (b Body) Bytes() ([]byte, error) {
	if b.Base64Encoded {
		return base64.StdEncoding.DecodeString(b.Body)
	}
	return []byte(b.Body), nil
}
