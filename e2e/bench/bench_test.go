// Package bench is the scoreboard that `make bench` prints. docs/performance.md has its method.
package bench

import (
	"flag"
	"fmt"
	"regexp"
	"testing"
	"time"

	h "tabwire/e2e/harness"
)

const roundTrip = 50 * time.Millisecond

var (
	rounds       = flag.Int("rounds", 9, "how often each tool takes its turn at each measure")
	only         = flag.String("only", "", "run only the parts that match: local, tokens, memory, loop, distant, script, commands, modules, floods, frames, download, isolated")
	agentBrowser = flag.String("agent-browser", "", "path of agent-browser's native binary")
	update       = flag.Bool("update", false, "write the figures and the chart into docs")
)

func TestMain(m *testing.M) { h.Main(m) }

// run is one run of the scoreboard. Figures compare only within it.
type run struct {
	*testing.B
	site    *h.Site
	laptop  *laptop
	tabwire *tabwire
	peers   []*tool
	raw     *tool
	report  report
}

// BenchmarkScoreboard keeps its own time. Run it with -benchtime 1x.
func BenchmarkScoreboard(b *testing.B) {
	if *agentBrowser == "" {
		b.Fatal("the peers are missing: run `make bench`, which installs them")
	}
	r := &run{B: b, site: h.NewSite(b), laptop: startLaptop(b)}
	r.tabwire, r.peers, r.raw = r.laptop.join(b, "near", 0), startPeers(b, 0), startRaw(b)
	for _, part := range []struct {
		name    string
		measure func()
	}{
		{"local", r.measureLocal}, {"commands", r.measureCommands}, {"tokens", r.measureTokens}, {"memory", r.measureMemory},
		{"loop", r.measureLoop}, {"distant", r.measureDistant}, {"script", r.measureScript},
		{"modules", r.measureModules}, {"floods", r.measureFloods}, {"frames", r.measureFrames}, {"download", r.measureDownload}, {"isolated", r.measureIsolated},
	} {
		if regexp.MustCompile(*only).MatchString(part.name) {
			part.measure()
		}
	}
	fmt.Println(r.report.markdown(machine(b)) + "\n\n" + r.report.verdicts())
	if *update {
		r.report.publish(b)
	}
}

// contenders is tabwire and then its peers.
func (r *run) contenders() []*tool { return append([]*tool{r.tabwire.tool}, r.peers...) }

func (r *run) page(name string) string { return r.site.URL + "/" + name }
