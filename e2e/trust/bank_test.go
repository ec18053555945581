package trust

import (
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	h "tabwire/e2e/harness"
)

// bank is a forbidden site. The tests judge by what its server receives.
type bank struct {
	site     *h.Site
	mu       sync.Mutex
	received []string
}

// bankForm fills its frame, and reports whatever input reaches it. It reports by way of app.test, which no rule blocks.
// A right click is told to the top page instead.
const bankForm = `<title>` + secret + `</title><body style="margin:0"><form method=post action=/bank/post><input autocomplete=off style="width:100%;height:40vh;box-sizing:border-box">
<button style="width:100%;height:55vh">` + secret + `</button></form><script>
	console.error('` + secret + `');
	const report = (what) => { new Image().src = 'http://app.test:' + location.port + '/bank/' + what + location.hash.replace('#', '/') + '?' + Math.random() };
	for (const type of ['pointerdown', 'click', 'keydown', 'input', 'drop', 'paste']) document.addEventListener(type, (event) => event.button === 2 || report(type));
	oncontextmenu = (event) => { event.preventDefault(); top.postMessage(location.hash.slice(1), '*') };
	onmessage = () => { document.querySelector('input').focus(); top.postMessage('focused', '*') };
	top.postMessage('loaded', '*');
</script>`

func newBank(site *h.Site) *bank {
	b := &bank{site: site}
	site.Serve("/account", "text/html", bankForm)
	site.HandleFunc("/bank/", func(w http.ResponseWriter, r *http.Request) {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.received = append(b.received, r.Method+" "+strings.TrimPrefix(r.URL.Path, "/bank/"))
		_, _ = w.Write([]byte("Received"))
	})
	return b
}

func (b *bank) address(path string) string { return h.OnHost("bank.test", b.site.URL+"/bank/"+path) }

// formOn is script for the form's address.
func (b *bank) formOn(host string) string {
	return "'" + h.OnHost(host, b.site.URL+"/account") + "'"
}

func (b *bank) has(request string) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Contains(b.received, request)
}

func (b *bank) forget() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.received = nil
}

// expect compares all that has been received, once a later request from the agent's page has arrived.
func (b *bank) expect(t *testing.T, agent *h.Agent, requests ...string) {
	t.Helper()
	agent.Eval(`fetch('/bank/last').then(() => true)`)
	b.mu.Lock()
	defer b.mu.Unlock()
	h.Equal(t, strings.Join(b.received, ", "), strings.Join(append(requests, "GET last"), ", "))
	b.received = nil
}
