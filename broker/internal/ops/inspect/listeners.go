package inspect

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"slices"
	"strings"

	"tabwire/broker/api"
	"tabwire/broker/internal/page"
	"tabwire/broker/internal/sources"
	"tabwire/extension"
)

const (
	maxCodeRunes = 100
	// maxAncestors bounds the commands that one call sends.
	maxAncestors = 100
)

// scriptPlace is a place in a compiled script, counted from 0.
type scriptPlace struct {
	ScriptID                 string
	LineNumber, ColumnNumber int
}

type listener struct {
	api.EventListener
	at scriptPlace
}

// listenerSearch works in the page's own world: Chrome lists only the listeners of a handle's world.
type listenerSearch struct {
	*page.Call
	frame *page.Frame
	world page.World
	// group holds the handles. Chrome describes a handler only for a handle that is in one.
	group string
	found []listener
}

func listeners(c *page.Call, p api.ListenersParams) (result api.ListenerList, err error) {
	root, err := page.Root(c, p.OptionalTarget)
	if err != nil {
		return result, err
	}
	s := &listenerSearch{Call: c, frame: root.Frame, group: rand.Text()}
	if s.world, err = root.Frame.MainWorld(); err != nil {
		return result, err
	}
	defer s.frame.Target.Post("Runtime.releaseObjectGroup", page.Params{"objectGroup": s.group})
	if err := s.search(root, p.Type != ""); err != nil {
		return result, err
	}
	found := slices.DeleteFunc(s.found, func(l listener) bool { return p.Type != "" && !strings.EqualFold(l.Type, p.Type) })
	result = api.ListenerList{Listeners: []api.EventListener{}, More: max(len(found)-p.Limit, 0)}
	if found = found[:len(found)-result.More]; len(found) == 0 {
		return result, nil
	}

	ctx, cancel := context.WithTimeout(c, sources.Timeout)
	defer cancel()
	scripts, err := sources.Scripts(c, s.frame.Target, func(script sources.Script) bool {
		return script.URL != "" && slices.ContainsFunc(found, func(l listener) bool { return l.at.ScriptID == script.ScriptID })
	})
	var maps sources.Maps
	for _, each := range found {
		if at := slices.IndexFunc(scripts, func(script sources.Script) bool { return script.ScriptID == each.at.ScriptID }); at >= 0 {
			generated := api.SourceLine{URL: scripts[at].URL, Line: each.at.LineNumber + 1, Column: each.at.ColumnNumber + 1}
			each.Source = shownPlace(c, maps.InScript(c.With(ctx), scripts[at], generated))
		}
		each.Code = api.Clip(api.OneLine(each.Code), maxCodeRunes)
		result.Listeners = append(result.Listeners, each.EventListener)
	}
	result.Unmapped = maps.Problems
	return result, err
}

func shownPlace(c *page.Call, place api.SourceLine) *api.SourceLine {
	if strings.HasPrefix(place.URL, "http") {
		place.URL = c.ShownURL(place.URL)
	}
	return &place
}

func (s *listenerSearch) search(root page.Found, outwards bool) error {
	var ancestors []page.Found
	if root.Number != 0 {
		if err := s.onElement(root); err != nil || !outwards {
			return err
		}
		if err := root.Call("inspect/query.js", "lineage", &ancestors); err != nil {
			return err
		}
	}
	for _, ancestor := range ancestors[:min(len(ancestors), maxAncestors)] {
		ancestor.Frame = s.frame
		if err := s.onElement(ancestor); err != nil {
			return err
		}
	}
	for _, name := range []string{"document", "window"} {
		var global page.Evaluation
		err := s.send("Runtime.evaluate", page.Params{"expression": name, "uniqueContextId": s.world.UniqueID, "objectGroup": s.group}, &global)
		if err == nil {
			err = s.onObject(global.Result.ObjectID, name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *listenerSearch) send(method string, params page.Params, result any) error {
	return s.frame.Target.Send(s, method, params, result)
}

func (s *listenerSearch) onElement(element page.Found) error {
	node, err := element.Node()
	if err != nil {
		return err
	}
	var resolved struct{ Object page.RemoteObject }
	err = s.send("DOM.resolveNode", page.Params{"backendNodeId": node.BackendNodeID, "executionContextId": s.world.ID, "objectGroup": s.group}, &resolved)
	if err == nil {
		err = s.inReactProps(resolved.Object.ObjectID, element.Label)
	}
	if err != nil {
		return err
	}
	return s.onObject(resolved.Object.ObjectID, element.Label)
}

func (s *listenerSearch) onObject(objectID, label string) error {
	var reply struct {
		Listeners []struct {
			scriptPlace
			Type                      string
			UseCapture, Passive, Once bool
			Handler                   page.RemoteObject
		}
	}
	err := s.send("DOMDebugger.getEventListeners", page.Params{"objectId": objectID}, &reply)
	for _, each := range reply.Listeners {
		found := listener{api.EventListener{On: label, Type: api.Clip(each.Type, maxCodeRunes), Code: each.Handler.Description}, each.scriptPlace}
		for i, holds := range []bool{each.UseCapture, each.Passive, each.Once} {
			if holds {
				found.Traits = append(found.Traits, []string{"capture", "passive", "once"}[i])
			}
		}
		s.found = append(s.found, found)
	}
	return err
}

type property struct {
	Name  string
	Value page.RemoteObject
}

func (s *listenerSearch) properties(objectID string) (own, internal []property, err error) {
	var reply struct{ Result, InternalProperties []property }
	err = s.send("Runtime.getProperties", page.Params{"objectId": objectID, "ownProperties": true}, &reply)
	return reply.Result, reply.InternalProperties, err
}

func (s *listenerSearch) inReactProps(objectID, label string) error {
	function, err := extension.PageFunction("inspect/react.js")
	if err != nil {
		return err
	}
	var handlers page.Evaluation
	err = s.send("Runtime.callFunctionOn", page.Params{"objectId": objectID, "functionDeclaration": function, "silent": true}, &handlers)
	if err != nil || handlers.Thrown() != "" || handlers.Result.ObjectID == "" {
		return err // A page that has replaced the built-ins still has its plain listeners shown.
	}
	props, _, err := s.properties(handlers.Result.ObjectID)
	if err != nil {
		return err
	}
	for _, prop := range props {
		if prop.Value.Type != "function" {
			continue
		}
		event, captures := strings.CutSuffix(strings.TrimPrefix(prop.Name, "on"), "Capture")
		event = strings.Replace(strings.ToLower(event), "doubleclick", "dblclick", 1)
		found := listener{EventListener: api.EventListener{On: label, Type: api.Clip(event, maxCodeRunes), Traits: []string{"react"}, Code: prop.Value.Description}}
		if captures {
			found.Traits = append(found.Traits, "capture")
		}
		_, internal, err := s.properties(prop.Value.ObjectID)
		if err != nil {
			return err
		}
		if at := slices.IndexFunc(internal, func(p property) bool { return p.Name == "[[FunctionLocation]]" }); at >= 0 {
			_ = json.Unmarshal(internal[at].Value.Value, &found.at) // Without a place it is listed all the same.
		}
		s.found = append(s.found, found)
	}
	return nil
}
