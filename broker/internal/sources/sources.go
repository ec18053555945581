// Package sources turns places in the code that a page runs into places in the files that people wrote.
package sources

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/go-sourcemap/sourcemap"

	"tabwire/broker/api"
	"tabwire/broker/internal/page"
)

const (
	// Timeout is the most that source maps may add to a call. A page that is busy answers nothing.
	Timeout = 5 * time.Second
	// maxMaps bounds the maps that one call holds.
	maxMaps = 20
)

// Script is what Chrome knows of a script that a page has compiled.
type Script struct {
	ScriptID, URL, SourceMapURL string
	StartLine, StartColumn      int
	ExecutionContextAuxData     struct{ FrameID string }
}

// Scripts lists a target's live scripts that wanted accepts, oldest first.
func Scripts(ctx context.Context, target page.Target, wanted func(Script) bool) ([]Script, error) {
	// Chrome announces every script as the domain is enabled. Left on, it would stop at `debugger` statements.
	release, err := target.Use(ctx, "Debugger")
	if err != nil {
		return nil, err
	}
	defer release()
	var found []Script
	for _, event := range target.Announced("Debugger") {
		var script Script
		if event.Method == "Debugger.scriptParsed" && event.Decode(&script) && wanted(script) {
			found = append(found, script)
		}
	}
	return found, nil
}

// Maps loads source maps for one call. Its zero value is ready.
type Maps struct {
	// Problems says why maps could not be used.
	Problems []string

	loaded map[string]*sourcemap.Consumer
}

// Original maps a place in a generated file, which names its map as mapURL. ok is false where it cannot.
func (m *Maps) Original(frame *page.Frame, mapURL string, generated api.SourceLine) (original api.SourceLine, ok bool) {
	if mapURL == "" {
		return generated, false
	}
	key := generated.URL + " " + mapURL
	consumer, known := m.loaded[key]
	if !known && len(m.loaded) < maxMaps {
		if m.loaded == nil {
			m.loaded = map[string]*sourcemap.Consumer{}
		}
		var err error
		if consumer, err = load(frame, generated.URL, mapURL); err != nil {
			m.Problems = append(m.Problems, fmt.Sprintf("the source map of %s: %s", api.ShortURL(generated.URL), api.ShortURL(err.Error())))
		}
		m.loaded[key] = consumer
	}
	if consumer == nil {
		return generated, false
	}
	return lookUp(consumer, generated)
}

func load(frame *page.Frame, fileURL, mapURL string) (*sourcemap.Consumer, error) {
	base := fileURL
	if !strings.HasPrefix(mapURL, "data:") {
		file, err := url.Parse(fileURL)
		if err == nil {
			file, err = file.Parse(mapURL)
		}
		if err != nil {
			return nil, errors.New("its URL is malformed")
		}
		mapURL, base = file.String(), file.String()
	}
	response, err := frame.Fetch(page.Request{URL: mapURL, Unlogged: true})
	if err != nil {
		return nil, err
	}
	if response.Status != http.StatusOK {
		return nil, fmt.Errorf("HTTP %d", response.Status)
	}
	base, _, _ = strings.Cut(base, "?")
	return parse(base, response.Body)
}

// parse and lookUp recover because the library trusts a map's indexes.
func parse(base string, content []byte) (consumer *sourcemap.Consumer, err error) {
	defer func() {
		if recover() != nil || err != nil {
			consumer, err = nil, errors.New("it is malformed")
		}
	}()
	// A server may put this before JSON, against its being run as a script.
	return sourcemap.Parse(base, []byte(strings.TrimPrefix(string(content), ")]}'")))
}

func lookUp(consumer *sourcemap.Consumer, generated api.SourceLine) (original api.SourceLine, ok bool) {
	defer func() {
		if recover() != nil || !ok {
			original, ok = generated, false
		}
	}()
	file, _, line, column, ok := consumer.Source(generated.Line, max(generated.Column-1, 0))
	return api.SourceLine{Function: generated.Function, URL: file, Line: line, Column: column + 1}, ok && file != "" && line > 0
}

// InScript is Original for a place in a script, which a tab's frame has compiled.
func (m *Maps) InScript(c *page.Call, script Script, generated api.SourceLine) api.SourceLine {
	holder := c.Tab.Frame(script.ExecutionContextAuxData.FrameID)
	frame, err := page.Main(c)
	if !holder.Gone() {
		frame, err = page.Open(c, holder)
	}
	if err != nil {
		return generated
	}
	// An inline script's map counts from the script's own start.
	inner := generated
	if inner.Line -= script.StartLine; inner.Line == 1 {
		inner.Column -= script.StartColumn
	}
	if original, ok := m.Original(frame, script.SourceMapURL, inner); ok {
		return original
	}
	return generated
}
