package isolated

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"time"

	"tabwire/auth/fault"
	"tabwire/bridge"
	"tabwire/bridge/launch"
	"tabwire/broker/api"
	"tabwire/broker/internal/session"
	"tabwire/extension"
	"tabwire/tunnel"
)

const (
	// maxSessions bounds one browser's.
	maxSessions = 8192
	// ownID marks the broker's commands on a client's session. Their replies are dropped.
	ownID = math.MinInt32
)

// clients is which client each of a browser's sessions belongs to.
type clients struct {
	mu       sync.Mutex
	sessions map[string]attached
}

type attached struct {
	client *client
	// parent is the session that it was attached from, and empty for a client's root.
	parent, target string
}

func (c *clients) of(session string) attached {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.sessions[session]
}

func (c *clients) add(session string, to attached) (fits bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if fits = len(c.sessions) < maxSessions; fits {
		c.sessions[session] = to
	}
	return fits
}

// remove forgets the sessions that match, and those under them.
func (c *clients) remove(matches func(session string, each attached) bool) (removed map[string]attached) {
	c.mu.Lock()
	defer c.mu.Unlock()
	removed = map[string]attached{}
	for grew := true; grew; {
		grew = false
		for session, each := range c.sessions {
			if removed[each.parent].client != nil || matches(session, each) {
				removed[session], grew = each, true
				delete(c.sessions, session)
			}
		}
	}
	return removed
}

// watchTargets starts the relay. A target that comes to show one of the browser's own pages is taken from its clients.
func (b *Browser) watchTargets() error {
	pipe := b.process.Pipe
	b.clients.sessions = map[string]attached{}
	pipe.Relay(func(session string, message []byte) bool {
		owner := b.clients.of(session).client
		if owner != nil {
			owner.fromBrowser(session, message)
		}
		return true
	})
	pipe.Watch("", func(event launch.PipeEvent) {
		var changed struct{ TargetInfo targetInfo }
		if event.Method != "Target.targetInfoChanged" || json.Unmarshal(event.Params, &changed) != nil || !changed.TargetInfo.isHidden() {
			return
		}
		for session, each := range b.clients.remove(func(_ string, each attached) bool { return each.target == changed.TargetInfo.TargetID }) {
			if each.parent == "" {
				each.client.end(errLeft)
				continue
			}
			each.client.detach(each.parent, session)
			each.client.emit(each.parent, "Target.detachedFromTarget", bridge.Params{"sessionId": session, "targetId": each.target})
		}
	})
	ctx, cancel := context.WithTimeout(b.life, extensionTimeout)
	defer cancel()
	return pipe.Call(ctx, "", "Target.setDiscoverTargets", bridge.Params{"discover": true, "filter": []bridge.Params{{}}}, nil)
}

// Recorder logs a client's navigations and refusals.
type Recorder interface {
	Record(c *session.Call, op, url string, err error)
}

// client is one connection. Its messages pass as they are, on a session of its own with the whole browser.
type client struct {
	*Browser
	call     *session.Call
	recorder Recorder
	conn     *tunnel.Conn
	end      context.CancelCauseFunc
	// root is the session that a message with none stands for.
	root  string
	files files
}

var errLeft = errors.New("the client left")

// Serve relays a CDP client until it leaves, its call ends or the browser does.
func (m *Manager) Serve(c *session.Call, conn *tunnel.Conn, open api.Open, recorder Recorder) error {
	if open.Isolated.Key == "" {
		if _, err := launch.Find(); err != nil {
			return explainStart(err, false)
		}
		return conn.Send(tunnel.FrameMessage, api.CDPWelcome{Isolated: true})
	}
	wanted := *open.Isolated
	wanted.Key = "cdp " + wanted.Key // No client can name a session's browser.
	b, done, err := m.use(c, wanted, false)
	if err != nil {
		return err
	}
	defer done()
	life, end := context.WithCancelCause(c)
	defer end(errLeft)
	defer context.AfterFunc(b.life, func() { end(context.Cause(b.life)) })()
	relay := &client{Browser: b, call: c.With(life), recorder: recorder, conn: conn, end: end}
	if err := relay.attach(open.Target); err != nil {
		return err
	}
	defer relay.leave()
	if err := conn.Send(tunnel.FrameMessage, api.CDPWelcome{Isolated: true}); err != nil {
		return err
	}
	defer context.AfterFunc(life, func() { _ = conn.SetReadDeadline(time.Now()) })()
	for life.Err() == nil {
		message, err := conn.ReceiveRaw()
		if err != nil {
			end(errLeft)
			break
		}
		relay.fromClient(message)
	}
	if cause := context.Cause(life); !errors.Is(cause, errLeft) && !errors.Is(cause, errClosed) {
		return cause
	}
	_ = conn.Send(tunnel.FrameDone, nil) // A dropped tunnel also looks like the end of a stream.
	return nil
}

