package component

import (
	"bytes"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"tabwire/broker/api"
)

// tag is extension/page/component/trail.js's Tag: what Vue, which keeps no lines, knows of an element in a template.
type tag struct {
	Attributes map[string]string
	Text       string
	Within     []string
	// Nth is its place among those of its name that its component has drawn.
	Nth int
}

// writtenTag is one in a template's text.
type writtenTag struct {
	html.Token
	line   int
	text   string
	within []string
}

// plainName makes <order-form> and <OrderForm> the same, and so :max-length and maxLength.
func plainName(name string) string { return strings.ToLower(strings.ReplaceAll(name, "-", "")) }

func tagsIn(template string) (tags []*writtenTag) {
	var open []*writtenTag
	tokens := html.NewTokenizer(strings.NewReader(template))
	for line := 1; tokens.Next() != html.ErrorToken; {
		breaks := bytes.Count(tokens.Raw(), []byte("\n"))
		switch token := tokens.Token(); token.Type {
		case html.StartTagToken, html.SelfClosingTagToken:
			written := &writtenTag{Token: token, line: line}
			for _, outer := range slices.Backward(open) {
				if outer.Data != "template" {
					written.within = append(written.within, plainName(outer.Data))
				}
			}
			tags = append(tags, written)
			if token.Type == html.SelfClosingTagToken {
				tokens.NextIsNotRawText()
			} else if !slices.Contains([]string{"input", "img", "br", "hr"}, token.Data) {
				open = append(open, written)
			}
		case html.EndTagToken:
			for i, outer := range slices.Backward(open) {
				if outer.Data == token.Data {
					open = open[:i]
					break
				}
			}
		case html.TextToken:
			if len(open) > 0 {
				open[len(open)-1].text += token.Data
			}
		default:
		}
		line += breaks
	}
	return tags
}

// likeness counts what a written tag has in common with a drawn one, less what it contradicts.
func (w *writtenTag) likeness(drawn tag) (score int) {
	values := map[string]string{}
	for name, value := range drawn.Attributes {
		values[plainName(name)] = value
	}
	count := func(holds bool, weight int) {
		if !holds {
			weight = -weight
		}
		score += weight
	}
	for _, attribute := range w.Attr {
		name, _, _ := strings.Cut(strings.NewReplacer("v-on:", "on", "@", "on", "v-bind:", ":").Replace(attribute.Key), ".")
		value, has := values[plainName(strings.TrimPrefix(name, ":"))]
		switch {
		case strings.HasPrefix(name, "v-") || strings.HasPrefix(name, "#"):
		case name == "class":
			count(!slices.ContainsFunc(strings.Fields(attribute.Val), func(class string) bool { return !slices.Contains(strings.Fields(value), class) }), 2)
		case name == attribute.Key && !strings.HasPrefix(name, ":") && value != "":
			count(strings.HasPrefix(attribute.Val, value), 2)
		default:
			count(has, 1)
		}
	}
	fixed, _, _ := strings.Cut(w.text, "{{")
	if fixed = api.Clip(api.OneLine(fixed), maxNameRunes/2); fixed != "" {
		count(strings.Contains(api.OneLine(drawn.Text), strings.TrimSuffix(fixed, "…")), 3)
	}
	for i := range min(len(w.within), len(drawn.Within)) {
		count(w.within[i] == plainName(drawn.Within[i]), 1)
	}
	return score
}

// lineOfTag finds a drawn element in its template, or returns 0. others are lines that fit as well.
func lineOfTag(template, name string, drawn tag) (line int, others []int) {
	named := slices.DeleteFunc(tagsIn(template), func(w *writtenTag) bool { return plainName(w.Data) != plainName(name) })
	if len(named) == 0 {
		return 0, nil
	}
	best := slices.MaxFunc(named, func(a, b *writtenTag) int { return a.likeness(drawn) - b.likeness(drawn) })
	// Its place tells equals apart, unless a loop or a condition has moved it.
	isFixed := !strings.Contains(template, "v-for") && !strings.Contains(template, "v-if")
	if drawn.Nth >= 0 && drawn.Nth < len(named) && named[drawn.Nth].likeness(drawn) == best.likeness(drawn) {
		if best = named[drawn.Nth]; isFixed {
			return best.line, nil
		}
	}
	for _, each := range named {
		if each.line != best.line && each.likeness(drawn) == best.likeness(drawn) {
			others = append(others, each.line)
		}
	}
	return best.line, others
}

// maxPreambleLines is more than a plugin for hot reloading puts before a file.
const maxPreambleLines = 40

// unshifted mends a line of React 18's, which counts any such preamble too. The tag must start at its column.
func unshifted(text string, written step) int {
	lines := strings.Split(text, "\n")
	for _, start := range []string{"<" + written.Name, "<"} {
		for line := min(written.Line, len(lines)); line > max(written.Line-maxPreambleLines, 0); line-- {
			if runes := []rune(lines[line-1]); written.Column <= len(runes) && strings.HasPrefix(string(runes[written.Column-1:]), start) {
				return line
			}
			if line == written.Line && start != "<" && strings.Contains(lines[line-1], start) {
				return line
			}
		}
	}
	return written.Line
}
