package deploy

import (
	"os"
	"path"
	"path/filepath"
	"slices"

	"tabwire/auth/fault"
	"tabwire/auth/home"
)

// ownEntries are what tabwire keeps in its home.
var ownEntries = []string{
	"attachments.json", "audit.jsonl*", "broker.*", "brokers.*", "browsers.json", "extension", "files", "forwards.json",
	"host.key", "installed.*", "link.*", "local.token", "offered-ports.json", "owners.*", "pairing.secret", "places", "places.*", "policy.txt",
	"running.json", "service.xml", "spool",
}

// ProgramDirs lists where `tabwire attach` may have put the program: in the home, or in a spare folder if it cannot run there.
// A home that TABWIRE_HOME names is one of many, so the spare folders are not its own.
func ProgramDirs(h home.Home) []string {
	dirs := []string{h.Path("bin")}
	own, _ := os.Executable() // Without it, none is known to be this home's.
	for _, spare := range home.Spares() {
		if dir := filepath.Join(spare, "bin"); os.Getenv(home.EnvVar) == "" || filepath.Dir(own) == dir {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// Links lists the symlinks by which `tabwire attach` made the home's binary callable.
func Links(h home.Home) (links []string) {
	userDir, _ := os.UserHomeDir() // Without one, only the system's folder can hold a link.
	for _, dir := range []string{filepath.Join(userDir, ".local", "bin"), filepath.Join(userDir, "bin"), "/usr/local/bin"} {
		link := filepath.Join(dir, "tabwire")
		if target, _ := os.Readlink(link); filepath.Base(target) == "tabwire" && slices.Contains(ProgramDirs(h), filepath.Dir(target)) {
			links = append(links, link)
		}
	}
	return links
}

// RemoveHome deletes the state folder, and returns what it left. TABWIRE_HOME may name a folder
// that holds other things too, so unless the folder is named for tabwire, only known names go.
func RemoveHome(h home.Home) (left []string, err error) {
	for _, dir := range ProgramDirs(h) {
		removePrograms(dir)
	}
	entries, _ := os.ReadDir(h.Path())
	for _, entry := range entries {
		isOwn := filepath.Base(h.Path()) == ".tabwire" || slices.ContainsFunc(ownEntries, func(pattern string) bool {
			matches, _ := path.Match(pattern, entry.Name())
			return matches
		})
		if !isOwn {
			left = append(left, h.Path(entry.Name()))
		} else if err := os.RemoveAll(h.Path(entry.Name())); err != nil {
			return nil, fault.New(fault.FileError, "cannot remove tabwire's state: %w", err)
		}
	}
	_ = os.Remove(h.Path()) // It stays if anything was left, or if it is a mount point.
	return left, nil
}

// removePrograms takes out what `tabwire attach` installed. A binary for one of several platforms is named as by uname.
func removePrograms(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if matches, _ := path.Match("tabwire-[A-Z]*", entry.Name()); matches || entry.Name() == "tabwire" || entry.Name() == ".platform" {
			_ = os.Remove(filepath.Join(dir, entry.Name())) // What stays in the home is reported.
		}
	}
	_ = os.Remove(dir)
}
