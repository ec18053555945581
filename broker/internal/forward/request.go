package forward

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"tabwire/auth"
	"tabwire/bridge"
	"tabwire/broker/api"
	"tabwire/broker/internal/activity"
	"tabwire/broker/internal/session"
)

const (
	// judgeTimeout bounds how long a page's request waits for its port to be forwarded.
	judgeTimeout = 15 * time.Second
	// maxHops bounds the frames of one tab whose latest document is remembered.
	maxHops = 256
)

type hop struct{ requestID, url string }

// judge decides where a page's request to localhost goes. The extension's rules have let it through, so it must stop what they would.
func (r *routedTab) judge(ctx context.Context, request *bridge.PausedRequest) (taken bool) {
	url := request.Request.URL
	site, ok := auth.SiteOf(url)
	origin, _, isWeb := api.SplitDestination(url)
	if !ok || !site.IsLocalhost() {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, judgeTimeout)
	defer cancel()
	c, page, isDocument := r.callOf(ctx, r.tab), r.pageOf(request), request.ResourceType == "Document"
	if !isWeb {
		request.Refuse("BlockedByClient")
		return false
	}
	if asked, isQuestion := strings.CutPrefix(origin.Opaque, activity.PortQuestion); isQuestion {
		r.answer(c, request, asked, page)
		return true
	}
	if isDocument {
		r.noteDocument(request)
	}
	destination, reached := url, r.reach(c, url, site.Port, page, isDocument)
	if reached != nil && reached.BrowserPort != site.Port {
		destination = withPort(origin, reached.BrowserPort)
	}
	// The person's own tab keeps its way to their own programs.
	barred := r.table.Check(r.tab.Owner, site)
	if reached != nil || !r.tab.Shared {
		barred = c.Permit(destination)
	}
	switch {
	case reached == nil && r.table.bound.Load().meant(r.tab.Owner, site.Port) != nil:
		request.Refuse("ConnectionRefused") // The port is the owner's in name only, so its holder must not answer.
	case barred != nil:
		request.Refuse("BlockedByClient")
	case destination == url:
	case isDocument:
		// Under the held port's origin, its sockets, workers and storage would be the holder's.
		_ = request.Fulfill(ctx, http.StatusTemporaryRedirect, bridge.Headers{{Name: "Location", Value: destination}}, nil) // It fails the request if need be.
		return true
	default:
		r.pin()
		request.SetURL(destination)
	}
	return false
}

// reach returns the forward that a localhost port means. Only for a page of a dev server does it make one.
func (r *routedTab) reach(c *session.Call, url string, port int, page *forward, isDocument bool) *forward {
	known := r.table.bound.Load().meant(r.tab.Owner, port)
	if known != nil && known.inherited {
		refusal := r.table.renewOffer(c, *known, page)
		if r.table.troubles.set(unforwarded(r.tab.Owner, port), refusal); refusal != nil {
			return nil
		}
	}
	if known != nil && (known.server != server{Port: port} || !known.Until.IsZero()) {
		return known
	}
	if known == nil && (page == nil || mayForward(c, url) != nil) {
		r.table.troubles.set(unforwarded(r.tab.Owner, port), nil)
		return nil
	}
	place := &placement{Table: r.table, browser: r.tab.Browser, owner: r.tab.Owner, to: server{Port: port}, recheck: isDocument}
	if known == nil {
		place.page = page
	}
	f, news, err := place.settle(c)
	if err == nil {
		err = r.gate.SendState(c)
	}
	if err != nil {
		r.table.troubles.set(unforwarded(r.tab.Owner, port), errNotForwarded(port, err))
		return nil
	}
	if f.Relayed {
		r.table.troubles.set(*f, nil)
	}
	for _, s := range r.sessions.Sessions(r.tab.Owner) {
		if news != "" && slices.ContainsFunc(s.Tabs(), func(tab *session.Tab) bool { return tab.Tab == r.tab }) {
			s.Note(news)
		}
	}
	return f
}

// answer tells the page's hook which port to use for the one that it asks about. An empty answer leaves the port as it is, and is not remembered.
func (r *routedTab) answer(c *session.Call, request *bridge.PausedRequest, asked string, page *forward) {
	var body []byte
	if port, err := strconv.ParseUint(asked, 10, 16); err == nil && port != 0 && page != nil {
		if f := r.reach(c, "http://localhost:"+asked, int(port), page, false); f != nil {
			body = []byte(strconv.Itoa(f.BrowserPort))
		}
	}
	_ = request.Fulfill(c, http.StatusOK, bridge.Headers{{Name: "Cache-Control", Value: "no-store"}}, body) // It fails the request if need be.
}

// pageOf is the dev server behind a request, if one is: the one that redirected to it, or whose page made it.
func (r *routedTab) pageOf(request *bridge.PausedRequest) *forward {
	now := r.table.bound.Load()
	r.hopsMu.Lock()
	before := r.hops[request.FrameID]
	r.hopsMu.Unlock()
	if f := now.devServer(r.tab.Owner, before.url); f != nil && before.requestID == request.RedirectedRequestID {
		return f
	}
	// A page cannot forge these headers, and they are right even before its frame's new URL is known here.
	headers := bridge.HeadersOf(request.Request.Headers)
	page := cmp.Or(headers.Get("Referer"), strings.TrimPrefix(headers.Get("Origin"), "null"))
	if frame := r.tab.Frame(request.FrameID); page == "" && frame != nil {
		page = frame.Site()
	}
	return now.devServer(r.tab.Owner, page)
}

func (r *routedTab) noteDocument(request *bridge.PausedRequest) {
	main, _ := r.tab.MainFrame()
	r.hopsMu.Lock()
	defer r.hopsMu.Unlock()
	if len(r.hops) >= maxHops {
		clear(r.hops)
	}
	r.hops[request.FrameID] = hop{request.RequestID, request.Request.URL}
	if main != nil && main.ID == request.FrameID && r.unpin != nil {
		r.unpin()
		r.unpin = nil
	}
}

// pin keeps the debugger on a page whose calls must be sent on to another port, which would fail without it.
func (r *routedTab) pin() {
	r.hopsMu.Lock()
	defer r.hopsMu.Unlock()
	if r.unpin == nil {
		r.unpin = r.tab.Pin()
	}
}
