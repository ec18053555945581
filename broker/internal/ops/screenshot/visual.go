package screenshot

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"image"
	"image/png"
	"math"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/outline"
	"tabwire/broker/internal/page"
)

const (
	maxSavedPictures = 16
	maxPictureBytes  = 64 << 20
	maxMasked        = 500
	maxBoxes         = 10
	// maxComparedText bounds the time that a diff of two pages' text takes.
	maxComparedText = 256 << 10
	contentLibrary  = "picture/content.js"
)

// still is an encoded picture, with how it was taken.
type still struct {
	content []byte
	size    image.Point
	framing api.Framing
	mask    []string
	masked  []image.Rectangle
	sites   []string
}

// Terms implements session.Keepable.
func (still) Terms() page.KeepingTerms {
	return page.KeepingTerms{Noun: "saved picture", Maker: "visual save", Remover: "visual remove", MaxCount: maxSavedPictures, MaxBytes: maxPictureBytes}
}

// Size implements session.Keepable.
func (s still) Size() int { return len(s.content) }

func kept(c *page.Call) *page.Named[still] {
	return page.State[page.Named[still]](c.Session)
}

func takeStill(c *page.Call, framing api.Framing, mask []string) (s still, err error) {
	main, err := page.Main(c)
	if err != nil {
		return s, err
	}
	ctx, cancel := context.WithTimeout(c, page.ActionTimeout)
	defer cancel()
	_ = main.Under(ctx).Call(contentLibrary, "fontsLoaded", nil) // A font that never comes is part of how the page looks.
	view, putBack, err := frameView(c, framing, 1)
	defer putBack()
	if err != nil {
		return s, err
	}
	s = still{framing: framing, mask: mask}
	if s.masked, err = view.masks(c, mask); err != nil {
		return s, err
	}
	taken, err := view.capture(c, encoding{format: "png", steady: true})
	s.content, s.size = taken.content, image.Pt(taken.width, taken.height)
	for _, frame := range c.Tab.Frames() {
		if frame.Permit() == nil {
			s.sites = append(s.sites, frame.Site())
		}
	}
	return s, err
}

// masks returns boxes of the view's picture. A target may match nothing: what comes and goes is what masks are for.
func (v view) masks(c *page.Call, masks []string) (masked []image.Rectangle, err error) {
	add := func(box api.Rect) {
		edge := func(at float64, round func(float64) float64) int { return int(round(min(max(at, 0), maxSide))) }
		masked = append(masked, image.Rect(edge(box.X, math.Floor), edge(box.Y, math.Floor), edge(box.X+box.Width, math.Ceil), edge(box.Y+box.Height, math.Ceil)))
	}
	for _, mask := range masks {
		// No selector starts with a digit.
		if strings.IndexAny(mask, "0123456789") == 0 {
			region, err := parseRegion(mask)
			if err != nil {
				return nil, err
			}
			add(*region)
			continue
		}
		groups, err := page.FindAll(c, mask, maxMasked)
		if fault.Is(err, fault.NotFound, fault.StaleRef) {
			continue
		} else if err != nil {
			return nil, err
		}
		for _, group := range groups {
			if group.Total > maxMasked {
				return nil, fault.New(fault.TooLarge, "the mask %q matches over %d elements", api.ShortURL(mask), maxMasked).WithHint("Mask what holds them.")
			}
			var boxes []api.Rect
			placement, err := group.Frame.Placement()
			if err = cmp.Or(err, group.Frame.Call(contentLibrary, "boxes", &boxes, group.Numbers)); err != nil {
				return nil, err
			}
			placement.X, placement.Y = placement.X+v.shown.X-v.area.X, placement.Y+v.shown.Y-v.area.Y
			for _, box := range boxes {
				add(placement.Place(box))
			}
		}
	}
	return masked, nil
}

func saveVisual(c *page.Call, p api.VisualSaveParams) (api.VisualBaseline, error) {
	p.Recover = true
	s, err := takeStill(c, p.Framing, p.Mask)
	if err == nil {
		err = kept(c).Put(p.Name, s)
	}
	return api.VisualBaseline{Name: p.Name, Width: s.size.X, Height: s.size.Y}, err
}

// reference returns what to compare with, unless that is a URL.
func reference(c *page.Call, p api.VisualDiffParams) (s still, err error) {
	switch given := slices.DeleteFunc([]string{p.Name, p.Image, p.URL}, func(each string) bool { return each == "" }); {
	case len(given) > 1:
		err = fault.New(fault.InvalidParams, "give one of `name`, `image` and `url`")
	case p.Image != "":
		s.content, err = c.Files.Read(p.Image, maxPictureBytes)
	case p.URL == "":
		s, err = kept(c).Get(cmp.Or(p.Name, "default"))
	}
	for _, site := range s.sites {
		err = cmp.Or(err, c.Permit(site))
	}
	return s, err
}

