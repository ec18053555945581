// Package contract has only tests. They hold the names that Go passes as strings to what
// extension/page exports, to the worker's commands, and to Chrome's protocol.
package contract

import (
	"bytes"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

const root = "../.."

// program is Go source with its types.
type program struct {
	positions *token.FileSet
	files     []*ast.File
	info      *types.Info
	packages  map[string]*types.Package
	compiled  types.Importer
}

type listed struct {
	ImportPath, Dir, Export string
	GoFiles                 []string
	Module                  struct{ Main bool }
}

func goList(args ...string) (packages []listed, err error) {
	command := exec.Command("go", append([]string{"list", "-json=ImportPath,Dir,Export,GoFiles,Module"}, args...)...)
	command.Dir, command.Env, command.Stderr = root, append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	output, err := command.Output()
	for decoder := json.NewDecoder(bytes.NewReader(output)); err == nil && decoder.More(); {
		packages = append(packages, listed{})
		err = decoder.Decode(&packages[len(packages)-1])
	}
	return packages, err
}

// product is every package of this module that its commands are built from.
var product = sync.OnceValues(func() (*program, error) {
	all, err := goList("-deps", "./cmd/...")
	if err != nil {
		return nil, err
	}
	// Only other modules are read as compiled, so an edit here waits for no compiler.
	args := []string{"-export"}
	for _, each := range all {
		if !each.Module.Main {
			args = append(args, each.ImportPath)
		}
	}
	others, err := goList(args...)
	if err != nil {
		return nil, err
	}
	exports := map[string]string{}
	for _, each := range others {
		exports[each.ImportPath] = each.Export
	}
	p := newProgram()
	p.compiled = importer.ForCompiler(p.positions, "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) })
	for _, each := range all {
		if each.Module.Main {
			if err := p.addFolder(each); err != nil {
				return nil, err
			}
		}
	}
	return p, nil
})

func newProgram() *program {
	return &program{positions: token.NewFileSet(), packages: map[string]*types.Package{}, info: &types.Info{
		Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
	}}
}

func (p *program) Import(path string) (*types.Package, error) {
	if own := p.packages[path]; own != nil {
		return own, nil
	}
	return p.compiled.Import(path)
}

func (p *program) addFolder(folder listed) error {
	// Having read the folder, `go test` runs again when it gains a file.
	if _, err := os.ReadDir(folder.Dir); err != nil {
		return err
	}
	sources := map[string][]byte{}
	for _, name := range folder.GoFiles {
		source, err := os.ReadFile(filepath.Join(folder.Dir, name))
		if err != nil {
			return err
		}
		sources[strings.TrimPrefix(folder.ImportPath, "tabwire/")+"/"+name] = source
	}
	return p.add(folder.ImportPath, sources)
}

func (p *program) add(path string, sources map[string][]byte) (err error) {
	var files []*ast.File
	for name, source := range sources {
		file, err := parser.ParseFile(p.positions, name, source, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		files = append(files, file)
	}
	p.files = append(p.files, files...)
	p.packages[path], err = (&types.Config{Importer: p}).Check(path, p.positions, files, p.info)
	return err
}

func (p *program) inspect(visit func(ast.Node)) {
	for _, file := range p.files {
		ast.Inspect(file, func(node ast.Node) bool { visit(node); return true })
	}
}

func (p *program) place(node ast.Node) string {
	at := p.positions.Position(node.Pos())
	return fmt.Sprintf("%s:%d", at.Filename, at.Line)
}

var productFlow = sync.OnceValues(func() (*flow, error) {
	p, err := product()
	if err != nil {
		return nil, err
	}
	return newFlow(p), nil
})

func must[T any](t *testing.T, load func() (T, error)) T {
	t.Helper()
	value, err := load()
	if err != nil {
		t.Fatal(err)
	}
	return value
}
