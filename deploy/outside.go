// Package deploy fits tabwire into the machine that it is set up on.
package deploy

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"tabwire/auth/fault"
	"tabwire/auth/wsl"
	"tabwire/extension"
)

const (
	// chromeOSFiles is where Crostini mounts the folders that the person shared with Linux.
	chromeOSFiles = "/mnt/chromeos/MyFiles"
	folderName    = "tabwire-extension"
)

// Outside is the system around this Linux, in which Chrome runs.
type Outside struct {
	// System is empty where Chrome runs beside the broker.
	System System
	// root is "" but in tests.
	root string
}

// System names an outside.
type System string

// The systems that host a Linux.
const (
	Windows  System = "windows"
	ChromeOS System = "chromeos"
)

// FindOutside recognizes WSL and Crostini.
func FindOutside() Outside { return findOutside("") }

func findOutside(root string) Outside {
	exists := func(path string) bool { _, err := os.Stat(root + path); return err == nil }
	switch {
	case wsl.Windows{Root: root}.Hosts():
		return Outside{System: Windows, root: root}
	case exists("/dev/.cros_milestone"):
		return Outside{System: ChromeOS, root: root}
	}
	return Outside{root: root}
}

// ExtensionDir is a folder that the outside's Chrome can load at every start, even while Linux is down.
// It is empty where the home's own folder will do.
func (o Outside) ExtensionDir(ctx context.Context) (string, error) {
	switch o.System {
	case Windows:
		return o.windowsDir(ctx)
	case ChromeOS:
		return o.chromeOSDir()
	}
	return "", nil
}

func (o Outside) windowsDir(ctx context.Context) (string, error) {
	profile, err := wsl.Windows{Root: o.root}.Folder(ctx, "LOCALAPPDATA")
	if err != nil {
		return "", fault.New(fault.FileError, "cannot find your Windows profile from WSL: %w", err).
			WithHint("Name a folder on a Windows drive: tabwire setup --extension-dir /mnt/c/Users/YOU/AppData/Local/%s", folderName)
	}
	return filepath.Join(profile, folderName), nil
}

func (o Outside) chromeOSDir() (string, error) {
	// Only what was shared can be written. Its parents are mere mount points.
	shared := o.root + chromeOSFiles
	candidates, _ := filepath.Glob(shared + "/*") // The pattern is well formed.
	for _, parent := range append([]string{shared}, candidates...) {
		dir := filepath.Join(parent, folderName)
		if err := os.Mkdir(dir, 0o700); err == nil || errors.Is(err, fs.ErrExist) {
			return dir, nil
		}
	}
	return "", fault.New(fault.FileError, "Chrome forgets an extension in Linux files at each reboot, and no ChromeOS folder is shared with Linux").
		WithHint("In the Files app, make a folder in My files, right-click it, choose Share with Linux, and run `tabwire setup` again.")
}

// ShownPath is a folder as the outside's file picker names it.
func (o Outside) ShownPath(ctx context.Context, dir string) string {
	if rest, ok := strings.CutPrefix(dir, o.root+chromeOSFiles); ok && o.System == ChromeOS {
		return "My files" + rest
	}
	if o.System == Windows {
		if path, err := (wsl.Windows{Root: o.root}).PathOf(ctx, dir); err == nil {
			return path
		}
	}
	return dir
}

// OwnFolder is where the extension goes when the person names a folder: that folder, or a new one inside it if it holds other things.
func OwnFolder(named string) (string, error) {
	dir, err := filepath.Abs(named)
	if err != nil {
		return "", err
	}
	entries, _ := os.ReadDir(dir) // One that cannot be read fails when it is written.
	if len(entries) == 0 || extension.IsWrittenTo(dir) {
		return dir, nil
	}
	return filepath.Join(dir, folderName), nil
}
