package contract

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
)

func mistakes(t *testing.T) (*flow, string) {
	t.Helper()
	source := must(t, func() ([]byte, error) { return os.ReadFile("testdata/mistakes.go") })
	p := newProgram()
	if err := p.add("tabwire/extension", map[string][]byte{"mistakes.go": source}); err != nil {
		t.Fatal(err)
	}
	return newFlow(p), string(source)
}

func TestEachMistakeInGoIsFoundOnItsLine(t *testing.T) {
	f, source := mistakes(t)
	found := slices.Concat(checkPageNames(f), must(t, chromeProtocol).checkGo(f), checkSent(f, []string{"tabs.open"}))
	for i, line := range strings.Split(source, "\n") {
		if _, want, ok := strings.Cut(line, "// want "); ok {
			place, before := fmt.Sprintf("mistakes.go:%d: ", i+1), len(found)
			found = slices.DeleteFunc(found, func(problem string) bool { return strings.HasPrefix(problem, place) && strings.Contains(problem, want) })
			if len(found) == before {
				t.Errorf("%snot found: %s", place, want)
			}
		}
	}
	found.report(t)
}

func TestMistakesInTheExtensionAreFound(t *testing.T) {
	f, _ := mistakes(t)
	chrome := must(t, chromeProtocol)
	for want, found := range map[string]problems{
		"the protocol has no Fetch.enabel":          chrome.checkScripts(map[string]string{"a.js": "send('Fetch.enabel');"}),
		"the protocol has no method Page.navigat":   chrome.checkRelayed(map[string]string{"Page": "enable navigat"}),
		"has no method Page.frameNavigated":         chrome.checkRelayed(map[string]string{"Page": "frameNavigated"}),
		"nothing sends tabs.list":                   checkSent(f, []string{"tabs.list"}),
		"picked.js: nothing uses the export picked": unusedExports(t, f),
	} {
		if !strings.Contains(strings.Join(found, "\n"), want) {
			t.Errorf("%q is not among %q", want, found)
		}
	}
}
