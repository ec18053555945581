package api

import (
	"fmt"

	"tabwire/auth"
)

// Comparing pictures, and saving a page in other forms.
var (
	VisualSave = declare[VisualSaveParams, VisualBaseline](NeedsPage, readOnly, trusted, Spec{
		Name: "visual.save", Summary: "Keep a picture of the page in the session, for visual diff.",
		Details: "It stays in the broker, so nothing crosses the network. One of the same name is replaced.",
		Example: `{"name": "before"}`, Args: []string{"name"},
		Group: GroupPictures, Scope: auth.ScopeRead, Timeout: pictureTimeout,
	})
	VisualDiff = declare[VisualDiffParams, PictureChanges](NeedsPage, readOnly, untrusted, Spec{
		Name: "visual.diff", Summary: "Compare the page's look with a saved picture, an image file or a second URL.",
		Details: "It gives the boxes that changed, the largest first, and an image in which changes are red and masks blue. " +
			"A saved picture brings its own framing and masks. A second URL is loaded in a spare tab of the same size, emulation and " +
			"scroll position, and its text is compared too. A difference is a result, not a failure.",
		Example: `{"name": "before"}`, Args: []string{"name"},
		Group: GroupPictures, Scope: auth.ScopeRead, Timeout: pictureTimeout,
	})
	VisualRemove = declare[RemoveParams, Done](NeedsGrant, changes, trusted, Spec{
		Name: "visual.remove", Summary: "Forget one saved picture, or all.", Example: `{"all": true}`, Args: []string{"name"},
		Group: GroupPictures, Scope: auth.ScopeRead,
	})
	PDF = declare[PDFParams, SavedFile](NeedsPage, readOnly, trusted, Spec{
		Name: "pdf", Summary: "Print the page to a PDF file.", Details: "Frames of forbidden sites are left blank.",
		Example: `{"file": "page.pdf"}`, Args: []string{"file"},
		Group: GroupPictures, Scope: auth.ScopeRead, Timeout: pictureTimeout,
	})
	MHTML = declare[MHTMLParams, SavedFile](NeedsPage, readOnly, trusted, Spec{
		Name: "mhtml", Summary: "Save the page as it is now, with its frames, styles and images, in one file.",
		Details: "It holds no script. Frames of forbidden sites and the values of secret fields are left out.",
		Example: `{"file": "page.mhtml"}`, Args: []string{"file"},
		Group: GroupPictures, Scope: auth.ScopeRead, Timeout: pictureTimeout,
	})
	Images = declare[ImagesParams, SavedImages](NeedsPage, readOnly, untrusted, Spec{
		Name: "images", Summary: "Save the page's images, backgrounds and posters, as the browser got them.",
		Example: `{"dir": "images"}`, Args: []string{"dir"},
		Group: GroupPictures, Scope: auth.ScopeFiles, Timeout: pictureTimeout,
	})
)

// Masking is what a comparison of pictures leaves out.
type Masking struct {
	Mask []string `json:"mask,omitempty" help:"Leave out every match of a target, or x,y,width,height of the picture"`
}

// VisualSaveParams is the parameters of VisualSave.
type VisualSaveParams struct {
	Name string `json:"name,omitempty" help:"What to call it" default:"default"`
	Framing
	Masking
}

// VisualBaseline describes a saved picture.
type VisualBaseline struct {
	Name   string `json:"name"`
	Width  int    `json:"width"`
	Height int    `json:"height"`
}

// Text implements Result.
func (b VisualBaseline) Text() string {
	return fmt.Sprintf("saved %q %dx%d", b.Name, b.Width, b.Height)
}

