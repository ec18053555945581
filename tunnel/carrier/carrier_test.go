//go:build linux

package carrier

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"tabwire/auth/fault"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// fakeTabwire describes itself as the real one does, and then echoes its stdin. Padding gives it some size.
func fakeTabwire(protocol int) string {
	return fmt.Sprintf("#!/bin/sh\ncase $2 in\n--describe) echo %d $(sha256sum <\"$0\" | cut -c1-64);;\n--stdio) printf '%s'; exec cat;;\nesac\nexit\n#%s\n",
		protocol, Started, strings.Repeat("x", 1<<20))
}

func put(t *testing.T, path, content string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}

// sides is a near side with one binary, and a far home.
type sides struct {
	t                *testing.T
	near, home, path string
}

func newSides(t *testing.T) *sides {
	p := &sides{t: t, near: t.TempDir(), home: filepath.Join(t.TempDir(), "it's home"), path: "/usr/bin:/bin"}
	put(t, p.near+"/tabwire", fakeTabwire(1))
	put(t, p.home+"/.profile", "")
	return p
}

// open runs the far side behind a shell script, which ends by running "$@".
func (p *sides) open(script string, outer ...string) (Far, error) {
	return p.openTarget(Target{Kind: Command, Prefix: append(outer, "env", "HOME="+p.home, "PATH="+p.path, "sh", "-c", script, "sh")}, Requested)
}

func (p *sides) openTarget(target Target, mode Mode) (Far, error) {
	p.t.Helper()
	if err := target.Capture(p.t.Context()); err != nil {
		return Far{}, err
	}
	stdio, far, err := Open(p.t.Context(), target, Options{Mode: mode, Executable: p.near + "/tabwire"})
	if err != nil {
		return far, err
	}
	defer stdio.Close()
	const bytes = "\x00\x10\x11\xff~.\r\n"
	_, _ = io.WriteString(stdio, bytes)
	if echoed, _ := bufio.NewReader(stdio).ReadString('\n'); echoed != bytes {
		p.t.Fatalf("the carrier gave back %q", echoed)
	}
	return far, nil
}

