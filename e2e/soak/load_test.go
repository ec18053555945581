//go:build linux

package soak

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	h "tabwire/e2e/harness"
)

const (
	sessionsPerOwner = 4
	// heapSlack allows for what is bounded and stays: buffers, metrics, the tests' own samples.
	heapSlack = 8 << 20
)

// load is owners that take turns at a few tabs. A tab is one owner's at a time, and all its sessions work in it at once.
type load struct {
	*testing.T
	site   *h.Site
	slots  chan struct{}
	tokens atomic.Int64
	// lastTab is some owner's tab, which the others try.
	lastTab atomic.Pointer[string]

	mu        sync.Mutex
	latencies []time.Duration
}

func TestLoad(t *testing.T) {
	stack := h.NewStack(t, h.Options{})
	l := &load{T: t, site: h.NewSite(t), slots: make(chan struct{}, sized(3, 20))}
	l.site.Serve("/work", "text/html", `<!doctype html><h1></h1><button onclick="clicks++">Count</button><input>
		<script>clicks = 0; owner = document.querySelector('h1').textContent = location.hash.slice(1)</script>`)
	var owners [][]*h.Agent
	for range sized(5, 50) {
		machine := stack.Join(t, api.InviteParams{})
		sessions := make([]*h.Agent, sessionsPerOwner)
		for i := range sessions {
			sessions[i] = machine.Agent(t)
		}
		owners = append(owners, sessions)
	}
	l.run(owners, 1, 6)
	l.site.HangUp()
	before := measureUse()

	type stage struct{ owners, turns, calls int }
	for _, s := range sized([]stage{{5, 1, 30}}, []stage{{1, 10, 250}, {10, 3, 250}, {50, 2, 150}}) {
		l.latencies = nil
		began := time.Now()
		l.run(owners[:s.owners], s.turns, s.calls)
		slices.Sort(l.latencies)
		count := len(l.latencies)
		t.Logf("%2d owners: %d calls, %.0f a second, median %v, p99 %v", s.owners, count, float64(count)/time.Since(began).Seconds(),
			l.latencies[count/2].Round(100*time.Microsecond), l.latencies[count*99/100].Round(100*time.Microsecond))
	}

	l.latencies = nil
	awaitUse(t, before, l.site.HangUp)
}

func awaitUse(t *testing.T, before use, hangUp func()) {
	var now use
	defer func() { t.Logf("before: %+v, after: %+v", before, now) }()
	h.Eventually(t, "goroutines, descriptors and memory are back at their starting level", func() bool {
		hangUp()
		now = measureUse()
		return now.goroutines <= before.goroutines && now.descriptors <= before.descriptors && now.heap <= before.heap+heapSlack
	})
}

// run returns once every owner has had its turns, and its sessions have ended.
func (l *load) run(owners [][]*h.Agent, turns, calls int) {
	var running sync.WaitGroup
	for _, sessions := range owners {
		running.Go(func() {
			for range turns {
				l.turn(sessions, calls)
			}
		})
	}
	running.Wait()
	if l.Failed() {
		l.FailNow()
	}
}

func (l *load) turn(sessions []*h.Agent, calls int) {
	first, owner := sessions[0], sessions[0].Machine.Owner
	if foreign := l.lastTab.Load(); foreign != nil {
		if reply := first.Try(api.FormatText, "snapshot", h.P{"tab": *foreign}); reply.OK || reply.Error.Code != fault.TabNotFound {
			l.Errorf("%s reached the tab of another owner, or a closed one: %+v", owner, reply.Outcome)
		}
	}
	l.slots <- struct{}{}
	defer func() { <-l.slots }()
	words := strings.Fields(l.expect(first, "navigate", h.P{"url": l.site.URL + "/work#" + owner}, "#"+owner+"\n"))
	if l.Failed() {
		return
	}
	tab := words[1]
	l.lastTab.Store(&tab)

	var clicks atomic.Int64
	var working sync.WaitGroup
	for _, session := range sessions {
		working.Go(func() {
			for n := 0; n < calls && !l.Failed(); n++ {
				token := fmt.Sprint("<", l.tokens.Add(1), ">")
				switch n % 10 {
				case 1:
					l.expect(session, "click", h.P{"tab": tab, "target": "button"}, `clicked button "Count"`)
					clicks.Add(1)
				case 2:
					l.expect(session, "fill", h.P{"tab": tab, "target": "input", "text": token}, `= "`+token+`"`)
				case 3:
					l.expect(session, "snapshot", h.P{"tab": tab}, `"`+owner+`"`)
				default:
					l.expect(session, "eval", h.P{"tab": tab, "js": "owner + '" + token + "'"}, owner+token)
				}
			}
		})
	}
	working.Wait()
	l.expect(first, "eval", h.P{"js": "`<${clicks}>`"}, fmt.Sprint("<", clicks.Load(), ">"))
	for _, session := range slices.Backward(sessions) {
		l.expect(session, "session.end", nil, "")
	}
}

// expect times a call whose answer must hold want.
func (l *load) expect(session *h.Agent, op string, params h.P, want string) string {
	began := time.Now()
	reply := session.Try(api.FormatText, op, params)
	took := time.Since(began)
	if !reply.OK || !strings.Contains(reply.Text, want) {
		l.Errorf("%s: %s %v should answer with %q: %q %+v", session.Machine.Owner, op, params, want, reply.Text, reply.Error)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.latencies = append(l.latencies, took)
	return reply.Text
}

// use is what this process holds. The broker and every link run inside it.
type use struct{ goroutines, descriptors, heap int }

func measureUse() use {
	runtime.GC()
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	descriptors, _ := os.ReadDir("/proc/self/fd")
	return use{runtime.NumGoroutine(), len(descriptors), int(memory.HeapAlloc)}
}
