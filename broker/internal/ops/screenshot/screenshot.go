package screenshot

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"tabwire/broker/api"
	"tabwire/broker/internal/page"
)

const (
	// maxLabels for each frame is about what stays legible on one screen.
	maxLabels  = 150
	labelLayer = "refs"
)

// lastPicture is the checksum of what if_changed last sent of a tab.
type lastPicture [sha256.Size]byte

func screenshot(c *page.Call, p api.ScreenshotParams) (api.Picture, error) {
	format, err := api.FileFormat(p.File, p.Format, "jpeg", map[string]string{".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg", ".webp": "webp"})
	if err != nil {
		return api.Picture{}, err
	}
	view, putBack, err := frameView(c, p.Framing, p.Scale)
	defer putBack()
	if err != nil {
		return api.Picture{}, err
	}
	result := api.Picture{Partial: view.partial}
	if p.Refs {
		var erase func()
		result.Labels, erase, err = drawRefs(c, view.beyond)
		defer erase()
		if err != nil {
			return result, err
		}
	}
	taken, err := view.capture(c, encoding{format: format, quality: p.Quality, steady: p.IfChanged})
	if err != nil {
		return result, err
	}
	result.Width, result.Height, result.MaskedFrames = taken.width, taken.height, taken.maskedFrames
	if p.IfChanged {
		last, sum := page.State[lastPicture](c.Tab), sha256.Sum256(taken.content)
		if *last == sum {
			return api.Picture{Width: taken.width, Height: taken.height, Unchanged: true}, nil
		}
		*last = sum
	}
	result.File, err = c.Files.Send(api.FileInfo{Path: p.File, Name: "screenshot." + format, MIME: "image/" + format, Show: true}, taken.content)
	return result, err
}

// drawRefs labels the controls of every frame. erase must be called even after an error.
func drawRefs(c *page.Call, wholePage bool) (controls []string, erase func(), err error) {
	type drawn struct {
		frame  *page.Frame
		labels []string
	}
	frames, err := page.Gather(c, func(frame *page.Frame) (drawn, error) {
		var found []page.Found
		if err := frame.Call("picture/labels.js", "controls", &found, wholePage, maxLabels+1); err != nil {
			return drawn{}, err
		}
		if len(found) > maxLabels {
			found = found[:maxLabels]
			c.Session.Note(fmt.Sprintf("only the first %d refs of a frame are labelled; `snapshot` has the rest", maxLabels))
		}
		result, numbers := drawn{frame: frame}, map[string]int{}
		for _, control := range found {
			numbers[frame.Element(control.Number).Ref()] = control.Number
			result.labels = append(result.labels, control.Label)
		}
		if err := frame.Call("picture/labels.js", "drawRefs", nil, labelLayer, numbers); err != nil {
			frame.Tidy("inspect/overlay.js", "erase", labelLayer)
			return drawn{}, err
		}
		return result, nil
	})
	for _, each := range frames {
		controls = slices.Concat(controls, each.labels)
	}
	return controls, func() {
		for _, each := range frames {
			each.frame.Tidy("inspect/overlay.js", "erase", labelLayer)
		}
	}, err
}
