//go:build linux

package client_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	h "tabwire/e2e/harness"
)

// buildImporter builds testdata/importer as a module of its own, with the go.mod that docs/acting.md gives.
func buildImporter(t *testing.T) string {
	dir := h.TempDir(t)
	h.Check(t, os.CopyFS(dir, os.DirFS("testdata/importer")))
	sums, err := os.ReadFile(filepath.Join(h.Root(), "go.sum"))
	h.Check(t, err)
	h.Check(t, os.WriteFile(filepath.Join(dir, "go.sum"), sums, 0o600))
	module := fmt.Sprintf("module example.test/importer\n\ngo 1.26.0\n\nrequire tabwire v0.0.0\n\nreplace tabwire => %q\n", h.Root())
	h.Check(t, os.WriteFile(filepath.Join(dir, "go.mod"), []byte(module), 0o600))
	// -mod=mod adds what `go mod tidy` would, from the modules that are already here.
	build := exec.CommandContext(t.Context(), "go", "build", "-mod=mod", "-ldflags=-s -w", "-o", "importer")
	build.Dir, build.Env = dir, append(os.Environ(), "CGO_ENABLED=0", "GOPROXY=off", "GOWORK=off")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return filepath.Join(dir, "importer")
}

func TestAProgramOfAnotherModuleUsesARealBroker(t *testing.T) {
	importer := buildImporter(t)
	const done = "[deny bank.test]\n"
	run := func(t *testing.T, machine *h.Machine, path, executable string) string {
		machine.Env = []string{"PATH=" + path}
		return h.Finish(t, machine.Command(h.Context(t), importer, executable), "").Stdout
	}

	t.Run("it starts the tabwire on the PATH", func(t *testing.T) {
		machine := setUp(t)
		install(t, machine.Dir)
		h.Equal(t, run(t, machine, machine.Dir, ""), done)
	})
	t.Run("it prefers the home's", func(t *testing.T) {
		machine := setUp(t)
		install(t, machine.Home.Path("bin"))
		h.Check(t, os.WriteFile(filepath.Join(machine.Dir, "tabwire"), []byte("#!/bin/sh\nexit 1\n"), 0o700))
		h.Equal(t, run(t, machine, machine.Dir, ""), done)
	})
	t.Run("it starts the one that it names, and no other", func(t *testing.T) {
		machine := setUp(t)
		install(t, filepath.Join(machine.Dir, "tools"))
		h.Contains(t, run(t, machine, filepath.Join(machine.Dir, "tools"), "./missing"), "not_connected", "Options.Executable is ./missing")
		h.Equal(t, run(t, machine, "", "tools/tabwire"), done)
	})
	t.Run("it says that there is none", func(t *testing.T) {
		h.Contains(t, run(t, setUp(t), "", ""), "not_connected cannot start the broker: there is no tabwire", "Install tabwire")
	})
	t.Run("it leaves an older broker running", func(t *testing.T) {
		machine := setUp(t)
		machine.Run(t, "policy")
		// With no tabwire to start, only the running broker can answer.
		h.Equal(t, run(t, machine, "", ""), done)
	})
}
