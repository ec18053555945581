package localhost

import (
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"

	h "tabwire/e2e/harness"
)

func serveModules(b *testing.B, listener net.Listener) {
	server := &http.Server{Handler: http.HandlerFunc(h.ServeModules)}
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
