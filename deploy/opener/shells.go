package opener

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"tabwire/auth/fault"
	"tabwire/auth/home"
)

// mark ends the line in a start-up file. markMade ends it in a file that was not there, and so goes with the line.
const (
	mark     = " # tabwire opener"
	markMade = " # tabwire opener, which made this file"
)

// startupFiles are read by login and interactive shells. A missing one is made if its shell is installed.
// Making one of bash's login files would hide .profile from it.
var startupFiles = []struct{ name, shell string }{
	{".profile", "sh"}, {".bash_profile", ""}, {".bash_login", ""}, {".bashrc", "bash"}, {".zshenv", "zsh"},
}

// line names the folder by $HOME where it can, since start-up files travel between machines.
func (r Request) line() string {
	path := quote(r.path(envFile))
	if inside, err := filepath.Rel(r.UserDir, r.path(envFile)); err == nil && filepath.IsLocal(inside) {
		path = `"$HOME"/` + quote(inside)
	}
	return "[ ! -r " + path + " ] || . " + path
}

// addToShells goes on past a file that it cannot write, and returns the first such failure.
func (r Request) addToShells() (items []Item, failure error) {
	for _, file := range startupFiles {
		item := Item{Part: "shell", Path: filepath.Join(r.UserDir, file.name), State: Added}
		content, err := os.ReadFile(item.Path)
		rest, oldMark := withoutLine(string(content))
		newMark := mark
		switch {
		case errors.Is(err, fs.ErrNotExist):
			if _, err := exec.LookPath(file.shell); err != nil {
				continue
			}
			newMark = markMade
		case err != nil:
			return items, fault.File("read", item.Path, err)
		case oldMark != "":
			item.State, newMark = Updated, oldMark
		}
		if strings.Contains(string(content), r.line()+mark) {
			item.State = Current
		} else if !r.DryRun {
			if rest != "" && !strings.HasSuffix(rest, "\n") {
				rest += "\n"
			}
			if err := rewrite(item.Path, rest+r.line()+newMark+"\n"); err != nil {
				failure = cmp.Or[error](failure, fault.From(err).WithHint("Have that shell run this line some other way: %s", r.line()))
				continue
			}
		}
		items = append(items, item)
	}
	return items, failure
}

func (r Request) removeFromShells() (items []Item, err error) {
	for _, file := range startupFiles {
		path := filepath.Join(r.UserDir, file.name)
		content, _ := os.ReadFile(path) // One that cannot be read was never written.
		rest, found := withoutLine(string(content))
		switch {
		case found == "":
			continue
		case r.DryRun:
		case found == markMade && rest == "":
			if err := os.Remove(path); err != nil {
				return items, fault.File("remove", path, err)
			}
		default:
			if err := rewrite(path, rest); err != nil {
				return items, err
			}
		}
		items = append(items, Item{Part: "shell", Path: path, State: Removed})
	}
	return items, nil
}

// withoutLine also returns the mark that the line had, or "" if there was none.
func withoutLine(content string) (rest, found string) {
	lines := slices.DeleteFunc(slices.Collect(strings.Lines(content)), func(line string) bool {
		for _, each := range []string{mark, markMade} {
			if strings.HasSuffix(strings.TrimRight(line, "\r\n"), each) {
				found = each
				return true
			}
		}
		return false
	})
	return strings.Join(lines, ""), found
}

// rewrite keeps a link into the person's dotfiles, and the file's mode.
func rewrite(path, content string) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	mode := fs.FileMode(0o644)
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
	}
	return home.WriteAtomic(path, []byte(content), mode)
}
