package pdftext

import (
	"bytes"
	"cmp"
	"errors"
	"math"
	"strings"

	"github.com/ledongthuc/pdf"
)

// A PDF places glyphs, and has no words or lines. These are read from the gaps, in font sizes.
const (
	wordGap      = 0.15
	lineGap      = 0.6
	paragraphGap = 1.7
)

const (
	// maxNesting bounds the page tree and forms within forms, either of which may be cyclic.
	maxNesting = 16
	// maxText keeps the answer within what the broker holds for a web page.
	maxText = 8 << 20
	// glyphUnits is how many of a glyph's units make one of the font's size.
	glyphUnits = 1000
)

func parse(document []byte) (pages []Page, err error) {
	// The library reports a malformed file by panicking.
	defer func() {
		if recover() != nil {
			pages, err = nil, errors.New("it is malformed")
		}
	}()
	reader, err := pdf.NewReader(bytes.NewReader(document), int64(len(document)))
	if errors.Is(err, pdf.ErrInvalidPassword) {
		return nil, errors.New("it needs a password")
	}
	if err != nil {
		return nil, errors.New("it is malformed, or uses a feature that the parser lacks")
	}
	size := 0
	var visit func(node, resources pdf.Value, depth int)
	visit = func(node, resources pdf.Value, depth int) {
		resources = ownResources(node, resources)
		kids := node.Key("Kids")
		if node.Key("Type").Name() == "Page" {
			page := readPage(node.Key("Contents"), resources)
			pages, size = append(pages, page), size+len(page.Text)
		}
		for i := 0; i < kids.Len() && depth < maxNesting && size <= maxText; i++ {
			visit(kids.Index(i), resources, depth+1)
		}
	}
	visit(reader.Trailer().Key("Root").Key("Pages"), pdf.Value{}, 0)
	switch {
	case size > maxText:
		return nil, errors.New("it has too much text")
	case len(pages) == 0:
		return nil, errors.New("it has no pages")
	}
	return pages, nil
}

func ownResources(node, inherited pdf.Value) pdf.Value {
	if own := node.Key("Resources"); !own.IsNull() {
		return own
	}
	return inherited
}

func readPage(contents, resources pdf.Value) (page Page) {
	w := &writer{graphics: graphics{transform: shift(0, 0), scale: 1}}
	defer func() {
		page = Page{Text: strings.TrimSpace(strings.ToValidUTF8(w.text.String(), "\uFFFD")), Damaged: recover() != nil}
	}()
	if !contents.IsNull() {
		w.run(contents, resources, 0)
	}
	return page
}

// matrix is a PDF transformation: a b c d e f.
type matrix [6]float64

func shift(x, y float64) matrix { return matrix{1, 0, 0, 1, x, y} }

func (m matrix) then(n matrix) matrix {
	return matrix{
		m[0]*n[0] + m[1]*n[2], m[0]*n[1] + m[1]*n[3],
		m[2]*n[0] + m[3]*n[2], m[2]*n[1] + m[3]*n[3],
		m[4]*n[0] + m[5]*n[2] + n[4], m[4]*n[1] + m[5]*n[3] + n[5],
	}
}

// graphics is the state that q saves and Q restores.
type graphics struct {
	transform                                  matrix
	font                                       *font
	size, charSpace, wordSpace, scale, leading float64
}

// writer follows a page's operators, and writes its text in the order that it is drawn.
type writer struct {
	graphics
	saved     []graphics
	pen, line matrix
	// lastEnd is where the last text ended, on the page.
	lastEnd matrix
	text    strings.Builder
}

func (w *writer) run(contents, resources pdf.Value, depth int) {
	fonts := map[string]*font{}
	pdf.Interpret(contents, func(stack *pdf.Stack, operator string) {
		operands := popAll(stack)
		switch operator {
		case "Tf":
			name := operands.at(0).Name()
			if fonts[name] == nil {
				fonts[name] = loadFont(resources.Key("Font").Key(name))
			}
			w.font, w.size = fonts[name], operands.number(1)
		case "Do":
			if form := resources.Key("XObject").Key(operands.at(0).Name()); form.Key("Subtype").Name() == "Form" && depth < maxNesting {
				outside := w.graphics
				if placing := listOf(form.Key("Matrix")); len(placing) > 0 {
					w.transform = placing.matrix().then(w.transform)
				}
				w.run(form, ownResources(form, resources), depth+1)
				w.graphics = outside
			}
		default:
			w.setState(operator, operands)
			w.draw(operator, operands)
		}
	})
}

