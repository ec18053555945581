package loop

import (
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"tabwire/broker/api"
	h "tabwire/e2e/harness"
)

// withNotes makes a call, and returns its text with the notes that came with it.
func withNotes(agent *h.Agent, op string, params P) string {
	reply := agent.Try(api.FormatText, op, params)
	return api.Lines(reply.Text, api.Lines(reply.Notes...))
}

// told gathers what an action says, and the notes of later calls until they hold a text.
func told(t *testing.T, agent *h.Agent, op string, params P, until string) string {
	t.Helper()
	text := withNotes(agent, op, params)
	for deadline := h.Context(t); !strings.Contains(text, until); {
		if deadline.Err() != nil {
			t.Fatalf("%q is missing from:\n%s", until, text)
		}
		text = api.Lines(text, api.Lines(agent.Try(api.FormatText, "find", P{"role": "button"}).Notes...))
	}
	return text
}

func TestAnActionReportsItsRequests(t *testing.T) {
	site, agent := h.NewSite(t), h.Shared().Agent(t)
	site.HandleFunc("/refuse", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Cache-Control", "no-store")
		w.WriteHeader(http.StatusUnprocessableEntity)
		_, _ = io.WriteString(w, "{\n  \"error\": \"name is required\",\n  \"token\": \"abcdef123456\"\n}")
	})
	release := make(chan struct{})
	site.HandleFunc("/slow", func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-release:
		case <-r.Context().Done():
		}
		http.Error(w, "too late", http.StatusGatewayTimeout)
	})
	site.Serve("/list", "application/json", "[]")
	site.Serve("/icon.svg", "image/svg+xml", "<svg/>")
	page := site.Page(`<button onclick="fetch('/refuse?api_key=k3y', {method: 'POST'}).then(() => fetch('/list')); fetch('/icon.svg')">Save</button>
		<button onclick="fetch('/slow', {method: 'PUT'}).then(() => toast.append('Gave up'))">Slow</button><button>Idle</button><div id=toast role=status></div>`)
	agent.Navigate(page)

	saved := withNotes(agent, "click", P{"target": "text=Save"})
	h.Contains(t, saved, "POST /refuse?api_key=REDACTED → ")
	h.Lacks(t, saved, "abcdef123456", "k3y", "icon.svg", "console error")
	h.Contains(t, saved, `422 {"error":"name is required","token":"REDACTED"}`, "GET /list → 200")

	h.Contains(t, agent.Text("click", P{"target": "text=Slow"}), "PUT /slow → pending")
	close(release)
	late := told(t, agent, "wait", P{"text": "Gave up"}, `opened alert "Gave up"`)
	h.Contains(t, late, "PUT /slow → 504 too late")
	h.Equal(t, strings.Count(withNotes(agent, "click", P{"target": "text=Idle"}), "\n"), 0)

	blind := h.Shared().Join(t, api.InviteParams{TokenTerms: api.TokenTerms{Scope: []string{"read", "act"}}}).Agent(t)
	blind.Navigate(page)
	h.Lacks(t, withNotes(blind, "click", P{"target": "text=Save"}), "→", "name is required")
}

func TestAnActionReportsWhatItOpened(t *testing.T) {
	agent := h.Open(t, `<style>.hint { opacity: 0; transition: opacity .2s } .hint.on { opacity: 1 }</style>
		<button onclick="ask.showModal()">Delete</button><dialog id=ask><h2>Sure?</h2><button onclick="ask.close()">No</button></dialog>
		<button popovertarget=more>More</button><div id=more popover role=menu><button role=menuitem>Rename</button></div>
		<button onclick="document.body.insertAdjacentHTML('beforeend', '<div style=position:fixed;bottom:0>Copied</div>')">Copy</button>
		<button onclick="warning.classList.add('on')">Warn</button><p id=warning class=hint role=alert>Careful</p>
		<button onclick="setTimeout(() => { const toast = document.createElement('p'); toast.role = 'alert'; toast.append('Synced'); document.body.append(toast) }, 300)">Sync</button>
		<button onclick="this.append('!')">Plain</button><p role=alert>Always here</p>`)
	click := func(text string) string {
		_, rest, _ := strings.Cut(withNotes(agent, "click", P{"target": "text=" + text}), "\n")
		return regexp.MustCompile(` \[e\d+\]| focused`).ReplaceAllString(rest, "")
	}
	h.Equal(t, click("Delete"), "opened dialog modal\n  heading \"Sure?\" h2\n  button \"No\"")
	h.Equal(t, click("No"), "")
	h.Equal(t, click("More"), "opened menu\n  menuitem \"Rename\"")
	agent.Text("press", P{"key": "Escape"})
	h.Equal(t, click("Copy"), "opened popup\n  \"Copied\"")
	h.Equal(t, click("Warn"), `opened alert "Careful"`)
	h.Equal(t, click("Plain"), "")
	told(t, agent, "click", P{"target": "text=Sync"}, `opened alert "Synced"`)
}

