package client

import (
	"crypto/sha256"
	"encoding/hex"
	"io"
	"mime"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/tunnel"
)

// openUploads opens and sums the call's files before anything is sent, so that a bad one costs no half-done call.
func (e *exchange) openUploads() error {
	takesFolders := e.decoded.Op == api.Upload.Operation || e.decoded.Op == api.CDPSend.Operation
	for _, given := range e.decoded.AllValues(api.KindInFile) {
		if slices.ContainsFunc(e.request.Files, func(f api.FileInfo) bool { return f.Path == given || f.Folder == given }) {
			continue
		}
		infos := []api.FileInfo{{Path: given}}
		if takesFolders {
			names, err := e.client.FilesIn(given, api.MaxFiles)
			if err != nil {
				return err
			}
			if names != nil {
				infos = nil
			}
			for _, name := range names {
				infos = append(infos, api.FileInfo{Path: filepath.Join(given, name), Folder: given, InFolder: e.client.BaseName(given) + "/" + name})
			}
		}
		for _, info := range infos {
			if err := e.addUpload(info); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e *exchange) addUpload(info api.FileInfo) error {
	if len(e.uploads) == api.MaxFiles {
		return fault.New(fault.TooLarge, "a call carries at most %d files", api.MaxFiles)
	}
	file, err := e.client.openUpload(info.Path)
	if err != nil {
		return err
	}
	e.uploads = append(e.uploads, file)
	sum := sha256.New()
	if info.Size, err = io.Copy(sum, file); err != nil {
		return unreadable(info.Path, err)
	}
	info.Name, info.SHA256 = filepath.Base(info.Path), hex.EncodeToString(sum.Sum(nil))
	info.MIME, _, _ = strings.Cut(mime.TypeByExtension(filepath.Ext(info.Path)), ";")
	e.request.Files = append(e.request.Files, info)
	return nil
}

func (c *Client) openUpload(given string) (*os.File, error) {
	path, err := c.absolute(given)
	if err != nil {
		return nil, err
	}
	resolved, err := c.permit(path, reading)
	if err != nil {
		return nil, err
	}
	// Opening a named pipe would block, so its kind is checked first.
	info, err := os.Stat(resolved)
	switch {
	case err != nil:
		return nil, unreadable(path, err)
	case !info.Mode().IsRegular():
		return nil, fault.New(fault.FileError, "%s is not a regular file", path).WithHint("Name a file, not a folder or a device.")
	case info.Size() > api.MaxFileSize:
		return nil, fault.New(fault.TooLarge, "%s is over the limit of %d bytes a file", path, int64(api.MaxFileSize))
	}
	file, err := os.Open(resolved)
	if err != nil {
		return nil, unreadable(path, err)
	}
	if c.options.RefuseSecrets && holdsPrivateKey(file) {
		_ = file.Close()
		return nil, secretError(path)
	}
	return file, nil
}

func (e *exchange) sendUploads(conn *tunnel.Conn) error {
	for i, file := range e.uploads {
		info := e.request.Files[i]
		source := io.TeeReader(io.NewSectionReader(file, 0, info.Size), e.client.meter(info, true))
		if err := conn.QueueBytes(source, info.Size); isBreak(err) {
			return err
		} else if err != nil {
			return fault.From(err).Within("%s", info.Path)
		}
	}
	return conn.Flush()
}

func (e *exchange) closeFiles() {
	for _, file := range e.uploads {
		_ = file.Close()
	}
}

func unreadable(path string, err error) error {
	return fault.File("read", path, err).
		WithHint("A path means the agent's machine. Check that the file is there and readable.")
}

// meter is a writer that reports the bytes passing by as progress.
type meter struct {
	state  Progress
	report func(Progress)
}

func (c *Client) meter(info api.FileInfo, sending bool) io.Writer {
	if c.options.Progress == nil {
		return io.Discard
	}
	return &meter{state: Progress{Name: SafeName(info.Name), Sending: sending, Total: info.Size}, report: c.options.Progress}
}

func (m *meter) Write(p []byte) (int, error) {
	m.state.Done += int64(len(p))
	m.report(m.state)
	return len(p), nil
}
