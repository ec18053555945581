package harness

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strings"
)

// Container is a running container, as one of its users.
type Container struct {
	Engine *Engine
	ID     string
	// User and Dir are what commands run as and in. Empty means the container's own.
	User, Dir string
}

func (e *Engine) argsToRun(more []string) []string {
	args := append([]string{"--label", e.Label, "--stop-timeout", "0"}, e.runArgs...)
	for _, mount := range Mounts() {
		args = append(args, "-v", mount)
	}
	return append(args, more...)
}

// Start runs the image as a container that is no devcontainer, with options such as "--read-only".
func (e *Engine) Start(t Scope, runArgs ...string) *Container {
	t.Helper()
	return &Container{Engine: e, ID: e.Run(t, slices.Concat([]string{"run", "-d"}, e.argsToRun(runArgs), []string{e.Image, "sleep", "86400"})...)}
}

// As is the same container for another user.
func (c *Container) As(name string) *Container {
	return &Container{Engine: c.Engine, ID: c.ID, User: name, Dir: c.Dir}
}

// Command prepares a program to run inside, as an agent runs it: by name, and with no start-up file read.
func (c *Container) Command(ctx context.Context, args ...string) *exec.Cmd {
	return c.Engine.Command(ctx, c.exec("-i", args)...)
}

func (c *Container) exec(mode string, args []string) []string {
	options := []string{"exec", mode}
	if c.User != "" {
		options = append(options, "-u", c.User)
	}
	if c.Dir != "" {
		options = append(options, "-w", c.Dir)
	}
	return append(append(options, c.ID), args...)
}

// Try runs a program inside, and returns however it ended.
func (c *Container) Try(t Scope, args ...string) Output {
	t.Helper()
	return Finish(t, c.Command(Context(t), args...), "")
}

// Run runs a program inside, which must succeed, and returns its trimmed stdout.
func (c *Container) Run(t Scope, args ...string) string {
	t.Helper()
	return succeed(t, c.Command(Context(t), args...))
}

// Shell is Run for a line of sh.
func (c *Container) Shell(t Scope, script string) string {
	t.Helper()
	return c.Run(t, "sh", "-c", script)
}

// Background starts a program inside, which ends with the container.
func (c *Container) Background(t Scope, args ...string) {
	t.Helper()
	c.Engine.Run(t, c.exec("-d", args)...)
}

// Serve is Background for a server. It returns once something listens on the port inside.
func (c *Container) Serve(t Scope, port any, args ...string) {
	t.Helper()
	c.Background(t, args...)
	c.Shell(t, fmt.Sprintf("until netstat -ltn | grep -q ':%v '; do sleep 0.02; done", port))
}

// AwaitBroker waits until `tabwire` inside has a call answered by a broker, which needs no browser for it.
func (c *Container) AwaitBroker(t Scope) {
	t.Helper()
	Eventually(t, "a call from the container is answered", func() bool { return c.Try(t, "tabwire", "forward", "list").Status == 0 })
}

// Project is a folder with a devcontainer.json.
type Project struct {
	Engine *Engine
	Dir    string
	// Env is added to the environment of the devcontainers CLI.
	Env []string
}

// NewProject makes a folder of that name. config adds to a devcontainer.json whose remoteUser is dev; its runArgs are a []string.
func (e *Engine) NewProject(t Scope, name string, config P) *Project {
	t.Helper()
	runArgs, _ := config["runArgs"].([]string)
	whole := P{"image": e.Image}
	maps.Copy(whole, config)
	whole["runArgs"] = e.argsToRun(runArgs)
	return e.newProject(t, name, whole)
}

func (e *Engine) newProject(t Scope, name string, config P) *Project {
	t.Helper()
	p := &Project{Engine: e, Dir: filepath.Join(TempDir(t), name)}
	whole := P{"remoteUser": "dev", "updateRemoteUserUID": false}
	maps.Copy(whole, config)
	p.writeJSON(t, ".devcontainer/devcontainer.json", whole)
	Check(t, os.Chmod(p.Dir, 0o777))
	// With a fresh copy of its list of withdrawn features, the CLI asks no server for one.
	account, err := user.Current()
	Check(t, err)
	cache := &Project{Dir: filepath.Join(e.dir, "devcontainercli-"+account.Username)}
	cache.writeJSON(t, "control-manifest.json", P{"disallowedFeatures": []any{}, "featureAdvisories": []any{}})
	return p
}

// Write puts a file into the project.
func (p *Project) Write(t Scope, name, content string) {
	t.Helper()
	path := filepath.Join(p.Dir, name)
	Check(t, os.MkdirAll(filepath.Dir(path), 0o755))
	Check(t, os.WriteFile(path, []byte(content), 0o644))
}

func (p *Project) writeJSON(t Scope, name string, value any) {
	t.Helper()
	encoded, err := json.Marshal(value)
	Check(t, err)
	p.Write(t, name, string(encoded))
}

// Command prepares a run of the real devcontainers CLI on the project.
func (p *Project) Command(ctx context.Context, verb string, args ...string) *exec.Cmd {
	cli := filepath.Join(Root(), "node_modules", "@devcontainers", "cli", "devcontainer.js")
	command := exec.CommandContext(ctx, "node", append([]string{cli, verb, "--workspace-folder", p.Dir, "--docker-path", p.Engine.Program}, args...)...)
	command.Env = slices.Concat(os.Environ(), []string{"TMPDIR=" + p.Engine.dir}, p.Env)
	return command
}

// Up is `devcontainer up`. The container is the remoteUser's, in the workspace's folder.
func (p *Project) Up(t Scope, args ...string) *Container {
	t.Helper()
	output := Finish(t, p.Command(Context(t), "up", args...), "")
	if output.Status != 0 {
		t.Fatalf("devcontainer up: status %d\n%s%s", output.Status, output.Stdout, output.Stderr)
	}
	Lacks(t, output.Stderr, "Failed to fetch")
	said := strings.TrimSpace(output.Stdout)
	var up struct{ ContainerID, RemoteUser, RemoteWorkspaceFolder string }
	Check(t, json.Unmarshal([]byte(said[strings.LastIndex(said, "\n")+1:]), &up))
	return &Container{Engine: p.Engine, ID: up.ContainerID, User: up.RemoteUser, Dir: up.RemoteWorkspaceFolder}
}

// Rebuild replaces the project's container with a new one.
func (p *Project) Rebuild(t Scope) *Container {
	t.Helper()
	return p.Up(t, "--remove-existing-container")
}

// Exec is `devcontainer exec`, which gives a program the environment of a login shell. It must succeed.
func (p *Project) Exec(t Scope, args ...string) string {
	t.Helper()
	return succeed(t, p.Command(Context(t), "exec", args...))
}

// Attach runs `tabwire attach` in a folder of the project, with the project's engine, and returns what it printed.
func (p *Project) Attach(t Scope, laptop *Machine, folder string, args ...string) string {
	t.Helper()
	there := p.Engine.On(laptop)
	there.Dir = filepath.Join(p.Dir, folder)
	return there.Run(t, append([]string{"attach", "."}, args...)...)
}
