package inspect

import (
	"cmp"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/page"
)

const (
	maxHighlights = 100
	maxLabelRunes = 60
)

// highlights is used only during the tab's turn.
type highlights struct{ layers []trace }

func highlight(c *page.Call, p api.HighlightParams) (result api.Highlighted, err error) {
	groups, err := page.FindAll(c, p.Target, maxHighlights)
	if err == nil {
		_, err = clearHighlight(c, api.None{})
	}
	if err != nil {
		return result, err
	}
	held := page.State[highlights](c.Tab)
	for _, group := range groups {
		var marks []page.Params
		for _, number := range group.Numbers {
			marks = append(marks, page.Params{"number": number, "label": cmp.Or(api.Clip(api.OneLine(p.Label), maxLabelRunes), group.Frame.Element(number).Ref())})
		}
		layer := leave(group.Frame, "inspect/overlay.js", "erase")
		held.layers = append(held.layers, layer)
		var marked []string
		if err := group.Frame.Call("inspect/highlight.js", "highlight", &marked, layer.key, marks, p.Color); err != nil {
			return result, err
		}
		result.Elements, result.More = append(result.Elements, marked...), result.More+group.Total-len(marked)
	}
	if len(result.Elements) == 0 {
		return result, fault.New(fault.NotVisible, "no match of %q is drawn", api.ShortURL(p.Target))
	}
	return result, nil
}

func clearHighlight(c *page.Call, _ api.None) (api.Done, error) {
	held := page.State[highlights](c.Tab)
	for ; len(held.layers) > 0; held.layers = held.layers[1:] {
		if err := held.layers[0].remove(c); err != nil {
			return api.Done{}, err
		}
	}
	return api.Done{Message: "no highlight"}, nil
}
