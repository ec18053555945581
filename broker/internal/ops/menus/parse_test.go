package menus

import (
	"strings"
	"testing"
)

func FuzzParse(f *testing.F) {
	f.Add(`<nav><ul><li><a href="/a">A</a><ul><li><a href="b?action=x#/c">B</a></ul></ul></nav><label>Time zone</label>`)
	f.Add(`<base href="//x"><aside><details><summary>S</summary><a href="%zz" title=t></a><a href=a title=t></a>`)
	f.Fuzz(func(t *testing.T, markup string) {
		content, err := parse("https://site.test/admin/", strings.NewReader(markup))
		if err != nil {
			return
		}
		h := hunt{words: []string{"a"}, origin: "https://site.test", seen: map[string]bool{}}
		h.take(link{path: []string{"A"}}, content)
		for _, each := range h.queue {
			if !strings.Contains(strings.ToLower(each.url), "site.test") || each.acts() {
				t.Fatalf("%q would be requested", each.url)
			}
		}
	})
}