func (c *client) attach(target string) error {
	ctx, cancel := context.WithTimeout(c.call, api.DefaultTimeout)
	defer cancel()
	pipe, method, named := c.process.Pipe, "Target.attachToBrowserTarget", bridge.Params{}
	if target != "" {
		var found struct{ TargetInfo targetInfo }
		if pipe.Call(ctx, "", "Target.getTargetInfo", bridge.Params{"targetId": target}, &found) != nil || found.TargetInfo.isHidden() {
			return fault.New(fault.TabNotFound, "there is no such target")
		}
		method, named = "Target.attachToTarget", bridge.Params{"targetId": target, "flatten": true}
	}
	var reply struct{ SessionID string }
	if err := pipe.Call(ctx, "", method, named, &reply); err != nil {
		return fault.New(fault.BrowserError, "the isolated browser takes no client: %w", err)
	}
	if c.root = reply.SessionID; !c.clients.add(c.root, attached{client: c, target: target}) {
		return fault.New(fault.RateLimited, "the browser already has %d sessions", maxSessions)
	}
	return nil
}

func (c *client) leave() {
	c.end(errLeft)
	c.clients.remove(func(_ string, each attached) bool { return each.client == c })
	ctx, cancel := context.WithTimeout(c.life, api.DefaultTimeout)
	defer cancel()
	_ = c.process.Pipe.Call(ctx, "", "Target.detachFromTarget", bridge.Params{"sessionId": c.root}, nil) // The browser may be gone.
	c.files.work.Wait()
}

func (c *client) detach(parent, session string) {
	c.toBrowser(api.CDPMessage{ID: new(int64(ownID)), SessionID: parent, Method: "Target.detachFromTarget", Params: encode(bridge.Params{"sessionId": session})})
}

func encode(value any) json.RawMessage {
	encoded, _ := json.Marshal(value) // Only plain data is passed.
	return encoded
}

func (c *client) toBrowser(message api.CDPMessage) {
	ctx, cancel := context.WithTimeout(c.life, tunnel.StallTimeout)
	defer cancel()
	if err := c.process.Pipe.Write(ctx, encode(message)); err != nil {
		c.end(errClosed)
	}
}

// toClient holds the browser back while the client is slow, and gives up on one that has stopped reading.
func (c *client) toClient(message []byte) {
	if c.call.Err() != nil && c.life.Err() == nil {
		return
	}
	if err := cmp.Or(c.conn.QueueRaw(message), c.conn.Flush()); err != nil {
		c.end(errLeft)
	}
}

func (c *client) shown(session string) string {
	if session == c.root {
		return ""
	}
	return session
}

func (c *client) emit(session, method string, params any) {
	c.toClient(encode(api.CDPMessage{Method: method, SessionID: c.shown(session), Params: encode(params)}))
}

func (c *client) fromClient(data []byte) {
	var message api.CDPMessage
	fail := func(err *api.CDPError) {
		c.toClient(encode(api.CDPMessage{ID: message.ID, SessionID: c.shown(message.SessionID), Error: err}))
	}
	p := params{}
	if json.Unmarshal(data, &message) != nil || (message.Params != nil && json.Unmarshal(message.Params, &p) != nil) {
		fail(&api.CDPError{Code: api.CDPParseError, Message: "Message must be a valid JSON object, with object 'params'"})
		return
	}
	if message.ID == nil {
		if !c.takeAside(message) {
			fail(&api.CDPError{Code: api.CDPInvalidRequest, Message: "Message must have integer 'id' property"})
		}
		return
	}
	if message.SessionID = cmp.Or(message.SessionID, c.root); c.clients.of(message.SessionID).client != c {
		message.SessionID = ""
		fail(&api.CDPError{Code: api.CDPSessionNotFound, Message: "Session with given id not found."})
		return
	}
	if p == nil {
		p = params{}
	}
	if err := c.prepare(&message, p); err != nil {
		fail(api.CDPRefusal(err))
		return
	}
	// Chrome gets what was checked, and not a text that it might read otherwise.
	c.toBrowser(api.CDPMessage{ID: message.ID, SessionID: message.SessionID, Method: message.Method, Params: encode(p)})
}

