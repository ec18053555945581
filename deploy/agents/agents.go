// Package agents registers tabwire's MCP server and skill with coding agents, and takes them out again.
package agents

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"tabwire/auth/fault"
)

// Agent is a coding agent, and where it looks for servers and skills.
type Agent struct {
	Name, Title string
	// section is the config's key for servers.
	section string
	// kind is the entry's "type", for an agent that wants one.
	kind string
	// joined says that the command and its arguments are one list.
	joined  bool
	user    func(Machine) places
	project places
	// note tells what the person must still do for any server, and projectNote for a project's.
	note, projectNote string
}

// places are an agent's files for one scope. Those of a project are relative, with slashes.
type places struct {
	// configs lists the names that the config may have. The first that exists counts, and otherwise the first.
	configs []string
	skills  string
}

func in(folder, config string) places {
	return places{[]string{filepath.Join(folder, config)}, filepath.Join(folder, "skills")}
}

// All lists the agents. extension/ui/agents.js shows the same ones.
var All = []Agent{
	{
		Name: "claude", Title: "Claude Code", section: "mcpServers", kind: "stdio",
		user: func(m Machine) places {
			moved := m.Getenv("CLAUDE_CONFIG_DIR")
			return places{[]string{filepath.Join(cmp.Or(moved, m.UserDir), ".claude.json")}, filepath.Join(cmp.Or(moved, m.path(".claude")), "skills")}
		},
		project:     places{[]string{".mcp.json"}, ".claude/skills"},
		projectNote: "Claude Code asks once before it starts a project's server.",
	},
	{
		Name: "codex", Title: "Codex", section: "mcp_servers",
		user: func(m Machine) places {
			return places{[]string{filepath.Join(cmp.Or(m.Getenv("CODEX_HOME"), m.path(".codex")), "config.toml")}, m.path(".agents/skills")}
		},
		project:     places{[]string{".codex/config.toml"}, ".agents/skills"},
		projectNote: "Codex reads a project's config only once you trust the project.",
	},
	{
		Name: "gemini", Title: "Gemini CLI", section: "mcpServers",
		user: func(m Machine) places {
			return in(filepath.Join(cmp.Or(m.Getenv("GEMINI_CLI_HOME"), m.UserDir), ".gemini"), "settings.json")
		},
		project: in(".gemini", "settings.json"),
		note:    "Gemini CLI starts servers only in a folder that you have trusted.",
	},
	{
		Name: "cursor", Title: "Cursor", section: "mcpServers", kind: "stdio",
		user:    func(m Machine) places { return in(m.path(".cursor"), "mcp.json") },
		project: in(".cursor", "mcp.json"),
	},
	{
		Name: "copilot", Title: "VS Code Copilot", section: "servers", kind: "stdio",
		user: func(m Machine) places {
			return places{[]string{filepath.Join(m.vsCodeDir(), "User", "mcp.json")}, m.path(".copilot/skills")}
		},
		project: places{[]string{".vscode/mcp.json"}, ".github/skills"},
	},
	{
		Name: "opencode", Title: "OpenCode", section: "mcp", kind: "local", joined: true,
		user: func(m Machine) places {
			found := in(filepath.Join(m.xdgConfigDir(), "opencode"), "opencode.json")
			found.configs = append(found.configs, found.configs[0]+"c")
			return found
		},
		project: places{[]string{"opencode.json", "opencode.jsonc"}, ".opencode/skills"},
	},
	{
		Name: "windsurf", Title: "Windsurf", section: "mcpServers",
		user: func(m Machine) places {
			found := in(m.path(".codeium/windsurf"), "mcp_config.json")
			// Releases under the name Devin Desktop keep it here.
			found.configs = append(found.configs, filepath.Join(cmp.Or(m.Getenv("APPDATA"), m.xdgConfigDir()), "devin", "mcp_config.json"))
			return found
		},
		project: places{skills: ".windsurf/skills"},
	},
	{
		Name: "antigravity", Title: "Antigravity", section: "mcpServers",
		user: func(m Machine) places {
			// Its first releases had a folder of their own.
			if early := m.path(".gemini/antigravity"); exists(early) && !exists(m.path(".gemini/config")) {
				return in(early, "mcp_config.json")
			}
			return in(m.path(".gemini/config"), "mcp_config.json")
		},
		project: places{skills: ".agents/skills"},
	},
	{
		Name: "agents", Title: "Any agent that reads .agents", section: "mcpServers",
		user:    func(m Machine) places { return in(m.path(".agents"), "mcp.json") },
		project: in(".agents", "mcp.json"),
	},
}

var aliases = map[string]string{"claude-code": "claude", "gemini-cli": "gemini", "vscode": "copilot", "generic": "agents", ".agents": "agents"}

// Names lists what `tabwire install` takes.
func Names() (names []string) {
	for _, agent := range All {
		names = append(names, agent.Name)
	}
	return names
}

// Find returns the named agents, each once.
func Find(names []string) (found []Agent, err error) {
	for _, name := range names {
		name = strings.ToLower(name)
		isNamed := func(a Agent) bool { return a.Name == cmp.Or(aliases[name], name) }
		at := slices.IndexFunc(All, isNamed)
		if at < 0 {
			return nil, fault.New(fault.InvalidParams, "no agent is called %.40q", name).WithHint("Choose from: %s.", strings.Join(Names(), ", "))
		}
		if !slices.ContainsFunc(found, isNamed) {
			found = append(found, All[at])
		}
	}
	return found, nil
}

// Machine is what decides where agents keep their files.
type Machine struct {
	OS, UserDir string
	Getenv      func(string) string
}

// ThisMachine describes the user who runs this program.
func ThisMachine() (Machine, error) {
	dir, err := os.UserHomeDir()
	if err != nil {
		return Machine{}, fault.New(fault.FileError, "cannot find your home folder: %w", err).WithHint("Set HOME.")
	}
	return Machine{OS: runtime.GOOS, UserDir: dir, Getenv: os.Getenv}, nil
}

func (m Machine) path(name string) string { return filepath.Join(m.UserDir, name) }

func (m Machine) xdgConfigDir() string { return cmp.Or(m.Getenv("XDG_CONFIG_HOME"), m.path(".config")) }

// vsCodeDir is the remote server's folder in a container, in WSL and over SSH, where no desktop VS Code has one.
func (m Machine) vsCodeDir() string {
	desktop := filepath.Join(m.xdgConfigDir(), "Code")
	switch m.OS {
	case "darwin":
		desktop = m.path("Library/Application Support/Code")
	case "windows":
		desktop = filepath.Join(cmp.Or(m.Getenv("APPDATA"), m.path("AppData/Roaming")), "Code")
	}
	if server := m.path(".vscode-server"); exists(server) && !exists(desktop) {
		return filepath.Join(server, "data")
	}
	return desktop
}

// locate returns the agent's config, which is "" if it has none for the scope, and the skill's folder.
// project is "" for the user's own.
func (a Agent) locate(m Machine, project string) (config, skill string) {
	found := a.project
	if project == "" {
		found = a.user(m)
	}
	absolute := func(name string) string {
		path, _ := filepath.Abs(filepath.Join(project, name)) // Only a relative setting needs the working folder.
		return path
	}
	for _, name := range found.configs {
		if config == "" || (!exists(config) && exists(absolute(name))) {
			config = absolute(name)
		}
	}
	return config, filepath.Join(absolute(found.skills), serverName)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
