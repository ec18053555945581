package place

import (
	"strings"
	"testing"
)

func onHost(id, name string, mounts ...Mount) Place {
	return identify(mounts, "/home/dev/.tabwire", func() (string, string) { return id, name })
}

var (
	disk   = Mount{Root: "/", Point: "/", Device: "8:1", Type: "ext4"}
	nfs    = Mount{Root: "/", Point: "/home", Device: "0:50", Type: "nfs4"}
	volume = Mount{Root: "/var/lib/docker/volumes/home/_data", Point: "/home/dev", Device: "8:1", Type: "ext4"}
)

func overlay(point, layer string) Mount {
	return Mount{Root: point, Point: point, Device: "0:60", Type: "overlay", Options: "rw,lowerdir=/l,upperdir=" + layer + ",workdir=/w"}
}

func id(digit string) string { return strings.Repeat(digit, 64) }

func hosts(digit string) Mount {
	return Mount{Root: "/var/lib/docker/containers/" + id(digit) + "/hosts", Point: "/etc/hosts"}
}

func TestWhoeverHasTheHomeOnItsOwnDiskIsItsKeeper(t *testing.T) {
	for name, mounts := range map[string][]Mount{
		"a laptop":            {disk},
		"no mount table":      nil,
		"a home beside NFS":   {disk, {Point: "/home/de", Type: "nfs"}},
		"a Flatpak":           {{Point: "/", Type: "tmpfs"}, {Root: "/flatpak/runtime/" + id("a"), Point: "/usr", Type: "ext4"}, volume},
		"an immutable system": {overlay("/", "/run/upper"), volume},
		"a container's own":   {overlay("/", "/"+id("a")), hosts("b")},
	} {
		if got := onHost("id", name, mounts...); got != (Place{Key: Keeper}) {
			t.Errorf("%s is %+v", name, got)
		}
	}
}

func TestPlacesThatShareAHomeHaveKeysOfTheirOwn(t *testing.T) {
	btrfs := func(digit string) Mount {
		return Mount{Root: "/btrfs/subvolumes/" + id(digit), Point: "/", Type: "btrfs"}
	}
	seen := map[string]string{Keeper: "the keeper"}
	for name, place := range map[string]Place{
		"a host":                   onHost("one", "node", disk, nfs),
		"a host of the same name":  onHost("two", "node", disk, nfs),
		"a clone of it":            onHost("one", "other", disk, nfs),
		"a host with no id":        onHost("", "node", disk, nfs),
		"a container":              onHost("one", "node", overlay("/", "/"+id("a")), hosts("1"), volume),
		"one in its network":       onHost("one", "node", overlay("/", "/"+id("b")), hosts("1"), volume),
		"a pod":                    onHost("one", "node", overlay("/", "/snapshots/7/fs"), hosts("2"), nfs),
		"a pod on another node":    onHost("one", "node", overlay("/", "/snapshots/7/fs"), hosts("3"), nfs),
		"a container on btrfs":     onHost("one", "node", btrfs("c"), hosts("4"), volume),
		"another, in its network":  onHost("one", "node", btrfs("d"), hosts("4"), volume),
		"a rootless one over FUSE": onHost("one", "node", Mount{Point: "/", Type: "fuse.fuse-overlayfs"}, hosts("5"), volume),
	} {
		if other, taken := seen[place.Key]; taken {
			t.Errorf("%s has the key of %s", name, other)
		}
		seen[place.Key] = name
	}
}

func TestWhatStaysTheSame(t *testing.T) {
	container := onHost("", "a", overlay("/", "/"+id("a")), hosts("1"), volume)
	if inside := onHost("", "b", Mount{Point: "/", Type: "tmpfs"}, overlay("/usr", "/"+id("a")), volume); inside.Key != container.Key {
		t.Error("a sandbox changes the key")
	}
	if rebuilt := onHost("", "c", overlay("/", "/"+id("b")), volume, hosts("2")); rebuilt.Lineage != container.Lineage {
		t.Error("a rebuild changes the lineage")
	}
	if other := onHost("", "a", overlay("/", "/"+id("b")), hosts("2"), volume, Mount{Point: "/workspaces/blog"}); other.Lineage == container.Lineage {
		t.Error("another project has the same lineage")
	}
	if before, after := onHost("one", "old", disk, nfs), onHost("one", "new", disk, nfs); before.Lineage != after.Lineage || before.Lineage == "" {
		t.Error("a new name changes the lineage")
	}
}
