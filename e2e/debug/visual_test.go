package debug

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"testing"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	h "tabwire/e2e/harness"
)

func TestVisualDiffAgainstASavedPicture(t *testing.T) {
	agent := h.Open(t, `<input autofocus>`+square("a", 100, 50, "blue")+square("b", 200, 150, "blue")+square("clock", 300, 50, "blue"))
	agent.Text("emulate", h.P{"viewport": "400x300"})
	agent.CLI("visual", "save", "--mask", "#clock", "--mask", ".absent")
	agent.CLI("visual", "save", "one", "--target", "#b")
	h.Equal(t, agent.CLI("visual", "diff"), "no difference in 400x300")

	agent.Eval(`a.style.background = 'green'; b.style.width = '25px'; clock.style.top = '90px'`)
	diff := h.Call(agent, api.VisualDiff, h.P{"file": "diff.png"})
	h.Equal(t, diff.Boxes, []api.Rect{{X: 100, Y: 50, Width: 20, Height: 20}, {X: 220, Y: 150, Width: 5, Height: 20}})
	h.Equal(t, diff.Pixels, 500)
	picture, _ := readImage(t, diff.File)
	expectPixel(t, picture, 110, 60, red)
	expectPixel(t, picture, 20, 250, white)
	h.Equal(t, h.Call(agent, api.VisualDiff, h.P{"mask": []string{"90,40,40,40", "#b"}}).Same, true)
	h.Equal(t, h.Call(agent, api.VisualDiff, h.P{"tolerance": 254, "mask": "#a"}).Pixels, 100)

	h.Contains(t, agent.Fails(fault.InvalidParams, "visual.diff", h.P{"name": "one"}), "20x20", "25x20")
	h.Equal(t, h.Call(agent, api.VisualDiff, h.P{"name": "one", "pad": true}).Boxes, []api.Rect{{X: 20, Width: 5, Height: 20}})
	agent.Fails(fault.InvalidParams, "visual.diff", h.P{"mask": "1,2,3"})
	agent.Fails(fault.InvalidSelector, "visual.diff", h.P{"mask": "[="})
	agent.Fails(fault.InvalidParams, "visual.diff", h.P{"name": "one", "url": "about:blank"})
	h.Equal(t, agent.CLI("visual", "remove", "--all"), "removed 2 saved pictures")
	agent.Fails(fault.UnknownHandle, "visual.diff", nil)
}

func pngOf(t *testing.T, width, height int) string {
	var encoded bytes.Buffer
	h.Check(t, png.Encode(&encoded, image.NewGray(image.Rect(0, 0, width, height))))
	return encoded.String()
}

func TestVisualDiffAgainstAFileAndASecondURL(t *testing.T) {
	site, agent := h.NewSite(t), h.Shared().Agent(t)
	version := func(price, paint string) string {
		return site.Page(`<body style=height:2000px><p>` + price + `</p>` + square("a", 100, 550, paint) +
			`<style>@media (prefers-color-scheme: dark) { body { background: #222 } }</style>`)
	}
	live, next := version("10 euros", "red"), version("12 euros", "blue")
	agent.Navigate(next)
	h.Equal(t, h.Call(agent, api.VisualDiff, h.P{"url": next}).Same, true)
	agent.Text("emulate", h.P{"viewport": "400x300", "color_scheme": "dark"})
	agent.Eval("scrollTo(0, 500)")
	diff := h.Call(agent, api.VisualDiff, h.P{"url": live})
	h.Equal(t, diff.Boxes, []api.Rect{{X: 100, Y: 50, Width: 20, Height: 20}})
	h.Contains(t, diff.TextDiff, "-10 euros\n+12 euros")
	h.Equal(t, len(h.Shared().Targets(t, live)), 0)

	agent.CLI("screenshot", "design.png")
	h.Contains(t, agent.CLI("visual", "diff", "--image", "design.png"), "no difference")
	agent.Eval("a.remove()")
	h.Contains(t, agent.CLI("visual", "diff", "--image", "design.png"), "400 pixels of 400x300 differ (0.333%), in:\n100,50,20,20")
	for content, code := range map[string]fault.Code{
		pngOf(t, 10, 10): fault.InvalidParams, pngOf(t, 400, 300)[:60]: fault.InvalidFile, "text": fault.InvalidFile, pngOf(t, 17000, 1): fault.TooLarge,
	} {
		agent.Fails(code, "visual.diff", h.P{"image": writeFile(t, agent.Machine.Dir, "bad.png", content)})
	}
}

