package sheet

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// sumTolerance allows for the rounding of binary fractions, as a share of the sum.
const sumTolerance = 1e-9

var totalLabels = []string{"total", "totals", "grand_total", "subtotal", "sum", "summe", "gesamt", "somme", "totale", "suma", "totaal", "summa"}

// notData says why a row below the header may be no data, or returns "". Running it would submit a form with it.
func notData(body []Row, at int) string {
	row, isLast := body[at], at == len(body)-1
	switch {
	case at == 0 && isUnits(row):
		return "it looks like a row of units"
	case isLast && isLabelledTotal(row):
		return "it looks like a row of totals"
	case isLast && (addsUp(body[:at], row, '.') || addsUp(body[:at], row, ',')):
		return "it may be a row of totals, since it holds the sums of the rows above"
	}
	return ""
}

func isUnits(row Row) bool {
	return !slices.ContainsFunc(row.Cells, func(cell string) bool {
		return Key(cell) != "" && !(strings.IndexAny(cell, "([") == 0 && strings.LastIndexAny(cell, ")]") == len(cell)-1)
	})
}

func isLabelledTotal(row Row) bool {
	return slices.Contains(totalLabels, cmp.Or(keysOf(row)...)) && slices.ContainsFunc(row.Cells, func(cell string) bool {
		_, isAmount := amountIn(cell, '.')
		return cell == "" || isAmount
	})
}

// addsUp reports whether a row's numbers are the sums of those above. One sum is enough, beside
// an average say, in a row that also leaves empty a column which all the others fill.
func addsUp(above []Row, last Row, decimalMark rune) bool {
	sums, others, numberings, hasGap := 0, 0, 0, false
	for column, cell := range last.Cells {
		var amounts []float64
		sum, filled := 0.0, 0
		for _, row := range above {
			if column < len(row.Cells) && row.Cells[column] != "" {
				filled++
				if amount, ok := amountIn(row.Cells[column], decimalMark); ok {
					amounts, sum = append(amounts, amount), sum+amount
				}
			}
		}
		hasGap = hasGap || (cell == "" && filled == len(above))
		switch amount, ok := amountIn(cell, decimalMark); {
		case !ok || len(amounts) == 0 || (amount == 0 && sum == 0):
		case amount == 3 && slices.Equal(amounts, []float64{1, 2}):
			// Rows that count 1, 2, 3 are numbered, unless the last also lacks its label.
			if others++; column > 0 {
				numberings++
			}
		case math.Abs(amount-sum) <= sumTolerance*math.Abs(sum)+roundingOf(cell, decimalMark)*float64(len(amounts)):
			sums++
		case len(amounts) > 1 && math.Abs(amount-sum/float64(len(amounts))) <= sumTolerance+roundingOf(cell, decimalMark):
			// An average beside a sum says neither way.
		default:
			others++
		}
	}
	return (hasGap && sums+numberings > 0) || (sums > 0 && others == 0 && len(above) > 1)
}

// roundingOf is half of the last place of a number with two decimals or more.
func roundingOf(cell string, decimalMark rune) float64 {
	_, fraction, _ := strings.Cut(cell, string(decimalMark))
	if places := len(fraction) - len(strings.TrimLeft(fraction, "0123456789")); places >= 2 {
		return math.Pow10(-places) / 2
	}
	return 0
}

// amountIn reads a number with any grouping and unit, such as "$1,234.50", "(12)" or "1 234,5 kg".
func amountIn(cell string, decimalMark rune) (float64, bool) {
	if inner, ok := strings.CutPrefix(cell, "("); ok {
		cell = "-" + strings.TrimSuffix(inner, ")")
	}
	amount, err := strconv.ParseFloat(strings.Map(func(r rune) rune {
		switch {
		case r == decimalMark:
			return '.'
		case r == '−':
			return '-'
		case strings.ContainsRune(".,'’%", r) || unicode.IsSpace(r) || unicode.Is(unicode.Sc, r):
			return -1
		}
		return r
	}, strings.TrimRightFunc(cell, unicode.IsLetter)), 64)
	return amount, err == nil && !math.IsNaN(amount) && !math.IsInf(amount, 0)
}
