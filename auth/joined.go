package auth

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"tabwire/auth/fault"
	"tabwire/auth/home"
)

const (
	joinedFile    = "brokers.json"
	joinedLock    = "brokers.lock"
	joinedVersion = 1
	// listLockTimeout is far longer than the rewrite of one small file.
	listLockTimeout = 10 * time.Second
)

// Remote is a broker that this machine has joined, or that has attached to it.
type Remote struct {
	Name string `json:"name"`
	// Address is where to dial. It is empty for a broker that attaches.
	Address     string `json:"address,omitempty"`
	Fingerprint string `json:"fingerprint"`
	Owner       string `json:"owner"`
	Token       string `json:"token"`
}

// Check fails for an entry whose token or pinned key is damaged. The rest of its list stays usable, and joining again mends it.
func (r Remote) Check() error {
	if isToken(r.Token) && r.Fingerprint != "" {
		return nil
	}
	return fault.New(fault.InvalidFile, "%s is damaged: the entry for %.70q lacks a whole token or its host key", joinedFile, r.Name).
		WithHint("Run `tabwire attach` again on the browser's machine, or `tabwire join` here with a new invite.")
}

// Joined is an agent machine's list of brokers.
type Joined struct {
	// Default names the broker of a caller that names none. Empty means this home's own.
	Default string   `json:"default,omitempty"`
	Brokers []Remote `json:"brokers"`
}

// LoadJoined reads this place's list, which may be empty.
func LoadJoined(h home.Home) (Joined, error) {
	folder, err := HomeOf(h, home.Link)
	if err != nil {
		return Joined{}, err
	}
	return loadJoinedIn(folder)
}

func loadJoinedIn(h home.Home) (Joined, error) {
	var joined Joined
	if err := h.Load(joinedFile, joinedVersion, &joined); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Joined{}, err
	}
	return joined, nil
}

// UpdateJoined changes this place's list, one process at a time.
func UpdateJoined(ctx context.Context, h home.Home, change func(*Joined) error) error {
	folder, err := HomeOf(h, home.Link)
	if err != nil {
		return err
	}
	unlock, err := lockList(ctx, folder, joinedLock, joinedFile)
	if err != nil {
		return err
	}
	defer unlock()
	joined, err := loadJoinedIn(folder)
	if err != nil {
		return err
	}
	if err := change(&joined); err != nil {
		return err
	}
	return folder.Save(joinedFile, joinedVersion, joined)
}

func lockList(ctx context.Context, h home.Home, name, list string) (unlock func(), err error) {
	ctx, cancel := context.WithTimeout(ctx, listLockTimeout)
	defer cancel()
	lock, err := h.Lock(ctx, name)
	if errors.Is(err, home.ErrLocked) {
		return nil, fault.New(fault.FileError, "another tabwire keeps %s locked", h.Path(list)).WithHint("Try again when it has finished.")
	} else if err != nil {
		return nil, err
	}
	return lock.Unlock, nil
}

// Find returns the broker of that name.
func (j *Joined) Find(name string) (Remote, error) {
	names := make([]string, len(j.Brokers))
	for i, remote := range j.Brokers {
		if remote.Name == name {
			return remote, nil
		}
		names[i] = remote.Name
	}
	err := fault.New(fault.NotConnected, "this machine has joined no broker named %.70q", name)
	err.Retry = false
	if len(names) == 0 {
		return Remote{}, err.WithHint("Run `tabwire attach` on the browser's machine, or `tabwire join INVITE` here.")
	}
	return Remote{}, err.WithHint("It has joined: %s.", strings.Join(names, ", "))
}

// WithKey returns the broker that has the host key.
func (j *Joined) WithKey(fingerprint string) (Remote, bool) {
	at := slices.IndexFunc(j.Brokers, func(r Remote) bool { return r.Fingerprint == fingerprint })
	if at < 0 {
		return Remote{}, false
	}
	return j.Brokers[at], true
}

// Put adds a broker, and returns it under the name that it got. It replaces an entry with the same host
// key or address. With no name it keeps that entry's, or else takes suggested, numbered if need be.
func (j *Joined) Put(remote Remote, suggested string) Remote {
	j.Brokers = slices.DeleteFunc(j.Brokers, func(old Remote) bool {
		same := old.Fingerprint == remote.Fingerprint || (old.Address != "" && old.Address == remote.Address)
		if same && remote.Name == "" {
			remote.Name = old.Name
		}
		return same || old.Name == remote.Name
	})
	if suggested = PlainName(suggested); suggested == "" {
		suggested = "broker"
	}
	for n, candidate := 2, suggested; remote.Name == ""; n++ {
		if _, err := j.Find(candidate); err != nil {
			remote.Name = candidate
		}
		candidate = fmt.Sprintf("%.58s-%d", suggested, n)
	}
	j.Brokers = append(j.Brokers, remote)
	return remote
}

// Remove forgets a broker. If it was the default, the one joined last takes over.
func (j *Joined) Remove(name string) {
	j.Brokers = slices.DeleteFunc(j.Brokers, func(r Remote) bool { return r.Name == name })
	if j.Default == name {
		j.Default = ""
		if len(j.Brokers) > 0 {
			j.Default = j.Brokers[len(j.Brokers)-1].Name
		}
	}
}
