package activity

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"tabwire/bridge"
	"tabwire/broker/api"
)

// maxValues bounds the arguments of one entry that can be read again.
const maxValues = 12

// Value is one argument of a console call.
type Value struct {
	// Text is the value as it was when it was logged. Shallow says that there is more to it.
	Text    string
	Shallow bool
	// ObjectID is Chrome's handle, which lasts until the page is left.
	ObjectID string
	// Top is its first plain properties as they were then, to tell whether it has changed since.
	Top map[string]string
}

type loggedValue struct {
	bridge.RemoteObject
	Preview *struct {
		Overflow   bool
		Properties []struct{ Name, Type, Value string }
	}
}

func valuesOf(args ...loggedValue) []Value {
	values := make([]Value, len(args))
	for i, arg := range args {
		values[i].Text = arg.text()
		if arg.Type != "object" || arg.ObjectID == "" || arg.Subtype == "node" {
			continue
		}
		values[i].ObjectID, values[i].Shallow = arg.ObjectID, arg.isShallow()
		if values[i].Shallow && arg.Preview != nil && arg.Subtype != "error" {
			values[i].Top = map[string]string{}
			for _, property := range arg.Preview.Properties {
				if property.Type != "object" && property.Type != "function" && property.Type != "accessor" && !strings.Contains(property.Value, "…") {
					values[i].Top[api.Clip(property.Name, maxStackRunes)] = property.Value
				}
			}
		}
	}
	return values
}

// of gives an entry its text, and keeps the values if any can be read again.
func (e ConsoleEntry) of(values []Value) ConsoleEntry {
	e.Text = Join(values)
	if len(values) <= maxValues && slices.ContainsFunc(values, func(v Value) bool { return v.ObjectID != "" }) {
		for i := range values {
			values[i].Text = api.Clip(values[i].Text, maxTextRunes)
			e.Shallow = e.Shallow || values[i].Shallow
		}
		e.Values = values
	}
	return e
}

// Join writes a call's arguments as the console does, filling in a first argument's %s and its kin.
func Join(values []Value) string {
	if len(values) == 0 {
		return ""
	}
	var text strings.Builder
	pattern, rest := values[0].Text, values[1:]
	for i := 0; i < len(pattern); i++ {
		if pattern[i] != '%' || i+1 == len(pattern) || len(rest) == 0 || !strings.ContainsAny(pattern[i+1:i+2], "sdifoOc") {
			text.WriteByte(pattern[i])
			continue
		}
		if i++; pattern[i] != 'c' {
			text.WriteString(rest[0].Text)
		}
		rest = rest[1:]
	}
	for _, value := range rest {
		text.WriteString(" " + value.Text)
	}
	return text.String()
}

func (v loggedValue) isShallow() bool {
	switch {
	case v.Subtype == "date" || v.Subtype == "regexp":
		return false
	case v.Preview == nil || v.Preview.Overflow || (v.Subtype != "" && v.Subtype != "array" && v.Subtype != "error"):
		return true
	}
	for _, property := range v.Preview.Properties {
		if v.Subtype == "error" {
			if property.Name != "stack" && property.Name != "message" {
				return true
			}
		} else if (property.Type == "object" && property.Value != "null") || property.Type == "accessor" || strings.Contains(property.Value, "…") {
			return true
		}
	}
	return false
}

func (v loggedValue) text() string {
	var text string
	switch {
	case v.Type == "string" && json.Unmarshal(v.Value, &text) == nil:
		return text
	case v.Subtype == "error":
		message, _, _ := strings.Cut(v.Description, "\n    at ")
		return message
	case v.Preview != nil && (v.Subtype == "" || v.Subtype == "array"):
		return v.previewText()
	default:
		return cmp.Or(v.Description, string(v.Value), v.Type)
	}
}

func (v loggedValue) previewText() string {
	var parts []string
	for _, property := range v.Preview.Properties {
		part := property.Value
		if property.Type == "string" {
			part = `"` + part + `"`
		}
		if v.Subtype != "array" {
			part = property.Name + ": " + part
		}
		parts = append(parts, part)
	}
	if v.Preview.Overflow {
		parts = append(parts, "…")
	}
	if v.Subtype == "array" {
		return "[" + strings.Join(parts, ", ") + "]"
	}
	return "{" + strings.Join(parts, ", ") + "}"
}
