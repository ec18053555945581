package harness

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/client"
)

// P is an operation's parameters.
type P = map[string]any

var sessions atomic.Int64

// Agent is one session, driven through the public Go client. It ends with the test.
type Agent struct {
	*client.Client
	Machine *Machine
	Session string

	t testing.TB
}

// Agent returns a new session of the machine's owner. Relative paths are in the machine's Dir.
func (m *Machine) Agent(t testing.TB) *Agent {
	t.Helper()
	agent := &Agent{Machine: m, Session: fmt.Sprint("test", sessions.Add(1)), t: t}
	var err error
	agent.Client, err = client.New(client.Options{Home: m.Home, Session: agent.Session, Dir: m.Dir, NoStart: true})
	Check(t, err)
	t.Cleanup(func() {
		ctx, cancel := context.WithTimeout(context.Background(), Timeout)
		defer cancel()
		agent.Do(ctx, api.Call{Op: api.SessionEnd.Name, Params: json.RawMessage(`{"timeout": "1s"}`)})
	})
	return agent
}

// Try makes a call and returns however it ended. It is safe to use from any goroutine.
func (a *Agent) Try(format api.Format, op string, params P) client.Reply {
	encoded, err := json.Marshal(params)
	if err != nil {
		return client.Reply{Outcome: api.Failed(err)}
	}
	return a.Do(a.t.Context(), api.Call{Op: op, Params: encoded, Format: format})
}

func (a *Agent) succeed(format api.Format, op string, params P) client.Reply {
	a.t.Helper()
	reply := a.Try(format, op, params)
	if !reply.OK {
		a.t.Fatalf("%s %v failed: %s: %s\n%s", op, params, reply.Error.Code, reply.Error.Message, reply.Text)
	}
	return reply
}

// Text makes a call that must succeed, and returns what a terminal or a model would get.
func (a *Agent) Text(op string, params P) string {
	a.t.Helper()
	return a.succeed(api.FormatText, op, params).Text
}

// Call makes a call that must succeed, and returns its typed result.
func Call[Params any, R api.Result](a *Agent, op api.Op[Params, R], params P) (result R) {
	a.t.Helper()
	Check(a.t, json.Unmarshal(a.succeed(api.FormatJSON, op.Name, params).Result, &result))
	return result
}

// Fails makes a call that must fail with that code, a hint and a message that says these things. It returns the message.
// A call with a timeout of its own is tried again with a longer one while it only runs out of time.
func (a *Agent) Fails(code fault.Code, op string, params P, says ...string) string {
	a.t.Helper()
	reply := a.Try(api.FormatText, op, params)
	for longer := range longerTimeouts(params["timeout"]) {
		if !mayBeStall(reply.Error, code, says) {
			break
		}
		params = maps.Clone(params)
		params["timeout"] = longer
		reply = a.Try(api.FormatText, op, params)
	}
	if reply.OK {
		a.t.Fatalf("%s %v succeeded, and should fail with %s:\n%s", op, params, code, reply.Text)
	}
	if reply.Error.Code != code || reply.Error.Hint == "" {
		a.t.Fatalf("%s %v should fail with %s and a hint: %+v", op, params, code, *reply.Error)
	}
	Contains(a.t, reply.Error.Message, says...)
	return reply.Error.Message
}

// longerTimeouts doubles a timeout such as "200ms" up to half of Timeout. Anything else gives none.
func longerTimeouts(given any) iter.Seq[string] {
	return func(yield func(string) bool) {
		limit, _ := time.ParseDuration(fmt.Sprint(given))
		for limit *= 2; limit > 0 && limit <= Timeout/2 && yield(limit.String()); {
			limit *= 2
		}
	}
}

// mayBeStall reports whether a failure differs from the wanted one as it would if the machine had stood still.
func mayBeStall(failure *fault.Error, wanted fault.Code, says []string) bool {
	if failure == nil || !fault.Is(failure, fault.Timeout, fault.TabUnresponsive) {
		return false
	}
	return failure.Code != wanted || slices.ContainsFunc(says, func(part string) bool { return !strings.Contains(failure.Message, part) })
}

// Navigate loads a URL in the session's own tab, with its frames and images.
func (a *Agent) Navigate(url string) api.PageResult {
	a.t.Helper()
	result := Call(a, api.Navigate, P{"url": url})
	if result.Loading {
		a.Text("wait", P{"load": "load", "timeout": Timeout.String()})
	}
	return result
}

// Eval returns a script's value: a string as it is, and anything else as JSON.
func (a *Agent) Eval(js string) string {
	a.t.Helper()
	value := Call(a, api.Eval, P{"js": js}).Value
	text := string(value)
	_ = json.Unmarshal(value, &text)
	return text
}

// Until waits for a script's value to be true.
func (a *Agent) Until(js string) {
	a.t.Helper()
	Eventually(a.t, js, func() bool { return a.Try(api.FormatText, "eval", P{"js": js}).Text == "true" })
}

// CLI runs the built binary in this session. It must succeed.
func (a *Agent) CLI(args ...string) string {
	a.t.Helper()
	return a.Machine.Run(a.t, append([]string{"--session", a.Session}, args...)...)
}
