package endpoint

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"time"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/tunnel"
)

// pagePath leads to one target, under a URL.
const pagePath = "devtools/page/"

// welcomeTimeout allows for the start of an isolated browser.
const welcomeTimeout = 70 * time.Second

// connect opens a stream that the broker has authorized. It closes with the URL.
func (e *entry) connect(ctx context.Context, target string, isolated *api.Isolated) (conn *tunnel.Conn, welcome api.CDPWelcome, release func(), err error) {
	conn, _, err = e.client.Open(ctx, api.Open{Kind: api.StreamCDP, Session: e.Session, Browser: e.Browser, Target: target, Isolated: isolated})
	if err != nil {
		return nil, welcome, nil, err
	}
	stop := context.AfterFunc(e.life, func() { _ = conn.Close() })
	release = func() {
		stop()
		_ = conn.Close()
	}
	if err = conn.ReceiveWithin(welcomeTimeout, tunnel.FrameMessage, &welcome); err == nil && isolated != nil && !welcome.Isolated {
		err = fault.New(fault.VersionMismatch, "the broker is too old to start an isolated browser").WithHint("Update tabwire on the browser's machine.")
	}
	if err != nil {
		release()
		return nil, welcome, nil, explain(err)
	}
	return conn, welcome, release, nil
}

func explain(err error) *fault.Error {
	if refusal, ok := errors.AsType[*fault.Error](err); ok {
		return refusal
	}
	return fault.New(fault.NotConnected, "the connection to the broker ended")
}

// ask sends the browser one command.
func (e *entry) ask(ctx context.Context, method string, result any) error {
	isolated, err := e.sharedBrowser(ctx)
	if err != nil {
		return err
	}
	conn, _, release, err := e.connect(ctx, "", isolated)
	if err != nil {
		return err
	}
	defer release()
	var reply api.CDPMessage
	if err = conn.Send(tunnel.FrameMessage, api.CDPMessage{ID: new(int64(1)), Method: method}); err == nil {
		err = conn.ReceiveWithin(tunnel.StallTimeout, tunnel.FrameMessage, &reply)
	}
	if err != nil {
		return explain(err)
	}
	if reply.Error != nil {
		return fault.New(fault.BrowserError, "%w", reply.Error)
	}
	return json.Unmarshal(reply.Result, result)
}

func respond(w http.ResponseWriter, value any) {
	w.Header().Set("Content-Type", "application/json; charset=UTF-8")
	_ = json.NewEncoder(w).Encode(value) // A client that has left needs no answer.
}

func (e *entry) serveVersion(w http.ResponseWriter, r *http.Request) error {
	var version struct{ Product, ProtocolVersion, UserAgent string }
	if err := e.ask(r.Context(), "Browser.getVersion", &version); err != nil {
		return err
	}
	respond(w, map[string]string{
		"Browser": version.Product, "Protocol-Version": version.ProtocolVersion, "User-Agent": version.UserAgent, "webSocketDebuggerUrl": e.url(r.Host),
	})
	return nil
}

func (e *entry) serveList(w http.ResponseWriter, r *http.Request) error {
	var targets struct {
		TargetInfos []struct{ TargetID, Type, Title, URL string }
	}
	if err := e.ask(r.Context(), "Target.getTargets", &targets); err != nil {
		return err
	}
	list := []map[string]string{}
	for _, target := range targets.TargetInfos {
		list = append(list, map[string]string{
			"id": target.TargetID, "type": target.Type, "title": target.Title, "url": target.URL, "description": "",
			"webSocketDebuggerUrl": e.url(r.Host) + "/" + pagePath + target.TargetID,
		})
	}
	respond(w, list)
	return nil
}
