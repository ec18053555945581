package article

import (
	"strings"
	"testing"

	"github.com/JohannesKaufmann/dom"
	"golang.org/x/net/html"
)

// expand writes paragraphs for each ¶ and a menu for each ☰.
var expand = strings.NewReplacer(
	"¶", strings.Repeat("<p>The tide comes in twice a day, and each time it is a little later than on the day before.</p>", 7),
	"☰", "<ul>"+strings.Repeat(`<li><a href="/more">Another story to read</a></li>`, 20)+"</ul>",
)

func parse(t *testing.T, page string) *html.Node {
	document, err := html.Parse(strings.NewReader(page))
	if err != nil {
		t.Skip("only a fuzzed page is too deep to parse")
	}
	return document
}

// In each page, KEEP must stay wherever it stands, and DROP must go.
func TestWhatBelongsToTheArticle(t *testing.T) {
	for name, page := range map[string]string{
		"landmarks":                `<nav>DROP</nav><div><h1>KEEP</h1>¶<aside>DROP</aside></div><footer>DROP</footer>`,
		"no landmarks":             `<div>☰DROP</div><div>¶KEEP</div><div>DROP☰</div>`,
		"names":                    `<div>¶<div class="shareBar">DROP</div><div id="related-posts">DROP</div><div class="shared thread">KEEP</div></div>`,
		"a wrapper's name":         `<div class="with-sidebar"><div>¶KEEP</div><div class="sidebar">DROP</div></div>`,
		"comments that run long":   `<div>¶KEEP</div><div id="comments">¶¶¶DROP</div>`,
		"a thread of comments":     `☰<div class="comments">¶KEEP</div>`,
		"a manual's sections":      `☰<main><section id="navigation">KEEP¶</section><section id="ads">¶¶KEEP</section></main>`,
		"a manual's warning":       `<main>¶<aside class="callout warning">KEEP</aside></main>`,
		"a comment in code":        `<main>¶<pre><div class="comment">KEEP</div></pre></main>`,
		"a table beside the prose": `<div>☰</div><div><div>¶</div><table><tr><td>KEEP</td><td>12</td></tr></table></div>`,
		"links within the text":    `<article><h1>KEEP</h1>¶<h2>See also</h2><ul><li><a href="/x">KEEP</a></li></ul>¶</article>`,
		"teasers with no name":     `<div><article><h1>KEEP</h1>¶</article><div>¶DROP</div></div>`,
		"several articles":         `<div><article><h1>KEEP</h1>¶</article><article><h1>KEEP</h1>¶</article></div>`,
		"a remark on results":      `<main><h1>KEEP</h1><div>☰KEEP</div><div>¶</div></main>`,
		"an issue's replies":       `☰<main><h1>KEEP</h1><div class="timeline-comment">¶</div><div class="timeline-comment">KEEP</div></main>`,
		"a table for layout":       `<table><tr><td>☰DROP</td><td>¶KEEP</td></tr></table>`,
		"a dense script":           `<div>☰DROP</div><div>KEEP` + strings.Repeat("<p>潮は一日に二度満ちて、その時刻は毎日少しずつ遅くなっていきます。</p>", 5) + `</div>`,
	} {
		found, _ := Find(parse(t, expand.Replace(page)))
		if found == nil {
			t.Errorf("%s: no article", name)
		} else if text := dom.CollectText(found); strings.Contains(text, "DROP") || strings.Count(text, "KEEP") != strings.Count(page, "KEEP") {
			t.Errorf("%s: got %s", name, text)
		}
	}
}

func TestTheShareLeavesMenusAside(t *testing.T) {
	for page, want := range map[string]float64{`☰<div>¶</div>`: 1, `☰<div>¶</div><div id="comments">¶¶¶</div>`: 0.25} {
		if _, share := Find(parse(t, expand.Replace(page))); share != want {
			t.Errorf("%s: got %v", page, share)
		}
	}
}

func FuzzAPageWithNoArticleStaysWhole(f *testing.F) {
	f.Add(`<nav>☰</nav><h1>Orders</h1><table><tr><td>A-1</td></tr></table>`)
	f.Add(`<body class="sidebar"><a href=x><div class="comments">¶</div></a><aside>¶</aside>`)
	f.Fuzz(func(t *testing.T, page string) {
		document := parse(t, expand.Replace(page))
		before := dom.CollectText(document)
		if found, _ := Find(document); found == nil && dom.CollectText(document) != before {
			t.Fatal("the page was changed")
		} else if found != nil && (lengthOf(dom.CollectText(found)) < minProse || !contains(document, found)) {
			t.Fatalf("the article is only %q", dom.CollectText(found))
		}
	})
}
