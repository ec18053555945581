package carrier

import (
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"unicode"

	"tabwire/auth/place"
)

// Labels that the Dev Container tools put on a container.
const (
	folderLabel   = "devcontainer.local_folder"
	configLabel   = "devcontainer.config_file"
	metadataLabel = "devcontainer.metadata"
)

// maxLabelledPath is Linux's limit on a path.
const maxLabelledPath = 4096

// ErrNoDevcontainer matches the failure to find a folder's container, which a start mends.
var ErrNoDevcontainer = errors.New("no running devcontainer")

// Devcontainers lists those that run in the target's engine, newest first.
func Devcontainers(ctx context.Context, engine Target) ([]Container, error) {
	listed, err := engine.ask(ctx, "ps", "-q", "--filter", "label="+folderLabel)
	ids := strings.Fields(string(listed))
	if err != nil || len(ids) == 0 {
		return nil, err
	}
	all, err := engine.inspect(ctx, ids...)
	return slices.DeleteFunc(all, func(c Container) bool { return c.Project == "" }), err
}

func (t Target) findDevcontainer(ctx context.Context, mode Mode) (Container, error) {
	all, err := Devcontainers(ctx, t)
	if err != nil {
		return Container{}, err
	}
	return t.chooseDevcontainer(all, mode)
}

// chooseDevcontainer returns the newest container of the folder, or else of the nearest folder above it.
func (t Target) chooseDevcontainer(all []Container, mode Mode) (Container, error) {
	// While a project is rebuilt, its token must not go to the container of a project around it.
	folders := []string{t.Project}
	if t.Project == "" {
		folders = foldersUpTo(t.Name, func(folder string) bool { return mode == Background && hasConfiguration(folder) })
	}
	for _, folder := range folders {
		for _, c := range all {
			if c.belongsTo(folder) && (t.Project == "" || t.Variant == c.Variant) {
				return c, nil
			}
		}
	}
	return Container{}, passing("%w belongs to %s", ErrNoDevcontainer, t.Name).
		WithHint("Open the folder in its container first, or name the container: tabwire attach docker://NAME")
}

// foldersUpTo lists a folder and those above it, as far as the first that isLast accepts.
func foldersUpTo(folder string, isLast func(string) bool) []string {
	folders := []string{folder}
	for !isLast(folder) && folder != filepath.Dir(folder) {
		folder = filepath.Dir(folder)
		folders = append(folders, folder)
	}
	return folders
}

func hasConfiguration(folder string) bool {
	return slices.ContainsFunc([]string{".devcontainer", ".devcontainer.json"}, func(name string) bool {
		_, err := os.Stat(filepath.Join(folder, name))
		return err == nil
	})
}

// projectOf reads a devcontainer's labels. An image may set them to anything, and they are shown to the person.
func projectOf(labels map[string]string) (folder, variant string) {
	isOdd := func(label string) bool {
		return len(label) > maxLabelledPath || strings.ContainsFunc(label, unicode.IsControl)
	}
	if folder = labels[folderLabel]; folder == "" || isOdd(folder) || isOdd(labels[configLabel]) {
		return "", ""
	}
	if dir := path.Dir(strings.ReplaceAll(labels[configLabel], `\`, "/")); path.Base(path.Dir(dir)) == ".devcontainer" {
		variant = path.Base(dir)
	}
	if runtime.GOOS != "windows" {
		folder = seenFromWSL(folder, windowsDrives)
	}
	return folder, variant
}

// belongsTo evens out the ways in which tools write one folder: through links, or on Windows in another letter case.
func (c Container) belongsTo(folder string) bool {
	if c.Project == "" {
		return false
	}
	ours, theirs := resolved(c.Project), resolved(folder)
	return ours == theirs || ((runtime.GOOS == "windows" || isOnDrive(c.inspected.Config.Labels[folderLabel])) && strings.EqualFold(ours, theirs))
}

func resolved(folder string) string {
	// On Windows, looking at a share that a label names would log in to its server.
	if runtime.GOOS != "windows" {
		if target, err := filepath.EvalSymlinks(folder); err == nil {
			return target
		}
	}
	return filepath.Clean(folder)
}

func isOnDrive(label string) bool {
	return len(label) >= len(`c:\`) && unicode.IsLetter(rune(label[0])) && label[1] == ':' && (label[2] == '\\' || label[2] == '/')
}

var windowsDrives = sync.OnceValue(place.Mounts)

// seenFromWSL turns a path that an editor on Windows wrote, \\wsl.localhost\DISTRO\… or c:\…, into this system's.
func seenFromWSL(label string, mounts func() []place.Mount) string {
	if parts := strings.SplitN(label, `\`, 5); len(parts) == 5 && strings.HasPrefix(strings.ToLower(label), `\\wsl`) {
		return path.Clean("/" + strings.ReplaceAll(parts[4], `\`, "/"))
	}
	if !isOnDrive(label) {
		return label
	}
	// wsl.conf may move the drives, whose mounts name them as the source or in an option.
	drive := strings.ToLower(label[:2])
	root := "/mnt/" + drive[:1]
	for _, m := range mounts() {
		names := func(field string) bool {
			return strings.TrimSuffix(strings.TrimPrefix(strings.ToLower(field), "path="), `\`) == drive
		}
		if m.Root == "/" && (names(m.Source) || slices.ContainsFunc(strings.Split(m.Options, ";"), names)) {
			root = m.Point
			break
		}
	}
	return path.Join(root, strings.ReplaceAll(label[2:], `\`, "/"))
}
