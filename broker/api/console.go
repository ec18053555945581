package api

import (
	"fmt"
	"strings"
	"time"

	"tabwire/auth"
)

const (
	// maxEntryRunes bounds one entry in the text of a log. Its JSON and its file have the rest.
	maxEntryRunes = 500
	// briefStackFrames is enough to find an error's cause in most code.
	briefStackFrames = 4
)

// Console reads what the tab has logged.
var Console = declare[ConsoleParams, ConsoleLog](NeedsTab, readOnly, untrusted, Spec{
	Name: "console", Summary: "Console messages and uncaught errors, with source-mapped stacks.",
	Details: "It covers every frame and worker since the session opened or took the tab, and keeps the newest 1,000 entries. " +
		"Pass the result's cursor as `since` to get only what is new.",
	Example: `{"level": "error"}`,
	Group:   GroupNetwork, Scope: auth.ScopeRead, Unqueued: true,
})

// LogWindow picks the entries of a log to read.
type LogWindow struct {
	Since int    `json:"since,omitempty" help:"Cursor of an earlier result" min:"0"`
	Limit int    `json:"limit,omitempty" help:"Most to return, of the newest" default:"30" min:"1" max:"1000" is:"rare"`
	Clear bool   `json:"clear,omitempty" help:"Then empty the whole log" is:"rare"`
	File  string `json:"file,omitempty" help:"Write every match to this file, as JSON" kind:"outfile" is:"rare"`
}

// LogPosition says what a reading of a log left out.
type LogPosition struct {
	Cursor int `json:"cursor"`
	// Older counts the matches before those returned.
	Older int `json:"older,omitempty"`
	// Dropped counts the entries that the log's limit pushed out.
	Dropped int    `json:"dropped"`
	File    string `json:"file,omitempty"`
}

func (p LogPosition) text(lines []string, none string) string {
	notes := []string{fmt.Sprint("cursor ", p.Cursor)}
	if len(lines) == 0 && p.File == "" {
		lines = []string{none}
	}
	if p.Older > 0 {
		notes = append(notes, fmt.Sprint(p.Older, " older not shown"))
	}
	if p.Dropped > 0 {
		notes = append(notes, fmt.Sprint(p.Dropped, " dropped"))
	}
	if p.File != "" {
		notes = append(notes, "every match is in "+p.File)
	}
	return Lines(Lines(lines...), "("+strings.Join(notes, ", ")+")")
}

// ConsoleParams is the parameters of Console.
type ConsoleParams struct {
	Level string `json:"level,omitempty" help:"Lowest level" enum:"debug,info,warn,error" default:"debug"`
	Match string `json:"match,omitempty" help:"Only entries with this text" is:"rare"`
	Entry int    `json:"entry,omitempty" help:"Only this entry, with its objects and its stack whole" min:"0"`
	LogWindow
}

// ConsoleMessage is one entry of the console.
type ConsoleMessage struct {
	Seq   int       `json:"seq"`
	Time  time.Time `json:"time"`
	Level string    `json:"level"`
	// Source is "console", "exception", or Chrome's name for a message of its own.
	Source string `json:"source"`
	Text   string `json:"text"`
	// Cut says that there is more to its objects than Text shows.
	Cut bool `json:"cut,omitempty"`
	// Repeats counts the equal entries that followed at once.
	Repeats int          `json:"repeats,omitempty"`
	Stack   []SourceLine `json:"stack,omitempty"`
}

// ConsoleLog is a reading of the console, oldest first.
type ConsoleLog struct {
	Entries []ConsoleMessage `json:"entries"`
	LogPosition
	// Unmapped says why a source map could not be used.
	Unmapped []string `json:"unmapped,omitempty"`
	// Whole marks the answer to `entry`.
	Whole bool `json:"whole,omitempty"`
}

// Text implements Result.
func (l ConsoleLog) Text() string {
	var lines []string
	for _, entry := range l.Entries {
		line := entry.Level + ": " + Clip(OneLine(entry.Text), maxEntryRunes)
		if l.Whole {
			line = entry.Level + ": " + OneLine(entry.Text)
		} else if entry.Cut || strings.HasSuffix(line, "…") {
			line += fmt.Sprintf(" (whole: entry=%d)", entry.Seq)
		}
		if entry.Repeats > 0 {
			line += fmt.Sprintf(" (%d times)", entry.Repeats+1)
		}
		lines = append(lines, line)
		shown := map[string]int{"error": briefStackFrames, "warn": 1}[entry.Level]
		stack := OwnFrames(entry.Stack)
		if l.Whole {
			stack, shown = entry.Stack, len(entry.Stack)
		}
		for _, frame := range stack[:min(len(stack), shown)] {
			lines = append(lines, " at "+frame.String())
		}
	}
	for _, reason := range l.Unmapped {
		lines = append(lines, "not mapped: "+OneLine(reason))
	}
	return l.text(lines, "no messages")
}
