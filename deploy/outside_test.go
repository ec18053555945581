package deploy

import (
	"os"
	"path/filepath"
	"testing"

	"tabwire/auth/fault"
	"tabwire/extension"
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

func TestInWSLTheExtensionGoesToTheWindowsProfile(t *testing.T) {
	root := t.TempDir()
	t.Setenv("WSL_DISTRO_NAME", "Ubuntu")
	t.Setenv("PATH", root+"/bin")
	outside := findOutside(root)
	if _, err := outside.ExtensionDir(t.Context()); !fault.Is(err, fault.FileError) {
		t.Fatal("with no way to Windows:", err)
	}
	// Stand-ins: cmd.exe prints C:\é in UTF-16, and is not on the PATH.
	put(t, root+"/mnt/c/Windows/System32/cmd.exe", "#!/bin/sh\nprintf 'C\\0:\\0\\\\\\0\\351\\0\\r\\0\\n\\0'")
	put(t, root+"/bin/wslpath", "#!/bin/sh\ncase \"$*\" in '-u C:\\é') echo "+root+"/mnt/c;; -w*) printf %s 'C:\\é\\shown';; *) exit 1;; esac")
	dir, err := outside.ExtensionDir(t.Context())
	if shown := outside.ShownPath(t.Context(), dir); dir != root+"/mnt/c/"+folderName || shown != `C:\é\shown` || err != nil {
		t.Fatal(dir, shown, err)
	}
}

func TestInCrostiniItGoesToASharedFolder(t *testing.T) {
	root := t.TempDir()
	t.Setenv("WSL_DISTRO_NAME", "")
	if dir, err := findOutside(root).ExtensionDir(t.Context()); dir != "" || err != nil {
		t.Fatal("on plain Linux:", dir, err)
	}
	put(t, root+"/dev/.cros_milestone", "130")
	outside := findOutside(root)
	if _, err := outside.ExtensionDir(t.Context()); !fault.Is(err, fault.FileError) {
		t.Fatal("with nothing shared:", err)
	}
	put(t, root+chromeOSFiles+"/a.txt", "")
	if dir, err := outside.ExtensionDir(t.Context()); outside.ShownPath(t.Context(), dir) != "My files/"+folderName || err != nil {
		t.Fatal(dir, err)
	}
}

func TestANamedFolderIsNeverLittered(t *testing.T) {
	ours, theirs := t.TempDir(), t.TempDir()
	put(t, theirs+"/manifest.json", "another extension's")
	if err := extension.Write(ours, extension.Pairing{}); err != nil {
		t.Fatal(err)
	}
	for named, want := range map[string]string{ours: ours, ours + "/new": ours + "/new", theirs: filepath.Join(theirs, folderName)} {
		if got, _ := OwnFolder(named); got != want {
			t.Errorf("%s gave %s", named, got)
		}
	}
}
