package api

import (
	"fmt"
	"time"

	"tabwire/auth"
)

// pictureTimeout leaves room for a very long page on a slow machine.
const pictureTimeout = 60 * time.Second

// Screenshot takes a picture of the page.
var Screenshot = declare[ScreenshotParams, Picture](NeedsPage, readOnly, untrusted, Spec{
	Name: "screenshot", Summary: "Picture of the viewport, an element or the full page.",
	Details: "One pixel of the image is one CSS pixel, whatever the zoom and pixel ratio, so a point in a picture of the viewport " +
		"is what `click` takes as `x` and `y`. The file's extension picks the format; with no file it is a JPEG in the output folder. " +
		"Frames of forbidden sites are left blank.",
	Example: `{"file": "page.png"}`, Args: []string{"file"},
	Group: GroupPictures, Scope: auth.ScopeRead, Core: true, Timeout: pictureTimeout,
})

// Framing is the part of a page that a picture shows. By default that is the viewport.
type Framing struct {
	OptionalTarget
	Full   bool   `json:"full,omitempty" help:"Whole page"`
	Region string `json:"region,omitempty" help:"x,y,width,height in the viewport; with full, in the page" is:"rare"`
}

// ScreenshotParams is the parameters of Screenshot.
type ScreenshotParams struct {
	File string `json:"file,omitempty" help:"Save here" kind:"outfile"`
	Framing
	Refs      bool    `json:"refs,omitempty" help:"Label controls"`
	Format    string  `json:"format,omitempty" help:"Image format" enum:"png,jpeg,webp" is:"rare"`
	Quality   int     `json:"quality,omitempty" help:"For JPEG and WebP" default:"80" min:"1" max:"100" is:"rare"`
	Scale     float64 `json:"scale,omitempty" help:"Image pixels to one CSS pixel" default:"1" min:"0.1" max:"4" is:"rare"`
	IfChanged bool    `json:"if_changed,omitempty" help:"Send nothing if it looks as it did the last time that this was set" is:"rare"`
}

// Picture is a saved image.
type Picture struct {
	File   string `json:"file,omitempty"`
	Width  int    `json:"width"`
	Height int    `json:"height"`
	// Unchanged says that there is no file, because of if_changed.
	Unchanged bool `json:"unchanged,omitempty"`
	// Partial says what the picture lacks of what was asked for.
	Partial string `json:"partial,omitempty"`
	// Labels describes what the drawn refs label.
	Labels       []string `json:"labels,omitempty"`
	MaskedFrames int      `json:"masked_frames,omitempty"`
}

// Text implements Result.
func (p Picture) Text() string {
	if p.Unchanged {
		return "unchanged since the last picture"
	}
	return Lines(fmt.Sprintf("%s %dx%d", p.File, p.Width, p.Height), p.Partial, maskedNote(p.MaskedFrames), Lines(p.Labels...))
}

func maskedNote(frames int) string {
	if frames == 0 {
		return ""
	}
	return Count(frames, "forbidden frame") + " left blank"
}

// Rect is a box in CSS pixels.
type Rect struct {
	X      float64 `json:"x"`
	Y      float64 `json:"y"`
	Width  float64 `json:"width"`
	Height float64 `json:"height"`
}

// String is the form that `region` takes.
func (r Rect) String() string { return fmt.Sprintf("%.6g,%.6g,%.6g,%.6g", r.X, r.Y, r.Width, r.Height) }
