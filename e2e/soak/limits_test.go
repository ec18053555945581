//go:build linux

package soak

import (
	"context"
	"net"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	h "tabwire/e2e/harness"
	"tabwire/tunnel"
)

// excess is one step further past a limit. It returns the refusal, once there is one.
type excess func(t *testing.T, greedy *h.Agent, step int) *fault.Error

func TestPastEachLimit(t *testing.T) {
	r := newRig(t)
	h.Check(t, unix.Prlimit(r.broker.Pid, unix.RLIMIT_DATA, &unix.Rlimit{Cur: memoryCap, Max: memoryCap}, nil))
	bystander := r.agent(r.join("bystander", r.running.SSH))
	page := h.NewSite(t).Page("")
	bystander.Navigate(page)
	life, end := context.WithCancel(t.Context())
	var watching sync.WaitGroup
	defer watching.Wait()
	defer end()
	watching.Go(func() { keepWorking(life, t, bystander) })

	failure := func(greedy *h.Agent, op string, params h.P) *fault.Error {
		return greedy.Try(api.FormatText, op, params).Error
	}
	limits := []struct {
		name  string
		code  fault.Code
		steps int
		step  excess
	}{
		{"sessions", fault.RateLimited, h.MaxSessionsPerOwner + 1, func(t *testing.T, greedy *h.Agent, step int) *fault.Error {
			return greedy.Do(t.Context(), api.Call{Op: "metrics", Session: strconv.Itoa(step)}).Error
		}},
		{"calls", fault.RateLimited, 1000, func(_ *testing.T, greedy *h.Agent, _ int) *fault.Error {
			return failure(greedy, "batch", h.P{"steps": slices.Repeat([]h.P{{"op": "forward.list"}}, 200)})
		}},
		{"streams", fault.RateLimited, 513, func(t *testing.T, greedy *h.Agent, _ int) *fault.Error {
			return refusalOn(open(t, greedy, api.StreamHold))
		}},
		{"buffered", fault.RateLimited, 1, func(t *testing.T, greedy *h.Agent, _ int) *fault.Error {
			// Each request stops a byte short, so the broker must hold all of it.
			const size, requests = 20 << 20, 5
			header := []byte{byte(tunnel.FrameMessage), size >> 24, size >> 16 & 0xff, 0, 0}
			return firstRefusal(t, greedy, requests, func(conn *tunnel.Conn) { _, _ = conn.Write(append(header[:5:5], make([]byte, size-1)...)) })
		}},
		{"spooled", fault.RateLimited, 1, func(t *testing.T, greedy *h.Agent, _ int) *fault.Error {
			files := slices.Repeat([]api.FileInfo{{Name: "huge", Size: api.MaxFileSize}}, 3)
			return firstRefusal(t, greedy, 1, func(conn *tunnel.Conn) {
				_ = conn.Send(tunnel.FrameMessage, api.Request{ID: "huge", Call: api.Call{Op: "upload"}, Files: files})
			})
		}},
		{"frame", fault.TooLarge, 1, func(t *testing.T, greedy *h.Agent, _ int) *fault.Error {
			return firstRefusal(t, greedy, 1, func(conn *tunnel.Conn) { _, _ = conn.Write([]byte{byte(tunnel.FrameMessage), 0x7f, 0, 0, 0}) })
		}},
		{"value", fault.TooLarge, 1, func(_ *testing.T, greedy *h.Agent, _ int) *fault.Error {
			greedy.Navigate(page)
			return failure(greedy, "eval", h.P{"js": "'x'.repeat(" + sized("17e6", "39e6") + ")"})
		}},
		{"tabs", fault.RateLimited, h.MaxTabsPerOwner + 1, func(_ *testing.T, greedy *h.Agent, _ int) *fault.Error {
			return failure(greedy, "tabs.open", nil)
		}},
	}
	// Fifty tabs take too long for the short form.
	for _, limit := range limits[:len(limits)-sized(1, 0)] {
		greedy := r.join(limit.name, r.running.SSH)
		t.Run(limit.name, func(t *testing.T) {
			agent := greedy.Agent(t)
			for step := range limit.steps {
				began := time.Now()
				if refusal := limit.step(t, agent, step); refusal != nil {
					t.Logf("refused in %v: %s", time.Since(began).Round(time.Millisecond), refusal.Message)
					h.Equal(t, refusal.Code, limit.code)
					return
				}
			}
			t.Fatal("it was never refused")
		})
	}
	t.Run("strangers", func(t *testing.T) {
		for _, address := range []string{r.running.SSH, r.running.Bridge} {
			for range 400 {
				silent, err := net.Dial("tcp", address)
				h.Check(t, err)
				t.Cleanup(func() { _ = silent.Close() })
			}
		}
		r.join("latecomer", r.running.SSH).Agent(t).Navigate(page)
	})
	t.Logf("the broker holds %.0f MB", h.ResidentMB(t, r.broker.Pid))
}

func keepWorking(life context.Context, t *testing.T, agent *h.Agent) {
	var slowest time.Duration
	calls := 0
	for pace := time.Tick(10 * time.Millisecond); life.Err() == nil; <-pace {
		began := time.Now()
		if reply := agent.Try(api.FormatText, "eval", h.P{"js": "6 * 7"}); !strings.Contains(reply.Text, "42") {
			t.Errorf("a bystander's call failed: %+v", reply.Error)
			return
		}
		calls, slowest = calls+1, max(slowest, time.Since(began))
	}
	t.Logf("a bystander made %d calls, the slowest in %v", calls, slowest.Round(time.Millisecond))
}

func open(t *testing.T, agent *h.Agent, kind api.StreamKind) *tunnel.Conn {
	conn, _, err := agent.Open(t.Context(), api.Open{Kind: kind, Session: agent.Session})
	h.Check(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}

func refusalOn(conn *tunnel.Conn) *fault.Error {
	if err := conn.ReceiveWithin(h.Timeout, tunnel.FrameMessage, nil); err != nil {
		return fault.From(err)
	}
	return nil
}

// firstRefusal sends on several streams at once, and returns the first answer.
func firstRefusal(t *testing.T, agent *h.Agent, streams int, send func(*tunnel.Conn)) *fault.Error {
	answers := make(chan *fault.Error, streams)
	for range streams {
		conn := open(t, agent, api.StreamCall)
		go func() {
			send(conn)
			answers <- refusalOn(conn)
		}()
	}
	return <-answers
}
