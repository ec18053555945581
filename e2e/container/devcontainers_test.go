package container

import (
	"testing"
	"time"

	"tabwire/auth"
	"tabwire/auth/fault"
	h "tabwire/e2e/harness"
)

func TestDevcontainersAreAttachedAsTheyStart(t *testing.T) {
	t.Parallel()
	laptop, docker := h.NewLaptop(t, h.Options{AskConsent: true}), h.Docker(t)
	here, config := docker.On(laptop.Local), h.P{"runArgs": offline()}
	first, second := docker.NewProject(t, "shop", config), docker.NewProject(t, "shop", config)
	running := first.Up(t)
	docker.Start(t, offline()...)
	h.Contains(t, here.Run(t, "attach", "--devcontainers", "--install", "claude", "--scope", "read,forward", "--site", "shop.test"), "watching docker")
	h.Equal(t, ownerIn(t, running), "shop")
	h.Contains(t, running.Try(t, "tabwire", "tabs").Stderr, "access_denied")
	laptop.Press(t, "Allow")

	t.Log("another project of the same name is another owner, which has to ask too")
	laptop.RestartBroker(t)
	later := second.Up(t)
	other := ownerIn(t, later)
	h.Equal(t, owners(laptop), []string{"shop", other})
	h.Equal(t, laptop.Owners().Owners[2].Scopes, []auth.Scope{"read", "forward"})
	h.Equal(t, laptop.Owners().Owners[2].Sites, []string{"shop.test"})
	later.Shell(t, "grep -q tabwire ~/.claude.json")
	h.Contains(t, later.Try(t, "tabwire", "tabs").Stderr, "access_denied")

	t.Log("a rebuild keeps the owner and its grant")
	rebuilt := first.Rebuild(t)
	h.Equal(t, ownerIn(t, rebuilt), "shop")
	rebuilt.Shell(t, "grep -q tabwire ~/.claude.json && tabwire tabs")
}

// startLabelled starts what looks like a folder's devcontainer, sooner than the CLI would.
func startLabelled(t *testing.T, docker *h.Engine, folder string) *h.Container {
	t.Helper()
	return docker.Start(t, offline("--label", "devcontainer.local_folder="+folder)...)
}

func TestWhatThePersonTurnedAwayStaysAway(t *testing.T) {
	t.Parallel()
	laptop, docker, folder := h.NewBroker(t, h.Options{}), h.Docker(t), h.TempDir(t)
	here := docker.On(laptop.Local)
	h.Contains(t, here.Fails(t, fault.InvalidParams, "attach", "--devcontainers", "."), "takes no target")
	here.Run(t, "attach", "--devcontainers")
	detached, revoked := startLabelled(t, docker, "/work/detached"), startLabelled(t, docker, folder)
	here.Run(t, "detach", ownerIn(t, detached))
	name := ownerIn(t, revoked)
	here.Run(t, "revoke", name)

	docker.Run(t, "rm", "-f", detached.ID, revoked.ID)
	laptop.RestartBroker(t)
	detached, revoked = startLabelled(t, docker, "/work/detached"), startLabelled(t, docker, folder)
	// The watch has seen those two by the time that it attaches a later one.
	last := startLabelled(t, docker, "/work/last")
	h.Equal(t, ownerIn(t, last), "last")
	h.Equal(t, owners(laptop), []string{"detached", "last"})
	h.Contains(t, here.Run(t, "owners"), "detached: not connected", "left out until attached again", folder, "/work/detached")
	here.Run(t, "attach", folder)
	h.Equal(t, ownerIn(t, revoked), name)

	t.Log("turning it off disconnects only what it attached, and turning it on brings only that back")
	here.Run(t, "detach", "--devcontainers")
	laptop.RestartBroker(t)
	h.Lacks(t, here.Run(t, "owners"), "watching", "/work/last")
	h.Equal(t, ownerIn(t, revoked), name)
	here.Run(t, "attach", "--devcontainers", "--scope", "forward")
	h.Equal(t, ownerIn(t, last), "last")
	h.Equal(t, laptop.Owners().Owners[2].Scopes, []auth.Scope{"forward"})
	detached.Shell(t, "! test -e ~/.tabwire")
}

func TestTheWatchOutlastsARestartOfTheEngine(t *testing.T) {
	laptop, docker := h.NewBroker(t, h.Options{}), h.Docker(t)
	docker.On(laptop.Local).Run(t, "attach", "--devcontainers")
	before := startLabelled(t, docker, "/work/before")
	before.AwaitBroker(t)
	docker.Restart(t, func() {
		awaitOwners(t, laptop, "cannot attach the devcontainers of docker for now: docker failed: Cannot connect")
	})
	docker.Run(t, "start", before.ID)
	h.Equal(t, ownerIn(t, startLabelled(t, docker, "/work/after"))+" "+ownerIn(t, before), "after before")
	awaitOwners(t, laptop, "watching docker")
}

// BenchmarkFirstCall times from `devcontainer up` returning to the agent's first answered call.
func BenchmarkFirstCall(b *testing.B) {
	const goal = 3 * time.Second
	laptop, docker := h.NewLaptop(b, h.Options{}), h.Docker(b)
	docker.On(laptop.Local).Run(b, "attach", "--devcontainers", "--install", "claude", "--opener")
	slowest := map[string]time.Duration{}
	for b.Loop() {
		project := docker.NewProject(b, "shop", nil)
		for _, kind := range []string{"new", "rebuilt"} {
			box := project.Rebuild(b)
			began := time.Now()
			h.Eventually(b, "a call is answered", func() bool { return box.Try(b, "tabwire", "tabs").Status == 0 })
			slowest[kind] = max(slowest[kind], time.Since(began))
		}
	}
	b.ReportMetric(0, "ns/op")
	for kind, took := range slowest {
		if b.ReportMetric(float64(took.Milliseconds()), "worst-ms/"+kind); took > goal {
			b.Errorf("a %s container took %v, and the goal is %v", kind, took, goal)
		}
	}
}
