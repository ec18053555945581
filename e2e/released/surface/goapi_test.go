package surface

import (
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	h "tabwire/e2e/harness"
	"tabwire/e2e/released"
)

const module = "tabwire/"

// publicPackages are public as a whole. Of any other, only the types that these reach are.
var publicPackages = []string{module + "broker/api", module + "broker/client"}

func TestReleasedGoAPI(t *testing.T) {
	packages := loadPackages(t)
	api := goAPI{features: released.Features{}, aliases: publicAliases(packages), reached: map[*types.TypeName]bool{}}
	for _, path := range publicPackages {
		for _, object := range exported(packages[path]) {
			api.addObject(object)
		}
	}
	api.features.Hold(t, "go-api.txt")
}

// loadPackages has the compiler describe the public packages, and those of the module that they import.
func loadPackages(t *testing.T) map[string]*types.Package {
	list := exec.Command("go", append([]string{"list", "-deps", "-export", "-f", "{{.ImportPath}} {{.Export}}"}, publicPackages...)...)
	list.Dir, list.Env = h.Root(), append(os.Environ(), "CGO_ENABLED=0")
	listed := h.Finish(t, list, "")
	if listed.Status != 0 {
		t.Fatalf("go list: %s", listed.Stderr)
	}
	compiled := map[string]string{}
	for line := range strings.Lines(listed.Stdout) {
		path, file, _ := strings.Cut(strings.TrimSpace(line), " ")
		compiled[path] = file
	}
	loader := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(compiled[path]) })
	packages := map[string]*types.Package{}
	for path := range compiled {
		if folder, isOurs := strings.CutPrefix(path, module); isOurs {
			// `go test` keeps a result until a folder that the test itself read has changed.
			_, err := os.ReadDir(filepath.Join(h.Root(), folder))
			h.Check(t, err)
			packages[path], err = loader.Import(path)
			h.Check(t, err)
		}
	}
	return packages
}

func exported(p *types.Package) (objects []types.Object) {
	for _, name := range p.Scope().Names() {
		if token.IsExported(name) {
			objects = append(objects, p.Scope().Lookup(name))
		}
	}
	return objects
}

func isInternal(p *types.Package) bool {
	return slices.Contains(strings.Split(p.Path(), "/"), "internal")
}

// publicAliases finds the types that moved under internal/ and left an alias, by which programs still know them.
func publicAliases(packages map[string]*types.Package) map[*types.TypeName]types.Object {
	aliases := map[*types.TypeName]types.Object{}
	for _, p := range packages {
		for _, object := range exported(p) {
			named, isNamed := types.Unalias(object.Type()).(*types.Named)
			if _, isType := object.(*types.TypeName); isType && isNamed && !isInternal(p) && named.Obj().Pkg() != nil && isInternal(named.Obj().Pkg()) {
				aliases[named.Obj()] = object
			}
		}
	}
	return aliases
}

// goAPI gathers the features of exported names, and of each type that they reach.
type goAPI struct {
	features released.Features
	aliases  map[*types.TypeName]types.Object
	reached  map[*types.TypeName]bool
}

func qualified(object types.Object) string {
	if object.Pkg() == nil {
		return object.Name()
	}
	return strings.TrimPrefix(object.Pkg().Path(), module) + "." + object.Name()
}

func (g goAPI) addObject(object types.Object) {
	name, written := qualified(object), g.write(object.Type())
	switch object := object.(type) {
	case *types.Const:
		g.features[name] = "const " + written
		if !strings.HasSuffix(name, "Help") { // Help may be reworded.
			g.features[name] += " = " + object.Val().ExactString()
		}
	case *types.Var:
		g.features[name] = "var " + written
	case *types.Func:
		g.features[name] = written
	case *types.TypeName:
		if object.IsAlias() && written != name {
			g.features[name] = "alias of " + written
		}
	}
}

// reach returns a type's public name, and notes its features if it is the module's.
func (g goAPI) reach(named *types.Named) string {
	object := named.Obj()
	name := qualified(object)
	if alias := g.aliases[object]; alias != nil {
		name = qualified(alias)
	}
	if object.Pkg() != nil && strings.HasPrefix(object.Pkg().Path(), module) && !g.reached[object] {
		g.reached[object] = true
		g.addType(name, named.Origin())
	}
	return name
}

func (g goAPI) addType(name string, named *types.Named) {
	head := "type" + g.writeTypeParams(named.TypeParams()) + " "
	switch underlying := named.Underlying().(type) {
	case *types.Struct:
		g.features[name] = head + "struct"
		g.addFields(name, underlying)
	case *types.Interface:
		g.features[name] = head + "interface"
		for method := range underlying.Methods() {
			g.features.Require(name, method.Name())
		}
	default:
		g.features[name] = head + g.write(underlying)
	}
	for method := range types.NewMethodSet(types.NewPointer(named)).Methods() {
		if method.Obj().Exported() {
			g.features[name+"."+method.Obj().Name()] = released.WithCaveat("method "+g.write(method.Type()), "on a pointer")
		}
	}
	for method := range types.NewMethodSet(named).Methods() {
		if method.Obj().Exported() {
			g.features[name+"."+method.Obj().Name()] = "method " + g.write(method.Type())
		}
	}
}

func (g goAPI) addFields(name string, fields *types.Struct) {
	for field := range fields.Fields() {
		inner, isStruct := field.Type().Underlying().(*types.Struct)
		switch {
		case field.Exported() && field.Embedded():
			g.features[name+"."+field.Name()] = "embedded " + g.write(field.Type())
		case field.Exported():
			g.features[name+"."+field.Name()] = "field " + g.write(field.Type())
		case field.Embedded() && isStruct:
			g.addFields(name, inner)
		}
	}
}
