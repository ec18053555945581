package agents

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"tabwire/auth/fault"
	"tabwire/auth/home"
)

const (
	ledgerFile    = "installed.json"
	ledgerVersion = 1
	ledgerLock    = "installed.lock"
	lockTimeout   = 30 * time.Second
)

// ledger is what tabwire wrote outside its home, so that it can take out that and no more.
type ledger struct {
	Records []record `json:"records"`
	// Folders are those that it created.
	Folders []string `json:"folders,omitempty"`
}

type record struct {
	Agent   string `json:"agent"`
	Part    Part   `json:"part"`
	Project string `json:"project,omitempty"`
	Path    string `json:"path"`
	// MadeFile and MadeSection say that the config, or its key for servers, was not there before.
	MadeFile    bool `json:"made_file,omitempty"`
	MadeSection bool `json:"made_section,omitempty"`
}

func (r record) is(other record) bool { return r.Agent == other.Agent && r.Path == other.Path }

func loadLedger(h home.Home) (ledger, error) {
	var l ledger
	if err := h.Load(ledgerFile, ledgerVersion, &l); !errors.Is(err, fs.ErrNotExist) {
		return l, err
	}
	return l, nil
}

// withLedger saves what change did to the ledger, even if it failed halfway. A dry run writes nothing, not even the lock.
func withLedger(ctx context.Context, h home.Home, dryRun bool, change func(*ledger) error) error {
	if !dryRun {
		ctx, cancel := context.WithTimeout(ctx, lockTimeout)
		defer cancel()
		lock, err := h.Lock(ctx, ledgerLock)
		if errors.Is(err, home.ErrLocked) {
			return fault.New(fault.Timeout, "another tabwire is changing agents' configs").WithHint("Try again when it has ended.")
		} else if err != nil {
			return err
		}
		defer lock.Unlock()
	}
	l, err := loadLedger(h)
	if err != nil {
		return err
	}
	if err = change(&l); dryRun {
		return err
	}
	return errors.Join(err, h.Save(ledgerFile, ledgerVersion, l))
}

func (l *ledger) note(r record) {
	if !slices.ContainsFunc(l.Records, r.is) {
		l.Records = append(l.Records, r)
	}
}

func (l *ledger) makeFolder(folder string) error {
	for missing := folder; !exists(missing) && missing != filepath.Dir(missing); missing = filepath.Dir(missing) {
		l.Folders = append(l.Folders, missing)
	}
	return fileError("create", folder, os.MkdirAll(folder, 0o777))
}

// pruneFolders removes the created folders that are empty again.
func (l *ledger) pruneFolders() {
	slices.Sort(l.Folders)
	for _, folder := range slices.Backward(l.Folders) {
		removeIfEmpty(folder)
	}
	l.Folders = slices.DeleteFunc(slices.Compact(l.Folders), func(folder string) bool { return !exists(folder) })
}
