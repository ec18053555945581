package api

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"tabwire/auth"
	"tabwire/auth/fault"
	"tabwire/broker/api/handwritten"
)

// minTimeout catches a `timeout` of 5 that was meant as seconds.
const minTimeout = 50 * time.Millisecond

// Decoded is a call's parameters, checked against its operation.
type Decoded struct {
	Op *Operation
	Common
	// Params points to a value of Op.ParamsType, with defaults filled in.
	Params any
	// Raw is the parameters as they were given.
	Raw json.RawMessage
	// Inner is the steps that the call will read from a file, where the client has looked into it.
	Inner []*Decoded

	given []Param
}

// respeller is parameters that have a shorthand, which it writes out before they are checked.
type respeller interface {
	respell(values map[string]json.RawMessage)
}

// Decode checks raw, a JSON object, against the operation. Because MCP clients vary, it accepts
// numbers, booleans, lists and objects sent as strings, and one value where a list is expected.
func (o *Operation) Decode(raw json.RawMessage) (*Decoded, error) {
	var values map[string]json.RawMessage
	if len(bytes.TrimSpace(raw)) > 0 {
		if err := json.Unmarshal(raw, &values); err != nil {
			return nil, o.invalid("the parameters must be one JSON object: %v", err)
		}
	}
	decoded := &Decoded{Op: o, Raw: raw, Params: reflect.New(o.ParamsType).Interface()}
	if loose, ok := decoded.Params.(respeller); ok && values != nil {
		loose.respell(values)
	}
	var missing []string
	for _, param := range o.Params() {
		value, given := values[param.Name]
		delete(values, param.Name)
		switch {
		case given && string(value) != "null":
			decoded.given = append(decoded.given, param)
		case param.Default != "":
			value = quote(param.Default)
		default:
			if _, hasOther := values[param.Unless]; param.Required || (param.Unless != "" && !hasOther) {
				missing = append(missing, param.Name)
			}
			continue
		}
		if err := param.assign(decoded.field(param), value); err != nil {
			return nil, o.invalid("%s %v", param.Name, err)
		}
	}
	if len(values) > 0 {
		return nil, o.unknownParam(slices.Min(slices.Collect(maps.Keys(values))))
	}
	if len(missing) > 0 {
		return nil, o.invalid("%s is required", strings.Join(missing, " and "))
	}
	if timeout := decoded.Timeout.Std(); timeout != 0 && (timeout < minTimeout || timeout > MaxTimeout) {
		return nil, o.invalid("timeout must be from %v to %v; a bare number is milliseconds", minTimeout, MaxTimeout)
	}
	return decoded, nil
}

// Deadline is how long the call may take. Without a timeout of its own, a call that runs steps may take their sum.
func (d *Decoded) Deadline() time.Duration {
	if d.Timeout != 0 {
		return d.Timeout.Std()
	}
	var sum time.Duration
	for _, step := range d.steps() {
		sum += step.Deadline()
	}
	return min(max(sum, d.Op.Timeout), MaxTimeout)
}

// Scopes lists what the call needs: its operation's scope, and those of the parameters given.
func (d *Decoded) Scopes() []auth.Scope {
	var scopes []auth.Scope
	if d.Op.Scope != "" {
		scopes = append(scopes, d.Op.Scope)
	}
	for _, param := range d.given {
		if param.Scope != "" && !d.field(param).IsZero() {
			scopes = append(scopes, param.Scope)
		}
	}
	return scopes
}

// Values lists the non-empty values of the call's own parameters of one kind.
func (d *Decoded) Values(kind Kind) []string {
	var values []string
	for _, param := range d.Op.Params() {
		if param.Kind != kind {
			continue
		}
		switch value := d.field(param).Interface().(type) {
		case string:
			values = append(values, value)
		case []string:
			values = append(values, value...)
		}
	}
	return slices.DeleteFunc(values, func(value string) bool { return value == "" })
}

// AllValues is Values over the call and its steps.
func (d *Decoded) AllValues(kind Kind) []string {
	values := d.Values(kind)
	for _, step := range d.steps() {
		values = append(values, step.Values(kind)...)
	}
	return values
}

// steps leaves out a malformed step, which the operation that runs it reports.
func (d *Decoded) steps() []*Decoded {
	decoded := slices.Clone(d.Inner)
	for _, param := range d.given {
		if param.Kind != KindSteps {
			continue
		}
		steps, _ := d.field(param).Interface().([]Step)
		for _, step := range steps {
			if call, err := step.Decode(); err == nil {
				decoded = append(decoded, call)
			}
		}
	}
	return decoded
}

func (d *Decoded) field(param Param) reflect.Value {
	if param.Common {
		return reflect.ValueOf(&d.Common).Elem().FieldByIndex(param.index)
	}
	return reflect.ValueOf(d.Params).Elem().FieldByIndex(param.index)
}

func (o *Operation) invalid(format string, args ...any) *fault.Error {
	return fault.New(fault.InvalidParams, "%s: %s", o.Name, fmt.Sprintf(format, args...)).
		WithHint("It takes: %s. Example: %s", strings.Join(o.paramNames(), ", "), o.Example)
}

