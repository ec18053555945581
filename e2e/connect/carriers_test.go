package connect

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/client"
	h "tabwire/e2e/harness"
)

// carried is a machine on one carrier. cut breaks that carrier, if there is one.
type carried struct {
	*h.Machine
	cut func() bool
}

var carriers = map[string]func(*testing.T) carried{
	"local": func(*testing.T) carried { return carried{Machine: h.Shared().Local} },
	"tcp": func(t *testing.T) carried {
		far, network := joinAcross(t, h.Shape{RoundTrip: 2 * time.Millisecond})
		return carried{far, network.Cut}
	},
	"command": func(t *testing.T) carried {
		far := attach(t)
		return carried{far, func() bool { return h.CutCarrier(far) }}
	},
}

var behaviours = map[string]func(*testing.T, *h.Agent){
	"acts and reads back": func(t *testing.T, a *h.Agent) {
		a.CLI("click", "button")
		h.Equal(t, a.CLI("eval", "clicks"), "1")
		h.Equal(t, h.Call(a, api.Status, nil).Owner, a.Machine.Owner)
	},
	"keeps an error's code": func(_ *testing.T, a *h.Agent) {
		a.Fails(fault.ScriptError, "eval", h.P{"js": "nope()"})
		a.Fails(fault.UnknownOperation, "nope", nil)
		a.Fails(fault.InvalidParams, "eval", h.P{"js": "1", "nope": 1})
		a.Fails(fault.Timeout, "eval", h.P{"js": "new Promise(() => {})", "timeout": "100ms"})
	},
	"never crosses replies": func(t *testing.T, a *h.Agent) {
		var calls sync.WaitGroup
		for n := range 40 {
			calls.Go(func() {
				if reply := a.Try(api.FormatText, "eval", h.P{"js": fmt.Sprint(n)}); reply.Text != fmt.Sprint(n) {
					t.Errorf("call %d got %q, %v", n, reply.Text, reply.Error)
				}
			})
		}
		calls.Wait()
	},
	"writes a file on the agent's machine": func(t *testing.T, a *h.Agent) {
		a.CLI("eval", `"é".repeat(1e6)`, "--file", "out/big.json")
		got, err := os.ReadFile(a.Machine.Dir + "/out/big.json")
		h.Check(t, err)
		h.Equal(t, strings.Count(string(got), "é"), 1e6)
	},
	"uploads a file of the agent's machine": func(t *testing.T, a *h.Agent) {
		want := writeRandom(t, a.Machine.Dir+"/in.bin", 1<<20)
		a.CLI("upload", "input", "in.bin")
		h.Equal(t, a.Eval(sumOfUpload), want)
	},
	"cancels": func(t *testing.T, a *h.Agent) {
		ctx, cancel := context.WithCancel(t.Context())
		site := h.NewSite(t)
		site.HandleFunc("/started", func(http.ResponseWriter, *http.Request) { cancel() })
		params, _ := json.Marshal(h.P{"js": "new Promise(() => fetch('" + site.URL + "/started', {mode: 'no-cors'}))", "timeout": "10m"})
		h.Equal(t, a.Do(ctx, api.Call{Op: "eval", Params: params}).Error.Code, fault.Cancelled)
		h.Equal(t, a.Eval("1 + 1"), "2")
	},
	"manages only from the browser's machine": func(t *testing.T, a *h.Agent) {
		if a.Machine == h.Shared().Local {
			h.Contains(t, a.Text("owners", nil), "local: connected")
		} else {
			a.Fails(fault.AccessDenied, "invite", h.P{"owner": "friend"})
		}
	},
}

func TestEveryCarrierBehavesAlike(t *testing.T) {
	for carrier, connect := range carriers {
		t.Run(carrier, func(t *testing.T) {
			machine := connect(t)
			page := h.NewSite(t).Page(`<script>clicks = 0</script><button onclick="clicks++">Count</button><input type=file>`)
			agent := machine.Agent(t)
			for name, behaves := range behaviours {
				agent.Navigate(page)
				t.Log(name)
				behaves(t, agent)
			}
		})
	}
}

