//go:build dist

package dist

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"tabwire/broker/api"
	h "tabwire/e2e/harness"
)

// serveProject runs a dev server on a copy of a project, inside the folder that has its packages.
func serveProject(t *testing.T, project string, args ...string) (agent *h.Agent, root string) {
	installed := os.Getenv("TABWIRE_TEST_DEV_SERVERS")
	if installed == "" {
		t.Fatal("TABWIRE_TEST_DEV_SERVERS must name the folder with webpack and Next.js, as `make test-dist` has it")
	}
	root, err := os.MkdirTemp(installed, project)
	h.Check(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(root) })
	h.Check(t, os.CopyFS(root, os.DirFS(filepath.Join("testdata", project))))
	port := h.FreePort(t)
	server := command(t, slices.Concat([]string{filepath.Join(installed, "node_modules", ".bin", project)}, args, []string{"--port", port})...)
	server.Dir, server.Env = root, append(os.Environ(), "NEXT_TELEMETRY_DISABLED=1")
	server.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	h.Check(t, server.Start())
	t.Cleanup(func() { _, _ = syscall.Kill(-server.Process.Pid, syscall.SIGKILL), server.Wait() })
	agent = h.Shared().Agent(t)
	url := "http://localhost:" + port + "/"
	h.Eventually(t, "the server listens", func() bool { return agent.Try(api.FormatText, "navigate", h.P{"url": url, "timeout": "3m"}).OK })
	return agent, root
}

// showsOverlay waits for an overlay that names a place, and returns the outline with it.
func showsOverlay(t *testing.T, agent *h.Agent, place string) (shown string) {
	t.Helper()
	defer func() { t.Log(shown) }()
	h.Eventually(t, "the overlay names "+place, func() bool {
		shown = agent.Try(api.FormatText, "snapshot", nil).Text
		return strings.Contains(shown, " error at "+place+": ")
	})
	return shown
}

func breakFile(t *testing.T, root, file string) {
	broken := strings.Replace(read(t, root, file), "const order = ", "const order = = ", 1)
	h.Check(t, os.WriteFile(filepath.Join(root, file), []byte(broken), 0o600))
}

func TestWebpacksErrorsLeadToTheirLines(t *testing.T) {
	agent, root := serveProject(t, "webpack", "serve", "--mode", "development", "--devtool", "source-map", "--host", "localhost")
	// webpack builds a fresh copy twice, and reloads the page.
	h.Eventually(t, "a click reports the overlay", func() bool {
		agent.Try(api.FormatText, "reload", nil)
		clicked := agent.Try(api.FormatText, "click", h.P{"target": "text=More", "diff": true}).Text
		return strings.Contains(clicked, `webpack error at src/index.js:4: "Cannot read properties of undefined (reading 'city')"`)
	})
	breakFile(t, root, "src/index.js")
	h.Contains(t, showsOverlay(t, agent, "src/index.js:1"), "Unexpected token")
}

func TestNextsComponentsAndErrorsLeadToTheirLines(t *testing.T) {
	agent, root := serveProject(t, "next", "dev", "--hostname", "127.0.0.1")
	var drawer string
	h.Eventually(t, "the page is hydrated", func() bool {
		drawer = agent.Try(api.FormatText, "inspect.component", h.P{"target": "text=More"}).Text
		return strings.Contains(drawer, "Counter")
	})
	t.Log(drawer)
	h.Contains(t, drawer, "React component Counter at app/counter.js:10", `props: {label: "More"}`, "state: {count: 1}", "in Page at app/page.js:4")
	t.Log(agent.Text("click", h.P{"target": "text=More"}))
	h.Contains(t, showsOverlay(t, agent, "app/counter.js:13"), "reading 'city'")
	breakFile(t, root, "app/counter.js")
	showsOverlay(t, agent, "app/counter.js:7")
}
