package audit

import (
	"encoding/base64"
	"math"

	"tabwire/broker/api"
	"tabwire/broker/internal/page"
)

const (
	// maxPictures of findings, and picturesPerRule, keep a report quick to make and small enough to send.
	maxPictures     = 24
	picturesPerRule = 3
	// A finding's picture shows this much of the page around it.
	pictureWidth, pictureHeight = 360, 120
)

// figure is a picture, with the place of its element in it.
type figure struct {
	Source string
	Mark   api.Rect
}

// pictureOf returns a data: URL.
func pictureOf(c *page.Call, region string) (string, error) {
	shot, err := page.Run(c, api.Screenshot, api.ScreenshotParams{Format: "jpeg", Framing: api.Framing{Region: region}})
	if err != nil {
		return "", err
	}
	content, err := c.Files.TakeBack(shot.File)
	return "data:image/jpeg;base64," + base64.StdEncoding.EncodeToString(content), err
}

// figuresOf pictures the first findings of each rule, by ref.
func figuresOf(c *page.Call, result api.AuditResult) map[string]*figure {
	figures := map[string]*figure{}
	var view api.Rect
	main, err := page.Main(c)
	if err != nil || main.Call("audit/findings.js", "viewport", &view) != nil {
		return figures
	}
	defer main.Tidy("audit/findings.js", "scrollBack", view)
	for _, section := range result.Audits {
		for _, group := range section.ByRule() {
			for _, finding := range group[:min(len(group), picturesPerRule)] {
				if finding.Ref != "" && figures[finding.Ref] == nil && len(figures) < maxPictures {
					figures[finding.Ref] = figureOf(c, finding.Ref, view)
				}
			}
		}
	}
	return figures
}

// figureOf returns nil for an element that is gone, unseen, or the page itself.
func figureOf(c *page.Call, ref string, view api.Rect) *figure {
	found, err := page.Find(c, api.Target{Target: ref})
	if err != nil {
		return nil
	}
	box, err := found.BorderBox(true)
	if err != nil || box.Width*box.Height == 0 || box.Height >= view.Height || box.X+box.Width < 0 || box.Y+box.Height < 0 {
		return nil
	}
	const margin = 24
	area := api.Rect{Width: min(pictureWidth, view.Width), Height: min(pictureHeight, view.Height)}
	area.X = math.Round(max(min(box.X-margin, view.Width-area.Width), 0))
	area.Y = math.Round(max(min(box.Y-max(margin, (area.Height-box.Height)/2), view.Height-area.Height), 0))
	source, err := pictureOf(c, area.String())
	if err != nil {
		return nil
	}
	return &figure{source, api.Rect{X: math.Round(box.X - area.X), Y: math.Round(box.Y - area.Y), Width: math.Round(box.Width), Height: math.Round(box.Height)}}
}