func (w *writer) setState(operator string, operands values) {
	switch operator {
	case "q":
		w.saved = append(w.saved, w.graphics)
	case "Q":
		if last := len(w.saved) - 1; last >= 0 {
			w.graphics, w.saved = w.saved[last], w.saved[:last]
		}
	case "cm":
		w.transform = operands.matrix().then(w.transform)
	case "Tc":
		w.charSpace = operands.number(0)
	case "Tw":
		w.wordSpace = operands.number(0)
	case "Tz":
		w.scale = operands.number(0) / 100
	case "TL":
		w.leading = operands.number(0)
	case "TD":
		w.leading = -operands.number(1)
	case `"`:
		w.wordSpace, w.charSpace = operands.number(0), operands.number(1)
	}
}

func (w *writer) draw(operator string, operands values) {
	switch operator {
	case "BT":
		w.startLine(shift(0, 0))
	case "Tm":
		w.startLine(operands.matrix())
	case "Td", "TD":
		w.startLine(shift(operands.number(0), operands.number(1)).then(w.line))
	case "T*", "'", `"`:
		w.startLine(shift(0, -w.leading).then(w.line))
		w.show(operands.at(len(operands) - 1).RawString())
	case "Tj":
		w.show(operands.at(0).RawString())
	case "TJ":
		for _, item := range listOf(operands.at(0)) {
			w.advance(-item.Float64() / glyphUnits * w.size)
			w.show(item.RawString())
		}
	}
}

func (w *writer) startLine(at matrix) { w.pen, w.line = at, at }

func (w *writer) advance(distance float64) { w.pen = shift(distance*w.scale, 0).then(w.pen) }

func (w *writer) show(codes string) {
	if codes == "" || w.font == nil {
		return
	}
	w.text.WriteString(w.gapBefore(w.pen.then(w.transform)))
	for code := range w.font.split(codes) {
		w.text.WriteString(w.font.textOf(code))
		w.advance(w.font.widthOf(code)*w.size + w.charSpace)
		if code == " " {
			w.advance(w.wordSpace)
		}
	}
	w.lastEnd = w.pen.then(w.transform)
}

// gapBefore measures along the text's own direction, so that a rotated page reads the same.
func (w *writer) gapBefore(start matrix) string {
	unit := cmp.Or(math.Hypot(start[0], start[1]), 1)
	em := unit * cmp.Or(math.Abs(w.size), 1)
	dx, dy := start[4]-w.lastEnd[4], start[5]-w.lastEnd[5]
	along := (dx*start[0] + dy*start[1]) / unit / em
	across := math.Abs(dy*start[0]-dx*start[1]) / unit / em
	switch {
	case across > paragraphGap:
		return "\n\n"
	case across > lineGap:
		return "\n"
	case (along > wordGap || along < -1) && !strings.HasSuffix(w.text.String(), " "):
		return " "
	}
	return ""
}

// values is an operator's operands, or an array. What is missing reads as null.
type values []pdf.Value

func popAll(stack *pdf.Stack) values {
	all := make(values, stack.Len())
	for i := len(all) - 1; i >= 0; i-- {
		all[i] = stack.Pop()
	}
	return all
}

func listOf(array pdf.Value) values {
	all := make(values, array.Len())
	for i := range all {
		all[i] = array.Index(i)
	}
	return all
}

func (v values) at(index int) pdf.Value {
	if index < 0 || index >= len(v) {
		return pdf.Value{}
	}
	return v[index]
}

func (v values) number(index int) float64 { return v.at(index).Float64() }

func (v values) matrix() (m matrix) {
	for i := range m {
		m[i] = v.number(i)
	}
	return m
}
