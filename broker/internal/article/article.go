// Package article finds a page's main content: the part with the most prose and the fewest links, less what surrounds it.
package article

import (
	"slices"
	"strings"

	"github.com/JohannesKaufmann/dom"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// Lengths are in bytes with no white space, so that a script with dense characters needs fewer.
const (
	// minProse is the least that makes an article.
	minProse = 420
	// minParagraph is the least text of one block that counts as prose.
	minParagraph = 65
)

// What a byte is worth to the part that holds it, where one of prose is worth 1.
const (
	// labelWorth is for short texts, such as a table's cells.
	labelWorth = 0.15
	linkWorth  = -0.6
	// clutterWorth is low, since clutter is removed anyway.
	clutterWorth = -0.15
)

// weight is the text under a node, by kind.
type weight struct{ prose, labels, links, clutter int }

func (w weight) plus(other weight) weight {
	return weight{w.prose + other.prose, w.labels + other.labels, w.links + other.links, w.clutter + other.clutter}
}

func (w weight) total() int { return w.prose + w.labels + w.links + w.clutter }

func (w weight) worth() float64 {
	return float64(w.prose) + labelWorth*float64(w.labels) + linkWorth*float64(w.links) + clutterWorth*float64(w.clutter)
}

type scales struct {
	weights map[*html.Node]weight
	clutter map[*html.Node]bool
	// titled has each node with an h1 or a main inside.
	titled map[*html.Node]bool
}

// Find returns the main content, and removes the clutter from it. If nothing stands out, it returns nil and changes nothing.
// share is how much of the page's text it has, with lists of links left aside.
func Find(document *html.Node) (main *html.Node, share float64) {
	s := scales{weights: map[*html.Node]weight{}, clutter: map[*html.Node]bool{}, titled: titledIn(document)}
	whole := s.weigh(document)
	s.markClutter(document, whole.prose)
	s.weigh(document)
	best := s.bestIn(document)
	if s.weights[best].prose < minProse {
		return nil, 0
	}
	best = s.withTitle(s.widen(s.narrow(best)))
	for node := range s.clutter {
		node.Parent.RemoveChild(node)
	}
	return best, float64(s.weights[best].prose+s.weights[best].labels) / float64(whole.prose+whole.labels)
}

// weigh records the weight of a block, and of each block in it.
func (s scales) weigh(block *html.Node) (sum weight) {
	var plain, linked int
	var visit func(parent *html.Node, inLink bool)
	visit = func(parent *html.Node, inLink bool) {
		for node := range parent.ChildNodes() {
			switch {
			case node.Type == html.TextNode && inLink:
				linked += lengthOf(node.Data)
			case node.Type == html.TextNode:
				plain += lengthOf(node.Data)
			case s.clutter[node]:
				sum.clutter += s.weights[node].total()
			case inLink || isInline(node):
				visit(node, inLink || (node.DataAtom == atom.A && dom.GetAttributeOr(node, "href", "") != ""))
			default:
				sum = sum.plus(s.weigh(node))
			}
		}
	}
	visit(block, false)
	switch {
	case linked > plain && plain < minParagraph:
		sum.links += plain + linked
	case plain+linked >= minParagraph:
		sum.prose += plain + linked
	default:
		sum.labels += plain + linked
	}
	s.weights[block] = sum
	return sum
}

// bestIn prefers the innermost of equals.
func (s scales) bestIn(parent *html.Node) *html.Node {
	best := parent
	for node := range parent.ChildNodes() {
		if s.clutter[node] {
			continue
		}
		inner := s.bestIn(node)
		if weighed, isBlock := s.weights[inner]; isBlock && weighed.worth() >= s.weights[best].worth() {
			best = inner
		}
	}
	return best
}

// narrow goes in to what the page itself marks as its one article.
func (s scales) narrow(best *html.Node) *html.Node {
	var marked []*html.Node
	for node := range best.Descendants() {
		isMarked := (node.DataAtom == atom.Article && s.titled[node]) || hasWord(dom.GetAttributeOr(node, "itemprop", ""), "articleBody")
		if isMarked && s.weights[node].prose >= minProse && !s.isInClutter(node) && !slices.ContainsFunc(marked, func(outer *html.Node) bool { return contains(outer, node) }) {
			marked = append(marked, node)
		}
	}
	if len(marked) == 1 {
		return marked[0]
	}
	return best
}

// widen goes out to an element that can stand alone, as a row cannot, and to a main or an article that has a little more prose.
func (s scales) widen(best *html.Node) *html.Node {
	for best.Parent != nil && hasWord("p pre li ul ol dd dl tr tbody blockquote", best.Data) {
		best = best.Parent
	}
	for outer := best; outer != nil; outer = outer.Parent {
		if isLandmark(outer) {
			inside, all := s.weights[best], s.weights[outer]
			if all.prose > inside.prose && all.total()-all.clutter < 2*inside.total() {
				return outer
			}
			break
		}
	}
	return best
}

// withTitle goes out to what also holds the title of the main or the article around it. The prose may be only a remark on a list or a table.
func (s scales) withTitle(best *html.Node) *html.Node {
	var titled *html.Node
	for outer := best; outer != nil; outer = outer.Parent {
		if titled == nil && s.titled[outer] {
			titled = outer
		}
		if _, isBlock := s.weights[titled]; isBlock && isLandmark(outer) {
			return titled
		}
	}
	return best
}

func isLandmark(node *html.Node) bool {
	return node.DataAtom == atom.Main || node.DataAtom == atom.Article || dom.GetAttributeOr(node, "role", "") == "main"
}

func (s scales) isInClutter(node *html.Node) bool {
	return node != nil && (s.clutter[node] || s.isInClutter(node.Parent))
}

func contains(outer, node *html.Node) bool {
	return node != nil && (node == outer || contains(outer, node.Parent))
}

func isInline(node *html.Node) bool {
	return hasWord("a abbr b bdi br cite code data del em font i img ins kbd mark q s samp small span strong sub sup time tt u var", node.Data)
}

func lengthOf(text string) (length int) {
	for word := range strings.FieldsSeq(text) {
		length += len(word)
	}
	return length
}

func hasWord(list, word string) bool {
	for each := range strings.FieldsSeq(list) {
		if each == word {
			return true
		}
	}
	return false
}
