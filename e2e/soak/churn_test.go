//go:build linux

package soak

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"tabwire/auth/fault"
	h "tabwire/e2e/harness"
)

// Each round forwards a new port on demand and starts an isolated browser. Every other round, the tunnel is cut under both.
func TestForwardsAndIsolatedBrowsersLeaveNothing(t *testing.T) {
	island := h.NewStack(t, h.Options{}).NewIsland(t)
	serve := func(port string) (stop func()) {
		server := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Access-Control-Allow-Origin", "*")
			fmt.Fprint(w, "<!doctype html>from "+port)
		})}
		listener := island.Listen("127.0.0.1:" + port)
		go func() { _ = server.Serve(listener) }()
		return func() { _ = server.Close() }
	}
	// A claim on a port holds a descriptor, so all are made before the count.
	app, apis := h.FreePort(t), make([]string, 1+sized(1, 40))
	for n := range apis {
		apis[n] = h.FreePort(t)
	}
	round := func(n int) {
		api := apis[n]
		stopApp, stopAPI := serve(app), serve(api)
		defer stopApp()
		defer stopAPI()
		island.Run("session", "start", "--isolated", "--session", "clean")
		for _, session := range []string{"default", "clean"} {
			island.Run("navigate", "localhost:"+app, "--session", session)
			h.Contains(t, island.Run("eval", "fetch('http://localhost:"+api+"').then((response) => response.text())", "--session", session), "from "+api)
		}
		if n%2 == 1 {
			h.Equal(t, h.CutCarrier(island.Machine), true)
			h.Eventually(t, "the isolated browser has ended with its tunnel, and the tunnel is back", func() bool {
				return strings.Contains(island.Try("snapshot", "--session", "clean").Stderr, string(fault.NoBrowser))
			})
		}
		island.Run("session", "end", "--session", "clean")
		island.Run("session", "end")
		island.Run("forward", "stop", api)
	}
	round(0)
	before := measureUse()
	for n := range apis[1:] {
		round(n + 1)
	}
	awaitUse(t, before, func() {})
}
