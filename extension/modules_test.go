package extension

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

// awkward holds what a linker that does not read JavaScript gets wrong.
var awkward = []string{
	"export const text = `one\n// two\n  /** three */\nexport const four = 4;\nimport { five } from './five.js';\n`;",
	"export const nested = `a${`b${{ c: '}' }.c}` /* gone */}//d`;",
	`export const url = 'http://a.test/*'; // gone */`,
	`export const slashes = /[/*]\/\/'/g; export const half = (4) / 2 / 1; // it's gone`,
	`export function f(a) { if (a) /'/.test(a); return /"/.test(a) ? a.return / 2 : a[0] / 1. / 2; } // '`,
	"export function early() { return /* a\nb */ 1; }",
	"export const sum = 1 +/**/+ 2; export const kind = typeof/**/sum;",
	"import {\n  a as b, // why\n  c,\n} from \"./other.js\";\nexport const both = [b, c];",
	"export async function* each(all) { for await (const one of all) /`/.test(await one); }",
	"export class Größe { #in = 4; export() { return { import: this.#in / 2, export: 1 }; } }",
	"export const lines = 'a\\\n// b';\r\nexport const kept = `c\r\nd`;",
}

func linkerOf(source string) *linker {
	return &linker{files: fstest.MapFS{
		"page/main.js":   {Data: []byte(source)},
		"page/other.js":  {Data: []byte("export const a = 1;\nexport function c() {}\nconst hidden = 2;")},
		"page/circle.js": {Data: []byte("\nimport { a } from './main.js';\nexport const b = a;")},
	}}
}

type linked struct {
	Source string `json:"source"`
	Script string `json:"script"`
}

// differences asks esbuild which scripts are not the program of their source.
func differences(t *testing.T, files map[string]linked) (problems map[string]string) {
	t.Helper()
	const script = "test/support/compare-linked.js"
	input, _ := json.Marshal(files)
	if _, err := os.Stat(script); err != nil { // It also has `go test` run again after the script changes.
		t.Fatal(err)
	}
	node := exec.CommandContext(t.Context(), "node", script)
	node.Stdin, node.Stderr = bytes.NewReader(input), t.Output()
	output, err := node.Output()
	if err == nil {
		err = json.Unmarshal(output, &problems)
	}
	if err != nil {
		t.Fatal("this needs Node.js and `npm ci`:", err)
	}
	return problems
}

func TestEveryLinkedModuleIsTheProgramOfItsSource(t *testing.T) {
	t.Parallel()
	files := map[string]linked{}
	add := func(key, name string, from *linker) {
		source, _ := fs.ReadFile(from.files, "page/"+name)
		if module, err := from.module(name, nil); err != nil {
			t.Errorf("%s: %v", key, err)
		} else {
			files[key] = linked{string(source), module.Script}
		}
	}
	err := fs.WalkDir(Files, "page", func(path string, entry fs.DirEntry, err error) error {
		if name := strings.TrimPrefix(path, "page/"); err == nil && !entry.IsDir() {
			add(name, name, &embedded)
		}
		return err
	})
	if err != nil || files["outline/walk.js"].Script == "" {
		t.Fatal("the page library was not walked:", err)
	}
	for i, source := range awkward {
		add(fmt.Sprint("awkward ", i), "main.js", linkerOf(source))
	}
	for name, problem := range differences(t, files) {
		t.Errorf("%s: %s", name, problem)
	}
}

func TestTheComparisonNoticesALostExportOrLine(t *testing.T) {
	t.Parallel()
	const head, tail = `tabwire.define("main.js", function () {'use strict';`, "\nreturn {a};});\n"
	problems := differences(t, map[string]linked{
		"export": {"export const a = 1, b = 2;", head + "const a = 1, b = 2;" + tail},
		"line":   {"export const a = `\n// b\n`;", head + "const a = `\n\n`;" + tail},
		"await":  {"export const a = await 1;", head + "const a = await 1;" + tail},
	})
	for name, want := range map[string]string{"export": "its source a,b", "line": "another program", "await": "await"} {
		if !strings.Contains(problems[name], want) {
			t.Errorf("%s: got %q, want %q", name, problems[name], want)
		}
	}
}

