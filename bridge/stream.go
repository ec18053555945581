package bridge

import (
	"context"
	"io"
)

const (
	// streamPieceBytes keeps each message from the extension small, so that other calls pass between them.
	streamPieceBytes = 256 << 10
	// streamPiecesAhead lets Chrome, the extension and the broker each work on one.
	streamPiecesAhead = 3
)

// streamPiece has bytes if the extension has decoded it.
type streamPiece struct {
	Data               string
	Base64Encoded, EOF bool

	bytes []byte
}

// CopyStream writes what is left of one of Chrome's IO streams. The caller closes the stream.
func (t *Target) CopyStream(ctx context.Context, to io.Writer, handle string) error {
	var asked []*Pending
	defer func() {
		for _, pending := range asked {
			pending.abandon()
		}
	}()
	for {
		for len(asked) < streamPiecesAhead {
			asked = append(asked, t.Start("IO.read", Params{"handle": handle, "size": streamPieceBytes}))
		}
		var piece streamPiece
		if err := asked[0].Wait(ctx, &piece); err != nil {
			return err
		}
		asked = asked[1:]
		var err error
		if piece.bytes == nil {
			piece.bytes, err = Body{Body: piece.Data, Base64Encoded: piece.Base64Encoded}.Bytes()
		}
		if err == nil {
			_, err = to.Write(piece.bytes)
		}
		if err != nil || piece.EOF {
			return err
		}
	}
}
