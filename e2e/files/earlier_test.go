package files

import (
	"io"
	"net/http"
	"testing"

	"tabwire/broker/api"
	h "tabwire/e2e/harness"
)

func TestADownloadThatBeginsDuringANavigationDoesNotEndIt(t *testing.T) {
	site, agent := h.NewSite(t), h.Shared().Agent(t)
	navigating := make(chan struct{})
	site.HandleFunc("/list.csv", func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-navigating:
		case <-r.Context().Done():
		}
		w.Header().Set("Content-Type", "text/csv")
		_, _ = io.WriteString(w, "a,b")
	})
	site.HandleFunc("/next", func(w http.ResponseWriter, _ *http.Request) {
		close(navigating)
		if reply := agent.Try(api.FormatText, "downloads.wait", nil); !reply.OK {
			t.Error(reply.Error)
		}
		_, _ = io.WriteString(w, "<title>Arrived</title>")
	})
	agent.Navigate(site.Page(`<iframe></iframe>`))
	agent.Eval(`frames[0].location = '/list.csv'`)
	h.Equal(t, agent.Navigate(site.URL+"/next").Title, "Arrived")
}

func TestANavigationEndsAsItsOwnDownloadBegins(t *testing.T) {
	site, agent := h.NewSite(t), h.Shared().Agent(t)
	returned := make(chan struct{})
	defer close(returned)
	site.Handle("/{$}", http.RedirectHandler("/endless.csv", http.StatusFound))
	site.HandleFunc("/endless.csv", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/csv")
		_ = http.NewResponseController(w).Flush()
		<-returned
	})
	h.Equal(t, h.Call(agent, api.Navigate, h.P{"url": site.URL + "?q=a b#top"}).Downloads, []string{"endless.csv"})
}
