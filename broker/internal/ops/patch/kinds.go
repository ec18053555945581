package patch

import (
	"cmp"
	"strconv"
	"strings"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/page"
)

const maxCSSBytes = 1 << 20

func onElement(c *page.Call, target api.Target, kind, change, function string, args ...any) (api.Patch, error) {
	found, err := page.Await(c, target)
	if err != nil {
		return api.Patch{}, err
	}
	return apply(c, found, kind, change, function, func(string) []any { return args })
}

func patchStyle(c *page.Call, p api.PatchStyleParams) (api.Patch, error) {
	var declarations []string
	for _, style := range p.Styles {
		declarations = append(declarations, style.Key+": "+cmp.Or(style.Value, "(removed)"))
	}
	if len(declarations) == 0 {
		return api.Patch{}, fault.New(fault.InvalidParams, "`styles` is empty").WithHint("Give a property and its value, as in color=red.")
	}
	return onElement(c, p.Target, "style", strings.Join(declarations, "; "), "style", p.Styles)
}

func patchCSS(c *page.Call, p api.PatchCSSParams) (api.Patch, error) {
	if (p.CSS == "") == (p.File == "") {
		return api.Patch{}, fault.New(fault.InvalidParams, "give `css` or a `file`, and not both")
	}
	if p.File != "" {
		content, err := c.Files.Read(p.File, maxCSSBytes)
		if err != nil {
			return api.Patch{}, err
		}
		p.CSS = strings.TrimPrefix(string(content), "\uFEFF")
	}
	if len(p.CSS) > maxCSSBytes {
		return api.Patch{}, fault.New(fault.TooLarge, "the CSS is over %d MiB", maxCSSBytes>>20)
	}
	root, err := page.Root(c, api.OptionalTarget{Target: p.Beside})
	if err != nil {
		return api.Patch{}, err
	}
	if p.Beside != "" {
		root.Label = "the tree of " + root.Label
	}
	return apply(c, root, "css", p.CSS, "css", func(id string) []any { return []any{p.CSS, id} })
}

func patchText(c *page.Call, p api.PatchTextParams) (api.Patch, error) {
	return onElement(c, p.Target, "text", strconv.Quote(p.Content), "text", p.Content)
}

func patchAttribute(c *page.Call, p api.PatchAttributeParams) (api.Patch, error) {
	switch {
	case p.Remove && p.Value != nil:
		return api.Patch{}, fault.New(fault.InvalidParams, "give a `value` or `remove`, and not both")
	case p.Remove:
		return onElement(c, p.Target, "attribute", "remove "+p.Name, "attribute", p.Name, nil)
	default:
		// The value may be a secret field's.
		return onElement(c, p.Target, "attribute", "set "+p.Name, "attribute", p.Name, cmp.Or(p.Value, new("")))
	}
}

func patchClass(c *page.Call, p api.PatchClassParams) (api.Patch, error) {
	add, remove := strings.Fields(strings.Join(p.Add, " ")), strings.Fields(strings.Join(p.Remove, " "))
	var change []string
	for _, name := range add {
		change = append(change, "+"+name)
	}
	for _, name := range remove {
		change = append(change, "-"+name)
	}
	if len(change) == 0 {
		return api.Patch{}, fault.New(fault.InvalidParams, "give classes to `add` or `remove`")
	}
	return onElement(c, p.Target, "class", strings.Join(change, " "), "classes", add, remove)
}
