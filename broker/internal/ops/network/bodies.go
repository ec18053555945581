package network

import (
	"context"
	"errors"
	"mime"
	"net/http"
	"strings"
	"sync"
	"time"

	"tabwire/broker/api"
	"tabwire/broker/internal/logged"
	"tabwire/broker/internal/page"
)

const (
	// maxKeptBytes bounds the bodies that a capture holds, and maxKeptBody one of them.
	maxKeptBytes = 32 << 20
	maxKeptBody  = 8 << 20
	// maxKeeping bounds the bodies on their way from Chrome.
	maxKeeping = 256
	// bodyTimeout is how long a busy page may take to hand over a body.
	bodyTimeout = 5 * time.Second
	// maxInlineBody keeps a body within about a thousand tokens, and previewRunes shows what a longer one is.
	maxInlineBody = 4 << 10
	previewRunes  = 600
)

// kept is the bodies that a capture saved, by the numbers of their requests.
type kept struct {
	mu      sync.Mutex
	stop    func()
	bodies  map[int][]byte
	order   []int
	size    int
	keeping int
}

func capture(c *page.Call, p api.NetworkCaptureParams) (api.Done, error) {
	if err := resume(c); err != nil {
		return api.Done{}, err
	}
	tab := c.Tab
	k := page.State[kept](tab)
	// The tab's turn guards stop.
	if k.stop != nil {
		k.stop()
		k.stop = nil
	}
	if p.Off {
		return api.Done{Message: "capture is off"}, nil
	}
	unpin := tab.Pin()
	forget := tab.Defer(func(context.Context) { unpin() })
	tab.Activity.OnFinish(func(request page.LoggedRequest) { k.keep(tab, request) })
	k.stop = func() {
		tab.Activity.OnFinish(nil)
		unpin()
		forget()
	}
	return api.Done{Message: "capture is on"}, nil
}

// keep asks at once, before the page can be left.
func (k *kept) keep(tab *page.Tab, request page.LoggedRequest) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if request.BodySize > maxKeptBody || k.keeping == maxKeeping {
		return
	}
	k.keeping++
	asking := tab.Activity.StartBody(request)
	go func() {
		body, err := awaitBody(tab.Session.Life(), asking)
		k.mu.Lock()
		defer k.mu.Unlock()
		if k.keeping--; err != nil {
			return
		}
		if k.bodies == nil {
			k.bodies = map[int][]byte{}
		}
		k.bodies[request.Seq], k.order, k.size = body, append(k.order, request.Seq), k.size+len(body)
		for k.size > maxKeptBytes || len(k.order) > page.MaxRequests {
			k.size -= len(k.bodies[k.order[0]])
			delete(k.bodies, k.order[0])
			k.order = k.order[1:]
		}
	}()
}

func awaitBody(ctx context.Context, asking *page.Pending) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, bodyTimeout)
	defer cancel()
	var body page.Body
	if err := asking.Wait(ctx, &body); err != nil {
		return nil, err
	}
	return body.Bytes()
}

// bodyOf returns a response's body, and why there is none to be had, or only a part.
func bodyOf(c *page.Call, request page.LoggedRequest) (body []byte, missing string) {
	k := page.State[kept](c.Tab)
	k.mu.Lock()
	body, held := k.bodies[request.Seq]
	k.mu.Unlock()
	switch {
	case held:
		return body, ""
	case request.Type == "websocket":
		return nil, "see `network messages`"
	case request.Redirected || request.Status == http.StatusNoContent || request.Method == http.MethodHead || request.Type == "preflight":
		return []byte{}, ""
	case request.Failure != "" && request.BodySize == 0:
		return nil, "the request failed"
	case request.Status == 0:
		return nil, "it has not been answered"
	}
	ctx, cancel := context.WithTimeout(c, bodyTimeout)
	defer cancel()
	body, err := logged.Body(ctx, c.Tab, request)
	if errors.Is(err, context.DeadlineExceeded) || c.Tab.Dialog() != nil {
		return nil, "the page does not answer"
	} else if err != nil {
		return nil, "Chrome no longer holds it; `network capture` keeps bodies"
	}
	if !request.Done {
		return body, "so far: it has not ended, or the page has not read it"
	}
	return body, ""
}

// postDataOf returns a request's body, and whether that is all of it.
func postDataOf(c *page.Call, request page.LoggedRequest) (body []byte, whole bool) {
	if !request.PostCut || request.Redirected {
		return request.PostData, !request.PostCut
	}
	ctx, cancel := context.WithTimeout(c, bodyTimeout)
	defer cancel()
	var reply struct {
		PostData      string
		Base64Encoded bool
	}
	err := c.Tab.Activity.StartPostData(request).Wait(ctx, &reply)
	if err == nil {
		body, err = page.Body{Body: reply.PostData, Base64Encoded: reply.Base64Encoded}.Bytes()
	}
	if err != nil {
		return request.PostData, false
	}
	return body, true
}

// deliverBody puts a short text in the result, and anything else in a file.
func deliverBody(c *page.Call, body []byte, contentType, file string) (result api.HTTPBody, err error) {
	result.Bytes = len(body)
	if file == "" && logged.IsText(body) {
		if result.Text = string(body); len(body) <= maxInlineBody {
			return result, nil
		}
		result.Text = api.Clip(result.Text[:maxInlineBody], previewRunes)
	}
	kind, _, _ := mime.ParseMediaType(contentType)
	_, extension, _ := strings.Cut(kind, "/")
	switch extension = extension[strings.LastIndexByte(extension, '+')+1:]; extension {
	case "json", "html", "css", "xml", "png", "jpeg", "gif", "webp", "pdf", "csv":
	case "javascript":
		extension = "js"
	default:
		extension = map[bool]string{true: "txt", false: "bin"}[logged.IsText(body)]
	}
	result.File, err = c.Files.Send(api.FileInfo{Path: file, Name: "body." + extension, MIME: kind, Private: true}, body)
	return result, err
}
