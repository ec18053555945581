// Package loop holds real Vite projects for React, Vue and Svelte, and the ways to break them, for its tests and the benchmark.
package loop

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	h "tabwire/e2e/harness"
)

// Framework is a project in testdata, and the packages that it runs on.
type Framework struct {
	Name, folder string
	// Form, App and Sheet are the files of its two components, and of the form's style.
	Form, App, Sheet string
	// renamed holds the packages that are installed under another name.
	renamed map[string]string
}

// The frameworks.
var (
	React19    = Framework{"React 19", "react", "src/OrderForm.jsx", "src/App.jsx", "src/app.css", nil}
	React18    = Framework{"React 18", "react", "src/OrderForm.jsx", "src/App.jsx", "src/app.css", map[string]string{"react": "react18", "react-dom": "react-dom18"}}
	Vue        = Framework{"Vue 3", "vue", "src/OrderForm.vue", "src/App.vue", "src/OrderForm.vue", nil}
	Svelte     = Framework{"Svelte 5", "svelte", "src/OrderForm.svelte", "src/App.svelte", "src/OrderForm.svelte", nil}
	Frameworks = []Framework{React19, React18, Vue, Svelte}
)

// Project is a copy of a framework's project, with its server running.
type Project struct {
	Framework
	URL string

	t      h.Scope
	root   string
	input  io.Writer
	output *bufio.Scanner
}

// Serve starts the dev server, or for the mode "production" builds the project and serves that.
func (f Framework) Serve(t h.Scope, mode string) *Project {
	data, installed := filepath.Join(h.Root(), "e2e", "loop", "testdata"), filepath.Join(h.Root(), "node_modules")
	port := h.FreePort(t)
	p := &Project{Framework: f, URL: "http://127.0.0.1:" + port + "/", t: t, root: h.TempDir(t)}
	h.Check(t, os.CopyFS(p.root, os.DirFS(filepath.Join(data, f.folder))))
	h.Check(t, os.WriteFile(filepath.Join(p.root, "package.json"), []byte(`{"type": "module"}`), 0o600))
	h.Check(t, os.Mkdir(filepath.Join(p.root, "node_modules"), 0o700))
	for _, name := range []string{"react", "react-dom", "vue", "svelte", "@mui", "@emotion"} {
		// Through a link, React 18's renderer would find React 19.
		if own := filepath.Join(p.root, "node_modules", name); f.renamed[name] != "" {
			h.Check(t, os.CopyFS(own, os.DirFS(filepath.Join(installed, f.renamed[name]))))
		} else {
			h.Check(t, os.Symlink(filepath.Join(installed, name), own))
		}
	}
	if f.renamed != nil {
		h.Check(t, os.Remove(filepath.Join(p.root, "mui.html")))
	}
	server := exec.Command("node", filepath.Join(data, "serve.mjs"), f.folder, port, mode)
	server.Dir, server.Stderr = p.root, os.Stderr
	input, err := server.StdinPipe()
	h.Check(t, err)
	output, err := server.StdoutPipe()
	h.Check(t, err)
	h.Check(t, server.Start())
	t.Cleanup(func() { _, _ = server.Process.Kill(), server.Wait() })
	p.input, p.output = input, bufio.NewScanner(output)
	p.awaitReady()
	return p
}

func (p *Project) awaitReady() {
	for p.output.Scan() {
		if p.output.Text() == "ready" {
			return
		}
	}
	p.t.Fatalf("Vite ended before it was ready")
}

// HangUp ends the sockets of pages that have been left. Vite keeps an error for a page that is yet to connect only while it has none.
func (p *Project) HangUp() {
	_, err := io.WriteString(p.input, "hang up\n")
	h.Check(p.t, err)
	p.awaitReady()
}

// PlaceOf is FILE:LINE for the first line of a file that holds a text.
func (p *Project) PlaceOf(file, text string) string {
	content, err := os.ReadFile(filepath.Join(p.root, file))
	h.Check(p.t, err)
	before, _, found := strings.Cut(string(content), text)
	if !found {
		p.t.Fatalf("%s lacks %s", file, text)
	}
	return fmt.Sprintf("%s:%d", file, 1+strings.Count(before, "\n"))
}

// Break replaces a text of the form's file until mend, and returns its place.
func (p *Project) Break(text, with string) (place string, mend func()) {
	place, file := p.PlaceOf(p.Form, text), filepath.Join(p.root, p.Form)
	original, err := os.ReadFile(file)
	h.Check(p.t, err)
	write := func(content string) {
		h.Check(p.t, os.WriteFile(file, []byte(content), 0o600))
		_, err := io.WriteString(p.input, "edited\n")
		h.Check(p.t, err)
		p.awaitReady()
	}
	write(strings.Replace(string(original), text, with, 1))
	return place, func() { write(string(original)) }
}

// BreakRendering makes the form throw as it is drawn.
func (p *Project) BreakRendering() (place string, mend func()) {
	return p.Break("order.customer.city", "order.buyer.city")
}

// BreakSyntax makes the form's file one that does not compile.
func (p *Project) BreakSyntax() (place string, mend func()) {
	return p.Break("const save = ", "const save = = ")
}
