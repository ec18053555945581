package harness

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"path"
	"strconv"
	"strings"
	"sync/atomic"

	"tabwire/e2e/pages"
)

// Site is a web server on loopback. It serves e2e/pages, and whatever a test adds.
type Site struct {
	*http.ServeMux
	// URL is the site's origin, on 127.0.0.1.
	URL  string
	Port int

	// HangUp closes the connections that browsers keep open.
	HangUp func()

	pages atomic.Int64
}

// NewSite starts a site that ends with the test.
func NewSite(t Scope) *Site {
	site := &Site{ServeMux: http.NewServeMux()}
	site.Handle("/", http.FileServerFS(pages.Files))
	server := httptest.NewServer(site)
	t.Cleanup(func() {
		server.CloseClientConnections()
		_ = server.Config.Close()
	})
	site.HangUp = server.CloseClientConnections
	site.URL, site.Port = server.URL, server.Listener.Addr().(*net.TCPAddr).Port
	return site
}

// Serve answers a path with fixed content, and returns its URL. headers are names and values in turn.
func (s *Site) Serve(path, contentType, content string, headers ...string) string {
	s.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		for i := 0; i < len(headers); i += 2 {
			w.Header().Add(headers[i], headers[i+1])
		}
		_, _ = io.WriteString(w, content)
	})
	return s.URL + path
}

// Page serves HTML at a new path, and returns its URL.
func (s *Site) Page(html string, headers ...string) string {
	return s.Serve(fmt.Sprint("/page", s.pages.Add(1)), "text/html; charset=utf-8", "<!doctype html>"+html, headers...)
}

// OnHost gives a site's URL another host, such as "other.test". To Chrome that is another site, in another process.
func OnHost(host, url string) string { return strings.Replace(url, "127.0.0.1", host, 1) }

// ServeModules sends a page of a thousand modules as a dev server does: unbundled, ten imports to a module, and never cached.
// Once they have run, the page sets loadedAt, and sends that to the path in its query, if any.
func ServeModules(w http.ResponseWriter, r *http.Request) {
	const modules, imports = 1000, 10
	w.Header().Set("Cache-Control", "no-store")
	n, err := strconv.Atoi(strings.TrimSuffix(path.Base(r.URL.Path), ".js"))
	if err != nil {
		fmt.Fprint(w, `<!doctype html><script>ran = 0</script><script type=module>import './0.js'
			window.loadedAt = performance.now()
			if (location.search && ran === 1000) fetch(location.search.slice(1) + '?at=' + loadedAt)</script>`)
		return
	}
	w.Header().Set("Content-Type", "text/javascript")
	for child := n*imports + 1; child <= n*imports+imports && child < modules; child++ {
		fmt.Fprintf(w, "import './%d.js';\n", child)
	}
	fmt.Fprintf(w, "ran++; //%s\n", strings.Repeat("x", 2000))
}
