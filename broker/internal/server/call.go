package server

import (
	"context"
	"errors"
	"os"
	"time"

	"tabwire/auth"
	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/forward"
	"tabwire/broker/internal/spool"
	"tabwire/tunnel"
)

// serveCall reads a request, runs it unless it has run, and writes its response.
func (s *Server) serveCall(stream *Stream) error {
	_ = stream.SetReadDeadline(time.Now().Add(tunnel.StallTimeout))
	_, size, err := stream.Peek()
	if err != nil {
		return err
	}
	if err := stream.owner.buffered.take(int64(size)); err != nil {
		return err
	}
	defer stream.owner.buffered.give(int64(size))
	var request api.Request
	if err := stream.ReceiveWithin(tunnel.TimeoutFor(size), tunnel.FrameMessage, &request); err != nil {
		return err
	}
	spooled, err := checkRequest(request, stream.login.Identity)
	if err != nil {
		return err
	}
	if err := stream.owner.spooled.take(spooled); err != nil {
		return err
	}
	defer stream.owner.spooled.give(spooled)
	files, err := s.receiveFiles(stream, request.Files)
	defer spool.RemoveAll(files)
	if err != nil {
		return err
	}
	return s.answer(stream, request, files)
}

// checkRequest returns the size of the request's files.
func checkRequest(request api.Request, who auth.Identity) (spooled int64, err error) {
	if request.ID == "" || len(request.ID) > maxCallIDLength {
		return 0, fault.New(fault.ProtocolError, "a request needs an id of up to %d characters", maxCallIDLength)
	}
	if len(request.Files) > api.MaxFiles {
		return 0, fault.New(fault.TooLarge, "a call carries at most %d files", api.MaxFiles)
	}
	for _, file := range request.Files {
		if file.Size < 0 || file.Size > api.MaxFileSize {
			return 0, fault.New(fault.TooLarge, "%.70q is over the limit of %d bytes a file", file.Name, int64(api.MaxFileSize))
		}
		spooled += file.Size
	}
	// The gate has the last word on scopes. This only spares the disk a transfer that it is sure to refuse.
	if op, err := api.Lookup(request.Op); err == nil && spooled > 0 && op.Scope != "" && !who.Has(op.Scope) {
		return 0, fault.New(fault.ScopeMissing, "%s needs the scope %q", op.Name, op.Scope)
	}
	return spooled, nil
}

func (s *Server) receiveFiles(stream *Stream, announced []api.FileInfo) ([]*spool.File, error) {
	files := make([]*spool.File, 0, len(announced))
	for _, info := range announced {
		file := s.Spool.Create(info)
		files = append(files, file)
		if err := stream.ReceiveBytes(file, info.Size); err != nil {
			return files, err
		}
		if file.Info().SHA256 != info.SHA256 {
			return files, fault.New(fault.FileError, "%.70q arrived with the wrong checksum", info.Name).
				WithHint("If it changed while it was being sent, send it again.")
		}
	}
	return files, nil
}

func (s *Server) answer(stream *Stream, request api.Request, files []*spool.File) error {
	op, err := api.Lookup(request.Op)
	changes := err == nil && op.Changes
	answered, ok := s.beginCall()
	if !ok {
		return tunnel.ErrDropped // The client sends it again, to the next broker.
	}
	defer answered()
	c, isNew, err := stream.owner.results.join(stream.login.Valid, request, changes)
	if err != nil {
		return err
	}
	disconnected := make(chan disconnectReason, 1)
	gone := make(chan struct{})
	go func() {
		disconnected <- watchClient(stream, c)
		close(gone)
	}()
	if isNew {
		outcome, produced := s.run(c, stream, request, files)
		stream.owner.results.finish(c, outcome, produced)
	}
	select {
	case <-c.done:
		if err := respond(stream, c); err != nil {
			_ = stream.Close()
		}
		_ = stream.SetReadDeadline(time.Now().Add(doneTimeout))
	case <-gone:
	}
	answered()
	stream.owner.results.leave(c, <-disconnected)
	return nil
}

func (s *Server) run(c *call, stream *Stream, request api.Request, files []*spool.File) (api.Outcome, []*spool.File) {
	defer context.AfterFunc(s.life, c.cancel)()
	ctx := c.ctx
	if stream.via != nil {
		ctx = forward.WithOffer(ctx, stream.Open)
	}
	outcome, produced := s.Engine.Call(ctx, stream.caller, request.Call, files)
	switch {
	case outcome.Error == nil:
	case stream.login.Valid.Err() != nil:
		outcome.Error = fault.From(context.Cause(stream.login.Valid))
	case s.life.Err() != nil && outcome.Error.Code == fault.Cancelled && c.changes:
		outcome.Error = fault.New(fault.OutcomeUnknown, "%s may or may not have run: the broker stopped meanwhile", request.Op)
	case s.life.Err() != nil && outcome.Error.Code == fault.Cancelled:
		outcome.Error = fault.New(fault.NotConnected, "the broker stopped during the call")
	}
	return outcome, produced
}

// watchClient reads what a client may send while its call runs, until it disconnects.
func watchClient(stream *Stream, c *call) disconnectReason {
	for {
		frame, _, err := stream.Peek()
		switch {
		case errors.Is(err, tunnel.ErrDropped) || errors.Is(err, os.ErrDeadlineExceeded):
			return disconnectBroken
		case err == nil && frame == tunnel.FrameDone:
			return disconnectDone
		case err == nil && stream.Receive(tunnel.FrameCancel, nil) == nil:
			c.cancel()
		default:
			c.cancel()
			_ = stream.Close() // Stops a response that nobody reads.
			return disconnectAbandoned
		}
	}
}

func respond(stream *Stream, c *call) error {
	response := api.Response{Outcome: c.outcome}
	for _, file := range c.files {
		response.Files = append(response.Files, file.Info())
	}
	if err := stream.Queue(tunnel.FrameMessage, response); err != nil {
		return stream.Send(tunnel.FrameMessage, api.Response{Outcome: api.Failed(fault.From(err).Within("the call ran, but its result cannot be sent"))})
	}
	for i, file := range c.files {
		if err := stream.QueueBytes(file.Reader(), response.Files[i].Size); err != nil {
			return err
		}
	}
	return stream.Flush()
}
