// Package harness runs the real thing for tests: a broker, Chromium with the
// extension, links, the built binary, and a web server for pages.
//
// Each folder of e2e is a test package whose TestMain calls Main. Most tests start with Open.
package harness

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
	"time"
)

// Timeout bounds every wait in a test. It is long because a loaded machine is no failure.
const Timeout = 60 * time.Second

// The limits that docs/security.md states.
const (
	MaxSessionsPerOwner = 256
	MaxTabsPerOwner     = 50
)

// process holds what the tests of one package share, until Main ends.
var process scope

// Scope is the part of testing.TB that setting things up needs.
type Scope interface {
	Helper()
	Fatalf(format string, args ...any)
	Cleanup(func())
}

type scope struct {
	mu       sync.Mutex
	cleanUps []func()
}

func (*scope) Helper() {}

func (*scope) Fatalf(format string, args ...any) { panic(fmt.Sprintf(format, args...)) }

func (s *scope) Cleanup(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.cleanUps = append(s.cleanUps, f)
}

func (s *scope) end() {
	for i := len(s.cleanUps) - 1; i >= 0; i-- {
		s.cleanUps[i]()
	}
}

// Package is the scope of what a package's tests share.
func Package() Scope { return &process }

// Main runs a package's tests, and then ends what they shared.
func Main(m *testing.M) {
	if os.Getenv(socketMakerVariable) != "" {
		makeSockets()
	}
	defer process.end()
	m.Run()
}

// Root is the top of the checkout.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

// TempDir is short, unlike t.TempDir, so that sockets fit inside.
func TempDir(t Scope) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "tw")
	Check(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

// Binary returns the path of tabwire, built from this checkout. `make test` builds it once for all packages.
var Binary = sync.OnceValue(func() string {
	if built := os.Getenv("TABWIRE_TEST_BINARY"); built != "" {
		return built
	}
	path := filepath.Join(TempDir(&process), "tabwire")
	build := exec.Command("go", "build", "-ldflags=-s -w", "-o", path, "./cmd/tabwire")
	build.Dir, build.Env = Root(), append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		process.Fatalf("building tabwire: %v\n%s", err, output)
	}
	return path
})

// Check fails the test on an error.
func Check(t Scope, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

// Context ends after Timeout, or with the test.
func Context(t Scope) context.Context {
	ctx, cancel := context.WithTimeout(context.Background(), Timeout)
	t.Cleanup(cancel)
	return ctx
}

// Eventually waits until a condition holds, for what sends no signal that a test can wait on.
func Eventually(t Scope, what string, holds func() bool) {
	t.Helper()
	// A long wait asks less often, because asking takes the processor from what it waits for.
	const leastGap, mostGap = 10 * time.Millisecond, 50 * time.Millisecond
	for began := time.Now(); !holds(); time.Sleep(min(max(time.Since(began)/10, leastGap), mostGap)) {
		if time.Since(began) > Timeout {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}
