// Package component finds the component that drew an element, and where the app's code says so.
package component

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"tabwire/broker/api"
	"tabwire/broker/internal/page"
	"tabwire/broker/internal/sketch"
	"tabwire/broker/internal/sources"
)

const (
	maxNameRunes = 80
	maxParents   = 6
	// maxDefinitions bounds the functions whose place is asked for, where elements have none.
	maxDefinitions = 30
	// maxThroughRunes is enough for a library button's variant and state.
	maxThroughRunes = 200
)

// use is one of the app's components, by its step.
type use struct {
	api.ComponentUse
	index int
}

// search is the app's own components on an element's trail.
type search struct {
	trail
	resolver *sources.Resolver
	// uses has the drawer first, and through the library's component that it used, or -1.
	uses    []use
	through int
	notes   []string
}

// Describe tells of the component that drew an element. That there is none is an answer too.
func Describe(c *page.Call, found page.Found, budget api.Budget) (api.Component, error) {
	resolver, done := sources.NewResolver(c, sources.Timeout)
	defer done()
	s, err := find(resolver, found.Element, 1+maxParents+1)
	result := api.Component{Element: found.Label, Framework: s.Framework, Production: s.Production}
	if err == nil && len(s.uses) > 0 {
		result.ComponentUse = s.uses[0].ComponentUse
		for _, parent := range s.uses[1:] {
			result.Parents = append(result.Parents, parent.ComponentUse)
		}
		result.MoreParents = len(result.Parents) > maxParents
		result.Parents = result.Parents[:min(len(result.Parents), maxParents)]
		err = s.addValues(&result, found.Element, budget)
	}
	switch {
	case s.Framework == "":
		s.notes = append(s.notes, "no React, Vue or Svelte component drew it; `inspect listeners` and `inspect rules` lead to its code")
	case s.Production:
		s.notes = append(s.notes, "this is a production build of "+s.Framework+", which keeps less of its components; run the dev server for their names and lines")
	case s.Distance > 0:
		s.notes = append(s.notes, "other code drew this element, inside one of that component's")
	}
	for _, problem := range resolver.Problems {
		s.notes = append(s.notes, "not mapped: "+problem)
	}
	result.Notes = s.notes
	return result, err
}

// Drawer is the component alone. It has no Source where none is known.
func Drawer(resolver *sources.Resolver, element page.Element) api.ComponentUse {
	if s, err := find(resolver, element, 1); err == nil && len(s.uses) > 0 && !s.Production && s.Distance == 0 {
		return s.uses[0].ComponentUse
	}
	return api.ComponentUse{}
}

func find(resolver *sources.Resolver, element page.Element, most int) (s search, err error) {
	s.resolver, s.through = resolver, -1
	if s.trail, err = trailOf(element); err != nil || len(s.Steps) == 0 {
		return s, err
	}
	// A library's element was written in a library's component, whose use may be the app's.
	at := 0
	for at >= 0 && !s.take(at) {
		at = s.Steps[at].Owner
	}
	if at > 0 && s.Steps[at].Component {
		s.through = at
	}
	for i := max(at, 0) + 1; i < len(s.Steps) && len(s.uses) < most; i++ {
		if len(s.uses) == 0 && s.Steps[i].Component {
			s.through = i
		}
		s.take(i)
	}
	if len(s.uses) == 0 {
		s.through = -1
		s.takeDefinitions(element)
	}
	return s, nil
}

// take adds the owner of a step that the app's own code wrote, and reports whether it is such a step.
func (s *search) take(index int) bool {
	owner := s.Steps[index].Owner
	if owner < 0 || slices.ContainsFunc(s.uses, func(u use) bool { return u.index == owner }) {
		return false
	}
	place := s.placeOf(s.Steps[index])
	if place == nil || place.InLibrary() {
		return false
	}
	s.uses = append(s.uses, use{api.ComponentUse{Name: s.nameAt(s.Steps[owner].Name, *place), Source: place}, owner})
	return true
}

