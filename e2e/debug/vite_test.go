package debug

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"tabwire/auth"
	h "tabwire/e2e/harness"
)

// startVite serves a folder in a network namespace that has nothing but loopback, and returns the command that enters it.
func startVite(t *testing.T, root, port string) (enter []string) {
	server := exec.Command("unshare", "--map-root-user", "--net", "sh", "-c", `PATH=$PATH:/usr/sbin:/sbin; ip link set lo up && exec "$@"`, "sh",
		"node", filepath.Join(h.Root(), "node_modules/vite/bin/vite.js"), "--port", port, "--strictPort")
	server.Dir, server.Env, server.Stderr = root, append(os.Environ(), "NO_COLOR=1", "CI="), os.Stderr
	// Vite ends when its input does, so it cannot outlive the test's process.
	_, err := server.StdinPipe()
	h.Check(t, err)
	output, err := server.StdoutPipe()
	h.Check(t, err)
	h.Check(t, server.Start())
	t.Cleanup(func() { _, _ = server.Process.Kill(), server.Wait() })
	for lines := bufio.NewScanner(output); !strings.Contains(lines.Text(), "localhost:"+port); {
		if !lines.Scan() {
			t.Fatal("Vite ended before it listened")
		}
	}
	go func() { _, _ = io.Copy(io.Discard, output) }()
	return []string{"nsenter", "--target", strconv.Itoa(server.Process.Pid), "--user", "--net", "--preserve-credentials"}
}

func TestDebuggingAViteAppOnAnotherMachine(t *testing.T) {
	stack, far := h.Shared(), h.NewMachine(t)
	root := filepath.Join(far.Dir, "shop")
	h.Check(t, os.CopyFS(root, os.DirFS("shop")))
	edit := func(file, old, with string) {
		writeFile(t, root, file, strings.Replace(string(readFile(t, filepath.Join(root, file))), old, with, 1))
	}
	port := h.FreePort(t)
	enter := startVite(t, root, port)

	owner := auth.PlainName(far.Dir)
	stack.Local.Run(t, append(append([]string{"attach", "--binary", h.Binary(), "--owner", owner, "--"}, enter...), "env", "HOME="+far.Dir)...)
	t.Cleanup(func() { _ = stack.Revoke(owner) })
	tabwire := func(args ...string) string {
		t.Helper()
		output := h.Finish(t, far.Command(h.Context(t), enter[0], append(append(enter[1:len(enter):len(enter)], far.Home.Path("bin", "tabwire")), args...)...), "")
		if output.Status != 0 {
			t.Fatalf("%v: %+v", args, output)
		}
		return refPattern.ReplaceAllString(strings.TrimSpace(output.Stdout), "")
	}
	waitFor := func(args ...string) { tabwire(append([]string{"wait", "--timeout", h.Timeout.String()}, args...)...) }

	t.Log("find why the list is empty")
	tabwire("navigate", "localhost:"+port, "--timeout", h.Timeout.String())
	h.Eventually(t, "the error is logged", func() bool { return strings.Contains(tabwire("console", "--level", "error"), "did not load") })
	h.Contains(t, tabwire("console", "--level", "error"), "at loadItems (src/main.ts:10)")
	h.Contains(t, tabwire("network", "--status", "failed", "--type", "fetch"), "404", "/api/items")

	t.Log("mock the request")
	tabwire("rules", "add", "/api/items", "--body", `[{"name": "Tea", "price": 3}]`)
	tabwire("reload")
	waitFor("--text", "Tea: 3")

	t.Log("try a style, and keep how the page then looks")
	h.Contains(t, tabwire("inspect", "rules", "button", "background"), "button at src/style.css:5\n  background: gray")
	tabwire("baseline", "save", "broken", "--property", "background-color")
	tabwire("visual", "save", "broken")
	tabwire("patch", "style", "button", "background=green")
	tabwire("baseline", "save", "wanted", "--property", "background-color")
	tabwire("visual", "save", "wanted")

	t.Log("make the same change in the source, which arrives without a reload")
	edit("src/style.css", "gray", "green")
	waitFor("--js", `document.querySelector('style').textContent.includes('green')`)
	h.Contains(t, tabwire("network", "messages"), `"type":"update"`)
	h.Contains(t, tabwire("patch", "rollback", "--all"), "(rolled back)")
	h.Equal(t, tabwire("eval", `document.querySelector('button').hasAttribute('style')`), "false")
	h.Equal(t, tabwire("baseline", "diff", "wanted"), "no changes")
	h.Contains(t, tabwire("visual", "diff", "wanted"), "no difference")
	h.Equal(t, tabwire("baseline", "diff", "broken"),
		"0 added, 0 removed, 1 changed, 0 moved\n"+`changed button "Buy" style background-color: "rgb(128, 128, 128)" → "rgb(0, 128, 0)"`)
	h.Contains(t, tabwire("visual", "diff", "broken", "--file", "diff.png"), "differ")
	picture, _ := readImage(t, filepath.Join(far.Dir, "diff.png"))
	top, err := strconv.Atoi(tabwire("eval", `Math.ceil(document.querySelector('button').getBoundingClientRect().top)`))
	h.Check(t, err)
	expectPixel(t, picture, 10, top+1, red)

	t.Log("an edit to a script reloads the page, and the mock and the baseline hold")
	edit("src/main.ts", "${price}", "${price} euros")
	waitFor("--text", "3 euros")
	h.Contains(t, tabwire("baseline", "diff", "wanted"), "1 changed", `text: "Tea: 3" → "Tea: 3 euros"`)
	tabwire("rules", "remove", "--all")
	h.Equal(t, tabwire("eval", `fetch('/api/items', {headers: {accept: 'application/json'}}).then((response) => response.status)`), "404")
}
