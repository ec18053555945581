package look_test

import (
	"bytes"
	"image"
	"image/png"
	"net/http"
	"strings"
	"testing"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	h "tabwire/e2e/harness"
)

func TestMarkdownKeepsWordsApartAndCodeAsItIs(t *testing.T) {
	agent := h.Open(t, `<p style="display:flex;gap:9px"><span>Rice</span><b>3</b><span>40</span></p>
		<div contenteditable style="white-space:pre;font-family:monospace"><div>if a &lt; b:</div><div><br></div><div>    f([a])</div></div><img src="data:," width=90 height=60>`)
	h.Contains(t, agent.Text("read", P{"format": "markdown"}), "Rice **3** 40", "```\nif a < b:\n\n    f([a])\n```")
	h.Contains(t, outline(agent, nil), "img [e")
}

func TestAHeaderAndItsScrollingBodyAreOneTable(t *testing.T) {
	agent := h.Open(t, `<div lang=de><div><table><tr><th>Item<th>Price</table></div><div><table id=body><tr><td>Sofa<td>1.200 €<tr><td>Pen<td>1,20 €</table></div></div>`)
	for _, target := range []any{nil, "#body"} {
		rows := h.Call(agent, api.Table, P{"target": target, "where": "Price>100"})
		h.Equal(t, [2]any{rows.Matched, rows.Rows[0].Cells[0]}, [2]any{1, "Sofa"})
	}
}

func TestAGridWithoutIndexesIsReadByPlace(t *testing.T) {
	agent := h.Open(t, `<div id=pane style="height:200px;overflow:auto"><table role=table style="border-spacing:0"><thead style="position:sticky;top:0"><tr><th>N</thead><tbody id=rows></tbody></table></div>
		<script>(pane.onscroll = () => { const first = Math.min(Math.floor(pane.scrollTop / 25), 190);
			rows.innerHTML = '';
			rows.parentElement.style.margin = first * 25 + 'px 0 ' + (190 - first) * 25 + 'px';
			for (let n = first; n < first + 10; n++) rows.insertAdjacentHTML('beforeend', '<tr style="height:25px"><td>' + n % 7) })()</script>`)
	h.Equal(t, h.Call(agent, api.Table, P{"all": true}).Total, 200)
	h.Equal(t, agent.Eval("pane.scrollTop"), "0")
}

func TestAStreamDoesNotKeepAPageFromBeingIdle(t *testing.T) {
	site, agent := h.NewSite(t), h.Shared().Agent(t)
	site.HandleFunc("/open/", func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "events") {
			w.Header().Set("Content-Type", "text/event-stream")
			_ = http.NewResponseController(w).Flush()
		}
		<-r.Context().Done()
	})
	agent.Navigate(site.Page(`<script>fetch('/open/events')</script>`))
	agent.Text("wait", P{"load": "idle"})
	agent.Eval(`void fetch('/open/poll?key=hidden')`)
	h.Lacks(t, agent.Fails(fault.Timeout, "wait", P{"load": "idle", "timeout": "700ms"}, "GET "+site.URL+"/open/poll"), "hidden")
	agent.Navigate("about:blank")
}

func TestAPictureHasWhatIsScrolledAwayOrLazy(t *testing.T) {
	site, agent := h.NewSite(t), h.Shared().Agent(t)
	red := site.Serve("/red.svg", "image/svg+xml", `<svg xmlns="http://www.w3.org/2000/svg"><rect width="9999" height="999" fill="red"/></svg>`)
	const state = `JSON.stringify([document.documentElement.outerHTML, ...[...document.querySelectorAll('*')].map((each) => [each.scrollTop, each.clientHeight])])`
	for _, shot := range []struct {
		html   string
		params P
		height int
	}{
		{`<div id=pane style="height:90px;width:150px;overflow:auto"><p style="margin:0;width:400px;height:1500px;background:red"></div>`, P{"target": "p"}, 1500},
		{`<body style="height:100vh;overflow:hidden;display:flex"><main id=pane style="flex:1;overflow:auto"><p style="margin:2000px 0 0;height:99px;background:red"></main>`, P{"full": true}, 2099},
		{`<div id=pane style="position:fixed;inset:0;overflow:auto"><p style="margin:2000px 0 0;height:99px;background:red"></div>`, P{"full": true}, 2099},
		{`<div id=pane style="height:9000px"></div><img loading=lazy src=` + red + ` style="display:block;width:100%;height:99px">`, P{"full": true}, 9099},
	} {
		agent.Navigate(site.Page(`<style>body { margin: 0 }</style>` + shot.html + `<script>pane.scrollTop = 40</script>`))
		before := agent.Eval(state)
		shot.params["format"] = "png"
		taken := h.Call(agent, api.Screenshot, shot.params)
		picture, err := png.Decode(bytes.NewReader([]byte(fileContent(t, taken.File))))
		h.Check(t, err)
		corner := picture.Bounds().Max.Sub(image.Pt(30, 5))
		r, g, _, _ := picture.At(corner.X, corner.Y).RGBA()
		h.Equal(t, [4]any{taken.Height, r >> 8, g >> 8, taken.Partial}, [4]any{shot.height, uint32(255), uint32(0), ""})
		h.Equal(t, agent.Eval(state), before)
	}
}

func TestNamesAndRolesFollowTheSpecifications(t *testing.T) {
	agent := h.Open(t, `<h2 data-testid=a>One <b style="visibility:hidden">two <i style="visibility:visible">three</i></b></h2>
		<label><input data-testid=b type=checkbox> Every <span role=listbox><b role=option>day</b><b role=option aria-selected=true>week</b></span></label>
		<a data-testid=c href=#>Home <img alt="" role=none title=Leaf></a><h2 data-testid=d><a href=# aria-labelledby=logo></a> <img id=logo alt=Logo></h2>
		<button data-testid=e><span id=host>Pay</span></button><script>host.attachShadow({mode: 'open'}).innerHTML = '<slot aria-label=Other></slot>'</script>
		<article><aside data-testid=f>x</aside></article><nav data-testid=g role=region>x</nav><h3 data-testid=h role=none aria-label=Kept>x</h3><li data-testid=i>x</li>`)
	for id, want := range map[string]string{
		"a": "heading One three", "b": "checkbox Every week", "c": "link Home", "d": "heading Logo", "e": "button Pay",
		"f": " ", "g": "navigation ", "h": "heading Kept", "i": " ",
	} {
		match := h.Call(agent, api.Find, P{"testid": id}).Matches[0]
		h.Equal(t, match.Role+" "+match.Name, want)
	}
}
