// Package inspect shows a page as a developer's tools do: its DOM, styles, boxes, listeners and changes.
package inspect

import (
	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/component"
	"tabwire/broker/internal/page"
)

// Handlers lists this domain's operations.
func Handlers() []page.Handler {
	return []page.Handler{
		page.Handle(api.DOM, query),
		page.Handle(api.Inspect, detail),
		page.Handle(api.InspectComponent, componentOf),
		page.Handle(api.InspectStyles, styles),
		page.Handle(api.InspectRules, rules),
		page.Handle(api.InspectListeners, listeners),
		page.Handle(api.InspectBox, boxModel),
		page.Handle(api.InspectPoint, hitTest),
		page.Handle(api.InspectSpacing, spacing),
		page.Handle(api.InspectFrames, frames),
		page.Handle(api.Highlight, highlight),
		page.Handle(api.HighlightClear, clearHighlight),
		page.Handle(api.MutationsStart, startWatch),
		page.Handle(api.Mutations, readWatch),
		page.Handle(api.MutationsStop, stopWatch),
	}
}

func query(c *page.Call, p api.DOMParams) (tree api.DOMTree, err error) {
	groups, err := page.FindAll(c, p.Target, p.Limit)
	if err != nil {
		return tree, err
	}
	for _, group := range groups {
		var nodes []api.DOMNode
		if p.Limit > 0 {
			if err := group.Frame.Call("inspect/query.js", "trees", &nodes, group.Numbers, p); err != nil {
				return tree, err
			}
		}
		tree.Nodes = append(tree.Nodes, nodes...)
		tree.More += group.Total - min(len(group.Numbers), p.Limit)
		p.Limit -= len(nodes)
	}
	return tree, nil
}

func detail(c *page.Call, p api.InspectParams) (result api.ElementDetail, err error) {
	found, err := page.Await(c, p.Target)
	if err == nil {
		err = found.Call("inspect/query.js", "detail", &result, p.Length)
	}
	if err != nil {
		return result, err
	}
	if result.Box, err = found.BorderBox(false); fault.Is(err, fault.NotVisible) {
		return result, nil
	}
	return result, err
}

func styles(c *page.Call, p api.StylesParams) (result api.ComputedStyles, err error) {
	err = page.Retry(c, func() error {
		_, err := page.CallOn(c, p.Target, "inspect/styles.js", "computed", &result, p.Properties, p.Pseudo)
		return err
	})
	return result, err
}

func componentOf(c *page.Call, p api.ComponentParams) (api.Component, error) {
	found, err := page.Await(c, p.Target)
	if err != nil {
		return api.Component{}, err
	}
	return component.Describe(c, found, p.Budget)
}
