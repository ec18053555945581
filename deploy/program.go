package deploy

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"tabwire/auth/fault"
)

// launcherVariable names the script that started this program, as the devcontainer feature's does.
const launcherVariable = "TABWIRE_LAUNCHER"

// Program is the path by which other programs should run this one, and whether the bare name finds it too.
// A symlink on the PATH is preferred to its target, since package managers move the target at each upgrade.
func Program() (path string, onPath bool, err error) {
	if path, err = os.Executable(); err != nil {
		return "", false, fault.New(fault.FileError, "cannot find this program's own file: %w", err)
	}
	// In a home that machines of several kinds share, a script beside the binaries picks one.
	if launcher := os.Getenv(launcherVariable); strings.HasPrefix(path, launcher+"-") && filepath.IsAbs(launcher) {
		path = launcher
	}
	found, err := exec.LookPath("tabwire")
	if err == nil && filepath.IsAbs(found) && (sameFile(found, path) || sameFile(found, os.Getenv(launcherVariable))) {
		return found, true, nil
	}
	return path, false, nil
}

func sameFile(a, b string) bool {
	first, err := os.Stat(a)
	second, otherErr := os.Stat(b)
	return err == nil && otherErr == nil && os.SameFile(first, second)
}
