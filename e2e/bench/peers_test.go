package bench

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	h "tabwire/e2e/harness"
)

// startChromium returns the address of a new browser's debugging port, that far away.
func startChromium(t h.Scope, distance time.Duration) string {
	address := strings.Split(h.DirectBrowser(t), "/")[2]
	if distance == 0 {
		return address
	}
	return h.NewNetwork(t, address, h.Shape{RoundTrip: distance}).Address
}

func ownHome(t h.Scope, env ...string) *h.Machine {
	m := h.NewMachine(t)
	m.Env = append([]string{"HOME=" + m.Dir, "XDG_CONFIG_HOME=" + m.Dir, "XDG_CACHE_HOME=" + m.Dir, "XDG_RUNTIME_DIR="}, env...)
	return m
}

func startPeers(t h.Scope, distance time.Duration) []*tool {
	return []*tool{
		playwright(t, startChromium(t, distance)), devTools(t, startChromium(t, distance)), agentBrowserTool(t, startChromium(t, distance)),
	}
}

func nodeServer(t h.Scope, name string, m *h.Machine, script string, args ...string) (*tool, func(string, h.P) answer) {
	peer := &tool{name: name, calls: &transcript{}}
	args = append([]string{filepath.Join(h.Root(), "node_modules", script)}, args...)
	mcp := startMCP(t, m.Command(context.Background(), "node", args...), peer.calls)
	peer.toolList, peer.processes = mcp.toolList(), func() []int { return []int{mcp.process.Pid} }
	return peer, mcp.call
}

// after returns what the pattern's group matches in text.
func after(t h.Scope, text, pattern string) string {
	match := regexp.MustCompile(pattern).FindStringSubmatch(text)
	if match == nil {
		t.Fatalf("%s is not in:\n%.2000s", pattern, text)
	}
	return match[1]
}

func playwright(t h.Scope, address string) *tool {
	peer, call := nodeServer(t, "Playwright MCP", ownHome(t), "@playwright/mcp/cli.js",
		"--cdp-endpoint", "http://"+address, "--timeout-settle", "0", "--snapshot-mode", "none", "--codegen", "none")
	peer.open = func(url string) { call("browser_navigate", h.P{"url": url}) }
	peer.eval = func(js string) string { return call("browser_evaluate", h.P{"function": "() => " + js}).text }
	script := func(n int, target func(field) string, last string) answer {
		code := "async (page) => {"
		for _, f := range formFields(n) {
			method := map[string]string{"textbox": "fill('%s')", "combobox": "selectOption('%s')", "checkbox": "setChecked(%s)"}[f.role]
			code += fmt.Sprintf("await page.locator('%s')."+method+";", target(f), f.value)
		}
		return call("browser_run_code_unsafe", h.P{"code": code + last + "}"})
	}
	peer.ways = map[action][]way{
		evaluate: {func(n int) answer { return answer{text: peer.eval(sum(n))} }},
		click:    {func(int) answer { return call("browser_click", h.P{"target": "#terms"}) }},
		fillForm: {
			func(n int) answer {
				var fields []h.P
				for _, f := range formFields(n) {
					fields = append(fields, h.P{"target": "#" + f.id, "name": f.label, "type": f.role, "value": f.value})
				}
				return call("browser_fill_form", h.P{"fields": fields})
			},
			func(n int) answer { return script(n, func(f field) string { return "#" + f.id }, "") },
		},
		outline:    {func(int) answer { return call("browser_snapshot", h.P{}) }},
		screenshot: {func(int) answer { return call("browser_take_screenshot", h.P{"type": "jpeg", "scale": "css"}) }},
	}
	peer.tasks = map[task]func(string){
		submitForm: func(url string) {
			peer.open(url)
			page := call("browser_snapshot", h.P{}).text
			ref := func(f field) string { return "aria-ref=" + after(t, page, f.role+` "`+f.label+`".*\[ref=(\w+)`) }
			script(taskValues, ref, "await page.locator('"+ref(field{role: "button", label: "Submit"})+"').click();"+
				"return page.getByRole('status').innerText();")
		},
		findRow: func(url string) {
			peer.open(url)
			call("browser_find", h.P{"text": wantedRow})
		},
		findFault: func(url string) {
			peer.open(url)
			call("browser_console_messages", h.P{"level": "error"})
			call("browser_network_requests", h.P{"static": false})
		},
		renderError: func(url string) {
			peer.open(url)
			call("browser_console_messages", h.P{"level": "error"})
		},
		syntaxError: func(url string) {
			peer.open(url)
			peer.eval(overlayScript)
		},
		refusedCall: func(url string) {
			peer.open(url)
			call("browser_click", h.P{"target": "text=Save"})
			index := after(t, call("browser_network_requests", h.P{"static": false}).text, `(\d+)\. .*/api/orders`)
			call("browser_network_request", h.P{"index": json.Number(index), "part": "response-body"})
		},
		wrongStyle: func(url string) {
			peer.open(url)
			peer.eval(ruleScript)
		},
	}
	return peer
}