func TestWhatCannotBeLinkedIsRefusedByFileAndLine(t *testing.T) {
	for source, want := range map[string]string{
		"export const a = 1,\n b = 2;":                "main.js:2: an exported const declares one name",
		"export const a = 1":                          "main.js:2: an exported const ends with a semicolon",
		"export const { a } = b;":                     "main.js:2: export is understood only",
		"export let a = 1;":                           "main.js:2: export is understood only",
		"export default function a() {}":              "main.js:2: export is understood only",
		"const a = 1;\nexport { a };":                 "main.js:3: export is understood only",
		"export * from './other.js';":                 "main.js:2: export is understood only",
		"export class A {}\nexport class A {}":        "main.js:3: A is exported twice",
		"import a from './other.js';":                 "main.js:2: import is understood only",
		"import * as all from './other.js';":          "main.js:2: import is understood only",
		"import './other.js';":                        "main.js:2: import is understood only",
		"f();\nimport { a } from './other.js';":       "main.js:3: import is understood only",
		"function f() { import('./other.js'); }":      "main.js:2: import is understood only",
		"f(import.meta.url);":                         "main.js:2: import is understood only",
		"import { a } from 'other.js';":               "main.js:2: 'other.js' is not a relative path",
		"import { a } from '../worker/sites.js';":     "main.js:2: '../worker/sites.js' is not a relative path",
		"import { a } from './missing.js';":           "main.js:2: there is no file missing.js",
		"import { a, hidden } from './other.js';":     "main.js:2: other.js does not export hidden",
		"import { b } from './circle.js';":            "circle.js:2: imports form a cycle: main.js > circle.js > main.js",
		"import { a } from './main.js';":              "main.js:2: imports form a cycle",
		"const a = f(await b);":                       "main.js:2: a module cannot await",
		"{}\n/'/.test(a);":                            "main.js:3: this slash could divide",
		"a++ / 2;":                                    "main.js:2: this slash could divide",
		"a\n/ 2;":                                     "main.js:3: this slash could divide",
		"a <!--b;":                                    "main.js:2: a script and a module would read this differently",
		"// a\u2028b();":                              "main.js:2: a line may end only",
		`const \u0061 = 1;`:                           `main.js:2: '\\' is not understood`,
		"`\n\n`;\n'a\n';":                             "main.js:5: a string is never closed",
		"`a${b}":                                      "main.js:2: a template is never closed",
		"/* a":                                        "main.js:2: a comment is never closed",
		"a = /b\n/;":                                  "main.js:2: a regular expression is never closed",
		"f(\n[a]":                                     "main.js:2: a bracket is never closed",
		"}); escaped(); tabwire.define('a', () => {;": "main.js:2: this bracket closes nothing",
	} {
		if _, err := linkerOf("// The first line.\n"+source).module("main.js", nil); err == nil || !strings.HasPrefix(err.Error(), "page/"+want) {
			t.Errorf("%q: got %v, want %s", source, err, want)
		}
	}
}

func TestAScriptKeepsItsLineNumbersAndLosesItsComments(t *testing.T) {
	module, err := linkerOf("/**\n * why\n */\nimport {\n  a,\n} from './other.js';\n\nexport const eighth = a; // why").module("main.js", nil)
	if err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(strings.Split(module.Script, "\n")[7], "eighth") || strings.Contains(module.Script, "why") {
		t.Error(module.Script)
	}
}

func TestAFileForThePagesWorldIsOneFunction(t *testing.T) {
	got, err := linkerOf("// why\nexport async function f({ a } = {}) { return `\n// kept`; }\n").function("main.js")
	if want := "async function f({ a } = {}) { return `\n// kept`; }"; err != nil || got != want {
		t.Errorf("got %q, %v", got, err)
	}
	for source, line := range map[string]int{
		"": 1, "export const f = () => {};": 1, "import { a } from './other.js';\nexport function f() {}": 1,
		"\nconst a = 1;\nexport function f() {}": 2, "export function f() {}\n\nfunction g() {}": 3,
	} {
		if _, err := linkerOf(source).function("main.js"); err == nil || !strings.HasPrefix(err.Error(), fmt.Sprintf("page/main.js:%d: ", line)) {
			t.Errorf("%q: %v", source, err)
		}
	}
}

// What is not refused at a line of its own must keep every token after its imports, each on its line.
func FuzzLinker(f *testing.F) {
	for _, source := range awkward {
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		_, _ = linkerOf(source).function("main.js")
		module, err := linkerOf(source).module("main.js", nil)
		if err != nil {
			refusal, isPlaced := errors.AsType[*sourceError](err)
			if !isPlaced || refusal.line < 1 || (refusal.file == "main.js" && refusal.line > 1+strings.Count(source, "\n")) {
				t.Fatalf("the refusal names no line: %v", err)
			}
			return
		}
		before, _ := tokenize("main.js", source)
		after, err := tokenize("main.js", module.Script)
		if err != nil {
			t.Fatalf("%v in\n%s", err, module.Script)
		}
		for range module.Imports {
			before = before[1+slices.IndexFunc(before, func(t token) bool { return t.is(";") }):]
		}
		for _, wanted := range before {
			if wanted.depth == 0 && wanted.is("export") {
				continue
			}
			at := slices.IndexFunc(after, func(t token) bool { return t.text == wanted.text && t.line == wanted.line })
			if at < 0 {
				t.Fatalf("%q of line %d is lost in\n%s", wanted.text, wanted.line, module.Script)
			}
			after = after[at+1:]
		}
	})
}
