package debug

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	h "tabwire/e2e/harness"
)

var (
	red   = color.RGBA{255, 0, 0, 255}
	blue  = color.RGBA{0, 0, 255, 255}
	white = color.RGBA{255, 255, 255, 255}
)

func square(id string, x, y int, paint string) string {
	return fmt.Sprintf(`<div id=%s style="position:absolute;left:%dpx;top:%dpx;width:20px;height:20px;background:%s"></div>`, id, x, y, paint)
}

func readImage(t *testing.T, path string) (image.Image, string) {
	t.Helper()
	file, err := os.Open(path)
	h.Check(t, err)
	defer file.Close()
	picture, format, err := image.Decode(file)
	h.Check(t, err)
	return picture, format
}

func shoot(t *testing.T, agent *h.Agent, params h.P) image.Image {
	t.Helper()
	params["format"] = "png"
	picture, _ := readImage(t, h.Call(agent, api.Screenshot, params).File)
	return picture
}

func expectPixel(t *testing.T, picture image.Image, x, y int, want color.RGBA) {
	t.Helper()
	if got := color.RGBAModel.Convert(picture.At(x, y)); got != want {
		t.Fatalf("the pixel at %d,%d of %v is %v, want %v", x, y, picture.Bounds().Size(), got, want)
	}
}

func TestScreenshotFormats(t *testing.T) {
	agent := h.Open(t, square("a", 100, 50, "red"))
	for name, want := range map[string]string{"a.png": "png", "b.JPG": "jpeg", "c.webp": "webp"} {
		agent.CLI("screenshot", name)
		picture, format := readImage(t, filepath.Join(agent.Machine.Dir, name))
		h.Equal(t, format, want)
		h.Equal(t, picture.Bounds().Size().String(), agent.Eval("`(${innerWidth},${innerHeight})`"))
	}
	reply := agent.Try(api.FormatText, "screenshot", nil)
	h.Equal(t, reply.Files[0].Show, true)
	h.Equal(t, reply.Files[0].MIME, "image/jpeg")
	agent.Fails(fault.InvalidParams, "screenshot", h.P{"file": "a.png", "format": "jpeg"})
}

func TestScreenshotOfAThinStrip(t *testing.T) {
	agent := h.Open(t, `<body style="margin:0;height:3000px">`+square("a", 100, 50, "red"))
	for region, size := range map[string]image.Point{"100,50,1000,21": {1000, 21}, "100,50,21,700": {21, 700}, "100,50,21,2500": {21, 2500}} {
		strip := shoot(t, agent, h.P{"region": region, "full": true})
		h.Equal(t, strip.Bounds().Size(), size)
		expectPixel(t, strip, 19, 19, red)
		expectPixel(t, strip, 20, 20, white)
	}
	h.Equal(t, agent.Eval("innerWidth > 1000 && innerHeight > 700 && innerHeight < 2500"), "true")
}

func TestScreenshotOfAnElementARegionAndALongPage(t *testing.T) {
	site := h.NewSite(t)
	inner := h.OnHost("other.test", site.Page(square("inner", 30, 40, "blue")))
	agent := h.Shared().Agent(t)
	agent.Navigate(site.Page(`<body style="margin:0;height:12000px">` + square("a", 100, 50, "red") + square("z", 10, 11970, "blue") +
		`<iframe style="position:absolute;left:200px;top:100px;border:7px solid" src="` + inner + `"></iframe><p hidden>x</p>`))

	region := shoot(t, agent, h.P{"region": "90,40,40,40", "scale": 2})
	h.Equal(t, region.Bounds().Size(), image.Pt(80, 80))
	expectPixel(t, region, 22, 22, red)
	expectPixel(t, region, 17, 17, white)
	h.Eventually(t, "the frame's own process has drawn it", func() bool {
		return color.RGBAModel.Convert(shoot(t, agent, h.P{"target": "#inner"}).At(10, 10)) == blue
	})
	for _, target := range []string{"#inner", "#z"} {
		element := shoot(t, agent, h.P{"target": target})
		h.Equal(t, element.Bounds().Size(), image.Pt(20, 20))
		expectPixel(t, element, 0, 0, blue)
		expectPixel(t, element, 19, 19, blue)
	}
	full := shoot(t, agent, h.P{"full": true})
	h.Equal(t, full.Bounds().Dy(), 12000)
	expectPixel(t, full, 110, 60, red)
	expectPixel(t, full, 20, 11980, blue)

	agent.Fails(fault.TooLarge, "screenshot", h.P{"full": true, "scale": 2})
	agent.Fails(fault.NotVisible, "screenshot", h.P{"target": "p", "timeout": "300ms"})
	for _, bad := range []string{"1,2,3", "0,0,0,5", "a,b,c,d", "0,0,9000,10"} {
		agent.Fails(fault.InvalidParams, "screenshot", h.P{"region": bad})
	}
}