func devTools(t h.Scope, address string) *tool {
	peer, callAny := nodeServer(t, "DevTools MCP", ownHome(t, "CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS=1"), ".bin/chrome-devtools-mcp",
		"--browser-url", "http://"+address, "--no-usage-statistics", "--no-performance-crux")
	call := func(name string, arguments h.P) answer {
		arguments["pageId"] = 1
		return callAny(name, arguments)
	}
	// It acts only on the ids of a snapshot.
	var page string
	uid := func(role, label string) string { return after(t, page, `uid=(\S+) `+role+` "`+label+`"`) }
	peer.open = func(url string) {
		if call("navigate_page", h.P{"url": url}); strings.HasSuffix(url, formPage) {
			page = call("take_snapshot", h.P{}).text
		}
	}
	peer.eval = func(js string) string {
		return call("evaluate_script", h.P{"function": "() => " + js, "waitForStableDom": false}).text
	}
	fill := func(n int) answer {
		var elements []h.P
		for _, f := range formFields(n) {
			elements = append(elements, h.P{"uid": uid(f.role, f.label), "value": f.value})
		}
		return call("fill_form", h.P{"elements": elements})
	}
	peer.ways = map[action][]way{
		evaluate:   {func(n int) answer { return answer{text: peer.eval(sum(n))} }},
		click:      {func(int) answer { return call("click", h.P{"uid": uid("checkbox", "Accept terms")}) }},
		fillForm:   {fill},
		outline:    {func(int) answer { return call("take_snapshot", h.P{}) }},
		screenshot: {func(int) answer { return call("take_screenshot", h.P{"format": "jpeg", "quality": 80}) }},
	}
	peer.tasks = map[task]func(string){
		submitForm: func(url string) {
			peer.open(url)
			fill(taskValues)
			call("click", h.P{"uid": uid("button", "Submit"), "includeSnapshot": true})
		},
		findRow: func(url string) {
			peer.open(url)
			peer.eval(rowScript)
		},
		findFault: func(url string) {
			peer.open(url)
			call("list_console_messages", h.P{})
			call("list_network_requests", h.P{})
		},
		renderError: func(url string) {
			peer.open(url)
			call("list_console_messages", h.P{"types": []string{"error"}, "includeStackTraces": true})
		},
		syntaxError: func(url string) {
			peer.open(url)
			peer.eval(overlayScript)
		},
		refusedCall: func(url string) {
			peer.open(url)
			page = call("take_snapshot", h.P{}).text
			call("click", h.P{"uid": uid("button", "Save")})
			id := after(t, call("list_network_requests", h.P{"resourceTypes": []string{"fetch"}}).text, `reqid=(\d+) POST`)
			call("get_network_request", h.P{"reqid": json.Number(id)})
		},
		wrongStyle: func(url string) {
			peer.open(url)
			page = call("take_snapshot", h.P{}).text
			call("get_css_styles", h.P{"uid": after(t, page, `uid=(\S+) [^\n]*"Lima"`)})
		},
	}
	return peer
}

