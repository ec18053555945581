package client

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"sync"

	"tabwire/auth/fault"
)

const (
	programName = "tabwire"
	mainPackage = "tabwire/cmd/tabwire"
)

// isTabwire reports whether this program is tabwire itself, under whatever name, and not one that imports it.
var isTabwire = sync.OnceValue(func() bool {
	build, ok := debug.ReadBuildInfo()
	return ok && build.Path == mainPackage
})

// startsItself reports whether a daemon that this client starts would be of this very release.
func (c *Client) startsItself() bool { return c.options.Executable == "" && isTabwire() }

// executable finds the tabwire that runs daemons, and that is installed on a far side.
func (c *Client) executable() (string, error) {
	if c.startsItself() {
		return os.Executable()
	}
	installed := c.options.Home.Path("bin", programName)
	candidates, problem := []string{installed, programName}, "there is no tabwire at "+installed+" or on the PATH"
	if named := c.options.Executable; named != "" {
		candidates, problem = []string{named}, "Options.Executable is "+named+", which is no program"
	}
	for _, candidate := range candidates {
		if path, err := exec.LookPath(candidate); err == nil {
			// A daemon starts in the home, where a relative path would mean another file.
			return filepath.Abs(path)
		}
	}
	missing := fault.New(fault.NotConnected, "%s", problem).WithHint("Install tabwire, or give its path as Options.Executable.")
	missing.Retry = false
	return "", missing
}
