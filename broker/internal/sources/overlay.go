package sources

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"tabwire/broker/api"
	"tabwire/broker/internal/page"
)

const (
	maxMessageRunes = 300
	maxMessageLines = 3
)

// devServer is what extension/page/dev-server.js knows of one.
type devServer struct{ Name, Overlay, Base string }

func serverOf(c *page.Call) (server devServer) {
	if main, err := page.Main(c); err == nil {
		_ = main.Call("dev-server.js", "devServer", &server) // Without an answer, none is known.
	}
	return server
}

// DevServer names the one that serves the page, and gives the error that it shows, if any.
func DevServer(c *page.Call) (name string, overlay *api.ErrorOverlay) {
	r, done := NewResolver(c, Timeout)
	defer done()
	server := r.server()
	if server.Overlay == "" {
		return server.Name, nil
	}
	message, places := parseOverlay(server.Overlay)
	overlay = &api.ErrorOverlay{Server: server.Name, Message: message}
	for _, named := range places {
		place := r.InFile(named.URL, named.Line)
		if isServed(named.URL) || strings.HasPrefix(named.URL, "webpack-internal:") {
			place = r.Frame(page.StackFrame{URL: named.URL, LineNumber: named.Line - 1, ColumnNumber: max(named.Column-1, 0)})
		}
		if strings.HasPrefix(message, "[vue/compiler-sfc]") {
			place.Line = cmp.Or(vueErrorLine(c), place.Line)
		}
		if !place.InLibrary() {
			overlay.Source = &place
			break
		}
	}
	return server.Name, overlay
}

// vueErrorLine is for Vite's overlay, which counts from the start of the script block. The code frame
// that counts from the start of the file is only in the message that the server sent.
func vueErrorLine(c *page.Call) (line int) {
	for _, message := range c.Tab.Activity.Messages.Since(0).Entries {
		if marked := markedLine().FindStringSubmatch(message.Data); marked != nil && strings.HasPrefix(message.Data, `{"type":"error"`) {
			line, _ = strconv.Atoi(marked[1])
		}
	}
	return line
}

var (
	// Tools write file:3:7, file 3:7, file (3:7), or the file and then, after the message, (3:7).
	filePattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`((?:[a-z-]+://(?:[^\s/]*/\([\w-]+\))?[^\s()]+?|(?:[A-Z]:)?[\w.~@/\\][\w.~@/\\+$\[\]()-]*)\.(?:[cm]?[jt]sx?|vue|svelte|astro|mdx?|s?css|sass|less|html|json))\b(?:\?[^\s:]*)?(?:(?::| \(?)(\d+):(\d+)|:(\d+))?`)
	})
	loosePlace = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\((\d+):(\d+)\)`) })
	// markedLine is the line of a code frame, in JSON, that has a caret beneath it.
	markedLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\\n(\d+) *\|(?:[^\\]|\\[^n])*\\n *\|\s*\^`) })
	// decoration is a line that tells nothing of the error: a title, a button, a frame of code or of a stack.
	decoration = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(\W*|\d+|at .*|[>|\s]*\d* ?[|│].*|[╭╰│·─,` + "`" + `].*|https?://\S+|ERROR( in .*)?|Compiled with problems:|Uncaught runtime errors:|Module build failed .*|` +
			`(Build|Runtime|Console|Recoverable) \w*Error|Failed to compile\.?|(Transform|Build) failed with \d+ errors?:|Call Stack.*|Open in Editor|Show \d+ .*|Import traces?.*|File was processed.*|You may need an.*)$`)
	})
)

// parseOverlay finds the message in an overlay's text, and the places that it names, those with a line first.
func parseOverlay(text string) (message string, places []api.SourceLine) {
	var bare []api.SourceLine
	for _, match := range filePattern().FindAllStringSubmatch(text, -1) {
		place := api.SourceLine{URL: match[1]}
		match[2] += match[4]
		numbers := match[2:]
		if loose := loosePlace().FindStringSubmatch(text); numbers[0] == "" && loose != nil {
			numbers = loose[1:]
		}
		place.Line, _ = strconv.Atoi(numbers[0])
		place.Column, _ = strconv.Atoi(numbers[1])
		if match[2] != "" {
			places = append(places, place)
		} else if strings.ContainsAny(place.URL, `/\`) {
			bare = append(bare, place)
		}
	}
	places = append(places, bare...)
	var lines []string
	for line := range strings.Lines(text) {
		line = api.OneLine(line)
		isDecoration := decoration().MatchString(line)
		// What says where is left to the place, unless it is what could not be found.
		if at := filePattern().FindStringIndex(line); at != nil && at[0] == 0 {
			line = strings.TrimLeft(line[at[1]:], ":) ")
			isDecoration = isDecoration || line == "" || line[0] == '@'
		}
		if isDecoration && len(lines) > 0 && line != "" {
			break
		}
		if !isDecoration && len(lines) < maxMessageLines && !slices.ContainsFunc(lines, func(said string) bool { return strings.Contains(line, said) }) {
			lines = append(lines, line)
		}
	}
	return api.Clip(cmp.Or(strings.Join(lines, " "), api.OneLine(text)), maxMessageRunes), places
}
