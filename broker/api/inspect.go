package api

import (
	"fmt"
	"strings"
	"time"

	"tabwire/auth"
)

// What is in a page's DOM, and where it lies.
var (
	DOM = declare[DOMParams, DOMTree](NeedsPage, readOnly, untrusted, Spec{
		Name: "dom", Summary: "The DOM under every match of a target, hidden elements too, within limits.",
		Details: "Tailwind's class names work as they are written, as in `.md:w-[50%]`. When `limit` cuts the tree, its upper levels are kept.",
		Example: `{"target": "form", "depth": 2}`, Args: []string{"target"},
		Group: GroupInspect, Scope: auth.ScopeRead,
	})
	Inspect = declare[InspectParams, ElementDetail](NeedsPage, readOnly, untrusted, Spec{
		Name: "inspect", Summary: "One element's description, box, attributes, text and HTML.",
		Example: `{"target": "h1"}`, Args: []string{"target"},
		Group: GroupInspect, Scope: auth.ScopeRead,
	})
	InspectBox = declare[Target, BoxModel](NeedsPage, readOnly, untrusted, Spec{
		Name: "inspect.box", Summary: "An element's box model, and what clips or covers it.",
		Example: `{"target": "h1"}`, Args: []string{"target"},
		Group: GroupInspect, Scope: auth.ScopeRead,
	})
	InspectPoint = declare[PointParams, HitTest](NeedsPage, readOnly, untrusted, Spec{
		Name: "inspect.point", Summary: "The elements at a point of the viewport, the topmost first.",
		Example: `{"x": 20, "y": 20}`, Args: []string{"x", "y"},
		Group: GroupInspect, Scope: auth.ScopeRead,
	})
	InspectSpacing = declare[SpacingParams, Spacing](NeedsPage, readOnly, untrusted, Spec{
		Name: "inspect.spacing", Summary: "The gap between two elements, and how their edges line up.",
		Example: `{"from": "h1", "to": "button"}`, Args: []string{"from", "to"},
		Group: GroupInspect, Scope: auth.ScopeRead,
	})
	InspectFrames = declare[None, FrameTree](NeedsPage, readOnly, untrusted, Spec{
		Name: "inspect.frames", Summary: "The tab's frames, with their URLs, refs and boxes.",
		Group: GroupInspect, Scope: auth.ScopeRead,
	})
	Highlight = declare[HighlightParams, Highlighted](NeedsPage, changes, untrusted, Spec{
		Name: "highlight", Summary: "Outline every match of a target, for the person or a screenshot.",
		Details: "It replaces the session's last highlight in the tab, takes no input and changes no layout.",
		Example: `{"target": "h1"}`, Args: []string{"target"},
		Group: GroupInspect, Scope: auth.ScopeAct,
	})
	HighlightClear = declare[None, Done](NeedsPage, changes, trusted, Spec{
		Name: "highlight.clear", Summary: "Remove the highlight.",
		Group: GroupInspect, Scope: auth.ScopeAct,
	})
	Menus = declare[MenusParams, MenuSearch](NeedsPage, readOnly, untrusted, Spec{
		Name: "menus", Summary: "Find a setting in the site's menus, and in the pages that they lead to.",
		Details: "It reads closed menus too, and then requests the pages of the same origin that they link to, the likeliest first. " +
			"It leaves out links that look like actions, such as signing out or deleting. The tab stays where it is.",
		Example: `{"text": "time zone"}`, Args: []string{"text"},
		Group: GroupInspect, Scope: auth.ScopeAct, Timeout: time.Minute,
	})
)

// DOMParams is the parameters of DOM.
type DOMParams struct {
	Target     string   `json:"target,omitempty" help:"Ref, CSS, text=, label=" kind:"target" default:"body"`
	Depth      int      `json:"depth" help:"Levels below each match" default:"3" min:"0" max:"50"`
	Limit      int      `json:"limit,omitempty" help:"Most elements" default:"40" min:"1" max:"1000"`
	Attributes []string `json:"attribute,omitempty" help:"Which to show; a * ends a prefix, as in data-*; default: id, class, role, name, type, href, src and a few more"`
	Length     int      `json:"length,omitempty" help:"Most characters of each text and value" default:"100" min:"1" max:"2000"`
}

// DOMNode is one element of a DOMTree.
type DOMNode struct {
	Depth      int    `json:"depth"`
	Tag        string `json:"tag"`
	Ref        string `json:"ref"`
	Attributes Pairs  `json:"attributes,omitempty"`
	// Text is that of its own text nodes.
	Text   string `json:"text,omitempty"`
	Hidden bool   `json:"hidden,omitempty"`
	// Omitted counts the children that the limits left out.
	Omitted int `json:"omitted,omitempty"`
}

