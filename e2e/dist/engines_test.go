//go:build dist

package dist

import (
	"testing"

	h "tabwire/e2e/harness"
)

func TestAComposeProject(t *testing.T) {
	laptop, project := h.NewLaptop(t, h.Options{}), h.Docker(t).NewComposeProject(t, "shop")
	app := project.Up(t)
	h.Contains(t, project.Attach(t, laptop.Local, "."), "as shop")
	app.Run(t, "tabwire", "tabs")
	h.Equal(t, app.Shell(t, "until wget -q -O- http://api:8080; do sleep 0.05; done"), "hello from api")
	app.Run(t, "tabwire", "forward", "api:8080")
	app.Run(t, "tabwire", "navigate", "api:8080")
	h.Contains(t, app.Run(t, "tabwire", "read"), "hello from api")
}

func TestPodman(t *testing.T) {
	laptop, podman := h.NewLaptop(t, h.Options{}), h.Podman(t)
	project, here := podman.NewProject(t, "shop", nil), podman.On(laptop.Local)
	box := project.Up(t)
	h.Contains(t, project.Attach(t, laptop.Local, ".", "--install", "claude"), "as shop")
	h.Contains(t, here.Run(t, "attach", "podman://"+box.ID), "as shop")

	t.Log("the keys that would detach Podman's client cross as bytes")
	box.Shell(t, `printf '\020\021%.0s' $(seq 100000) >/tmp/keys`)
	box.Run(t, "tabwire", "navigate", h.OnHost("shop.test", h.NewSite(t).Page(`<input type=file>`)))
	box.Run(t, "tabwire", "upload", "input", "/tmp/keys")
	h.Equal(t, box.Run(t, "tabwire", "eval", "document.querySelector('input').files[0].size"), "200000")

	h.Contains(t, here.Run(t, "attach", "--devcontainers"), "watching podman")
	box = project.Rebuild(t)
	box.AwaitBroker(t)
	box.Shell(t, "grep -q tabwire ~/.claude.json")

	t.Log("containers that start later are attached, each as itself though they share a home")
	volume := podman.Volume(t)
	for _, name := range []string{"one", "two"} {
		later := podman.Start(t, "-v", volume+":/root", "--label", "devcontainer.local_folder=/work/"+name)
		later.AwaitBroker(t)
		h.Contains(t, later.Run(t, "tabwire", "brokers"), "as "+name)
	}
}
