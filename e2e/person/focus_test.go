package person

import (
	"strings"
	"testing"

	"tabwire/broker/api"
	h "tabwire/e2e/harness"
	"tabwire/extension"
)

// typeDuring types without a break for as long as work runs, and returns what it typed. That ends in its only full stop.
func (d *desktop) typeDuring(t *testing.T, work func()) string {
	t.Helper()
	const words = "the quick brown fox "
	stop, rounds := make(chan struct{}), make(chan int)
	go func() {
		for count := 1; ; count++ {
			d.output("xdotool", "type", "--delay", "25", words)
			select {
			case <-stop:
				rounds <- count
				return
			default:
			}
		}
	}()
	var typed string
	func() {
		defer func() {
			close(stop)
			typed = strings.Repeat(words, <-rounds)
		}()
		work()
	}()
	d.xdotool(t, "type", ".")
	return typed + "."
}

func TestEveryKeyArrivesWhileTheAgentOpensTabsAndPopups(t *testing.T) {
	d, site, agent := desk(), h.NewSite(t), allowed(t, "opener", nil, "All sites")
	plain := h.OnHost("app.test", site.Page(`<title>Plain</title>`))
	framed := h.OnHost("app.test", site.Page(`<title>Framed</title>`))
	popup := h.OnHost("pay.test", site.Page(`<script>
		onmessage = (event) => { event.source.postMessage({echo: event.data, from: event.origin, isOpener: event.source === opener}, event.origin); close() };
		opener.postMessage('wrong origin', 'https://other.test');
		opener.postMessage('ready', '*');
	</script>`))
	home := h.OnHost("app.test", site.Page(`
		<a href="`+plain+`" target="_blank" onclick="event.stopPropagation()">Link</a>
		<a href="`+plain+`" target="_blank" onclick="return false">Dead</a>
		<form action="`+plain+`" target="_blank"><input name="q" value="a b"><textarea name="t">1&#10;2</textarea><button>Search</button></form>
		<button onclick="setTimeout(() => window.open('`+plain+`', '_blank', 'noopener'), 20)">Tab</button>
		<button onclick="Object.assign(document.createElement('a'), {href: '`+plain+`', target: '_blank'}).click()">Scripted</button>
		<button onclick="heard = []; child = open('`+popup+`', 'pay', 'width=400,height=300')">Popup</button>
		<button onclick="window.open('`+framed+`', 'inner')">Framed</button>
		<div id=host><template shadowrootmode=open><iframe srcdoc="<frameset><frame name=inner></frameset>"></iframe></template></div>
		<script>onmessage = (event) => { heard.push(event.data); if (event.data === 'ready' && event.source === child) child.postMessage('hello', event.origin) }</script>`))
	agent.Navigate(home)
	origin := home[:strings.LastIndex(home, "/")]
	opens := func() {
		for target, url := range map[string]string{"text=Link": plain, "text=Scripted": plain, "text=Search": plain + "?q=a+b&t=1%0D%0A2"} {
			opened := h.Call(agent, api.Click, P{"target": target}).NewTabs
			h.Equal(t, len(opened), 1)
			agent.Text("wait", P{"tab": opened[0].ID, "js": "document.title === 'Plain'"})
			h.Equal(t, agent.Text("eval", P{"tab": opened[0].ID, "js": "[location.href, document.referrer, opener].join()"}), `"`+url+","+home+`,"`)
			agent.Text("tabs.close", P{"tab": opened[0].ID})
		}
		h.Equal(t, len(h.Call(agent, api.Click, P{"target": "text=Dead"}).NewTabs), 0)
		before := len(d.Targets(t, plain))
		agent.Text("click", P{"target": "text=Tab"})
		h.Eventually(t, "the script's tab opens", func() bool { return len(d.Targets(t, plain)) > before })
		agent.Text("click", P{"target": "text=Popup"})
		agent.Text("wait", P{"js": "child.closed"})
		h.Equal(t, agent.Eval("heard"), `["ready",{"echo":"hello","from":"`+origin+`","isOpener":true}]`)
	}

	t.Log("in another program, after watching the agent's tab")
	agent.Text("tabs.activate", nil)
	d.turnTo(t, d.browser)
	d.turnTo(t, d.editor)
	typed := d.typeDuring(t, opens)
	h.Equal(t, d.takeTyped(t, "."), typed)

	h.Eventually(t, "the agent's tab is in front again", func() bool {
		return d.eval(t, `chrome.tabs.query({active: true}).then(([tab]) => tab.url)`) == home && len(d.Targets(t, extension.Origin+"/ui/cover")) == 0
	})

	t.Log("in another tab of the same window")
	mine := d.PersonOpens(t, h.OnHost("notes.test", site.Page(`<textarea autofocus style="width: 100%; height: 90vh"></textarea>`)))
	d.turnTo(t, d.browser)
	d.xdotool(t, "mousemove", "--window", d.browser, "400", "400", "click", "1")
	mine.Until(`document.hasFocus() && document.activeElement.localName === 'textarea'`)
	typed = d.typeDuring(t, opens)
	mine.Until(`document.activeElement.value.endsWith('.')`)
	h.Equal(t, mine.Eval(`document.activeElement.value`), typed)

	t.Log("a frame's name opens no tab")
	h.Equal(t, len(h.Call(agent, api.Click, P{"target": "text=Framed"}).NewTabs), 0)
	agent.Until(`host.shadowRoot.firstChild.contentWindow.inner.document.title === 'Framed'`)

	t.Log("a page that needs more of its popup is told how to get it")
	h.Contains(t, agent.Eval(`try { child.document } catch (error) { error.message }`), "tabs activate")

	t.Log("a blank popup is Chrome's own, and the keyboard comes back after it")
	agent.Eval(`document.body.onclick = () => { blank = open('', '', 'width=300,height=200'); blank.document.title = 'Blank' }, 0`)
	agent.Text("click", P{"target": "input"})
	h.Equal(t, agent.Eval("blank.document.title"), "Blank")
	d.xdotool(t, "search", "--sync", "--onlyvisible", "--name", "^Blank")
	mine.Until(`document.hasFocus()`)
	agent.Eval(`blank.close()`)
	d.until(t, `chrome.windows.getAll().then((all) => all.length === 1)`)
	d.turnTo(t, d.editor)
	blank := h.Call(agent, api.Click, P{"target": "input"}).NewTabs[0].ID
	// Chrome counts a new window as focused until it is minimized, or the desktop has refused it the keyboard.
	h.Eventually(t, "the editor has the keyboard again", func() bool {
		return d.eval(t, `chrome.windows.getAll().then((all) => all.length === 2 && !all.some(({focused}) => focused))`) == "true" &&
			d.output("xdotool", "getactivewindow") == d.editor
	})
	agent.Eval(`blank.document.body.innerHTML = '<button onclick="this.remove()">Go</button>'`)
	agent.Text("click", P{"tab": blank, "target": "button"})
	agent.Text("screenshot", P{"tab": blank})
	h.Equal(t, agent.Eval(`blank.document.body.innerHTML`), "")

	t.Log("in the tab in front, every popup is Chrome's own")
	agent.Eval(`blank.close(), document.body.onclick = () => { real = open('` + plain + `', 'report') }, 0`)
	agent.Text("tabs.activate", nil)
	d.turnTo(t, d.browser)
	agent.Text("click", P{"target": "input"})
	agent.Text("wait", P{"js": "real.document.title === 'Plain'"})

	t.Log("and its name leads to it from the background too")
	agent.Eval(`document.body.onclick = () => { open('` + framed + `', 'report') }, 0`)
	h.Equal(t, len(h.Call(agent, api.Click, P{"target": "input"}).NewTabs), 0)
	agent.Until(`real.document.title === 'Framed'`)
}
