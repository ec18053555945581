package sheet

import (
	"bytes"
	"encoding/csv"
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// formulaStarts begin a formula. Spreadsheets for East Asian languages take the full-width ones too.
const formulaStarts = "=+-@＝＋－＠"

// signedNumber is an amount such as -1,234.50, -$5 or +3,5 %, or a dash that stands for none.
var signedNumber = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(-|[+-]\p{Sc}?[.,]?\d+([.,]\d+|['’\p{Zs}]\d{3})*([eE][+-]?\d+)?(\p{Zs}?[%\p{Sc}])?)$`)
})

// Write makes a CSV file. A cell that a spreadsheet would run as a formula gets an apostrophe in front, and numbers stay numbers.
func Write(rows [][]string) []byte {
	var content bytes.Buffer
	writer := csv.NewWriter(&content)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			if cells[i] = cell; isFormula(cell) {
				cells[i] = "'" + cell
			}
		}
		_ = writer.Write(cells) // A buffer takes everything.
	}
	writer.Flush()
	return content.Bytes()
}

func isFormula(cell string) bool {
	// An import may drop what is blank in front.
	cell = strings.TrimLeftFunc(cell, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) })
	first, _ := utf8.DecodeRuneInString(cell)
	return strings.ContainsRune(formulaStarts, first) && !signedNumber().MatchString(cell)
}
