package harness

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"testing"
)

// enclosureVariable holds the scratch folder of a test process that runs in namespaces of its own.
const enclosureVariable = "TABWIRE_TEST_ENCLOSURE"

// enter is the first process of those namespaces. It reaps what the engines orphan, and with its end the kernel ends all
// the rest. The engines' sockets, keys and caches go to memory, so the default DOCKER_HOST is the package's own.
const enter = `set -e
ip link set lo up
for folder in /run /etc/docker /dev/shm; do [ ! -d $folder ] || mount -t tmpfs tmpfs $folder; done
mkdir /run/upper /run/work
mount -t overlay -o lowerdir=/var/lib,upperdir=/run/upper,workdir=/run/work overlay /var/lib
"$@"
exit`

// MainWithEngine is Main for a package that uses Docker. If the user runs no engine, the package runs again inside new
// network, mount and process namespaces and starts its own there, so published ports and bridges are real, and nothing stays.
func MainWithEngine(m *testing.M) {
	if enclosure() != "" || dockerAnswers() {
		Main(m)
		return
	}
	status := runEnclosed()
	process.end()
	os.Exit(status)
}

func enclosure() string { return os.Getenv(enclosureVariable) }

func dockerAnswers() bool {
	ctx, cancel := context.WithTimeout(context.Background(), Timeout)
	defer cancel()
	return exec.CommandContext(ctx, "docker", "version").Run() == nil
}

func runEnclosed() int {
	if os.Geteuid() != 0 {
		fmt.Fprintln(os.Stderr, "These tests need Docker. Start it and join the group docker, or run them as root, and they start their own.")
		return 1
	}
	dir := TempDir(&process)
	Check(&process, os.Chmod(dir, 0o755))
	Check(&process, os.WriteFile(dir+"/config.json", []byte("{}"), 0o600))
	process.Cleanup(func() { removeCgroups(filepath.Base(dir)) })
	namespaces := []string{"--net", "--mount", "--pid", "--fork", "--mount-proc", "--kill-child", "sh", "-c", enter, "sh"}
	command := exec.Command("unshare", append(namespaces, os.Args...)...)
	command.Env = append(os.Environ(), enclosureVariable+"="+dir, "TMPDIR="+dir, "TABWIRE_TEST_BINARY="+Binary(),
		"DOCKER_HOST=", "DOCKER_CONTEXT=", "DOCKER_CONFIG="+dir, "PATH="+os.Getenv("PATH")+":/usr/sbin:/sbin")
	command.Stdout, command.Stderr = os.Stdout, os.Stderr
	command.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if err := command.Run(); !errors.As(err, new(*exec.ExitError)) {
		Check(&process, err)
	}
	return command.ProcessState.ExitCode()
}

// cgroupParent holds the containers' control groups, which no namespace takes with it.
func cgroupParent() string { return "/" + filepath.Base(enclosure()) }

func removeCgroups(name string) {
	tops, _ := filepath.Glob("/sys/fs/cgroup/*/" + name)
	var groups []string
	for _, top := range append(tops, "/sys/fs/cgroup/"+name) {
		_ = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() {
				groups = append(groups, path)
			}
			return nil
		})
	}
	for _, group := range slices.Backward(groups) {
		_ = os.Remove(group)
	}
}

// dockerd is the engine of an enclosure.
type dockerd struct{ process *Process }

var ownDockerd = sync.OnceValue(func() *dockerd {
	// Left to dockerd, containerd would write to /opt.
	config := filepath.Join(enclosure(), "containerd.toml")
	Check(&process, os.WriteFile(config, fmt.Appendf(nil, "version = 2\nroot = %q\ndisabled_plugins = [%q, %q]\n",
		enclosure()+"/containerd", "io.containerd.grpc.v1.cri", "io.containerd.internal.v1.opt"), 0o600))
	Start(&process, logged(exec.Command("containerd", "--config", config)))
	d := &dockerd{}
	d.start(&process)
	return d
})

// start needs no firewall: a bridge joins its containers without one, and the userland proxy holds published ports.
func (d *dockerd) start(t Scope) {
	t.Helper()
	command := logged(exec.Command("dockerd", "--data-root", enclosure()+"/docker", "--containerd", "/run/containerd/containerd.sock",
		"--exec-opt", "native.cgroupdriver=cgroupfs", "--cgroup-parent", cgroupParent(), "--iptables=false", "--ip6tables=false", "--shutdown-timeout", "1"))
	d.process = Start(&process, command)
	Eventually(t, "dockerd answers", func() bool {
		select {
		case <-d.process.Exited:
			log, _ := os.ReadFile(command.Stderr.(*os.File).Name())
			t.Fatalf("dockerd ended:\n%s", log)
		default:
		}
		_, err := os.Stat("/run/docker.sock")
		return err == nil && dockerAnswers()
	})
}

func logged(command *exec.Cmd) *exec.Cmd {
	log, err := os.Create(filepath.Join(enclosure(), command.Args[0]+".log"))
	Check(&process, err)
	process.Cleanup(func() { _ = log.Close() })
	command.Stdout, command.Stderr = log, log
	return command
}
