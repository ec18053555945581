package client

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"time"

	"tabwire/auth/fault"
	"tabwire/auth/home"
	"tabwire/broker/api"
	"tabwire/tunnel"
)

const (
	// answerGrace is how long past a call's deadline its answer may take. The broker keeps the deadline itself.
	answerGrace = 5 * time.Second
	// cancelTimeout is how long a cancelled call waits to hear how it really ended.
	cancelTimeout = 2 * time.Second
	// reconnectTimeout is how long a call waits for its connection to return, if its deadline is nearer than that.
	reconnectTimeout = 5 * time.Second
	// maxBreaks ends a call whose connection comes back and breaks again without end.
	maxBreaks = 100
)

// exchange is one call, over as many connections as it takes.
type exchange struct {
	client   *Client
	request  api.Request
	decoded  *api.Decoded // Nil for an operation that only a newer broker knows.
	deadline time.Duration
	uploads  []*os.File
	places   places

	route api.Route
	// release is the broker's.
	release api.Release
	// expiry is when the call stops waiting, over all its attempts. It is set once a daemon has been dialled.
	expiry time.Time
	// connected says that the latest attempt reached the broker.
	connected bool
}

func (c *Client) prepare(call api.Call) (*exchange, error) {
	e := &exchange{client: c, request: api.Request{ID: rand.Text(), Call: call}, deadline: api.MaxTimeout}
	op, err := api.Lookup(call.Op)
	if err != nil {
		return e, nil //nolint:nilerr // The broker has the last word on which operations exist.
	}
	if e.decoded, err = op.Decode(call.Params); err != nil {
		return nil, err
	}
	e.complete()
	e.deadline = e.decoded.Deadline()
	if e.places, err = c.planPlaces(e.decoded); err != nil {
		return nil, err
	}
	if err := e.openUploads(); err != nil {
		e.closeFiles()
		return nil, err
	}
	return e, nil
}

func (e *exchange) run(ctx context.Context) (Reply, error) {
	var backoff tunnel.Backoff
	var giveUp time.Time
	started := time.Now()
	for breaks := 0; ; {
		reply, err := e.attempt(ctx)
		mayHaveRun := e.request.Epoch != ""
		switch {
		case err == nil:
			reply.Error = e.blameRelease(reply.Error)
			return reply, nil
		case ctx.Err() != nil:
			return Reply{}, fault.From(ctx.Err())
		case errors.Is(err, os.ErrDeadlineExceeded):
			return Reply{}, e.lost(fault.New(fault.NotConnected, "the broker did not answer in time"))
		case !isBreak(err) && (!mayHaveRun || !fault.From(err).Retry):
			return Reply{}, e.refused(err)
		}
		if e.connected || giveUp.IsZero() {
			breaks++
			backoff.Reset()
			giveUp = time.Now().Add(reconnectTimeout)
			if end := started.Add(e.deadline); mayHaveRun && e.decoded != nil && end.After(giveUp) {
				giveUp = end
			}
		}
		if time.Now().After(giveUp) || breaks > maxBreaks {
			if isBreak(err) {
				err = fault.New(fault.NotConnected, "the connection to the broker broke: %v", err)
			}
			return Reply{}, e.lost(fault.From(err))
		}
		if !backoff.Wait(ctx, nil) {
			return Reply{}, fault.From(ctx.Err())
		}
	}
}

// blameRelease says what to update when an older broker does not know a call that this program does.
func (e *exchange) blameRelease(failure *fault.Error) *fault.Error {
	if failure == nil || e.decoded == nil || !api.ThisRelease().IsNewerThan(e.release) || (failure.Code != fault.UnknownOperation && failure.Code != fault.InvalidParams) {
		return failure
	}
	return failure.WithHint("%s The broker is tabwire %s, older than this %s: if the call is right, update tabwire on the browser's machine.",
		failure.Hint, e.release, api.ThisRelease())
}