func (n DOMNode) String() string {
	return strings.Repeat("  ", n.Depth) + words("<"+words(OneLine(n.Tag), attributeText(n.Attributes))+">",
		when(n.Text != "", "%q", n.Text), "["+n.Ref+"]", when(n.Hidden, "hidden"), when(n.Omitted > 0, "(+%d inside)", n.Omitted))
}

// DOMTree is elements in the page's order.
type DOMTree struct {
	Nodes []DOMNode `json:"nodes"`
	// More counts the matches that the limit left out.
	More int `json:"more,omitempty"`
}

// Text implements Result.
func (t DOMTree) Text() string { return Lines(Lines(stringsOf(t.Nodes)...), leftOut(t.More)) }

// words joins the parts that are not empty.
func words(parts ...string) string { return strings.ReplaceAll(Lines(parts...), "\n", " ") }

func when(holds bool, format string, args ...any) string {
	if !holds {
		return ""
	}
	return fmt.Sprintf(format, args...)
}

func attributeText(attributes Pairs) string {
	var parts []string
	for _, each := range attributes {
		parts = append(parts, fmt.Sprintf("%s=%q", OneLine(each.Key), each.Value))
	}
	return words(parts...)
}

// InspectParams is the parameters of Inspect.
type InspectParams struct {
	Target
	Length int `json:"length,omitempty" help:"Most characters of the text, the HTML and each value" default:"1000" min:"1" max:"100000"`
}

// ElementDetail describes one element. The values of secret fields are masked.
type ElementDetail struct {
	Element string `json:"element"`
	// Path is its ancestors in its frame, the outermost first.
	Path       string   `json:"path"`
	Box        Rect     `json:"box"`
	States     []string `json:"states"`
	Attributes Pairs    `json:"attributes"`
	Content    string   `json:"text"`
	HTML       string   `json:"html"`
}

// Text implements Result.
func (e ElementDetail) Text() string {
	return Lines(words(e.Element, words(e.States...)), when(e.Path != "", "in: %s", e.Path), "box: "+e.Box.String(),
		when(len(e.Attributes) > 0, "attributes: %s", attributeText(e.Attributes)), when(e.Content != "", "text: %q", e.Content), "html: "+OneLine(e.HTML))
}

// Edges is a length for each side, in CSS pixels.
type Edges struct {
	Top    float64 `json:"top"`
	Right  float64 `json:"right"`
	Bottom float64 `json:"bottom"`
	Left   float64 `json:"left"`
}

func (e Edges) String() string {
	return fmt.Sprintf("%.6g %.6g %.6g %.6g", e.Top, e.Right, e.Bottom, e.Left)
}

// BoxModel is an element's boxes. Box is its border box in the tab's viewport, after transforms; the lengths are before them.
type BoxModel struct {
	Element       string  `json:"element"`
	Box           Rect    `json:"box"`
	ContentWidth  float64 `json:"content_width"`
	ContentHeight float64 `json:"content_height"`
	Padding       Edges   `json:"padding"`
	Border        Edges   `json:"border"`
	Margin        Edges   `json:"margin"`
	// Notes says what overflows, clips or covers it.
	Notes []string `json:"notes,omitempty"`
}

// Text implements Result.
func (b BoxModel) Text() string {
	return Lines(b.Element, "box: "+b.Box.String(), fmt.Sprintf("content: %.6gx%.6g", b.ContentWidth, b.ContentHeight),
		"padding: "+b.Padding.String(), "border: "+b.Border.String(), "margin: "+b.Margin.String(), Lines(b.Notes...))
}

// PointParams is the parameters of InspectPoint.
type PointParams struct {
	X float64 `json:"x" help:"CSS pixels from the viewport's left" is:"required" min:"0"`
	Y float64 `json:"y" help:"CSS pixels from its top" is:"required" min:"0"`
}

// HitTest is the elements that take pointer events at a point.
type HitTest struct {
	Elements []string `json:"elements"`
}

// Text implements Result.
func (h HitTest) Text() string { return Lines(h.Elements...) }

// SpacingParams is the parameters of InspectSpacing.
type SpacingParams struct {
	From string `json:"from" help:"One element" kind:"target" is:"required"`
	To   string `json:"to" help:"The other" kind:"target" is:"required"`
}

