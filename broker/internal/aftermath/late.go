package aftermath

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"tabwire/broker/internal/logged"
	"tabwire/broker/internal/page"
)

const (
	// lateWindow is how long after an action a request may begin and still be taken for its doing.
	lateWindow = 3 * time.Second
	maxAwaited = 100
)

// lateRequests is what a tab's last actions may yet have to tell.
type lateRequests struct {
	// awaited holds the unanswered requests, with whether a result has named them as pending.
	awaited map[int]bool
	// Those after the cursor that begin before until count too.
	cursor int
	until  time.Time
}

func (l *lateRequests) await(seq int, named bool) {
	if l.awaited == nil {
		l.awaited = map[int]bool{}
	}
	if len(l.awaited) < maxAwaited {
		l.awaited[seq] = named
	}
}

type late struct {
	mu sync.Mutex
	lateRequests
}

// swap keeps what is still awaited of earlier actions.
func (l *late) swap(next lateRequests) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for seq, named := range l.awaited {
		next.await(seq, named)
	}
	l.lateRequests = next
}

// take returns the requests that have been answered since, and are worth a word.
func (l *late) take(c *page.Call) (ended []page.LoggedRequest) {
	l.mu.Lock()
	defer l.mu.Unlock()
	log := c.Tab.Activity.Requests
	if !l.until.IsZero() && log.Cursor() > l.cursor {
		read := log.Since(l.cursor)
		for _, request := range read.Entries {
			if request.Seen.Before(l.until) && isNews(c, request) {
				l.await(request.Seq, false)
			}
		}
		if l.cursor = read.Cursor; time.Now().After(l.until) {
			l.until = time.Time{}
		}
	}
	for _, seq := range slices.Sorted(maps.Keys(l.awaited)) {
		request, held := log.Get(seq)
		if held && logged.StateOf(request) == logged.StatePending {
			continue
		}
		if held && isNews(c, request) && (l.awaited[seq] || isTelling(request)) {
			ended = append(ended, request)
		}
		delete(l.awaited, seq)
	}
	return ended
}

// Late tells what the session's actions have caused since they returned. It leaves a tab to the call that has its turn.
func Late(c *page.Call) (notes []string) {
	for _, tab := range c.Session.Tabs() {
		if !tab.Busy() && !tab.Closed() {
			notes = append(notes, lateIn(c.On(tab))...)
		}
	}
	return notes
}

func lateIn(c *page.Call) (notes []string) {
	ended := page.State[late](c.Tab).take(c)
	if len(ended) == 0 && !c.Tab.IsStirred() && !c.Tab.HasErrors() {
		return nil
	}
	// The call that is to carry these may be over.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(c), 2*tellingLimit)
	defer cancel()
	c = c.With(ctx)
	effects := openedIn(c, time.Time{})
	errors, more := c.TakeErrors()
	tell(c, &effects, ended, errors)
	effects.MoreErrors += more
	for _, line := range effects.Lines() {
		notes = append(notes, "tab "+c.Tab.ID+": "+line)
	}
	return notes
}
