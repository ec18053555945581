package outline

import (
	"strings"

	"tabwire/broker/internal/page"
)

const (
	// framesPercent is how much of a document's budget its frames may take when it could use all of it itself.
	framesPercent = 40
	// leastFrameTokens is too little to show anything of a frame but a fold.
	leastFrameTokens = 40
)

// options is extension/page/outline.js's Options.
type options struct {
	Budget   int  `json:"budget"`
	Scope    int  `json:"scope"`
	Offset   *int `json:"offset"`
	Controls bool `json:"controls"`
	Whole    int  `json:"whole"`
	Depth    int  `json:"depth"`
	Level    int  `json:"level"`
}

// outline is extension/page/outline.js's Outline.
type outline struct {
	Title          string
	Lines          []string
	Frames         []struct{ Line, Number int }
	Tokens         int
	Folded         bool
	Level          int
	Whole, Overlay bool
}

func (o outline) text() string { return strings.Join(o.Lines, "\n") }

// outlineOf outlines a frame, with the frames in it in place.
func outlineOf(c *page.Call, frame *page.Frame, wanted options) (outline, error) {
	own, err := outlineWithListeners(c, frame, wanted)
	if err != nil || len(own.Frames) == 0 {
		return own, err
	}
	if own.Whole {
		wanted.Budget, wanted.Controls = wanted.Whole, false
	}
	wanted.Whole = 0
	children, err := outlineFrames(c, frame, own, wanted)
	if err != nil {
		return own, err
	}
	left := wanted.Budget
	for _, child := range children {
		left -= child.Tokens
	}
	if own.Tokens > left && left < wanted.Budget {
		wanted.Budget, own = left, outline{}
		if err := frame.Call("outline.js", "outline", &own, wanted); err != nil {
			return own, err
		}
	}
	return own.with(children), nil
}

// framed is the outline of an iframe's document, or a word that says why there is none.
type framed struct {
	outline
	obstacle string
}

// outlineFrames returns the frames by their iframes' numbers. Of too many to show, it takes the first.
func outlineFrames(c *page.Call, frame *page.Frame, own outline, wanted options) (map[int]framed, error) {
	budget := max(wanted.Budget-own.Tokens, wanted.Budget*framesPercent/100)
	numbers := make([]int, min(len(own.Frames), budget/leastFrameTokens))
	for i := range numbers {
		numbers[i] = own.Frames[i].Number
	}
	outlines := make([]outline, len(numbers))
	obstacles, err := VisitChildren(c, frame, numbers, func(c *page.Call, i int, child *page.Frame) (err error) {
		inner := options{Budget: budget / len(numbers), Controls: wanted.Controls}
		if wanted.Depth > 0 {
			inner.Depth = wanted.Depth - 1 - indentOf(own.Lines[own.Frames[i].Line])/len(indent)
		}
		outlines[i], err = outlineOf(c, child, inner)
		return err
	})
	children := map[int]framed{}
	for i, obstacle := range obstacles {
		children[numbers[i]] = framed{outlines[i], obstacle}
	}
	return children, err
}

// with puts each frame's lines beneath its iframe's.
func (o outline) with(children map[int]framed) outline {
	var lines []string
	copied := 0
	for _, iframe := range o.Frames {
		lines, copied = append(lines, o.Lines[copied:iframe.Line]...), iframe.Line+1
		line := o.Lines[iframe.Line]
		switch child, shown := children[iframe.Number]; {
		case !shown:
			lines, o.Folded = append(lines, line+" … (target="+refIn(line)+")"), true
		case child.obstacle != "":
			lines = append(lines, line+" "+child.obstacle)
		default:
			lines = append(lines, line)
			for _, inner := range child.Lines {
				lines = append(lines, line[:indentOf(line)]+indent+inner)
			}
			o.Tokens += child.Tokens
			o.Folded = o.Folded || child.Folded
		}
	}
	lines = append(lines, o.Lines[copied:]...)
	o.Lines = lines
	return o
}
