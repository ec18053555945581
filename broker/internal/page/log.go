package page

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"tabwire/auth/fault"
	"tabwire/bridge"
	"tabwire/broker/internal/activity"
)

// Log is a tab's record, without what happened in forbidden frames.
type Log struct {
	Console  Ring[ConsoleEntry]
	Requests Ring[LoggedRequest]
	// Messages is what passed over WebSockets and event streams.
	Messages Ring[SocketMessage]

	tab *Tab
	raw *activity.Log
}

// Ring is one kind of entry, numbered from 1.
type Ring[T any] struct {
	tab *Tab
	raw *activity.Ring[T]
	// shown cuts an entry down to what policy permits, if anything.
	shown func(permits func(url string) bool, entry T) (T, bool)
}

func newLog(t *Tab) *Log {
	raw := t.raw.Activity
	return &Log{
		tab: t, raw: raw,
		Console:  Ring[ConsoleEntry]{t, raw.Console, shownEntry},
		Requests: Ring[LoggedRequest]{t, raw.Requests, shownRequest},
		Messages: Ring[SocketMessage]{t, raw.Messages, func(permits func(string) bool, m SocketMessage) (SocketMessage, bool) {
			return m, permitsFrame(permits, m.Site, m.Around) && permits(m.URL)
		}},
	}
}

// permits remembers its answers by origin, since a reading asks thousands of times.
func (t *Tab) permits() func(url string) bool {
	judge, known := t.Browser.judge(), map[string]bool{}
	return func(url string) bool {
		if !strings.HasPrefix(url, "http") {
			return judge.Permit(url) == nil
		}
		origin := originAlone(url)
		if _, ok := known[origin]; !ok {
			known[origin] = judge.Permit(url) == nil
		}
		return known[origin]
	}
}

// permitsFrame is Slot.Permit for a frame as it was when an entry was made.
func permitsFrame(permits func(string) bool, site string, around []string) bool {
	return permits(site) && !slices.ContainsFunc(around, func(outer string) bool { return !permits(outer) })
}

func shownEntry(permits func(string) bool, entry ConsoleEntry) (ConsoleEntry, bool) {
	entry.Stack = shownStack(permits, entry.Stack)
	return entry, permitsFrame(permits, entry.Site, entry.Around) && (entry.Within == "" || permits(entry.Within))
}

func shownStack(permits func(string) bool, stack []StackFrame) []StackFrame {
	stack = slices.Clone(stack)
	for i, place := range stack {
		if strings.HasPrefix(place.URL, "http") && !permits(place.URL) {
			stack[i].URL, stack[i].ScriptID, stack[i].File = originAlone(place.URL), "", ""
		}
	}
	return stack
}

// shownRequest passes a call to localhost that reached no server, which holds nothing but what its own page sent.
func shownRequest(permits func(string) bool, r LoggedRequest) (LoggedRequest, bool) {
	if !permits(r.URL) && !r.Explained {
		return withheld(r), permitsFrame(permits, r.Site, r.Around)
	}
	r.Initiator = shownStack(permits, r.Initiator)
	return r, permitsFrame(permits, r.Site, r.Around)
}

func withheld(r LoggedRequest) LoggedRequest {
	return LoggedRequest{
		Withheld: true, Seq: r.Seq, ID: r.ID, Started: r.Started, Method: r.Method, URL: originAlone(r.URL), Type: r.Type, Site: r.Site,
		Status: r.Status, MIME: r.MIME, From: r.From, Redirected: r.Redirected, Failure: r.Failure, Explained: r.Explained,
		Done: r.Done, Abandoned: r.Abandoned, Size: r.Size, BodySize: r.BodySize, Duration: r.Duration,
	}
}

// Since returns the entries numbered above cursor.
func (r Ring[T]) Since(cursor int) activity.Page[T] {
	read, permits := r.raw.Since(cursor), r.tab.permits()
	all := read.Entries
	read.Entries = all[:0]
	for _, entry := range all {
		if entry, ok := r.shown(permits, entry); ok {
			read.Entries = append(read.Entries, entry)
		}
	}
	return read
}

// Get returns an entry, if it is still held and may be seen.
func (r Ring[T]) Get(seq int) (entry T, held bool) {
	if raw, held := r.raw.Get(seq); held {
		if shown, ok := r.shown(r.tab.permits(), raw); ok {
			return shown, true
		}
	}
	return entry, false
}

// Cursor is the number of the newest entry.
func (r Ring[T]) Cursor() int { return r.raw.Cursor() }

// ClearThrough forgets the entries up to a cursor.
func (r Ring[T]) ClearThrough(cursor int) { r.raw.ClearThrough(cursor) }

