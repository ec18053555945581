// Package logged tells more of a tab's console entries and requests than their record holds.
package logged

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"tabwire/broker/api"
	"tabwire/broker/internal/page"
	"tabwire/broker/internal/redact"
	"tabwire/broker/internal/sketch"
	"tabwire/broker/internal/sources"
)

const (
	// maxDeepened bounds the entries of one reading whose objects are asked for. It takes the newest.
	maxDeepened = 200
	// maxValueRunes is a useful depth for one object.
	maxValueRunes = 400
	maxWholeRunes = 1 << 20
)

// Console reads the entries of one call.
type Console struct {
	*sources.Resolver
	c *page.Call
}

// NewConsole returns one that gives up after a limit, and from then on leaves entries as they were recorded.
func NewConsole(c *page.Call, limit time.Duration) (Console, func()) {
	ctx, cancel := page.ShortOfDeadline(c, limit)
	resolver, done := sources.NewResolver(c, limit)
	return Console{resolver, c.With(ctx)}, func() {
		done()
		cancel()
	}
}

// isCurrent is false for an entry of a page that has been left. Its objects are gone, and its files may have been edited since.
func (l Console) isCurrent(entry page.ConsoleEntry) bool {
	return entry.LoaderID == "" || entry.LoaderID == l.c.Tab.Progress().LoaderID
}

// Deepen reads the objects of which the entries show only the top, here and in the record.
func (l Console) Deepen(entries []page.ConsoleEntry) {
	var shallow []*page.ConsoleEntry
	for i := range entries {
		if entries[i] = withoutSecrets(entries[i]); entries[i].Shallow && l.isCurrent(entries[i]) {
			shallow = append(shallow, &entries[i])
		}
	}
	shallow = shallow[max(len(shallow)-maxDeepened, 0):]
	for _, entry := range l.rewrite(shallow, sketch.Brief, maxValueRunes) {
		l.c.Tab.Activity.KeepDeepened(*entry)
	}
}

var previewedField = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`([\w-]+): "([^"]*)"`) })

// withoutSecrets masks what needs no second look at the page: the top of each object, and the URL of a failed request.
func withoutSecrets(entry page.ConsoleEntry) page.ConsoleEntry {
	redactor := redact.Unless(false)
	if entry.Source == "network" && entry.Site != "" {
		entry.Text = strings.ReplaceAll(entry.Text, entry.Site, redactor.URL(entry.Site))
	}
	entry.Values = slices.Clone(entry.Values)
	for i, value := range entry.Values {
		if value.ObjectID != "" {
			entry.Values[i].Text = previewedField().ReplaceAllStringFunc(value.Text, func(field string) string {
				name, quoted, _ := strings.Cut(field, ": ")
				return name + `: "` + redactor.Field(name, strings.Trim(quoted, `"`)) + `"`
			})
			entry.Text = strings.ReplaceAll(entry.Text, value.Text, entry.Values[i].Text)
		}
	}
	return entry
}

// Whole gives an entry all of its objects, and reports whether the page still had them.
func (l Console) Whole(entry *page.ConsoleEntry) bool {
	*entry = withoutSecrets(*entry)
	isShort := func(v page.LoggedValue) bool { return v.Shallow }
	return !slices.ContainsFunc(entry.Values, isShort) || (l.isCurrent(*entry) && len(l.rewrite([]*page.ConsoleEntry{entry}, sketch.Whole, maxWholeRunes)) > 0)
}

// rewrite returns the entries whose objects could be read.
func (l Console) rewrite(entries []*page.ConsoleEntry, bounds sketch.Bounds, maxRunes int) (rewritten []*page.ConsoleEntry) {
	if len(entries) == 0 {
		return nil
	}
	sketches := l.sketchAll(entries, bounds)
	writer := sketch.Writer{PlaceOf: func(stack string) string {
		if place := l.FirstOwn(page.ParseStack(stack)); place != nil {
			return " at " + place.Place()
		}
		return ""
	}}
	for i, entry := range entries {
		values, isRead := slices.Clone(entry.Values), false
		entry.Cut = false
		for j := range values {
			if value := sketches[[2]int{i, j}]; value != nil {
				text, cut := writer.Write(*value, maxRunes)
				if hasChanged(values[j], *value) {
					text = values[j].Text + " (since changed to " + text + ")"
				}
				values[j].Text, entry.Cut, isRead = text, entry.Cut || cut, true
			}
		}
		if isRead {
			entry.Text, entry.Shallow, rewritten = page.JoinValues(values), false, append(rewritten, entry)
		}
	}
	return rewritten
}

// sketchAll returns the shallow values that the page still has, by their entry's index and their own.
func (l Console) sketchAll(entries []*page.ConsoleEntry, bounds sketch.Bounds) map[[2]int]*sketch.Value {
	function, err := sketch.Function()
	main, mainErr := page.Main(l.c)
	if err != nil || mainErr != nil {
		return nil
	}
	asked := map[[2]int]*page.Pending{}
	for i, entry := range entries {
		for j, value := range entry.Values {
			if value.Shallow {
				asked[[2]int{i, j}] = l.c.Tab.Activity.StartOnValue(*entry, j, "function(bounds) { return ("+function+")(this, bounds) }", bounds)
			}
		}
	}
	sketches := map[[2]int]*sketch.Value{}
	for at, pending := range asked {
		var reply struct{ Result struct{ Value *sketch.Value } }
		if pending.Wait(l.c, &reply) == nil && reply.Result.Value != nil {
			sketches[at] = reply.Result.Value
		}
	}
	if sketch.Mask(main, slices.Collect(maps.Values(sketches))...) != nil {
		return nil
	}
	return sketches
}

// hasChanged compares an object as it is now with what Chrome noted of it when it was logged.
func hasChanged(then page.LoggedValue, now sketch.Value) bool {
	for i, item := range now.Items {
		was, noted := then.Top[cmp.Or(item.Key, strconv.Itoa(i))]
		if noted && was != item.Text && !strings.Contains(item.Text, redact.Mask) && !strings.Contains(item.Text, "****") && was != "-0" {
			return true
		}
	}
	return false
}

// Stack returns an entry's stack in the project's files, and keeps it so in the record.
func (l Console) Stack(entry page.ConsoleEntry) (stack []api.SourceLine) {
	maps := !entry.Mapped && l.isCurrent(entry)
	var kept []page.StackFrame
	for _, frame := range entry.Stack {
		if frame.URL == "" {
			continue
		}
		place := sources.Generated(frame)
		if maps {
			place = l.Frame(frame)
		} else if shown := l.c.ShownSource(place.URL); shown != place.URL {
			place.URL, place.File = shown, ""
		}
		frame.URL, frame.File, frame.LineNumber, frame.ColumnNumber = place.URL, place.File, place.Line-1, place.Column-1
		stack, kept = append(stack, place), append(kept, frame)
	}
	if maps && len(l.Problems) == 0 && l.c.Err() == nil {
		l.c.Tab.Activity.KeepMapped(entry.Seq, kept)
	}
	return stack
}

// Place is the app's own code nearest to an error, or nil.
func (l Console) Place(entry page.ConsoleEntry) *api.SourceLine {
	if stack := api.OwnFrames(l.Stack(entry)); len(stack) > 0 {
		return &stack[0]
	}
	return nil
}
