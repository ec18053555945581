// Package home is tabwire's private state folder: its paths and permissions,
// locks, atomic writes, versioned files and sockets.
package home

import (
	"errors"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"runtime"

	"tabwire/auth/fault"
)

// EnvVar names the variable that overrides the folder's place.
const EnvVar = "TABWIRE_HOME"

const (
	privateDirMode  fs.FileMode = 0o700
	privateFileMode fs.FileMode = 0o600
)

// Home is a state folder. It need not exist yet: whatever writes to it creates it.
type Home struct{ dir string }

// Find returns the folder that TABWIRE_HOME names, or else ~/.tabwire, or where that cannot be written its stand-in among the Spares.
func Find() (Home, error) {
	if dir := os.Getenv(EnvVar); dir != "" {
		return At(dir), nil
	}
	userDir, err := os.UserHomeDir()
	if err != nil {
		// Some MCP clients and login services strip even HOME.
		switch account, accountErr := user.Current(); {
		case accountErr == nil && account.HomeDir != "":
			userDir = account.HomeDir
		case runtime.GOOS == "linux":
			userDir = "/" // What container engines give a uid with no account.
		default:
			return Home{}, fault.New(fault.FileError, "cannot find your home folder: %w", err).
				WithHint("Set HOME, or set %s to a folder for tabwire's state.", EnvVar)
		}
	}
	return At(orSpare(At(filepath.Join(userDir, ".tabwire")).dir)), nil
}

// At returns the state folder at dir.
func At(dir string) Home {
	if absolute, err := filepath.Abs(dir); err == nil {
		dir = absolute
	}
	return Home{dir: dir}
}

// IsZero reports whether h names no folder.
func (h Home) IsZero() bool { return h.dir == "" }

// Path joins parts onto the folder's absolute path.
func (h Home) Path(parts ...string) string {
	return filepath.Join(append([]string{h.dir}, parts...)...)
}

// Has reports whether the file or folder exists.
func (h Home) Has(parts ...string) bool {
	_, err := os.Stat(h.Path(parts...))
	return err == nil
}

// MakeDir creates a folder inside the home, and the home itself, for this user alone. It returns the path.
func (h Home) MakeDir(parts ...string) (string, error) {
	if err := makePrivateDir(h.dir); err != nil {
		return "", fault.File("create", h.dir, err)
	}
	path := h.Path(parts...)
	if err := os.MkdirAll(path, privateDirMode); err != nil {
		return "", fault.File("create", path, err)
	}
	return path, nil
}

// Remove deletes a file of the home. One that is already gone is no error.
func (h Home) Remove(name string) error {
	if err := os.Remove(h.Path(name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fault.File("remove", h.Path(name), err)
	}
	return nil
}
