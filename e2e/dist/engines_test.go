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
	h.Equal(t, app.Shell(t, "until wget -q -O- http://api:8080; do sleep 0.05; done"), "hello from api")
}

func TestPodman(t *testing.T) {
	laptop, podman := h.NewLaptop(t, h.Options{}), h.Podman(t)
	project := podman.NewProject(t, "shop", nil)
	project.Up(t)
	h.Contains(t, project.Attach(t, laptop.Local, "."), "as shop")
}
