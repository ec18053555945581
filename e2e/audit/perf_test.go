package audit

import (
	"encoding/json"
	"math"
	"os"
	"slices"
	"testing"

	"tabwire/auth/fault"
	"tabwire/bridge"
	"tabwire/broker/api"
	h "tabwire/e2e/harness"
)

const slow = `<script src=/slow.js></script><div id=gap></div><h1>A heading that is the largest thing on this page</h1>
<p style="height: 600px; background: #eee">Text</p><button style="position: fixed; top: 0; right: 0">Work</button>
<script>document.querySelector('button').onclick = crunch</script>`

func slowSite(t *testing.T) *h.Site {
	site := h.NewSite(t)
	site.Serve("/slow.js", "text/javascript", `function crunch() { for (const end = performance.now() + 250; performance.now() < end;); document.body.dataset.done = 1 }`)
	return site
}

func TestVitalsAgreeWithTheWebVitalsPackage(t *testing.T) {
	library, err := os.ReadFile(module("web-vitals/dist/web-vitals.iife.js"))
	h.Check(t, err)
	site, agent := slowSite(t), h.Shared().Agent(t)
	site.Serve("/vitals.js", "text/javascript", string(library))
	agent.Navigate(site.Page(`<script src=/vitals.js></script><script>theirs = {};
		for (const name of ['LCP', 'CLS', 'INP', 'FCP', 'TTFB']) webVitals['on' + name]((metric) => theirs[name] = metric, {reportAllChanges: true})</script>` + slow))
	agent.Until("Boolean(theirs.LCP)")
	agent.Eval(`gap.style.height = '50px'`)
	agent.Until("theirs.CLS?.value > 0")
	agent.Eval(`gap.style.height = '550px'`)
	agent.Until("theirs.CLS.value > 0.25")
	agent.Text("click", P{"target": "button"})
	agent.Until("theirs.INP?.value >= 240")

	var theirs map[string]api.Vital
	var ours api.Vitals
	defer func() { t.Logf("we measured %+v, and web-vitals %+v", ours.Vitals, theirs) }()
	// web-vitals reports a later entry only when the page is idle.
	h.Eventually(t, "all five agree", func() bool {
		h.Check(t, json.Unmarshal([]byte(agent.Eval(`Object.fromEntries(Object.values(theirs).map(({name, value, rating}) => [name, {value, rating}]))`)), &theirs))
		ours = h.Call(agent, api.PerfVitals, nil)
		return len(ours.Vitals) == 5 && !slices.ContainsFunc(ours.Vitals, func(vital api.Vital) bool {
			return math.Abs(vital.Value-theirs[vital.Name].Value) > 1e-6 || vital.Rating != theirs[vital.Name].Rating
		})
	})
	h.Contains(t, ours.Text(), `heading "A heading`, `button "Work"`)
	h.Contains(t, agent.Text("audit", P{"kind": "vitals"}), "vital is poor", "CLS 0.")
	h.Eventually(t, "the long frame is reported", func() bool { return h.Call(agent, api.PerfFrames, nil).BlockingMS >= 150 })
	h.Contains(t, agent.Text("perf.frames", nil), "BUTTON.onclick crunch "+site.URL+"/slow.js")

	agent.Navigate(site.Page(`<h1>Still</h1>`))
	h.Contains(t, agent.Text("perf.vitals", nil), "CLS 0.000 good")
	h.Lacks(t, agent.Text("perf.vitals", nil), "INP")
}

func TestCountersAndAnimations(t *testing.T) {
	agent := h.Open(t, `<style>@keyframes spin { to { rotate: 1turn } } #a { animation: spin 2s infinite }</style><p id=a>Spins</p><p id=b>Grows</p>`)
	before := h.Call(agent, api.Perf, nil).Counters
	agent.Eval(`for (let i = 0; i < 500; i++) document.body.appendChild(document.createElement('hr')).offsetTop; b.animate({width: ['1px', '99px']}, 60000); 0`)
	after := h.Call(agent, api.Perf, nil).Counters
	h.Equal(t, after["LayoutCount"]-before["LayoutCount"] >= 500 && after["Nodes"] >= 500, true)
	h.Contains(t, agent.CLI("perf", "animations"), `animation "spin" of rotate, 2000 ms, running, endless`+"\n", "of width, 60000 ms, running, repaints")
}

