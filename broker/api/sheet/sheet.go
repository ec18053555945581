// Package sheet reads CSV as spreadsheets save it, and writes CSV that is safe to open in one.
package sheet

import (
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"tabwire/auth/fault"
	"tabwire/broker/api"
)

const (
	// MaxBytes bounds a file.
	MaxBytes = 8 << 20
	// MaxRows bounds what one call works through.
	MaxRows = 1000
	// maxTitleRows may stand above the header.
	maxTitleRows  = 20
	maxShownRunes = 120
	separators    = ",;\t|"
)

// Row is one row, with the line of the file that it starts on.
type Row struct {
	Line  int
	Cells []string
}

// AtLine is the error of a file's line.
func AtLine(line int, format string, args ...any) *fault.Error {
	return fault.New(fault.InvalidFile, format, args...).Within("line %d", line)
}

// Text decodes UTF-8, or UTF-16 with its byte order mark, and ends every line with \n.
func Text(content []byte) (string, error) {
	decoded, _, err := transform.Bytes(textunicode.BOMOverride(encoding.Nop.NewDecoder()), content)
	if err != nil {
		return "", fault.New(fault.InvalidFile, "it is not text: %w", err)
	}
	text := strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n").Replace(string(decoded))
	for i, line := range strings.Split(text, "\n") {
		if !utf8.ValidString(line) || strings.ContainsRune(line, 0) {
			return "", AtLine(i+1, "it is not UTF-8 text").WithHint(`Save the file as UTF-8. In Excel that is "CSV UTF-8".`)
		}
	}
	return strings.TrimRight(text, "\x1a"), nil
}

// split returns the rows that hold anything, as far as the first that is malformed.
func split(text string, separator rune) (rows []Row, err error) {
	lineStarts := []int{0}
	for line := range strings.Lines(text) {
		lineStarts = append(lineStarts, lineStarts[len(lineStarts)-1]+len(line))
	}
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace, reader.LazyQuotes = separator, -1, separator != '\t', true
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return rows, nil
		} else if err != nil {
			return rows, fault.New(fault.InvalidFile, "%w", err)
		}
		for i, cell := range cells {
			line, column := reader.FieldPos(i)
			// Lazy quotes take 27" monitor, but would also let a quote that is never closed swallow the rows below.
			if written := text[min(lineStarts[line-1]+column-1, len(text)):]; !strings.HasPrefix(written, `"`) {
				cells[i] = strings.TrimSpace(cell)
			} else if !strings.HasPrefix(written, `"`+strings.ReplaceAll(cell, `"`, `""`)+`"`) {
				return rows, AtLine(line, "a quote is out of place or never closed").
					WithHint(`In a cell that starts with a quote, double each further one but the last: "5"" nails".`)
			}
		}
		if line, _ := reader.FieldPos(0); strings.TrimSpace(strings.Join(cells, "")) != "" {
			rows = append(rows, Row{line, cells})
		}
	}
}

// read tries each separator, and takes the one and the first row that score highest.
func read(content []byte, score func(Row) int) (rows []Row, first int, err error) {
	text, err := Text(content)
	if err != nil {
		return nil, 0, err
	}
	candidates := separators
	if head, rest, _ := strings.Cut(text, "\n"); len(head) == len("sep=;") && strings.HasPrefix(head, "sep=") && strings.Contains(separators, head[len(head)-1:]) {
		candidates, text = head[len(head)-1:], "\n"+rest
	}
	best := [2]int{-1, 0}
	for i, separator := range candidates {
		found, failure := split(text, separator)
		if i == 0 {
			rows, err = found, failure
		}
		for at, row := range found[:min(len(found), maxTitleRows+1)] {
			if points := score(row); points > best[0] || (points == best[0] && points > 0 && at == first && len(row.Cells) > best[1]) {
				best, rows, first, err = [2]int{points, len(row.Cells)}, found, at, failure
			}
		}
	}
	if err == nil && len(rows) == 0 {
		err = fault.New(fault.InvalidFile, "it has no rows")
	}
	return rows, first, err
}

// Key is how names are compared: "First name" is first_name.
func Key(name string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), "_")
}

func keysOf(row Row) []string {
	keys := make([]string, len(row.Cells))
	for i, cell := range row.Cells {
		keys[i] = Key(cell)
	}
	return keys
}

// Record is a row's cells by the Key of their column.
type Record struct {
	Line   int
	Values map[string]string
}

// Records reads the columns that have one of the wanted keys. The header is the row that names most of them.
// Without allRows, a row that may hold units or totals is an error.
func Records(content []byte, wanted []string, allRows bool) ([]Record, error) {
	rows, first, err := read(content, func(row Row) (named int) {
		keys := keysOf(row)
		for _, key := range wanted {
			if slices.Contains(keys, key) {
				named++
			}
		}
		return named
	})
	if err != nil {
		return nil, err
	}
	header, keys := rows[first], keysOf(rows[first])
	columns := map[string]int{}
	for i, key := range keys {
		if _, twice := columns[key]; twice {
			return nil, AtLine(header.Line, "two columns are named %q", key)
		} else if slices.Contains(wanted, key) {
			columns[key] = i
		}
	}
	if len(columns) == 0 {
		return nil, AtLine(header.Line, "no column is named for a variable: it has %q", api.Clip(strings.Join(header.Cells, ", "), maxShownRunes)).
			WithHint("Give the file a header with the variables' names: %s.", strings.Join(wanted, ", "))
	}
	var records []Record
	body := slices.DeleteFunc(rows[first+1:], func(row Row) bool { return slices.Equal(row.Cells, header.Cells) })
	for i, row := range body {
		if doubt := notData(body, i); doubt != "" && !allRows {
			return nil, AtLine(row.Line, "%s", doubt).WithHint("Remove it. If it is data, add --all-rows.")
		}
		if len(row.Cells) > len(keys) && strings.Join(row.Cells[len(keys):], "") != "" {
			return nil, AtLine(row.Line, "it has %d cells, and the header %d", len(row.Cells), len(keys)).WithHint("Put quotes around a cell that has the separator in it.")
		}
		record := Record{row.Line, map[string]string{}}
		for i, key := range keys {
			if _, used := columns[key]; used && i >= len(row.Cells) {
				return nil, AtLine(row.Line, "it ends before the column %q", key).WithHint("Give it a cell for each column, even an empty one, or remove it.")
			} else if used {
				record.Values[key] = row.Cells[i]
			}
		}
		records = append(records, record)
	}
	if len(records) == 0 || len(records) > MaxRows {
		return nil, AtLine(header.Line, "%s follow the header", api.Count(len(records), "row")).WithHint("Give 1 to %d.", MaxRows)
	}
	return records, nil
}
