package sources

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/go-sourcemap/sourcemap"

	"tabwire/broker/api"
	"tabwire/broker/internal/page"
)

// maxMaps bounds the maps that one call holds.
const maxMaps = 40

// Original maps a place in a generated file, which names its map as mapURL. ok is false where it cannot.
func (r *Resolver) Original(frame *page.Frame, mapURL string, generated api.SourceLine) (original api.SourceLine, ok bool) {
	consumer := r.mapOf(frame, generated.URL, mapURL)
	if consumer == nil {
		return generated, false
	}
	if original, ok = lookUp(consumer, generated); ok {
		original.File = r.projectPath(original.URL)
		if text := consumer.SourceContent(original.URL); text != "" {
			r.texts[original.File] = text
		}
		original = r.shown(original)
	}
	return original, ok
}

func (r *Resolver) mapOf(frame *page.Frame, fileURL, mapURL string) *sourcemap.Consumer {
	key := fileURL + " " + mapURL
	consumer, known := r.maps[key]
	if mapURL != "" && !known && len(r.maps) < maxMaps {
		var err error
		if consumer, err = load(frame.Under(r.c), fileURL, mapURL); err != nil {
			r.Problems = append(r.Problems, fmt.Sprintf("the source map of %s: %s", api.ShortURL(fileURL), api.ShortURL(err.Error())))
		}
		r.maps[key] = consumer
	}
	return consumer
}

// mapNamedIn fetches a script that Chrome has let go of, for the name of its map.
func mapNamedIn(frame *page.Frame, scriptURL string) string {
	response, err := frame.Fetch(page.Request{URL: scriptURL, Unlogged: true})
	const mark = "//# sourceMappingURL="
	at := bytes.LastIndex(response.Body, []byte(mark))
	if err != nil || at < 0 || !strings.Contains(response.Headers.Get("Content-Type"), "javascript") {
		return ""
	}
	name, _, _ := strings.Cut(string(response.Body[at+len(mark):]), "\n")
	return strings.TrimSpace(name)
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
	return sourcemap.Parse(base, withoutEmptySections(bytes.TrimPrefix(content, []byte(")]}'"))))
}

// withoutEmptySections is for Turbopack's maps, which have sections that the library refuses.
func withoutEmptySections(content []byte) []byte {
	var index struct {
		Version  int               `json:"version"`
		Sections []json.RawMessage `json:"sections"`
	}
	if !bytes.Contains(content, []byte(`"sections"`)) || json.Unmarshal(content, &index) != nil || index.Sections == nil {
		return content
	}
	index.Sections = slices.DeleteFunc(index.Sections, func(raw json.RawMessage) bool {
		var section struct{ Map struct{ Mappings string } }
		return json.Unmarshal(raw, &section) != nil || section.Map.Mappings == ""
	})
	kept, _ := json.Marshal(index) // It came from JSON.
	return kept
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
