//go:build linux

package soak

import (
	"context"
	"encoding/json"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"tabwire/broker/api"
	h "tabwire/e2e/harness"
	"tabwire/extension"
)

const (
	resumeLimit = 3 * time.Second
	// pastKeepalive is longer than a tunnel or the extension bears silence.
	pastKeepalive = 21 * time.Second
)

// trial is a rig with two agents at work: one whose link dials, and one that is attached.
type trial struct {
	*rig
	random             *rand.Rand
	network            *h.Network
	dialling, attached *worker
}

// harm does a fault, and returns once the network, the broker and the browser are back.
type harm struct {
	name string
	do   func(*trial)
}

var kills = []harm{
	{"kill the link", func(t *trial) { t.signal(t.linkPID(t.either().Machine), syscall.SIGKILL) }},
	{"kill the carrier", func(t *trial) {
		t.network.Cut()
		t.signal(t.carrierPID(t.attached.Machine), syscall.SIGKILL)
	}},
	{"kill the broker", func(t *trial) {
		t.broker.Crash()
		t.linger(0, time.Second)
		t.startBroker()
	}},
	{"kill the extension's worker", func(t *trial) {
		for _, target := range t.targets(extension.Origin + "/worker/") {
			h.Check(t, t.browser.Pipe.Call(h.Context(t), "", "Target.closeTarget", h.P{"targetId": target}, nil))
		}
	}},
	{"kill a renderer", func(t *trial) {
		var attached struct{ SessionID string }
		pages := t.targets(t.either().url)
		h.Check(t, t.browser.Pipe.Call(h.Context(t), "", "Target.attachToTarget", h.P{"targetId": pages[len(pages)-1], "flatten": true}, &attached))
		// Chrome answers only when the page is loaded again.
		_ = t.browser.Pipe.Call(h.Context(t), attached.SessionID, "Page.crash", h.P{}, nil)
		_ = t.browser.Pipe.Call(h.Context(t), "", "Target.detachFromTarget", h.P{"sessionId": attached.SessionID}, nil)
	}},
	{"kill the browser", func(t *trial) {
		t.signal(-t.browser.PID(), syscall.SIGKILL)
		h.Check(t, t.browser.Close())
		t.startBrowser()
	}},
}

var blackhole = harm{"blackhole the network", func(t *trial) {
	t.network.Blackhole(true)
	t.linger(pastKeepalive, 3*time.Second)
	t.network.Blackhole(false)
}}

var freeze = harm{"freeze a process", func(t *trial) {
	// The last choice is the whole laptop, asleep.
	choices := [][]int{{t.linkPID(t.either().Machine)}, {t.broker.Pid}, {-t.browser.PID()}, {t.broker.Pid, -t.browser.PID()}}
	frozen := choices[t.random.IntN(len(choices))]
	for _, pid := range frozen {
		t.signal(pid, syscall.SIGSTOP)
		defer t.signal(pid, syscall.SIGCONT)
	}
	t.linger(pastKeepalive, 3*time.Second)
}}

func TestFaults(t *testing.T) {
	// The silences are mostly waiting, so they run beside the kills. The short form leaves the blackhole to e2e/connect.
	for name, harms := range sized(
		map[string][]harm{"kills": kills, "freeze": {freeze}},
		map[string][]harm{"kills": kills, "freeze": {freeze}, "blackhole": {blackhole}},
	) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			newTrial(t).endure(slices.Repeat(harms, sized(1, 20)))
		})
	}
}

func newTrial(test *testing.T) *trial {
	t := &trial{rig: newRig(test), random: rand.New(rand.NewPCG(*seed, 0))}
	t.network = h.NewNetwork(t, t.running.SSH, h.Shape{})
	t.dialling, t.attached = newWorker(t.rig, t.join("dialling", t.network.Address)), newWorker(t.rig, t.attach("attached"))
	return t
}

func (t *trial) endure(harms []harm) {
	life, end := context.WithCancel(t.Context())
	var background sync.WaitGroup
	stop := func() {
		end()
		background.Wait()
	}
	defer stop()
	background.Go(func() { t.dialling.work(life) })
	background.Go(func() { t.attached.work(life) })
	admin := t.laptop.Agent(t)
	background.Go(func() { churnStore(life, admin) })

	t.awaitWork("the start")
	slowest := map[string]time.Duration{}
	t.random.Shuffle(len(harms), func(i, j int) { harms[i], harms[j] = harms[j], harms[i] })
	for _, fault := range harms {
		t.linger(0, 300*time.Millisecond)
		fault.do(t)
		took := t.awaitWork(fault.name)
		if slowest[fault.name] = max(slowest[fault.name], took); *full && took > resumeLimit {
			t.Errorf("%s: work resumed after %v", fault.name, took)
		}
		t.checkStoredFiles()
	}
	stop()
	for name, took := range slowest {
		t.Logf("%s: work resumed within %v", name, took.Round(10*time.Millisecond))
	}
	t.dialling.checkActions()
	t.attached.checkActions()
}

// awaitWork returns how long it is until both agents have done an action that they began after now.
func (t *trial) awaitWork(after string) time.Duration {
	back := time.Now()
	for _, w := range []*worker{t.dialling, t.attached} {
		h.Eventually(t, w.Machine.Owner+" works again after: "+after, func() bool { return w.lastBegun().After(back) })
	}
	return time.Since(back)
}

// churnStore keeps the broker writing its owners, so that a kill can fall inside a write.
func churnStore(life context.Context, admin *h.Agent) {
	for pace := time.Tick(50 * time.Millisecond); life.Err() == nil; <-pace {
		admin.Try(api.FormatText, "invite", h.P{"owner": "passing", "timeout": "1s"})
		admin.Try(api.FormatText, "revoke", h.P{"owner": "passing", "timeout": "1s"})
	}
}

func (t *trial) checkStoredFiles() {
	for _, m := range []*h.Machine{t.laptop, t.dialling.Machine, t.attached.Machine} {
		paths, err := filepath.Glob(m.Home.Path("*.json*"))
		h.Check(t, err)
		h.Equal(t, len(paths) > 0, true)
		for _, path := range paths {
			content, _ := os.ReadFile(path)
			records := []string{string(content)}
			if filepath.Ext(path) == ".jsonl" {
				// The last line may be in the writing.
				records = strings.SplitAfter(string(content), "\n")
				records = records[:len(records)-1]
			} else if filepath.Ext(path) != ".json" {
				continue
			}
			for _, record := range records {
				if !json.Valid([]byte(record)) {
					t.Errorf("%s is damaged: %.200q", path, record)
				}
			}
		}
	}
	h.Contains(t, t.laptop.Run(t, "owners"), "dialling", "attached")
}

func (t *trial) either() *worker { return []*worker{t.dialling, t.attached}[t.random.IntN(2)] }

// linger is the length of a fault, or the random moment before one.
func (t *trial) linger(least, spread time.Duration) {
	time.Sleep(least + time.Duration(t.random.Int64N(int64(spread))))
}

func (t *trial) signal(pid int, signal syscall.Signal) { h.Check(t, syscall.Kill(pid, signal)) }

func (t *trial) targets(prefix string) (ids []string) {
	var all struct{ TargetInfos []h.TargetInfo }
	h.Check(t, t.browser.Pipe.Call(h.Context(t), "", "Target.getTargets", nil, &all))
	for _, target := range all.TargetInfos {
		if strings.HasPrefix(target.URL, prefix) && (target.Attached || target.Type != "page") {
			ids = append(ids, target.TargetID)
		}
	}
	if len(ids) == 0 {
		t.Fatalf("the browser shows no %s", prefix)
	}
	return ids
}
