package isolated

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"tabwire/auth"
	"tabwire/auth/fault"
	"tabwire/broker/api"
)

const (
	// maxUploadBytes bounds what one client has put into the browser's folder, where it stays until the browser ends.
	maxUploadBytes = api.MaxFileSize
	maxUploads     = 100_000
	// maxDownloads bounds those that are under way, and maxContexts those that have a folder for them.
	maxDownloads = 256
	maxContexts  = 100_000
)

// files is what crosses between a client's machine and the browser's folder. Chrome is given no other path.
type files struct {
	work sync.WaitGroup

	// These three are used by the client's reader alone. failure is that of an upload whose command is yet to come.
	uploaded, uploads int
	failure           error

	mu sync.Mutex
	// contexts holds the browser context of each download folder, by its number.
	contexts []string
	// hears says that the client asked for the events.
	hears     bool
	downloads map[string]*download
}

type download struct {
	name string
	// completed is the event that waits until the file has arrived.
	completed api.CDPMessage
}

func (c *client) requireFiles() error {
	return c.call.RequireScope(auth.ScopeFiles)
}

// folder is one of the client's own, inside the browser's.
func (c *client) folder(names ...string) string {
	return filepath.Join(append([]string{c.process.Folder(), "clients", c.root}, names...)...)
}

// takeAside handles what the endpoint itself says. A client that says the same gains nothing by it.
func (c *client) takeAside(message api.CDPMessage) bool {
	var aside api.CDPAside
	if json.Unmarshal(message.Params, &aside) != nil {
		return false
	}
	switch message.Method {
	case api.CDPFile:
		if c.files.failure == nil {
			c.files.failure = c.takePiece(aside)
		}
	case api.CDPSaved:
		c.finishDownload(aside.GUID, aside.Path)
	default:
		return false
	}
	return true
}

func (c *client) uploadPath(name string) (string, error) {
	local, err := filepath.Localize(name)
	if err != nil || local == "." {
		return "", refuse("%.100q is no name of a file that was sent", name)
	}
	return c.folder("uploads", local), c.requireFiles()
}

func (c *client) takePiece(piece api.CDPAside) error {
	name, err := c.uploadPath(piece.ID + "/" + piece.Path)
	if err != nil {
		return err
	}
	c.files.uploads++
	if c.files.uploaded += len(piece.Data); int64(c.files.uploaded) > maxUploadBytes || c.files.uploads > maxUploads {
		return fault.New(fault.TooLarge, "one connection uploads at most %d MiB", maxUploadBytes>>20).WithHint("Connect again.")
	}
	if err = os.MkdirAll(filepath.Dir(name), 0o700); err == nil {
		var file *os.File
		if file, err = os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err == nil {
			_, err = file.Write(piece.Data)
			err = cmp.Or(err, file.Close())
		}
	}
	if err != nil {
		return fault.New(fault.FileError, "the broker cannot hold %.100s: %w", path.Base(piece.Path), errors.Unwrap(err)).WithHint("Free some disk space on the browser's machine.")
	}
	return nil
}

// pointAtUploads swaps the names of the files that came before a command for their paths.
func (c *client) pointAtUploads(p params) (err error) {
	if err, c.files.failure = c.files.failure, nil; err != nil {
		return err
	}
	paths := []string{}
	for _, name := range param[[]string](p, "files") {
		staged, err := c.uploadPath(name)
		if err != nil {
			return err
		}
		paths = append(paths, staged)
	}
	p.set("files", paths)
	return nil
}

// directDownloads has Chrome save into the browser's folder. Playwright asks as it connects, so a token without the scope is not refused here.
func (c *client) directDownloads(p params) error {
	f := &c.files
	f.mu.Lock()
	defer f.mu.Unlock()
	f.hears = f.hears || param[bool](p, "eventsEnabled")
	delete(p, "downloadPath")
	switch behavior := param[string](p, "behavior"); {
	case !strings.HasPrefix(behavior, "allow"):
	case c.requireFiles() != nil:
		p.set("behavior", "deny")
	case len(f.contexts) == maxContexts:
		return fault.New(fault.RateLimited, "one connection sets at most %d download folders", maxContexts).WithHint("Connect again.")
	default:
		p.set("behavior", "allowAndName")
		p.set("downloadPath", c.folder("downloads", strconv.Itoa(len(f.contexts))))
		f.contexts = append(f.contexts, param[string](p, "browserContextId"))
	}
	p.set("eventsEnabled", f.hears || len(f.contexts) > 0)
	return nil
}

// noteDownload passes an event on, but that of a download's end only once the client has the file.
func (c *client) noteDownload(event api.CDPMessage) {
	var p params
	if json.Unmarshal(event.Params, &p) != nil {
		return
	}
	f, guid, state := &c.files, param[string](p, "guid"), param[string](p, "state")
	delete(p, "filePath")
	event.Params = encode(p)
	f.mu.Lock()
	begun, hears, contexts := f.downloads[guid], f.hears, f.contexts
	switch {
	case event.Method == "Browser.downloadWillBegin" && len(f.downloads) < maxDownloads:
		if f.downloads == nil {
			f.downloads = map[string]*download{}
		}
		f.downloads[guid] = &download{name: param[string](p, "suggestedFilename")}
	case state == "canceled":
		delete(f.downloads, guid)
	case state == "completed" && begun != nil && c.call.Err() == nil:
		begun.completed, hears = event, false
		f.work.Go(func() { c.sendDownload(guid, begun.name, contexts) })
	}
	f.mu.Unlock()
	if hears {
		c.emit(event.SessionID, event.Method, event.Params)
	}
}

func (c *client) sendDownload(guid, name string, contexts []string) {
	for number, context := range slices.Backward(contexts) {
		file, err := os.Open(c.folder("downloads", strconv.Itoa(number), filepath.Base(guid)))
		if err != nil {
			continue
		}
		for piece, last := make([]byte, api.CDPPieceBytes), false; !last && c.call.Err() == nil; {
			size, err := io.ReadFull(file, piece)
			if last = errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF); err != nil && !last {
				c.finishDownload(guid, "")
				break
			}
			c.toClient(api.CDPNotice(api.CDPFile, api.CDPAside{ID: guid, Path: name, Context: context, Data: piece[:size], Last: last}))
		}
		_, _ = file.Close(), os.Remove(file.Name()) // It goes with the browser's folder in any case.
		return
	}
	c.finishDownload(guid, "")
}

// finishDownload tells the client where the file is, or with no path that it did not get it.
func (c *client) finishDownload(guid, savedAt string) {
	f := &c.files
	f.mu.Lock()
	finished, hears := f.downloads[guid], f.hears
	delete(f.downloads, guid)
	var event api.CDPMessage
	if finished != nil {
		event = finished.completed
	}
	f.mu.Unlock()
	var p params
	if !hears || json.Unmarshal(event.Params, &p) != nil {
		return
	}
	if savedAt == "" {
		p.set("state", "canceled")
	} else {
		p.set("filePath", savedAt)
	}
	c.emit(event.SessionID, event.Method, p)
}
