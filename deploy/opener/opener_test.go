//go:build linux

package opener

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func put(t *testing.T, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o700); err != nil {
		t.Fatal(err)
	}
}

// newUser has only sh on its PATH, and a program that prints its arguments.
func newUser(t *testing.T) Request {
	user := filepath.Join(t.TempDir(), "it's $home")
	put(t, user+"/bin/tabwire", "#!/bin/sh\nprintf '[%s]' \"$@\"")
	if err := os.Symlink("/bin/sh", user+"/bin/sh"); err != nil {
		t.Fatal(err)
	}
	for name, value := range map[string]string{"HOME": user, "PATH": user + "/bin", "BROWSER": "", "DISPLAY": "", "WAYLAND_DISPLAY": ""} {
		t.Setenv(name, value)
	}
	return Request{Dir: user + "/.tabwire/bin", Program: user + "/bin/tabwire", UserDir: user}
}

func want(t *testing.T, step func() ([]Item, error), states string) {
	t.Helper()
	items, err := step()
	got := ""
	for _, item := range items {
		got += fmt.Sprint(item.Part, " ", item.State, ", ")
	}
	if err != nil || strings.TrimSuffix(got, ", ") != states {
		t.Fatalf("got %s%v", got, err)
	}
}

func wantFromShell(t *testing.T, script, want string) {
	t.Helper()
	if got, err := exec.Command("sh", "-euc", `. "$HOME/.profile"; `+script).CombinedOutput(); string(got) != want {
		t.Fatalf("%s gave %q, %v", script, got, err)
	}
}

func TestItComesAndGoesWithoutATrace(t *testing.T) {
	r := newUser(t)
	put(t, r.UserDir+"/dotfiles/bashrc", "alias l=ls\n")
	if err := os.Symlink("dotfiles/bashrc", r.UserDir+"/.bashrc"); err != nil {
		t.Fatal(err)
	}
	rehearsal := r
	rehearsal.DryRun = true
	want(t, rehearsal.Install, "BROWSER added, xdg-open added, shell added, shell added")
	want(t, r.Install, "BROWSER added, xdg-open added, shell added, shell added")
	want(t, r.Install, "BROWSER current, xdg-open current, shell current, shell current")
	wantFromShell(t, `"$BROWSER" 'http://a/?b=$c d'; xdg-open -x`, "[open][--][http://a/?b=$c d][open][--][-x]")
	want(t, r.Remove, "shell removed, shell removed, BROWSER removed, xdg-open removed")
	want(t, r.Remove, "")
	kept, _ := os.ReadFile(r.UserDir + "/.bashrc")
	link, _ := os.Readlink(r.UserDir + "/.bashrc")
	if _, err := os.Stat(r.UserDir + "/.profile"); err == nil || string(kept) != "alias l=ls\n" || link == "" {
		t.Fatalf("%v, %q, %q", err, kept, link)
	}
}

func TestAnOpenerThatIsThereGoesFirst(t *testing.T) {
	r := newUser(t)
	put(t, r.UserDir+"/.profile", "EDITOR=vi")
	put(t, r.UserDir+"/bin/xdg-open", "#!/bin/sh\nprintf theirs")
	t.Setenv("BROWSER", "editors-own")
	want(t, r.Install, "BROWSER left, xdg-open left, shell added")
	wantFromShell(t, `printf "$EDITOR $BROWSER "; xdg-open u`, "vi editors-own theirs")
	t.Setenv("BROWSER", "")
	wantFromShell(t, `"$BROWSER" u`, "[open][--][u]")
	t.Setenv("DISPLAY", ":0")
	wantFromShell(t, `printf "${BROWSER:-none}"`, "none")
}

func FuzzWithoutLine(f *testing.F) {
	f.Add("a\r\nb" + mark + "\r\nc")
	f.Fuzz(func(t *testing.T, content string) {
		rest, found := withoutLine(content)
		if _, again := withoutLine(rest); again != "" || (found == "") != (rest == content) {
			t.Fatalf("%q gave %q, %q", content, rest, found)
		}
	})
}
