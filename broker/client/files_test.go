package client

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"tabwire/auth/fault"
	"tabwire/auth/home"
	"tabwire/broker/api"
)

func write(t *testing.T, path, content string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestSafeName(t *testing.T) {
	for given, want := range map[string]string{
		"report 2.pdf": "report 2.pdf", "../x": "x", `..\..\x.exe`: "x.exe", "/etc/passwd": "passwd", "..": "file", "": "file",
		".bashrc": "bashrc", "-rf": "rf", "a\x00\n\x1b.txt": "a___.txt", "CON.txt": "_CON.txt", "lpt1": "_lpt1", "a:b.": "a_b",
		"$(id).sh": "_(id).sh", "gpj.\u202eexe": "gpj._exe", "résumé.pdf": "résumé.pdf",
		strings.Repeat("é", 300) + ".pdf": strings.Repeat("é", 98) + ".pdf",
	} {
		if got := SafeName(given); got != want {
			t.Errorf("%q became %q, want %q", given, got, want)
		}
	}
}

func FuzzSafeName(f *testing.F) {
	f.Add("../a.txt")
	f.Fuzz(func(t *testing.T, given string) {
		name := SafeName(given)
		if !filepath.IsLocal(name) || filepath.Base(name) != name || name[0] == '.' || len(name) > maxNameBytes+1 || !utf8.ValidString(name) {
			t.Fatalf("%q became %q", given, name)
		}
	})
}

func TestConfinement(t *testing.T) {
	top := t.TempDir()
	root, h := filepath.Join(top, "project"), home.At(filepath.Join(top, "project", "state"))
	outside := write(t, filepath.Join(top, "project-other", "a.txt"), "x")
	for _, name := range []string{"ok.txt", ".env.example", "id_rsa.pub", ".env", ".ssh/config", "deep/.aws/credentials", "state/local.token", "state/files/got.pdf"} {
		write(t, filepath.Join(root, name), "x")
	}
	write(t, filepath.Join(root, "photo.png"), "-----BEGIN OPENSSH PRIVATE KEY-----\n")
	for link, target := range map[string]string{"out": outside, "outdir": filepath.Dir(outside), "dangling": "../new.txt", "innocent.txt": ".env", "in": "ok.txt"} {
		_ = os.Symlink(target, filepath.Join(root, link))
	}
	c, err := New(Options{Home: h, Dir: root, ReadRoots: []string{root}, WriteRoots: []string{root}, RefuseSecrets: true})
	if err != nil {
		t.Fatal(err)
	}
	for code, paths := range map[fault.Code][]string{
		"":                  {"ok.txt", "in", ".env.example", "id_rsa.pub", "state/files/got.pdf"},
		fault.PathForbidden: {outside, "../project-other/a.txt", "out", "outdir/a.txt", ".env", "innocent.txt", ".ssh/config", "deep/.aws/credentials", "photo.png", "state/local.token"},
		fault.FileError:     {"missing.txt", "deep"},
	} {
		for _, path := range paths {
			file, err := c.openUpload(path)
			if (code == "" && err != nil) || (code != "" && !fault.Is(err, code)) {
				t.Errorf("reading %s gave %v, want %q", path, err, code)
			}
			_ = file.Close()
		}
	}
	for path, allowed := range map[string]bool{"new/shot.png": true, "dangling": false, "outdir/new/x": false, ".ssh/authorized_keys": false, "state/brokers.json": false} {
		if _, err := c.permit(filepath.Join(root, path), writing); (err == nil) != allowed {
			t.Errorf("writing %s gave %v", path, err)
		}
	}
}

func TestCredentialsAreKnownOnEverySystem(t *testing.T) {
	const mac, windows = "/Users/ann/Library/Application Support/", `C:\Users\Ann\AppData\`
	named := t.TempDir()
	write(t, filepath.Join(named, "manifest.json"), "{}")
	for _, path := range []string{
		mac + "Google/Chrome/Default/Cookies", mac + "Microsoft Edge/Default/Login Data", mac + "BraveSoftware/Brave-Browser/Local State",
		mac + "Firefox/Profiles/a/logins.json", mac + "Arc/User Data/Default/Cookies", "/Users/ann/.config/gh/hosts.yml",
		windows + `Local\Google\Chrome\User Data\Local State`, windows + `Local\Microsoft\Edge\User Data\Default\Network\Cookies`,
		windows + `Roaming\GitHub CLI\hosts.yml`, windows + `Roaming\gcloud\credentials.db`, windows + `Roaming\Mozilla\Firefox\Profiles\a\key4.db`,
		`C:\app\.env.`, `C:\app\.env::$DATA`, `C:\Users\Ann\.ssh \config`,
		"/mnt/c/Users/Ann/AppData/Local/tabwire-extension/pairing.json", filepath.Join(named, "pairing.json"),
		"/home/ann/.config/microsoft-edge/Default/Cookies", "/home/ann/.config/google-chrome/Default/Cookies", "/home/ann/snap/chromium/common/x",
		"/home/ann/.var/app/com.google.Chrome/config/google-chrome/Local State", "/home/ann/.codex/auth.json", "/home/ann/.gemini/oauth_creds.json",
	} {
		if !looksSecret(path) {
			t.Errorf("%s would be sent", path)
		}
	}
	for _, path := range []string{
		windows + `Local\Temp\shot.png`, mac + "MyApp/export.csv", "/src/chromium/a.png", "/app/config/firefox/a.json", "/app/pairing.json", "/app/.codex/config.toml", "/app/.env.example",
	} {
		if looksSecret(path) {
			t.Errorf("%s is refused", path)
		}
	}
}

func TestPathsReplaceIDsAsText(t *testing.T) {
	const path = `C:\a "b".png`
	outcome := api.Outcome{Result: json.RawMessage(`{"file":"ID"}`), Text: "saved ID", Notes: []string{"ID"}, Error: fault.New(fault.AssertionFailed, "see ID")}
	replaceID(&outcome, "ID", path)
	var result struct{ File string }
	if err := json.Unmarshal(outcome.Result, &result); err != nil || result.File != path || outcome.Text != "saved "+path || outcome.Notes[0] != path || outcome.Error.Message != "see "+path {
		t.Fatalf("%+v, %v", outcome, err)
	}
}

func TestPruningSparesWhatIsRecent(t *testing.T) {
	dir, now := t.TempDir(), time.Now()
	for name, age := range map[string]time.Duration{"huge-and-new": 0, "new": time.Minute, "over-the-size": 2 * recentFileAge, "old": 2 * keptFileAge} {
		path := write(t, filepath.Join(dir, name), "x")
		if name == "huge-and-new" {
			_ = os.Truncate(path, keptFileBytes+1)
		}
		_ = os.Chtimes(path, now, now.Add(-age))
	}
	prune(dir, now)
	if left, _ := filepath.Glob(dir + "/*"); len(left) != 2 || !strings.HasSuffix(left[0], "new") || !strings.HasSuffix(left[1], "new") {
		t.Fatal(left)
	}
}

func TestRunLeavesDefaultsToTheBroker(t *testing.T) {
	if got, _ := encodeParams(api.Invite.Operation, api.InviteParams{}); string(got) != `{"owner":""}` {
		t.Fatalf("%s", got)
	}
}
