package container

import (
	"encoding/json"
	"os"
	"testing"

	"tabwire/auth/fault"
	h "tabwire/e2e/harness"
)

func TestOneContainerIsOneOwnerHoweverItIsNamed(t *testing.T) {
	t.Parallel()
	laptop, docker := h.NewBroker(t, h.Options{}), h.Docker(t)
	project := docker.NewProject(t, "shop", h.P{"runArgs": offline()})
	project.Write(t, "src/deep/main.js", "")
	box, here := project.Up(t), docker.On(laptop.Local)
	for _, folder := range []string{"src/deep", ".", "src"} {
		h.Contains(t, project.Attach(t, laptop.Local, folder), "devcontainer "+project.Dir+" as shop")
	}
	h.Contains(t, here.Run(t, "attach", "docker://"+box.ID[:12]), "as shop")
	h.Contains(t, here.Fails(t, fault.InvalidParams, "attach", "docker://1000@"+box.ID[:12]), `attached as "shop"`)
	here.Run(t, "attach", "--devcontainers")
	h.Equal(t, owners(laptop), []string{"shop"})
	h.Equal(t, ownerIn(t, box), "shop")

	t.Log("another user of it is another owner, and each calls a tabwire of its own")
	here.Run(t, "attach", "docker://root@"+box.ID, "--owner", "admin")
	h.Equal(t, ownerIn(t, box.As("root"))+" "+ownerIn(t, box), "admin shop")
}

func TestAnAttachmentStoredUnderASubfolderKeepsItsOwner(t *testing.T) {
	t.Parallel()
	laptop, docker := h.NewBroker(t, h.Options{}), h.Docker(t)
	project := docker.NewProject(t, "shop", h.P{"remoteUser": "root", "runArgs": offline()})
	project.Write(t, "src/main.js", "")
	box := project.Up(t)
	project.Attach(t, laptop.Local, ".", "--owner", "src")
	laptop.RestartBroker(t, func() {
		target := h.P{"kind": "devcontainer", "name": project.Dir + "/src", "program": docker.Program}
		stored, err := json.Marshal(h.P{"version": 1, "attachments": h.P{"src": h.P{"target": target}}})
		h.Check(t, err)
		h.Check(t, os.WriteFile(laptop.Local.Home.Path("attachments.json"), stored, 0o600))
	})
	h.Equal(t, ownerIn(t, box), "src")
	h.Contains(t, project.Attach(t, laptop.Local, "."), "as src")
	h.Equal(t, owners(laptop), []string{"src"})

	t.Log("root's link to its own tabwire makes way for one that serves every user")
	docker.On(laptop.Local).Run(t, "attach", "docker://dev@"+box.ID, "--owner", "dev")
	h.Equal(t, ownerIn(t, box)+" "+ownerIn(t, box.As("dev")), "src dev")
}

func TestARemoteUserFromTheEnvironment(t *testing.T) {
	t.Parallel()
	laptop := h.NewBroker(t, h.Options{})
	project := h.Docker(t).NewProject(t, "shop", h.P{"remoteUser": "${localEnv:WHO}", "runArgs": offline()})
	project.Env, laptop.Local.Env = []string{"WHO=dev"}, []string{"WHO=dev"}
	box := project.Up(t)
	project.Attach(t, laptop.Local, ".")
	box.Run(t, "test", "-x", "/home/dev/.tabwire/bin/tabwire")
	laptop.RestartBroker(t)
	h.Equal(t, ownerIn(t, box), "shop")
}
