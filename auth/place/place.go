// Package place tells apart the containers and hosts that share one home folder.
//
// It goes by what is mounted. An agent's sandbox has namespaces, an environment and a /tmp
// of its own, but it still shows which file systems its home and its programs lie on.
package place

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Keeper is the key of the machine or container whose own disk holds the home. No rename or reboot changes it.
const Keeper = "keeper"

// Place is where this process runs.
type Place struct {
	Key string
	// Lineage stays when the key changes: for a host with a new name, and for a container made again with the same mounts.
	Lineage   string
	Container bool
}

// Mount is a line of the mount table.
type Mount struct {
	// Root is the folder of the file system that shows at Point.
	Root, Point string
	// Device is equal for mounts of one file system.
	Device                string
	Type, Source, Options string
}

var (
	networkFileSystems = []string{
		"nfs", "nfs4", "cifs", "smb3", "9p", "virtiofs", "ceph", "lustre", "gpfs", "beegfs", "afs", "gfs2", "ocfs2",
		"fuse.sshfs", "fuse.glusterfs", "fuse.ceph-fuse",
	}
	// engineFiles are mounted from a folder that the engine names after the container or the pod.
	engineFiles = []string{"/run/.containerenv", "/etc/hostname", "/etc/hosts"}
	generatedID = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`[0-9a-f]{64}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
	})
	mountsOnce = sync.OnceValue(Mounts)
)

// Of says which of the places that use a home folder this one is.
func Of(home string) Place {
	if resolved, err := filepath.EvalSymlinks(home); err == nil {
		home = resolved
	}
	return identify(mountsOnce(), home, func() (id, name string) {
		// Either may be missing, and then the other has to do.
		machine, _ := os.ReadFile("/etc/machine-id")
		name, _ = os.Hostname()
		return strings.TrimSpace(string(machine)), name
	})
}

func identify(mounts []Mount, home string, host func() (id, name string)) Place {
	system, holder := covering(mounts, "/usr"), covering(mounts, home)
	if system.Type == "overlay" && holder.Device == system.Device {
		return Place{Key: Keeper}
	}
	if container := containerOf(mounts, system); container != "" {
		return Place{Key: digest(container), Lineage: digest(layout(mounts)...), Container: true}
	}
	if !slices.Contains(networkFileSystems, holder.Type) {
		return Place{Key: Keeper}
	}
	id, name := host()
	if id == "" {
		return Place{Key: digest(name)}
	}
	// Clones of one disk have the same id.
	return Place{Key: digest(id, name), Lineage: digest(id)}
}

// covering finds the mount that a path lies on.
func covering(mounts []Mount, path string) (found Mount) {
	for _, m := range mounts {
		if strings.HasPrefix(path+"/", strings.TrimSuffix(m.Point, "/")+"/") && len(m.Point) >= len(found.Point) {
			found = m
		}
	}
	return found
}

// containerOf is empty on a host. The writable layer comes first, because a sandbox may leave the engine's
// files out, and containers that share a network share those files too.
func containerOf(mounts []Mount, system Mount) string {
	_, layer, _ := strings.Cut(system.Options, "upperdir=")
	layer, _, _ = strings.Cut(layer, ",")
	if generatedID().MatchString(layer) {
		return layer
	}
	for _, file := range engineFiles {
		if m := covering(mounts, file); m.Point == file {
			if id := generatedID().FindString(m.Root); id != "" {
				return layer + generatedID().FindString(system.Root+" "+system.Source) + id
			}
		}
	}
	return ""
}

// layout lists what a container was given, less the ids that are new each time.
func layout(mounts []Mount) (given []string) {
	for _, m := range mounts {
		if top, _, _ := strings.Cut(strings.TrimPrefix(m.Point, "/"), "/"); !slices.Contains([]string{"proc", "sys", "dev"}, top) {
			given = append(given, generatedID().ReplaceAllString(m.Root+" "+m.Point, ""))
		}
	}
	slices.Sort(given)
	return given
}

func digest(facts ...string) string {
	return fmt.Sprintf("%.6x", sha256.Sum256([]byte(strings.Join(facts, "\n"))))
}
