package page

import (
	"encoding/json"
	"slices"
)

// Property is one of an object's own, as Chrome lists it.
type Property struct {
	Name  string
	Value RemoteObject
}

type propertyList struct{ Result, InternalProperties []Property }

func (f *Frame) listProperties(objectID string) (list propertyList, err error) {
	err = f.Target.Send(f.call, "Runtime.getProperties", Params{"objectId": objectID, "ownProperties": true}, &list)
	return list, err
}

// Properties lists those of one of the frame's objects.
func (f *Frame) Properties(objectID string) ([]Property, error) {
	list, err := f.listProperties(objectID)
	return list.Result, err
}

// FunctionPlace is where one of the frame's functions begins. It has no ScriptID if the function has no source.
func (f *Frame) FunctionPlace(objectID string) (place StackFrame, err error) {
	list, err := f.listProperties(objectID)
	if at := slices.IndexFunc(list.InternalProperties, func(p Property) bool { return p.Name == "[[FunctionLocation]]" }); at >= 0 {
		err = json.Unmarshal(list.InternalProperties[at].Value.Value, &place)
	}
	return place, err
}
