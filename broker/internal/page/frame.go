package page

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"

	"tabwire/auth/fault"
	"tabwire/bridge"
	"tabwire/broker/internal/fanout"
)

// maxParallelFrames bounds the frames that one call works on at once.
const maxParallelFrames = 8

// Frame is one frame's current document, for the length of one call.
type Frame struct {
	Slot   Slot
	Target Target
	// World is the library's context, and Key tells the document from every other.
	World World
	Key   string

	document *bridge.Document
	call     *Call
}

// Main returns the call's main frame.
func Main(c *Call) (*Frame, error) {
	main, err := c.Tab.MainFrame()
	if err != nil {
		return nil, err
	}
	return Open(c, main)
}

// Open returns a frame's document if policy permits its site.
func Open(c *Call, slot Slot) (*Frame, error) {
	if err := slot.Permit(); err != nil {
		return nil, err
	}
	document, err := slot.raw.Document(c)
	if err != nil {
		return nil, err
	}
	// It may have navigated meanwhile. From here on, commands are bound to this document.
	if err := slot.Permit(); err != nil {
		return nil, err
	}
	// The site's level may rule out what this call does.
	if err := c.Permit(slot.raw.Site()); err != nil {
		return nil, err
	}
	return &Frame{Slot: slot, Target: Target{document.Target, slot.tab}, World: document.World, Key: document.Key, document: document, call: c}, nil
}

// Current reports whether the frame still shows this document.
func (f *Frame) Current() bool { return f.document.Current() }

// check is for a site that has been closed since the document was opened. Nothing reaches one that has been left.
func (f *Frame) check() error {
	if err := f.Slot.Permit(); err != nil && f.Current() {
		return err
	}
	return nil
}

// Start is Call without the wait, which is Wait.
func (f *Frame) Start(module, function string, args ...any) PendingCall {
	if err := f.check(); err != nil {
		return bridge.RefusedCall(err)
	}
	f.beginWatch()
	return f.document.Start(module, function, args...)
}

// StartOn is Start with one of the library's objects as the first argument.
func (f *Frame) StartOn(objectID, module, function string, args ...any) PendingCall {
	if err := f.check(); err != nil {
		return bridge.RefusedCall(err)
	}
	return f.document.StartOn(objectID, module, function, args...)
}

// Object calls a library function and returns a handle on its result. The caller must Release it.
func (f *Frame) Object(module, function string, args ...any) (RemoteObject, error) {
	if err := f.check(); err != nil {
		return RemoteObject{}, err
	}
	return f.document.Object(f.call, module, function, args...)
}

// Tidy calls a function that takes back a change. It is sent even while a dialog is open, and nobody waits for it.
func (f *Frame) Tidy(module, function string, args ...any) {
	f.document.Tidy(module, function, args...)
}

// MainWorld returns the page's own context in this document.
func (f *Frame) MainWorld() (World, error) {
	world, err := f.Slot.raw.MainWorld(f.call)
	if err == nil && !f.Current() {
		return World{}, errDocumentGone()
	}
	return world, err
}

// Each calls visit for each frame but the main one, several at once, with its place in the tab's order.
// It leaves out frames that are forbidden or that go away, and returns the first other error.
func Each(c *Call, visit func(order int, frame *Frame) error) error {
	frames := c.Tab.Frames()
	errs := make([]error, len(frames))
	fanout.Do(len(frames)-1, maxParallelFrames, func(_, index int) {
		order := index + 1
		frame, err := Open(c, frames[order])
		if err == nil {
			err = visit(order, frame)
		}
		if !IsOutOfReach(err) {
			errs[order] = err
		}
	})
	return cmp.Or(errs...)
}

// IsOutOfReach reports whether err says that a frame is forbidden or gone.
func IsOutOfReach(err error) bool {
	return errors.Is(err, bridge.ErrDocumentGone) || fault.Is(err, fault.URLForbidden, fault.PageRestricted)
}

// Call runs a function that a module of extension/page exports, and decodes its result, which may be nil.
func (f *Frame) Call(module, function string, result any, args ...any) error {
	return f.Wait(f.Start(module, function, args...), result)
}

