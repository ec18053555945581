package contract

import (
	"fmt"
	"go/ast"
	"go/types"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"testing"

	"tabwire/extension"
)

// otherScripts are files of other projects that tabwire looks for.
var otherScripts = []string{"axe.min.js", "index.js"}

type problems []string

func (p *problems) add(place, format string, args ...any) {
	if problem := place + ": " + fmt.Sprintf(format, args...); !slices.Contains(*p, problem) {
		*p = append(*p, problem)
	}
}

func (p problems) report(t *testing.T) {
	t.Helper()
	for _, problem := range slices.Sorted(slices.Values(p)) {
		t.Error(problem)
	}
}

// fileParameter is where a file's name ends up, in a function of the package extension.
func fileParameter(f *flow, function string) *types.Var {
	return f.packages["tabwire/extension"].Scope().Lookup(function).(*types.Func).Signature().Params().At(0)
}

// pageCalls lists each file and function that Go names: wherever an argument leads to
// extension.PageModule, and the next argument is a string.
func pageCalls(f *flow) (calls [][2]value) {
	toModule := f.tracer()
	toModule.held(fileParameter(f, "PageModule"), nil, nil)
	f.inspect(func(node ast.Node) {
		call, ok := node.(*ast.CallExpr)
		if !ok {
			return
		}
		for _, callee := range f.callees(call) {
			parameters := callee.Params()
			for i := range min(parameters.Len(), len(call.Args)) - 1 {
				if toModule.passed[visit{variable: parameters.At(i)}] && types.Identical(parameters.At(i+1).Type().Underlying(), types.Typ[types.String]) {
					calls = append(calls, f.pairs(source{expr: call.Args[i]}, source{expr: call.Args[i+1]}, map[*types.Var]bool{})...)
				}
			}
		}
	})
	return calls
}

func pageFunctions(f *flow) []value {
	parameter := fileParameter(f, "PageFunction")
	if len(f.sources[parameter]) == 0 {
		return nil
	}
	return f.tracer().held(parameter, nil, nil)
}

func checkPageNames(f *flow) (found problems) {
	const unresolved = "this name of a page's file or function cannot be traced to a constant"
	for _, call := range pageCalls(f) {
		file, function := call[0], call[1]
		module, err := extension.PageModule(file.text)
		switch {
		case !file.isKnown:
			found.add(f.place(file.at), unresolved)
		case !function.isKnown:
			found.add(f.place(function.at), unresolved)
		case err != nil:
			found.add(f.place(file.at), "%v", err)
		case !slices.Contains(module.Exports, function.text):
			found.add(f.place(function.at), "%s does not export %s", file.text, function.text)
		}
	}
	for _, file := range pageFunctions(f) {
		if _, err := extension.PageFunction(file.text); !file.isKnown {
			found.add(f.place(file.at), unresolved)
		} else if err != nil {
			found.add(f.place(file.at), "%v", err)
		}
	}
	script := regexp.MustCompile(`^\w[\w./-]*\.js$`)
	for _, name := range f.literals() {
		if script.MatchString(name.text) && !slices.Contains(otherScripts, name.text) && !isEmbedded("page/"+name.text) && !isEmbedded(name.text) {
			found.add(f.place(name.at), "the extension has no file %s", name.text)
		}
	}
	return found
}

func isEmbedded(path string) bool {
	_, err := fs.Stat(extension.Files, path)
	return err == nil
}

// scripts returns the extension's JavaScript by path.
func scripts(t *testing.T) map[string]string {
	t.Helper()
	found := map[string]string{}
	err := fs.WalkDir(extension.Files, ".", func(path string, _ fs.DirEntry, err error) error {
		if err == nil && strings.HasSuffix(path, ".js") {
			var source []byte
			source, err = extension.Files.ReadFile(path)
			found[path] = string(source)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return found
}

// unusedExports lists what neither Go nor another module names.
func unusedExports(t *testing.T, f *flow) (found problems) {
	t.Helper()
	used := map[[2]string]bool{}
	for _, call := range pageCalls(f) {
		used[[2]string{call[0].text, call[1].text}] = true
	}
	var modules []*extension.Module
	for path := range scripts(t) {
		if name, ok := strings.CutPrefix(path, "page/"); ok {
			module := must(t, func() (*extension.Module, error) { return extension.PageModule(name) })
			modules = append(modules, module)
			for _, statement := range module.Statements {
				for _, imported := range statement.Names {
					used[[2]string{statement.From, imported}] = true
				}
			}
		}
	}
	whole := pageFunctions(f)
	for _, module := range modules {
		for _, name := range module.Exports {
			if !used[[2]string{module.Name, name}] && !slices.ContainsFunc(whole, func(file value) bool { return file.text == module.Name }) {
				found.add("extension/page/"+module.Name, "nothing uses the export %s", name)
			}
		}
	}
	return found
}

func TestGoCallsOnlyPageFunctionsThatExist(t *testing.T) {
	checkPageNames(must(t, productFlow)).report(t)
}

// This also fails if the calls are no longer found.
func TestEveryPageExportIsUsed(t *testing.T) {
	unusedExports(t, must(t, productFlow)).report(t)
}