func TestADiffWaitsForWhatTheActionSetGoing(t *testing.T) {
	agent := h.Open(t, `<input aria-label=City oninput="clearTimeout(window.due); due = setTimeout(() => found.innerHTML = '<li>Lima', 300)"><ul id=found></ul>
		<button onclick="panel.style.height = '40px'">Open</button><div id=panel style="height:0;overflow:hidden;transition:height .2s .1s">Inside</div>
		<p id=words>Pick me</p>`)
	h.Contains(t, agent.Text("fill", P{"target": "label=City", "text": "Li", "diff": true}), `"Lima"`)
	h.Contains(t, agent.Text("click", P{"target": "text=Open", "diff": true}), `+ "Inside"`)
	h.Contains(t, agent.Text("click", P{"target": "#words", "count": 3, "x": 5, "y": 5, "diff": true}), `+ selected "Pick me"`)
	h.Contains(t, agent.Text("state", nil), `selected: "Pick me"`)
}

func TestNavigateGivesAShortPageWhole(t *testing.T) {
	site, agent := h.NewSite(t), h.Shared().Agent(t)
	short := agent.Text("navigate", P{"url": site.Page(`<p>Press the second one.</p><button>One</button><button>Two</button>`)})
	h.Contains(t, short, `"Press the second one."`, `button "Two"`)
	h.Lacks(t, short, "controls only")
	long := agent.Text("navigate", P{"url": site.Page(strings.Repeat(`<p>A long sentence of the page, among many others.</p>`, 100) + `<button>One</button>`)})
	h.Contains(t, long, `button "One"`, "(controls only)")
	h.Lacks(t, long, "sentence")
}

func TestControlsWithNoNameCanBeToldApart(t *testing.T) {
	agent := h.Open(t, `<body style="margin:0"><svg width=200 height=50 style="display:block;cursor:default"><circle cx=20 cy=20 r=10 fill=red onclick=""/><rect x=50 width=20 height=20 fill=navy onclick=""/></svg>
		<table><tr><th>Surname<td><input></table><p><label>Town</label><input></p><p><input type=checkbox> Subscribe</p>
		<div><button><i class="fa fa-solid fa-trash"></i></button><button><svg width=9 height=9><use href="#star"/></svg></button></div>
		<ul><li style="cursor:grab">First</li></ul><input type=range aria-label=Volume min=-5 max=5 step=0.5 value=1>
		<div style="cursor:pointer" title=Send><button></button></div><div onclick=""><button>Go</button></div>
		<div onclick=""><h3>Invoice</h3><p>Due on Monday, and already twice reminded of by letter and by phone.</p><p>Please pay it this week.</p></div>`)
	h.Equal(t, regexp.MustCompile(` \[e\d+\]`).ReplaceAllString(h.Call(agent, api.Snapshot, nil).Outline, ""), `clickable red circle 20x20 at 20,20
clickable blue rectangle 20x20 at 60,10
table
  row "Surname"
    textbox near="Surname"
"Town"
textbox near="Town"
checkbox near="Subscribe"
"Subscribe"
button icon="trash"
button icon="star"
listitem "First" draggable
slider "Volume" value="1" range=-5..5 step=0.5
button "Send"
button "Go"
clickable
  heading "Invoice" h3
  "Due on Monday, and already twice reminded of by letter and by phone."
  "Please pay it this week."`)
}
