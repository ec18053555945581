package activity

import (
	"slices"
	"sync"
)

// Ring keeps the newest entries up to a limit, numbered from 1. It is safe for concurrent use.
type Ring[T any] struct {
	limit int

	mu      sync.Mutex
	entries []T
	last    int
	dropped int
}

// NewRing returns a ring that holds at most limit entries.
func NewRing[T any](limit int) *Ring[T] { return &Ring[T]{limit: limit} }

// Add stores the entry that build makes for the next number.
func (r *Ring[T]) Add(build func(seq int) T) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.entries) == r.limit {
		var none T
		r.entries[0] = none
		r.entries = r.entries[1:]
		r.dropped++
	}
	r.last++
	r.entries = append(r.entries, build(r.last))
	return r.last
}

// Skip counts entries that were dropped before they got here.
func (r *Ring[T]) Skip(count int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.dropped += count
}

// Update changes an entry, if it is still held.
func (r *Ring[T]) Update(seq int, change func(*T)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if at := len(r.entries) - 1 - (r.last - seq); at >= 0 && at < len(r.entries) {
		change(&r.entries[at])
	}
}

// Get returns an entry, if it is still held.
func (r *Ring[T]) Get(seq int) (entry T, held bool) {
	r.Update(seq, func(found *T) { entry, held = *found, true })
	return entry, held
}

// Last returns the newest entry that matches.
func (r *Ring[T]) Last(matches func(*T) bool) (entry T, found bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for at := len(r.entries) - 1; at >= 0; at-- {
		if matches(&r.entries[at]) {
			return r.entries[at], true
		}
	}
	return entry, false
}

// Cursor is the number of the newest entry.
func (r *Ring[T]) Cursor() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.last
}

// Page is a reading of a Ring.
type Page[T any] struct {
	Entries []T
	// Cursor is the number of the newest entry, to pass to Since next time.
	Cursor int
	// Dropped counts the entries that the limit pushed out since it was last cleared.
	Dropped int
}

// Since copies the entries numbered above cursor.
func (r *Ring[T]) Since(cursor int) Page[T] {
	r.mu.Lock()
	defer r.mu.Unlock()
	newer := min(max(r.last-cursor, 0), len(r.entries))
	return Page[T]{Entries: slices.Clone(r.entries[len(r.entries)-newer:]), Cursor: r.last, Dropped: r.dropped}
}

// ClearThrough forgets the entries up to a cursor, and so none that came after a reading. Numbering goes on.
func (r *Ring[T]) ClearThrough(cursor int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	newer := min(max(r.last-cursor, 0), len(r.entries))
	r.entries, r.dropped = slices.Clone(r.entries[len(r.entries)-newer:]), 0
}