func TestPDF(t *testing.T) {
	agent := h.Open(t, `<style>@media print { nav { display: none } }</style><nav>Menu</nav><h1>First</h1><h1 style=break-before:page>Second</h1>`)
	printed := func(args ...string) (content []byte, text string) {
		agent.CLI(append([]string{"pdf", "page.pdf"}, args...)...)
		content = readFile(t, filepath.Join(agent.Machine.Dir, "page.pdf"))
		return content, h.TextOfPDF(t, content)
	}
	content, text := printed()
	h.Contains(t, text, "First", "Second")
	h.Lacks(t, text, "Menu")
	h.Contains(t, string(content), "/MediaBox [0 0 59")
	content, text = printed("--pages", "2", "--paper", "letter", "--landscape")
	h.Lacks(t, text, "First")
	h.Contains(t, string(content), "/MediaBox [0 0 792 612]")
	for _, pages := range []string{"9", "x"} {
		agent.Fails(fault.InvalidParams, "pdf", h.P{"pages": pages})
	}
}

func TestMHTMLOpensAsThePageWas(t *testing.T) {
	site, agent := h.NewSite(t), h.Shared().Agent(t)
	site.Serve("/a.png", "image/png", pngOf(t, 7, 5))
	site.Serve("/a.css", "text/css", "h1 { color: red }")
	inner := h.OnHost("other.test", site.Page(`<p>Framed</p>`))
	agent.Navigate(site.Page(`<link rel=stylesheet href=a.css><h1>Served</h1><img src=a.png><input type=password value='hun"ter<2'><textarea autocomplete=one-time-code>12&#10;34</textarea><iframe src="` + inner + `"></iframe>`))
	agent.Eval(`document.querySelector('h1').textContent = 'Édité'`)
	file := h.Call(agent, api.MHTML, h.P{"file": "page.mhtml"}).File
	h.Contains(t, string(readFile(t, file)), "Framed")

	person := func(method string, params h.P) {
		h.Check(t, h.Shared().Launched().Pipe.Call(h.Context(t), "", method, params, nil))
	}
	person("Target.createTarget", h.P{"url": "file://" + file, "background": true})
	opened := h.Shared().View(t, "file://"+file)
	defer person("Target.closeTarget", h.P{"targetId": opened.TargetID})
	opened.Until(`document.images[0]?.naturalWidth === 7 && getComputedStyle(document.querySelector('h1')).color === 'rgb(255, 0, 0)'`)
	h.Equal(t, opened.Eval(`document.querySelector('h1').textContent + document.querySelector('input').value + document.querySelector('textarea').value`), "Édité****************")
}

func TestImagesAreSavedAsTheBrowserGotThem(t *testing.T) {
	site, agent := h.NewSite(t), h.Shared().Agent(t)
	photo, tiny := pngOf(t, 40, 30), pngOf(t, 1, 1)
	const logo = `<svg xmlns="http://www.w3.org/2000/svg" width="50" height="50"/>`
	foreign := h.OnHost("cdn.test", site.Serve("/photo.exe", "image/png", photo))
	site.Serve("/logo.svg", "image/svg+xml", logo)
	site.Serve("/lazy/photo.png", "image/png", tiny)
	agent.Navigate(site.Page(`<figure><img alt="A photo" src="` + foreign + `"></figure><img src="` + foreign + `"><p style="background:url(logo.svg);height:50px"></p>
		<img src="data:image/png;base64,` + base64.StdEncoding.EncodeToString([]byte(tiny)) + `"><img src=missing.png><img hidden loading=lazy src=lazy/photo.png>`))
	saved := h.Call(agent, api.Images, h.P{"dir": agent.Session}).Images
	h.Equal(t, len(saved), 5)
	for at, want := range map[int]string{0: photo, 1: logo, 2: tiny, 4: tiny} {
		h.Equal(t, string(readFile(t, saved[at].File)), want)
	}
	h.Equal(t, []string{filepath.Base(saved[0].File), saved[0].Alt, saved[3].Problem}, []string{"photo.png", "A photo", "HTTP 404"})
	files, err := os.ReadDir(filepath.Join(agent.Machine.Dir, agent.Session))
	h.Check(t, err)
	h.Equal(t, len(files), 4)
	h.Equal(t, len(h.Call(agent, api.Images, h.P{"min_size": 25}).Images), 2)
	h.Equal(t, h.Call(agent, api.Images, h.P{"limit": 1}).More, 4)
	h.Lacks(t, agent.CLI("images", "--target", "figure"), "logo")
}
