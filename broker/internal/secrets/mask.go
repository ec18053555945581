package secrets

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/spool"
)

const (
	// Mask stands for a secret, as it does for a password field's value.
	Mask = "********"
	// minCutRunes is how much of a value must stand before a cut mark to be taken for its start.
	minCutRunes = 4
	// maxCutRunes is more than any text is clipped to in the middle of a line.
	maxCutRunes = 300
	// maxFileBytes bounds the files that are searched. A larger one is a download, which no page wrote.
	maxFileBytes = 64 << 20
)

// masker finds values in the forms that a page or a result gives them.
type masker struct {
	// whole is compiled at first use.
	whole  func() *regexp.Regexp
	values [][]rune
}

func newMasker(values []string) *masker {
	if len(values) == 0 {
		return nil
	}
	m := &masker{}
	var forms []string
	for _, value := range values {
		m.values = append(m.values, []rune(strings.TrimSpace(value)))
		forms = append(append(forms, escapedForms(strings.TrimSpace(value))), base64Forms(value)...)
	}
	m.whole = sync.OnceValue(func() *regexp.Regexp {
		pattern := regexp.MustCompile(strings.Join(forms, "|"))
		pattern.Longest()
		return pattern
	})
	return m
}

// escapedForms matches a value in any letter case, and as a URL, JSON, HTML, Markdown, CSV or mail escapes it.
func escapedForms(value string) string {
	var parts []string
	for i, word := range strings.Fields(value) {
		if i > 0 {
			parts = append(parts, `(?:[\s+\x{a0}]|\\+[nrt]|(?:%(?:25)?|=)(?:20|2b|0a|0d|09)|&nbsp;)+`)
		}
		for _, r := range word {
			parts = append(parts, formsOf(r))
		}
	}
	// MHTML breaks its lines anywhere.
	return "(?i:" + strings.Join(parts, `(?:=\r?\n)?`) + ")"
}

func formsOf(r rune) string {
	plain := regexp.QuoteMeta(string(r))
	if r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r)) {
		return plain
	}
	var inBytes, inUnits strings.Builder
	for _, b := range []byte(string(r)) {
		fmt.Fprintf(&inBytes, `(?:%%(?:25)?|=)%02x`, b)
	}
	for _, unit := range utf16.AppendRune(nil, r) {
		fmt.Fprintf(&inUnits, `(?:\\+|%%)u%04x`, unit)
	}
	// JavaScript's escape() writes Latin-1.
	if r >= utf8.RuneSelf && r <= unicode.MaxLatin1 {
		fmt.Fprintf(&inBytes, `|%%%02x`, r)
	}
	if r == '"' {
		plain = `""?`
	}
	entity := map[rune]string{'&': "amp", '<': "lt", '>': "gt", '"': "quot", '\'': "apos"}[r]
	return fmt.Sprintf(`(?:\\*%s|%s|%s|&(?:#0*%d|#x0*%x|%s);)`, plain, &inBytes, &inUnits, r, r, cmp.Or(entity, "#"))
}

// base64Forms matches a value inside base64, as in a Basic header, at each of the three offsets that it may have.
func base64Forms(value string) (forms []string) {
	const group, minChars = 3, 8
	for offset := range group {
		encoded := base64.RawStdEncoding.EncodeToString(append(make([]byte, offset), value...))
		// The characters at its ends also hold bits of its neighbours.
		if own := encoded[(offset*8+5)/6 : (offset+len(value))*8/6]; len(own) >= minChars {
			forms = append(forms, strings.NewReplacer("+", `(?:[+-]|%2B)`, "/", `(?:[/_]|%2F)`).Replace(own))
		}
	}
	return forms
}

func (m *masker) text(text string) string {
	text = m.whole().ReplaceAllLiteralString(text, Mask)
	pieces := strings.SplitAfter(text, "…")
	for i, piece := range pieces[:len(pieces)-1] {
		for _, value := range m.values {
			for length := min(len(value)-1, maxCutRunes); length >= minCutRunes; length-- {
				if before, isCut := strings.CutSuffix(piece, string(value[:length])+"…"); isCut {
					pieces[i] = before + Mask + "…"
					break
				}
			}
		}
	}
	return strings.Join(pieces, "")
}

var jsonString = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"[a-z_]+":|"(?:[^"\\]|\\.)*"|-?\d[\d.eE+-]*`) })

// json masks inside each string and whole number, so that the text stays JSON. The names of fields stay.
func (m *masker) json(text string) string {
	return jsonString().ReplaceAllStringFunc(text, func(token string) string {
		plain := token
		if strings.HasSuffix(token, ":") || (token[0] == '"' && json.Unmarshal([]byte(token), &plain) != nil) {
			return token
		}
		masked := m.text(plain)
		if masked == plain || (token[0] != '"' && masked != Mask) {
			return token
		}
		if token[0] != '"' {
			return "0"
		}
		encoded, _ := json.Marshal(masked) // A string always is.
		return string(encoded)
	})
}

// content masks a text, or the texts in an archive.
func (m *masker) content(content []byte) []byte {
	switch kind := http.DetectContentType(content); {
	case kind == "application/zip":
		return m.archive(content)
	case !strings.HasPrefix(kind, "text/"):
		return content
	case json.Valid(content):
		return []byte(m.json(string(content)))
	default:
		return []byte(m.text(string(content)))
	}
}

func (m *masker) archive(content []byte) []byte {
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return content
	}
	var repacked bytes.Buffer
	packer, left, changed := zip.NewWriter(&repacked), uint64(maxFileBytes), false
	for _, file := range archive.File {
		var plain []byte
		if file.UncompressedSize64 <= left {
			left -= file.UncompressedSize64
			plain, _ = fs.ReadFile(archive, file.Name) // What cannot be read is copied as it is.
		}
		if http.DetectContentType(plain) != "application/zip" {
			if masked := m.content(plain); !bytes.Equal(masked, plain) {
				entry, _ := packer.CreateHeader(&zip.FileHeader{Name: file.Name, Method: zip.Deflate, Modified: file.Modified}) // Memory takes any write.
				_, _ = entry.Write(masked)
				changed = true
				continue
			}
		}
		_ = packer.Copy(file)
	}
	if !changed || packer.Close() != nil {
		return content
	}
	return repacked.Bytes()
}

// MaskOutcome takes the values out of all that a call returns. A file that cannot be masked fails the call.
func (s *Store) MaskOutcome(outcome api.Outcome, files []*spool.File) (api.Outcome, []*spool.File) {
	m := s.now.Load().mask
	if m == nil {
		return outcome, files
	}
	if outcome.Text = m.text(outcome.Text); outcome.Result != nil {
		outcome.Result = json.RawMessage(m.json(string(outcome.Result)))
	}
	if outcome.Error != nil {
		outcome.Error = &fault.Error{Code: outcome.Error.Code, Message: m.text(outcome.Error.Message), Hint: m.text(outcome.Error.Hint)}
	}
	for i, note := range outcome.Notes {
		outcome.Notes[i] = m.text(note)
	}
	for _, file := range files {
		changed, err := file.Rewrite(maxFileBytes, m.text, m.content)
		if err != nil {
			spool.RemoveAll(files)
			return api.Failed(err), nil
		}
		if changed {
			outcome.Notes = append(outcome.Notes, "a stored secret was masked in "+file.Info().Name)
		}
	}
	return outcome, files
}
