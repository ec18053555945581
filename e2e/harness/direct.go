package harness

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"tabwire/bridge/launch"
)

// DirectBrowser starts a headless Chromium with a debugging port and nothing of tabwire's, to compare
// with. It returns the browser's WebSocket URL.
func DirectBrowser(t Scope) string {
	t.Helper()
	return directBrowser(t, []string{ResolverRules})
}

// DirectTwin is DirectBrowser with the arguments of the Shared stack's browser, which draws far less.
func DirectTwin(t Scope) string {
	t.Helper()
	return directBrowser(t, Options{}.browserArgs())
}

func directBrowser(t Scope, more []string) string {
	t.Helper()
	executable, err := launch.Find()
	Check(t, err)
	folder := TempDir(t)
	args := launch.Arguments(folder, launch.Options{Headless: true, Args: append(more, "--remote-debugging-port=0")})
	browser := exec.Command(executable, args...)
	browser.Env = append(os.Environ(), "XDG_CONFIG_HOME="+folder, "XDG_CACHE_HOME="+folder)
	Start(t, browser)
	var portAndPath []string
	Eventually(t, "Chromium opens its debugging port", func() bool {
		written, _ := os.ReadFile(filepath.Join(folder, "profile", "DevToolsActivePort"))
		portAndPath = strings.Fields(string(written))
		return len(portAndPath) == 2
	})
	return "ws://127.0.0.1:" + portAndPath[0] + portAndPath[1]
}
