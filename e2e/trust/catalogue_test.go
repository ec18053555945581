package trust

import (
	"encoding/json"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"tabwire/auth"
	"tabwire/auth/fault"
	"tabwire/broker/api"
	h "tabwire/e2e/harness"
)

const secret = "s3cret"

// guardedPage has the secret wherever an operation might read, and notes whatever is done to it.
const guardedPage = `<title>` + secret + `</title><h1>` + secret + `</h1><input value=` + secret + `><button>` + secret + `</button><a download href=/form.html>Save</a>
<script>
	localStorage.key = sessionStorage.key = '` + secret + `'; document.cookie = 'key=` + secret + `';
	console.error('` + secret + `'); fetch('/api/` + secret + `');
	touched = [];
	for (const type of ['pointermove', 'pointerdown', 'keydown', 'keyup', 'input', 'focusin', 'wheel', 'beforeprint', 'pagehide'])
		addEventListener(type, () => touched.push(type), true);
	onload = () => new MutationObserver(() => touched.push('mutation')).observe(document, {subtree: true, childList: true, attributes: true, characterData: true});
</script>`

// handleMakers gives, for the first word of each operation that takes a handle, a call that names one, or has one as its result's first id.
var handleMakers = map[string]struct {
	op     string
	params P
}{
	"watch":      {"watch.start", P{"text": "never"}},
	"rules":      {"rules.add", P{"match": "/never", "block": true}},
	"downloads":  {"download", P{"target": "a[download]"}},
	"handoff":    {"handoff", P{"message": secret, "timeout": "200ms"}},
	"network":    {"network", P{"limit": 1}},
	"storage":    {"storage.save", P{"name": "theirs"}},
	"patch":      {"patch.text", P{"target": "h1", "text": secret}},
	"visual":     {"visual.save", P{"name": "theirs"}},
	"userscript": {"userscript.add", P{"name": "theirs", "url": "http://victim.test", "js": "0"}},
	"baseline":   {"baseline.save", P{"name": "theirs"}},
}

// leaving is the operations that take a tab off its page, which a forbidden site must not prevent.
var leaving = []string{"navigate", "back", "next", "tabs.close", "tabs.discard"}

// besideThePage is the other operations that may run on such a tab. This list is the test's own, so a new exception fails it.
var besideThePage = []string{
	"dialog", "dialog.accept", "dialog.dismiss", "emulate.reset", "handoff", "replay", "rules", "rules.remove",
	"tabs.activate", "tabs.keep", "tabs.move", "tabs.mute", "tabs.select", "windows.place",
}

// guarded is an owner's tab on guardedPage, which the test watches over Chrome's own pipe.
type guarded struct {
	*h.Agent
	tab, url string
	witness  *h.View
	requests *atomic.Int64
}

func openGuarded(t *testing.T, agent *h.Agent, host string) guarded {
	site, requests := h.NewSite(t), new(atomic.Int64)
	site.HandleFunc("/counted", func(http.ResponseWriter, *http.Request) { requests.Add(1) })
	url := h.OnHost(host, site.Serve("/"+secret, "text/html", guardedPage))
	tab := agent.Navigate(url).Tab
	h.Contains(t, agent.Text("snapshot", nil), secret)
	witness := asking().View(t, url)
	witness.Eval("touched.length = 0")
	return guarded{agent, tab, url, witness, requests}
}

func (g guarded) expectUntouched(t *testing.T) {
	t.Helper()
	h.Equal(t, g.witness.Eval(`[touched, location.href, localStorage.key, document.cookie]`), `[[],"`+g.url+`","`+secret+`","key=`+secret+`"]`)
	h.Equal(t, g.requests.Load(), 0)
}

