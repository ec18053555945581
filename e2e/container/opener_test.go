package container

import (
	"os"
	"strings"
	"testing"

	h "tabwire/e2e/harness"
)

func TestAPKCELoginFinishesInAContainerWithNoNetwork(t *testing.T) {
	t.Parallel()
	laptop := h.NewLaptop(t, h.Options{AskConsent: true})
	project := h.Docker(t).NewProject(t, "shop", h.P{"runArgs": offline()})
	script, err := os.ReadFile("testdata/login.py")
	h.Check(t, err)
	project.Write(t, "login.py", string(script))
	project.Up(t)
	h.Contains(t, project.Attach(t, laptop.Local, ".", "--opener"), "BROWSER", "xdg-open", "added", "/home/dev/.profile")

	t.Log("the opener comes back after a rebuild")
	box := project.Rebuild(t)
	box.AwaitBroker(t)
	h.Lacks(t, box.Run(t, "tabwire", "install", "--opener"), "added", "updated")

	provider, ended := h.FreePort(t), make(chan h.Output, 1)
	login := project.Command(h.Context(t), "exec", "python3", "login.py", provider, h.FreePort(t))
	go func() { ended <- h.Finish(t, login, "") }()
	laptop.Press(t, "Do not ask again", "Open")
	laptop.View(t, "http://localhost:"+provider+"/authorize").Click("Sign in")
	output := <-ended
	if !strings.HasSuffix(strings.TrimSpace(output.Stdout), "signed in") {
		t.Fatalf("%+v", output)
	}

	page := h.OnHost("docs.test", h.NewSite(t).Page(``)) + "?b&c"
	project.Exec(t, "xdg-open", page)
	laptop.View(t, page)

	laptop.Local.Run(t, "detach", "shop")
	box.Shell(t, "tabwire uninstall --yes")
	h.Equal(t, box.Shell(t, "ls -A ~"), ".devcontainer")
}
