// Package activity keeps what a tab has logged and requested, within fixed bounds.
package activity

import (
	"slices"
	"strings"
	"sync"
	"time"

	"tabwire/bridge"
)

// What is kept for each tab of each session.
const (
	MaxConsoleEntries = 1000
	MaxRequests       = 1000
	MaxMessages       = 1000
	// maxTextRunes bounds one console entry, message or URL, such as a logged image.
	maxTextRunes = 4000
	// maxLeftOut is more than one call fetches for itself.
	maxLeftOut = 64

	// PortQuestion starts the path by which a page asks the broker where a localhost port leads. It is left out of the record.
	PortQuestion = "/.tabwire/port/"
)

// Listener hears of what a log takes in. Its methods must not block.
type Listener interface {
	// NoteError is called for each new console error.
	NoteError(ConsoleEntry)
	// Explain is called for each request that gets no answer, and returns what Chrome's reason leaves out, if anything.
	Explain(Request) string
}

// Log is one session's record of one tab. It is safe for concurrent use.
type Log struct {
	Console  *Ring[ConsoleEntry]
	Requests *Ring[Request]
	// Messages is what passed over WebSockets and event streams.
	Messages *Ring[Message]

	tab      *bridge.Tab
	listener Listener
	stop     func()
	// calls counts console calls. Only the tab's listener uses it.
	calls int

	mu sync.Mutex
	// replayedUntil skips the old messages that Chrome sends again at each attach.
	replayedUntil time.Time
	newestLogged  time.Time
	exchanges     map[string]*exchange
	exchangesSeen int
	// document is the main frame's, once its page has made too many requests for Requests to hold it.
	document Request
	// beforePage is the cursor of Requests when the present page came.
	beforePage   int
	inFlight     int
	lastTraffic  time.Time
	beforeAction int
	gaps         int
	leftOut      []string
	onFinish     func(Request)
}

// Watch starts a record.
func Watch(tab *bridge.Tab, listener Listener) *Log {
	log := &Log{
		Console: NewRing[ConsoleEntry](MaxConsoleEntries), Requests: NewRing[Request](MaxRequests), Messages: NewRing[Message](MaxMessages),
		tab: tab, listener: listener, exchanges: map[string]*exchange{},
	}
	log.stop = tab.Listen(log.take)
	return log
}

// Close ends the record.
func (l *Log) Close() { l.stop() }

// MarkAction notes that a call which changes something begins.
func (l *Log) MarkAction() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.beforeAction = l.Requests.Cursor()
}

// BeforeAction is the cursor of Requests at the last MarkAction.
func (l *Log) BeforeAction() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.beforeAction
}

// OfPage counts the present page's requests, also those that are no longer held.
func (l *Log) OfPage() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.Requests.Cursor() - l.beforePage
}

// Gaps counts the times that no request was seen for a while, as when the debugger let go of the tab.
func (l *Log) Gaps() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.gaps
}

// LeaveOut keeps a URL that tabwire fetches for itself, and Chrome's complaints about it, out of the record.
func (l *Log) LeaveOut(url string) (done func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.leftOut = append(l.leftOut[max(len(l.leftOut)+1-maxLeftOut, 0):], url)
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.leftOut = slices.DeleteFunc(l.leftOut, func(other string) bool { return other == url })
	}
}

func (l *Log) isLeftOut(text string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return strings.Contains(text, PortQuestion) || slices.ContainsFunc(l.leftOut, func(url string) bool { return strings.Contains(text, url) })
}

// Interrupt notes that requests go unseen from now on.
func (l *Log) Interrupt() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.gaps++
	for _, each := range l.exchanges {
		l.abandon(each)
	}
	clear(l.exchanges)
}

func (l *Log) take(event bridge.Event) {
	switch event.Method {
	case bridge.EventDetached:
		l.Interrupt()
		l.mu.Lock()
		defer l.mu.Unlock()
		l.replayedUntil = l.newestLogged
	case bridge.EventDropped:
		var dropped bridge.Dropped
		event.Decode(&dropped)
		l.Console.Skip(dropped.Console)
		l.Messages.Skip(dropped.Messages)
	default:
		l.takeConsole(event)
		l.takeNetwork(event)
	}
}

// siteOf is the site of the frame that something happened in, and those of the frames around it, so that policy can withhold it.
// Where the frame is not known, the target's outermost frame stands in.
func (l *Log) siteOf(frame *bridge.Frame, target *bridge.Target) (site string, around []string) {
	if frame == nil {
		frame = l.iframeOf(target)
	}
	if frame == nil {
		return l.tab.URL(), nil
	}
	for outer := frame.Parent(); outer != nil; outer = outer.Parent() {
		around = append(around, outer.Site())
	}
	return frame.Site(), around
}

// iframeOf is a target's outermost frame, or nil if that is the main one.
func (l *Log) iframeOf(target *bridge.Target) *bridge.Frame {
	for !target.HasFrames() && target.Parent != nil {
		target = target.Parent
	}
	if target.Type == bridge.TargetIframe {
		for _, candidate := range l.tab.Frames() {
			if candidate.Target() == target {
				return candidate
			}
		}
	}
	return nil
}
