package bench

import (
	"context"
	"crypto/rand"
	"net/http"
	"path/filepath"
	"slices"
	"time"

	"tabwire/bridge/launch"
	h "tabwire/e2e/harness"
)

func (r *run) measureIsolated() {
	first := inTurn(*rounds, func() time.Duration {
		defer r.tabwire.Run(r, "session", "end", "--session", "clean")
		return timed(func() {
			r.tabwire.Run(r, "session", "start", "--isolated", "--session", "clean")
			h.Contains(r, r.tabwire.Run(r, "navigate", r.page(formPage), "--brief", "--session", "clean"), formPage)
		})
	}, r.loadInBareChromium)
	r.compare("An isolated session's start and first page", "a bare Chromium's", first[0], first[1], 1.5)

	executable, err := launch.Find()
	h.Check(r, err)
	project := func(env string, before ...string) func() time.Duration {
		return func() time.Duration {
			line := slices.Concat(before, []string{filepath.Join(h.Root(), "node_modules/.bin/playwright"), "test", "--repeat-each", "2"})
			command := r.tabwire.Command(context.Background(), line[0], line[1:]...)
			command.Dir = filepath.Join(h.Root(), "e2e/isolated/project")
			command.Env = append(command.Env, env, "PORT="+h.FreePort(r), "RESULTS="+r.tabwire.Dir+"/results")
			return timed(func() {
				output, _ := command.CombinedOutput()
				h.Contains(r, string(output), "21 passed")
			})
		}
	}
	runs := inTurn(min(slowRounds, *rounds), project("LOCAL_BROWSER=", h.Binary(), "cdp", "--isolated", "--"), project("LOCAL_BROWSER="+executable))
	r.compare("A project of 21 Playwright tests, isolated", "on a local browser", runs[0], runs[1], 1.3)
}

func (r *run) loadInBareChromium() time.Duration {
	loaded := make(chan struct{})
	path := "/bare" + rand.Text()
	r.site.HandleFunc(path, func(http.ResponseWriter, *http.Request) { close(loaded) })
	page := r.site.Page(`<body onload="fetch('` + path + `')">`)
	began := time.Now()
	browser := r.startBare()
	defer browser.Close()
	h.Check(r, browser.Pipe.Call(h.Context(r), "", "Target.createTarget", h.P{"url": page}, nil))
	receive(r, loaded)
	return time.Since(began)
}
