package inspect

import (
	"cmp"
	"context"
	"slices"
	"strings"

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
	ctx, cancel := context.WithTimeout(c, sources.Timeout)
	defer cancel()
	var maps sources.Maps
	sheets := found.Frame.Target.StyleSheets()
	for _, each := range blocks[:len(blocks)-result.More] {
		if each.level > 0 && each.level <= len(ancestors) {
			each.InheritedFrom = ancestors[each.level-1].Label
		}
		if sheet, known := sheets[each.sheet]; known && !each.Browser && !each.inline {
			each.Source = shownPlace(c, placeOf(c, found.Frame.Under(ctx), &maps, sheet, each.start))
		}
		result.Rules = append(result.Rules, each.MatchedRule)
	}
	result.Unmapped = maps.Problems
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

// placeOf turns a place in a sheet's text into one in the file that a person wrote.
func placeOf(c *page.Call, frame *page.Frame, maps *sources.Maps, sheet page.StyleSheet, start textRange) api.SourceLine {
	place := api.SourceLine{URL: cmp.Or(sheet.SourceURL, frame.Slot.URL()), Line: start.StartLine + 1, Column: start.StartColumn + 1}
	if original, ok := maps.Original(frame, sheet.SourceMapURL, place); ok {
		return original
	}
	switch {
	case sheet.IsInline:
		if place.Line == 1 {
			place.Column += int(sheet.StartColumn)
		}
		place.Line += int(sheet.StartLine)
	case sheet.SourceURL == "" || sheet.SourceURL == frame.Slot.URL():
		place.URL = scriptedSheetName(c, frame, sheet)
	}
	return place
}

// scriptedSheetName names a sheet that a script made. Vite writes the file's path on the element.
func scriptedSheetName(c *page.Call, frame *page.Frame, sheet page.StyleSheet) string {
	if sheet.OwnerNode == 0 {
		var content struct{ Text string }
		_ = frame.Target.Send(c, "CSS.getStyleSheetText", page.Params{"styleSheetId": sheet.ID}, &content) // Then it has no better name.
		// See extension/page/patch/sheet.js.
		if _, rest, isPatch := strings.Cut(content.Text, "@layer tabwire-patch-"); isPatch {
			id, _, _ := strings.Cut(rest, ";")
			return "(patch " + id + ")"
		}
		return "(constructed sheet)"
	}
	var described struct{ Node struct{ Attributes []string } }
	if frame.Target.Send(c, "DOM.describeNode", page.Params{"backendNodeId": sheet.OwnerNode}, &described) == nil {
		for pair := range slices.Chunk(described.Node.Attributes, 2) {
			if pair[0] == "data-vite-dev-id" {
				return pair[len(pair)-1]
			}
		}
	}
	return "(style element)"
}
