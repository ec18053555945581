package record

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"unicode/utf8"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/api/recording"
	"tabwire/broker/internal/page"
)

const (
	locatorModule = "record/locator.js"
	// maskedValue is what an action reads back from a secret field.
	maskedValue = "********"
)

// alsoRecorded is what is a step besides the operations that act or navigate.
var alsoRecorded = []string{"assert", "upload", "eval", "emulate", "emulate.reset", "tabs.close"}

// unrecorded is the families whose changes a flow may depend on, but which hold secrets or handles. Their use is reported.
var unrecorded = []string{"cookies", "storage", "rules", "patch", "handoff", "fetch", "replay", "cdp"}

func isCheck(op *api.Operation) bool { return op == api.Assert.Operation || op == api.Wait.Operation }

func isStep(op *api.Operation) bool {
	acts := op.Changes && (op.Group == api.GroupAct || op.Group == api.GroupNavigate) && !strings.HasPrefix(op.Name, "watch")
	return acts || isCheck(op) || slices.Contains(alsoRecorded, op.Name)
}

// Observe runs a call on a tab, and records it if its session is recording and it succeeds.
func Observe(c *page.Call, run func(*page.Call) (api.Result, error)) (api.Result, error) {
	r, op := page.State[latest](c.Session).Load(), c.Request.Op
	if r == nil || r.stopped.Load() || (r.endWatch != nil && !isCheck(op)) {
		return run(c)
	}
	// What an operation does by way of others is its own affair.
	for _, outer := range c.Outer() {
		if !slices.Contains([]string{"batch", "tabs.open", "windows.open"}, outer.Name) {
			return run(c)
		}
	}
	if !isStep(op) {
		if family, _, _ := strings.Cut(op.Name, "."); op.Changes && slices.Contains(unrecorded, family) {
			r.omit(op.Command())
		}
		return run(c)
	}
	c.TakeAhead() // Each step must come by here.
	shown, step := c.ShownURL(c.Tab.URL()), stepOf(c.Request)
	// The element must be named before the action changes or removes it.
	named, err := nameTargets(c, step)
	if err != nil {
		return nil, err
	}
	secret := named[textOf(step.Params["target"])].Secret
	if step.Params["target"] == nil && (op == api.TypeText.Operation || op == api.Press.Operation) {
		secret = focusedSecret(c)
	}
	result, err := run(c)
	if err != nil {
		return result, err
	}
	if form, ok := result.(api.FormResult); ok {
		markMasked(step, form, named)
	}
	// A check belongs after the person's steps that made it hold. Each of those has a deadline.
	_ = page.Poll(c, func() (bool, error) { return r.backlog.Load() <= 0, nil })
	r.add(c.Tab, shown, r.stable(step, named, secret))
	return result, nil
}

func textOf(value any) string {
	text, _ := value.(string)
	return text
}

// stepOf has the parameters as the agent gave them, before any forwarded port was moved.
func stepOf(request *api.Decoded) recording.Step {
	step := recording.Step{Op: request.Op, Params: map[string]any{}}
	var decoded map[string]json.RawMessage
	if given, err := request.Op.Decode(request.Raw); err == nil {
		encoded, _ := json.Marshal(given.Params) // It came from JSON.
		_ = json.Unmarshal(encoded, &decoded)
	}
	for _, param := range request.Op.Params() {
		raw, given := decoded[param.Name]
		isDefault := string(raw) == "null" || (param.Default != "" && strings.Trim(string(raw), `"`) == param.Default)
		if given && !isDefault && !slices.Contains([]string{"diff", "brief", "recover"}, param.Name) || param.Required {
			step.Params[param.Name] = recording.ValueOf(raw)
		}
	}
	if request.Timeout != 0 {
		step.Params["timeout"] = request.Timeout.Std().String()
	}
	if request.Op == api.Eval.Operation {
		delete(step.Params, "file")
	}
	return step
}

// naming is how a recording names one element.
type naming struct {
	Targets []string
	Secret  string
	frames  []string
}

