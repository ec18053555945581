package page

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"strings"

	"tabwire/auth/fault"
	"tabwire/bridge"
	"tabwire/broker/api"
	"tabwire/extension"
)

const (
	// maxValueBytes bounds a script's value.
	maxValueBytes  = 16 << 20
	envelopeBytes  = 1 << 10
	maxThrownRunes = 1000
)

// ErrScriptCutOff is inside the error of a script whose page went away under it.
var ErrScriptCutOff = errors.New("the script did not finish")

// script is one run of an agent's JavaScript in the page's own world.
type script struct {
	call   *Call
	target *bridge.Target
	// group holds the handles made along the way, to be released together.
	group string
}

// Evaluate runs an agent's script in the main frame and returns its awaited value.
// The caller has checked the eval scope.
func Evaluate(c *Call, source string) (json.RawMessage, error) {
	main, err := c.Tab.MainFrame()
	if err != nil {
		return nil, err
	}
	world, err := main.raw.MainWorld(c)
	if err != nil {
		return nil, err
	}
	// The world is bound to its document, so the site that is checked now is the one that it runs on.
	if err := main.Permit(); err != nil {
		return nil, err
	}
	s := script{call: c, target: main.raw.Target(), group: rand.Text()}
	evaluate := func(expression string) (bridge.Evaluation, error) {
		// REPL mode allows top-level await, and lets a later script declare the same names again.
		return s.send("Runtime.evaluate", bridge.Params{"expression": expression, "uniqueContextId": world.UniqueID, "replMode": true})
	}
	evaluation, err := evaluate(asExpression(source))
	if err == nil && didNotCompile(evaluation) && strings.Contains(source, "return") {
		evaluation, err = evaluate("(async () => {" + source + "\n})()")
	}
	if err != nil {
		return nil, err
	}
	return s.finish(evaluation)
}

// Evaluate is the package's Evaluate in the element's frame, with `el` bound to the element.
func (e Element) Evaluate(source string) (json.RawMessage, error) {
	object, err := e.PageObject()
	if err != nil {
		return nil, err
	}
	defer e.Frame.Release(object)
	s := script{call: e.Frame.call, target: e.Frame.document.Target, group: rand.Text()}
	argument := bridge.Params{"objectId": object}
	evaluation, err := s.callOn(object, "async function(el) { return ("+strings.TrimRight(source, "; \n")+"\n) }", false, argument)
	if err == nil && didNotCompile(evaluation) {
		evaluation, err = s.callOn(object, "async function(el) {"+source+"\n}", false, argument)
	}
	if err != nil {
		return nil, err
	}
	return s.finish(evaluation, argument)
}

// asExpression reads a script in braces as an object and a lone function as a value, as a console does.
func asExpression(source string) string {
	trimmed := strings.TrimSpace(source)
	isObject := strings.HasPrefix(trimmed, "{") && strings.HasSuffix(trimmed, "}") && !strings.Contains(trimmed, ";")
	words := strings.TrimSpace(strings.TrimPrefix(trimmed, "async"))
	rest, isFunction := strings.CutPrefix(words, "function")
	if isObject || (isFunction && strings.HasPrefix(strings.TrimSpace(rest), "(")) {
		return "(" + trimmed + "\n)"
	}
	return source
}

// didNotCompile tells a script that never ran, and so may be tried in another form, from one that threw:
// only an error made at run time has a stack.
func didNotCompile(evaluation bridge.Evaluation) bool {
	details := evaluation.ExceptionDetails
	return details != nil && details.Exception.ClassName == "SyntaxError" && !strings.Contains(details.Exception.Description, "\n    at ")
}

func (s script) send(method string, params bridge.Params) (evaluation bridge.Evaluation, err error) {
	params["objectGroup"], params["awaitPromise"], params["userGesture"] = s.group, true, true
	err = s.target.StartLimited(maxValueBytes+envelopeBytes, method, params).Wait(s.call, &evaluation)
	if fault.Is(err, fault.TooLarge) {
		return evaluation, errValueTooLarge()
	}
	if refusal, ok := errors.AsType[*bridge.ChromeError](err); ok {
		return evaluation, fault.New(fault.ScriptError, "%w: %s", ErrScriptCutOff, refusal.Message).
			WithHint("A script ends when its page navigates or closes.")
	}
	return evaluation, err
}

func (s script) callOn(objectID, function string, byValue bool, arguments ...bridge.Params) (bridge.Evaluation, error) {
	return s.send("Runtime.callFunctionOn", bridge.Params{
		"objectId": objectID, "functionDeclaration": function, "arguments": append([]bridge.Params{}, arguments...), "returnByValue": byValue,
	})
}

// finish calls a function, awaits a promise and copies an object. A plain value costs no further command.
func (s script) finish(evaluation bridge.Evaluation, arguments ...bridge.Params) (value json.RawMessage, err error) {
	if evaluation.Result.ObjectID != "" {
		defer s.target.Post("Runtime.releaseObjectGroup", bridge.Params{"objectGroup": s.group})
	}
	switch result := evaluation.Result; {
	case evaluation.ExceptionDetails != nil:
	case result.Type == "function":
		evaluation, err = s.callOn(result.ObjectID, "function(el) { return this(el) }", false, arguments...)
	case result.Subtype == "promise":
		evaluation, err = s.callOn(result.ObjectID, "function() { return this }", false)
	}
	if err = cmp.Or(err, thrown(evaluation)); err != nil {
		return nil, err
	}
	switch result := evaluation.Result; {
	case result.Type == "object" && result.ObjectID != "":
		return s.copyObject(result.ObjectID)
	case len(result.Value) > maxValueBytes:
		return nil, errValueTooLarge()
	case result.Value != nil:
		return result.Value, nil
	case result.UnserializableValue == "-0":
		return json.RawMessage("0"), nil
	case result.Type == "bigint":
		return json.Marshal(strings.TrimSuffix(result.UnserializableValue, "n"))
	default:
		return json.RawMessage("null"), nil
	}
}

func (s script) copyObject(objectID string) (json.RawMessage, error) {
	function, err := extension.PageFunction("to-json.js")
	if err != nil {
		return nil, err
	}
	evaluation, err := s.callOn(objectID, function, true, bridge.Params{"value": maxValueBytes})
	if err = cmp.Or(err, thrown(evaluation)); err != nil {
		return nil, err
	}
	copied := struct {
		Value         json.RawMessage
		Problem, Path string
	}{Value: json.RawMessage("null")}
	if err := json.Unmarshal(evaluation.Result.Value, &copied); err != nil {
		return nil, err
	}
	switch copied.Problem {
	case "cycle":
		return nil, fault.New(fault.NotSerializable, "the value refers to itself at %s", api.Clip(copied.Path, maxThrownRunes))
	case "size":
		return nil, errValueTooLarge()
	default:
		return copied.Value, nil
	}
}

func thrown(evaluation bridge.Evaluation) error {
	if text := evaluation.Thrown(); text != "" {
		return fault.New(fault.ScriptError, "%s", api.Clip(text, maxThrownRunes))
	}
	return nil
}

func errValueTooLarge() error {
	return fault.New(fault.TooLarge, "the value is over %d MiB, or nested too deep", maxValueBytes>>20).
		WithHint("Return a slice or a summary of it.")
}
