//go:build unix

package home

import (
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// spareParents are tried in turn where the user's folder cannot be written. bootstrap.sh and launcher.sh of
// package carrier have the same list. TMPDIR is not in it, since some clients strip the environment.
var spareParents = []string{"/tmp", "/var/tmp", "/dev/shm"}

func spareIn(parent string) string { return fmt.Sprintf("%s/tabwire-%d", parent, os.Getuid()) }

// Spares lists this user's private folders outside the home that exist. They hold what the home cannot:
// the state under the home's own path, and programs in bin.
func Spares() (dirs []string) {
	for _, parent := range spareParents {
		if isPrivateDir(spareIn(parent)) {
			dirs = append(dirs, spareIn(parent))
		}
	}
	return dirs
}

// orSpare is usual, or its stand-in if it cannot be written. A stand-in stays in use when the user's folder becomes writable later.
func orSpare(usual string) string {
	if isWritable(usual) {
		return usual
	}
	for _, spare := range Spares() {
		if _, err := os.Stat(spare + usual); err == nil {
			return spare + usual
		}
	}
	// One that exists may only be read-only to this sandbox.
	if _, err := os.Stat(usual); err == nil || canCreate(usual) {
		return usual
	}
	for _, parent := range spareParents {
		// Making it now leaves no moment in which another user could.
		if spare, err := makeSpare(parent); err == nil {
			return spare + usual
		}
	}
	return usual
}

func isWritable(path string) bool { return unix.Access(path, unix.W_OK) == nil }

func canCreate(path string) bool {
	parent := filepath.Dir(path)
	if _, err := os.Stat(parent); os.IsNotExist(err) && parent != path {
		return canCreate(parent)
	}
	return isWritable(parent)
}

func isPrivateDir(dir string) bool {
	info, err := os.Lstat(dir)
	return err == nil && info.IsDir() && ownedByUs(info) && info.Mode()&othersBits == 0
}
