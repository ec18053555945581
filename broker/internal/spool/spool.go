// Package spool holds the files that pass through the broker: in memory while
// they are small, on disk after that, so that memory stays flat.
package spool

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"hash"
	"io"
	"os"
	"sync"

	"tabwire/auth/fault"
	"tabwire/broker/api"
)

const (
	// MaxInMemory keeps an ordinary screenshot off the disk.
	MaxInMemory = 512 << 10
	// MaxFileSize bounds one file in either direction.
	MaxFileSize = api.MaxFileSize
)

// Dir is the private folder that large files go to.
type Dir string

// File is written once, then read any number of times, then removed. It is safe for concurrent use.
type File struct {
	dir Dir

	mu      sync.Mutex
	info    api.FileInfo
	sum     hash.Hash
	memory  []byte
	disk    *os.File
	removed bool
	// failure stays, because a later write would leave a hole in the file.
	failure error
}

// Create starts an empty file. Its id, size and checksum are filled in here.
func (d Dir) Create(info api.FileInfo) *File {
	info.ID, info.Size = "tabwire-file-"+rand.Text(), 0
	return &File{dir: d, info: info, sum: sha256.New()}
}

// Write implements io.Writer.
func (f *File) Write(p []byte) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.info.Size+int64(len(p)) > MaxFileSize {
		return 0, fault.New(fault.TooLarge, "%s is over the limit of %d bytes a file", f.info.Name, int64(MaxFileSize))
	}
	if f.failure == nil {
		f.failure = f.store(p)
	}
	if f.failure != nil {
		return 0, fault.File("keep", f.info.Name+" on the browser's machine", f.failure).WithHint("Free some disk space there.")
	}
	f.sum.Write(p)
	f.info.Size += int64(len(p))
	return len(p), nil
}

func (f *File) store(p []byte) error {
	if f.removed {
		return os.ErrClosed
	}
	if f.disk == nil && len(f.memory)+len(p) <= MaxInMemory {
		f.memory = append(f.memory, p...)
		return nil
	}
	if f.disk == nil {
		disk, err := os.CreateTemp(string(f.dir), "file-")
		if err != nil {
			return err
		}
		f.disk, p, f.memory = disk, append(f.memory, p...), nil
	}
	_, err := f.disk.Write(p)
	return err
}

// Info describes what has been written so far.
func (f *File) Info() api.FileInfo {
	f.mu.Lock()
	defer f.mu.Unlock()
	info := f.info
	info.SHA256 = hex.EncodeToString(f.sum.Sum(nil))
	return info
}

// Reader reads the file from its start.
func (f *File) Reader() *io.SectionReader {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.disk != nil {
		return io.NewSectionReader(f.disk, 0, f.info.Size)
	}
	return io.NewSectionReader(bytes.NewReader(f.memory), 0, f.info.Size)
}

// Remove frees the file. It may be called more than once.
func (f *File) Remove() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.disk != nil && !f.removed {
		// The broker empties the folder when it starts, so a failure here leaks nothing for long.
		_ = f.disk.Close()
		_ = os.Remove(f.disk.Name())
	}
	f.memory, f.removed = nil, true
}

// RemoveAll frees every file.
func RemoveAll(files []*File) {
	for _, file := range files {
		file.Remove()
	}
}
