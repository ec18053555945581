package bench

import (
	"context"
	"time"

	"tabwire/auth/home"
	"tabwire/broker"
	"tabwire/broker/api"
	h "tabwire/e2e/harness"
)

// laptop is the browser's machine.
type laptop struct {
	*h.Machine
	broker *h.Process
}

func startLaptop(t h.Scope) *laptop {
	l := &laptop{Machine: h.NewMachine(t)}
	l.broker = l.StartDaemon(t, home.Broker, "--launch", "--headless", "--ssh", "127.0.0.1:0", "--bridge", "127.0.0.1:0", "--browser-arg="+h.ResolverRules)
	return l
}

// tabwire is an agent's machine, whose link reaches the broker through the SSH tunnel.
type tabwire struct {
	*tool
	*h.Machine
	link *h.Process
	mcp  *mcpClient
}

func (l *laptop) join(t h.Scope, owner string, distance time.Duration) *tabwire {
	running, err := broker.ReadRunning(l.Home)
	h.Check(t, err)
	address := running.SSH
	if distance > 0 {
		address = h.NewNetwork(t, address, h.Shape{RoundTrip: distance}).Address
	}
	w := &tabwire{tool: &tool{name: "tabwire", calls: &transcript{}}, Machine: h.NewMachine(t)}
	h.Equal(t, w.Try(t, l.Run(t, "invite", owner, "--address", address), "join", "-").Status, 0)
	w.Run(t, "stop") // As a child, the link has a known process id.
	w.link = w.StartDaemon(t, home.Link)
	w.mcp = startMCP(t, w.Command(context.Background(), h.Binary(), "mcp", "--session", "default"), w.calls)
	w.toolList = w.mcp.toolList()
	w.processes = func() []int { return []int{l.broker.Pid, w.link.Pid, w.mcp.process.Pid} }

	call, cli := w.mcp.call, commandLine(t, w.Machine, h.Binary(), w.calls)
	w.open = func(url string) { call("navigate", h.P{"url": url}) }
	w.eval = func(js string) string { return call("eval", h.P{"js": js}).text }
	w.ways = map[action][]way{
		evaluate: {func(n int) answer { return call("eval", h.P{"js": sum(n)}) }},
		click:    {func(int) answer { return call("click", h.P{"target": "#terms"}) }},
		fillForm: {func(n int) answer {
			return call("form_fill", h.P{"fields": fieldsBy(n, func(f field) string { return "#" + f.id })})
		}},
		outline:      {func(int) answer { return call("snapshot", h.P{}) }},
		screenshot:   {func(int) answer { return call("screenshot", h.P{}) }},
		command:      {func(n int) answer { return cli("eval", sum(n)) }},
		clickCommand: {func(int) answer { return cli("click", "#terms") }},
		fillSteps: {func(n int) answer {
			var steps []h.P
			for _, f := range formFields(n) {
				steps = append(steps, h.P{"op": "fill", "target": "#" + f.id, "text": f.value})
			}
			return call("batch", h.P{"steps": steps})
		}},
		batch: {func(n int) answer {
			return call("batch", h.P{"steps": []h.P{
				{"op": "fill", "target": "#first", "text": sum(n)}, {"op": "click", "target": "#terms"}, {"op": "eval", "js": "eval(first.value)"},
			}})
		}},
	}
	w.tasks = map[task]func(string){
		submitForm: func(url string) {
			page := call("navigate", h.P{"url": url}).text
			fields := fieldsBy(taskValues, func(f field) string { return h.RefOf(t, page, f.role+` "`+f.label+`"`) })
			call("form_fill", h.P{"fields": fields, "submit": h.RefOf(t, page, `button "Submit"`)})
		},
		findRow: func(url string) {
			call("navigate", h.P{"url": url, "brief": true})
			call("find", h.P{"role": "row", "text": wantedRow})
		},
		findFault: w.open, renderError: w.open, syntaxError: w.open,
		refusedCall: func(url string) {
			w.open(url)
			call("click", h.P{"target": "text=Save"})
		},
		wrongStyle: func(url string) {
			w.open(url)
			call("call", h.P{"op": "inspect.rules", "target": ".total", "property": "color"})
		},
	}
	return w
}

// fieldsBy keeps the page's order, which a map would lose.
func fieldsBy(n int, target func(field) string) (fields api.Pairs) {
	for _, f := range formFields(n) {
		fields = append(fields, api.Pair{Key: target(f), Value: f.value})
	}
	return fields
}