// refused words a failure that trying again would not mend.
func (e *exchange) refused(err error) error {
	if e.decoded == nil && e.request.Epoch == "" && fault.Is(err, fault.NotConnected) {
		// With no broker to ask, a typo is the likelier trouble.
		_, err = api.Lookup(e.request.Op)
	}
	if fault.Is(err, fault.HostKeyChanged, fault.VersionMismatch, fault.NotConnected) {
		return e.lost(fault.From(err))
	}
	return err
}

// lost words the end of a call whose answer never came.
func (e *exchange) lost(cause *fault.Error) error {
	if e.request.Epoch != "" && (e.decoded == nil || e.decoded.Op.Changes) {
		return fault.New(fault.OutcomeUnknown, "%s may or may not have run: %s", e.request.Op, cause.Message)
	}
	return cause
}

// attempt sends the request over one connection, and reads its response.
func (e *exchange) attempt(ctx context.Context) (Reply, error) {
	e.connected = false
	admin := e.decoded != nil && e.decoded.Op.Admin
	to, err := e.client.resolve(admin)
	if err != nil {
		return Reply{}, err
	}
	e.route = to.route()
	open := api.Open{Kind: api.StreamCall}
	if to.daemon == home.Link && e.decoded != nil {
		if err := offerFor(ctx, e.decoded, &open); err != nil {
			return Reply{}, err
		}
	}
	conn, err := e.client.dial(ctx, to, open, true)
	if err != nil {
		return Reply{}, err
	}
	defer conn.Close()
	if err := conn.Queue(tunnel.FrameMessage, e.request); err != nil {
		return Reply{}, err
	}
	_ = conn.Flush() // A refusal may be waiting, and otherwise the read fails too.

	stopClosing := context.AfterFunc(ctx, func() { _ = conn.Close() })
	defer stopClosing()
	if e.expiry.IsZero() {
		e.expiry = time.Now().Add(e.deadline + answerGrace)
	}
	ready, err := awaitReady(conn, min(readyTimeout, time.Until(e.expiry)))
	if err != nil {
		return Reply{}, err
	}
	e.route, e.release, e.connected = ready.Route, ready.Release, true
	if e.request.Epoch == "" {
		e.request.Epoch = ready.Epoch
	}
	if !admin {
		e.client.pin(to)
	}
	select {
	case e.client.reached <- struct{}{}:
	default:
	}

	if len(e.uploads) > 0 {
		began := time.Now()
		// After a broken write, the read below finds the broker's reason, or the same break.
		err := e.sendUploads(conn)
		// Sending is not part of the call's time, and the last megabytes are still on their way.
		e.expiry = e.expiry.Add(time.Since(began) + tunnel.StallTimeout)
		if err != nil && (!isBreak(err) || errors.Is(err, os.ErrDeadlineExceeded)) {
			return Reply{}, err
		}
	}
	stopClosing()
	return e.receive(ctx, conn)
}

func (e *exchange) receive(ctx context.Context, conn *tunnel.Conn) (Reply, error) {
	finished := make(chan struct{})
	defer close(finished)
	defer context.AfterFunc(ctx, func() {
		_ = conn.Send(tunnel.FrameCancel, nil)
		select {
		case <-finished:
		case <-time.After(cancelTimeout):
			_ = conn.Close()
		}
	})()
	_ = conn.SetReadDeadline(e.expiry)
	_, size, err := conn.Peek()
	if err != nil {
		return Reply{}, err
	}
	var response api.Response
	// Nor is receiving: a long answer that is cut is asked for again.
	defer func(began time.Time) { e.expiry = e.expiry.Add(time.Since(began)) }(time.Now())
	if err := conn.ReceiveWithin(tunnel.TimeoutFor(size), tunnel.FrameMessage, &response); err != nil {
		return Reply{}, err
	}
	reply, err := e.saveFiles(conn, response)
	if err == nil {
		_ = conn.Send(tunnel.FrameDone, nil) // Without it the broker only keeps the result for longer.
	}
	return reply, err
}
