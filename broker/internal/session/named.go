package session

import (
	"maps"
	"slices"
	"sync"

	"tabwire/auth/fault"
	"tabwire/broker/api"
)

const maxNameBytes = 100

// Keepable is something that a session keeps under a name.
type Keepable interface {
	// Terms is also called on the zero value.
	Terms() KeepingTerms
	Size() int
}

// KeepingTerms is the limits on one kind of Keepable, and the words for its errors.
type KeepingTerms struct {
	// Remover is empty if no operation forgets one.
	Noun, Maker, Remover string
	MaxCount, MaxBytes   int
}

// Named is a session's things of one kind, for State. It is safe for concurrent use.
type Named[T Keepable] struct {
	mu     sync.Mutex
	byName map[string]T
}

// Put keeps a thing, in place of any other of that name.
func (n *Named[T]) Put(name string, thing T) error {
	if name == "" || len(name) > maxNameBytes {
		return fault.New(fault.InvalidParams, "a name has from 1 to %d bytes", maxNameBytes)
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	terms, count, size := thing.Terms(), 1, thing.Size()
	for other, kept := range n.byName {
		if other != name {
			count, size = count+1, size+kept.Size()
		}
	}
	if count > terms.MaxCount || size > terms.MaxBytes {
		err := fault.New(fault.RateLimited, "a session keeps at most %s, of %s together", api.Count(terms.MaxCount, terms.Noun), api.ByteSize(int64(terms.MaxBytes)))
		if terms.Remover == "" {
			return err.WithHint("Use one of their names again.")
		}
		return err.WithHint("Forget some with `%s`.", terms.Remover)
	}
	if n.byName == nil {
		n.byName = map[string]T{}
	}
	n.byName[name] = thing
	return nil
}

// Get fails with unknown_handle for a name that the session has not given.
func (n *Named[T]) Get(name string) (T, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	thing, known := n.byName[name]
	if known {
		return thing, nil
	}
	terms := thing.Terms()
	err := fault.New(fault.UnknownHandle, "this session has no %s %q", terms.Noun, api.ShortURL(name))
	if len(n.byName) > 0 {
		return thing, err.WithHint("It has %q.", slices.Sorted(maps.Keys(n.byName)))
	}
	return thing, err.WithHint("Make one with `%s`.", terms.Maker)
}

// All lists the things by name.
func (n *Named[T]) All() (things []T) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, name := range slices.Sorted(maps.Keys(n.byName)) {
		things = append(things, n.byName[name])
	}
	return things
}

// Remove forgets one thing, or all.
func (n *Named[T]) Remove(p api.RemoveParams) (api.Done, error) {
	if p.All == (p.Name != "") {
		return api.Done{}, fault.New(fault.InvalidParams, "give a name, or `all`")
	}
	thing, err := n.Get(p.Name)
	if err != nil && !p.All {
		return api.Done{}, err
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	before := len(n.byName)
	maps.DeleteFunc(n.byName, func(name string, _ T) bool { return p.All || name == p.Name })
	return api.Done{Message: "removed " + api.Count(before-len(n.byName), thing.Terms().Noun)}, nil
}
