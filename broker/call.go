package broker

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
func (b *Broker) serveCall(s *stream) error {
	_ = s.SetReadDeadline(time.Now().Add(tunnel.StallTimeout))
	_, size, err := s.Peek()
	if err != nil {
		return err
	}
	if err := s.owner.buffered.take(int64(size)); err != nil {
		return err
	}
	defer s.owner.buffered.give(int64(size))
	var request api.Request
	if err := s.ReceiveWithin(tunnel.Patience(size), tunnel.FrameMessage, &request); err != nil {
		return err
	}
	spooled, err := checkRequest(request, s.login.Identity)
	if err != nil {
		return err
	}
	if err := s.owner.spooled.take(spooled); err != nil {
		return err
	}
	defer s.owner.spooled.give(spooled)
	files, err := b.receiveFiles(s, request.Files)
	defer spool.RemoveAll(files)
	if err != nil {
		return err
	}
	return b.answer(s, request, files)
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

func (b *Broker) receiveFiles(s *stream, announced []api.FileInfo) ([]*spool.File, error) {
	files := make([]*spool.File, 0, len(announced))
	for _, info := range announced {
		file := b.spool.Create(info)
		files = append(files, file)
		if err := s.ReceiveBytes(file, info.Size); err != nil {
			return files, err
		}
		if file.Info().SHA256 != info.SHA256 {
			return files, fault.New(fault.FileError, "%.70q arrived with the wrong checksum", info.Name).
				WithHint("If it changed while it was being sent, send it again.")
		}
	}
	return files, nil
}

func (b *Broker) answer(s *stream, request api.Request, files []*spool.File) error {
	op, err := api.Lookup(request.Op)
	changes := err == nil && op.Changes
	answered, ok := b.beginCall()
	if !ok {
		return tunnel.ErrDropped // The client sends it again, to the next broker.
	}
	defer answered()
	c, isNew, err := s.owner.results.join(s.login.Valid, request, changes)
	if err != nil {
		return err
	}
	parted := make(chan parting, 1)
	gone := make(chan struct{})
	go func() {
		parted <- watchClient(s, c)
		close(gone)
	}()
	if isNew {
		outcome, produced := b.run(c, s, request, files)
		s.owner.results.finish(c, outcome, produced)
	}
	select {
	case <-c.done:
		if err := respond(s, c); err != nil {
			_ = s.Close()
		}
		_ = s.SetReadDeadline(time.Now().Add(donePatience))
	case <-gone:
	}
	answered()
	s.owner.results.leave(c, <-parted)
	return nil
}

func (b *Broker) run(c *call, s *stream, request api.Request, files []*spool.File) (api.Outcome, []*spool.File) {
	defer context.AfterFunc(b.life, c.cancel)()
	ctx := c.ctx
	if s.via != nil {
		ctx = forward.WithOffer(ctx, s.open)
	}
	outcome, produced := b.engine.Call(ctx, s.caller, request.Call, files)
	switch {
	case outcome.Error == nil:
	case s.login.Valid.Err() != nil:
		outcome.Error = fault.From(context.Cause(s.login.Valid))
	case b.life.Err() != nil && outcome.Error.Code == fault.Cancelled && c.changes:
		outcome.Error = fault.New(fault.OutcomeUnknown, "%s may or may not have run: the broker stopped meanwhile", request.Op)
	case b.life.Err() != nil && outcome.Error.Code == fault.Cancelled:
		outcome.Error = fault.New(fault.NotConnected, "the broker stopped during the call")
	}
	return outcome, produced
}

// watchClient reads what a client may send while its call runs, until it parts.
func watchClient(s *stream, c *call) parting {
	for {
		frame, _, err := s.Peek()
		switch {
		case errors.Is(err, tunnel.ErrDropped) || errors.Is(err, os.ErrDeadlineExceeded):
			return partedBroken
		case err == nil && frame == tunnel.FrameDone:
			return partedDone
		case err == nil && s.Receive(tunnel.FrameCancel, nil) == nil:
			c.cancel()
		default:
			c.cancel()
			_ = s.Close() // Stops a response that nobody reads.
			return partedAbandoned
		}
	}
}

func respond(s *stream, c *call) error {
	response := api.Response{Outcome: c.outcome}
	for _, file := range c.files {
		response.Files = append(response.Files, file.Info())
	}
	if err := s.Queue(tunnel.FrameMessage, response); err != nil {
		return s.Send(tunnel.FrameMessage, api.Response{Outcome: api.Failed(fault.From(err).Within("the call ran, but its result cannot be sent"))})
	}
	for i, file := range c.files {
		if err := s.QueueBytes(file.Reader(), response.Files[i].Size); err != nil {
			return err
		}
	}
	return s.Flush()
}
