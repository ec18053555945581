// Package inspect shows a page as a developer's tools do: its DOM, styles, boxes, listeners and changes.
package inspect

import (
	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/page"
	"tabwire/broker/internal/session"
)

// Handlers lists this domain's operations.
func Handlers() []session.Handler {
	return []session.Handler{
		session.Handle(api.DOM, query),
		session.Handle(api.Inspect, detail),
		session.Handle(api.InspectStyles, styles),
		session.Handle(api.InspectRules, rules),
		session.Handle(api.InspectListeners, listeners),
		session.Handle(api.InspectBox, boxModel),
		session.Handle(api.InspectPoint, hitTest),
		session.Handle(api.InspectSpacing, spacing),
		session.Handle(api.InspectFrames, frames),
		session.Handle(api.Highlight, highlight),
		session.Handle(api.HighlightClear, clearHighlight),
		session.Handle(api.MutationsStart, startWatch),
		session.Handle(api.Mutations, readWatch),
		session.Handle(api.MutationsStop, stopWatch),
	}
}

func query(c *session.Call, p api.DOMParams) (tree api.DOMTree, err error) {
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

func detail(c *session.Call, p api.InspectParams) (result api.ElementDetail, err error) {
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

func styles(c *session.Call, p api.StylesParams) (result api.ComputedStyles, err error) {
	err = page.Retry(c, func() error {
		_, err := page.CallOn(c, p.Target, "inspect/styles.js", "computed", &result, p.Properties, p.Pseudo)
		return err
	})
	return result, err
}
