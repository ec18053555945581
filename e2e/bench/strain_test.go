package bench

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"tabwire/bridge/launch"
	h "tabwire/e2e/harness"
)

func (r *run) startBare() *launch.Browser {
	browser, err := launch.Start(h.Context(r), launch.Options{Bare: true, Headless: true, Args: []string{h.ResolverRules}})
	h.Check(r, err)
	return browser
}

// measureModules takes each load's time from the page itself.
func (r *run) measureModules() {
	loads := make(chan time.Duration, 1)
	r.site.HandleFunc("/src/", h.ServeModules)
	r.site.HandleFunc("/loaded", func(_ http.ResponseWriter, request *http.Request) {
		took, _ := time.ParseDuration(request.FormValue("at") + "ms")
		loads <- took
	})
	page, bare := r.site.URL+"/src/?/loaded", r.startBare()
	defer bare.Close()
	r.tabwire.Run(r, "network", "log", "--off", "--session", "unlogged")
	defer r.tabwire.Run(r, "session", "end", "--session", "unlogged")
	inSession := func(name string) func() time.Duration {
		return func() time.Duration {
			defer r.tabwire.Run(r, "navigate", r.page(formPage), "--session", name)
			r.tabwire.Run(r, "navigate", page, "--session", name)
			return receive(r, loads)
		}
	}
	// The tab's process is warm, as those of the sessions are, and nothing is attached while it loads.
	var tab struct{ TargetID string }
	h.Check(r, bare.Pipe.Call(h.Context(r), "", "Target.createTarget", h.P{"url": r.page(formPage)}, &tab))
	leave := func(script string) {
		var attached struct{ SessionID string }
		h.Check(r, bare.Pipe.Call(h.Context(r), "", "Target.attachToTarget", h.P{"targetId": tab.TargetID, "flatten": true}, &attached))
		h.Check(r, bare.Pipe.Call(h.Context(r), attached.SessionID, "Runtime.evaluate", h.P{"expression": script}, nil))
		h.Check(r, bare.Pipe.Call(h.Context(r), "", "Target.detachFromTarget", h.P{"sessionId": attached.SessionID}, nil))
	}
	medians := inTurn(*rounds, inSession("default"), inSession("unlogged"), func() time.Duration {
		leave(fmt.Sprintf("setTimeout(() => location = %q, 100), 0", page))
		defer leave(fmt.Sprintf("location = %q", r.page(formPage)))
		return receive(r, loads)
	})
	r.compare("A page of 1,000 modules", "Chromium with nothing attached", medians[0], medians[2], 2.2)
	r.compare("The same, with `network log --off`", "Chromium with nothing attached", medians[1], medians[2], 1.2)
}

// floodScript keeps to its rate by the clock, however late a timer comes. Each turn ends, even on a machine too slow for that.
const floodScript = `(window.lines = 0, window.began = performance.now(), window.flood = setInterval(() => {
	for (const due = (performance.now() - began) * %d / 1000; lines < due; ) console.log(++lines + 'x'.repeat(%d))
}, 10))`

func (r *run) measureFloods() {
	const length = 3 * time.Second
	loud := r.laptop.join(r, "loud", 0)
	r.tabwire.open(r.page(formPage))
	var samples, slowest []float64
	outlines := func() time.Duration {
		samples = nil
		for began := time.Now(); time.Since(began) < length; time.Sleep(20 * time.Millisecond) {
			samples = append(samples, float64(timed(func() { h.Contains(r, r.tabwire.ways[outline][0](0).text, `button "Submit"`) })))
		}
		return time.Duration(median(samples))
	}
	beside := func(rate, size int) func() time.Duration {
		return func() time.Duration {
			loud.open(h.OnHost("loud.test", r.page(formPage)))
			loud.eval(fmt.Sprintf(floodScript, rate, size))
			took := outlines()
			slowest = append(slowest, milliseconds(time.Duration(slices.Max(samples))))
			loud.confirm(r, fmt.Sprintf("clearInterval(flood), lines > %d", rate*int(length.Seconds())*9/10))
			return took
		}
	}
	medians := inTurn(min(slowRounds, *rounds), outlines, beside(5000, 20), beside(500, 100_000))
	loud.Run(r, "session", "end")
	r.compare("An outline, while another owner's page logs 5,000 lines a second", "its time alone", medians[1], medians[0], 2)
	r.compare("The same, at 500 lines a second of 100 kB", "its time alone", medians[2], medians[0], 5)
	r.report.ratios = append(r.report.ratios, tableLine("The slowest outline of all, as a flood begins", figure(slices.Max(slowest)), "", "", ""))
}

// measureFrames times the first reading after each load.
func (r *run) measureFrames() {
	reading := func(count int) func() time.Duration {
		var frames strings.Builder
		for n := range count {
			fmt.Fprintf(&frames, `<iframe srcdoc="<p>Frame %d.</p>"></iframe>`, n+1)
		}
		page := r.site.Page(frames.String())
		return func() time.Duration {
			r.tabwire.Run(r, "navigate", page, "--brief", "--until", "load", "--timeout", "2m")
			return timed(func() {
				h.Contains(r, r.tabwire.Run(r, "read", "--budget", "deep", "--timeout", "2m"), "Frame 1.", fmt.Sprintf("Frame %d.", count))
			})
		}
	}
	medians := inTurn(min(slowRounds, *rounds), reading(500), reading(50))
	r.tabwire.open(r.page(formPage))
	r.compare("`read` of 500 iframes", "50 iframes", medians[0], medians[1], 11)
}

func (r *run) measureDownload() {
	content := make([]byte, 200_000_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(content)
	r.site.HandleFunc("/large.bin", func(w http.ResponseWriter, request *http.Request) {
		http.ServeContent(w, request, "large.bin", time.Time{}, bytes.NewReader(content))
	})
	r.tabwire.open(r.page(formPage))
	took := inTurn(min(slowRounds, *rounds), func() time.Duration {
		took := timed(func() { r.tabwire.Run(r, "download", r.page("large.bin"), "--file", "large.bin") })
		saved, err := os.ReadFile(r.tabwire.Dir + "/large.bin")
		h.Equal(r, err == nil && bytes.Equal(saved, content), true)
		h.Check(r, os.Remove(r.tabwire.Dir+"/large.bin"))
		return took
	})
	r.tabwire.Run(r, "session", "end")
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", r.laptop.broker.Pid))
	h.Check(r, err)
	peak, _ := strconv.ParseFloat(after(r, string(status), `VmHWM:\s*(\d+)`), 64)
	r.report.ratios = append(r.report.ratios, tableLine("`download` of 200 MB, with the broker at "+figure(peak/1000)+" MB at most", figure(took[0]), "", "", ""))
}