func nameTargets(c *page.Call, step recording.Step) (named map[string]naming, err error) {
	named = map[string]naming{}
	step.Rewrite(func(param, text string, isTarget bool) string {
		if !isTarget || err != nil || param == "until" {
			return text
		}
		_, isRef := page.ParseRef(text)
		target := api.Target{Target: text, Recover: true}
		if number, ok := step.Params["nth"].(json.Number); ok && param == "target" {
			nth, _ := number.Int64()
			target.Nth = new(int(nth))
		}
		// An action waits for its element in any case. A form's later fields may depend on its earlier ones.
		find := page.Await
		if isCheck(step.Op) || step.Op == api.FormFill.Operation {
			find = page.Find
		}
		found, failure := find(c, target)
		var name naming
		if failure == nil {
			failure = found.Call(locatorModule, "locators", &name, !isCheck(step.Op))
		}
		if failure == nil {
			name, failure = name.within(c, found.Frame)
		}
		switch {
		case failure == nil && isCheck(step.Op) && !isRef:
			// A check's selector is its meaning: it may be about several elements, or none.
			named[text] = naming{Targets: []string{text}, frames: name.frames}
		case failure == nil:
			named[text] = name
		case isRef && isCheck(step.Op):
			err = fault.From(failure).WithHint("A recording cannot name an element that is gone. Give a selector in place of the ref.")
		case isRef || (!isCheck(step.Op) && step.Op != api.FormFill.Operation):
			err = failure
		}
		return text
	})
	return named, err
}

// within adds the way to a frame, and puts first a target that the main frame, which is searched first, lacks.
func (n naming) within(c *page.Call, frame *page.Frame) (naming, error) {
	for {
		owner, nested, err := frame.Owner()
		if err != nil {
			return n, err
		} else if !nested {
			break
		}
		var path string
		if err := owner.Call(locatorModule, "path", &path); err != nil {
			return n, err
		}
		n.frames, frame = slices.Insert(n.frames, 0, path), owner.Frame
	}
	var absent string
	if len(n.frames) > 0 {
		if err := frame.Under(c).Call(locatorModule, "firstAbsent", &absent, n.Targets); err != nil {
			return n, err
		}
	}
	if absent != "" {
		n.Targets = []string{absent}
	}
	return n, nil
}

func focusedSecret(c *page.Call) string {
	names, _ := page.Gather(c, func(frame *page.Frame) (name string, err error) { // The action reports a page that fails.
		err = frame.Call(locatorModule, "focusedSecret", &name)
		return name, err
	})
	return cmp.Or(names...)
}

// markMasked finds the secrets among the fields that appeared only while the form was filled.
func markMasked(step recording.Step, form api.FormResult, named map[string]naming) {
	fields, _ := step.Params["fields"].(api.Pairs)
	for i, field := range form.Fields[:min(len(form.Fields), len(fields))] {
		if _, known := named[fields[i].Key]; !known && (field.Value == nil || *field.Value == maskedValue) {
			named[fields[i].Key] = naming{Targets: []string{fields[i].Key}, Secret: strings.TrimPrefix(fields[i].Key, "label=")}
		}
	}
}

// stable swaps a step's targets for their lasting names, and its secrets for variables.
func (r *recorder) stable(step recording.Step, named map[string]naming, secret string) recording.Step {
	frames, field := map[string][]string{}, ""
	if name, renamed := named[textOf(step.Params["target"])]; renamed && name.Targets[0] != step.Params["target"] {
		delete(step.Params, "nth")
	}
	step = step.Rewrite(func(param, text string, isTarget bool) string {
		name, known := named[text]
		isKey := param == "key" && utf8.RuneCountInString(text) == 1
		switch {
		case isTarget && known:
			if field, text = name.Secret, recording.Escape(name.Targets[0]); len(name.frames) > 0 {
				frames[text] = name.frames
			}
			return text
		case isTarget:
			field = ""
			return recording.Escape(text)
		case text == "" || isCheck(step.Op):
		case param == "fields" && field != "":
			return r.variable(field, text)
		case secret != "" && (param == "text" || param == "option" || isKey):
			return r.variable(secret, text)
		case param == "url":
			return r.address(text)
		case param == "js":
			// A variable in a script is a whole string, so it cannot stand inside one.
			if r.plain(text) != recording.Escape(text) {
				r.omit("a script that holds a secret")
				return "undefined"
			}
		case strings.HasPrefix(param, "header"):
			if field == "" {
				field = text
				break
			}
			defer func() { field = "" }()
			return r.variable(field, text)
		}
		return r.plain(text)
	})
	step.Frames = frames
	return step
}
