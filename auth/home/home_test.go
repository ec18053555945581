package home

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"tabwire/auth/fault"
)

func TestFindPrefersTheVariable(t *testing.T) {
	userDir := t.TempDir()
	t.Setenv("HOME", userDir)
	for variable, want := range map[string]string{"": userDir + "/.tabwire", "/elsewhere": "/elsewhere"} {
		t.Setenv(EnvVar, variable)
		if h, err := Find(); err != nil || h.Path() != want {
			t.Errorf("got %s, %v; want %s", h.Path(), err, want)
		}
	}
}

func TestSavedFilesAreVersionedAndPrivate(t *testing.T) {
	h := At(t.TempDir())
	_ = os.Chmod(h.Path(), 0o755)
	if err := h.SaveSettings(Settings{SSH: "127.0.0.1:1", Bridge: "127.0.0.1:2", SetUp: true, Extension: "/e"}); err != nil {
		t.Fatal(err)
	}
	const want = "{\n  \"version\": 1,\n  \"ssh\": \"127.0.0.1:1\",\n  \"bridge\": \"127.0.0.1:2\",\n  \"set_up\": true,\n  \"extension\": \"/e\"\n}\n"
	if got, _ := os.ReadFile(h.Path(settingsFile)); string(got) != want {
		t.Errorf("wrote %s", got)
	}
	for path, mode := range map[string]fs.FileMode{h.Path(): 0o700, h.Path(settingsFile): 0o600} {
		if info, _ := os.Stat(path); info.Mode().Perm() != mode {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
	}
}

func TestLoadNamesWhatIsWrong(t *testing.T) {
	h := At(t.TempDir())
	if err := h.Load("f", 1, new(Settings)); !errors.Is(err, fs.ErrNotExist) {
		t.Error(err)
	}
	for content, code := range map[string]fault.Code{`{"version": 2, "ssh": 5}`: fault.VersionMismatch, `{"version": 1`: fault.InvalidFile, "": fault.InvalidFile} {
		_ = h.WriteFile("f", []byte(content))
		if err := h.Load("f", 1, new(Settings)); !fault.Is(err, code) || !strings.Contains(err.Error(), h.Path("f")) {
			t.Errorf("%q gave %v, want %s", content, err, code)
		}
	}
}

func TestReadersNeverSeeHalfAFile(t *testing.T) {
	h := At(t.TempDir())
	var writers sync.WaitGroup
	for _, letter := range []string{"a", "b"} {
		writers.Go(func() {
			for range 10 {
				_ = h.WriteFile("f", []byte(strings.Repeat(letter, 100_000)))
				if got, err := h.ReadSecret("f"); err != nil || strings.Count(string(got), string(got[:1])) != 100_000 {
					t.Error("read a mixed or short file", err)
				}
			}
		})
	}
	writers.Wait()
	if entries, _ := os.ReadDir(h.Path()); len(entries) != 1 {
		t.Errorf("left %v", entries)
	}
}

func TestCommitNewKeepsWhatIsThere(t *testing.T) {
	taken := filepath.Join(t.TempDir(), "taken")
	_ = os.WriteFile(taken, []byte("old"), 0o600)
	pending, _ := CreatePending(taken, 0o600)
	_, _ = pending.Write([]byte("new"))
	if err := pending.CommitNew(taken); !errors.Is(err, fs.ErrExist) {
		t.Fatal(err)
	}
	if err := pending.CommitNew(taken + "2"); err != nil {
		t.Fatal(err)
	}
	old, _ := os.ReadFile(taken)
	added, _ := os.ReadFile(taken + "2")
	if entries, _ := os.ReadDir(filepath.Dir(taken)); string(old) != "old" || string(added) != "new" || len(entries) != 2 {
		t.Fatalf("%s, %s, %v", old, added, entries)
	}
}

func TestALockHasOneHolder(t *testing.T) {
	h := At(t.TempDir())
	held, err := h.TryLock("l")
	if err != nil {
		t.Fatal(err)
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := h.Lock(ended, "l"); !errors.Is(err, ErrLocked) {
		t.Fatal(err)
	}
	if _, err := h.TryLock("l"); !errors.Is(err, ErrLocked) {
		t.Fatal(err)
	}
	go held.Unlock()
	if held, err = h.Lock(t.Context(), "l"); err != nil {
		t.Fatal(err)
	}
	held.Unlock()
}
