package spool

import (
	"bytes"
	"crypto/sha256"
	"io"

	"tabwire/auth/fault"
)

// Rewrite passes a finished file's name through a function, and its content too if that is within a limit.
// It reports whether the content has changed.
func (f *File) Rewrite(limit int64, name func(string) string, content func([]byte) []byte) (changed bool, err error) {
	f.mu.Lock()
	f.info.Name = name(f.info.Name)
	f.mu.Unlock()
	if f.Info().Size > limit {
		return false, nil
	}
	before, err := io.ReadAll(f.Reader())
	if err != nil {
		return false, fault.New(fault.FileError, "the broker cannot read %s again: %w", f.Info().Name, err)
	}
	after := content(before)
	if bytes.Equal(before, after) {
		return false, nil
	}
	f.Remove()
	f.mu.Lock()
	f.info.Size, f.sum, f.disk, f.removed = 0, sha256.New(), nil, false
	f.mu.Unlock()
	_, err = f.Write(after)
	return true, err
}
