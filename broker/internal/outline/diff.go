package outline

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// indent is one level of an outline.
const indent = "  "

// maxRemovedRun is how many removed lines are shown in a row: what is gone matters less than what came.
const maxRemovedRun = 4

// diffLines lists what left the outline with "-" and what came with "+". A line whose node has only
// changed is shown once, with "~". A node that only took or lost the focus has not changed.
func diffLines(before, after []string) []string {
	var changes []string
	for _, edit := range lcs.DiffLines(withoutFocus(before), withoutFocus(after)) {
		removed, added := before[edit.Start:edit.End], after[edit.ReplStart:edit.ReplEnd]
		was, is := refsOf(removed), refsOf(added)
		gone := slices.DeleteFunc(slices.Clone(removed), func(line string) bool { return is[refIn(line)] })
		for i, line := range gone {
			if i == maxRemovedRun && len(gone) > i+1 {
				changes = append(changes, fmt.Sprintf("- … %d more lines", len(gone)-i))
				break
			}
			changes = append(changes, "- "+strings.TrimLeft(line, " "))
		}
		margin := leastIndent(added)
		for _, line := range added {
			mark := "+ "
			if was[refIn(line)] {
				mark = "~ "
			}
			changes = append(changes, mark+line[margin:])
		}
	}
	return changes
}

func withoutFocus(lines []string) []string {
	plain := make([]string, len(lines))
	for i, line := range lines {
		if at := strings.Index(blankQuoted(line), " focused"); at >= 0 {
			line = line[:at] + line[at+len(" focused"):]
		}
		plain[i] = strings.TrimLeft(line, " ")
	}
	return plain
}

func leastIndent(lines []string) int {
	least := 0
	for i, line := range lines {
		if own := indentOf(line); i == 0 || own < least {
			least = own
		}
	}
	return least
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

func refsOf(lines []string) map[string]bool {
	refs := map[string]bool{}
	for _, line := range lines {
		if ref := refIn(line); ref != "" {
			refs[ref] = true
		}
	}
	return refs
}

// refIn returns the line's own ref, or "".
func refIn(line string) string {
	_, rest, _ := strings.Cut(blankQuoted(line), "[")
	ref, _, _ := strings.Cut(rest, "]")
	return ref
}

// blankQuoted overwrites the page's own words, which stand in quotes, so that they cannot pass for a ref or a state.
func blankQuoted(line string) string {
	blanked := []byte(line)
	quoted, escaped := false, false
	for i, char := range blanked {
		if char == '"' && !escaped {
			quoted = !quoted
		} else if quoted {
			blanked[i] = '_'
		}
		escaped = quoted && char == '\\' && !escaped
	}
	return string(blanked)
}
