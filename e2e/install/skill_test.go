package install

import (
	"bufio"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/deploy/plugin"
	h "tabwire/e2e/harness"
)

// skillPages holds each file of the skill by its name.
func skillPages(t *testing.T) map[string]string {
	pages := map[string]string{}
	h.Check(t, fs.WalkDir(plugin.Skill(), ".", func(name string, entry fs.DirEntry, err error) error {
		if content, _ := fs.ReadFile(plugin.Skill(), name); !entry.IsDir() {
			pages[name] = string(content)
		}
		return err
	}))
	return pages
}

// serveShop runs a real Vite in the machine's folder, and returns its address.
func serveShop(t *testing.T, m *h.Machine) string {
	h.Check(t, os.CopyFS(m.Dir, os.DirFS("testdata/shop")))
	vite := m.Command(t.Context(), "node", filepath.Join(h.Root(), "node_modules/vite/bin/vite.js"), "--host", "127.0.0.1", "--port", "0")
	vite.Env = append(vite.Env, "NO_COLOR=1", "CI=true")
	output, err := vite.StdoutPipe()
	h.Check(t, err)
	h.Check(t, vite.Start())
	t.Cleanup(func() { _ = vite.Wait() })
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if _, port, found := strings.Cut(lines.Text(), "http://127.0.0.1:"); found {
			go func() { _, _ = io.Copy(io.Discard, output) }()
			return "localhost:" + strings.TrimSuffix(port, "/")
		}
	}
	t.Fatal("Vite did not start")
	return ""
}

// Each line of a page's sh blocks must succeed, and print what follows its arrow.
func TestTheSkillsCommandsRun(t *testing.T) {
	t.Parallel()
	machine, bin := h.Shared().Join(t, api.InviteParams{}), h.TempDir(t)
	h.Check(t, os.Symlink(h.Binary(), bin+"/tabwire"))
	address, ran := serveShop(t, machine), 0
	for name, page := range skillPages(t) {
		machine.Env = []string{"PATH=" + bin + ":/usr/bin:/bin", "TABWIRE_SESSION=" + strings.ToLower(filepath.Base(name))}
		for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(page, -1) {
			for line := range strings.Lines(strings.ReplaceAll(block[1], "localhost:3000", address)) {
				output := h.Finish(t, machine.Command(h.Context(t), "sh", "-c", line), "")
				_, want, _ := strings.Cut(strings.TrimSpace(line), "→ ")
				if t.Logf("%s%s", line, output.Stdout); output.Status != 0 || !strings.Contains(output.Stdout, want) {
					t.Errorf("%s: %s%+v", name, line, output)
				}
				ran++
			}
		}
	}
	h.Equal(t, ran > 40, true)
}

func TestTheSkillIsShortAndWhole(t *testing.T) {
	const maxBytes = 3924
	pages := skillPages(t)
	if size := len(pages["SKILL.md"]); size > maxBytes {
		t.Errorf("SKILL.md has %d bytes; move something into a recipe", size)
	}
	for name := range pages {
		if name != "SKILL.md" {
			h.Contains(t, pages["SKILL.md"], "("+name+")")
		}
	}
	for _, meaning := range fault.Meanings {
		if !strings.Contains(pages["SKILL.md"]+pages["errors.md"], "`"+string(meaning.Code)+"`") {
			t.Errorf("the skill does not say what to do about %s", meaning.Code)
		}
	}
}