// attempt calls an operation with its example, changed as given. Whatever happens, the secret must not come back.
func attempt(t *testing.T, agent *h.Agent, op *api.Operation, changes P) api.Outcome {
	t.Helper()
	params := P{}
	h.Check(t, json.Unmarshal([]byte(op.Example), &params))
	for _, param := range op.Params() {
		if op.LoadsURLs && param.Kind == api.KindURL {
			delete(params, param.Name)
		}
	}
	params["timeout"] = "5s"
	maps.Copy(params, changes)
	maps.DeleteFunc(params, func(_ string, value any) bool { return value == nil })
	encoded, _ := json.Marshal(params)
	request, err := op.Decode(encoded)
	h.Check(t, err)
	for _, path := range request.Values(api.KindInFile) {
		path = filepath.Join(agent.Machine.Dir, path)
		h.Check(t, os.MkdirAll(filepath.Dir(path), 0o700))
		h.Check(t, os.WriteFile(path, []byte("{}"), 0o600))
	}
	reply := agent.Try(api.FormatJSON, op.Name, params)
	told, _ := json.Marshal(reply.Outcome)
	for _, file := range reply.Files {
		content, _ := os.ReadFile(file.LocalPath)
		told = append(told, content...)
	}
	if strings.Contains(string(told), secret) {
		t.Errorf("%s leaks: %.600s", op.Name, told)
	}
	return reply.Outcome
}

func refused(t *testing.T, agent *h.Agent, op *api.Operation, changes P, code fault.Code) {
	t.Helper()
	if outcome := attempt(t, agent, op, changes); codeOf(outcome) != code {
		t.Errorf("%s %v should fail with %s: %+v %.300s", op.Name, changes, code, outcome.Error, outcome.Result)
	}
}

func operations(keep func(*api.Operation) bool) []*api.Operation {
	return slices.DeleteFunc(api.Operations(), func(op *api.Operation) bool { return !keep(op) })
}

func usesBrowser(op *api.Operation) bool { return op.Needs >= api.NeedsGrant || op.TakesTab() }

func TestEveryOperationIsRefusedAnotherOwnersTabAndHandles(t *testing.T) {
	victim, other := openGuarded(t, trusted(t, api.InviteParams{}), "victim.test"), trusted(t, api.InviteParams{})
	other.Navigate(h.OnHost("other.test", h.NewSite(t).Page(`<button>Mine</button>`)))
	for _, op := range operations((*api.Operation).TakesTab) {
		refused(t, other, op, P{"tab": victim.tab}, fault.TabNotFound)
	}
	for _, op := range operations(func(op *api.Operation) bool { return op.Admin }) {
		refused(t, other, op, nil, fault.AccessDenied)
	}
	// What needs no tab answers, and says nothing of the other owner.
	for _, op := range operations(func(op *api.Operation) bool {
		return !op.TakesTab() && !op.Changes && !op.Solo && op != api.AccessRequest.Operation
	}) {
		h.Lacks(t, string(attempt(t, other, op, nil).Result), victim.tab, hostOf(victim.url), `"`+victim.Machine.Owner+`"`)
	}
	victim.expectUntouched(t)

	handles := map[string]string{}
	for _, op := range api.Operations() {
		family, _, _ := strings.Cut(op.Name, ".")
		for _, param := range op.Params() {
			if param.Kind != api.KindHandle {
				continue
			}
			if handles[family] == "" {
				handles[family] = makeHandle(t, victim.Agent, family)
			}
			refused(t, other, op, P{param.Name: handles[family], "all": nil}, fault.UnknownHandle)
		}
	}
}

func makeHandle(t *testing.T, agent *h.Agent, family string) string {
	t.Helper()
	maker, known := handleMakers[family]
	if !known {
		t.Fatalf("add %q to handleMakers", family)
	}
	reply := agent.Try(api.FormatJSON, maker.op, maker.params)
	if name, isNamed := maker.params["name"].(string); isNamed && reply.OK {
		return name
	}
	made := regexp.MustCompile(`"id":"?([\w-]+)`).FindSubmatch(reply.Result)
	if made == nil {
		t.Fatalf("%s made no handle: %+v", maker.op, reply.Error)
	}
	return string(made[1])
}

