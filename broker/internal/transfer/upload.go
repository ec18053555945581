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

// showPaths gives the page's scripts what a folder's files have. No script can make a file with a relative path,
// so each has its path as its name, which is also what a form submits.
const showPaths = `function () {
  const show = () => {
    for (const file of this.files) {
      const path = file.name;
      if (path.includes('/')) Object.defineProperties(file, { name: { value: path.split('/').pop() }, webkitRelativePath: { value: path } });
    }
  };
  for (const place of [window, this]) place.addEventListener('input', show, { capture: true, once: true });
}`

// SetFiles makes files the choice of the file input with that backend node id.
func SetFiles(frame *page.Frame, backendNodeID int, files []*spool.File) error {
	input, err := frame.LibraryObject(backendNodeID)
	if err != nil {
		return err
	}
	defer frame.Release(input)
	var takesFolder bool
	if err := frame.Wait(frame.StartOn(input, uploadModule, "checkInput", len(files)), &takesFolder); err != nil {
		return err
	}
	if err := stage(frame, files, takesFolder); err != nil {
		return err
	}
	if takesFolder {
		element, err := frame.ElementOfNode(backendNodeID)
		if err == nil {
			_, err = element.CallInPage(showPaths, "")
		}
		if err != nil {
			return err
		}
	}
	// A change handler may raise a dialog or submit the form, and the files were given all the same.
	if err = frame.Wait(frame.StartOn(input, uploadModule, "giveFiles"), nil); fault.Is(err, fault.DialogOpen) || errors.Is(err, bridge.ErrDocumentGone) {
		return nil
	}
	return err
}

// Stage puts files into a document, for its library to give to an input or drop.
func Stage(frame *page.Frame, files []*spool.File) error { return stage(frame, files, false) }

func stage(frame *page.Frame, files []*spool.File, withPaths bool) error {
	described := []bridge.Params{}
	for _, file := range files {
		info := file.Info()
		kind, _, _ := mime.ParseMediaType(cmp.Or(info.MIME, mime.TypeByExtension(path.Ext(info.Name))))
		if withPaths {
			info.Name = cmp.Or(info.InFolder, info.Name)
		}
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
