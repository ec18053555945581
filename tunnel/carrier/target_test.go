//go:build linux

package carrier

import (
	"os"
	"slices"
	"strings"
	"testing"

	"tabwire/auth/fault"
)

func TestParse(t *testing.T) {
	for _, text := range []string{"ssh://box", "ssh://me@corp@box:2222", "ssh://[::1]:22", "docker://node@web_1", "podman://web", "k8s://dev/pod", "k8s://dev/pod/app", "wsl://Ubuntu-24.04"} {
		if target, err := Parse(text); err != nil || target.String() != text {
			t.Errorf("%s reads as %s, %v", text, target, err)
		}
	}
	for _, text := range []string{"", "box", "ftp://box", "ssh://", "ssh://-oProxyCommand=x", "ssh://-l@box", "ssh://a;b", "ssh://box/path", "docker://--help", "docker://a b", "k8s://pod", "k8s:///pod", "k8s://a/b/c/d"} {
		if _, err := Parse(text); !fault.Is(err, fault.InvalidParams) {
			t.Errorf("%q gave %v", text, err)
		}
	}
	if _, err := Parse("ssh://me:hunter2@box"); err == nil || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("a password gave %v", err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("ssh://me@box:22")
	f.Add("k8s://a/b/c")
	f.Fuzz(func(t *testing.T, text string) {
		target, err := Parse(text)
		if err != nil || target.Kind == Devcontainer {
			return
		}
		for _, part := range []string{target.Name, target.User, target.Port, target.Namespace, target.Container} {
			if strings.HasPrefix(part, "-") || strings.ContainsAny(part, " \n'\"`$;|&") {
				t.Fatalf("%q gave the argument %q", text, part)
			}
		}
	})
}

// standIns puts kubectl and wsl.exe on the PATH. Each logs its command line,
// answers a question from the file of that name, and otherwise runs the far side.
func standIns(t *testing.T) (p *sides, answer func(question, text string), ran func() []string) {
	p, bin := newSides(t), t.TempDir()
	for _, name := range []string{"kubectl", "wsl.exe"} {
		put(t, bin+"/"+name, `#!/bin/sh
echo "${0##*/} $*" >>"`+bin+`/log"
case $1 in exec | -d) HOME="`+p.home+`" exec sh ;; esac
exec cat "`+bin+`/answer$1"`)
	}
	t.Setenv("PATH", bin+":"+p.path)
	return p, func(question, text string) { put(t, bin+"/answer"+question, text) }, func() []string {
		log, _ := os.ReadFile(bin + "/log")
		_ = os.Remove(bin + "/log")
		return strings.Split(strings.TrimSpace(string(log)), "\n")
	}
}

func (p *sides) attach(text string, mode Mode) error {
	p.t.Helper()
	target, err := Parse(text)
	if err == nil {
		_, err = p.openTarget(target, mode)
	}
	return err
}

func TestCommandLines(t *testing.T) {
	p, answer, ran := standIns(t)
	answer("config", "staging\n")
	answer("--list", "U\x00b\x00u\x00n\x00t\x00u\x00\r\x00\n\x00")
	for text, want := range map[string][]string{
		"k8s://dev/pod/app": {"kubectl config current-context", "kubectl exec -i -n dev --context staging -c app pod -- sh"},
		"wsl://me@ubuntu":   {"wsl.exe --list --running --quiet", "wsl.exe -d ubuntu -u me --exec sh"},
	} {
		if err, got := p.attach(text, Background), ran(); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s ran %q: %v", text, got, err)
		}
	}
}

func TestWhatIsStoppedStaysStopped(t *testing.T) {
	p, answer, ran := standIns(t)
	answer("--list", "Debian\r\n")
	wantFault(t, p.attach("wsl://Ubuntu", Background), fault.AttachFailed, true, "not running")
	if got := strings.Join(ran(), "\n"); strings.Contains(got, "exec") {
		t.Fatal(got)
	}
}

func TestOnlyHarmlessVariablesLast(t *testing.T) {
	target := Target{Env: []string{"PATH=/bin", "GITHUB_TOKEN=secret", "DOCKER_HOST=unix:///d.sock", "AWS_SECRET_ACCESS_KEY=secret"}}
	if got := target.Lasting().Env; !slices.Equal(got, []string{"PATH=/bin", "DOCKER_HOST=unix:///d.sock"}) || len(target.Env) != 4 {
		t.Fatal(got)
	}
}
