package debug

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"tabwire/broker/api"
	h "tabwire/e2e/harness"
)

func awaitConsole(t *testing.T, agent *h.Agent, parts ...string) {
	t.Helper()
	for _, part := range parts {
		h.Eventually(t, "the console has "+part, func() bool { return strings.Contains(agent.Text("console", nil), part) })
	}
}

func TestConsoleHasLoadErrorsFramesAndWorkers(t *testing.T) {
	site, agent := h.NewSite(t), h.Shared().Agent(t)
	frame := h.OnHost("other.test", site.Page(`<script>throw new Error('in frame')</script>`))
	worker := site.Serve("/worker.js", "text/javascript", `console.log('in worker'); fetch('`+frame+`').catch(() => {})`)
	agent.Navigate(site.Page(`<script>console.debug('d'); console.log('n=%d', 3, {a: 1}); console.warn('w'); null.x</script>
		<script>Promise.reject(new Error('rejected')); new Worker('` + worker + `')</script><iframe src="` + frame + `"></iframe>`))
	awaitConsole(t, agent, "info: n=3 {a: 1}", "error: Uncaught TypeError", "rejected", "in frame", "in worker", "blocked by CORS policy")
	h.Equal(t, strings.Count(agent.Text("console", nil), "in worker"), 1)
	h.Lacks(t, agent.Text("console", nil), "times)")
	h.Lacks(t, agent.CLI("console", "--level", "warn"), "n=3", "debug:")

	cursor := h.Call(agent, api.Console, nil).Cursor
	agent.Eval(`console.log('later'); console.log('later'); console.log('\x1b[2Jline\nerror: forged')`)
	h.Equal(t, agent.Text("console", h.P{"since": cursor, "clear": true}),
		fmt.Sprintf("info: later (2 times)\ninfo: \\u001b[2Jline error: forged\n(cursor %d)", cursor+3))
	h.Contains(t, agent.Text("console", nil), "no messages")
}

func TestConsoleIsReadableBehindADialog(t *testing.T) {
	agent := h.Open(t, ``)
	agent.Try(api.FormatText, "eval", h.P{"js": `console.error('before'); alert('stop')`})
	h.Contains(t, agent.Text("console", nil), "error: before")
}

// Chrome spends about half a millisecond of processor time on each line, so the full flood is not the default.
var floodLines = flag.Int("flood", 20_000, "lines that the flooding page logs, in multiples of 5000")

func TestConsoleBearsAFlood(t *testing.T) {
	// The flood would hold up the tests that share a browser.
	agent := h.NewStack(t, h.Options{}).Agent(t)
	// Nothing can hold back a method that the page has taken for itself.
	agent.Navigate(h.NewSite(t).Page(`<script>const {log} = console</script>`))
	// In bursts, since on a loaded machine Chrome stops an extension's worker that is too far behind.
	for burst := range *floodLines / 5000 {
		agent.Text("eval", h.P{"js": fmt.Sprintf(`for (let i = 1; i <= 5000; i++) log(%d + i)`, burst*5000), "timeout": "5m"})
	}
	log := h.Call(agent, api.Console, nil)
	h.Equal(t, log.Entries[len(log.Entries)-1].Text, fmt.Sprint(*floodLines))
	h.Equal(t, []int{len(log.Entries), log.Older, log.Dropped}, []int{30, 970, *floodLines - 1000})

	var saved []api.ConsoleMessage
	h.Check(t, json.Unmarshal(readFile(t, h.Call(agent, api.Console, h.P{"file": "all.json"}).File), &saved))
	h.Equal(t, len(saved), 1000)

	t.Log("more than the extension's socket could hold disconnects nobody")
	agent.Text("eval", h.P{"js": `for (let i = 1; i <= 140; i++) log(i + 'x'.repeat(1 << 20))`, "timeout": "5m"})
	h.Contains(t, agent.Text("console", h.P{"limit": 1}), "140xxx")
	h.Equal(t, h.Call(agent, api.Metrics, nil).BrowserReconnects, 0)

	t.Log("a flood that goes on is held in the page, and every line is still counted")
	flooding := h.NewSite(t).Page(`<button onclick="console.error('the one error')">Fail</button><script>
		const {log} = console, isHeld = () => console.log !== log
		let lines = 0, heldLines = 0
		const flood = setInterval(() => { for (let i = 0; i < 500; i++) { heldLines += isHeld(); console.log('line ' + ++lines) } }, 50)
	</script>`)
	agent.Navigate(flooding)
	counted := func() int {
		log = h.Call(agent, api.Console, nil)
		return len(log.Entries) + log.Older + log.Dropped - *floodLines - 140
	}
	agent.Text("wait", h.P{"js": "heldLines > 3000", "timeout": "1m"})
	h.Contains(t, agent.Text("click", h.P{"target": "button"}), "console error: the one error")
	logged, _ := strconv.Atoi(agent.Eval("lines"))
	if count := counted(); count <= logged {
		t.Errorf("the log accounts for %d lines, of %d so far", count, logged)
	}
	logged, _ = strconv.Atoi(agent.Eval("clearInterval(flood), lines"))
	agent.Text("wait", h.P{"js": "!isHeld()"})
	h.Equal(t, counted(), logged+1)
	h.Equal(t, log.Entries[len(log.Entries)-1].Text, fmt.Sprint("line ", logged))

	t.Log("a dialog keeps them there, and they come before the page is left")
	agent.Navigate(flooding)
	agent.Text("wait", h.P{"js": "heldLines > 1500", "timeout": "1m"})
	agent.Eval(`document.querySelector('button').onclick = () => { clearInterval(flood); alert('left at ' + lines); location = 'about:blank' }, 0`)
	agent.Text("click", h.P{"target": "button"})
	h.Contains(t, strings.Join(agent.Try(api.FormatText, "console", nil).Notes, "\n"), "may hold newer console lines")
	_, last, _ := strings.Cut(h.Call(agent, api.DialogShow, nil).Dialog.Message, "left at ")
	agent.Text("dialog.accept", nil)
	agent.Text("wait", h.P{"url": "about:blank"})
	h.Equal(t, fmt.Sprint(counted()-logged-1), last)
	h.Equal(t, log.Entries[len(log.Entries)-1].Text, "line "+last)
}