func (o *Operation) unknownParam(name string) error {
	err := o.invalid("there is no parameter %q", Clip(name, maxEchoedRunes))
	if near := Nearest(name, o.paramNames()); near != "" {
		return err.WithHint("Did you mean %q?", near)
	}
	return err
}

func (o *Operation) paramNames() []string {
	var names []string
	for _, param := range o.Params() {
		names = append(names, param.Name)
	}
	return names
}

// assign never echoes the value, which may be a secret.
func (p Param) assign(field reflect.Value, value json.RawMessage) error {
	value, err := standardize(p.Type, coerce(p.Type, value))
	if err != nil {
		return fmt.Errorf("must be %s: %w", p.Type.phrase(), err)
	}
	decoder := json.NewDecoder(bytes.NewReader(value))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(field.Addr().Interface()); err != nil || decoder.More() {
		if explained, ok := errors.AsType[*fault.Error](err); ok {
			return explained
		}
		return fmt.Errorf("must be %s", p.Type.phrase())
	}
	return p.checkRange(reflect.Indirect(field))
}

func (p Param) checkRange(field reflect.Value) error {
	var number float64
	switch field.Kind() {
	case reflect.String:
		if len(p.Enum) > 0 && !slices.Contains(p.Enum, field.String()) {
			return fmt.Errorf("must be one of %s", strings.Join(p.Enum, ", "))
		}
		return nil
	case reflect.Slice:
		for i := 0; p.IsList() && i < field.Len(); i++ {
			if err := p.checkRange(field.Index(i)); err != nil {
				return err
			}
		}
		return nil
	case reflect.Int, reflect.Int64:
		number = float64(field.Int())
	case reflect.Float64:
		number = field.Float()
	default:
		return nil
	}
	if low, err := strconv.ParseFloat(p.Min, 64); err == nil && number < low {
		return fmt.Errorf("must be at least %s", p.Min)
	}
	if high, err := strconv.ParseFloat(p.Max, 64); err == nil && number > high {
		return fmt.Errorf("must be at most %s", p.Max)
	}
	return nil
}

// coerce rewrites the loose forms of a value into the strict one. What it cannot mend fails in decoding.
func coerce(want Type, value json.RawMessage) json.RawMessage {
	value = bytes.TrimSpace(value)
	if len(value) == 0 {
		return value
	}
	var text string
	isString := value[0] == '"' && (want == TypeString || json.Unmarshal(value, &text) == nil)
	switch want {
	case TypeString:
		if !isString && value[0] != '{' && value[0] != '[' {
			return quote(string(value))
		}
	case TypeStrings, TypeIntegers:
		return coerceList(want, value, text)
	case TypeDuration:
	default:
		if isString {
			return json.RawMessage(asLiteral(want, text))
		}
	}
	return value
}

// asLiteral gives JSON's spelling to what people and spreadsheets write, such as .6, +2, 007 and TRUE.
func asLiteral(want Type, text string) string {
	trimmed := strings.TrimSpace(text)
	if whole, err := strconv.ParseInt(trimmed, 10, 64); err == nil && want == TypeInteger {
		return strconv.FormatInt(whole, 10)
	}
	if number, err := strconv.ParseFloat(trimmed, 64); err == nil && want == TypeNumber {
		return strconv.FormatFloat(number, 'g', -1, 64)
	}
	if want == TypeBoolean {
		return strings.ToLower(trimmed)
	}
	return text
}

// standardize reads an object, or a list of them, that was written by hand.
func standardize(want Type, value json.RawMessage) (json.RawMessage, error) {
	isLoneStep := want == TypeObjects && bytes.HasPrefix(bytes.TrimSpace(value), []byte("{"))
	if (want != TypeObject && want != TypeObjects) || (!isLoneStep && json.Valid(value)) {
		return value, nil
	}
	objects, err := handwritten.Objects(string(value))
	if err != nil {
		return nil, err
	}
	if want == TypeObject && len(objects) == 1 {
		return objects[0].JSON, nil
	}
	list := make([]json.RawMessage, len(objects))
	for i, object := range objects {
		list[i] = object.JSON
	}
	return json.Marshal(list)
}

func coerceList(want Type, value json.RawMessage, text string) json.RawMessage {
	var items []json.RawMessage
	if json.Unmarshal([]byte(cmp.Or(text, string(value))), &items) != nil {
		items = []json.RawMessage{value}
	}
	itemType := TypeString
	if want == TypeIntegers {
		itemType = TypeInteger
	}
	list := []byte{'['}
	for i, item := range items {
		if i > 0 {
			list = append(list, ',')
		}
		list = append(list, coerce(itemType, item)...)
	}
	return append(list, ']')
}

func quote(text string) json.RawMessage {
	quoted, _ := json.Marshal(text) // A string always marshals.
	return quoted
}

func (t Type) phrase() string {
	switch t {
	case TypeBoolean:
		return "true or false"
	case TypeInteger:
		return "a whole number"
	case TypeDuration:
		return "a duration such as 500ms or 30s"
	case TypeStrings:
		return "a list of strings"
	case TypeIntegers:
		return "a list of whole numbers"
	case TypeObject:
		return "a JSON object"
	case TypeObjects:
		return "a JSON list of objects"
	default:
		return "a " + string(t)
	}
}
