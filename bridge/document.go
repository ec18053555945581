package bridge

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"strconv"
	"strings"
	"sync"

	"tabwire/auth/fault"
	"tabwire/extension"
)

// Document is the page library inside one frame's current document. It is safe for concurrent use.
type Document struct {
	Frame  *Frame
	Target *Target
	World  World
	// Key tells this document from every other, across a detach too. It marks the library's refs.
	Key string

	mu      sync.Mutex
	shipped map[string]bool
	// prefixes go before the next call.
	prefixes []libraryFunction
}

type libraryFunction struct{ module, name string }

// RemoteObject is Chrome's handle on a JavaScript value, or the value itself.
type RemoteObject struct {
	Type                string          `json:"type"`
	Subtype             string          `json:"subtype"`
	ClassName           string          `json:"className"`
	Value               json.RawMessage `json:"value"`
	UnserializableValue string          `json:"unserializableValue"`
	Description         string          `json:"description"`
	ObjectID            string          `json:"objectId"`
}

// Evaluation is the reply to Runtime.evaluate and Runtime.callFunctionOn.
type Evaluation struct {
	Result           RemoteObject
	ExceptionDetails *struct {
		Text      string
		Exception RemoteObject
	}
}

// Thrown describes what the script threw, or is empty.
func (e Evaluation) Thrown() string {
	switch details := e.ExceptionDetails; {
	case details == nil:
		return ""
	case details.Exception.Description != "":
		return details.Exception.Description
	default:
		return strings.TrimSpace(details.Text + " " + string(details.Exception.Value))
	}
}

// Document returns the library in the frame's document. Its first call puts it there.
func (f *Frame) Document(ctx context.Context) (*Document, error) {
	if document := f.currentWorlds().document; document != nil {
		return document, nil
	}
	world, err := f.isolatedWorld(ctx)
	if err != nil {
		return nil, err
	}
	target := f.Target()
	defer f.lock()()
	if f.worlds.isolated != world {
		return nil, errDocumentGone()
	}
	if f.worlds.document == nil {
		f.worlds.document = &Document{Frame: f, Target: target, World: world, Key: keyOf(world), shipped: map[string]bool{}}
	}
	return f.worlds.document, nil
}

// keyOf is short, since each ref in a reply has it. A world's unique id is random, hidden from the page, and outlasts the debugger.
func keyOf(world World) string {
	return fmt.Sprintf("%07s", strconv.FormatUint(uint64(crc32.ChecksumIEEE([]byte(world.UniqueID))), 36))
}

// Current reports whether the frame still shows this document.
func (d *Document) Current() bool {
	return d.Frame.currentWorlds().document == d && d.Frame.Tab().Frame(d.Frame.ID) == d.Frame
}

// PendingCall is a library call that has been sent.
type PendingCall struct {
	pending  *Pending
	document *Document
}

// RefusedCall is a call that was never sent.
func RefusedCall(err error) PendingCall { return PendingCall{pending: Refused(err)} }

// Start calls a function that a module of extension/page exports. Arguments cross as JSON.
func (d *Document) Start(module, function string, args ...any) PendingCall {
	return PendingCall{d.startCall(module, args, callOf(module, function), func(script string) *Pending { return d.evaluate(script, true) }), d}
}

// Tidy calls a function that takes back a change. It is sent even while a dialog is open, and nobody
// waits for it: the frame's later commands come after it, and a document that is gone needs no tidying.
func (d *Document) Tidy(module, function string, args ...any) {
	d.startCall(module, args, callOf(module, function), func(script string) *Pending {
		d.Target.Post("Runtime.evaluate", d.evaluation(script, true))
		return &Pending{}
	})
}

// Prefix has a function run just before the next call, in the same command.
func (d *Document) Prefix(module, function string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.prefixes = append(d.prefixes, libraryFunction{module, function})
}

func callOf(module, function string) func(arguments []byte) string {
	return func(arguments []byte) string {
		return fmt.Sprintf("tabwire.call(%q,%q,%s)", module, function, arguments)
	}
}

// StartOn is Start with one of this world's objects as the first argument.
func (d *Document) StartOn(objectID, module, function string, args ...any) PendingCall {
	d.mu.Lock()
	defer d.mu.Unlock()
	preamble, err := d.takePreamble(module)
	if err != nil {
		return RefusedCall(err)
	}
	return PendingCall{d.Target.Start("Runtime.callFunctionOn", Params{
		"functionDeclaration": fmt.Sprintf("function(args){%s return tabwire.call(%q,%q,[this,...args])}", preamble, module, function),
		"objectId":            objectID, "arguments": []Params{{"value": append([]any{}, args...)}},
		"returnByValue": true, "awaitPromise": true, "silent": true,
	}), d}
}

