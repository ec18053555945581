package page

import (
	"tabwire/auth/fault"
	"tabwire/bridge"
	"tabwire/broker/api"
)

// Element is one element of one document.
type Element struct {
	Frame *Frame
	// Number is the library's number for it in that document.
	Number int
}

// query is extension/page/target.js's Query.
type query struct {
	Number  int    `json:"number,omitempty"`
	Given   bool   `json:"given,omitempty"`
	Recover bool   `json:"recover,omitempty"`
	Target  string `json:"target,omitempty"`
	Nth     *int   `json:"nth,omitempty"`
}

// Ref is the session's name for the element, such as "e7".
func (e Element) Ref() string { return e.Frame.call.Session.raw.Refs.Name(e.Frame.document, e.Number) }

// AsTarget names the element for code that takes a target.
func (e Element) AsTarget() api.Target { return api.Target{Target: e.Ref()} }

// Call runs a library function whose first argument is a Query for this element.
func (e Element) Call(module, function string, result any, args ...any) error {
	return e.Frame.Wait(e.Start(module, function, args...), result)
}

// Start is Call without the wait, which is e.Frame.Wait.
func (e Element) Start(module, function string, args ...any) bridge.PendingCall {
	return e.Frame.Start(module, function, append([]any{query{Number: e.Number}}, args...)...)
}

// Node is how Chrome's DOM domain knows an element.
type Node struct {
	BackendNodeID int
	// FrameID is set for an iframe.
	FrameID string
}

// Node looks the element up for CDP commands, which go to e.Frame.document.Target.
func (e Element) Node() (Node, error) {
	object, err := e.Frame.Object("refs.js", "elementOf", e.Number)
	if fault.Is(err, fault.Internal) {
		return Node{}, fault.New(fault.StaleRef, "the element has left the page")
	}
	if err != nil {
		return Node{}, err
	}
	defer e.Frame.Release(object.ObjectID)
	var described struct{ Node Node }
	err = e.Frame.document.Target.Send(e.Frame.call, "DOM.describeNode", bridge.Params{"objectId": object.ObjectID}, &described)
	return described.Node, err
}

// PageObject returns a handle on the element in the page's own world. The caller must Release it.
func (e Element) PageObject() (objectID string, err error) {
	node, err := e.Node()
	if err != nil {
		return "", err
	}
	world, err := e.Frame.MainWorld()
	if err != nil {
		return "", err
	}
	return e.Frame.resolveNode(node.BackendNodeID, world)
}

// CallInPage runs a function in the page's own world, with the element as `this`. It returns the result
// by value, or with a group as a handle in that group, which the caller must release.
func (e Element) CallInPage(function, group string, args ...any) (RemoteObject, error) {
	object, err := e.PageObject()
	if err != nil {
		return RemoteObject{}, err
	}
	defer e.Frame.Release(object)
	var evaluation Evaluation
	params := callParams(object, function, args)
	params["returnByValue"], params["objectGroup"] = group == "", group
	if err := e.Frame.Target.Send(e.Frame.call, "Runtime.callFunctionOn", params, &evaluation); err != nil {
		return RemoteObject{}, err
	}
	return evaluation.Result, thrown(evaluation)
}

func callParams(objectID, function string, args []any) Params {
	arguments := make([]Params, len(args))
	for i, arg := range args {
		arguments[i] = Params{"value": arg}
	}
	return Params{"objectId": objectID, "functionDeclaration": function, "arguments": arguments, "returnByValue": true, "silent": true}
}
