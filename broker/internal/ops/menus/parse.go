package menus

import (
	"cmp"
	"io"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/JohannesKaufmann/dom"
	"golang.org/x/net/html"

	"tabwire/broker/api"
	"tabwire/broker/internal/page"
)

const (
	maxLabelRunes = 120
	maxPathSteps  = 6
)

var menuMarks = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)nav|menu|sidebar|tablist|\btabs\b`) })

// link is an entry of a menu.
type link struct {
	url string
	// path ends with its own name.
	path []string
	// scripted says that a framework sends it as a form.
	scripted bool
	promise  int
}

func (l link) acts() bool { return l.scripted || page.LinkMayAct(l.url, l.path[len(l.path)-1]) }

// sheet is what a page offers: its menus' links, and the labels of its content.
type sheet struct {
	url    string
	links  []link
	labels []string
}

type reader struct {
	sheet
	base   *url.URL
	listed map[string]bool
}

func parse(address string, markup io.Reader) (sheet, error) {
	base, err := url.Parse(address)
	if err != nil {
		return sheet{}, err
	}
	root, err := html.Parse(markup)
	if err != nil {
		return sheet{}, err
	}
	r := reader{sheet{url: address}, base, map[string]bool{}}
	r.walk(root, false, nil)
	return r.sheet, nil
}

func (r *reader) walk(node *html.Node, inMenu bool, path []string) {
	if node.Type == html.ElementNode {
		if node.Data != "body" && node.Data != "html" {
			marks := strings.Join([]string{node.Data, dom.GetAttributeOr(node, "role", ""), dom.GetAttributeOr(node, "id", ""), dom.GetAttributeOr(node, "class", "")}, " ")
			inMenu = node.Data != "main" && (inMenu || node.Data == "aside" || node.Data == "header" || menuMarks().MatchString(marks))
		}
		switch node.Data {
		case "base":
			if base, err := r.base.Parse(dom.GetAttributeOr(node, "href", "")); err == nil {
				r.base = base
			}
		case "a":
			if inMenu {
				r.addLink(node, path)
			}
		case "li", "details":
			if name := textOf(node); inMenu && name != "" && len(path) < maxPathSteps {
				path = slices.Concat(path, []string{name})
			}
		case "label", "legend", "th", "dt", "h1", "h2", "h3", "h4", "h5", "h6", "summary", "button", "p":
			r.addLabel(textOf(node))
		case "input", "select", "textarea":
			r.addLabel(cmp.Or(dom.GetAttributeOr(node, "aria-label", ""), dom.GetAttributeOr(node, "placeholder", "")))
		}
	}
	for child := range node.ChildNodes() {
		r.walk(child, inMenu, path)
	}
}

func (r *reader) addLabel(text string) {
	if text = api.Clip(api.OneLine(text), maxLabelRunes); text != "" && !r.listed[text] {
		r.listed[text], r.labels = true, append(r.labels, text)
	}
}

func (r *reader) addLink(node *html.Node, path []string) {
	href := strings.TrimSpace(dom.GetAttributeOr(node, "href", ""))
	address, err := r.base.Parse(href)
	name := cmp.Or(textOf(node), api.Clip(api.OneLine(cmp.Or(dom.GetAttributeOr(node, "aria-label", ""), dom.GetAttributeOr(node, "title", ""))), maxLabelRunes))
	if err != nil || href == "" || href == "#" || name == "" {
		return
	}
	// Only a fragment that is a route leads to another page.
	if !strings.HasPrefix(strings.TrimPrefix(address.Fragment, "!"), "/") {
		address.Fragment = ""
	}
	scripted := slices.ContainsFunc(node.Attr, func(a html.Attribute) bool {
		return strings.HasSuffix(a.Key, "-method") || strings.HasSuffix(a.Key, "-confirm") || a.Key == "download"
	})
	r.links = append(r.links, link{url: address.String(), path: slices.Compact(slices.Concat(path, []string{name})), scripted: scripted})
}

// textOf is the start of an element's text, without that of submenus and fields.
func textOf(node *html.Node) string {
	var text strings.Builder
	var add func(*html.Node)
	add = func(parent *html.Node) {
		for child := range parent.ChildNodes() {
			switch {
			case text.Len() > 4*maxLabelRunes || (parent.Data == "details" && child.Data != "summary"):
			case child.Type == html.TextNode:
				text.WriteString(api.OneLine(child.Data) + " ")
			case !slices.Contains([]string{"ul", "ol", "menu", "script", "style", "select", "textarea", "svg"}, child.Data):
				add(child)
			}
		}
	}
	add(node)
	return api.Clip(api.OneLine(text.String()), maxLabelRunes)
}
