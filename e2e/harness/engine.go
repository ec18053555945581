package harness

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
)

// testLabel marks a test's containers, volumes and images. Its value is the test's own.
const testLabel = "tabwire.test"

// confined is the engine's real client, listing only one test's containers. So `attach --devcontainers`
// reaches neither the user's own nor another test's. The arguments are its folder, the client, the label and the PATH.
const confined = `#!/bin/sh
. '%[1]s/env'
export PATH='%[4]s'
case $1 in
events) echo $$ >'%[1]s/events.pid'; shift; set -- events --filter 'label=%[3]s' "$@" ;;
build) shift; set -- build --force-rm --label '%[3]s' "$@" ;;
ps) shift; set -- ps --filter 'label=%[3]s' "$@" ;;
esac
exec '%[2]s' "$@"
`

// Engine is one test's view of Docker or Podman. What the test makes in it ends with the test.
type Engine struct {
	// Program is the client's path.
	Program string
	// Image has busybox, the users root and dev, node, python3 and the checkout's node_modules, once it runs with Mounts.
	Image string
	// Label must be on every container and volume that the test makes, as NAME=VALUE.
	Label string

	dir string
	// runArgs are what this engine needs for every container.
	runArgs []string
}

var dockerImage, podmanImage onceImage

// Docker returns the user's engine, or the package's own. The package's TestMain calls MainWithEngine.
func Docker(t Scope) *Engine {
	t.Helper()
	if enclosure() != "" {
		ownDockerd()
	}
	return newEngine(t, "docker", "", &dockerImage)
}

// Podman returns the user's Podman, or inside the package's namespaces one with a store of its own.
func Podman(t Scope) *Engine {
	t.Helper()
	if enclosure() == "" {
		return newEngine(t, "podman", "", &podmanImage)
	}
	e := newEngine(t, "podman", ownPodman(), &podmanImage)
	e.runArgs = []string{"--cgroup-parent", cgroupParent(), "--userns=host"} // The CLI's keep-id is only for a Podman without root.
	return e
}

// ownPodman returns the shell lines that select it.
var ownPodman = sync.OnceValue(func() string {
	dir := enclosure()
	Check(&process, os.WriteFile(dir+"/storage.conf", fmt.Appendf(nil, "[storage]\ndriver = 'overlay'\ngraphroot = '%s/podman'\nrunroot = '/run/podman-store'\n", dir), 0o600))
	Check(&process, os.WriteFile(dir+"/containers.conf", []byte(`[containers]
default_ulimits = ["nofile=4096:4096", "nproc=4096:4096"]
netns = "none"
[network]
network_config_dir = "/run/podman-networks"
[engine]
runtime = "runc"
cgroup_manager = "cgroupfs"
events_logger = "file"
`), 0o600))
	return fmt.Sprintf("export CONTAINERS_CONF='%[1]s/containers.conf' CONTAINERS_STORAGE_CONF='%[1]s/storage.conf'\n", dir)
})

func newEngine(t Scope, name, environment string, image *onceImage) *Engine {
	t.Helper()
	client, err := exec.LookPath(name)
	Check(t, err)
	e := &Engine{dir: TempDir(t), Label: testLabel + "=" + uniqueName()}
	e.Program = filepath.Join(e.dir, name)
	Check(t, os.WriteFile(e.dir+"/env", []byte(environment), 0o600))
	WriteProgram(t, e.Program, fmt.Sprintf(confined, e.dir, client, e.Label, os.Getenv("PATH")))
	e.Image = image.in(t, client, environment)
	t.Cleanup(func() { e.clear(t) })
	return e
}

// WriteProgram writes an executable file. A child that another test forks meanwhile would keep it open, and so busy.
func WriteProgram(t Scope, path, content string) {
	t.Helper()
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	Check(t, os.WriteFile(path, []byte(content), 0o755))
}

func uniqueName() string { return "tabwire-" + strings.ToLower(rand.Text()[:10]) }

func (e *Engine) clear(t Scope) {
	filter := "--filter=label=" + e.Label
	for _, kind := range [][2][]string{
		{{"ps", "-aq"}, {"rm", "-fv"}},
		{{"images", "-q", filter}, {"rmi", "-f"}},
		{{"volume", "ls", "-q", filter}, {"volume", "rm"}},
		{{"network", "ls", "-q", filter}, {"network", "rm"}},
	} {
		if made := strings.Fields(e.Try(t, kind[0]...).Stdout); len(made) > 0 {
			e.Try(t, append(kind[1], made...)...)
		}
	}
}

// On is the machine, with this engine's client alone on its PATH.
func (e *Engine) On(m *Machine) *Machine {
	with := *m
	with.Env = append(slices.Clone(m.Env), "PATH="+e.dir)
	return &with
}

// Command prepares a run of the engine's client.
func (e *Engine) Command(ctx context.Context, args ...string) *exec.Cmd {
	return exec.CommandContext(ctx, e.Program, args...)
}

// Try runs the engine's client, and returns however it ended.
func (e *Engine) Try(t Scope, args ...string) Output {
	t.Helper()
	return Finish(t, e.Command(Context(t), args...), "")
}

// Run runs the engine's client, which must succeed, and returns its trimmed stdout.
func (e *Engine) Run(t Scope, args ...string) string {
	t.Helper()
	return succeed(t, e.Command(Context(t), args...))
}

func succeed(t Scope, command *exec.Cmd) string {
	t.Helper()
	output := Finish(t, command, "")
	if output.Status != 0 {
		t.Fatalf("%q: status %d\n%s%s", command.Args, output.Status, output.Stdout, output.Stderr)
	}
	return strings.TrimSpace(output.Stdout)
}

// Volume makes an empty volume, and returns its name.
func (e *Engine) Volume(t Scope) string {
	t.Helper()
	return e.Run(t, "volume", "create", "--label", e.Label, uniqueName())
}

// Restart takes Docker away, runs meanwhile, and brings it back. The test must not be parallel.
// The user's own engine stays up: its client only loses the way to it, and the test's containers stop.
func (e *Engine) Restart(t Scope, meanwhile func()) {
	t.Helper()
	if enclosure() != "" {
		ownDockerd().process.stop()
		defer ownDockerd().start(t)
		meanwhile()
		return
	}
	e.Try(t, append([]string{"kill"}, strings.Fields(e.Run(t, "ps", "-q"))...)...)
	Check(t, os.WriteFile(e.dir+"/env", []byte("export DOCKER_CONTEXT= DOCKER_HOST=unix://"+e.dir+"/gone\n"), 0o600))
	defer func() { Check(t, os.WriteFile(e.dir+"/env", nil, 0o600)) }()
	var events int
	text, _ := os.ReadFile(e.dir + "/events.pid")
	if _, err := fmt.Sscan(string(text), &events); err == nil {
		_ = syscall.Kill(events, syscall.SIGTERM)
	}
	meanwhile()
}
