// Package extension embeds the Chrome extension and writes it out for Chrome to load.
package extension

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"tabwire/auth/fault"
)

// ID is the extension's id, which the key in its manifest fixes.
const ID = "babnmocdkfjmfbhgaflaaekiocoeehgh"

// Origin is what the extension's pages and its WebSocket give as their origin.
const Origin = "chrome-extension://" + ID

const (
	pairingFile    = "pairing.json"
	pairingVersion = 1
	// buildFile is where the worker finds the digest of the files that it was loaded from.
	buildFile = "worker/build.js"
)

// Files is the extension's source.
//
//go:embed manifest.json worker page ui offscreen
var Files embed.FS

// Pairing tells an unpacked extension where its broker is. The worker can read it and no web page can.
type Pairing struct {
	Port   int    `json:"port"`
	Secret string `json:"secret"`
	// Throwaway marks a launched browser, where every owner is granted tabs of its own.
	Throwaway bool `json:"throwaway,omitempty"`
	// Ticket tells the broker which of the browsers that it started this is.
	Ticket string `json:"ticket,omitempty"`
}

// Write puts the extension and its pairing into dir, readable by this user alone.
// It leaves files that are already current untouched.
func Write(dir string, pairing Pairing) error {
	err := fs.WalkDir(Files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		path := filepath.Join(dir, filepath.FromSlash(name))
		if entry.IsDir() {
			return os.MkdirAll(path, 0o700)
		}
		content, err := Files.ReadFile(name)
		if err != nil {
			return err
		}
		if name == buildFile {
			content = bytes.Replace(content, []byte("''"), []byte("'"+build()+"'"), 1)
		}
		return replace(path, content)
	})
	if err == nil {
		err = writePairing(dir, pairing)
	}
	if err != nil {
		return fault.New(fault.FileError, "cannot write the extension to %s: %w", dir, err)
	}
	return nil
}

// build is a digest of the extension. The pairing file, written last, repeats it, so that a worker can tell when it is stale.
var build = sync.OnceValue(func() string {
	sum := sha256.New()
	_ = fs.WalkDir(Files, ".", func(name string, _ fs.DirEntry, _ error) error { // Embedded files always read.
		content, _ := Files.ReadFile(name)
		sum.Write([]byte(name))
		sum.Write(content)
		return nil
	})
	return hex.EncodeToString(sum.Sum(nil)[:8])
})

func writePairing(dir string, pairing Pairing) error {
	content, err := json.Marshal(struct {
		Version int    `json:"version"`
		Build   string `json:"build"`
		Pairing
	}{pairingVersion, build(), pairing})
	if err != nil {
		return err
	}
	return replace(filepath.Join(dir, pairingFile), content)
}

// replace renames the content into place, so that a running Chrome never reads half a file.
func replace(path string, content []byte) error {
	if old, err := os.ReadFile(path); err == nil && bytes.Equal(old, content) {
		return nil
	}
	draft := path + ".new"
	if err := os.WriteFile(draft, content, 0o600); err != nil {
		return err
	}
	return os.Rename(draft, path)
}

// IsWrittenTo reports whether dir is a folder that Write has filled.
func IsWrittenTo(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, pairingFile))
	return err == nil
}

// Remove deletes what Write put into dir, and dir itself unless it holds anything else.
func Remove(dir string) error {
	var names []string
	entries, _ := Files.ReadDir(".") // Embedded files always read.
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	for _, name := range append(names, pairingFile) {
		if err := os.RemoveAll(filepath.Join(dir, name)); err != nil {
			return fault.New(fault.FileError, "cannot remove the extension from %s: %w", dir, err)
		}
	}
	_ = os.Remove(dir)
	return nil
}
