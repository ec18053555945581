package inspect

import (
	"slices"
	"strings"

	"tabwire/broker/api"
)

// Chrome says which rules match and in what order, but not which declarations win.

// inheritedFamilies names the properties that an element takes from its parent, each with its longhands.
const inheritedFamilies = `accent-color border-collapse border-spacing caption-side caret color cursor direction empty-cells fill font
	hyphens image-rendering letter-spacing line-break line-height list-style orphans overflow-wrap paint-order pointer-events quotes
	scrollbar-color stroke tab-size text-align text-anchor text-emphasis text-indent text-orientation text-rendering text-shadow
	text-size-adjust text-transform text-underline text-wrap visibility white-space widows word-break word-spacing writing-mode
	-webkit-border-horizontal-spacing -webkit-border-vertical-spacing -webkit-font-smoothing -webkit-text-fill-color -webkit-text-stroke`

func inFamily(name, family string) bool {
	if prefix, isPattern := strings.CutSuffix(family, "*"); isPattern {
		return strings.HasPrefix(name, prefix)
	}
	return name == family || strings.HasPrefix(name, family+"-")
}

func isInherited(name string) bool {
	for family := range strings.FieldsSeq(inheritedFamilies) {
		if inFamily(name, family) {
			return true
		}
	}
	return strings.HasPrefix(name, "--")
}

// flow is the direction of an element's text.
type flow struct{ WritingMode, Direction string }

// physical names the property that a logical one competes with, such as margin-left for margin-inline-start.
func (f flow) physical(name string) string {
	if strings.HasPrefix(name, "--") {
		return name
	}
	inline, across, sizes := []string{"left", "right"}, []string{"top", "bottom"}, []string{"width", "height"}
	if f.WritingMode != "horizontal-tb" {
		inline, across, sizes = across, inline, []string{"height", "width"}
		if strings.HasSuffix(f.WritingMode, "-rl") {
			slices.Reverse(across)
		}
	}
	if (f.Direction == "rtl") != (f.WritingMode == "sideways-lr") {
		slices.Reverse(inline)
	}
	return strings.NewReplacer("inset-", "", "inline-start", inline[0], "inline-end", inline[1],
		"block-start", across[0], "block-end", across[1], "inline-size", sizes[0], "block-size", sizes[1]).Replace(name)
}

// claim is a declaration's bid for the longhands that it sets.
type claim struct {
	api.Declaration
	block     int
	longhands []string
	// rank is lower for the stronger. It starts with the block's level.
	rank []int
}

// cascade returns the blocks that bear on the wanted properties, or on any, with their declarations judged.
func cascade(matched matchedStyles, direction flow, wanted []string) []block {
	blocks := matched.blocks(0)
	for i, ancestor := range matched.Inherited {
		blocks = append(blocks, ancestor.blocks(i+1)...)
	}
	claims := claimsOf(blocks, direction)
	judge(claims)
	for _, each := range claims {
		owner := &blocks[each.block]
		isNoise := owner.Browser || (owner.level > 0 && strings.HasPrefix(each.Name, "--"))
		if (len(wanted) == 0 && !isNoise) || slices.ContainsFunc(wanted, func(family string) bool {
			return inFamily(each.Name, family) || slices.ContainsFunc(each.longhands, func(name string) bool { return inFamily(name, direction.physical(family)) })
		}) {
			owner.Declarations = append(owner.Declarations, each.Declaration)
		}
	}
	return slices.DeleteFunc(blocks, func(b block) bool { return len(b.Declarations) == 0 })
}

func claimsOf(blocks []block, direction flow) (claims []*claim) {
	tier := 0
	for i, b := range blocks {
		if i > 0 && b.tier != blocks[i-1].tier {
			tier++
		}
		for position, p := range b.style.written() {
			value := strings.TrimSpace(strings.TrimSuffix(p.Value, "!important"))
			each := &claim{block: i, Declaration: api.Declaration{Name: api.Clip(p.Name, maxValueRunes), Value: api.Clip(value, maxValueRunes), Important: p.Important}}
			for _, longhand := range b.style.longhandsOf(p) {
				if !strings.HasPrefix(longhand.Name, "--") {
					longhand.Name = strings.ToLower(longhand.Name)
				}
				if b.level == 0 || isInherited(longhand.Name) {
					each.longhands = append(each.longhands, direction.physical(longhand.Name))
				}
			}
			if p.ParsedOK != nil && !*p.ParsedOK {
				each.State = api.DeclarationInvalid
			}
			each.rank = slices.Concat([]int{b.level}, importance(b, p.Important, tier), []int{i, -position})
			if len(each.longhands) > 0 {
				claims = append(claims, each)
			}
		}
	}
	return claims
}

// importance ranks a declaration before its rule's place does. !important turns the order of origins and layers around.
func importance(b block, important bool, tier int) []int {
	switch {
	case !important:
		return []int{3, 0}
	case b.Browser:
		return []int{0, 0}
	case b.inline:
		return []int{1, 0}
	default:
		return []int{2, -tier}
	}
}

func judge(claims []*claim) {
	winners := map[string]*claim{}
	for _, each := range slices.SortedFunc(slices.Values(claims), func(a, b *claim) int { return slices.Compare(a.rank, b.rank) }) {
		if each.State == api.DeclarationInvalid {
			continue
		}
		lost := 0
		for _, name := range each.longhands {
			// A winner that says `inherit` hands the property on to the ancestors.
			if winner := winners[name]; winner == nil || (winner.Value == "inherit" && winner.rank[0] < each.rank[0]) {
				winners[name] = each
			} else {
				lost++
			}
		}
		switch {
		case lost == len(each.longhands):
			each.State = api.DeclarationOverridden
		case lost > 0:
			each.State = api.DeclarationPartly
		}
	}
}