// Wait finishes what Start or StartOn began. Ref markers become this session's refs, in errors too.
func (f *Frame) Wait(pending bridge.PendingCall, result any) error {
	text, err := pending.Wait(f.call)
	if err != nil {
		return err
	}
	reply := struct {
		Value   any
		Error   *fault.Error
		Stirred bool
	}{Value: result}
	if err := f.Decode(text, &reply); err != nil {
		return err
	}
	if reply.Stirred {
		f.noteStirred()
	}
	if reply.Error == nil {
		return nil
	}
	failure := fault.New(reply.Error.Code, "%s", reply.Error.Message)
	if reply.Error.Hint != "" {
		return failure.WithHint("%s", reply.Error.Hint)
	}
	return failure
}

// Decode reads JSON that the library wrote in this document.
func (f *Frame) Decode(text string, result any) error {
	return json.Unmarshal([]byte(f.call.Session.raw.Refs.Rewrite(f.document, text)), result)
}

// Under returns the same frame, with its waits under a narrower context.
func (f *Frame) Under(ctx context.Context) *Frame {
	narrowed := *f
	narrowed.call = f.call.With(ctx)
	return &narrowed
}

// Element returns the element that the library's numberOf gave a number.
func (f *Frame) Element(number int) Element { return Element{Frame: f, Number: number} }

// Child returns the frame that an iframe element shows. IsOutOfReach tells an error that is the frame's own.
func (f *Frame) Child(iframeNumber int) (*Frame, error) {
	node, err := f.Element(iframeNumber).Node()
	if err != nil {
		return nil, err
	}
	return Open(f.call, f.call.Tab.Frame(node.FrameID))
}

// ChildIDs is Chrome's ids of the frames that some iframe elements show, in one command. It has "" where only Element.Node can tell.
func (f *Frame) ChildIDs(iframeNumbers []int) []string {
	if len(iframeNumbers) > 0 && f.check() == nil {
		if ids, err := f.document.FrameIDs(f.call, "refs.js", "windowsOf", iframeNumbers); err == nil && len(ids) == len(iframeNumbers) {
			return ids
		}
	}
	return make([]string, len(iframeNumbers))
}

// Owner returns the iframe element that shows this frame. ok is false for the main frame.
func (f *Frame) Owner() (owner Element, ok bool, err error) {
	if f.Slot.IsMain() {
		return Element{}, false, nil
	}
	owner, err = OwnerOf(f.call, f.Slot)
	return owner, true, err
}

// OwnerOf returns the iframe element that shows a frame other than the main one. The frame itself may be forbidden.
func OwnerOf(c *Call, slot Slot) (Element, error) {
	parent, err := Open(c, slot.Parent())
	if err != nil {
		return Element{}, err
	}
	var node struct{ BackendNodeID int }
	if err := parent.document.Target.Send(c, "DOM.getFrameOwner", bridge.Params{"frameId": slot.ID()}, &node); err != nil {
		return Element{}, err
	}
	return parent.ElementOfNode(node.BackendNodeID)
}

// ElementOfNode returns the element that Chrome knows by a backend node id.
func (f *Frame) ElementOfNode(backendNodeID int) (Element, error) {
	object, err := f.LibraryObject(backendNodeID)
	if err != nil {
		return Element{}, err
	}
	defer f.Release(object)
	element := Element{Frame: f}
	return element, f.Wait(f.StartOn(object, "refs.js", "numberOf"), &element.Number)
}

// LibraryObject returns a handle on a node in the library's world, for StartOn. The caller must Release it.
func (f *Frame) LibraryObject(backendNodeID int) (objectID string, err error) {
	return f.resolveNode(backendNodeID, f.World)
}

func (f *Frame) resolveNode(backendNodeID int, world bridge.World) (objectID string, err error) {
	var resolved struct{ Object bridge.RemoteObject }
	err = f.document.Target.Send(f.call, "DOM.resolveNode", bridge.Params{"backendNodeId": backendNodeID, "executionContextId": world.ID}, &resolved)
	return resolved.Object.ObjectID, err
}

// Release frees a handle on one of the frame's objects.
func (f *Frame) Release(objectID string) {
	f.document.Target.Post("Runtime.releaseObject", bridge.Params{"objectId": objectID})
}
