package component

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"strconv"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/page"
	"tabwire/broker/internal/sketch"
	"tabwire/broker/internal/sources"
	"tabwire/extension"
)

// trail is extension/page/component/trail.js's Trail.
type trail struct {
	Framework  string
	Production bool
	// Distance is how far above the element the first step is.
	Distance int
	Steps    []step
}

type step struct {
	Name         string
	Owner        int
	Component    bool
	File, Stack  string
	Line, Column int
	Tag          *tag
	// HasValues is false where the framework keeps no props or state within reach.
	HasValues bool
}

// values is a component's props and state.
type values struct{ Props, State sketch.Value }

// What the page answers with. Each has the trail, the indexes of the steps that are asked about, and the bounds of a sketch.
const (
	askSteps  = `trail && {...trail, steps: trail.steps.map(({code, values, ...step}) => ({...step, hasValues: !!values}))}`
	askValues = `indexes.map((i) => trail.steps[i].values()).map(({props, state}) => ({props: sketch(props, bounds), state: sketch(state, bounds)}))`
	askCode   = `indexes.map((i) => trail.steps[i].code)`
)

// ask runs the frameworks' readers in the page's own world. With a group, the answer is a handle in it.
func ask(element page.Element, answer, group string, indexes []int, bounds sketch.Bounds) (page.RemoteObject, error) {
	var functions []any
	for _, file := range []string{"inspect/sketch.js", "component/trail.js", "component/react.js", "component/vue.js", "component/svelte.js"} {
		function, err := extension.PageFunction(file)
		if err != nil {
			return page.RemoteObject{}, err
		}
		functions = append(functions, function)
	}
	const form = "function(indexes, bounds) { const sketch = %s, trail = (%s)(this, [%s, %s, %s]); return %s }"
	return element.CallInPage(fmt.Sprintf(form, append(functions, answer)...), group, indexes, bounds)
}

func trailOf(element page.Element) (t trail, err error) {
	reply, err := ask(element, askSteps, "", nil, sketch.Bounds{})
	if err != nil || reply.Value == nil {
		return t, err
	}
	// The page has written this, and may have made it anything.
	if json.Unmarshal(reply.Value, &t) != nil {
		return trail{}, nil
	}
	for i := range t.Steps {
		each := &t.Steps[i]
		if each.Name = api.Clip(each.Name, maxNameRunes); each.Owner <= i || each.Owner >= len(t.Steps) {
			each.Owner = -1
		}
	}
	t.Framework = api.Clip(t.Framework, maxNameRunes)
	return t, nil
}

func valuesOf(element page.Element, indexes []int, bounds sketch.Bounds) ([]values, error) {
	reply, err := ask(element, askValues, "", indexes, bounds)
	var read []values
	if err != nil || json.Unmarshal(reply.Value, &read) != nil || len(read) != len(indexes) {
		return nil, cmp.Or(err, error(fault.New(fault.ScriptError, "the page has changed the built-ins that its components are read with")))
	}
	var all []*sketch.Value
	for i := range read {
		all = append(all, &read[i].Props, &read[i].State)
	}
	return read, sketch.Mask(element.Frame, all...)
}

// definitionsOf maps where the functions of components begin. One without a place is nil.
func definitionsOf(resolver *sources.Resolver, element page.Element, indexes []int) []*api.SourceLine {
	frame, group, places := element.Frame, rand.Text(), make([]*api.SourceLine, len(indexes))
	defer frame.Target.Post("Runtime.releaseObjectGroup", page.Params{"objectGroup": group})
	list, err := ask(element, askCode, group, indexes, sketch.Bounds{})
	if err != nil {
		return places
	}
	functions, _ := frame.Properties(list.ObjectID)
	for _, function := range functions {
		if i, err := strconv.Atoi(function.Name); err == nil && i >= 0 && i < len(places) && function.Value.Type == "function" {
			if at, err := frame.FunctionPlace(function.Value.ObjectID); err == nil {
				places[i] = resolver.Function(frame.Target, at)
			}
		}
	}
	return places
}