func (p *sides) installed() []string {
	entries, _ := os.ReadDir(p.home + "/.tabwire/bin")
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func wantFault(t *testing.T, err error, code fault.Code, retry bool, words ...string) {
	t.Helper()
	got := fault.From(err)
	if got == nil || got.Code != code || got.Retry != retry {
		t.Fatalf("got %#v, want %s with retry %v", got, code, retry)
	}
	for _, word := range words {
		if !strings.Contains(got.Message+got.Hint, word) {
			t.Errorf("%q is missing from %q, %q", word, got.Message, got.Hint)
		}
	}
}

const plain = `exec "$@"`

func TestInstallsOnlyWhenNotCurrent(t *testing.T) {
	p := newSides(t)
	const noisy = `echo Welcome; head -c 100000 /dev/zero; echo "tabwire-says: failed mid-line"; printf 'no newline'; echo warning >&2; ` + plain
	for step, want := range []bool{true, false, true} {
		if step == 2 {
			put(t, p.near+"/tabwire", fakeTabwire(1)+"newer")
		}
		far, err := p.open(noisy)
		if err != nil || far.Installed != want || far.Platform != ownPlatform || fmt.Sprint(p.installed()) != "[.platform tabwire]" {
			t.Fatalf("step %d: %+v, %v, %v", step, far, err, p.installed())
		}
	}
}

func TestTabwireBecomesCallableOrTheLineIsGiven(t *testing.T) {
	p := newSides(t)
	far, _ := p.open(plain)
	if far, err := p.open(far.PathLine + "; " + plain); err != nil || far.PathLine != "" {
		t.Fatalf("the line did not help: %+v, %v", far, err)
	}
	if far.PathLine == "" {
		t.Fatal("no line was given")
	}
	p.path = p.home + "/.local/bin:" + p.path
	far, err := p.open(plain)
	if link, _ := os.Readlink(p.home + "/.local/bin/tabwire"); err != nil || far.PathLine != "" || link != p.home+"/.tabwire/bin/tabwire" {
		t.Fatalf("%+v, %v, %q", far, err, link)
	}
}

func TestWhereTheBinaryComesFrom(t *testing.T) {
	p := newSides(t)
	put(t, p.home+"/tools/uname", "#!/bin/sh\necho Linux riscv64")
	p.path = p.home + "/tools:" + p.path
	_, err := p.open(plain)
	wantFault(t, err, fault.AttachFailed, false, "CGO_ENABLED=0 GOOS=linux GOARCH=riscv64 go build -o '"+p.near+"/tabwire-linux-riscv64'")

	put(t, p.home+"/.tabwire/bin/tabwire", fakeTabwire(99))
	_, err = p.open(plain)
	wantFault(t, err, fault.AttachFailed, false, "speaks protocol 99")

	put(t, p.home+"/tools/tabwire", fakeTabwire(1))
	if far, err := p.open(plain); err != nil || far.Installed {
		t.Fatal("with one on its PATH:", far, err)
	}
	put(t, p.near+"/tabwire-linux-riscv64", fakeTabwire(1))
	if far, err := p.open(plain); err != nil || !far.Installed {
		t.Fatal("with one beside this program:", far, err)
	}
}

func TestMachinesOfTwoKindsShareAHome(t *testing.T) {
	p := newSides(t)
	put(t, p.home+"/other/uname", "#!/bin/sh\necho Linux riscv64")
	put(t, p.near+"/tabwire-linux-riscv64", fakeTabwire(2))
	const other = `PATH=$HOME/other:$PATH; `
	for step, script := range []string{plain, other + plain, plain, other + plain} {
		if far, err := p.open(script); err != nil || far.Installed != (step < 2) {
			t.Fatalf("step %d: %+v, %v", step, far, err)
		}
	}
	for script, want := range map[string]string{"": "1 ", other: "2 "} {
		said, err := exec.Command("env", "HOME="+p.home, "sh", "-c", script+`"$HOME/.tabwire/bin/tabwire" link --describe`).Output()
		if !strings.HasPrefix(string(said), want) {
			t.Errorf("%q ran %q, %v", script, said, err)
		}
	}
}

func TestTheFeatureHasTheSameLauncher(t *testing.T) {
	if features, err := os.ReadFile("../../deploy/devcontainer/tabwire/launcher.sh"); string(features) != launcher {
		t.Fatal("copy launcher.sh there", err)
	}
}

func TestABinaryThatDoesNotFit(t *testing.T) {
	p := newSides(t)
	put(t, p.near+"/tabwire", "#!/missing/loader\n")
	_, err := p.open(plain)
	wantFault(t, err, fault.AttachFailed, false, "does not run on the far side")
	if left := p.installed(); len(left) > 0 {
		t.Fatal("left", left)
	}
	put(t, twinPath(ownPlatform, p.near+"/tabwire"), fakeTabwire(1))
	if far, err := p.open(plain); err != nil || !far.Installed {
		t.Fatal("with a static twin:", far, err)
	}
	machine := map[bool]string{true: "\xb7", false: "\x3e"}[runtime.GOARCH == "amd64"]
	foreign := put(t, p.near+"/foreign", "\x7fELF"+strings.Repeat("\x00", 14)+machine+"\x00")
	_, err = p.openTarget(Target{Kind: Command, Prefix: []string{"env", "HOME=" + p.home}, Binary: foreign}, Requested)
	wantFault(t, err, fault.AttachFailed, false, "is built for linux/")
}

func TestFarSidesThatFail(t *testing.T) {
	mounting := []string{"unshare", "--map-root-user", "--mount"}
	for name, c := range map[string]struct {
		script string
		outer  []string
		code   fault.Code
		retry  bool
		says   string
	}{
		"full disk":      {`mount -t tmpfs -o size=64k none "$HOME" && ` + plain, mounting, fault.AttachFailed, false, "No space left"},
		"read-only disk": {`mount -t tmpfs -o ro none "$HOME" && export TABWIRE_HOME="$HOME/state" && ` + plain, mounting, fault.AttachFailed, false, "Read-only"},
		"cut midway":     {`dd bs=1 count=20000 2>/dev/null | "$@"`, nil, fault.AttachFailed, true, ""},
		"garbled upload": {`PATH=$HOME/garbling:$PATH; ` + plain, nil, fault.AttachFailed, false, "wrong checksum"},
		"unknown host":   {`echo 'ssh: Could not resolve hostname nope' >&2; exit 255`, nil, fault.AttachFailed, true, "Could not resolve"},
		"refused login":  {`echo 'me@box: Permission denied (publickey).' >&2; exit 255`, nil, fault.LoginFailed, false, "--foreground"},
		"no stdin":       {`"$@" </dev/null`, nil, fault.AttachFailed, true, "pass stdin on"},
		"a terminal":     {`"$@" | sed -u 's/$/\r/'`, nil, fault.AttachFailed, false, "-t"},
		"endless noise":  {`yes`, nil, fault.AttachFailed, false, "started no shell"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newSides(t)
			put(t, p.home+"/garbling/head", "#!/bin/sh\n/usr/bin/head \"$@\" | tr x y")
			_, err := p.open(c.script, c.outer...)
			wantFault(t, err, c.code, c.retry, c.says)
			if left := p.installed(); len(left) > 0 {
				t.Fatal("left", left)
			}
		})
	}
}
