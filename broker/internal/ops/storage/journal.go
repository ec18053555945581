package storage

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"sync"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/page"
)

// maxJournalBytes is room to replace the whole storage of several origins.
const maxJournalBytes = 64 << 20

// store is one storage area: an origin's in a browser, or for session storage in one tab.
type store struct {
	browser *page.Browser
	origin  string
	tab     *page.Tab
}

// change is an entry as it was before the session, and as the session left it.
type change struct {
	Area   string  `json:"area"`
	Key    string  `json:"key"`
	Before *string `json:"before"`
	// After has more than one value while it is unknown whether a write took place.
	After []*string `json:"after"`
}

// left reports whether the session may have left that value.
func (c change) left(value *string) bool {
	return slices.ContainsFunc(c.After, func(after *string) bool { return (after == nil) == (value == nil) && text(after) == text(value) })
}

// journal is what a session has overwritten in web storage.
type journal struct {
	// writing keeps the records in the order of the writes.
	writing sync.Mutex

	mu     sync.Mutex
	stores map[store]map[string]change
	// deferred holds the stores that are on the undo list.
	deferred map[store]bool
}

func text(value *string) string {
	if value == nil {
		return ""
	}
	return *value
}

func (j *journal) bytes() (sum int) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, changes := range j.stores {
		for key, each := range changes {
			sum += len(key) + len(text(each.Before))
			for _, after := range each.After {
				sum += len(text(after))
			}
		}
	}
	return sum
}

// writeEntries makes every change or none, and returns the changes that would take them back.
func (s site) writeEntries(entries []entry) ([]entry, error) {
	j := page.State[journal](s.Session)
	j.writing.Lock()
	defer j.writing.Unlock()
	if j.bytes() > maxJournalBytes {
		return nil, fault.New(fault.TooLarge, "this session has overwritten more than %d MiB of storage", maxJournalBytes>>20).
			WithHint("End it with `session end`, which puts that back.")
	}
	// The journal comes first: a dialog, a detach or a busy page may take the answer of a write that is made.
	keys := make([]entry, len(entries))
	for i, each := range entries {
		keys[i] = entry{Area: each.Area, Key: each.Key}
	}
	var present, inverse []entry
	if err := s.main.Call(library, "current", &present, keys); err != nil {
		return nil, err
	}
	j.record(s, entries, present, false)
	if err := s.main.Call(library, "write", &inverse, entries); err != nil {
		return nil, err
	}
	j.record(s, entries, inverse, true)
	slices.Reverse(inverse)
	return inverse, nil
}

// record notes writes, and what each replaces. Until they are made, the values from before may stay too.
func (j *journal) record(s site, entries, replaced []entry, made bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for i, written := range entries {
		changes := j.of(s, written.Area)
		now := changes[written.Key]
		if before := replaced[i].Value; !now.left(before) {
			now = change{written.Area, written.Key, before, []*string{before}}
		}
		if made {
			now.After = nil
		}
		now.After = append(now.After, written.Value)
		changes[written.Key] = now
	}
}

func (j *journal) of(s site, area string) map[string]change {
	where := store{browser: s.Browser, origin: s.origin}
	if area == areaSession {
		where.tab = s.Tab
	}
	if j.stores == nil {
		j.stores, j.deferred = map[store]map[string]change{}, map[store]bool{}
	}
	if j.stores[where] == nil {
		j.stores[where] = map[string]change{}
	}
	if !j.deferred[where] {
		j.deferred[where] = true
		s.Session.Defer(func(ctx context.Context) {
			j.mu.Lock()
			j.deferred[where] = false
			changes := slices.Collect(maps.Values(j.stores[where]))
			j.mu.Unlock()
			where.putBack(s.With(ctx), changes)
		})
	}
	return j.stores[where]
}

// putBack runs as the session ends, when nobody is left to tell of a failure.
func (where store) putBack(c *page.Call, changes []change) {
	tryIn := func(tab *page.Tab) bool {
		if tab.Browser != where.browser || api.OriginOf(tab.URL()) != where.origin || tab.Attach(c) != nil {
			return false
		}
		main, err := page.Main(c.On(tab))
		return err == nil && api.OriginOf(main.Slot.URL()) == where.origin && main.Call(library, "putBack", nil, changes) == nil
	}
	if where.tab != nil {
		tryIn(where.tab)
		return
	}
	if slices.ContainsFunc(c.Session.Tabs(), tryIn) {
		return
	}
	// Only a document of the origin can reach its storage.
	opened, err := c.Session.OpenAtEnd(c, where.browser)
	if err != nil {
		return
	}
	defer func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(c), page.ActionTimeout)
		defer cancel()
		_ = opened.Close(ctx)
	}()
	if loadEmptyPage(c, opened, where.origin) == nil {
		tryIn(opened)
	}
}

// loadEmptyPage shows an origin in a tab without asking its server.
func loadEmptyPage(ctx context.Context, tab *page.Tab, origin string) error {
	if err := tab.Attach(ctx); err != nil {
		return err
	}
	// The interceptor ends with the tab.
	_, err := tab.Intercept(ctx, page.Interceptor{
		Patterns: []page.Pattern{{}}, Fresh: true,
		Paused: func(ctx context.Context, request *page.PausedRequest) bool {
			return request.Fulfill(ctx, http.StatusOK, page.Headers{{Name: "Content-Type", Value: "text/html"}}, []byte("<html>")) == nil
		},
	})
	if err == nil {
		_, err = tab.Navigate(ctx, origin)
	}
	if err != nil {
		return err
	}
	return tab.Await(ctx, func() bool { return api.OriginOf(tab.URL()) == origin && tab.Progress().Load >= page.LoadInteractive })
}
