package read

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

// excerptReach is how many bytes of a long line are kept on each side of the phrase.
const excerptReach = 300

// keepPhrase keeps the lines that hold the phrase, in any case. In Markdown, each comes with the
// heading above it, and a table's row with the table's header.
func keepPhrase(content, phrase string, isMarkdown bool) string {
	words := strings.Fields(strings.ToValidUTF8(phrase, ""))
	for i, word := range words {
		words[i] = regexp.QuoteMeta(word)
	}
	// Emphasis marks may stand between the words.
	pattern := regexp.MustCompile(`(?i)` + strings.Join(words, "[\\s\\p{Zs}*_`]+"))
	var kept []string
	var heading, header, previous string
	inCode := false
	for line := range strings.SplitSeq(content, "\n") {
		inCode = inCode != strings.HasPrefix(line, "```")
		switch {
		case !isMarkdown || inCode:
		case strings.HasPrefix(line, "#"):
			heading, header = line, ""
		case !strings.HasPrefix(line, "|"):
			header = ""
		case !strings.HasPrefix(previous, "|"):
			header = line
		}
		previous = line
		places := pattern.FindAllStringIndex(line, -1)
		if places == nil {
			continue
		}
		for _, above := range []string{heading, header} {
			if above != "" && above != line {
				kept = append(kept, above)
			}
		}
		heading, header = "", ""
		kept = append(kept, excerpts(line, places)...)
	}
	return strings.Join(kept, "\n")
}

// excerpts cuts a line down to the parts around the places.
func excerpts(line string, places [][]int) []string {
	var parts []string
	for i := 0; i < len(places); i++ {
		start := runeStart(line, places[i][0]-excerptReach)
		for i+1 < len(places) && places[i+1][0]-places[i][1] < 2*excerptReach {
			i++
		}
		end := runeStart(line, places[i][1]+excerptReach)
		part := line[start:end]
		if start > 0 {
			part = "…" + part
		}
		if end < len(line) {
			part += "…"
		}
		parts = append(parts, part)
	}
	return parts
}

// runeStart returns the nearest place at or before index where text can be cut.
func runeStart(text string, index int) int {
	index = min(max(index, 0), len(text))
	for index > 0 && index < len(text) && !utf8.RuneStart(text[index]) {
		index--
	}
	return index
}
