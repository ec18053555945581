package loop

import (
	"fmt"
	"io"
	"net/http"
	"regexp"
	"testing"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	h "tabwire/e2e/harness"
)

func TestLoggedObjectsAreShownInDepth(t *testing.T) {
	agent := h.Open(t, `<script>
		console.log('order', {id: 7, customer: {city: 'Lima'}, lines: [{sku: 'tea'}], password: 'hunter22', get total() { window.ran = true }});
		console.log({a: 1, b: 2, c: 3, d: 4, e: 5, status: 'sixth'}, new Map([['k', new Set([1])]]));
		console.error(new Error('save failed', {cause: Object.assign(new TypeError('offline'), {code: 7})}));
		Promise.reject({status: 409, detail: {field: 'name'}});
		const loop = {n: 1, inner: {}}; loop.inner.loop = loop; console.log(loop); loop.n = 2;
		console.log('many', Array.from({length: 500}, (_, i) => ({i})));
	</script>`)
	shown := agent.Text("console", nil)
	h.Contains(t, shown, `order {id: 7, customer: {city: "Lima"}, lines: [{sku: "tea"}], password: "REDACTED", total: (getter)}`, `status: "sixth"} Map {k: Set [1]}`,
		"Error: save failed {cause: TypeError: offline at ", "{code: 7}", `Uncaught (in promise) {status: 409, detail: {field: "name"}}`,
		"{n: 1, inner: Object} (since changed to {n: 2, inner: {loop: (circular)}})", "(whole: entry=")
	h.Equal(t, agent.Eval("String(window.ran)"), "undefined")
	h.Contains(t, agent.Text("console", P{"match": "lima"}), "order")
	entry := regexp.MustCompile(`entry=(\d+)`).FindStringSubmatch(shown)[1]
	h.Contains(t, agent.Text("console", P{"entry": entry}), "{i: 0}", "{i: 499}]")
}

func TestTheFirstReadingIsMappedToo(t *testing.T) {
	site, agent := h.NewSite(t), h.Shared().Agent(t)
	site.Serve("/app.js.map", "application/json", `{"version":3,"sources":["webpack://shop/./src/Summary.jsx"],"mappings":";;AACA"}`)
	site.Serve("/app.js", "text/javascript", "\n\nnull.qty\n//# sourceMappingURL=app.js.map")
	h.Contains(t, agent.Text("navigate", P{"url": site.Page(`<script src=/app.js></script>`)}), "(reading 'qty') at src/Summary.jsx:2")
	h.Contains(t, agent.Text("investigate", nil), "at src/Summary.jsx:2\n")
	h.Contains(t, agent.Text("console", nil), "at src/Summary.jsx:2\n")
}

func TestAStreamShowsWhatHasArrived(t *testing.T) {
	site, agent := h.NewSite(t), h.Shared().Agent(t)
	more := make(chan string, 2)
	site.HandleFunc("/chat", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		for {
			select {
			case word := <-more:
				_, _ = io.WriteString(w, "data: "+word+"\n\n")
				w.(http.Flusher).Flush()
			case <-r.Context().Done():
				return
			}
		}
	})
	agent.Navigate(site.Page(`<p id=said></p><button onclick="fetch('/chat', {method: 'POST'}).then(async ({body}) => { for await (const text of body.pipeThrough(new TextDecoderStream())) said.append(text) })">Ask</button>`))
	more <- "hello"
	told(t, agent, "click", P{"target": "text=Ask"}, "POST /chat → 200 streaming")
	id := h.Call(agent, api.Network, P{"match": "/chat"}).Requests[0].ID
	agent.Text("wait", P{"text": "hello"})
	h.Contains(t, agent.Text("network.show", P{"id": id}), "so far", "data: hello")
	more <- "world"
	agent.Text("wait", P{"text": "world"})
	h.Contains(t, agent.Text("network.show", P{"id": id}), "data: hello\n\ndata: world")
}

func TestFetchTakesARelativeURL(t *testing.T) {
	site := h.NewSite(t)
	site.Serve("/shop/api/me", "text/plain", "ada")
	agent := h.Shared().Join(t, api.InviteParams{TokenTerms: api.TokenTerms{Site: []string{"app.test"}}}).Agent(t)
	agent.Navigate(h.OnHost("app.test", site.Serve("/shop/cart", "text/html", "Cart")))
	for _, given := range []string{"/shop/api/me", "./api/me", "api/me", "../shop/api/me?x=1"} {
		h.Contains(t, agent.Text("fetch", P{"url": given}), "200 http://app.test:", "ada")
	}
	agent.Fails(fault.URLForbidden, "fetch", P{"url": fmt.Sprintf("//bank.test:%d/shop/api/me", site.Port)})
}
