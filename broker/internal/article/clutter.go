package article

import (
	"slices"
	"strings"
	"unicode"

	"github.com/JohannesKaufmann/dom"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

const (
	clutterTags  = "nav aside footer"
	clutterRoles = "navigation complementary contentinfo banner search dialog alertdialog menu menubar toolbar"
	// clutterNames are words of an id or a class.
	clutterNames = "ad ads advert advertisement breadcrumb breadcrumbs footer masthead menu modal nav navbar navigation newsletter " +
		"pager pagination popular popup promo recirc recommended related share sharing sidebar signup social sponsor sponsored subscribe trending"
	// replyNames mark what readers wrote, which may well be longer than the article.
	replyNames = "comments commentlist disqus replies"
	// noteNames mark an aside that belongs to the text, as in a manual.
	noteNames = "admonition callout caution danger footnote footnotes important info note notice tip warning"
)

// markClutter goes by tags, roles and names. A wrapper such as "with-sidebar" has those too, and is told by what it holds.
func (s scales) markClutter(parent *html.Node, allProse int) {
	for node := range parent.ChildNodes() {
		weighed, isBlock := s.weights[node]
		if node.DataAtom == atom.Pre || node.DataAtom == atom.Code {
			continue
		}
		if isBlock && s.isClutter(node, weighed, allProse) {
			s.clutter[node] = true
		} else {
			s.markClutter(node, allProse)
		}
	}
}

func (s scales) isClutter(node *html.Node, weighed weight, allProse int) bool {
	role, names := dom.GetAttributeOr(node, "role", ""), namesOf(node)
	switch {
	case hasWord("html body main", node.Data) || hasAny(noteNames, names) || hasWord("note doc-footnote doc-tip", role):
		return false
	case hasAny(replyNames, names):
		return allProse-weighed.prose >= minProse && !s.titled[node]
	case weighed.prose*2 > allProse:
		return false
	case hasWord(clutterTags, node.Data) || hasWord(clutterRoles, role):
		return true
	}
	return hasAny(clutterNames, names) && !s.titled[node]
}

func titledIn(document *html.Node) map[*html.Node]bool {
	titled := map[*html.Node]bool{}
	for node := range document.Descendants() {
		if node.DataAtom == atom.H1 || node.DataAtom == atom.Main {
			for outer := node.Parent; outer != nil && !titled[outer]; outer = outer.Parent {
				titled[outer] = true
			}
		}
	}
	return titled
}

// namesOf splits the id and classes into words, at capitals too. A manual makes a section's id from its heading, which may say anything.
func namesOf(node *html.Node) []string {
	given := dom.GetAttributeOr(node, "class", "")
	if !hasWord("section h1 h2 h3 h4 h5 h6 dt", node.Data) && !hasWord(given, "section") {
		given += " " + dom.GetAttributeOr(node, "id", "")
	}
	var spaced strings.Builder
	last := ' '
	for _, letter := range given {
		if unicode.IsUpper(letter) && unicode.IsLower(last) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(letter))
		last = letter
	}
	return strings.FieldsFunc(spaced.String(), func(letter rune) bool { return !unicode.IsLetter(letter) && !unicode.IsDigit(letter) })
}

func hasAny(list string, words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return hasWord(list, word) })
}
