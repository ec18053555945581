//go:build unix

package home

import (
	"errors"
	"io/fs"
	"os"
	"strings"
	"syscall"

	"tabwire/auth/fault"
)

const othersBits fs.FileMode = 0o077

func makePrivateDir(dir string) error {
	if err := os.MkdirAll(dir, privateDirMode); err != nil {
		return err
	}
	info, err := os.Stat(dir)
	if err != nil || info.Mode()&othersBits == 0 || !ownedByUs(info) {
		return err
	}
	return os.Chmod(dir, privateDirMode)
}

func checkPrivate(file *os.File) error {
	info, err := file.Stat()
	if err != nil {
		return fault.File("read", file.Name(), err)
	}
	if info.Mode()&othersBits != 0 {
		return fault.New(fault.FileError, "%s holds a secret, and other users can access it (mode %04o)", file.Name(), info.Mode().Perm()).
			WithHint("Run: chmod 600 '%s'", strings.ReplaceAll(file.Name(), "'", `'\''`))
	}
	return nil
}

// shortSocketDir ignores TMPDIR, which differs between a shell and a client that strips the environment.
func shortSocketDir() (string, error) { return makeSpare("/tmp") }

func makeSpare(parent string) (string, error) {
	dir := spareIn(parent)
	if err := os.Mkdir(dir, privateDirMode); err != nil && !errors.Is(err, fs.ErrExist) {
		return "", fault.File("create", dir, err)
	}
	if !isPrivateDir(dir) {
		return "", fault.New(fault.FileError, "%s is not a private folder of yours, so no socket can go there", dir).
			WithHint("Remove it, or set %s to a shorter path.", EnvVar)
	}
	return dir, nil
}

func ownedByUs(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Getuid()
}

func replaceFile(from, to string) error { return os.Rename(from, to) }
