package container

import (
	"io"
	"net/http"
	"testing"

	h "tabwire/e2e/harness"
)

// The other tests mean something only if the container is like a real one in these ways.
func TestADevcontainerRunsViteBehindAPublishedPort(t *testing.T) {
	t.Parallel()
	port := h.FreePort(t)
	project := h.Docker(t).NewProject(t, "shop", h.P{"runArgs": []string{"-p", port + ":" + port}})
	project.Write(t, "index.html", "<title>Shop</title>")
	project.Write(t, "vite.config.js", "export default {}")
	box := project.Up(t)
	h.Equal(t, box.Run(t, "python3", "-c", "import getpass, ssl, webbrowser; print(getpass.getuser())"), "dev")
	box.Serve(t, port, "vite", "--host", "--port", port)
	response, err := http.Get("http://127.0.0.1:" + port)
	h.Check(t, err)
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	h.Check(t, err)
	h.Contains(t, string(page), "<title>Shop</title>", "/@vite/client")
}

func TestAGrantOutlastsARestartOfTheBroker(t *testing.T) {
	t.Parallel()
	laptop := h.NewLaptop(t, h.Options{AskConsent: true})
	project := h.Docker(t).NewProject(t, "shop", h.P{"remoteUser": "root", "runArgs": []string{"--network", "none"}})
	box := project.Up(t)
	h.Contains(t, project.Attach(t, laptop.Local, "."), "as shop")
	h.Contains(t, box.Try(t, "tabwire", "tabs").Stderr, "access_denied")
	laptop.Press(t, "Allow")
	laptop.RestartBroker(t)
	box.AwaitBroker(t)
	box.Run(t, "tabwire", "tabs")
}
