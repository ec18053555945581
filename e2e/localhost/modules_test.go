package localhost

import (
	"fmt"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"

	h "tabwire/e2e/harness"
)

// serveModules sends a page of a thousand modules as a dev server does: unbundled, ten imports to a module, and never cached.
func serveModules(b *testing.B, listener net.Listener) {
	const modules, imports = 1000, 10
	server := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		n, err := strconv.Atoi(strings.TrimSuffix(strings.TrimPrefix(r.URL.Path, "/src/"), ".js"))
		if err != nil {
			fmt.Fprint(w, `<!doctype html><script>ran = 0</script><script type=module>import '/src/0.js'; window.loadedAt = performance.now()</script>`)
			return
		}
		w.Header().Set("Content-Type", "text/javascript")
		for child := n*imports + 1; child <= n*imports+imports && child < modules; child++ {
			fmt.Fprintf(w, "import './%d.js';\n", child)
		}
		fmt.Fprintf(w, "ran++; //%s\n", strings.Repeat("x", 2000))
	})}
	go func() { _ = server.Serve(listener) }()
	b.Cleanup(func() { _ = server.Close() })
}

// BenchmarkAForwardedPageOfAThousandModules loads the same page from an island and from the browser's own machine, in turn.
func BenchmarkAForwardedPageOfAThousandModules(b *testing.B) {
	const rounds = 15
	stack := h.NewStack(b, h.Options{})
	far, farPort := stack.NewIsland(b), h.FreePort(b)
	serveModules(b, far.Listen("127.0.0.1:"+farPort))
	near, err := net.Listen("tcp", h.FreeAddress(b))
	h.Check(b, err)
	serveModules(b, near)
	load := func(run func(...string) string, address string) float64 {
		run("navigate", address, "--timeout", "60s")
		run("wait", "--js", "window.loadedAt > 0")
		said := strings.Fields(run("eval", "ran === 1000 && loadedAt"))
		millis, err := strconv.ParseFloat(said[0], 64)
		h.Check(b, err)
		return millis
	}
	var forwarded, direct []float64
	for b.Loop() {
		for range rounds {
			forwarded = append(forwarded, load(far.Run, "localhost:"+farPort))
			direct = append(direct, load(func(args ...string) string { return stack.Local.Run(b, args...) }, strings.Replace(near.Addr().String(), "127.0.0.1", "localhost", 1)))
		}
	}
	median := func(times []float64) float64 { return slices.Sorted(slices.Values(times))[len(times)/2] }
	b.ReportMetric(median(forwarded), "forwarded-ms")
	b.ReportMetric(median(direct), "unforwarded-ms")
	b.ReportMetric(median(forwarded)/median(direct), "ratio")
}
