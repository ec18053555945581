package screenshot

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"image"
	_ "image/jpeg" // Registers the format.
	_ "image/png"  // Registers the format.
	"math"
	"strconv"
	"strings"

	_ "golang.org/x/image/webp" // Registers the format.

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/page"
)

const (
	// maxSide is the most that WebP holds, and past it Chrome repeats content on many graphics cards.
	maxSide = 16383
	// maxPixels is 200 MB once decoded.
	maxPixels = 50_000_000
)

// view is the part of a page to capture.
type view struct {
	main *page.Frame
	// area and shown, the viewport, are in the page's CSS pixels.
	area, shown api.Rect
	scale       float64
	// zoom is the browser's, and ratio the device pixels to one CSS pixel.
	zoom, ratio float64
	// plain says that Chrome's own picture of the viewport is the one wanted.
	plain bool
	// beyond says that the area reaches outside the viewport.
	beyond bool
	// partial says what the picture lacks.
	partial string
}

type encoding struct {
	format  string
	quality int
	// steady hides the caret.
	steady bool
}

type shot struct {
	content                     []byte
	width, height, maskedFrames int
}

const unfoldModule = "picture/unfold.js"

// frameView makes what is asked for ready to be seen whole. putBack must be called even after an error.
func frameView(c *page.Call, framing api.Framing, scale float64) (v view, putBack func(), err error) {
	putBack = func() {}
	if framing.Target != "" && (framing.Full || framing.Region != "") {
		return v, putBack, fault.New(fault.InvalidParams, "give `target` without `full` and `region`").WithHint("A picture shows one element, or a part of the page.")
	}
	var unfolded []*page.Frame
	var partial string
	putBack = func() {
		for _, frame := range unfolded {
			frame.Tidy(unfoldModule, "fold")
		}
	}
	if framing.Target != "" {
		unfolded, partial, err = unfoldAround(c, api.Target(framing.OptionalTarget))
	} else if framing.Full {
		var main *page.Frame
		if main, err = page.Main(c); err == nil {
			unfolded, err = append(unfolded, main), main.Call(unfoldModule, "unfoldPage", &partial)
		}
	}
	if err == nil {
		v, err = measureView(c, framing, scale)
	}
	v.partial = partial
	return v, putBack, err
}

// unfoldAround makes room for an element in its own frame, and then for that in each one around it.
func unfoldAround(c *page.Call, target api.Target) (unfolded []*page.Frame, partial string, err error) {
	var lack struct {
		Partial string  `json:"partial"`
		Wider   float64 `json:"wider"`
		Taller  float64 `json:"taller"`
	}
	var frame *page.Frame
	err = page.Retry(c, func() error {
		frame, err = page.CallOn(c, target, unfoldModule, "unfoldAround", &lack)
		return err
	})
	for frame != nil {
		unfolded, partial = append(unfolded, frame), cmp.Or(partial, lack.Partial)
		if err != nil || frame.Slot.IsMain() {
			break
		}
		var owner page.Element
		if owner, _, err = frame.Owner(); err == nil {
			err = owner.Call(unfoldModule, "unfoldAround", &lack, lack)
		}
		frame = owner.Frame
	}
	return unfolded, partial, err
}

func measureView(c *page.Call, framing api.Framing, scale float64) (view, error) {
	box, err := boxOf(c, framing)
	if err != nil {
		return view{}, err
	}
	v, whole, err := measure(c)
	if err != nil {
		return v, err
	}
	v.scale = scale
	switch {
	case box != nil:
		if v.area = *box; !framing.Full {
			v.area.X, v.area.Y = box.X+v.shown.X, box.Y+v.shown.Y
		}
		whole.Width, whole.Height = max(whole.Width, v.shown.X+v.shown.Width), max(whole.Height, v.shown.Y+v.shown.Height)
		if framing.Region != "" && !covers(whole, v.area) {
			return v, fault.New(fault.InvalidParams, "the region reaches outside the page, which is %.0fx%.0f", whole.Width, whole.Height).WithHint("Give a smaller region.")
		}
		v.area = snap(v.area)
	case framing.Full:
		v.area = snap(whole)
	default:
		v.area, v.plain = v.shown, v.plain && math.Abs(v.ratio-scale) < 1e-3
	}
	v.plain = v.plain && box == nil && !framing.Full
	v.beyond = !covers(v.shown, v.area)
	if width, height := v.area.Width*scale, v.area.Height*scale; max(width, height) > maxSide || width*height > maxPixels {
		return v, fault.New(fault.TooLarge, "the picture would be %.0fx%.0f, over %d a side or %d megapixels", width, height, maxSide, maxPixels/1_000_000).
			WithHint("Give a smaller `scale`, or take it in parts with `full` and `region`.")
	}
	return v, nil
}

// boxOf returns nil if no element or region is asked for.
func boxOf(c *page.Call, framing api.Framing) (box *api.Rect, err error) {
	switch {
	case framing.Region != "":
		return parseRegion(framing.Region)
	case framing.Target == "":
		return nil, nil
	}
	box = new(api.Rect)
	return box, page.Retry(c, func() error {
		found, err := page.Find(c, api.Target(framing.OptionalTarget))
		if err != nil {
			return err
		}
		if *box, err = found.BorderBox(true); err == nil && min(box.Width, box.Height) == 0 {
			return fault.New(fault.NotVisible, "%s has no size", found.Label)
		}
		return err
	})
}

func parseRegion(text string) (*api.Rect, error) {
	var numbers []float64
	for part := range strings.SplitSeq(text, ",") {
		number, err := strconv.ParseFloat(strings.TrimSpace(part), 64)
		if err != nil || math.IsNaN(number) {
			numbers = nil
			break
		}
		numbers = append(numbers, number)
	}
	if len(numbers) != 4 || min(numbers[2], numbers[3]) < 1 {
		return nil, fault.New(fault.InvalidParams, "a region is x,y,width,height, at least one pixel each way").WithHint("For example: 0,100,400,300")
	}
	return &api.Rect{X: numbers[0], Y: numbers[1], Width: numbers[2], Height: numbers[3]}, nil
}

func measure(c *page.Call) (v view, whole api.Rect, err error) {
	if v.main, err = page.Main(c); err != nil {
		return v, whole, err
	}
	measuring := v.main.Target.Start("Page.getLayoutMetrics", nil)
	var window struct{ Ratio, Width, Height float64 }
	var metrics struct {
		CSSVisualViewport struct{ PageX, PageY, ClientWidth, ClientHeight, Scale, Zoom float64 }
		CSSContentSize    api.Rect
	}
	err = v.main.Call("picture/view.js", "viewport", &window)
	if failure := measuring.Wait(c, &metrics); err != nil || failure != nil {
		return v, whole, cmp.Or(err, failure)
	}
	visual := metrics.CSSVisualViewport
	v.shown = api.Rect{X: visual.PageX, Y: visual.PageY, Width: window.Width, Height: window.Height}
	v.zoom, v.ratio, v.plain = cmp.Or(visual.Zoom, 1), window.Ratio, visual.Scale == 1
	if !v.plain {
		// A phone has shrunk the page to fit, or the person has pinched it.
		v.shown.Width, v.shown.Height = math.Round(visual.ClientWidth), math.Round(visual.ClientHeight)
	}
	return v, metrics.CSSContentSize, nil
}

// covers allows for the part of a pixel that rounding adds.
func covers(outer, inner api.Rect) bool {
	return inner.X > outer.X-1 && inner.Y > outer.Y-1 &&
		inner.X+inner.Width < outer.X+outer.Width+1 && inner.Y+inner.Height < outer.Y+outer.Height+1
}

// snap moves each edge to the nearest whole pixel, as painting does.
func snap(r api.Rect) api.Rect {
	x, y := math.Round(r.X), math.Round(r.Y)
	return api.Rect{X: x, Y: y, Width: max(math.Round(r.X+r.Width)-x, 1), Height: max(math.Round(r.Y+r.Height)-y, 1)}
}

func (v view) capture(c *page.Call, as encoding) (shot, error) {
	params := page.Params{"format": as.format, "optimizeForSpeed": !v.beyond}
	if as.format != "png" {
		params["quality"] = as.quality
	}
	if !v.plain {
		// Chrome takes the clip after the browser's zoom and cuts its size down to whole pixels, and then applies the device's ratio.
		params["captureBeyondViewport"] = v.beyond
		params["clip"] = page.Params{
			"x": v.area.X * v.zoom, "y": v.area.Y * v.zoom, "scale": v.scale / v.ratio,
			"width": max(math.Round(v.area.Width*v.zoom), 1), "height": max(math.Round(v.area.Height*v.zoom), 1),
		}
	}
	if as.steady {
		defer v.main.Tidy("picture/view.js", "showCaret")
		if err := v.main.Call("picture/view.js", "hideCaret", nil); err != nil {
			return shot{}, err
		}
	}
	var taken shot
	var reply json.RawMessage
	var err error
	taken.maskedFrames, err = page.Screenshot(c, params, v.area.Width, v.area.Height, &reply)
	if err != nil {
		return shot{}, err
	}
	if taken.content, err = dataOf(reply); err != nil {
		return shot{}, err
	}
	size, _, err := image.DecodeConfig(bytes.NewReader(taken.content))
	if err != nil {
		return shot{}, fault.New(fault.BrowserError, "Chrome made no picture: %w", err).WithHint("Try a smaller part of the page.")
	}
	taken.width, taken.height = size.Width, size.Height
	return taken, nil
}

// dataOf decodes {"data":"BASE64"} in one pass, where the JSON decoder makes three.
func dataOf(reply json.RawMessage) ([]byte, error) {
	if encoded, ok := bytes.CutPrefix(reply, []byte(`{"data":"`)); ok {
		if content, err := base64.StdEncoding.AppendDecode(nil, bytes.TrimSuffix(encoded, []byte(`"}`))); err == nil {
			return content, nil
		}
	}
	var decoded struct{ Data []byte }
	err := json.Unmarshal(reply, &decoded)
	return decoded.Data, err
}