func TestTraceHoldsThePageAndNothingOfOtherTabs(t *testing.T) {
	site, agent, other := slowSite(t), fresh(t, api.TokenTerms{Site: []string{"127.0.0.1"}}), fresh(t, api.TokenTerms{})
	framed := h.OnHost("closed.test", site.Page(`<script>setInterval(function forbiddenWork() {}, 5)</script>`))
	agent.Navigate(site.Page(slow+`<script>fetch('/api?token=t0psecret')</script><iframe src="`+framed+`"></iframe>`, "Set-Cookie", "id=t0psecret", "X-Api-Key", "t0psecret"))
	agent.Fails(fault.UnknownHandle, "perf.trace.stop", nil)
	agent.CLI("perf", "trace", "start", "--reload")
	other.Navigate(h.OnHost("unrelated.test", site.Page(slow)))
	other.Fails(fault.RateLimited, "perf.trace.start", nil)
	agent.Text("click", P{"target": "button"})
	result := h.Call(agent, api.TraceStop, P{"file": "trace.json"})
	h.Equal(t, result.LongTasks > 0 && result.LongestMS >= 240 && result.BusyMS["script"] >= 200, true)
	h.Contains(t, result.Text(), "crunch "+site.URL+"/slow.js")
	h.Lacks(t, read(t, agent, "trace.json"), "unrelated.test", "t0psecret", "forbiddenWork")
	h.Contains(t, openInDevTools(t, read(t, agent, "trace.json")), site.URL, "crunch")

	// A trace goes along into another site's process.
	other.Text("perf.trace.start", nil)
	other.Navigate(h.OnHost("next.test", site.Page(slow+`<script>crunch()</script>`)))
	h.Contains(t, other.Text("perf.trace.stop", nil), "next.test")

	// A session that ends lets the next one trace.
	other.Text("perf.trace.start", nil)
	other.Text("session.end", nil)
	h.Eventually(t, "a new trace starts", func() bool { return agent.Try(api.FormatText, "perf.trace.start", nil).OK })
}

func TestHeapSnapshotsAndLighthouseNeedLaunchMode(t *testing.T) {
	agent := h.Open(t, `<script>class Leak { constructor() { this.a = this.b = this.c = 1 } }; leaks = Array.from({length: 50000}, () => new Leak());
		lost = document.createElement('div')</script>`)
	result := h.Call(agent, api.PerfHeap, P{"file": "page.heapsnapshot"})
	h.Contains(t, result.Text(), `in 50000 "Leak"`)
	h.Equal(t, result.Detached > 0, true)
	var snapshot struct {
		Snapshot struct {
			Nodes int `json:"node_count"`
		}
	}
	h.Check(t, json.Unmarshal([]byte(read(t, agent, "page.heapsnapshot")), &snapshot))
	h.Equal(t, snapshot.Snapshot.Nodes, result.Objects)

	person := guest(t)
	person.Navigate(h.OnHost("person.test", h.NewSite(t).Page("<p>Hello")))
	h.Contains(t, person.Fails(fault.Unsupported, "perf.heap", nil), "only in a throwaway browser")
	h.Contains(t, person.Fails(fault.Unsupported, "perf.lighthouse", nil), "only in a throwaway browser")
}

// openInDevTools has the browser's own DevTools parse a trace, and returns the page and the sampled functions that it finds.
func openInDevTools(t *testing.T, trace string) string {
	t.Helper()
	const address = "devtools://devtools/bundled/models/trace/trace.js"
	pipe := h.Shared().Launched().Pipe
	h.Check(t, pipe.Call(h.Context(t), "", "Target.createTarget", bridge.Params{"url": address}, nil))
	devTools := h.Shared().View(t, address)
	defer func() {
		h.Check(t, pipe.Call(h.Context(t), "", "Target.closeTarget", bridge.Params{"targetId": devTools.TargetID}, nil))
	}()
	devTools.Until(`location.protocol === 'devtools:' && document.readyState === 'complete'`)
	return devTools.Eval(`import(location.href).then(async ({TraceModel}) => {
		const model = TraceModel.Model.createWithAllHandlers();
		await model.parse((` + trace + `).traceEvents);
		const {Meta, Renderer} = model.parsedTrace().data;
		const entries = [...Renderer.processes.values()].flatMap(({threads}) => [...threads.values()]).flatMap(({entries}) => entries);
		return [Meta.mainFrameURL, ...new Set(entries.map((entry) => entry.callFrame?.functionName))];
	})`)
}