func diffVisual(c *page.Call, p api.VisualDiffParams) (result api.PictureChanges, err error) {
	former, err := reference(c, p)
	if err != nil {
		return result, err
	}
	if p.Target == "" && p.Region == "" && !p.Full {
		p.Framing = former.framing
	}
	now, err := takeStill(c, p.Framing, slices.Concat(former.mask, p.Mask))
	if err == nil && p.URL != "" {
		former, result.TextDiff, err = stillOfURL(c, p)
	}
	if err != nil {
		return result, err
	}
	before, err := decode(cmp.Or(p.Image, "the picture"), former.content)
	if err != nil {
		return result, err
	}
	if was := before.Rect.Size(); was != now.size && !p.Pad {
		return result, fault.New(fault.InvalidParams, "the pictures differ in size: %dx%d to compare with, and %dx%d now", was.X, was.Y, now.size.X, now.size.Y).
			WithHint("Use the same viewport and framing, or give `pad` to compare them from the top left.")
	}
	whole := before.Rect.Union(image.Rectangle{Max: now.size}).Size()
	if whole.X*whole.Y > maxPixels {
		return result, fault.New(fault.TooLarge, "padded, the pictures are %dx%d", whole.X, whole.Y)
	}
	after, err := decode("the picture", now.content)
	if err != nil {
		return result, err
	}
	blots, drawn := comparePixels(before, after, slices.Concat(former.masked, now.masked), p.Tolerance)
	result.Same, result.Width, result.Height, result.Boxes, result.More = len(blots) == 0, whole.X, whole.Y, []api.Rect{}, max(len(blots)-maxBoxes, 0)
	for i, each := range blots {
		if result.Pixels += each.pixels; i < maxBoxes {
			result.Boxes = append(result.Boxes, api.Rect{X: float64(each.box.Min.X), Y: float64(each.box.Min.Y), Width: float64(each.box.Dx()), Height: float64(each.box.Dy())})
		}
	}
	result.Percent = 100 * float64(result.Pixels) / float64(whole.X*whole.Y)
	if result.Same && p.File == "" {
		return result, nil
	}
	var encoded bytes.Buffer
	if err := (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&encoded, drawn); err != nil {
		return result, err
	}
	result.File, err = c.Files.Send(api.FileInfo{Path: p.File, Name: "diff.png", MIME: "image/png", Show: true}, encoded.Bytes())
	return result, err
}

// stillOfURL takes the same picture of another page, in a spare tab that is made to look like the call's.
func stillOfURL(c *page.Call, p api.VisualDiffParams) (s still, textDiff string, err error) {
	own, _, err := measure(c)
	if err != nil {
		return s, "", err
	}
	scratch, done, err := page.ScratchTab(c)
	if err != nil {
		return s, "", err
	}
	defer done()
	err = loadAlike(scratch, p.URL, c.Tab.Emulated(), own.shown)
	if err == nil {
		s, err = takeStill(scratch, p.Framing, p.Mask)
	}
	if err != nil {
		return s, "", fault.From(err).Within("at %s", api.ShortURL(p.URL))
	}
	theirs, err := visibleText(scratch, p.OptionalTarget)
	if err != nil {
		return s, "", err
	}
	ours, err := visibleText(c, p.OptionalTarget)
	whole := udiff.Unified(api.ShortURL(p.URL), "this tab", theirs, ours)
	if textDiff = outline.Within(whole, outline.ContentTokens(api.BudgetQuick)); textDiff != whole {
		textDiff += "\n…"
	}
	return s, strings.TrimSpace(textDiff), err
}

// loadAlike loads a page with another tab's emulation, viewport and scroll position.
func loadAlike(c *page.Call, address string, settings api.Emulation, viewport api.Rect) error {
	// Headers may be credentials for the other tab's site.
	settings.Headers, settings.Offline = nil, nil
	_, err := page.Run(c, api.Emulate, settings)
	if err == nil {
		err = page.Visit(c, address)
	}
	if err != nil {
		return err
	}
	loaded, _, err := measure(c)
	if err != nil {
		return err
	}
	// The other tab may be in another window, or its site zoomed.
	if settings.Device == "" && settings.Viewport == "" && (loaded.shown.Width != viewport.Width || loaded.shown.Height != viewport.Height) {
		zoom := cmp.Or(settings.Zoom, 1) * loaded.zoom
		if _, err := page.Run(c, api.Emulate, api.Emulation{Viewport: fmt.Sprintf("%.0fx%.0f", viewport.Width*zoom, viewport.Height*zoom)}); err != nil {
			return err
		}
	}
	return loaded.main.Call(contentLibrary, "scroll", nil, viewport.X, viewport.Y)
}

func visibleText(c *page.Call, target api.OptionalTarget) (string, error) {
	var content struct{ Parts []struct{ Text string } }
	root, err := page.Root(c, target)
	if err == nil {
		err = root.Frame.Call("read/text.js", "visibleText", &content, root.Number)
	}
	var text strings.Builder
	for _, part := range content.Parts {
		text.WriteString(part.Text)
	}
	return api.Clip(text.String(), maxComparedText) + "\n", err
}
