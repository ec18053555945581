// Package opener has this machine's command-line tools open URLs through `tabwire open`.
//
// It writes only into a folder of its own, and one line into the shells' start-up files. Each shell then decides for
// itself, so an opener that is installed later, or that only some of the places which share a home have, still comes first.
package opener

import (
	"bytes"
	_ "embed"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"tabwire/auth/fault"
	"tabwire/auth/home"
)

const (
	// Folder is the name of its folder.
	Folder = "opener"

	browserProgram = "tabwire-open"
	xdgProgram     = "xdg-open"
	envFile        = "env.sh"
)

var (
	//go:embed open.sh
	openScript string
	//go:embed env.sh
	envScript string
)

// State is how a part stands, or what was done to it.
type State string

// The states.
const (
	Missing  State = "missing"
	Outdated State = "outdated"
	Added    State = "added"
	Updated  State = "updated"
	Current  State = "current"
	Removed  State = "removed"
	// Left is an opener of the machine's own, which goes before tabwire's.
	Left State = "left"
)

// Item is one part: "BROWSER", "xdg-open" or "shell".
type Item struct {
	Part  string `json:"part"`
	Path  string `json:"path"`
	State State  `json:"state"`
}

// Request says where the opener goes.
type Request struct {
	// Dir is a folder in which programs may run. Folder goes inside it.
	Dir string
	// Program is the tabwire to run, and Home the value of TABWIRE_HOME if it needs one.
	Program, Home string
	UserDir       string
	DryRun        bool
}

func (r Request) path(name string) string { return filepath.Join(r.Dir, Folder, name) }

// Install sets the opener up, or brings it up to date.
func (r Request) Install() ([]Item, error) {
	if runtime.GOOS == "windows" {
		return nil, fault.New(fault.Unsupported, "programs on Windows use neither $BROWSER nor xdg-open").WithHint("Run `tabwire open URL` by hand.")
	}
	command := quote(r.Program)
	if r.Home != "" {
		command = "env " + quote(home.EnvVar+"="+r.Home) + " " + command
	}
	script := strings.Replace(openScript, "TABWIRE", command, 1)
	browser, err := r.write("BROWSER", browserProgram, script)
	if err != nil {
		return nil, err
	}
	if _, err := exec.LookPath(browser.Path); err != nil && !r.DryRun {
		return nil, fault.New(fault.FileError, "%s does not let programs run (noexec)", r.Dir).
			WithHint("Set %s to a folder that does.", home.EnvVar)
	}
	xdg, err := r.write(xdgProgram, xdgProgram, script)
	if err != nil {
		return nil, err
	}
	if _, err := r.write("", envFile, strings.Replace(envScript, "FOLDER", quote(r.path("")), 1)); err != nil {
		return nil, err
	}
	// This mirrors env.sh, as far as this process's environment is the shells'.
	if found, err := exec.LookPath(xdgProgram); err == nil && found != xdg.Path {
		xdg.Path, xdg.State = found, Left
		if os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") != "" {
			browser.Path, browser.State = found, Left
		}
	}
	if set := os.Getenv("BROWSER"); set != "" && set != r.path(browserProgram) {
		browser.Path, browser.State = set, Left
	}
	shells, err := r.addToShells()
	return append([]Item{browser, xdg}, shells...), err
}

func (r Request) write(part, name, content string) (Item, error) {
	item, data := Item{Part: part, Path: r.path(name), State: Added}, []byte(strings.ReplaceAll(content, "\r", ""))
	if have, err := os.ReadFile(item.Path); err == nil {
		if item.State = Updated; bytes.Equal(have, data) {
			item.State = Current
		}
	}
	if r.DryRun || item.State == Current {
		return item, nil
	}
	if err := os.MkdirAll(r.path(""), 0o700); err != nil {
		return item, fault.File("create", r.path(""), err)
	}
	return item, home.WriteAtomic(item.Path, data, 0o700)
}

// Remove takes out what Install put in.
func (r Request) Remove() ([]Item, error) {
	items, err := r.removeFromShells()
	for _, file := range [][2]string{{"BROWSER", browserProgram}, {xdgProgram, xdgProgram}, {"", envFile}} {
		part, path := file[0], r.path(file[1])
		if _, missing := os.Stat(path); missing != nil || err != nil {
			continue
		}
		if !r.DryRun {
			if err := os.Remove(path); err != nil {
				return items, fault.File("remove", path, err)
			}
		}
		if part != "" {
			items = append(items, Item{Part: part, Path: path, State: Removed})
		}
	}
	if !r.DryRun {
		_ = os.Remove(r.path("")) // It stays if the person put something there.
	}
	return items, err
}

func quote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }
