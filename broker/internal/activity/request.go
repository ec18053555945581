package activity

import (
	"net/http"
	"strings"
	"time"

	"tabwire/bridge"
	"tabwire/broker/api"
)

const (
	// maxHeaderBytes bounds what is kept of each side's headers.
	maxHeaderBytes = 16 << 10
	// MaxPostBytes of a request's body are kept. Chrome has the rest while the page lives.
	MaxPostBytes = 16 << 10
)

// Request is one request. Each hop of a redirect is one of its own.
type Request struct {
	Seq int
	// ID is Chrome's, which target takes in Network.getResponseBody.
	ID     string
	target *bridge.Target
	// Started is by the browser's clock, and Seen by the broker's.
	Started, Seen time.Time
	Method        string
	URL           string
	// Type is Chrome's, in lower case: "document", "fetch", "script", "websocket" and so on.
	Type string
	// Site is the URL of the frame that made it.
	Site string
	// Around is the sites of the frames that embed that frame.
	Around []string
	// Initiator is the calls, or the markup, that made it.
	Initiator []StackFrame

	Headers bridge.Headers
	// PostData is the start of the body, and PostCut says that there is more.
	PostData []byte
	PostCut  bool

	Status          int
	StatusText      string
	MIME            string
	Protocol        string
	Address         string
	ResponseHeaders bridge.Headers
	// From is "cache" or "service worker" for a response that the network did not bring.
	From   string
	Timing *Timing
	// Redirected says that ID went on to another hop, whose body is not this one's.
	Redirected bool
	// Failure is Chrome's reason, such as "net::ERR_CONNECTION_REFUSED".
	Failure string
	// Explained marks a request to localhost that reached no server, and whose Failure goes on to say why.
	Explained bool
	// Withheld marks a request to a forbidden site, of which only the origin, the outcome and the sizes are left.
	Withheld bool
	Done     bool
	// Abandoned says that the page or the debugger left before the end was seen.
	Abandoned bool
	// Size is what crossed the network, and BodySize the body once decoded.
	Size, BodySize int64
	Duration       time.Duration
}

// TargetOf is the target that can be asked for a request's bodies. It is nil for one that is withheld.
func TargetOf(r Request) *bridge.Target { return r.target }

// Timing is Chrome's, in milliseconds from the start of the request, with -1 for a step that was not needed.
type Timing struct {
	DNSStart, DNSEnd, ConnectStart, ConnectEnd, SSLStart, SSLEnd, SendStart, SendEnd, ReceiveHeadersEnd float64
}

// IsFetch reports whether a script made the request for its data.
func (r Request) IsFetch() bool { return r.Type == "fetch" || r.Type == "xhr" }

// Failed reports whether the request got no reply or an error status.
func (r Request) Failed() bool { return r.Failure != "" || r.Status >= http.StatusBadRequest }

type response struct {
	Status                                          int
	StatusText, MimeType, Protocol, RemoteIPAddress string
	Headers                                         map[string]string
	FromDiskCache, FromServiceWorker                bool
	Timing                                          *Timing
}

func (r *Request) answer(with *response) {
	r.Status, r.StatusText, r.MIME = with.Status, api.Clip(with.StatusText, maxStackRunes), api.Clip(with.MimeType, maxStackRunes)
	r.Protocol, r.Address, r.Timing, r.ResponseHeaders = with.Protocol, with.RemoteIPAddress, with.Timing, keptHeaders(with.Headers)
	switch {
	case with.FromServiceWorker:
		r.From = "service worker"
	case with.FromDiskCache:
		r.From = "cache"
	}
}

// keptHeaders leaves out those past the limit, and the pseudo-headers, which only repeat the URL and method.
func keptHeaders(object map[string]string) bridge.Headers {
	kept, room := bridge.Headers{}, maxHeaderBytes
	for _, header := range bridge.HeadersOf(object) {
		if size := len(header.Name) + len(header.Value); size <= room && !strings.HasPrefix(header.Name, ":") {
			header.Value = strings.Clone(header.Value)
			kept, room = append(kept, header), room-size
		}
	}
	return kept
}
