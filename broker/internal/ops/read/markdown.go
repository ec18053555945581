package read

import (
	"cmp"
	"context"
	"net/url"
	"strings"

	readability "codeberg.org/readeck/go-readability/v2"
	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/strikethrough"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/table"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"tabwire/auth/fault"
	"tabwire/broker/api"
)

const (
	// maxArticleElements keeps readability, which cannot be cancelled, to about a second.
	maxArticleElements = 30_000
	// minArticleLength is the least text that counts as an article. A page with less is given whole.
	minArticleLength = 500
	maxLinkText      = 120
)

func parseHTML(markup string) (*html.Node, error) {
	document, err := html.Parse(strings.NewReader(markup))
	if err != nil {
		return nil, fault.New(fault.TooLarge, "the page cannot be converted: %w", err).WithHint("Read it with format=text.")
	}
	return document, nil
}

// articleIn returns the page's main content, or nil if it has none that stands out.
func articleIn(document *html.Node, address string) *html.Node {
	parser := readability.NewParser()
	parser.MaxElemsToParse = maxArticleElements
	// A code block's class names its language.
	parser.KeepClasses = true
	if !parser.CheckDocument(document) && firstOf(document, atom.Article) == nil {
		return nil
	}
	pageURL, _ := url.Parse(address) // Every address in the document is absolute already.
	article, err := parser.ParseDocument(document, pageURL)
	if err != nil || article.Node == nil || len(textIn(article.Node)) < minArticleLength {
		return nil
	}
	return article.Node
}

func toMarkdown(ctx context.Context, node *html.Node) (string, error) {
	markdown, err := converter.NewConverter(converter.WithPlugins(
		base.NewBasePlugin(),
		commonmark.NewCommonmarkPlugin(commonmark.WithListEndComment(false), commonmark.WithLinkEmptyHrefBehavior(commonmark.LinkBehaviorSkip)),
		strikethrough.NewStrikethroughPlugin(),
		table.NewTablePlugin(
			table.WithCellPaddingBehavior(table.CellPaddingBehaviorMinimal),
			table.WithNewlineBehavior(table.NewlineBehaviorPreserve),
			table.WithHeaderPromotion(true),
		),
	)).ConvertNode(node, converter.WithContext(ctx))
	return string(markdown), err
}

// linksIn lists each link once, as Markdown.
func linksIn(document *html.Node) string {
	var lines []string
	listed := map[string]bool{}
	escape := strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`)
	for node := range document.Descendants() {
		if address := attributeOf(node, "href"); node.DataAtom == atom.A && address != "" {
			text := api.Clip(cmp.Or(textIn(node), api.OneLine(attributeOf(node, "aria-label"))), maxLinkText)
			if line := "[" + escape.Replace(text) + "](" + api.OneLine(address) + ")"; !listed[line] {
				lines, listed[line] = append(lines, line), true
			}
		}
	}
	return strings.Join(lines, "\n")
}

func headingsIn(document *html.Node) string {
	var lines []string
	for node := range document.Descendants() {
		switch node.DataAtom { //nolint:exhaustive // Only headings matter.
		case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
			if text := textIn(node); text != "" {
				lines = append(lines, strings.Repeat("#", int(node.Data[1]-'0'))+" "+text)
			}
		}
	}
	return strings.Join(lines, "\n")
}

func firstOf(document *html.Node, tag atom.Atom) *html.Node {
	for node := range document.Descendants() {
		if node.DataAtom == tag {
			return node
		}
	}
	return nil
}

func textIn(element *html.Node) string {
	var text strings.Builder
	for node := range element.Descendants() {
		switch {
		case node.Type == html.TextNode:
			text.WriteString(node.Data)
		case node.DataAtom == atom.Img, node.DataAtom == atom.Br, node.DataAtom == atom.Div, node.DataAtom == atom.P:
			text.WriteString(" " + attributeOf(node, "alt") + " ")
		}
	}
	return api.OneLine(text.String())
}

func attributeOf(node *html.Node, name string) string {
	for _, attribute := range node.Attr {
		if attribute.Key == name {
			return attribute.Val
		}
	}
	return ""
}
