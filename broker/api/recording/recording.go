// Package recording is the file that `record` writes and `replay` reads.
//
// It is JSON lines. The first is the header, and each other one a step as `batch` takes it:
//
//	{"format":"tabwire-recording","version":1,"secrets":["password"]}
//	{"op":"fill","target":"label=\"Password\"","text":"{{password}}"}
package recording

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/api/handwritten"
	"tabwire/broker/api/sheet"
)

const (
	format = "tabwire-recording"
	// Version rises when a step changes its meaning.
	Version = 1
	// MaxBytes bounds one file.
	MaxBytes = 4 << 20
	// MaxSteps bounds one recording, and maxTabs those that it uses.
	MaxSteps = 2000
	maxTabs  = 50
)

type header struct {
	Format  string   `json:"format"`
	Version int      `json:"version"`
	Secrets []string `json:"secrets,omitempty"`
}

// Recording is a list of steps.
type Recording struct {
	// Secrets names the variables whose values are masked in messages and reports.
	Secrets []string
	Steps   []Step
}

// Step is one call, whose strings may hold {{variables}}.
type Step struct {
	// Line is where it stands in its file.
	Line int
	Op   *api.Operation
	// Tab numbers the tabs from 1, in the order that the recording first uses them.
	Tab int
	// Frames has, for a target inside a frame, a CSS selector for each iframe on the way. Only an export needs them.
	Frames map[string][]string
	// Params has the values as JSON decodes them, but an object as api.Pairs.
	Params map[string]any
}

// MarshalJSON writes the operation first, and then its parameters in their declared order.
func (s Step) MarshalJSON() ([]byte, error) {
	line := append([]byte(`{"op":`), encode(s.Op.Name)...)
	add := func(name string, value any) { line = append(append(line, `,"`+name+`":`...), encode(value)...) }
	for _, param := range s.Op.Params() {
		if value, given := s.Params[param.Name]; given {
			add(param.Name, value)
		}
	}
	if s.Tab > 1 {
		add("tab", s.Tab)
	}
	if len(s.Frames) > 0 {
		add("frames", s.Frames)
	}
	return append(line, '}'), nil
}

// String is the step's line.
func (s Step) String() string { return string(encode(s)) }

// encode leaves < and > as they are, since people edit these files.
func encode(value any) []byte {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // Each value came from JSON.
	return bytes.TrimSpace(encoded.Bytes())
}

// Bytes is the recording's file.
func (r Recording) Bytes() []byte {
	content := append(encode(header{format, Version, r.Secrets}), '\n')
	for _, step := range r.Steps {
		content = append(append(content, encode(step)...), '\n')
	}
	return content
}

// Parse reads a recording, which may have been edited by hand.
func Parse(content []byte) (r Recording, err error) {
	text, err := sheet.Text(content)
	if err != nil {
		return r, err
	}
	objects, err := handwritten.Objects(text)
	if err != nil {
		return r, err
	}
	tabs := 1
	for i, object := range objects {
		var fields map[string]json.RawMessage
		if err = json.Unmarshal(object.JSON, &fields); err == nil && fields["op"] == nil && fields["format"] != nil && i == 0 {
			err = r.readHeader(fields)
		} else if err == nil {
			var step Step
			if step, err = readStep(fields, tabs); err == nil {
				step.Line, tabs = object.Line, max(tabs, step.Tab)
				r.Steps = append(r.Steps, step)
			}
		}
		if err != nil {
			return r, sheet.AtLine(object.Line, "%w", err).WithHint("%s", fault.From(err).Hint)
		}
		if len(r.Steps) > MaxSteps {
			return r, sheet.AtLine(object.Line, "a recording has at most %d steps", MaxSteps).WithHint("Split it.")
		}
	}
	if len(r.Steps) == 0 {
		return r, fault.New(fault.InvalidFile, "it has no steps").WithHint("Make one with `record start` and `record stop`.")
	}
	return r, nil
}

func (r *Recording) readHeader(fields map[string]json.RawMessage) error {
	var head struct {
		Format  string
		Version json.Number
		Secrets []string
	}
	err := json.Unmarshal(encode(fields), &head)
	switch version, _ := head.Version.Float64(); {
	case err != nil || head.Format != format || version < 1:
		return fault.New(fault.InvalidFile, "it is not the header of a recording").WithHint("That is %s.", encode(header{Format: format, Version: Version}))
	case version > Version:
		return fault.New(fault.InvalidFile, "the recording is of version %s, and this tabwire reads up to %d", head.Version, Version).WithHint("Update tabwire.")
	}
	r.Secrets = head.Secrets
	return nil
}

func readStep(fields map[string]json.RawMessage, tabs int) (step Step, err error) {
	var name string
	if json.Unmarshal(fields["op"], &name) != nil {
		return step, fault.New(fault.InvalidFile, `the step has no "op"`).WithHint(`Name its operation, as in {"op": "click", "target": "text=Save"}.`)
	}
	if step.Op, err = api.Lookup(name); err != nil {
		return step, err
	}
	if step.Tab = 1; fields["tab"] != nil && (json.Unmarshal(fields["tab"], &step.Tab) != nil || step.Tab < 1 || step.Tab > min(tabs+1, maxTabs)) {
		return step, fault.New(fault.InvalidFile, "tab must be a number from 1 to %d", min(tabs+1, maxTabs)).WithHint("Tabs are numbered in the order that the recording first uses them.")
	}
	if fields["frames"] != nil && json.Unmarshal(fields["frames"], &step.Frames) != nil {
		return step, fault.New(fault.InvalidFile, "frames must give each target a list of selectors")
	}
	step.Params = map[string]any{}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if key != "op" && key != "tab" && key != "frames" && string(fields[key]) != "null" {
			step.Params[key] = ValueOf(fields[key])
		}
	}
	return step, step.check()
}

// ValueOf decodes a parameter for Step.Params.
func ValueOf(raw json.RawMessage) any {
	var pairs api.Pairs
	if bytes.HasPrefix(raw, []byte("{")) && json.Unmarshal(raw, &pairs) == nil {
		return pairs
	}
	var value any
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	_ = decoder.Decode(&value) // It is a part of what was decoded.
	return value
}