// Spacing is how two border boxes lie to each other.
type Spacing struct {
	From string `json:"from"`
	To   string `json:"to"`
	// Relation is where To lies, such as "below", "right of", "inside", "around" or "overlapping".
	Relation string `json:"relation"`
	// GapX and GapY are negative where the boxes overlap on that axis.
	GapX float64 `json:"gap_x"`
	GapY float64 `json:"gap_y"`
	// Inset is how far inside each edge of From the same edge of To lies.
	Inset   Edges    `json:"inset"`
	Aligned []string `json:"aligned,omitempty"`
}

// Text implements Result.
func (s Spacing) Text() string {
	return Lines(words(s.To, "is", s.Relation, s.From), fmt.Sprintf("gap: x %.6g, y %.6g", s.GapX, s.GapY),
		"inset (top right bottom left): "+s.Inset.String(), when(len(s.Aligned) > 0, "aligned: %s", strings.Join(s.Aligned, ", ")))
}

// FrameEntry is one frame of a FrameTree.
type FrameEntry struct {
	Depth int    `json:"depth"`
	URL   string `json:"url"`
	Name  string `json:"name,omitempty"`
	// Ref and Box are its iframe element's. The main frame has neither, nor a frame that is not drawn a Box.
	Ref string `json:"ref,omitempty"`
	Box *Rect  `json:"box,omitempty"`
	// OwnProcess says that Chrome runs it apart from its parent.
	OwnProcess bool `json:"own_process,omitempty"`
	Failed     bool `json:"failed,omitempty"`
}

func (f FrameEntry) String() string {
	return strings.Repeat("  ", f.Depth) + words(ShortURL(f.URL), when(f.Name != "", "%q", Clip(f.Name, maxEchoedRunes)), when(f.Ref != "", "[%s]", f.Ref),
		when(f.Box != nil, "at %v", f.Box), when(f.OwnProcess, "own process"), when(f.Failed, "failed to load"))
}

// FrameTree is a tab's frames, each before those inside it.
type FrameTree struct {
	Frames []FrameEntry `json:"frames"`
}

// Text implements Result.
func (t FrameTree) Text() string { return Lines(stringsOf(t.Frames)...) }

// HighlightParams is the parameters of Highlight.
type HighlightParams struct {
	Target string `json:"target" help:"Ref, CSS, text=, label=" kind:"target" is:"required"`
	Label  string `json:"label,omitempty" help:"Written on each; default: its ref"`
	Color  string `json:"color,omitempty" help:"Of the outline" enum:"red,green,blue,purple" default:"red"`
}

// Highlighted is what a highlight marks.
type Highlighted struct {
	Elements []string `json:"elements"`
	More     int      `json:"more,omitempty"`
}

// Text implements Result.
func (h Highlighted) Text() string { return Lines(Lines(h.Elements...), leftOut(h.More)) }

// MenusParams is the parameters of Menus.
type MenusParams struct {
	Words  string `json:"text" help:"Words of the setting's name" is:"required"`
	Pages  int    `json:"pages" help:"Most pages to request; 0 reads only this one" default:"20" min:"0" max:"200"`
	Render bool   `json:"render,omitempty" help:"Load each page in a spare tab, for a site that is drawn by script"`
	Limit  int    `json:"limit,omitempty" help:"Most to return" default:"10" min:"1" max:"100"`
}

// MenuMatch is a place where the words stand.
type MenuMatch struct {
	// Menu is the entries that lead there. It is empty for the tab's own page.
	Menu []string `json:"menu"`
	URL  string   `json:"url"`
	// Label is the text on that page. It is empty if the menu's own entry has the words.
	Label string `json:"label,omitempty"`
}

func (h MenuMatch) String() string {
	return words(when(h.Label != "", "%q in", h.Label), when(len(h.Menu) == 0, "this page"), when(len(h.Menu) > 0, "%q", strings.Join(h.Menu, " > ")), ShortURL(h.URL))
}

// MenuSearch is what Menus found.
type MenuSearch struct {
	Matches []MenuMatch `json:"matches"`
	// Read counts the pages that were searched, Failed those that could not be, and Unread those never requested.
	Read   int `json:"read"`
	Failed int `json:"failed,omitempty"`
	Unread int `json:"unread,omitempty"`
}

// Text implements Result.
func (s MenuSearch) Text() string {
	return Lines(linesOr(stringsOf(s.Matches), "not found"),
		"("+Count(s.Read, "page")+" read"+when(s.Failed > 0, ", %d failed", s.Failed)+when(s.Unread > 0, ", %d unread", s.Unread)+")")
}
