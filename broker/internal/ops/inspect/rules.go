package inspect

import (
	"cmp"
	"slices"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/page"
	"tabwire/broker/internal/sources"
)

func rules(c *page.Call, p api.CascadeParams) (result api.Cascade, err error) {
	found, err := page.Await(c, p.Target)
	if err != nil {
		return result, err
	}
	var direction flow
	var ancestors []page.Found
	if err := cmp.Or(found.Call("inspect/styles.js", "flow", &direction, p.Properties), found.Call("inspect/query.js", "lineage", &ancestors)); err != nil {
		return result, err
	}
	release, err := found.Frame.Target.Use(c, "DOM", "CSS")
	if err != nil {
		return result, err
	}
	defer release()
	matched, err := matchedStylesOf(c, found.Element, p.State)
	if err != nil {
		return result, err
	}
	if p.Pseudo != "" {
		matched, ancestors = matched.ofPseudo(p.Pseudo), slices.Insert(ancestors, 0, found)
	}

	blocks := cascade(matched, direction, p.Properties)
	result = api.Cascade{Element: found.Label, Rules: []api.MatchedRule{}, More: max(len(blocks)-p.Limit, 0)}
	resolver, done := sources.NewResolver(c, sources.Timeout)
	defer done()
	finder := ruleFinder{c: c, resolver: resolver, sheets: found.Frame.Target.StyleSheets(), drawers: map[int]api.ComponentUse{}}
	for _, each := range blocks[:len(blocks)-result.More] {
		styled := found.Element
		if each.level > 0 && each.level <= len(ancestors) {
			each.InheritedFrom, styled.Number = ancestors[each.level-1].Label, ancestors[each.level-1].Number
		}
		if !each.Browser {
			finder.locate(&each, styled)
		}
		result.Rules = append(result.Rules, each.MatchedRule)
	}
	result.Unmapped = slices.Compact(resolver.Problems)
	return result, nil
}

func matchedStylesOf(c *page.Call, element page.Element, states []string) (matched matchedStyles, err error) {
	node, err := element.Node()
	if err != nil {
		return matched, err
	}
	target := element.Frame.Target
	var pushed struct{ NodeIDs []int }
	// Chrome gives out no node ids before the document has been asked for.
	target.Post("DOM.getDocument", page.Params{"depth": 0})
	if err := target.Send(c, "DOM.pushNodesByBackendIdsToFrontend", page.Params{"backendNodeIds": []int{node.BackendNodeID}}, &pushed); err != nil {
		return matched, err
	}
	if len(pushed.NodeIDs) == 0 || pushed.NodeIDs[0] == 0 {
		return matched, fault.New(fault.StaleRef, "the element has left the page")
	}
	id := pushed.NodeIDs[0]
	if len(states) > 0 {
		target.Post("CSS.forcePseudoState", page.Params{"nodeId": id, "forcedPseudoClasses": states})
		defer target.Post("CSS.forcePseudoState", page.Params{"nodeId": id, "forcedPseudoClasses": []string{}})
	}
	err = target.Send(c, "CSS.getMatchedStylesForNode", page.Params{"nodeId": id}, &matched)
	return matched, err
}
