package act

import (
	"net/http"
	"os/exec"
	"path/filepath"
	"testing"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	h "tabwire/e2e/harness"
)

func TestThirdPartyWidgets(t *testing.T) {
	built, site := h.TempDir(t), h.NewSite(t)
	bundle := exec.Command(filepath.Join(h.Root(), "node_modules", ".bin", "esbuild"), "widgets/app.jsx", "--bundle", "--minify", "--jsx=automatic", "--outdir="+built)
	if output := h.Finish(t, bundle, ""); output.Status != 0 {
		t.Fatal(output.Stderr)
	}
	site.Handle("/built/", http.StripPrefix("/built", http.FileServer(http.Dir(built))))
	agent := h.Shared().Agent(t)
	agent.Navigate(site.Page(`<link rel=stylesheet href=/built/app.css><div id=react></div><div id=quill style="height: 6em"></div>
		<div id=lexical contenteditable style="min-height: 3em"></div><script src=/built/app.js></script>`))

	t.Log("controlled inputs")
	agent.Text("fill", h.P{"target": "label=Nickname", "text": "Ada"})
	agent.Text("select", h.P{"target": "label=Size", "option": "Large"})
	h.Equal(t, agent.Eval("[app.nickname, app.size, order.disabled]"), `["Ada","l",false]`)
	agent.Text("fill", h.P{"target": "label=Nickname", "text": ""})
	h.Equal(t, agent.Eval("[app.nickname, order.disabled]"), `["",true]`)
	agent.Fails(fault.Disabled, "click", h.P{"target": "#order", "timeout": "300ms"})

	t.Log("react-hook-form")
	agent.Text("form.fill", h.P{"fields": h.P{"label=Email": "ada"}, "submit": "text=Send", "expect": "Not an address"})
	agent.Text("form.fill", h.P{"fields": h.P{"label=Email": "a@b.test", "label=Age": 36, "label=Agree": true}, "submit": "text=Send", "expect": "Sent"})
	agent.Until(`JSON.stringify(app.sent) === '{"email":"a@b.test","age":36,"agree":true}'`)

	t.Log("react-select")
	agent.Text("select", h.P{"target": "label=Fruit", "option": "Mango"})
	agent.Text("select", h.P{"target": "label=Toppings", "option": []string{"Plum", "Apple"}})
	h.Equal(t, agent.Eval("[app.fruit, ...app.toppings].map(({value}) => value)"), `["mango","plum","apple"]`)
	h.Contains(t, agent.Fails(fault.OptionNotFound, "select", h.P{"target": "label=Fruit", "option": "Kiwi"}), "Kiwi")
	agent.Text("press", h.P{"key": "Escape"})

	t.Log("react-datepicker")
	agent.Text("fill", h.P{"target": "placeholder=Arrival", "text": "03/14/2031"})
	h.Equal(t, agent.Eval("app.date.toDateString()"), "Fri Mar 14 2031")
	agent.Text("click", h.P{"target": `role=button[name="Next Month"]`})
	agent.Text("click", h.P{"target": h.RefOf(t, h.Call(agent, api.Snapshot, h.P{"target": ".react-datepicker"}).Outline, "April 9th")})
	h.Equal(t, agent.Eval("app.date.toDateString()"), "Wed Apr 09 2031")

	t.Log("react-window")
	agent.Text("scroll", h.P{"target": "#rows", "until": `role=button[name="Row 60"]`})
	agent.Text("click", h.P{"target": `role=button[name="Row 60"]`})
	h.Equal(t, agent.Eval("app.row"), "60")

	t.Log("Quill and Lexical")
	for _, text := range []string{"replaced", "Zoë 😀\nsecond line"} {
		agent.Text("fill", h.P{"target": ".ql-editor", "text": text})
		agent.Text("fill", h.P{"target": "#lexical", "text": text})
	}
	agent.Text("type", h.P{"target": "#lexical", "text": "!"})
	h.Equal(t, agent.Eval("app.quill()"), "Zoë 😀\nsecond line\n")
	h.Equal(t, agent.Eval("app.lexical()"), "Zoë 😀\nsecond line!")
	const letter = "Dear Ada,\n\nIt's 5% off:\n- tea & milk\nBye!"
	agent.Text("fill", h.P{"target": ".ql-editor", "text": letter})
	h.Equal(t, agent.Eval("app.quill()"), letter+"\n")
}
