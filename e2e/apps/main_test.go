// Package apps works the editors, grid, widgets and terminal that real applications are made of, bundled as those bundle them.
package apps

import (
	"net/http"
	"os/exec"
	"path/filepath"
	"testing"

	h "tabwire/e2e/harness"
)

type P = h.P

func TestMain(m *testing.M) { h.Main(m) }

// open shows a page with testdata's script of that name, and waits until it has set `ready`.
func open(t testing.TB, script, html string) *h.Agent {
	built, site := h.TempDir(t), h.NewSite(t)
	bundle := exec.Command(filepath.Join(h.Root(), "node_modules", ".bin", "esbuild"), "app="+filepath.Join("testdata", script),
		"--bundle", "--minify", "--jsx=automatic", "--loader:.ttf=dataurl", "--log-level=error", "--outdir="+built)
	if output := h.Finish(t, bundle, ""); output.Status != 0 {
		t.Fatal(output.Stderr)
	}
	site.Handle("/built/", http.StripPrefix("/built", http.FileServer(http.Dir(built))))
	agent := h.Shared().Agent(t)
	agent.Text("navigate", P{"timeout": h.Timeout.String(), "url": site.Page(`<meta charset=utf-8><link rel=stylesheet href=/built/app.css>` + html + `<script src=/built/app.js></script>`)})
	agent.Until("window.ready")
	return agent
}
