package read

import (
	"cmp"
	"context"
	"strings"

	"github.com/JohannesKaufmann/dom"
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

const maxLinkText = 120

func parseHTML(markup string) (*html.Node, error) {
	document, err := html.Parse(strings.NewReader(markup))
	if err != nil {
		return nil, fault.New(fault.TooLarge, "the page cannot be converted: %w", err).WithHint("Read it with format=text.")
	}
	return document, nil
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
		if address := dom.GetAttributeOr(node, "href", ""); node.DataAtom == atom.A && address != "" {
			text := api.Clip(cmp.Or(textIn(node), api.OneLine(dom.GetAttributeOr(node, "aria-label", ""))), maxLinkText)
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

func textIn(element *html.Node) string {
	var text strings.Builder
	for node := range element.Descendants() {
		switch {
		case node.Type == html.TextNode:
			text.WriteString(node.Data)
		case node.DataAtom == atom.Img, node.DataAtom == atom.Br, node.DataAtom == atom.Div, node.DataAtom == atom.P:
			text.WriteString(" " + dom.GetAttributeOr(node, "alt", "") + " ")
		}
	}
	return api.OneLine(text.String())
}
