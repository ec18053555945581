package bench

import (
	"bytes"
	"fmt"
	"image/jpeg"
	"math/rand/v2"
	"strconv"
	"time"

	h "tabwire/e2e/harness"
)

const (
	formPage  = "form.html"
	tablePage = "table.html"
	// batch is three steps in one call. Only tabwire is timed at it, to compare near with far.
	batch action = "batch"
	// distantRounds is fewer, since one fill takes a peer seconds.
	distantRounds = 3
)

func sum(n int) string { return fmt.Sprint("70000+", n) }

func (r *run) checkSum(_ *tool, n int, got answer) { h.Contains(r, got.text, strconv.Itoa(70000+n)) }

func (r *run) evaluating() measure {
	return measure{name: "Evaluate", action: evaluate, page: formPage, samples: 10, check: r.checkSum}
}

func (r *run) clicking() measure {
	return measure{
		name: "Click", action: click, page: formPage, samples: 3,
		before: func(t *tool) {
			t.eval("(window.clicks = 0, terms.onclick = (event) => { clicks += event.isTrusted }, 0)")
		},
		check: func(t *tool, _ int, _ answer) { t.confirm(r, "clicks === 1") },
	}
}

func (r *run) filling() measure {
	return measure{
		name: "Fill the 12-field form", action: fillForm, page: formPage, samples: 1,
		before: func(t *tool) { t.eval("(signup.reset(), 0)") },
		check:  func(t *tool, n int, _ answer) { t.confirm(r, formHolds(n)) },
	}
}

// outlining checks for the page's last control, so an outline that is cut short fails.
func (r *run) outlining(name, page, last string, samples int) measure {
	return measure{
		name: "Outline of the " + name, action: outline, page: page, samples: samples,
		check: func(_ *tool, _ int, got answer) { h.Contains(r, got.text, `button "`+last+`"`) },
	}
}

// picturing starts at a random point between two of Chrome's frames. Back to back, each time would be a whole number of frames.
func (r *run) picturing() measure {
	const frame = time.Second / 60
	return measure{
		name: "Screenshot", action: screenshot, page: formPage, samples: 5,
		before: func(*tool) { time.Sleep(rand.N(frame)) },
		check: func(t *tool, _ int, got answer) {
			if size, err := jpeg.DecodeConfig(bytes.NewReader(got.image)); err != nil || size.Width < 1200 {
				r.Fatalf("%s: no picture of the viewport: %+v, %v", t.name, size, err)
			}
		},
	}
}

func (r *run) measureLocal() {
	tools := append(r.contenders(), r.raw)
	row := func(m measure) (ours float64, timings map[*tool]timing) {
		timings = r.race(m, tools, *rounds)
		r.report.table(localTitle, tools).addTimings(m.name, timings)
		return timings[r.tabwire.tool].ms, timings
	}
	ours, all := row(r.evaluating())
	r.report.atMost("Evaluate", ours/all[r.raw].ms, 3, "× raw CDP")
	ours, all = row(r.clicking())
	r.report.atMost("Click", ours/fastestOf(all, r.peers), 0.5, "× the fastest peer")
	ours, all = row(r.filling())
	r.report.atMost("Fill the 12-field form", ours/fastestOf(all, r.peers), 0.33, "× the fastest peer")

	var ourTable float64
	for _, outlined := range []struct {
		measure
		share, tokens float64
	}{
		{r.outlining("form", formPage, "Submit", 3), 1, 250},
		{r.outlining("article", "article.html", "Subscribe", 3), 1, 0},
		{r.outlining("1,500-row table", tablePage, "Export", 1), 0.15, 2000},
	} {
		ourTable, all = row(outlined.measure)
		r.report.atMost(outlined.name, ourTable/fastestOf(all, r.peers), outlined.share, "× the fastest peer")
		tokens := r.addTokens(outlined.name, func(t *tool) string { return all[t].last.text })
		if outlined.tokens > 0 {
			r.report.atMost(outlined.name, tokens, outlined.tokens, " tokens")
		}
	}
	long := r.race(r.outlining("", tablePage+"?rows=15000", "Export", 1), tools[:1], *rounds)
	r.report.atMost("Outline of a table ten times as long", long[tools[0]].ms/ourTable, 12, "× the time")

	ours, all = row(r.picturing())
	r.report.atMost("Screenshot", ours/all[r.raw].ms, 1.2, "× raw CDP")
}