func TestAPageThatLogsInAnEndlessLoopLosesTheDebuggerAndNoOtherOwnerDoes(t *testing.T) {
	stack, site := h.NewStack(t, h.Options{}), h.NewSite(t)
	quiet, loud := stack.Agent(t), stack.Join(t, api.InviteParams{}).Agent(t)
	quiet.Navigate(site.Page(`<button>Go</button>`))
	loud.Navigate(h.OnHost("loud.test", site.Page(``)))
	loud.Try(api.FormatText, "eval", h.P{"js": `for (let n = 0; ; n++) console.log('line', n)`, "timeout": "100ms"})
	h.Eventually(t, "its owner is told", func() bool {
		return strings.Contains(strings.Join(loud.Try(api.FormatText, "access", nil).Notes, "\n"), "let go of it")
	})
	h.Contains(t, quiet.Text("snapshot", h.P{"timeout": "1m"}), `button "Go"`)
	h.Contains(t, loud.Text("console", h.P{"limit": 1}), "info: line ")
	loud.Text("reload", h.P{"timeout": "1m"})
	h.Equal(t, loud.Eval("location.hostname"), "loud.test")
}

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	h.Check(t, err)
	return content
}

func writeFile(t *testing.T, dir, name, content string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	h.Check(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func TestStacksAreSourceMapped(t *testing.T) {
	site, agent := h.NewSite(t), h.Shared().Agent(t)
	// Its one mapping leads from the start of line 1 to line 42, column 5.
	site.Serve("/good.js.map", "application/json", `{"version":3,"sources":["src/cart.ts"],"mappings":"AAyCI"}`)
	site.Serve("/torn.js.map", "application/json", `{"version":3,"sections":[{}]}`)
	page := ""
	for _, name := range []string{"good", "torn", "lost"} {
		page += `<script src="` + site.Serve("/"+name+".js", "text/javascript",
			`function `+name+`() { throw new Error('`+name+`') } try { `+name+`() } catch (e) { console.error(e) }`+"\n//# sourceMappingURL="+name+".js.map") + `"></script>`
	}
	agent.Navigate(site.Page(page))
	h.Contains(t, agent.Text("console", nil), "at good (src/cart.ts:42)", "at torn ("+site.URL+"/torn.js:1:",
		"torn.js: it is malformed", "lost.js: HTTP 404")
	h.Lacks(t, agent.Text("network", nil)+agent.Text("console", nil), ".js.map")
	h.Equal(t, agent.Eval("debugger; 1"), "1")
}

func TestConsoleMasksAFlatObjectAndAFailedRequest(t *testing.T) {
	agent := h.Open(t, `<script>console.log({password: 'hunter2'})</script>`)
	agent.Eval(`fetch('/missing?access_token=hunter2').then(() => 0)`)
	h.Eventually(t, "Chrome logs the request", func() bool { return strings.Contains(agent.Text("console", nil), "/missing") })
	h.Lacks(t, agent.Text("console", nil), "hunter2")
}
