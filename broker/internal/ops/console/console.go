// Package console reads what a tab has logged.
package console

import (
	"context"
	"slices"

	"tabwire/broker/api"
	"tabwire/broker/internal/listing"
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
	levels := []string{page.LevelDebug, page.LevelInfo, page.LevelWarn, page.LevelError}
	levels = levels[slices.Index(levels, p.Level):]
	entries, position := listing.Read(c.Tab.Activity.Console, p.LogWindow, func(entry page.ConsoleEntry) bool {
		return slices.Contains(levels, entry.Level) && listing.Mentions(entry.Text, p.Match)
	})
	runs := listing.Newest(fold(entries), p.LogWindow, &position)
	result := api.ConsoleLog{Unmapped: mapStacks(c, runs)}
	for _, each := range runs {
		message := api.ConsoleMessage{Seq: each.Seq, Time: each.Time, Level: each.Level, Source: each.Source, Text: each.Text, Repeats: each.repeats}
		for _, frame := range each.Stack {
			if frame.URL != "" {
				line := lineOf(frame)
				line.URL = c.ShownSource(line.URL) // A source map may name any URL.
				message.Stack = append(message.Stack, line)
			}
		}
		result.Entries = append(result.Entries, message)
	}
	var err error
	result.Entries, err = listing.Deliver(c, result.Entries, p.LogWindow, &position)
	result.LogPosition = position
	return result, err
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

func lineOf(frame page.StackFrame) api.SourceLine {
	return api.SourceLine{Function: frame.FunctionName, URL: frame.URL, Line: frame.LineNumber + 1, Column: frame.ColumnNumber + 1}
}

// mapStacks maps the stacks of warnings and errors, here and in the record. Those of a page that has
// been left stay as they are: its files may have been edited since.
func mapStacks(c *page.Call, runs []run) (problems []string) {
	var unmapped []*run
	urls := map[string]bool{}
	for i := range runs {
		each := &runs[i]
		matters := each.Level == page.LevelError || each.Level == page.LevelWarn
		if matters && !each.Mapped && len(each.Stack) > 0 && (each.LoaderID == "" || each.LoaderID == c.Tab.Progress().LoaderID) {
			unmapped = append(unmapped, each)
			for _, frame := range each.Stack {
				urls[frame.URL] = frame.URL != ""
			}
		}
	}
	if len(unmapped) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(c, sources.Timeout)
	defer cancel()
	var scripts []sources.Script
	for _, target := range c.Tab.Targets() {
		found, err := sources.Scripts(ctx, target, func(script sources.Script) bool { return script.SourceMapURL != "" && urls[script.URL] })
		if err != nil && target.IsPage() {
			return []string{"the page does not answer"}
		}
		scripts = append(scripts, found...)
	}
	var maps sources.Maps
	for _, each := range unmapped {
		each.Stack = slices.Clone(each.Stack)
		changed := false
		for i, frame := range each.Stack {
			if script, found := scriptOf(scripts, frame); found {
				line := maps.InScript(c.With(ctx), script, lineOf(frame))
				each.Stack[i].URL, each.Stack[i].LineNumber, each.Stack[i].ColumnNumber = line.URL, line.Line-1, line.Column-1
				changed = changed || each.Stack[i] != frame
			}
		}
		if changed || len(maps.Problems) == 0 {
			c.Tab.Activity.KeepMapped(each.Seq, each.Stack)
		}
	}
	return maps.Problems
}

func scriptOf(scripts []sources.Script, frame page.StackFrame) (sources.Script, bool) {
	for _, script := range slices.Backward(scripts) {
		if script.URL == frame.URL && (script.ScriptID == frame.ScriptID || (frame.ScriptID == "" && script.StartLine <= frame.LineNumber)) {
			return script, true
		}
	}
	return sources.Script{}, false
}
