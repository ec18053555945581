package api

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// longLineColumns is where a line is taken for a minified one, in which only the column finds a place.
const longLineColumns = 200

// SourceLine is a place in a file, counted from 1.
type SourceLine struct {
	Function string `json:"function,omitempty"`
	URL      string `json:"url"`
	// File is the path in the project, where the place is known to be in one of its files.
	File string `json:"file,omitempty"`
	// Line is 0 where only the file is known.
	Line   int `json:"line"`
	Column int `json:"column,omitempty"`
}

// Place is the file and line, without the function. A place in no file of the project has its URL and column.
func (s SourceLine) Place() string {
	return ShortURL(cmp.Or(s.File, s.URL)) + when(s.Line > 0, ":%d", s.Line) + when(s.Column > longLineColumns || (s.File == "" && s.Column > 0), ":%d", s.Column)
}

func (s SourceLine) String() string {
	if s.Function != "" {
		return fmt.Sprintf("%s (%s)", OneLine(s.Function), s.Place())
	}
	return s.Place()
}

// InLibrary reports whether the place is in a package that the project installed, or in its dev server's own code.
func (s SourceLine) InLibrary() bool {
	path := "/" + cmp.Or(s.File, s.URL)
	return slices.ContainsFunc([]string{"/node_modules/", "/@vite/", "/@react-refresh", "/@id/", "/webpack/bootstrap", "/webpack/runtime/", "/[turbopack]/"},
		func(mark string) bool { return strings.Contains(path, mark) })
}

// OwnFrames leaves the libraries' frames out of a stack, unless it has no others.
func OwnFrames(stack []SourceLine) []SourceLine {
	if own := slices.DeleteFunc(slices.Clone(stack), SourceLine.InLibrary); len(own) > 0 {
		return own
	}
	return stack
}

// ErrorOverlay is the error that a dev server lays over its page.
type ErrorOverlay struct {
	Server  string      `json:"server"`
	Message string      `json:"message"`
	Source  *SourceLine `json:"source,omitempty"`
}

// Text is empty for none.
func (o *ErrorOverlay) Text() string {
	if o == nil {
		return ""
	}
	return fmt.Sprintf("%s error%s: %s", o.Server, when(o.Source != nil, " at %v", o.Source), quoted(o.Message))
}
