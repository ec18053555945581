package container

import (
	"testing"

	"tabwire/auth/fault"
	h "tabwire/e2e/harness"
)

func TestARebuiltContainerGetsItsToolsBackAndKeepsItsGrant(t *testing.T) {
	t.Parallel()
	laptop := h.NewLaptop(t, h.Options{AskConsent: true})
	project := h.Docker(t).NewProject(t, "shop", h.P{"runArgs": offline()})
	box := project.Up(t)
	attached := project.Attach(t, laptop.Local, ".", "--install", "claude")
	h.Contains(t, attached, "as shop", "/home/dev/.claude.json")
	h.Lacks(t, attached, "export PATH")
	h.Contains(t, box.Try(t, "tabwire", "tabs").Stderr, "access_denied")
	laptop.Press(t, "Allow")

	t.Log("attaching again with no option keeps the options")
	project.Attach(t, laptop.Local, ".")
	laptop.RestartBroker(t, func() { box = project.Rebuild(t) })
	box.AwaitBroker(t)
	h.Contains(t, box.Shell(t, "cat ~/.claude.json ~/.claude/skills/tabwire/SKILL.md"), "/usr/local/bin/tabwire", "tabwire navigate")
	h.Lacks(t, box.Run(t, "tabwire", "install", "claude", "--status"), "outdated", "missing")
	box.Run(t, "tabwire", "tabs")
}

func TestAFailedInstallShowsInOwnersUntilItIsMended(t *testing.T) {
	t.Parallel()
	laptop, docker := h.NewBroker(t, h.Options{}), h.Docker(t)
	box := docker.Start(t, offline("--user", "dev")...)
	box.Shell(t, "echo '{' >~/.claude.json")
	attach := []string{"attach", "docker://" + box.ID, "--owner", "box"}
	h.Contains(t, docker.On(laptop.Local).Fails(t, fault.InvalidFile, append(attach, "--install", "claude")...), "attached as box", ".claude.json")
	h.Contains(t, laptop.Local.Run(t, "owners"), "box: connected", "/home/dev/.claude.json")
	box.Shell(t, "rm ~/.claude.json")
	h.Eventually(t, "it is tried again", func() bool { return laptop.Owners().Owners[1].Attachment.SetupError == nil })

	t.Log("an empty --install ends it")
	box.Shell(t, "rm ~/.claude.json")
	docker.On(laptop.Local).Run(t, append(attach, "--install=")...)
	box.Shell(t, "! test -e ~/.claude.json")
}

func TestAForegroundAttachmentInstallsToo(t *testing.T) {
	t.Parallel()
	laptop, docker := h.NewBroker(t, h.Options{}), h.Docker(t)
	box := docker.Start(t, offline("--user", "dev")...)
	h.Start(t, docker.On(laptop.Local).Command(h.Context(t), h.Binary(), "attach", "docker://"+box.ID, "--foreground", "--install", "codex"))
	box.AwaitBroker(t)
	box.Shell(t, "grep -q tabwire ~/.codex/config.toml")
}
