// Package tunnel carries streams between a link and a broker: SSH for privacy and
// identity, yamux for streams, frames on each stream, and pacing for bulk data.
// It knows nothing of browsers.
package tunnel

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"net"
	"sync"
	"time"

	"tabwire/auth/fault"
)

// Version is the wire protocol's. A change that an older peer could not ignore raises it.
const Version = 1

// Frame is a frame's type. On the wire a frame is this one byte, the payload's
// length as four bytes in network order, and the payload.
type Frame byte

const (
	// FrameOpen starts a stream, and says in JSON who asks for what.
	FrameOpen Frame = 'O'
	// FrameReady says in JSON that the stream was accepted.
	FrameReady Frame = 'R'
	// FrameMessage is JSON: a request, or its response.
	FrameMessage Frame = 'M'
	// FrameBytes is a piece of a file that a message announced.
	FrameBytes Frame = 'B'
	// FrameCancel asks the broker to stop the call. The response still follows.
	FrameCancel Frame = 'C'
	// FrameDone says that the response arrived whole, so the broker may forget it.
	FrameDone Frame = 'D'
	// FrameError is a fault in JSON. It refuses the stream, and nothing follows.
	FrameError Frame = 'E'
)

const (
	headerSize = 5
	// MaxMessageSize bounds a request or response, without its files.
	MaxMessageSize = 32 << 20
	// maxControlSize bounds the frames that are read before any token is checked.
	maxControlSize = 16 << 10
	// maxPieceSize bounds a piece of a file, and so the memory that a transfer takes.
	maxPieceSize = 64 << 10

	// StallTimeout is how long a transfer may make no progress.
	StallTimeout = 30 * time.Second
	// refusalLinger lets a peer that is still sending read why it was refused.
	refusalLinger = time.Second
)

// TimeoutFor is how long a message of that size may take to arrive, on a link as slow as a piece a second.
func TimeoutFor(size int) time.Duration {
	return StallTimeout + time.Duration(size/maxPieceSize)*time.Second
}

// limit is the largest payload of the type, or -1 for an unknown type.
func (f Frame) limit() int {
	switch f {
	case FrameOpen, FrameReady, FrameError:
		return maxControlSize
	case FrameMessage:
		return MaxMessageSize
	case FrameBytes:
		return maxPieceSize
	case FrameCancel, FrameDone:
		return 0
	}
	return -1
}

// Conn reads and writes frames. One goroutine may read while any number write.
// Read and Write pass raw bytes, for streams that stop using frames once they are open.
//
// A *fault.Error from a method is the peer's refusal or its bad frame. Any other error is a broken connection.
type Conn struct {
	net.Conn
	reader *bufio.Reader

	writeMu sync.Mutex
	queued  bytes.Buffer
}

// NewConn starts using frames on conn.
func NewConn(conn net.Conn) *Conn { return &Conn{Conn: conn, reader: bufio.NewReader(conn)} }

func (c *Conn) Read(p []byte) (int, error) { return c.reader.Read(p) }

// Peek waits for the next frame and returns its type and size, leaving it unread.
func (c *Conn) Peek() (Frame, int, error) {
	header, err := c.reader.Peek(headerSize)
	if err != nil {
		if len(header) > 0 && errors.Is(err, io.EOF) {
			err = io.ErrUnexpectedEOF
		}
		return 0, 0, err
	}
	frame, size := Frame(header[0]), int64(binary.BigEndian.Uint32(header[1:]))
	switch limit := frame.limit(); {
	case limit < 0:
		return 0, 0, fault.New(fault.ProtocolError, "the peer sent a frame of unknown type %#02x", header[0])
	case size > int64(limit):
		return 0, 0, oversized(frame, size)
	}
	return frame, int(size), nil
}

// Receive reads the next frame, which must be of the wanted type, and decodes its JSON into value unless that is nil.
func (c *Conn) Receive(want Frame, value any) error {
	size, err := c.start(want)
	if err != nil {
		return err
	}
	return c.decode(size, value)
}

// ReceiveWithin is Receive with a deadline.
func (c *Conn) ReceiveWithin(patience time.Duration, want Frame, value any) error {
	_ = c.SetReadDeadline(time.Now().Add(patience))
	defer func() { _ = c.SetReadDeadline(time.Time{}) }()
	return c.Receive(want, value)
}

// start consumes the header of a frame of the wanted type.
func (c *Conn) start(want Frame) (size int, err error) {
	frame, size, err := c.Peek()
	if err != nil {
		return 0, err
	}
	_, _ = c.reader.Discard(headerSize) // Peek buffered it.
	switch frame {
	case want:
		return size, nil
	case FrameError:
		refusal := fault.New(fault.ProtocolError, "the peer refused and gave no reason")
		if err := c.decode(size, refusal); err != nil {
			return 0, err
		}
		return 0, refusal
	}
	return 0, fault.New(fault.ProtocolError, "the peer sent a frame of type %c where %c belongs", frame, want)
}

func (c *Conn) decode(size int, value any) error {
	payload, err := c.payload(size)
	if err != nil || value == nil {
		return err
	}
	if err := json.Unmarshal(payload, value); err != nil {
		return fault.New(fault.ProtocolError, "the peer sent a garbled frame: %v", err)
	}
	return nil
}