func agentBrowserTool(t h.Scope, address string) *tool {
	_, port, _ := strings.Cut(address, ":")
	m, peer := ownHome(t, "AGENT_BROWSER_CDP="+port), &tool{name: "agent-browser", calls: &transcript{}}
	cli := commandLine(t, m, *agentBrowser, peer.calls)
	cli("open", "about:blank")
	t.Cleanup(func() { cli("close") })
	mcp := startMCP(t, m.Command(context.Background(), *agentBrowser, "mcp"), peer.calls)
	call := func(name string, arguments h.P) answer { return mcp.call("agent_browser_"+name, arguments) }
	peer.toolList = mcp.toolList()
	peer.processes = func() []int {
		text, err := os.ReadFile(filepath.Join(m.Dir, ".agent-browser", "default.pid"))
		h.Check(t, err)
		daemon, err := strconv.Atoi(strings.TrimSpace(string(text)))
		h.Check(t, err)
		return []int{daemon, mcp.process.Pid}
	}
	peer.open = func(url string) { cli("open", url) }
	peer.eval = func(js string) string { return cli("eval", js).text }
	steps := func(n int, target func(field) string) []string {
		list := []string{"batch", "--bail"}
		for _, f := range formFields(n) {
			step := map[string]string{"textbox": "fill %s %s", "combobox": "select %s %s", "checkbox": "check %[1]s"}[f.role]
			list = append(list, fmt.Sprintf(step, target(f), f.value))
		}
		return list
	}
	peer.ways = map[action][]way{
		evaluate: {func(n int) answer { return cli("eval", sum(n)) }, func(n int) answer { return call("eval", h.P{"script": sum(n)}) }},
		click:    {func(int) answer { return cli("click", "#terms") }, func(int) answer { return call("click", h.P{"selector": "#terms"}) }},
		fillForm: {func(n int) answer { return cli(steps(n, func(f field) string { return "#" + f.id })...) }},
		outline:  {func(int) answer { return cli("snapshot", "-i") }, func(int) answer { return call("snapshot", h.P{}) }},
		screenshot: {
			func(int) answer { return call("screenshot", h.P{"format": "jpeg", "quality": 80}) },
			func(int) answer {
				cli("screenshot", "--screenshot-format", "jpeg", "--screenshot-quality", "80", m.Dir+"/page.jpg")
				image, err := os.ReadFile(m.Dir + "/page.jpg")
				h.Check(t, err)
				h.Check(t, os.Remove(m.Dir+"/page.jpg"))
				return answer{image: image}
			},
		},
		command: {func(n int) answer { return cli("eval", sum(n)) }},
	}
	peer.ways[clickCommand], peer.ways[fillSteps] = peer.ways[click][:1], peer.ways[fillForm]
	peer.tasks = map[task]func(string){
		submitForm: func(url string) {
			page := cli("batch", "open "+url, "snapshot -i").text
			ref := func(f field) string { return "@" + after(t, page, f.role+` "`+f.label+`".*ref=(\w+)`) }
			cli(append(steps(taskValues, ref), "click "+ref(field{role: "button", label: "Submit"}), "get text [role=status]")...)
		},
		findRow: func(url string) {
			peer.open(url)
			peer.eval(rowScript)
		},
		findFault: func(url string) {
			cli("batch", "--json", "--omit-command", "open "+url, "errors", "network requests --status 4xx")
		},
		renderError: func(url string) { cli("batch", "--json", "--omit-command", "errors --clear", "open "+url, "errors") },
		syntaxError: func(url string) {
			peer.open(url)
			peer.eval(overlayScript)
		},
		refusedCall: func(url string) {
			listed := cli("batch", "open "+url, "network requests --clear", "find text Save click", "wait [role=alert]", "network requests --status 4xx").text
			cli("network", "request", after(t, listed, `\[([\w.]+)\] POST`))
		},
		wrongStyle: func(url string) {
			peer.open(url)
			peer.eval(ruleScript)
		},
	}
	return peer
}
