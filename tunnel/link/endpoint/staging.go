package endpoint

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"tabwire/auth/fault"
	"tabwire/auth/home"
	"tabwire/broker/api"
)

const (
	// maxStagedFiles bounds one upload, which may be of a folder.
	maxStagedFiles = 10_000
	// maxContexts bounds the download folders that are remembered, and maxArrivals the downloads that cross at once.
	maxContexts = 1000
	maxArrivals = 64
)

// staging copies files between this machine and an isolated browser's own folder, inside the client's stream.
type staging struct {
	mu sync.Mutex
	// folders is where each browser context's downloads go.
	folders map[string]downloadBehavior
	// arrivals is used by the broker's reader alone. A nil file has failed.
	arrivals map[string]arrival
}

type arrival struct {
	file *home.Pending
	path string
}

var stagedMethods = [][]byte{[]byte(`"DOM.setFileInputFiles"`), []byte(`.setDownloadBehavior"`)}

// stage does this machine's part of a command, and returns what is to go to the broker, if anything.
func (r *relay) stage(data []byte) []byte {
	var message api.CDPMessage
	if !slices.ContainsFunc(stagedMethods, func(name []byte) bool { return bytes.Contains(data, name) }) || json.Unmarshal(data, &message) != nil {
		return data
	}
	switch message.Method {
	case "Browser.setDownloadBehavior", "Page.setDownloadBehavior":
		var behavior downloadBehavior
		r.mu.Lock()
		defer r.mu.Unlock()
		if r.folders == nil || len(r.folders) >= maxContexts {
			r.folders = map[string]downloadBehavior{"": r.folders[""]}
		}
		if json.Unmarshal(message.Params, &behavior) == nil {
			r.folders[behavior.BrowserContextID] = behavior
		}
	case "DOM.setFileInputFiles":
		staged, err := r.stageUpload(message)
		if err != nil {
			r.answer(message, fault.From(err))
		}
		return staged
	}
	return data
}

// stageUpload sends a command's files ahead of it, and names each by its id and name.
func (r *relay) stageUpload(message api.CDPMessage) ([]byte, error) {
	var params map[string]json.RawMessage
	var paths []string
	if json.Unmarshal(message.Params, &params) != nil || json.Unmarshal(params["files"], &paths) != nil {
		return nil, fault.New(fault.InvalidParams, "%s takes a list of files", message.Method)
	}
	staged, count := []string{}, 0
	for _, given := range paths {
		id := rand.Text()
		files, err := filesUnder(r.Dir, given, maxStagedFiles-count)
		for _, file := range files {
			if err == nil {
				err = r.sendFile(id, file)
			}
		}
		if err != nil {
			return nil, err
		}
		staged, count = append(staged, id+"/"+filepath.Base(given)), count+len(files)
	}
	params["files"], _ = json.Marshal(staged) // These are plain data.
	message.Params, _ = json.Marshal(params)
	return json.Marshal(message)
}

func (r *relay) sendFile(id string, file localFile) error {
	source, err := r.client.OpenFile(file.path)
	if err != nil {
		return err
	}
	defer source.Close()
	for piece := make([]byte, api.CDPPieceBytes); ; {
		size, err := io.ReadFull(source, piece)
		if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
			return fault.File("read", file.path, err)
		}
		if err := r.toBroker(api.CDPNotice(api.CDPFile, api.CDPAside{ID: id, Path: file.name, Data: piece[:size]})); err != nil || size < len(piece) {
			return err
		}
	}
}

// localFile is one to upload. Its name starts with that of the folder that was given, if one was.
type localFile struct{ path, name string }

func filesUnder(base, given string, most int) (files []localFile, err error) {
	if !filepath.IsAbs(given) {
		given = filepath.Join(base, given)
	}
	if info, err := os.Stat(given); err != nil || !info.IsDir() {
		return []localFile{{given, filepath.Base(given)}}, nil //nolint:nilerr // Opening it says what is wrong.
	}
	err = fs.WalkDir(os.DirFS(given), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return fault.File("read", filepath.Join(given, name), err)
		case len(files) >= most:
			return fault.New(fault.TooLarge, "%s holds more than %d files", given, most).WithHint("Upload a part of it, or an archive.")
		case !entry.IsDir():
			files = append(files, localFile{filepath.Join(given, name), filepath.Base(given) + "/" + name})
		}
		return nil
	})
	if err == nil && len(files) == 0 {
		err = fault.New(fault.FileError, "%s holds no file", given).WithHint("Name a file, or a folder that has some.")
	}
	return files, err
}

// takePiece writes only into the folder that the client named, whatever the broker says.
func (r *relay) takePiece(data []byte) {
	var message struct{ Params api.CDPAside }
	if json.Unmarshal(data, &message) != nil {
		return
	}
	piece := message.Params
	arriving, begun := r.arrivals[piece.ID]
	if !begun {
		arriving = r.beginArrival(piece)
	}
	if arriving.file != nil {
		if _, err := arriving.file.Write(piece.Data); err != nil {
			arriving.file.Discard()
			arriving.file = nil
		}
	}
	if r.arrivals[piece.ID] = arriving; !piece.Last {
		return
	}
	delete(r.arrivals, piece.ID)
	saved := api.CDPAside{GUID: piece.ID}
	if arriving.file != nil && arriving.file.Commit() == nil {
		saved.Path = arriving.path
	}
	r.transfer(func() { _ = r.toBroker(api.CDPNotice(api.CDPSaved, saved)) }) // The relay notices a broker that has left.
}

func (r *relay) beginArrival(first api.CDPAside) (begun arrival) {
	if len(r.arrivals) >= maxArrivals {
		r.discardArrivals()
	}
	if r.arrivals == nil {
		r.arrivals = map[string]arrival{}
	}
	r.mu.Lock()
	to := r.folders[first.Context]
	r.mu.Unlock()
	if to.Behavior == "allowAndName" {
		first.Path = first.ID
	}
	if to.DownloadPath != "" {
		begun.file, begun.path, _ = r.client.CreateFile(to.DownloadPath, first.Path) // The client hears that it was cancelled.
	}
	return begun
}

func (r *relay) discardArrivals() {
	for _, arriving := range r.arrivals {
		if arriving.file != nil {
			arriving.file.Discard()
		}
	}
	r.arrivals = nil
}