// Resume makes sure that the record of a permitted page goes on. That of one which is blocked or has crashed
// is still worth reading, so those are no obstacle.
func (l *Log) Resume(c *Call) error {
	if l.tab.Attached() {
		withheld, err := l.tab.raw.Flush(c)
		if withheld {
			c.Session.Note("the page does not answer, and may hold newer console lines of its flood")
		}
		return err
	}
	if err := l.tab.AttachUnlessHung(c); err != nil && !fault.Is(err, fault.DialogOpen, fault.TabCrashed, fault.TabUnresponsive) {
		return err
	}
	// Only an attached tab's URL is sure to be current.
	return l.tab.Permit()
}

// RequireRequests is for what would mistake a record that is off for a page that requests nothing.
func (l *Log) RequireRequests() error {
	if l.tab.raw.LogsRequests() {
		return nil
	}
	return fault.New(fault.Unsupported, "this session does not log requests").WithHint("Run `network log`, and load the page again.")
}

// WarnIfSlowed adds a note to a measurement of a page whose many requests were logged.
func (l *Log) WarnIfSlowed() {
	// Logging adds a millisecond or so to each.
	const manyRequests = 100
	if count := l.raw.OfPage(); count >= manyRequests {
		l.tab.raw.Session.Note(fmt.Sprintf("logging this page's %d requests has slowed it, up to twofold; for its own speed, run `network log --off` and reload", count))
	}
}

// KeepMapped stores a console entry's stack once it has been through the source maps.
func (l *Log) KeepMapped(seq int, stack []StackFrame) {
	l.raw.Console.Update(seq, func(entry *ConsoleEntry) { entry.Stack, entry.Mapped = stack, true })
}

// KeepDeepened stores a console entry's text once its objects have been read.
func (l *Log) KeepDeepened(deep ConsoleEntry) {
	l.raw.Console.Update(deep.Seq, func(entry *ConsoleEntry) { entry.Text, entry.Shallow, entry.Cut = deep.Text, false, deep.Cut })
}

// StartOnValue runs a function in the page's own world on one of the objects that an entry logged. Its reply is an Evaluation.
func (l *Log) StartOnValue(entry ConsoleEntry, index int, function string, args ...any) *Pending {
	own, held := l.Console.Get(entry.Seq)
	if !held {
		return bridge.Refused(fault.New(fault.UnknownHandle, "the record no longer has that entry"))
	}
	return activity.LoggerOf(own).Start("Runtime.callFunctionOn", callParams(own.Values[index].ObjectID, function, args))
}

// Document is the request that fetched the main frame's document, after any redirects. A forbidden site's is withheld.
func (l *Log) Document() (request LoggedRequest, found bool) {
	if request, found = l.raw.Document(); found && !l.tab.permits()(request.URL) {
		request = withheld(request)
		request.Site = request.URL
	}
	return request, found
}

// OnFinish sets the one function that hears of each permitted request whose body has come. It must not block.
func (l *Log) OnFinish(f func(LoggedRequest)) {
	if f == nil {
		l.raw.OnFinish(nil)
		return
	}
	l.raw.OnFinish(func(raw LoggedRequest) {
		if request, ok := shownRequest(l.tab.permits(), raw); ok && !request.Withheld {
			f(request)
		}
	})
}

// StartBody asks for a response's body, as a Body.
func (l *Log) StartBody(request LoggedRequest) *Pending {
	return l.ask("Network.getResponseBody", request)
}

// StartBodySoFar asks for what has arrived of a response that goes on, as BufferedData.
func (l *Log) StartBodySoFar(request LoggedRequest) *Pending {
	return l.ask("Network.streamResourceContent", request)
}

// StartPostData asks for the whole of a request's body.
func (l *Log) StartPostData(request LoggedRequest) *Pending {
	return l.ask("Network.getRequestPostData", request)
}

// ask goes by the record's own entry, whatever has become of the handler's copy.
func (l *Log) ask(method string, request LoggedRequest) *Pending {
	own, held := l.Requests.Get(request.Seq)
	if !held || own.Withheld {
		return bridge.Refused(fault.New(fault.UnknownHandle, "the record no longer has that request"))
	}
	return activity.TargetOf(own).Start(method, Params{"requestId": own.ID})
}

// Traffic returns the number of requests in flight, and when one last began or ended.
func (l *Log) Traffic() (inFlight int, last time.Time) { return l.raw.Traffic() }

// BeforeAction is the cursor of Requests at the start of the last call that changed something.
func (l *Log) BeforeAction() int { return l.raw.BeforeAction() }

// Gaps counts the times that no request was seen for a while.
func (l *Log) Gaps() int { return l.raw.Gaps() }

// LeaveOut keeps a URL that tabwire fetches for itself, and Chrome's complaints about it, out of the record.
func (l *Log) LeaveOut(url string) (done func()) { return l.raw.LeaveOut(url) }
