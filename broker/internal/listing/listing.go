// Package listing is what the readings of a tab's console and network record share.
package listing

import (
	"encoding/json"
	"strings"

	"tabwire/broker/api"
	"tabwire/broker/internal/page"
)

// Read returns the entries of a ring that the window asks for and keep accepts.
func Read[T any](ring page.Ring[T], window api.LogWindow, keep func(T) bool) ([]T, api.LogPosition) {
	read := ring.Since(window.Since)
	if window.Clear {
		ring.ClearThrough(read.Cursor)
	}
	var kept []T
	for _, entry := range read.Entries {
		if keep(entry) {
			kept = append(kept, entry)
		}
	}
	return kept, api.LogPosition{Cursor: read.Cursor, Dropped: read.Dropped}
}

// Newest cuts entries down to the window's limit, unless all are to go into a file.
func Newest[T any](entries []T, window api.LogWindow, position *api.LogPosition) []T {
	if window.File == "" {
		position.Older = max(len(entries)-window.Limit, 0)
	}
	return entries[position.Older:]
}

// Deliver returns the entries for the result, or none after it wrote them to the window's file.
func Deliver[T any](c *page.Call, entries []T, window api.LogWindow, position *api.LogPosition) ([]T, error) {
	entries = append([]T{}, entries...)
	if window.File == "" {
		return entries, nil
	}
	content, err := json.MarshalIndent(entries, "", " ")
	if err != nil {
		return nil, err
	}
	position.File, err = c.Files.Send(api.FileInfo{Path: window.File, Name: "log.json", MIME: "application/json", Private: true}, content)
	return []T{}, err
}

// Mentions reports whether text holds part, in any letter case.
func Mentions(text, part string) bool {
	return part == "" || strings.Contains(strings.ToLower(text), strings.ToLower(part))
}
