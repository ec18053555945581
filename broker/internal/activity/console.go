package activity

import (
	"slices"
	"strings"
	"time"

	"tabwire/bridge"
	"tabwire/broker/api"
)

// These bound the stack of one entry.
const (
	maxStackFrames = 20
	maxStackRunes  = 500
)

// The levels of a console entry.
const (
	LevelDebug = "debug"
	LevelInfo  = "info"
	LevelWarn  = "warn"
	LevelError = "error"
)

// ConsoleEntry is a logged message, an uncaught error, or a message of the browser's own.
type ConsoleEntry struct {
	Seq   int
	Time  time.Time
	Level string
	// Source is "console", "exception", or Chrome's name for its own, such as "network".
	Source string
	Text   string
	// Site is the URL of the frame that logged it.
	Site string
	// Within is the frame's site, for a message of the browser's own whose Site is the URL that it concerns.
	Within string
	// Around is the sites of the frames that embed that frame.
	Around []string
	Stack  []StackFrame
	// LoaderID names the main frame's document at the time.
	LoaderID string
	// Mapped says that Stack has been through the source maps, and so names original files where it can.
	Mapped bool
	// Values is what was logged, if any of it is an object. Shallow says that Text has only the top of one,
	// and Cut that it has more of it but not all.
	Values       []Value
	Shallow, Cut bool
	logger       *bridge.Target
}

// LoggerOf is the target that holds an entry's objects.
func LoggerOf(entry ConsoleEntry) *bridge.Target { return entry.logger }

// StackFrame is a place in a script, counted from zero as Chrome does.
type StackFrame struct {
	FunctionName string
	ScriptID     string
	URL          string
	LineNumber   int
	ColumnNumber int
	// File is the path in the project, once the place has been mapped.
	File string `json:"-"`
}

type stackTrace struct{ CallFrames []StackFrame }

func (l *Log) takeConsole(event bridge.Event) {
	switch event.Method {
	case "Runtime.consoleAPICalled":
		var called struct {
			Type               string
			Args               []loggedValue
			ExecutionContextID int
			Timestamp          float64
			StackTrace         stackTrace
		}
		if l.calls++; l.calls%MaxConsoleEntries == 0 {
			// Chrome would keep every logged object alive for us.
			event.Target.Post("Runtime.releaseObjectGroup", bridge.Params{"objectGroup": "console"})
		}
		if event.Decode(&called) && called.Type != "endGroup" && called.Type != "clear" {
			site, around := l.siteOf(event.Target.FrameOf(called.ExecutionContextID), event.Target)
			l.addConsole(called.Timestamp, ConsoleEntry{
				Level: levelOf(called.Type), Source: "console", logger: event.Target,
				Site: site, Around: around, Stack: stackOf(called.StackTrace, called.Args...),
			}.of(valuesOf(called.Args...)))
		}
	case "Runtime.exceptionThrown":
		l.takeException(event)
	case "Log.entryAdded":
		var added struct {
			Entry struct {
				Source, Level, Text, URL string
				Timestamp                float64
				StackTrace               stackTrace
			}
		}
		// Chrome asks every site for this icon by itself, so its absence is not the page's error.
		// A worker's lines come from the worker too.
		if entry := &added.Entry; event.Decode(&added) && entry.Source != "worker" && !strings.HasSuffix(entry.URL, "/favicon.ico") {
			if entry.Source == "network" {
				entry.Text += " " + entry.URL
			}
			site, around := l.siteOf(nil, event.Target)
			logged := ConsoleEntry{
				Level: levelOf(entry.Level), Source: entry.Source, Text: entry.Text,
				Site: site, Around: around, Stack: entry.StackTrace.CallFrames,
			}
			if strings.HasPrefix(entry.URL, "http") {
				logged.Site, logged.Within = api.Clip(entry.URL, maxTextRunes), logged.Site
			}
			if !l.isLeftOut(entry.Text) {
				l.addConsole(entry.Timestamp, logged)
			}
		}
	}
}

func (l *Log) takeException(event bridge.Event) {
	var thrown struct {
		Timestamp        float64
		ExceptionDetails struct {
			StackFrame
			Text               string
			Exception          loggedValue
			ExecutionContextID int
			StackTrace         stackTrace
		}
	}
	if !event.Decode(&thrown) {
		return
	}
	details := thrown.ExceptionDetails
	stack := stackOf(details.StackTrace, details.Exception)
	if len(stack) == 0 && details.URL != "" {
		stack = []StackFrame{details.StackFrame}
	}
	values := valuesOf(details.Exception)
	if lead := strings.TrimSpace(strings.TrimSuffix(details.Text, values[0].Text)); details.Exception.Type == "" {
		values = []Value{{Text: details.Text}}
	} else if lead != "" {
		values = slices.Insert(values, 0, Value{Text: lead})
	}
	site, around := l.siteOf(event.Target.FrameOf(details.ExecutionContextID), event.Target)
	l.addConsole(thrown.Timestamp, ConsoleEntry{
		Level: LevelError, Source: "exception", logger: event.Target,
		Site: site, Around: around, Stack: stack,
	}.of(values))
}

func (l *Log) addConsole(unixMillis float64, entry ConsoleEntry) {
	entry.Time = time.UnixMicro(int64(unixMillis * 1000))
	l.mu.Lock()
	replayed := !entry.Time.After(l.replayedUntil)
	if entry.Time.After(l.newestLogged) {
		l.newestLogged = entry.Time
	}
	l.mu.Unlock()
	if replayed {
		return
	}
	entry.Text, entry.LoaderID = api.Clip(entry.Text, maxTextRunes), l.tab.Progress().LoaderID
	entry.Stack = keptStack(entry.Stack, maxStackFrames)
	l.Console.Add(func(seq int) ConsoleEntry {
		entry.Seq = seq
		return entry
	})
	if entry.Level == LevelError {
		l.listener.NoteError(entry)
	}
}

func levelOf(kind string) string {
	switch kind {
	case "error", "assert":
		return LevelError
	case "warning":
		return LevelWarn
	case "debug", "verbose":
		return LevelDebug
	default:
		return LevelInfo
	}
}
