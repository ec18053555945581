package activity

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"tabwire/bridge"
	"tabwire/broker/api"
)

const (
	// maxHops is Chrome's own limit on redirects.
	maxHops = 21
	// maxInitiatorFrames reaches past a client library to the app's own call.
	maxInitiatorFrames = 8
)

// exchange follows one of Chrome's request ids through its hops. The log's mutex guards it.
type exchange struct {
	order int
	// seq is the newest hop's, or 0 while only its extra information has come.
	seq                 int
	loaderID, url, site string
	around              []string
	// began is on Chrome's own clock, in seconds.
	began float64
	// open is true until the end is seen. flying is too, but not for a stream, which never ends.
	open, flying bool
	// The headers as they were on the wire come apart from their hop, before or after it.
	sent, received pairing
}

// pairing matches the hops that have wire headers with those headers, both of which come in order.
type pairing struct {
	hops    []int
	headers []bridge.Headers
}

func (p *pairing) match(apply func(seq int, headers bridge.Headers)) {
	for len(p.hops) > 0 && len(p.headers) > 0 {
		apply(p.hops[0], p.headers[0])
		p.hops, p.headers = p.hops[1:], p.headers[1:]
	}
}

type networkEvent struct {
	RequestID, LoaderID, FrameID, Type, URL            string
	ErrorText, BlockedReason, ErrorMessage             string
	Timestamp, WallTime, EncodedDataLength, DataLength float64
	HasExtraInfo, RedirectHasExtraInfo                 bool
	Headers                                            map[string]string
	CorsErrorStatus                                    struct{ CorsError string }
	Response, RedirectResponse                         *response
	Request                                            struct {
		URL, Method     string
		Headers         map[string]string
		HasPostData     bool
		PostDataEntries []struct{ Bytes []byte }
	}
	Initiator struct {
		StackFrame
		Stack stackTrace
	}
}

// streamTypes are those of responses that stay open, and so must not keep a page from being idle.
var streamTypes = []string{"text/event-stream", "application/x-ndjson", "multipart/x-mixed-replace"}

// Traffic returns the number of requests in flight, and when one last began or ended.
// A stream of server-sent events does not count, since it never ends.
func (l *Log) Traffic() (inFlight int, last time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.inFlight, l.lastTraffic
}