// measureCommands is for what only agent-browser has too.
func (r *run) measureCommands() {
	tools := append(r.contenders(), r.raw)
	clicking, filling := r.clicking(), r.filling()
	clicking.name, clicking.action = "One CLI click", clickCommand
	filling.name, filling.action, filling.samples = "The form, as a batch of 12 fills", fillSteps, 2
	for _, each := range []struct {
		measure
		share float64
	}{{filling, 0.7}, {measure{name: "One CLI eval", action: command, page: formPage, samples: 10, check: r.checkSum}, 1.2}, {clicking, 1}} {
		timings := r.race(each.measure, tools, *rounds)
		r.report.table(localTitle, tools).addTimings(each.name, timings)
		r.report.atMost(each.name, timings[r.tabwire.tool].ms/fastestOf(timings, r.peers), each.share, "× agent-browser")
	}
}

// measureDistant puts 50 ms between each tool and its browser: in tabwire's tunnel, and before each peer's CDP port.
func (r *run) measureDistant() {
	near, far, peers := r.tabwire.tool, r.laptop.join(r, "far", roundTrip).tool, startPeers(r, roundTrip)
	tools := append([]*tool{far}, peers...)
	var worst float64
	for _, m := range []measure{
		r.evaluating(), r.clicking(), r.outlining("form", formPage, "Submit", 3), r.filling(),
		{name: "A batch of three", action: batch, page: formPage, samples: 3, check: r.checkSum},
	} {
		ours := r.race(m, []*tool{near, far}, *rounds)
		worst = max(worst, (ours[far].ms-ours[near].ms)/milliseconds(roundTrip))
		if m.action == batch {
			continue
		}
		m.samples = 1
		all := r.race(m, tools, distantRounds)
		r.report.table(distantTitle, tools).addTimings(m.name, all)
		if m.action == fillForm {
			r.report.atLeast("At 50 ms: the form", fastestOf(all, peers)/all[far].ms, 30, "× as fast as the fastest peer")
		}
	}
	r.report.atMost("At 50 ms: the most that an operation or batch adds", worst, 1.1, " round trips")
}

// measureScript runs one unmodified Playwright script on a direct port and through the tunnel.
func (r *run) measureScript() {
	endpoints := []string{"http://" + startChromium(r, 0), r.tabwire.Run(r, "cdp")}
	samples := make([][]float64, len(endpoints))
	for range *rounds + 1 {
		for i, endpoint := range endpoints {
			ms, err := strconv.ParseFloat(r.tabwire.Node(r, "e2e/bench/playwright-script.mjs", endpoint, r.page(formPage)), 64)
			h.Check(r, err)
			samples[i] = append(samples[i], ms)
		}
	}
	r.report.atMost("A Playwright script through the tunnel", median(samples[1][1:])/median(samples[0][1:]), 1.5, "× a direct CDP port")
}

func (r *run) measureMemory() {
	var cells []string
	for _, t := range r.contenders() {
		var total float64
		for _, pid := range t.processes() {
			total += h.ResidentMB(r, pid)
		}
		cells = append(cells, figure(total))
	}
	r.report.table("Memory after those, in MB", r.contenders()).add("All its processes but the browser", cells)
	for i, limit := range []float64{40, 20, 25} {
		r.report.atMost("Memory: "+[]string{"broker", "link", "MCP server"}[i], h.ResidentMB(r, r.tabwire.processes()[i]), limit, " MB")
	}
}
