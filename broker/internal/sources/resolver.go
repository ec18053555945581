// Package sources turns places in the code that a page runs into places in the files that people wrote.
package sources

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-sourcemap/sourcemap"

	"tabwire/broker/api"
	"tabwire/broker/internal/page"
)

// Timeout is the most that source maps may add to a call. A page that is busy answers nothing.
const Timeout = 5 * time.Second

// script is what Chrome knows of one that a page has compiled.
type script struct {
	ScriptID, URL, SourceMapURL string
	StartLine, StartColumn      int
	ExecutionContextAuxData     struct{ FrameID string }
	target                      page.Target
}

// Resolver maps the places of one call, and asks the page only for what those need.
type Resolver struct {
	// Problems says why maps could not be used.
	Problems []string

	c       *page.Call
	scripts func() []script
	server  func() devServer
	maps    map[string]*sourcemap.Consumer
	// texts holds the content of the files that places were found in, and refetched the maps' names by script.
	texts, refetched map[string]string
}

// NewResolver returns one that gives up after a limit, and from then on leaves places as they are.
func NewResolver(c *page.Call, limit time.Duration) (r *Resolver, done func()) {
	ctx, cancel := page.ShortOfDeadline(c, limit)
	r = &Resolver{c: c.With(ctx), maps: map[string]*sourcemap.Consumer{}, texts: map[string]string{}, refetched: map[string]string{}}
	r.scripts, r.server = sync.OnceValue(r.listScripts), sync.OnceValue(func() devServer { return serverOf(r.c) })
	return r, cancel
}

// listScripts lists the tab's live scripts, oldest first.
func (r *Resolver) listScripts() (scripts []script) {
	for _, target := range r.c.Tab.Targets() {
		// Chrome announces every script as the domain is enabled. Left on, it would stop at `debugger` statements.
		release, err := target.Use(r.c, "Debugger")
		if err != nil {
			if target.IsPage() {
				r.Problems = append(r.Problems, "the page does not answer")
				return nil
			}
			continue
		}
		for _, event := range target.Announced("Debugger") {
			if each := (script{target: target}); event.Method == "Debugger.scriptParsed" && event.Decode(&each) && each.URL != "" {
				scripts = append(scripts, each)
			}
		}
		release()
	}
	return scripts
}

// Generated is a frame's place as it stands, or as it was kept after mapping.
func Generated(frame page.StackFrame) api.SourceLine {
	return api.SourceLine{Function: frame.FunctionName, URL: frame.URL, File: frame.File, Line: frame.LineNumber + 1, Column: frame.ColumnNumber + 1}
}

// Frame maps a place in a script of the present page.
func (r *Resolver) Frame(frame page.StackFrame) api.SourceLine {
	generated := Generated(frame)
	// A library's map is large, and its bundle is a file of the project's too.
	if generated.InLibrary() && isServed(frame.URL) {
		return r.Unmapped(generated)
	}
	for _, each := range slices.Backward(r.scripts()) {
		if each.URL == frame.URL && (each.ScriptID == frame.ScriptID || (frame.ScriptID == "" && each.StartLine <= frame.LineNumber)) {
			return r.inScript(each, generated)
		}
	}
	main, err := page.Main(r.c)
	if err != nil || len(r.Problems) > 0 || !isScriptFile(frame.URL) {
		return r.shown(generated)
	}
	if _, asked := r.refetched[frame.URL]; !asked {
		r.refetched[frame.URL] = mapNamedIn(main, frame.URL)
	}
	return r.inScript(script{SourceMapURL: r.refetched[frame.URL]}, generated)
}

// Function maps the place that Chrome gives for a function, which names its script by id alone.
func (r *Resolver) Function(target page.Target, at page.StackFrame) *api.SourceLine {
	for _, each := range r.scripts() {
		if each.target == target && each.ScriptID == at.ScriptID {
			at.URL = each.URL
			return new(r.startOf(at))
		}
	}
	return nil
}

// startOf maps the start of a function. One that a compiler wrote has no place of its own, and would get that of
// the code before it in the bundle, so the first place inside it stands in.
func (r *Resolver) startOf(at page.StackFrame) api.SourceLine {
	const columnsProbed = 200
	start := r.Frame(at)
	if at.ColumnNumber < columnsProbed {
		return start
	}
	at.ColumnNumber--
	before := r.Frame(at)
	for range columnsProbed {
		at.ColumnNumber++
		if inside := r.Frame(at); inside != before {
			return inside
		}
	}
	return start
}

// FirstOwn maps the first frame of a stack that is the app's own, or else its first.
func (r *Resolver) FirstOwn(stack []page.StackFrame) (first *api.SourceLine) {
	for _, frame := range stack {
		if frame.URL == "" || frame.URL == "<anonymous>" {
			continue
		}
		place := r.Frame(frame)
		if place.Function = ""; !place.InLibrary() {
			return &place
		}
		first = cmp.Or(first, &place)
	}
	return first
}

func (r *Resolver) inScript(in script, generated api.SourceLine) api.SourceLine {
	if in.SourceMapURL == "" {
		return r.Unmapped(generated)
	}
	frame, err := r.frameOf(in)
	if err != nil {
		return r.shown(generated)
	}
	// An inline script's map counts from the script's own start.
	inner := generated
	if inner.Line -= in.StartLine; inner.Line == 1 {
		inner.Column -= in.StartColumn
	}
	if original, ok := r.Original(frame, in.SourceMapURL, inner); ok {
		return original
	}
	return r.shown(generated)
}

func (r *Resolver) frameOf(in script) (*page.Frame, error) {
	if holder := r.c.Tab.Frame(in.ExecutionContextAuxData.FrameID); !holder.Gone() {
		return page.Open(r.c, holder)
	}
	return page.Main(r.c)
}

// Unmapped is a place in a file that has no map. A dev server sends such a file as it was written.
func (r *Resolver) Unmapped(place api.SourceLine) api.SourceLine {
	if address, err := url.Parse(place.URL); err == nil && (!isServed(place.URL) || (IsDevelopment(place.URL) && path.Ext(address.Path) != "")) {
		place.File = r.projectPath(place.URL)
	}
	return r.shown(place)
}

// InFile is a place that a framework names by a file's path.
func (r *Resolver) InFile(file string, line int) api.SourceLine {
	return r.shown(api.SourceLine{URL: file, File: r.projectPath(file), Line: line})
}

// shown is for a URL that a map or a page has named, which may be any.
func (r *Resolver) shown(place api.SourceLine) api.SourceLine {
	if shown := r.c.ShownSource(place.URL); shown != place.URL {
		place.URL, place.File = shown, ""
	}
	return place
}

// Text returns a project's file as it was written, if the map of one of the page's scripts holds it.
func (r *Resolver) Text(file string) string {
	const linesProbed = 400
	for _, each := range slices.Backward(r.scripts()) {
		if r.texts[file] != "" || each.SourceMapURL == "" || !strings.Contains(each.URL, strings.TrimLeft(file, "./")) {
			continue
		}
		frame, err := r.frameOf(each)
		// A map lists its files only through its places.
		for line := 1; err == nil && line <= linesProbed && r.texts[file] == ""; line++ {
			r.Original(frame, each.SourceMapURL, api.SourceLine{URL: each.URL, Line: line, Column: 1})
		}
	}
	return r.texts[file]
}