var (
	// standInName is what React's hot reload calls the arrow function inside a memo or a forwardRef.
	standInName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(_c\d*|Anonymous)$`) })
	wrapping    = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\b([A-Z]\w*)\b[^=\n]*= *(?:React\.)?(?:memo|forwardRef)\b`)
	})
)

// nameAt takes the name of a component that has none from the nearest wrapping above one of its lines.
func (s *search) nameAt(name string, place api.SourceLine) string {
	if !standInName().MatchString(name) {
		return name
	}
	lines := strings.SplitAfter(s.resolver.Text(place.File), "\n")
	if found := wrapping().FindAllStringSubmatch(strings.Join(lines[:min(len(lines), max(place.Line, 0))], ""), -1); found != nil {
		return api.Clip(found[len(found)-1][1], maxNameRunes)
	}
	return name
}

func (s *search) placeOf(written step) *api.SourceLine {
	if written.File == "" {
		// The first frame is React's own, whose bundle may have no telling name.
		stack := page.ParseStack(written.Stack)
		return s.resolver.FirstOwn(stack[min(len(stack), 1):])
	}
	place := s.resolver.InFile(written.File, written.Line)
	switch {
	case place.InLibrary():
	case written.Tag != nil:
		var others []int
		if place.Line, others = lineOfTag(s.resolver.Text(place.File), written.Name, *written.Tag); len(others) > 0 && len(s.uses) == 0 {
			s.notes = append(s.notes, fmt.Sprintf("the template has its like on lines %v too", others))
		}
	case written.Column > 0:
		place.Line = unshifted(s.resolver.Text(place.File), written)
	}
	return &place
}

// takeDefinitions is for a build whose elements have no places. With source maps, its libraries still fold.
func (s *search) takeDefinitions(element page.Element) {
	var indexes []int
	for i, each := range s.Steps {
		if each.Component && len(indexes) < maxDefinitions {
			indexes = append(indexes, i)
		}
	}
	for i, place := range definitionsOf(s.resolver, element, indexes) {
		if place == nil || !place.InLibrary() {
			s.uses = append(s.uses, use{api.ComponentUse{Name: s.Steps[indexes[i]].Name, Source: place}, indexes[i]})
		}
	}
}

func (s *search) addValues(result *api.Component, element page.Element, budget api.Budget) error {
	bounds, maxRunes := sketch.Brief, map[api.Budget]int{api.BudgetQuick: 200, api.BudgetDeep: 12_000}[budget]
	if maxRunes = cmp.Or(maxRunes, 600); budget == api.BudgetDeep {
		bounds = sketch.Bounds{Depth: 10, Items: 200, Values: 2000, Length: maxRunes}
	}
	indexes := []int{s.uses[0].index}
	if s.through >= 0 {
		if result.Through = s.Steps[s.through].Name; s.Steps[s.through].HasValues {
			indexes = append(indexes, s.through)
		}
	}
	if !s.Steps[indexes[0]].HasValues {
		s.notes = append(s.notes, "this version of "+s.Framework+" leaves no way from an element to its props and state")
		return nil
	}
	read, err := valuesOf(element, indexes, bounds)
	if err != nil {
		return err
	}
	write := func(value sketch.Value, maxRunes int) string {
		if len(value.Items) == 0 {
			return ""
		}
		text, _ := sketch.Writer{}.Write(value, maxRunes)
		return text
	}
	result.Props, result.State = write(read[0].Props, maxRunes), write(read[0].State, maxRunes)
	if len(read) > 1 {
		// A library fills in many defaults.
		read[1].Props.Items = slices.DeleteFunc(read[1].Props.Items, func(v sketch.Value) bool { return v.Kind == "word" && v.Text == "undefined" })
		result.ThroughProps = write(read[1].Props, min(maxRunes, maxThroughRunes))
	}
	return nil
}
