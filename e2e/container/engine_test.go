package container

import (
	"fmt"
	"io"
	"net/http"
	"testing"

	"tabwire/auth/fault"
	h "tabwire/e2e/harness"
	"tabwire/tunnel/carrier"
)

func TestPublishedPortsAreThoseThatLeadToTheSamePort(t *testing.T) {
	t.Parallel()
	docker, port, moved := h.Docker(t), h.FreePort(t), h.FreePort(t)
	project := docker.NewProject(t, "shop", h.P{"runArgs": []string{"-p", "127.0.0.1:" + port + ":" + port, "-p", "127.0.0.1:" + moved + ":80"}})
	project.Write(t, "index.html", "<title>Shop</title>")
	project.Write(t, "vite.config.js", "export default {}")
	box := project.Up(t)
	for _, id := range []string{box.ID, docker.Start(t, "--network", "container:"+box.ID).ID} {
		found, err := carrier.Locate(t.Context(), carrier.Target{Kind: carrier.Docker, Name: id, Program: docker.Program}, carrier.Requested)
		h.Check(t, err)
		h.Equal(t, fmt.Sprint(found.Published(t.Context())), "["+port+"]")
	}
	box.Serve(t, port, "vite", "--host", "--port", port)
	response, err := http.Get("http://127.0.0.1:" + port)
	h.Check(t, err)
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	h.Check(t, err)
	h.Contains(t, string(page), "<title>Shop</title>", "/@vite/client")
}

func TestAStoppedContainerStaysStopped(t *testing.T) {
	t.Parallel()
	laptop, docker := h.NewBroker(t, h.Options{}), h.Docker(t)
	box, here := docker.Start(t, offline()...), docker.On(laptop.Local)
	docker.Run(t, "stop", box.ID)
	h.Contains(t, here.Fails(t, fault.AttachFailed, "attach", "docker://"+box.ID), "is stopped")
	h.Contains(t, here.Fails(t, fault.AttachFailed, "attach", "docker://no-"+box.ID[:12]), "No such container")
	h.Contains(t, here.Fails(t, fault.AttachFailed, "attach", "."), "no running devcontainer")
	h.Equal(t, docker.Run(t, "ps", "-q"), "")
	h.Equal(t, owners(laptop), nil)
}
