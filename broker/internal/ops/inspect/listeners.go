package inspect

import (
	"crypto/rand"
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

type listener struct {
	api.EventListener
	at page.StackFrame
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

	resolver, done := sources.NewResolver(c, sources.Timeout)
	defer done()
	for _, each := range found {
		each.Source, each.Code = resolver.Function(s.frame.Target, each.at), api.Clip(api.OneLine(each.Code), maxCodeRunes)
		result.Listeners = append(result.Listeners, each.EventListener)
	}
	result.Unmapped = resolver.Problems
	return result, nil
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
			page.StackFrame
			Type                      string
			UseCapture, Passive, Once bool
			Handler                   page.RemoteObject
		}
	}
	err := s.send("DOMDebugger.getEventListeners", page.Params{"objectId": objectID}, &reply)
	for _, each := range reply.Listeners {
		found := listener{api.EventListener{On: label, Type: api.Clip(each.Type, maxCodeRunes), Code: each.Handler.Description}, each.StackFrame}
		for i, holds := range []bool{each.UseCapture, each.Passive, each.Once} {
			if holds {
				found.Traits = append(found.Traits, []string{"capture", "passive", "once"}[i])
			}
		}
		s.found = append(s.found, found)
	}
	return err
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
	props, err := s.frame.Properties(handlers.Result.ObjectID)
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
		if found.at, err = s.frame.FunctionPlace(prop.Value.ObjectID); err != nil {
			return err
		}
		s.found = append(s.found, found)
	}
	return nil
}