func TestFiftyCutsLoseAndRepeatNoClick(t *testing.T) {
	for _, carrier := range []string{"tcp", "command"} {
		t.Run(carrier, func(t *testing.T) {
			machine, site := carriers[carrier](t), h.NewSite(t)
			var cuts atomic.Int64
			var pageCuts atomic.Bool
			cut := func() {
				if machine.cut() {
					cuts.Add(1)
				}
			}
			site.HandleFunc("/clicked", func(http.ResponseWriter, *http.Request) {
				if pageCuts.Load() {
					cut()
				}
			})
			agent := machine.Agent(t)
			agent.Navigate(site.Page(`<script>
				clicks = 0;
				function count() { clicks++; const x = new XMLHttpRequest(); x.open('POST', '/clicked', false); x.send(); }
			</script><button onclick="count()">Count</button>`))
			ref := h.RefOf(t, agent.Text("snapshot", nil), `button "Count"`)

			// The cut comes in turn before a click, in a race with it, and while the page is handling it.
			clicks := 0
			for ; cuts.Load() < 50 && clicks < 200; clicks++ {
				var racing sync.WaitGroup
				pageCuts.Store(clicks%3 == 2)
				switch clicks % 3 {
				case 0:
					cut()
				case 1:
					racing.Go(cut)
				}
				// A call that has not been sent waits only seconds for the tunnel, and not_connected says that it did not run.
				h.Eventually(t, "the click is sent", func() bool {
					failure := agent.Try(api.FormatText, "click", h.P{"target": ref, "timeout": "60s"}).Error
					if failure != nil && failure.Code != fault.NotConnected {
						t.Fatal(failure)
					}
					return failure == nil
				})
				racing.Wait()
			}
			h.Equal(t, cuts.Load(), 50)
			h.Equal(t, agent.Eval("clicks"), fmt.Sprint(clicks))
		})
	}
}

const sumOfUpload = `document.querySelector('input').files[0].arrayBuffer()
	.then((bytes) => crypto.subtle.digest('SHA-256', bytes))
	.then((sum) => Array.from(new Uint8Array(sum), (b) => b.toString(16).padStart(2, '0')).join(''))`

// writeRandom returns the file's SHA-256.
func writeRandom(t *testing.T, path string, size int) string {
	content := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(content)
	h.Check(t, os.WriteFile(path, content, 0o600))
	return fmt.Sprintf("%x", sha256.Sum256(content))
}

func TestAnUploadCutMidwayArrivesWholeAndOnce(t *testing.T) {
	far, network := joinAcross(t, h.Shape{})
	agent := far.Agent(t)
	agent.Navigate(h.NewSite(t).Page(`<script>changes = 0</script><input type=file onchange="changes++">`))
	want, cuts := writeRandom(t, far.Dir+"/in.bin", 6<<20), 0
	var err error
	agent.Client, err = client.New(client.Options{Home: far.Home, Session: agent.Session, Dir: far.Dir, NoStart: true, Progress: func(p client.Progress) {
		if cuts == 0 && p.Done > p.Total/2 && network.Cut() {
			cuts++
		}
	}})
	h.Check(t, err)
	agent.Text("upload", h.P{"target": "input", "file": "in.bin"})
	h.Equal(t, fmt.Sprint(cuts, " ", agent.Eval("changes"), " ", agent.Eval(sumOfUpload)), "1 1 "+want)
}

func TestABlackholedNetworkIsNoticed(t *testing.T) {
	t.Parallel()
	far, network := joinAcross(t, h.Shape{})
	agent := far.Agent(t)
	agent.Navigate(h.NewSite(t).Page("<script>runs = 0</script>"))
	network.Blackhole(true)
	replied := make(chan string)
	go func() { replied <- agent.Try(api.FormatText, "eval", h.P{"js": "++runs", "timeout": "60s"}).Text }()
	h.Eventually(t, "the broker gives the tunnel up", func() bool {
		for _, owner := range h.Shared().Owners().Owners {
			if owner.Name == far.Owner {
				return !owner.Connected
			}
		}
		return false
	})
	network.Blackhole(false)
	h.Equal(t, <-replied, "1")
}
