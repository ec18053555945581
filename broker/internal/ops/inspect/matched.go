package inspect

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"tabwire/broker/api"
)

const (
	maxSelectorRunes = 200
	maxValueRunes    = 200
)

// matchedStyles is Chrome's reply to CSS.getMatchedStylesForNode. Its rules rise in strength.
type matchedStyles struct {
	InlineStyle, AttributesStyle *cssStyle
	MatchedCSSRules              []ruleMatch
	// Inherited has one entry for each ancestor, the nearest first.
	Inherited      []matchedStyles
	PseudoElements []struct {
		PseudoType string
		Matches    []ruleMatch
	}
}

type ruleMatch struct {
	MatchingSelectors []int
	Rule              struct {
		StyleSheetID, Origin  string
		OriginTreeScopeNodeID int
		SelectorList          struct{ Selectors []cssText }
		Style                 cssStyle
		// These run from the innermost outwards.
		NestingSelectors                                  []string
		Media, Supports, ContainerQueries, Layers, Scopes []cssText
	}
}

type cssText struct {
	Text  string
	Range textRange
}

type textRange struct{ StartLine, StartColumn int }

type cssStyle struct {
	CSSProperties []cssProperty
}

type cssProperty struct {
	Name, Value         string
	Important, Disabled bool
	ParsedOK            *bool
	// Range is set for what an author wrote. Chrome lists the parsed longhands after those.
	Range              *textRange
	LonghandProperties []cssProperty
}

// block is a rule or a style attribute, with what ranks it.
type block struct {
	api.MatchedRule
	style cssStyle
	sheet string
	start textRange
	// level is 0 for the element, 1 for its parent, and so on.
	level  int
	inline bool
	// tier is the same for rules of one origin, tree and layer.
	tier string
}

// ofPseudo is the styles of a pseudo-element, which inherits from its element.
func (m matchedStyles) ofPseudo(name string) matchedStyles {
	pseudo := matchedStyles{Inherited: slices.Concat([]matchedStyles{m}, m.Inherited)}
	for _, each := range m.PseudoElements {
		if each.PseudoType == name {
			pseudo.MatchedCSSRules = each.Matches
		}
	}
	return pseudo
}

// blocks lists one element's, the strongest first.
func (m matchedStyles) blocks(level int) (blocks []block) {
	if m.InlineStyle != nil {
		blocks = append(blocks, block{MatchedRule: api.MatchedRule{Selector: "style attribute"}, style: *m.InlineStyle, inline: true})
	}
	for _, match := range slices.Backward(m.MatchedCSSRules) {
		blocks = append(blocks, match.block())
	}
	if m.AttributesStyle != nil {
		// Attributes such as width lose to every rule but the browser's.
		at := slices.IndexFunc(blocks, func(b block) bool { return b.Browser })
		if at < 0 {
			at = len(blocks)
		}
		blocks = slices.Insert(blocks, at, block{MatchedRule: api.MatchedRule{Selector: "HTML attributes"}, style: *m.AttributesStyle})
	}
	for i := range blocks {
		blocks[i].level = level
	}
	return blocks
}

func (m ruleMatch) block() block {
	rule := m.Rule
	b := block{style: rule.Style, sheet: rule.StyleSheetID, tier: fmt.Sprint(rule.Origin, rule.OriginTreeScopeNodeID)}
	var selectors []string
	for i, selector := range rule.SelectorList.Selectors {
		if slices.Contains(m.MatchingSelectors, i) {
			selectors, b.start = append(selectors, selector.Text), cmp.Or(b.start, selector.Range)
		}
	}
	b.Selector, b.Browser = api.Clip(cmp.Or(strings.Join(selectors, ", "), "&"), maxSelectorRunes), rule.Origin == "user-agent"
	for _, layer := range rule.Layers {
		// Layers with no name differ only by where they stand.
		b.tier += " " + cmp.Or(layer.Text, fmt.Sprint(rule.StyleSheetID, layer.Range))
	}
	for i, conditions := range [][]cssText{rule.Layers, rule.Media, rule.Supports, rule.ContainerQueries, rule.Scopes} {
		for _, each := range slices.Backward(conditions) {
			b.Within = append(b.Within, api.Clip([]string{"@layer ", "@media ", "@supports ", "@container ", "@scope "}[i]+each.Text, maxSelectorRunes))
		}
	}
	for _, outer := range slices.Backward(rule.NestingSelectors) {
		b.Within = append(b.Within, api.Clip(outer, maxSelectorRunes))
	}
	return b
}

// written lists the declarations as an author wrote them, or if there is no text, as Chrome parsed them.
func (s cssStyle) written() []cssProperty {
	hasText := slices.ContainsFunc(s.CSSProperties, func(p cssProperty) bool { return p.Range != nil })
	return slices.DeleteFunc(slices.Clone(s.CSSProperties), func(p cssProperty) bool { return p.Disabled || (hasText && p.Range == nil) })
}

// longhandsOf is what a declaration sets. Chrome expands no shorthand that has a var() in it, but lists
// its longhands, with no value, among the parsed ones.
func (s cssStyle) longhandsOf(p cssProperty) []cssProperty {
	longhands := p.LonghandProperties
	if len(longhands) == 0 && strings.Contains(p.Value, "var(") && !strings.HasPrefix(p.Name, "--") {
		for _, parsed := range s.CSSProperties {
			if parsed.Range == nil && parsed.Value == "" && isPartOf(parsed.Name, p.Name) {
				longhands = append(longhands, parsed)
			}
		}
	}
	if len(longhands) == 0 {
		return []cssProperty{p}
	}
	return longhands
}

// isPartOf goes by names: border-top-color has every word of border-color.
func isPartOf(longhand, shorthand string) bool {
	words := strings.Split(longhand, "-")
	switch {
	case shorthand == "border" && slices.Contains(words, "radius"):
		return false
	case shorthand == "inset":
		return slices.Contains([]string{"top", "right", "bottom", "left"}, longhand)
	case shorthand == "font" && longhand == "line-height":
		return true
	}
	return !slices.ContainsFunc(strings.Split(shorthand, "-"), func(word string) bool { return !slices.Contains(words, word) })
}