func TestScreenshotDrawsRefsAndLeavesNoTrace(t *testing.T) {
	agent := h.Open(t, `<button style="position:absolute;left:100px;top:100px;width:80px;height:30px">Save</button>
		<div style="cursor:pointer">Card</div><button hidden>Gone</button>`)
	before := agent.Eval("document.documentElement.outerHTML")
	result := h.Call(agent, api.Screenshot, h.P{"refs": true, "format": "png"})
	h.Equal(t, len(result.Labels), 2)
	h.Equal(t, agent.Text("eval", h.P{"js": "el.textContent", "target": h.RefOf(t, strings.Join(result.Labels, "\n"), "Save")}), `"Save"`)
	picture, _ := readImage(t, result.File)
	expectPixel(t, picture, 100, 90, color.RGBA{0xd6, 0, 0x6e, 255})
	h.Equal(t, agent.Eval("document.documentElement.outerHTML"), before)
}

func TestScreenshotOnlyIfChanged(t *testing.T) {
	agent := h.Open(t, `<input autofocus>`+square("a", 100, 50, "red"))
	changed := func() bool { return h.Call(agent, api.Screenshot, h.P{"if_changed": true}).File != "" }
	agent.Until("document.activeElement.localName === 'input'")
	h.Equal(t, changed(), true)
	h.Equal(t, changed(), false)
	agent.Eval("a.style.background = 'blue'")
	h.Equal(t, changed(), true)
}

func TestScreenshotIsFreshAndInCSSPixelsOnAZoomedBackgroundTab(t *testing.T) {
	stack := h.NewStack(t, h.Options{Headed: true, BrowserArgs: []string{"--force-device-scale-factor=2"}})
	agent, site := stack.Agent(t), h.NewSite(t)
	agent.Navigate(site.Page(square("a", 300, 150, "red")))
	expectPixel(t, shoot(t, agent, h.P{}), 310, 160, red)

	url := site.Page(`<body style="height:3000px">` + square("a", 400, 1150, "blue"))
	agent.Navigate(url)
	stack.Worker(t).Eval(`chrome.tabs.query({}).then(tabs => chrome.tabs.setZoom(tabs.find(tab => tab.url === '` + url + `').id, 0.8))`)
	agent.Until("Math.abs(devicePixelRatio - 1.6) < 0.01")
	agent.Eval("scrollTo(0, 1000)")
	picture := shoot(t, agent, h.P{})
	for _, at := range []image.Point{{402, 152}, {417, 167}} {
		expectPixel(t, picture, at.X, at.Y, blue)
	}
	for _, at := range []image.Point{{397, 147}, {422, 172}} {
		expectPixel(t, picture, at.X, at.Y, white)
	}
	h.Equal(t, agent.Eval(fmt.Sprintf("Math.abs(innerWidth - %d) <= 1", picture.Bounds().Dx())), "true")
	h.Equal(t, shoot(t, agent, h.P{"target": "#a"}).Bounds().Size(), image.Pt(20, 20))

	t.Log("a second page is compared at the same size, and a headed browser prints")
	h.Equal(t, h.Call(agent, api.VisualDiff, h.P{"url": url}).Same, true)
	unzoomed := h.OnHost("unzoomed.test", site.Page(`<body style="height:3000px">`))
	h.Equal(t, h.Call(agent, api.VisualDiff, h.P{"url": unzoomed, "region": "300,100,200,200"}).Boxes, []api.Rect{{X: 100, Y: 50, Width: 20, Height: 20}})
	h.Equal(t, h.Call(agent, api.VisualDiff, h.P{"url": unzoomed}).Width, picture.Bounds().Dx())
	h.Contains(t, string(readFile(t, h.Call(agent, api.PDF, nil).File)), "%PDF-")
}

func TestAnElementsPictureHasAllOfItAndNothingElse(t *testing.T) {
	agent := h.Open(t, `<body style="margin:0"><header style="position:fixed;inset:0 0 auto;height:60px;background:blue"></header><div style="height:900px"></div>
		<div id=tall style="height:1500px;width:300px;background:red"></div>
		<div style="height:100px;overflow:hidden"><div id=clipped style="height:400px;width:200px;background:red"></div></div>
		<iframe style="height:100px" srcdoc="<div style='height:500px;width:200px;background:red'></div>"></iframe>`)
	for _, target := range []string{"#tall", "#clipped", "iframe >> div"} {
		agent.Text("screenshot", h.P{"target": target, "file": "part.png"})
		picture, err := png.Decode(bytes.NewReader(readFile(t, agent.Machine.Dir+"/part.png")))
		h.Check(t, err)
		for y := range picture.Bounds().Dy() {
			if r, g, b, _ := picture.At(100, y).RGBA(); r != 0xffff || g+b != 0 {
				t.Fatalf("%s is not red at %d px", target, y)
			}
		}
		h.Equal(t, agent.Eval("scrollY"), "0")
	}
}
