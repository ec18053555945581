package launch

import (
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
)

const (
	folderPrefix = "tabwire-browser-"
	lockName     = "in-use"
)

// folder holds a throwaway browser's profile, extension and downloads. Its lock tells a folder that
// is in use from one that a killed broker left behind.
type folder struct {
	path string
	lock *flock.Flock
}

func newFolder(executable string, preferences map[string]any) (*folder, error) {
	parent := parentFor(executable)
	removeAbandoned(parent)
	path, err := os.MkdirTemp(parent, folderPrefix)
	if err != nil {
		return nil, err
	}
	made := &folder{path: path, lock: flock.New(filepath.Join(path, lockName))}
	if err = made.lock.Lock(); err == nil {
		err = made.writePreferences(preferences)
	}
	if err != nil {
		return nil, errors.Join(err, made.remove())
	}
	return made, nil
}

// parentFor allows for a snap, which has a /tmp of its own and can read only its folder in the home.
func parentFor(executable string) string {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(executable, "/snap/") {
		common := filepath.Join(home, "snap", filepath.Base(executable), "common")
		if os.MkdirAll(common, 0o700) == nil {
			return common
		}
	}
	return os.TempDir()
}

func removeAbandoned(parent string) {
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), folderPrefix) {
			continue
		}
		path := filepath.Join(parent, entry.Name())
		// The profile is made after the lock is taken, so a folder with none may be just starting.
		if _, err := os.Stat(filepath.Join(path, "profile")); err != nil {
			continue
		}
		old := &folder{path: path, lock: flock.New(filepath.Join(path, lockName))}
		if free, _ := old.lock.TryLock(); free {
			_ = old.remove() // Another start will try again.
		}
	}
}

// writePreferences keeps downloads inside the folder, and Chrome's offers out of the pages' way.
func (f *folder) writePreferences(more map[string]any) error {
	all := map[string]any{
		"download":                   map[string]any{"default_directory": filepath.Join(f.path, "downloads"), "prompt_for_download": false},
		"credentials_enable_service": false,
		"autofill":                   map[string]any{"profile_enabled": false, "credit_card_enabled": false},
		"translate":                  map[string]any{"enabled": false},
		// Outside developer mode, Chrome turns off an unpacked extension that reloads.
		"extensions": map[string]any{"ui": map[string]any{"developer_mode": true}},
		"profile": map[string]any{
			"password_manager_leak_detection": false,
			"default_content_setting_values":  map[string]any{"automatic_downloads": 1},
		},
	}
	maps.Copy(all, more)
	preferences, err := json.Marshal(all)
	if err != nil {
		return err
	}
	profile := filepath.Join(f.path, "profile", "Default")
	if err := os.MkdirAll(profile, 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(profile, "Preferences"), preferences, 0o600)
}

func (f *folder) remove() error {
	// A browser that was killed leaves its singleton socket's folder, which the profile links to.
	if socket, err := os.Readlink(filepath.Join(f.path, "profile", "SingletonSocket")); err == nil {
		for _, leftover := range []string{socket, filepath.Join(filepath.Dir(socket), "SingletonCookie"), filepath.Dir(socket)} {
			_ = os.Remove(leftover)
		}
	}
	return errors.Join(f.lock.Close(), os.RemoveAll(f.path))
}
