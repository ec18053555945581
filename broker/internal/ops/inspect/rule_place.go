package inspect

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"tabwire/broker/api"
	"tabwire/broker/internal/component"
	"tabwire/broker/internal/page"
	"tabwire/broker/internal/sources"
)

// ruleFinder finds where rules were written.
type ruleFinder struct {
	c        *page.Call
	resolver *sources.Resolver
	sheets   map[string]page.StyleSheet
	// drawers holds the component of each element that has been asked for.
	drawers map[int]api.ComponentUse
}

func (f ruleFinder) locate(rule *block, styled page.Element) {
	sheet, known := f.sheets[rule.sheet]
	if rule.inline {
		f.inComponent(rule, styled)
	}
	if rule.inline || !known {
		return
	}
	frame := styled.Frame
	place := api.SourceLine{URL: cmp.Or(sheet.SourceURL, frame.Slot.URL()), Line: rule.start.StartLine + 1, Column: rule.start.StartColumn + 1}
	original, isMapped := f.resolver.Original(frame, sheet.SourceMapURL, place)
	switch {
	case isMapped:
		rule.Source = &original
	case sheet.IsInline:
		if place.Line == 1 {
			place.Column += int(sheet.StartColumn)
		}
		place.Line += int(sheet.StartLine)
		rule.Source = new(f.resolver.Unmapped(place))
	case place.URL != frame.Slot.URL():
		rule.Source = new(f.resolver.Unmapped(place))
	default:
		name, isFile := f.scriptedSheetName(frame, sheet)
		if isFile {
			rule.Source = new(f.inViteFile(*rule, name, place.Line))
		} else if strings.HasPrefix(name, "(patch") || !f.inComponent(rule, styled) {
			place.URL = name
			rule.Source = &place
		}
	}
}

// inComponent leads a rule that a script made to the component of its element, and to the line that declares it if that stands out.
func (f ruleFinder) inComponent(rule *block, styled page.Element) (found bool) {
	drawer, asked := f.drawers[styled.Number]
	if !asked {
		drawer = component.Drawer(f.resolver, styled)
		f.drawers[styled.Number] = drawer
	}
	if drawer.Source == nil {
		return false
	}
	place := *drawer.Source
	if line := lineDeclaring(f.resolver.Text(place.File), rule.Declarations, place.Line); line > 0 {
		place.Line, place.Column = line, 0
	}
	rule.Component, rule.Source = drawer.Name, &place
	return true
}

// inViteFile is for a sheet that Vite made from a file and gave no map. Only plain CSS with no imports keeps its lines.
func (f ruleFinder) inViteFile(rule block, id string, line int) api.SourceLine {
	file, query, _ := strings.Cut(id, "?")
	place := f.resolver.InFile(file, line)
	isCSS := path.Ext(file) == ".css" && !slices.ContainsFunc(rule.Within, isTailwindLayer)
	textOf := f.resolver.Text
	if isCSS {
		textOf = f.resolver.ViteSheet
	}
	text := textOf(place.File)
	if isCSS && query == "" && !strings.Contains(text, "@import") {
		return place
	}
	if place.Line = lineOfSelector(text, isCSS, rule.Selector, rule.Declarations); place.Line == 0 {
		f.resolver.Problems = append(f.resolver.Problems, place.File+" is compiled; for its lines, set css.devSourcemap in Vite's config")
	}
	return place
}

func isTailwindLayer(within string) bool {
	return within == "@layer utilities" || within == "@layer theme"
}

// scriptedSheetName names a sheet that a script made. Vite writes the file's path on the element.
func (f ruleFinder) scriptedSheetName(frame *page.Frame, sheet page.StyleSheet) (name string, isFile bool) {
	if sheet.OwnerNode == 0 {
		var content struct{ Text string }
		_ = frame.Target.Send(f.c, "CSS.getStyleSheetText", page.Params{"styleSheetId": sheet.ID}, &content) // Then it has no better name.
		// See extension/page/patch/sheet.js.
		if _, rest, isPatch := strings.Cut(content.Text, "@layer tabwire-patch-"); isPatch {
			id, _, _ := strings.Cut(rest, ";")
			return "(patch " + id + ")", false
		}
		return "(constructed sheet)", false
	}
	var described struct{ Node struct{ Attributes []string } }
	if frame.Target.Send(f.c, "DOM.describeNode", page.Params{"backendNodeId": sheet.OwnerNode}, &described) == nil {
		for pair := range slices.Chunk(described.Node.Attributes, 2) {
			if pair[0] == "data-vite-dev-id" {
				return pair[len(pair)-1], true
			}
		}
	}
	return "(style element)", false
}