// Document is the request that fetched the main frame's document, after any redirects. Chrome gives that the id of its loader.
func (l *Log) Document() (request Request, found bool) {
	loaderID := l.tab.Progress().LoaderID
	if request, found = l.Requests.Last(func(r *Request) bool { return r.ID == loaderID }); found {
		return request, true
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.document.Seq == 0 || l.document.ID != loaderID {
		return request, false
	}
	return l.document, true
}

// OnFinish sets the one function that hears of each request whose body has come. It must not block.
func (l *Log) OnFinish(f func(Request)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.onFinish = f
}

func (l *Log) takeNetwork(event bridge.Event) {
	name, ok := strings.CutPrefix(event.Method, "Network.")
	switch {
	case event.Method == "Page.frameNavigated":
		l.leavePage(event)
		return
	case !ok || l.takeMessage(name, event):
		return
	}
	var e networkEvent
	if !event.Decode(&e) || e.RequestID == "" {
		return
	}
	if name == "requestWillBeSent" || name == "webSocketCreated" {
		l.begin(event.Target, e)
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	switch name {
	case "requestWillBeSentExtraInfo", "responseReceivedExtraInfo":
		known := l.exchange(e.RequestID)
		side := &known.sent
		if name == "responseReceivedExtraInfo" {
			side = &known.received
		}
		if len(side.headers) < maxHops {
			side.headers = append(side.headers, keptHeaders(e.Headers))
		}
		l.pairHeaders(known)
	default:
		if known := l.exchanges[e.RequestID]; known != nil && known.open {
			l.advance(known, name, e)
		}
	}
}

func (l *Log) advance(known *exchange, name string, e networkEvent) {
	switch name {
	case "responseReceived", "webSocketHandshakeResponseReceived":
		if e.Response != nil {
			l.answer(known, e, e.Response, e.HasExtraInfo)
		}
		if e.Type == "EventSource" || (e.Response != nil && slices.Contains(streamTypes, e.Response.MimeType)) {
			l.land(known)
		}
	case "webSocketWillSendHandshakeRequest":
		known.began = e.Timestamp
		l.update(known, e, func(r *Request) { r.Headers = keptHeaders(e.Request.Headers) })
	case "requestServedFromCache":
		l.update(known, e, func(r *Request) { r.From = "cache" })
	case "dataReceived":
		l.update(known, e, func(r *Request) { r.BodySize += int64(e.DataLength) })
	case "webSocketFrameError":
		l.update(known, e, func(r *Request) { r.Failure = api.Clip(e.ErrorMessage, maxStackRunes) })
		l.explain(known)
	case "loadingFinished", "loadingFailed", "webSocketClosed":
		l.land(known)
		known.open = false
		l.update(known, e, func(r *Request) {
			r.Done, r.Size, r.Failure = true, int64(e.EncodedDataLength), cmp.Or(r.Failure, failureOf(e))
		})
		if name == "loadingFailed" {
			l.explain(known)
		}
		if request, held := l.Requests.Get(known.seq); held && name == "loadingFinished" && l.onFinish != nil {
			l.onFinish(request)
		}
	}
}

func (l *Log) explain(known *exchange) {
	if request, held := l.Requests.Get(known.seq); held && request.Status == 0 {
		if why := l.listener.Explain(request); why != "" {
			l.Requests.Update(known.seq, func(r *Request) { r.Explained, r.Failure = true, cmp.Or(r.Failure, "failed")+": "+why })
		}
	}
}

func failureOf(e networkEvent) string {
	switch {
	case e.CorsErrorStatus.CorsError != "":
		return e.ErrorText + " (CORS: " + e.CorsErrorStatus.CorsError + ")"
	case e.BlockedReason != "" && e.BlockedReason != "inspector":
		return strings.TrimSpace(e.ErrorText + " (blocked: " + e.BlockedReason + ")")
	default:
		return e.ErrorText
	}
}

func (l *Log) begin(target *bridge.Target, e networkEvent) {
	url := cmp.Or(e.Request.URL, e.URL)
	if strings.HasPrefix(url, "data:") || l.isLeftOut(url) {
		return
	}
	site, around := l.siteOf(l.tab.Frame(e.FrameID), target)
	request := Request{
		ID: e.RequestID, target: target, Started: time.UnixMicro(int64(e.WallTime * 1e6)), Seen: time.Now(), Method: e.Request.Method,
		URL: api.Clip(url, maxTextRunes), Type: strings.ToLower(e.Type), Site: site, Around: around,
		Headers: keptHeaders(e.Request.Headers),
	}
	switch calls := e.Initiator.Stack.CallFrames; {
	case len(calls) > 0 && request.IsFetch():
		request.Initiator = keptStack(calls, maxInitiatorFrames)
	case len(calls) > 0:
		request.Initiator = keptStack(calls, 1)
	case e.Initiator.URL != "":
		request.Initiator = keptStack([]StackFrame{e.Initiator.StackFrame}, 1)
	}
	request.PostCut = e.Request.HasPostData && len(e.Request.PostDataEntries) == 0
	for _, entry := range e.Request.PostDataEntries {
		kept := entry.Bytes[:min(len(entry.Bytes), MaxPostBytes-len(request.PostData))]
		request.PostData, request.PostCut = append(request.PostData, kept...), request.PostCut || len(kept) < len(entry.Bytes) || entry.Bytes == nil
	}
	isSocket, loaderID := e.Request.URL == "", l.tab.Progress().LoaderID
	switch {
	case isSocket:
		request.Method, request.Type, request.Started = "GET", "websocket", time.Now()
	case e.Type == "Document":
		request.Site = request.URL
	}

	l.mu.Lock()
	defer l.mu.Unlock()
	known := l.exchange(e.RequestID)
	if e.RedirectResponse != nil && known.open {
		l.answer(known, e, e.RedirectResponse, e.RedirectHasExtraInfo)
		l.update(known, e, func(r *Request) { r.Done, r.Redirected = true, true })
	}
	if oldest, held := l.Requests.Get(l.Requests.Cursor() + 1 - MaxRequests); held && oldest.Type == "document" && oldest.ID == loaderID {
		l.document = oldest
	}
	known.seq = l.Requests.Add(func(seq int) Request {
		request.Seq = seq
		return request
	})
	known.loaderID, known.began, known.open = e.LoaderID, e.Timestamp, true
	known.url, known.site, known.around = request.URL, request.Site, request.Around
	if !isSocket {
		if l.lastTraffic = time.Now(); !known.flying {
			known.flying = true
			l.inFlight++
		}
	}
}

// exchange finds or adds one. Of the old ones only open sockets stay, since their messages still come.
func (l *Log) exchange(id string) *exchange {
	known := l.exchanges[id]
	if known != nil {
		return known
	}
	l.exchangesSeen++
	if len(l.exchanges) >= 2*MaxRequests {
		streams := 0
		maps.DeleteFunc(l.exchanges, func(_ string, old *exchange) bool {
			if old.order > l.exchangesSeen-MaxRequests {
				return false
			}
			if old.open && !old.flying && streams < MaxRequests/2 {
				streams++
				return false
			}
			l.land(old)
			return true
		})
	}
	known = &exchange{order: l.exchangesSeen}
	l.exchanges[id] = known
	return known
}

func (l *Log) answer(known *exchange, e networkEvent, with *response, hasWireHeaders bool) {
	l.update(known, e, func(r *Request) { r.answer(with) })
	if hasWireHeaders && len(known.sent.hops) < maxHops {
		known.sent.hops, known.received.hops = append(known.sent.hops, known.seq), append(known.received.hops, known.seq)
		l.pairHeaders(known)
	}
}

func (l *Log) pairHeaders(known *exchange) {
	known.sent.match(func(seq int, headers bridge.Headers) {
		l.Requests.Update(seq, func(r *Request) { r.Headers = headers })
	})
	known.received.match(func(seq int, headers bridge.Headers) {
		// The wire had only a 304 for a response that the cache then gave.
		l.Requests.Update(seq, func(r *Request) {
			if headers.Get("Content-Type") != "" || r.ResponseHeaders.Get("Content-Type") == "" {
				r.ResponseHeaders = headers
			}
		})
	})
}

func (l *Log) update(known *exchange, e networkEvent, change func(*Request)) {
	l.Requests.Update(known.seq, func(r *Request) {
		change(r)
		if e.Timestamp > known.began && known.began > 0 {
			r.Duration = time.Duration((e.Timestamp - known.began) * float64(time.Second))
		}
	})
}

func (l *Log) land(known *exchange) {
	if known.flying {
		known.flying, l.lastTraffic = false, time.Now()
		l.inFlight--
	}
}

func (l *Log) abandon(known *exchange) {
	if known.open {
		l.land(known)
		l.Requests.Update(known.seq, func(r *Request) { r.Abandoned = true })
	}
}

// leavePage ends the wait for what the last page left in flight, of which Chrome may say no more.
func (l *Log) leavePage(event bridge.Event) {
	var navigated struct {
		Frame struct{ ParentID, LoaderID string }
	}
	if !event.Decode(&navigated) || navigated.Frame.ParentID != "" {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.beforePage = l.Requests.Cursor()
	for _, each := range l.exchanges {
		if each.loaderID != navigated.Frame.LoaderID {
			l.abandon(each)
		}
	}
}
