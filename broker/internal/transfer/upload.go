package transfer

import (
	"cmp"
	"errors"
	"io"
	"mime"
	"path"

	"tabwire/auth/fault"
	"tabwire/bridge"
	"tabwire/broker/internal/page"
	"tabwire/broker/internal/spool"
)

const (
	uploadModule = "act/upload.js"
	// pieceBytes keeps each message to the extension small, so that other calls pass between them.
	pieceBytes = 512 << 10
)

// SetFiles makes files the choice of the file input with that backend node id.
func SetFiles(frame *page.Frame, backendNodeID int, files []*spool.File) error {
	input, err := frame.LibraryObject(backendNodeID)
	if err != nil {
		return err
	}
	defer frame.Release(input)
	if err := frame.Wait(frame.StartOn(input, uploadModule, "checkInput", len(files)), nil); err != nil {
		return err
	}
	if err := Stage(frame, files); err != nil {
		return err
	}
	// A change handler may raise a dialog or submit the form, and the files were given all the same.
	if err = frame.Wait(frame.StartOn(input, uploadModule, "giveFiles"), nil); fault.Is(err, fault.DialogOpen) || errors.Is(err, bridge.ErrDocumentGone) {
		return nil
	}
	return err
}

// Stage puts files into a document, for its library to give to an input or drop.
func Stage(frame *page.Frame, files []*spool.File) error {
	described := []bridge.Params{}
	for _, file := range files {
		info := file.Info()
		kind, _, _ := mime.ParseMediaType(cmp.Or(info.MIME, mime.TypeByExtension(path.Ext(info.Name))))
		described = append(described, bridge.Params{"name": info.Name, "type": kind})
	}
	if err := frame.Call(uploadModule, "stage", nil, described); err != nil {
		return err
	}
	piece := make([]byte, pieceBytes)
	for index, file := range files {
		for content, left := file.Reader(), file.Info().Size; left > 0; left -= pieceBytes {
			read, err := io.ReadFull(content, piece[:min(left, pieceBytes)])
			if err == nil {
				err = frame.Call(uploadModule, "addPiece", nil, index, piece[:read])
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}
