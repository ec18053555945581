package container

import (
	"strings"
	"testing"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	h "tabwire/e2e/harness"
)

// sandbox is an agent's: its own namespaces and /tmp, no environment, and only what a program needs.
var sandbox = strings.Fields(`bwrap --unshare-all --clearenv --setenv HOME /root --setenv PATH /usr/local/bin:/bin --tmpfs /tmp --ro-bind /dev /dev --ro-bind /proc /proc
	--ro-bind /usr /usr --ro-bind /bin /bin --ro-bind /root /root tabwire`)

func TestContainersThatShareAHomeAreEachTheirOwnOwner(t *testing.T) {
	t.Parallel()
	laptop, docker := h.NewLaptop(t, h.Options{}), h.Docker(t)
	here, volume, port := docker.On(laptop.Local), docker.Volume(t), h.FreePort(t)
	start := func(name string) *h.Container {
		// Docker's default profiles deny the user namespace that bubblewrap needs.
		return docker.Start(t, offline("--security-opt=seccomp=unconfined", "--security-opt=apparmor=unconfined",
			"--hostname", "same", "--name", volume+name, "-v", volume+":/root")...)
	}
	boxes := map[string]*h.Container{"one": start("one"), "two": start("two")}
	here.Run(t, "attach", "docker://"+volume+"one", "--owner", "one")
	h.Contains(t, boxes["two"].Try(t, "/root/.tabwire/bin/tabwire", "tabs").Stderr, "none is joined")
	here.Run(t, "attach", "docker://"+volume+"two", "--owner", "two")
	for name, box := range boxes {
		box.Serve(t, port, "sh", "-c", "echo '<title>"+name+"</title>' >/tmp/index.html; exec httpd -f -h /tmp -p "+port)
		h.Equal(t, ownerIn(t, box), name)
		h.Equal(t, ownerIn(t, box, sandbox...), name)
		box.Run(t, "tabwire", "navigate", "localhost:"+port)
		h.Equal(t, box.Run(t, "tabwire", "eval", "document.title"), `"`+name+`"`)
	}

	t.Log("a rebuilt one takes over its own folder")
	docker.Run(t, "rm", "-f", boxes["two"].ID)
	rebuilt := start("two")
	h.Equal(t, ownerIn(t, rebuilt)+" "+ownerIn(t, boxes["one"]), "two one")
	h.Equal(t, rebuilt.Shell(t, "ls ~/.tabwire/places | wc -l"), "1")

	t.Log("uninstalling in one leaves the other connected")
	here.Run(t, "detach", "one")
	h.Contains(t, boxes["one"].Run(t, "tabwire", "uninstall", "--yes"), "share")
	h.Equal(t, ownerIn(t, rebuilt), "two")
}

func TestAContainerThatJoinedByInviteKeepsItsTokenAcrossARebuild(t *testing.T) {
	t.Parallel()
	laptop, docker := h.NewBroker(t, h.Options{}), h.Docker(t)
	volume := docker.Volume(t)
	start := func() *h.Container {
		return docker.Start(t, "--network", "host", "-v", volume+":/root", "-v", h.Binary()+":/usr/local/bin/tabwire:ro")
	}
	invited, err := laptop.Invite(api.InviteParams{Owner: "guest"})
	h.Check(t, err)
	first, second := start(), start()
	h.Equal(t, h.Finish(t, first.Command(h.Context(t), "tabwire", "join", "-"), invited.Invite).Status, 0)
	h.Contains(t, second.Try(t, "tabwire", "tabs").Stderr, "none is joined")
	docker.Run(t, "rm", "-f", first.ID)
	h.Equal(t, ownerIn(t, second), "guest")
}

func TestAHomeThatCannotHoldTabwire(t *testing.T) {
	for name, c := range map[string]struct {
		runArgs []string
		// program is how to call it. With a read-only root, nothing can go on the PATH.
		program, failure string
	}{
		"a uid with no passwd entry": {runArgs: []string{"--user", "4321"}, program: "tabwire"},
		"a noexec home":              {runArgs: []string{"--user", "dev", "--tmpfs", "/home/dev:noexec,uid=1000"}, program: "tabwire"},
		"a read-only root":           {runArgs: []string{"--read-only", "--tmpfs", "/tmp:exec"}, program: "/tmp/tabwire-0/bin/tabwire"},
		"nowhere to run":             {runArgs: []string{"--read-only", "--tmpfs", "/tmp:noexec"}, failure: "/tmp/tabwire-0/bin does not let programs run"},
		"nowhere to write":           {runArgs: []string{"--read-only", "--ipc", "none"}, failure: "Read-only file system"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			laptop, docker := h.NewBroker(t, h.Options{}), h.Docker(t)
			box := docker.Start(t, offline(c.runArgs...)...)
			attach := []string{"attach", "docker://" + box.ID, "--owner", "box"}
			if c.failure != "" {
				said := docker.On(laptop.Local).Fails(t, fault.AttachFailed, attach...)
				h.Contains(t, said, c.failure)
				h.Lacks(t, said, "go build")
				return
			}
			h.Equal(t, strings.Contains(docker.On(laptop.Local).Run(t, attach...), "export PATH='/tmp/tabwire-0/bin'"), c.program != "tabwire")
			h.Equal(t, ownerIn(t, box, c.program), "box")
			docker.On(laptop.Local).Run(t, "detach", "box")
			box.Run(t, c.program, "uninstall", "--yes")
			h.Equal(t, box.Shell(t, "find /tmp /home /root -type f 2>/dev/null; true"), "")
		})
	}
}

func TestASpareFolderThatIsNotPrivateIsPassedOver(t *testing.T) {
	t.Parallel()
	laptop, docker := h.NewBroker(t, h.Options{}), h.Docker(t)
	box := docker.Start(t, offline("--user", "4321", "--tmpfs", "/var/tmp:exec,mode=1777")...)
	box.As("dev").Shell(t, "umask 0; mkdir -p /tmp/tabwire-4321/.tabwire /tmp/tabwire-4321/bin")
	docker.On(laptop.Local).Run(t, "attach", "docker://"+box.ID, "--owner", "box")
	h.Equal(t, ownerIn(t, box), "box")
	h.Equal(t, box.Shell(t, "find /tmp -type f"), "")
}
