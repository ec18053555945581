//go:build dist

// Package dist tests what `make dist` made, as a user gets it. `make test-dist` runs it.
package dist

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"tabwire/broker/api"
	h "tabwire/e2e/harness"
)

// testTimeout allows for compiling, and for other makers' large programs.
const testTimeout = 10 * time.Minute

func TestMain(m *testing.M) { h.MainWithEngine(m) }

func released(name string) string {
	return filepath.Join(h.Root(), "dist", strings.NewReplacer("VERSION", api.Version, "ARCH", runtime.GOARCH).Replace(name))
}

// openDir is a scratch folder that every user can use.
func openDir(t h.Scope) string {
	dir := h.TempDir(t)
	h.Check(t, os.Chmod(dir, 0o777))
	return dir
}

// unpacked is the folder of this platform's archive.
var unpacked = sync.OnceValue(func() string {
	dir := openDir(h.Package())
	run(h.Package(), command(h.Package(), "tar", "-xzf", released("tabwire_VERSION_linux_ARCH.tar.gz"), "--strip-components=1", "-C", dir))
	return dir
})

func command(t h.Scope, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(context.Background(), testTimeout)
	t.Cleanup(cancel)
	return exec.CommandContext(ctx, args[0], args[1:]...)
}

// inHome runs in a scratch home, with none of this environment.
func inHome(t h.Scope, home string, args ...string) *exec.Cmd {
	c := command(t, args...)
	c.Dir, c.Env = home, []string{"HOME=" + home, "PATH=" + unpacked() + ":" + os.Getenv("PATH"), "TABWIRE_CHROME=" + os.Getenv("TABWIRE_CHROME")}
	return c
}

func unprivileged(c *exec.Cmd) *exec.Cmd {
	const nobody = 65534
	if os.Geteuid() == 0 {
		c.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	return c
}

// run returns all the output of a command that must succeed.
func run(t h.Scope, c *exec.Cmd) string {
	t.Helper()
	output := h.Finish(t, c, "")
	if output.Status != 0 {
		t.Fatalf("%v: status %d\n%s%s", c.Args, output.Status, output.Stdout, output.Stderr)
	}
	return output.Stdout + output.Stderr
}

func read(t h.Scope, path ...string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	h.Check(t, err)
	return string(content)
}