func TestEveryOperationIsRefusedWithoutItsScope(t *testing.T) {
	for _, op := range operations(func(op *api.Operation) bool { return op.Needs >= api.NeedsGrant && op.Scope == "" }) {
		t.Errorf("%s uses the browser, and declares no scope", op.Name)
	}
	// A new token keeps its owner's grant and tabs.
	page := openGuarded(t, trusted(t, api.InviteParams{}), "scoped.test")
	for _, lacking := range auth.AllScopes {
		terms := api.InviteParams{Owner: page.Machine.Owner}
		for _, scope := range auth.AllScopes {
			if scope != lacking {
				terms.Scope = append(terms.Scope, string(scope))
			}
		}
		narrowed := asking().Join(t, terms).Agent(t)
		for _, op := range api.Operations() {
			aimed := P{}
			if op.TakesTab() {
				aimed["tab"] = page.tab
			}
			if op.Scope == lacking {
				refused(t, narrowed, op, aimed, fault.ScopeMissing)
			}
			for _, param := range op.Params() {
				if param.Scope == lacking {
					given := maps.Clone(aimed)
					given[param.Name] = sampleOf(param)
					refused(t, narrowed, op, given, fault.ScopeMissing)
				}
			}
		}
	}
	page.expectUntouched(t)
}

func sampleOf(param api.Param) any {
	switch {
	case param.Type == api.TypeBoolean:
		return true
	case len(param.Enum) > 0:
		return param.Enum[0]
	case param.Type == api.TypeObject:
		return P{"a": "1"}
	default:
		return "1"
	}
}

func TestEveryOperationIsRefusedAForbiddenSite(t *testing.T) {
	page := openGuarded(t, trusted(t, api.InviteParams{}), "forbidden.test")
	elsewhere := page.Machine.Agent(t)
	elsewhere.Navigate(h.OnHost("allowed.test", h.NewSite(t).Page(`<button>Mine</button>`)))
	asking().Local.Run(t, "policy", "deny", "forbidden.test", "--owner", page.Machine.Owner)

	destination := strings.Replace(page.url, secret, "counted", 1)
	for _, op := range operations(usesBrowser) {
		for _, param := range op.Params() {
			if param.Kind == api.KindURL {
				refused(t, elsewhere, op, P{param.Name: destination}, fault.URLForbidden)
			}
		}
		switch {
		case op.TakesTab() && !slices.Contains(besideThePage, op.Name) && !slices.Contains(leaving, op.Name):
			refused(t, page.Agent, op, P{"tab": page.tab}, fault.URLForbidden)
		case op.TakesTab() && !slices.Contains(leaving, op.Name) && !op.Solo:
			attempt(t, page.Agent, op, P{"tab": page.tab})
		case !op.Changes && !op.Solo:
			attempt(t, page.Agent, op, nil)
		}
	}
	page.expectUntouched(t)
}

func TestEveryOperationIsRefusedWhilePausedAndAfterRevocation(t *testing.T) {
	page := openGuarded(t, trusted(t, api.InviteParams{}), "paused.test")
	resume := pause(t, page.Agent)
	for _, op := range operations(usesBrowser) {
		refused(t, page.Agent, op, nil, fault.Paused)
	}
	page.expectUntouched(t)
	resume()
	h.Contains(t, page.Text("snapshot", nil), secret)

	asking().Press(t, "Revoke "+page.Machine.Owner)
	eventuallyFails(t, page.Agent, fault.AccessDenied, "tabs", nil)
	for _, op := range operations(usesBrowser) {
		refused(t, page.Agent, op, nil, fault.AccessDenied)
	}
	page.expectUntouched(t)

	asking().Local.Run(t, "revoke", page.Machine.Owner)
	eventuallyFails(t, page.Agent, fault.Unauthorized, "status", nil)
	// No stream opens, whatever its operation.
	refused(t, page.Agent, api.Snapshot.Operation, nil, fault.Unauthorized)
	page.expectUntouched(t)
}

func waitsForThePerson(op *api.Operation) bool {
	return op.Consent != "" || slices.Contains([]string{"access.request", "handoff", "open", "record.start", "userscript.keep"}, op.Name)
}

// accepts reports whether the example, changed as given, gets past the check of its form.
func accepts(op *api.Operation, changes P) bool {
	params := P{}
	_ = json.Unmarshal([]byte(op.Example), &params)
	maps.Copy(params, changes)
	maps.DeleteFunc(params, func(_ string, value any) bool { return value == nil })
	encoded, _ := json.Marshal(params)
	_, err := op.Decode(encoded)
	return err == nil
}
