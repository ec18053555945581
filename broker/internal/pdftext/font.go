package pdftext

import (
	"iter"
	"strings"
	"unicode/utf16"

	"github.com/ledongthuc/pdf"
)

const (
	maxCode = 0xFFFF
	// usualWidth stands in for the widths of the standard fonts, which a file need not list.
	usualWidth = 500
)

// font says what each code of a string stands for, and how far it moves the pen.
type font struct {
	codeLength   int
	texts        map[int]string
	fallback     pdf.TextEncoding
	widths       map[int]float64
	defaultWidth float64
	unit         float64
	ligatures    *strings.Replacer
}

func loadFont(source pdf.Value) *font {
	f := &font{
		codeLength: 1, texts: map[int]string{}, widths: map[int]float64{}, defaultWidth: usualWidth, unit: 1.0 / glyphUnits,
		ligatures: strings.NewReplacer("ﬀ", "ff", "ﬁ", "fi", "ﬂ", "fl", "ﬃ", "ffi", "ﬄ", "ffl", "\x00", "", "\r", ""),
	}
	if mapping := source.Key("ToUnicode"); mapping.Kind() == pdf.Stream {
		f.readTexts(mapping, source)
	}
	// The library would parse ToUnicode a second time for a font with no other encoding.
	if encoding := source.Key("Encoding"); len(f.texts) == 0 || (!encoding.IsNull() && encoding.Name() != "Identity-H") {
		f.fallback = (&pdf.Font{V: source}).Encoder()
	}
	if source.Key("Subtype").Name() == "Type0" {
		f.codeLength = 2
		f.readCompositeWidths(source.Key("DescendantFonts").Index(0))
		return f
	}
	if scale := source.Key("FontMatrix").Index(0).Float64(); scale != 0 {
		f.unit = scale
	}
	first := int(source.Key("FirstChar").Int64())
	for i, width := range listOf(source.Key("Widths")) {
		f.widths[first+i] = width.Float64()
	}
	return f
}

func (f *font) readTexts(mapping, scope pdf.Value) {
	pdf.Interpret(mapping, func(stack *pdf.Stack, operator string) {
		operands := popAll(stack)
		switch operator {
		case "findresource":
			// The interpreter's `begin` needs a dictionary, and only the library can make one.
			stack.Push(scope)
		case "endbfchar":
			for i := 0; i+1 < len(operands); i += 2 {
				f.texts[numberOf(operands[i].RawString())] = fromUTF16(operands[i+1].RawString(), 0)
			}
		case "endbfrange":
			for i := 0; i+2 < len(operands); i += 3 {
				f.readRange(numberOf(operands[i].RawString()), numberOf(operands[i+1].RawString()), operands[i+2])
			}
		}
	})
}

func (f *font) readRange(first, last int, target pdf.Value) {
	for code := first; code <= min(last, maxCode); code++ {
		if target.Kind() == pdf.Array {
			f.texts[code] = fromUTF16(target.Index(code-first).RawString(), 0)
		} else {
			f.texts[code] = fromUTF16(target.RawString(), code-first)
		}
	}
}

func (f *font) readCompositeWidths(descendant pdf.Value) {
	f.defaultWidth = glyphUnits
	if declared := descendant.Key("DW"); !declared.IsNull() {
		f.defaultWidth = declared.Float64()
	}
	// Each entry is either `first [widths]` or `first last width`.
	for entries := listOf(descendant.Key("W")); len(entries) >= 2; {
		first := max(int(entries.number(0)), 0)
		if entries[1].Kind() == pdf.Array {
			for i, width := range listOf(entries[1]) {
				f.widths[first+i] = width.Float64()
			}
			entries = entries[2:]
			continue
		}
		for code := first; code <= min(int(entries.number(1)), maxCode); code++ {
			f.widths[code] = entries.number(2)
		}
		entries = entries[min(3, len(entries)):]
	}
}

func (f *font) split(codes string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for len(codes) >= f.codeLength && yield(codes[:f.codeLength]) {
			codes = codes[f.codeLength:]
		}
	}
}

func (f *font) textOf(code string) string {
	text, known := f.texts[numberOf(code)]
	if !known {
		text = "\uFFFD"
		if f.fallback != nil {
			text = f.fallback.Decode(code)
		}
	}
	return f.ligatures.Replace(text)
}

func (f *font) widthOf(code string) float64 {
	if width, known := f.widths[numberOf(code)]; known {
		return width * f.unit
	}
	return f.defaultWidth * f.unit
}

func numberOf(code string) (number int) {
	for i := range len(code) {
		number = (number<<8 | int(code[i])) & maxCode
	}
	return number
}

// fromUTF16 decodes big-endian text, after adding step to its last unit.
func fromUTF16(raw string, step int) string {
	var units []uint16
	for ; len(raw) >= 2; raw = raw[2:] {
		unit := numberOf(raw[:2])
		if len(raw) == 2 {
			unit += step
		}
		units = append(units, uint16(unit&maxCode))
	}
	return string(utf16.Decode(units))
}
