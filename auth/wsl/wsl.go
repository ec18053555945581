// Package wsl asks Windows about itself from inside WSL.
package wsl

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
)

const (
	// callTimeout bounds a call into Windows, whose first can be slow.
	callTimeout  = 15 * time.Second
	systemFolder = "/mnt/c/Windows/System32"
)

// Windows is the system around this Linux.
type Windows struct {
	// Root is "" but in tests.
	Root string
}

// Hosts reports whether this Linux runs in WSL. The kernel's name would also match a Docker Desktop container, which has no way to Windows.
func (w Windows) Hosts() bool {
	_, err := os.Stat(w.Root + "/run/WSL")
	return err == nil || os.Getenv("WSL_DISTRO_NAME") != ""
}

// Folder is the Linux path of the folder that a variable of Windows names, such as LOCALAPPDATA.
func (w Windows) Folder(ctx context.Context, variable string) (string, error) {
	// /u asks for UTF-16, since a profile's name need not fit the console's code page.
	said, err := w.run(ctx, "cmd.exe", "/d", "/u", "/c", "echo", "%"+variable+"%")
	if err == nil {
		said, err = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewDecoder().String(said)
	}
	if err == nil {
		said, err = w.run(ctx, "wslpath", "-u", strings.TrimSpace(said))
	}
	if said = strings.TrimSpace(said); err == nil {
		_, err = os.Stat(said)
	}
	return said, err
}

// PathOf is a Linux path as Windows names it.
func (w Windows) PathOf(ctx context.Context, path string) (string, error) {
	said, err := w.run(ctx, "wslpath", "-w", path)
	return strings.TrimSpace(said), err
}

// KeepsDistros reports whether .wslconfig lets a distro run on with no terminal open. No service of the distro's own does that.
func (w Windows) KeepsDistros(ctx context.Context) bool {
	profile, err := w.Folder(ctx, "USERPROFILE")
	if err != nil {
		return false
	}
	config, _ := os.ReadFile(filepath.Join(profile, ".wslconfig")) // Most people have none.
	return regexp.MustCompile(`(?i)\[general\][^\[]*\n[ \t]*instanceIdleTimeout[ \t]*=[ \t]*-1\b`).Match(config)
}

func (w Windows) run(ctx context.Context, program string, args ...string) (string, error) {
	path, err := exec.LookPath(program)
	if err != nil {
		path = filepath.Join(w.Root+systemFolder, program) // Many people take Windows off their PATH, and a service never has it.
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	said, err := exec.CommandContext(ctx, path, args...).Output()
	return string(said), err
}
