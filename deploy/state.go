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

// Links lists the symlinks by which `tabwire attach` made the home's binary callable.
func Links(h home.Home) (links []string) {
	userDir, _ := os.UserHomeDir() // Without one, only the system's folder can hold a link.
	for _, dir := range []string{filepath.Join(userDir, ".local", "bin"), filepath.Join(userDir, "bin"), "/usr/local/bin"} {
		link := filepath.Join(dir, "tabwire")
		if target, _ := os.Readlink(link); target == h.Path("bin", "tabwire") {
			links = append(links, link)
		}
	}
	return links
}

// RemoveHome deletes the state folder, and returns what it left. TABWIRE_HOME may name a folder
// that holds other things too, so unless the folder is named for tabwire, only known names go.
func RemoveHome(h home.Home) (left []string, err error) {
	_ = os.Remove(h.Path("bin", "tabwire"))
	_ = os.Remove(h.Path("bin"))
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
