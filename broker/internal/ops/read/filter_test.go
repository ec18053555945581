package read

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func TestFilterKeepsHeadingsAndTableHeaders(t *testing.T) {
	content := "# Title\nintro\n## Prices\n| Item | Cost |\n|---|---|\n| Milk | 1 |\n| Green tea | 3 |\n\n" +
		"## Code\n```\n# a comment\nprint('GREEN  TEA')\n```\n## Other\nI like **green** tea.\nNot this."
	want := "## Prices\n| Item | Cost |\n| Green tea | 3 |\n## Code\nprint('GREEN  TEA')\n## Other\nI like **green** tea."
	if got := keepPhrase(content, "green tea", true); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestFilterCutsALongLineAroundThePhrase(t *testing.T) {
	padding := strings.Repeat("é", 2000)
	got := strings.Split(keepPhrase(padding+"a.b"+padding+"a.b"+padding+"axb", "a.b", false), "\n")
	if len(got) != 2 || !strings.Contains(got[1], "a.b") || len(got[0]) > 3*excerptReach || !utf8.ValidString(got[0]) {
		t.Errorf("got %q", got)
	}
}

func FuzzFilter(f *testing.F) {
	f.Add("# a\n| b |\nc é d", "é")
	f.Add("x", `(\`)
	f.Fuzz(func(t *testing.T, content, phrase string) {
		if got := keepPhrase(content, phrase, true); utf8.ValidString(content) && !utf8.ValidString(got) {
			t.Errorf("a character was cut: %q", got)
		}
	})
}
