package container

import (
	"testing"

	h "tabwire/e2e/harness"
)

func TestTheOpenerComesBackAfterARebuild(t *testing.T) {
	t.Parallel()
	laptop := h.NewBroker(t, h.Options{})
	project := h.Docker(t).NewProject(t, "shop", h.P{"runArgs": offline()})
	project.Up(t)
	h.Contains(t, project.Attach(t, laptop.Local, ".", "--opener"), "BROWSER", "xdg-open", "added", "/home/dev/.profile")
	box := project.Rebuild(t)
	box.AwaitBroker(t)
	h.Lacks(t, box.Run(t, "tabwire", "install", "--opener"), "added", "updated")
	laptop.Local.Run(t, "detach", "shop")

	// In tabwire's place, a script shows what it is called with.
	const program = "~/.tabwire/bin/tabwire"
	box.Shell(t, "mv "+program+` /tmp/real; printf '#!/bin/sh\necho "$@"' >`+program+"; chmod +x "+program)
	said := project.Exec(t, "sh", "-c", `python3 -c 'import webbrowser; webbrowser.open("http://a.test/?b&c")'; xdg-open http://d.test`)
	h.Equal(t, said, "open -- http://a.test/?b&c\nopen -- http://d.test")

	box.Shell(t, "mv /tmp/real "+program+"; tabwire uninstall --yes")
	h.Equal(t, box.Shell(t, "ls -A ~"), ".devcontainer")
}
