// Package console reads what a tab has logged.
package console

import (
	"slices"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/listing"
	"tabwire/broker/internal/logged"
	"tabwire/broker/internal/outline"
	"tabwire/broker/internal/page"
	"tabwire/broker/internal/sources"
)

// Handlers lists this domain's operations.
func Handlers() []page.Handler {
	return []page.Handler{page.Handle(api.Console, read)}
}

// run is equal entries that followed one another.
type run struct {
	page.ConsoleEntry
	repeats int
}

func read(c *page.Call, p api.ConsoleParams) (api.ConsoleLog, error) {
	if err := c.Tab.Activity.Resume(c); err != nil {
		return api.ConsoleLog{}, err
	}
	console, done := logged.NewConsole(c, sources.Timeout)
	defer done()
	if p.Entry > 0 {
		return readWhole(c, console, p)
	}
	levels := []string{page.LevelDebug, page.LevelInfo, page.LevelWarn, page.LevelError}
	levels = levels[slices.Index(levels, p.Level):]
	// Clearing waits until the objects have been read, which goes by the record.
	window := p.LogWindow
	window.Clear = false
	entries, position := listing.Read(c.Tab.Activity.Console, window, func(entry page.ConsoleEntry) bool { return slices.Contains(levels, entry.Level) })
	if p.Clear {
		defer c.Tab.Activity.Console.ClearThrough(position.Cursor)
	}
	console.Deepen(entries)
	entries = slices.DeleteFunc(entries, func(entry page.ConsoleEntry) bool { return !listing.Mentions(entry.Text, p.Match) })
	var result api.ConsoleLog
	for _, each := range listing.Newest(fold(entries), p.LogWindow, &position) {
		result.Entries = append(result.Entries, messageOf(console, each))
	}
	var err error
	result.Entries, err = listing.Deliver(c, result.Entries, p.LogWindow, &position)
	result.LogPosition, result.Unmapped = position, console.Problems
	return result, err
}

func readWhole(c *page.Call, console logged.Console, p api.ConsoleParams) (result api.ConsoleLog, err error) {
	entry, held := c.Tab.Activity.Console.Get(p.Entry)
	if !held {
		return result, fault.New(fault.UnknownHandle, "this session's record of the tab has no entry %d", p.Entry).WithHint("List them with `console`.")
	}
	if !console.Whole(&entry) {
		c.Session.Note("the page no longer has this entry's objects, so they are shown as far as they were recorded")
	}
	message := messageOf(console, run{ConsoleEntry: entry})
	result = api.ConsoleLog{Whole: true, Unmapped: console.Problems, LogPosition: api.LogPosition{Cursor: c.Tab.Activity.Console.Cursor()}}
	message.Text, result.File, err = outline.Spill(c, message.Text, outline.ContentTokens(api.BudgetNormal), api.FileInfo{Path: p.File, Name: "entry.txt", MIME: "text/plain", Private: true})
	result.Entries = []api.ConsoleMessage{message}
	return result, err
}

func messageOf(console logged.Console, each run) api.ConsoleMessage {
	return api.ConsoleMessage{
		Seq: each.Seq, Time: each.Time, Level: each.Level, Source: each.Source, Text: each.Text, Cut: each.Cut,
		Repeats: each.repeats, Stack: console.Stack(each.ConsoleEntry),
	}
}

func fold(entries []page.ConsoleEntry) []run {
	var runs []run
	for _, entry := range entries {
		if last := len(runs) - 1; last >= 0 && runs[last].Text == entry.Text && runs[last].Level == entry.Level {
			runs[last] = run{entry, runs[last].repeats + 1}
		} else {
			runs = append(runs, run{ConsoleEntry: entry})
		}
	}
	return runs
}
