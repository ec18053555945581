package api

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"tabwire/auth"
)

// Type is a parameter's type, as schemas and help name it.
type Type string

// The types. A list's Go element type is a string, an int or a struct.
const (
	TypeString   Type = "string"
	TypeBoolean  Type = "boolean"
	TypeInteger  Type = "integer"
	TypeNumber   Type = "number"
	TypeDuration Type = "duration"
	TypeStrings  Type = "strings"
	TypeIntegers Type = "integers"
	TypeObject   Type = "object"
	TypeObjects  Type = "objects"
)

// Kind says what a parameter's value stands for, where shared code must know.
type Kind string

const (
	// KindURL is a destination. The gate checks it against policy; the client offers its localhost port.
	KindURL Kind = "url"
	// KindTarget names an element.
	KindTarget Kind = "target"
	// KindTargetKeys is an object whose keys name elements.
	KindTargetKeys Kind = "target_keys"
	// KindHandle is an id that the session was given earlier, such as a patch's.
	KindHandle Kind = "handle"
	// KindInFile is a file on the agent's machine, which the client sends with the call.
	KindInFile Kind = "infile"
	// KindOutFile is where on the agent's machine the client writes a file of the result.
	KindOutFile Kind = "outfile"
	// KindOutDir is a folder on the agent's machine for files that bring their own names.
	KindOutDir Kind = "outdir"
	// KindSecret is a value that must stay out of the process list, so the command line takes it only from stdin.
	KindSecret Kind = "secret"
	// KindSteps is a list of calls, whose parameters have kinds of their own.
	KindSteps Kind = "steps"
)

// Param describes one parameter. It is read from a field of the operation's parameter struct:
//
//	Target string `json:"target" help:"Element" kind:"target" is:"required"`
//
// Further tags are enum:"a,b", default:"a", min:"1", max:"9", unless:"other", and scope:"eval" for a scope that is
// needed only when the parameter is given. is:"rare" leaves it out of the default MCP schema, where
// it is still accepted. Embedded structs are flattened. Use a pointer to tell zero from absent.
type Param struct {
	Name     string
	Help     string
	Type     Type
	Kind     Kind
	Enum     []string
	Default  string
	Min, Max string
	Scope    auth.Scope
	Required bool
	// Unless names the parameter without which this one is required.
	Unless string
	Rare   bool
	// Common marks `tab` and `timeout`, which belong to the call and not to the parameter struct.
	Common bool

	index []int
}

// Common is the parameters that the gate takes for itself.
type Common struct {
	Tab     string   `json:"tab,omitempty" help:"Tab id; default: the working tab"`
	Timeout Duration `json:"timeout,omitempty" help:"Deadline, such as 30s" is:"rare"`
}

// Params lists the operation's own parameters, then the common ones that it takes.
func (o *Operation) Params() []Param {
	o.describeOnce.Do(func() {
		o.params = describe(o.ParamsType)
		for _, param := range describe(reflect.TypeFor[Common]()) {
			if param.Name != "tab" || o.TakesTab() {
				param.Common = true
				o.params = append(o.params, param)
			}
		}
	})
	return o.params
}

// TakesTab reports whether the operation accepts `tab`. One that runs steps passes it on to them.
func (o *Operation) TakesTab() bool {
	if o.Needs >= NeedsTab {
		return true
	}
	_, runsSteps := o.ParamsType.FieldByName("Steps")
	return runsSteps
}

// Param finds a parameter by name.
func (o *Operation) Param(name string) (Param, bool) {
	params := o.Params()
	at := slices.IndexFunc(params, func(p Param) bool { return p.Name == name })
	if at < 0 {
		return Param{}, false
	}
	return params[at], true
}

// IsList reports whether the parameter takes several plain values.
func (p Param) IsList() bool { return p.Type == TypeStrings || p.Type == TypeIntegers }

func describe(structType reflect.Type) []Param {
	var params []Param
	for field := range structType.Fields() {
		if field.Anonymous {
			for _, inner := range describe(field.Type) {
				inner.index = append(slices.Clone(field.Index), inner.index...)
				params = append(params, inner)
			}
			continue
		}
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		traits := splitTag(field.Tag.Get("is"))
		params = append(params, Param{
			Name:     name,
			Help:     field.Tag.Get("help"),
			Type:     typeOf(field.Type),
			Kind:     Kind(field.Tag.Get("kind")),
			Enum:     splitTag(field.Tag.Get("enum")),
			Default:  field.Tag.Get("default"),
			Min:      field.Tag.Get("min"),
			Max:      field.Tag.Get("max"),
			Scope:    auth.Scope(field.Tag.Get("scope")),
			Required: slices.Contains(traits, "required"),
			Unless:   field.Tag.Get("unless"),
			Rare:     slices.Contains(traits, "rare"),
			index:    field.Index,
		})
	}
	return params
}

func splitTag(tag string) []string {
	if tag == "" {
		return nil
	}
	return strings.Split(tag, ",")
}

func typeOf(t reflect.Type) Type {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	switch t {
	case reflect.TypeFor[Duration]():
		return TypeDuration
	case reflect.TypeFor[json.RawMessage](), reflect.TypeFor[Pairs]():
		return TypeObject
	}
	switch t.Kind() {
	case reflect.String:
		return TypeString
	case reflect.Bool:
		return TypeBoolean
	case reflect.Int, reflect.Int64:
		return TypeInteger
	case reflect.Float64:
		return TypeNumber
	case reflect.Slice:
		switch typeOf(t.Elem()) {
		case TypeString:
			return TypeStrings
		case TypeInteger:
			return TypeIntegers
		default:
			return TypeObjects
		}
	default:
		return TypeObject
	}
}