// Queue adds a frame to the next write. Its payload is value as JSON, or empty for nil.
func (c *Conn) Queue(frame Frame, value any) error {
	c.writeMu.Lock()
	defer c.writeMu.Unlock()
	start := c.queued.Len()
	c.queued.Write([]byte{byte(frame), 0, 0, 0, 0})
	if value == nil {
		return nil
	}
	encoder := json.NewEncoder(&c.queued)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		c.queued.Truncate(start)
		return fault.New(fault.InvalidParams, "the message has no JSON form: %v", err)
	}
	c.queued.Truncate(c.queued.Len() - len("\n"))
	size := c.queued.Len() - start - headerSize
	if size > frame.limit() {
		c.queued.Truncate(start)
		return oversized(frame, int64(size))
	}
	binary.BigEndian.PutUint32(c.queued.Bytes()[start+1:], uint32(size))
	return nil
}

// QueueUnread adds the bytes that from has already taken off its connection, so that a relay forwards them in one write.
func (c *Conn) QueueUnread(from *Conn) {
	c.writeMu.Lock()
	defer c.writeMu.Unlock()
	_, _ = io.CopyN(&c.queued, from.reader, int64(from.reader.Buffered())) // Both are memory.
}

// Flush writes what is queued.
func (c *Conn) Flush() error {
	c.writeMu.Lock()
	defer c.writeMu.Unlock()
	defer c.queued.Reset()
	for c.queued.Len() > 0 {
		_ = c.SetWriteDeadline(time.Now().Add(StallTimeout))
		if _, err := c.Write(c.queued.Next(2 * maxPieceSize)); err != nil {
			return err
		}
	}
	_ = c.SetWriteDeadline(time.Time{})
	return nil
}

// Send writes a frame, behind any that are queued.
func (c *Conn) Send(frame Frame, value any) error {
	if err := c.Queue(frame, value); err != nil {
		return err
	}
	return c.Flush()
}

// QueueBytes adds exactly size bytes of source as byte frames, writing as the queue fills. Call Flush after the last.
func (c *Conn) QueueBytes(source io.Reader, size int64) error {
	piece := make([]byte, headerSize+min(size, maxPieceSize))
	piece[0] = byte(FrameBytes)
	for size > 0 {
		n, err := io.ReadFull(source, piece[headerSize:headerSize+min(size, maxPieceSize)])
		if err != nil {
			return fault.New(fault.FileError, "the file could not be read to its end: %v", err)
		}
		size -= int64(n)
		binary.BigEndian.PutUint32(piece[1:], uint32(n))
		c.writeMu.Lock()
		c.queued.Write(piece[:headerSize+n])
		full := c.queued.Len() >= maxPieceSize
		c.writeMu.Unlock()
		if full {
			if err := c.Flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

// ReceiveBytes copies byte frames of exactly size bytes in all to sink.
func (c *Conn) ReceiveBytes(sink io.Writer, size int64) error {
	defer func() { _ = c.SetReadDeadline(time.Time{}) }()
	piece := make([]byte, min(max(size, 0), maxPieceSize))
	for size > 0 {
		_ = c.SetReadDeadline(time.Now().Add(StallTimeout))
		n, err := c.start(FrameBytes)
		if err != nil {
			return truncated(err)
		}
		if n == 0 || int64(n) > size {
			return fault.New(fault.ProtocolError, "the peer sent a piece of %d bytes with %d left of the file", n, size)
		}
		if _, err := io.ReadFull(c.reader, piece[:n]); err != nil {
			return truncated(err)
		}
		if _, err := sink.Write(piece[:n]); err != nil {
			return err
		}
		size -= int64(n)
	}
	return nil
}

// Refuse tells the peer why its stream ends. The caller still closes the connection.
func (c *Conn) Refuse(reason error) {
	if errors.Is(reason, io.ErrUnexpectedEOF) {
		reason = fault.New(fault.ProtocolError, "the stream ended inside a frame")
	}
	// Any other failure is the connection's. To name it would stop a client that should try again.
	refusal, ok := errors.AsType[*fault.Error](reason)
	if !ok || c.Send(FrameError, refusal) != nil {
		return
	}
	_ = c.CloseWrite()
	_ = c.SetReadDeadline(time.Now().Add(refusalLinger))
	_, _ = io.Copy(io.Discard, c.reader)
}

// CloseWrite tells the peer that nothing more will be sent.
func (c *Conn) CloseWrite() error { return closeWrite(c.Conn) }

// CheckVersion refuses a peer that speaks another version of the protocol.
func CheckVersion(peer string, version int) error {
	if version == Version {
		return nil
	}
	return fault.New(fault.VersionMismatch, "%s speaks protocol %d, and its peer speaks %d", peer, version, Version).
		WithHint("Install the same tabwire on both sides, then run `tabwire stop` to end the older daemon.")
}

func oversized(frame Frame, size int64) error {
	return fault.New(fault.TooLarge, "a frame of %d bytes is over the limit of %d", size, frame.limit())
}

func truncated(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}
