package extension

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"
)

// Module is one file of page/, made ready to evaluate in a frame.
//
// A content script cannot be an ES module, and the extension has no build step. So each file is
// wrapped in a function here, and page/loader.js links them. What would not mean the same inside
// that function is refused, with its file and line.
type Module struct {
	Name string
	// Imports lists the files that must be defined first, and Statements what is taken from each.
	Imports    []string
	Statements []Import
	Exports    []string
	Script     string
}

// linker reads each file on first use. It is safe for concurrent use.
type linker struct {
	files              fs.FS
	modules, functions sync.Map
}

var embedded = linker{files: &Files}

// PageModule returns a file of page/, such as "outline.js".
func PageModule(name string) (*Module, error) { return embedded.module(name, nil) }

// PageFunction returns a file of page/ that holds one exported function and imports nothing, as that
// function's source. It is for code that must run in the page's own world.
func PageFunction(name string) (string, error) { return embedded.function(name) }

// PageLoader is the script that must run in a frame before any Module. key marks the document's refs.
func PageLoader(key string) (string, error) {
	source, err := Files.ReadFile("page/loader.js")
	return fmt.Sprintf("%stabwire.key = %q;\n", source, key), err
}

func (l *linker) parse(name string) (*parsed, error) {
	source, err := fs.ReadFile(l.files, "page/"+name)
	if err != nil {
		return nil, err
	}
	return parse(name, string(source))
}

// module links a file and all that it imports. importers is the chain of files that led to it.
func (l *linker) module(name string, importers []string) (*Module, error) {
	if cached, ok := l.modules.Load(name); ok {
		return cached.(*Module), nil
	}
	source, err := l.parse(name)
	if err != nil {
		return nil, err
	}
	module := &Module{Name: name, Statements: source.imports, Exports: source.exports}
	for _, statement := range source.imports {
		if err := l.checkImport(statement, append(importers, name)); err != nil {
			return nil, err
		}
		module.Imports = append(module.Imports, statement.From)
	}
	module.Script = fmt.Sprintf("tabwire.define(%q, function () {'use strict';%s\nreturn {%s};});\n",
		name, source.body.String(), strings.Join(source.exports, ","))
	l.modules.Store(name, module)
	return module, nil
}

func (l *linker) checkImport(statement Import, importers []string) error {
	file := importers[len(importers)-1]
	if slices.Contains(importers, statement.From) {
		return refuse(file, statement.line, "imports form a cycle: %s > %s", strings.Join(importers, " > "), statement.From)
	}
	imported, err := l.module(statement.From, importers)
	if _, isPlaced := errors.AsType[*sourceError](err); isPlaced {
		return err
	} else if err != nil {
		return refuse(file, statement.line, "there is no file %s", statement.From)
	}
	for _, name := range statement.Names {
		if !slices.Contains(imported.Exports, name) {
			return refuse(file, statement.line, "%s does not export %s", statement.From, name)
		}
	}
	return nil
}

func (l *linker) function(name string) (string, error) {
	if cached, ok := l.functions.Load(name); ok {
		return cached.(string), nil
	}
	source, err := l.parse(name)
	if err == nil {
		err = source.checkLoneFunction()
	}
	if err != nil {
		return "", err
	}
	function := strings.TrimSpace(source.body.String())
	l.functions.Store(name, function)
	return function, nil
}
