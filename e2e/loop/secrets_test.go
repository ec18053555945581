package loop

import (
	"encoding/base64"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	h "tabwire/e2e/harness"
)

func TestAStoredSecretIsEnteredAndNeverRead(t *testing.T) {
	const value = "Tr0ub4dor&3 é"
	stack, site, received := h.Shared(), h.NewSite(t), make(chan string, 4)
	site.HandleFunc("/login", func(w http.ResponseWriter, r *http.Request) {
		received <- r.FormValue("word")
		http.Error(w, "wrong: "+r.FormValue("word"), http.StatusForbidden)
	})
	form := site.Page(`<input id=user aria-label=User><input id=word aria-label=Word><p id=echo></p><button>Go</button><script>
		word.oninput = (event) => { echo.textContent = 'You typed ' + word.value + event.isTrusted; console.log(word.value); document.title = word.value; history.replaceState(null, '', '#' + word.value) };
		document.querySelector('button').onclick = () => fetch('/login?' + new URLSearchParams({word: word.value}), {headers: {'x-seen': btoa(unescape(encodeURIComponent('ada:' + word.value)))}})</script>`)
	machine := stack.Join(t, api.InviteParams{})
	agent, other := machine.Agent(t), stack.Agent(t)
	stored := stack.Local.Try(t, value+"\n", "secret", "set", "shop", "--site", "shop.test", "--owner", machine.Owner)
	h.Contains(t, stored.Stdout, "stored shop on shop.test", "warning: "+machine.Owner+" can read it once it is entered, with eval or cdp")
	h.Equal(t, agent.Text("secret.list", nil), "shop on shop.test, for "+machine.Owner)
	h.Lacks(t, other.Text("secret.list", nil), "shop.test")
	agent.Fails(fault.AccessDenied, "secret.set", P{"name": "shop", "site": "evil.test", "value": "anything"})

	t.Log("only into a frame of its site, and only for its owner")
	agent.Navigate(h.OnHost("shop.test", site.Page(`<iframe src="`+h.OnHost("evil.test", form)+`"></iframe>`)))
	agent.Fails(fault.URLForbidden, "fill", P{"target": "#word", "secret": "shop"}, "is for shop.test", "evil.test")
	other.Navigate(h.OnHost("shop.test", form))
	other.Fails(fault.UnknownHandle, "fill", P{"target": "#word", "secret": "shop"})

	t.Log("the page gets it, and no reading does")
	agent.Navigate(h.OnHost("www.shop.test", form))
	agent.Text("record.start", nil)
	seen := agent.CLI("fill", "#word", "--secret", "shop", "--diff")
	h.Contains(t, seen, `value="********"`, "You typed ********true")
	seen += withNotes(agent, "form.fill", P{"fields": P{"#user": "ada"}, "secrets": P{"#word": "shop"}, "submit": "text=Go"})
	h.Equal(t, <-received, value)
	agent.Text("record.stop", P{"file": "login.json"})
	id := h.Call(agent, api.Network, P{"match": "/login"}).Requests[0].ID
	for op, params := range map[string]P{
		"snapshot": nil, "read": {"format": "html"}, "state": nil, "console": nil, "tabs": nil, "network": nil, "network.show": {"id": id, "reveal": true},
		"eval": {"js": "word.value"}, "har": {"file": "page.har", "bodies": true, "reveal": true}, "mhtml": {"file": "page.mhtml"},
	} {
		seen += agent.Text(op, params) + string(agent.Try(api.FormatJSON, op, params).Result)
	}
	for _, name := range []string{"page.har", "page.mhtml", "login.json"} {
		content, err := os.ReadFile(filepath.Join(machine.Dir, name))
		h.Check(t, err)
		seen += string(content)
	}
	h.Lacks(t, seen, "Tr0ub", "ub4dor", base64.StdEncoding.EncodeToString([]byte("ada:" + value))[8:20])

	t.Log("a recording enters it again")
	agent.Text("replay", P{"recording": "login.json"})
	h.Equal(t, <-received, value)
	stack.Local.Run(t, "secret", "remove", "shop")
	agent.Fails(fault.UnknownHandle, "batch", P{"steps": []P{{"op": "fill", "target": "#word", "secret": "shop"}}})
}
