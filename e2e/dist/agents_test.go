//go:build dist

package dist

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	h "tabwire/e2e/harness"
)

// agent runs a real agent's CLI from npm, in a network namespace that reaches nothing.
func agent(t *testing.T, home, name string, args ...string) string {
	t.Helper()
	pattern := map[string]string{
		"claude":   "@anthropic-ai/claude-code-linux-ARCH/claude",
		"codex":    "@openai/codex-linux-ARCH/vendor/*/bin/codex",
		"gemini":   ".bin/gemini",
		"opencode": "opencode-linux-ARCH/bin/opencode",
	}[name]
	found, _ := filepath.Glob(filepath.Join(h.Root(), ".tools/agents/node_modules", strings.Replace(pattern, "ARCH", strings.Replace(runtime.GOARCH, "amd", "x", 1), 1)))
	h.Equal(t, len(found), 1)
	offline := inHome(t, home, append([]string{"unshare", "--map-root-user", "--net", found[0]}, args...)...)
	offline.Dir = home + "/project"
	return run(t, offline)
}

// install returns a new home, in whose project folder `tabwire install` has run.
func install(t *testing.T, files map[string]string, args ...string) string {
	t.Helper()
	home := filepath.Join(h.TempDir(t), "Zoë Doe")
	h.Check(t, os.MkdirAll(home+"/project", 0o700))
	for name, content := range files {
		h.Check(t, os.MkdirAll(filepath.Dir(filepath.Join(home, name)), 0o700))
		h.Check(t, os.WriteFile(filepath.Join(home, name), []byte(strings.ReplaceAll(content, "~", home)), 0o600))
	}
	c := inHome(t, home, append([]string{unpacked() + "/tabwire", "install"}, args...)...)
	c.Dir = home + "/project"
	run(t, c)
	return home
}

func TestClaudeCodeListsTheServer(t *testing.T) {
	home := install(t, nil, "claude")
	h.Contains(t, agent(t, home, "claude", "mcp", "list"), "tabwire: "+unpacked()+"/tabwire mcp", "Connected")
	t.Log("uninstall edits the file as Claude Code rewrote it")
	run(t, inHome(t, home, unpacked()+"/tabwire", "uninstall", "--yes"))
	h.Contains(t, agent(t, home, "claude", "mcp", "list"), "No MCP servers")

	h.Contains(t, agent(t, install(t, nil, "claude", "--project"), "claude", "mcp", "get", "tabwire"), "Project config")
}

func TestClaudeCodeTakesThePlugin(t *testing.T) {
	home, plugin := install(t, nil, "--status"), unpacked()+"/plugin"
	for _, manifest := range []string{"plugin.json", "marketplace.json"} {
		h.Contains(t, agent(t, home, "claude", "plugin", "validate", plugin+"/.claude-plugin/"+manifest), "Validation passed")
	}
	agent(t, home, "claude", "plugin", "marketplace", "add", plugin)
	agent(t, home, "claude", "plugin", "install", "tabwire@tabwire")
	h.Contains(t, agent(t, home, "claude", "mcp", "list"), "plugin:tabwire:tabwire", "Connected")
}

func TestCodexListsTheServerAndTheSkill(t *testing.T) {
	home := install(t, map[string]string{".codex/config.toml": "# mine\r\n[mcp_servers.other]\r\ncommand = 'true'"}, "codex")
	h.Contains(t, agent(t, home, "codex", "mcp", "list"), "other", unpacked()+"/tabwire", "enabled")
	h.Contains(t, agent(t, home, "codex", "debug", "prompt-input"), "tabwire/SKILL.md")

	home = install(t, map[string]string{".codex/config.toml": "[projects.'~/project']\ntrust_level = 'trusted'\n"}, "codex", "--project")
	h.Contains(t, agent(t, home, "codex", "mcp", "get", "tabwire"), "command: tabwire")
}

func TestOpenCodeListsTheServerAndTheSkill(t *testing.T) {
	home := install(t, map[string]string{".config/opencode/opencode.jsonc": "{\n  // mine\n  \"autoupdate\": false,\n}\n"}, "opencode")
	h.Contains(t, agent(t, home, "opencode", "mcp", "list"), "tabwire", "connected")
	h.Contains(t, agent(t, home, "opencode", "debug", "skill"), "tabwire/SKILL.md")
}

func TestGeminiCLIListsTheServerAndTheSkill(t *testing.T) {
	const trusted = `{"~/project": "TRUST_FOLDER"}`
	home := install(t, map[string]string{".gemini/trustedFolders.json": trusted, ".gemini/settings.json": "{\n  // mine\n  \"ui\": {\"hideTips\": true}\n}\n"}, "gemini")
	h.Contains(t, agent(t, home, "gemini", "mcp", "list"), "tabwire: "+unpacked()+"/tabwire mcp", "Connected")
	h.Contains(t, agent(t, home, "gemini", "skills", "list"), ".gemini/skills/tabwire/SKILL.md")
	run(t, inHome(t, home, unpacked()+"/tabwire", "uninstall", "--yes"))
	h.Contains(t, agent(t, home, "gemini", "mcp", "list"), "No MCP servers")

	home = install(t, map[string]string{".gemini/trustedFolders.json": trusted}, "gemini", "--project")
	h.Contains(t, agent(t, home, "gemini", "mcp", "list"), "tabwire: tabwire mcp", "Connected")
	h.Contains(t, agent(t, home, "gemini", "skills", "list"), "project/.gemini/skills/tabwire/SKILL.md")
}