// VisualDiffParams is the parameters of VisualDiff.
type VisualDiffParams struct {
	Name  string `json:"name,omitempty" help:"From visual save; default: default" kind:"handle"`
	Image string `json:"image,omitempty" help:"Or a PNG, JPEG or WebP file" kind:"infile"`
	URL   string `json:"url,omitempty" help:"Or a second page" kind:"url" scope:"act"`
	Framing
	Masking
	Tolerance int    `json:"tolerance" help:"How far a colour channel may differ, of 255" default:"8" min:"0" max:"254"`
	Pad       bool   `json:"pad,omitempty" help:"Compare pictures of different sizes from the top left, and count the rest as changed"`
	File      string `json:"file,omitempty" help:"Save the diff image here, as PNG" kind:"outfile"`
}

// PictureChanges is how two pictures differ.
type PictureChanges struct {
	Same    bool    `json:"same"`
	Width   int     `json:"width"`
	Height  int     `json:"height"`
	Pixels  int     `json:"pixels"`
	Percent float64 `json:"percent"`
	// Boxes are in the picture's pixels.
	Boxes []Rect `json:"boxes"`
	More  int    `json:"more,omitempty"`
	// File is the diff image. Equal pictures have one only if it was asked for.
	File string `json:"file,omitempty"`
	// TextDiff leads from the second URL's text to the tab's.
	TextDiff string `json:"text_diff,omitempty"`
}

// Text implements Result.
func (c PictureChanges) Text() string {
	head := fmt.Sprintf("%s of %dx%d differ (%.3g%%), in:", Count(c.Pixels, "pixel"), c.Width, c.Height, c.Percent)
	if c.Same {
		head = fmt.Sprintf("no difference in %dx%d", c.Width, c.Height)
	}
	return Lines(head, Lines(stringsOf(c.Boxes)...), leftOut(c.More), c.File, c.TextDiff)
}

// PDFParams is the parameters of PDF.
type PDFParams struct {
	File       string  `json:"file,omitempty" help:"Save here" kind:"outfile"`
	Paper      string  `json:"paper,omitempty" help:"Default: what the page's CSS says, or a4" enum:"a3,a4,a5,letter,legal,tabloid"`
	Landscape  bool    `json:"landscape,omitempty" help:"Turn the paper on its side"`
	Margin     float64 `json:"margin" help:"In millimetres" default:"10" min:"0" max:"70"`
	Scale      float64 `json:"scale,omitempty" help:"Of the content" default:"1" min:"0.1" max:"2"`
	Pages      string  `json:"pages,omitempty" help:"Such as 1-3,5"`
	Background bool    `json:"background" help:"Print backgrounds" default:"true"`
}

// MHTMLParams is the parameters of MHTML.
type MHTMLParams struct {
	File string `json:"file,omitempty" help:"Save here" kind:"outfile"`
}

// ImagesParams is the parameters of Images.
type ImagesParams struct {
	Dir string `json:"dir,omitempty" help:"Save them in this folder" kind:"outdir"`
	OptionalTarget
	MinSize int `json:"min_size,omitempty" help:"Leave out those narrower or lower than this many pixels" min:"0"`
	Limit   int `json:"limit,omitempty" help:"Most to save" default:"50" min:"1" max:"500"`
}

// SavedImage is one image of a page. It has a File or a Problem.
type SavedImage struct {
	URL     string `json:"url"`
	Alt     string `json:"alt,omitempty"`
	File    string `json:"file,omitempty"`
	Bytes   int    `json:"bytes,omitempty"`
	Problem string `json:"problem,omitempty"`
}

func (i SavedImage) String() string {
	if i.File == "" {
		return OneLine("not saved: " + ShortURL(i.URL) + ": " + i.Problem)
	}
	return words(i.File, ByteSize(int64(i.Bytes)), when(i.Alt != "", "%q", i.Alt))
}

// SavedImages is a page's images, in its order.
type SavedImages struct {
	Images []SavedImage `json:"images"`
	More   int          `json:"more,omitempty"`
}

// Text implements Result.
func (s SavedImages) Text() string {
	return Lines(linesOr(stringsOf(s.Images), "no images"), leftOut(s.More))
}
