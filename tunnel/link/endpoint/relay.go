package endpoint

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/tunnel"
)

const (
	// maxReasonBytes is what a WebSocket's close frame holds.
	maxReasonBytes = 123
	// maxTransfers bounds the uploads and downloads of one client that run at once.
	maxTransfers = 8
	// closeGrace is how long a client may take to hear that its URL has ended.
	closeGrace = time.Second
)

// relay is one connected client.
type relay struct {
	*entry
	number int
	ws     *websocket.Conn
	conn   *tunnel.Conn
	// root is the session that a message with none stands for.
	root string
	ctx  context.Context

	transfers sync.WaitGroup
	slots     chan struct{}
	// downloads is where the client last asked to have them.
	downloads atomic.Pointer[downloadBehavior]
	// staging moves the files of an isolated browser.
	staging
}

// serveClient returns an error only if it has not yet answered the request.
func (e *entry) serveClient(w http.ResponseWriter, r *http.Request, target string, isolated *api.Isolated, number int) error {
	conn, welcome, release, err := e.connect(r.Context(), target, isolated)
	if err != nil {
		return err
	}
	defer release()
	ws, err := websocket.Accept(w, r, nil)
	if err != nil {
		return nil //nolint:nilerr // Accept has said why.
	}
	defer func() { _ = ws.CloseNow() }()
	ws.SetReadLimit(tunnel.MaxMessageSize)
	// A context that ends cuts the socket, so the URL's end first leaves time to say why.
	ctx, cancel := context.WithCancel(context.WithoutCancel(e.life))
	defer context.AfterFunc(e.life, func() { time.AfterFunc(closeGrace, cancel) })()
	relay := &relay{entry: e, number: number, ws: ws, conn: conn, root: welcome.Session, ctx: ctx, slots: make(chan struct{}, maxTransfers)}
	var reading sync.WaitGroup
	reading.Go(func() {
		relay.fromClient()
		release()
	})
	if err := relay.fromBroker(); err == nil {
		_ = ws.Close(websocket.StatusNormalClosure, "")
	} else {
		refusal := explain(err)
		if e.life.Err() != nil {
			refusal = fault.New(fault.NotConnected, "this URL has ended")
		}
		reason := "tabwire " + string(refusal.Code) + ": " + refusal.Message
		_ = ws.Close(websocket.StatusGoingAway, strings.ToValidUTF8(reason[:min(len(reason), maxReasonBytes)], ""))
	}
	cancel()
	release()
	reading.Wait()
	relay.transfers.Wait()
	relay.discardArrivals()
	return nil
}

func (r *relay) fromClient() {
	for {
		_, message, err := r.ws.Read(r.ctx)
		if err != nil {
			return
		}
		if r.trace != nil {
			r.trace.Record(r.number, true, message)
		}
		if r.Isolated {
			message = r.stage(message)
		} else if r.takeLocally(message) {
			message = nil
		}
		if message != nil && r.toBroker(message) != nil {
			return
		}
	}
}

func (r *relay) toBroker(message []byte) error {
	if err := r.conn.QueueRaw(message); err != nil {
		return err
	}
	return r.conn.Flush()
}

// fromBroker returns nil if the broker ended the stream at the client's wish, or with its page.
func (r *relay) fromBroker() error {
	downloaded, piece := []byte(`{"method":"`+api.CDPDownloaded+`"`), []byte(`{"method":"`+api.CDPFile+`"`)
	for {
		if frame, _, err := r.conn.Peek(); err != nil || frame == tunnel.FrameDone {
			return err
		}
		message, err := r.conn.ReceiveRaw()
		if err != nil {
			return err
		}
		if r.Isolated && bytes.HasPrefix(message, piece) {
			r.takePiece(message)
		} else if bytes.HasPrefix(message, downloaded) {
			r.saveDownload(message)
		} else if err := r.toClient(message); err != nil {
			return err
		}
	}
}

// toClient gives up on a client that has stopped reading.
func (r *relay) toClient(message []byte) error {
	if r.trace != nil {
		r.trace.Record(r.number, false, message)
	}
	ctx, cancel := context.WithTimeout(r.ctx, tunnel.StallTimeout)
	defer cancel()
	return r.ws.Write(ctx, websocket.MessageText, message)
}

// localMethods concern this machine. Searching for their names spares parsing every message.
var localMethods = [][]byte{[]byte(`"DOM.setFileInputFiles"`), []byte(`.setDownloadBehavior"`), []byte(`"Page.navigate"`), []byte(`"Target.createTarget"`)}

// takeLocally does this machine's part of a command, and reports whether that was all of it.
func (r *relay) takeLocally(data []byte) bool {
	var message api.CDPMessage
	for _, name := range localMethods {
		if bytes.Contains(data, name) && json.Unmarshal(data, &message) == nil {
			break
		}
	}
	if message.ID == nil {
		return false
	}
	switch message.Method {
	case "DOM.setFileInputFiles":
		r.upload(message)
		return true
	case "Browser.setDownloadBehavior", "Page.setDownloadBehavior":
		var behavior downloadBehavior
		if json.Unmarshal(message.Params, &behavior) == nil {
			r.downloads.Store(&behavior)
		}
	case "Page.navigate", "Target.createTarget":
		r.offerPort(message.Params)
	}
	return false
}

// offerPort lets a destination on localhost mean this machine's server, as it does for `navigate`.
func (r *relay) offerPort(params json.RawMessage) {
	var destination struct{ URL string }
	_ = json.Unmarshal(params, &destination) // The broker refuses what has no URL.
	if port := r.client.Offer(r.ctx, destination.URL); port != 0 {
		_ = r.conn.QueueRaw(api.CDPNotice(api.CDPOffer, api.CDPAside{Port: port})) // It is small.
	}
}