// Object calls a library function and returns a handle on its result, to be released by the caller.
func (d *Document) Object(ctx context.Context, module, function string, args ...any) (RemoteObject, error) {
	return d.waitForValue(ctx, d.startCall(module, args, loadingCallOf(module, function), func(script string) *Pending { return d.evaluate(script, false) }))
}

// FrameIDs calls a library function that returns a list of windows, and names their frames. Any other item gives "".
// Chrome checks each of an extension's commands against every frame of the tab, so asking frame by frame would be quadratic.
func (d *Document) FrameIDs(ctx context.Context, module, function string, args ...any) (ids []string, err error) {
	var reply struct {
		Result struct {
			ObjectID            string
			DeepSerializedValue struct {
				Value []struct{ Value struct{ Context string } }
			}
		}
	}
	err = d.startCall(module, args, loadingCallOf(module, function), func(script string) *Pending {
		params := d.evaluation(script, false)
		params["serializationOptions"] = Params{"serialization": "deep", "maxDepth": 1}
		return d.Target.Start("Runtime.evaluate", params)
	}).Wait(ctx, &reply)
	if err != nil {
		d.reship()
		return nil, goneIfRefused(err)
	}
	d.Target.Post("Runtime.releaseObject", Params{"objectId": reply.Result.ObjectID})
	for _, item := range reply.Result.DeepSerializedValue.Value {
		ids = append(ids, item.Value.Context)
	}
	return ids, nil
}

func loadingCallOf(module, function string) func(arguments []byte) string {
	return func(arguments []byte) string {
		return fmt.Sprintf("tabwire.load(%q)[%q](...%s)", module, function, arguments)
	}
}

func (d *Document) startCall(module string, args []any, expression func(arguments []byte) string, send func(script string) *Pending) *Pending {
	arguments, err := json.Marshal(append([]any{}, args...))
	if err != nil {
		return &Pending{err: err}
	}
	// The lock keeps a second call from overtaking the one that ships its module.
	d.mu.Lock()
	defer d.mu.Unlock()
	preamble, err := d.takePreamble(module)
	if err != nil {
		return &Pending{err: err}
	}
	pending := send(preamble + expression(arguments))
	if pending.err != nil {
		clear(d.shipped)
	}
	return pending
}

// takePreamble is what must run before a call into a module: the definitions that the document lacks, and the prefixes.
func (d *Document) takePreamble(module string) (string, error) {
	preamble, err := d.missingModules(module)
	for _, prefix := range d.prefixes {
		definitions, failure := d.missingModules(prefix.module)
		preamble, err = preamble+definitions+callOf(prefix.module, prefix.name)([]byte("[]"))+";", cmp.Or(err, failure)
	}
	d.prefixes = nil
	return preamble, err
}

// Wait returns {"value": …} or {"error": …} as the library wrote it, with its ref markers still in place.
func (c PendingCall) Wait(ctx context.Context) (string, error) {
	result, err := c.document.waitForValue(ctx, c.pending)
	if err != nil {
		return "", err
	}
	var reply string
	return reply, json.Unmarshal(result.Value, &reply)
}

func (d *Document) evaluate(expression string, byValue bool) *Pending {
	return d.Target.Start("Runtime.evaluate", d.evaluation(expression, byValue))
}

func (d *Document) evaluation(expression string, byValue bool) Params {
	return Params{
		"expression": expression, "uniqueContextId": d.World.UniqueID,
		"returnByValue": byValue, "awaitPromise": true, "silent": true, "disableBreaks": true,
	}
}

// reship is for a command that failed, and so may not have defined its modules.
func (d *Document) reship() {
	if d != nil {
		d.mu.Lock()
		defer d.mu.Unlock()
		clear(d.shipped)
	}
}

func (d *Document) waitForValue(ctx context.Context, pending *Pending) (RemoteObject, error) {
	var evaluation Evaluation
	if err := pending.Wait(ctx, &evaluation); err != nil {
		d.reship()
		return RemoteObject{}, goneIfRefused(err)
	}
	if thrown := evaluation.Thrown(); thrown != "" {
		return RemoteObject{}, fault.New(fault.Internal, "the page library threw: %s", thrown)
	}
	return evaluation.Result, nil
}

// missingModules returns the definitions that the document lacks for a module, and counts them as shipped.
func (d *Document) missingModules(name string) (string, error) {
	if d.shipped[name] {
		return "", nil
	}
	module, err := extension.PageModule(name)
	if err != nil {
		return "", err
	}
	definitions := module.Script
	if len(d.shipped) == 0 {
		loader, err := extension.PageLoader(d.Key)
		if err != nil {
			return "", err
		}
		definitions = loader + definitions
	}
	d.shipped[name] = true
	for _, imported := range module.Imports {
		more, err := d.missingModules(imported)
		if err != nil {
			return "", err
		}
		definitions += more
	}
	return definitions, nil
}