func (c *client) prepare(message *api.CDPMessage, p params) (err error) {
	method, address := message.Method, ""
	if err = check(method, p, c.Headed); err == nil {
		switch method {
		case "Page.navigate", "Target.createTarget":
			if address = param[string](p, "url"); strings.HasPrefix(address, "http") {
				err = c.call.Gate.PermitByPolicy(c.judge, address)
			}
		case "DOM.setFileInputFiles":
			err = c.pointAtUploads(p)
		case "Browser.setDownloadBehavior", "Page.setDownloadBehavior":
			message.Method, err = "Browser.setDownloadBehavior", c.directDownloads(p)
		}
	}
	if _, isKnown := decided()[method]; !isKnown && !extension.Relays(method) {
		method = "unknown" // A client's own words stay out of the log.
	}
	if err != nil || strings.HasPrefix(address, "http") {
		c.recorder.Record(c.call, "cdp."+method, address, err)
	}
	return err
}

// fromBrowser runs on the pipe's reader, so what it learns of sessions holds for the next message.
func (c *client) fromBrowser(session string, data []byte) {
	var message api.CDPMessage
	_, afterID, _ := bytes.Cut(data, []byte(","))
	isListing := bytes.HasPrefix(afterID, []byte(`"result":{"targetInfos":`))
	switch {
	case bytes.HasPrefix(data, fmt.Appendf(nil, `{"id":%d,`, ownID)):
		return
	case len(data) > tunnel.MaxMessageSize:
		if json.Unmarshal(data, &message) == nil && message.ID != nil {
			reply := api.CDPMessage{ID: message.ID, SessionID: c.shown(session)}
			var err error
			if reply.Result, err = api.CDPTooLarge(bytes.HasPrefix(message.Result, []byte(`{"result":{`)), tunnel.MaxMessageSize); err != nil {
				reply.Error = api.CDPRefusal(err)
			}
			c.toClient(encode(reply))
		}
		return
	case isListing && json.Unmarshal(data, &message) == nil && message.ID != nil:
		c.sendListing(message)
		return
	case bytes.HasPrefix(data, []byte(`{"method":"Target.`)) && json.Unmarshal(data, &message) == nil && !c.noteTarget(message):
		return
	case bytes.HasPrefix(data, []byte(`{"method":"Browser.download`)) && json.Unmarshal(data, &message) == nil:
		c.noteDownload(message)
		return
	}
	if session == c.root {
		data, _ = launch.SplitSession(data)
		data = append(data, '}')
	}
	c.toClient(c.traffic.withTrueFailure(data))
	if session == c.root && bytes.HasPrefix(data, []byte(`{"method":"Inspector.detached"`)) {
		c.end(errLeft)
	}
}

func (c *client) sendListing(reply api.CDPMessage) {
	var listed struct {
		TargetInfos []json.RawMessage `json:"targetInfos"`
	}
	if json.Unmarshal(reply.Result, &listed) == nil {
		listed.TargetInfos = slices.DeleteFunc(listed.TargetInfos, func(raw json.RawMessage) bool {
			var info targetInfo
			return json.Unmarshal(raw, &info) != nil || info.isHidden()
		})
		reply.Result = encode(listed)
	}
	reply.SessionID = c.shown(reply.SessionID)
	c.toClient(encode(reply))
}

// noteTarget follows the client's sessions, and reports whether it may hear the event.
func (c *client) noteTarget(event api.CDPMessage) bool {
	var about struct {
		SessionID  string
		TargetInfo targetInfo
	}
	if json.Unmarshal(event.Params, &about) != nil {
		return false
	}
	switch event.Method {
	case "Target.attachedToTarget":
		if about.TargetInfo.isHidden() || !c.clients.add(about.SessionID, attached{c, event.SessionID, about.TargetInfo.TargetID}) {
			c.detach(event.SessionID, about.SessionID)
			return false
		}
	case "Target.detachedFromTarget":
		return len(c.clients.remove(func(session string, _ attached) bool { return session == about.SessionID })) > 0
	}
	return !about.TargetInfo.isHidden()
}
