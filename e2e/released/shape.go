package released

import (
	"cmp"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
)

// AddShape notes the JSON that a Go type is written as: each field's path, and its JSON type.
func (f Features) AddShape(path string, t reflect.Type) { f.addValue(path, t, false, nil) }

// addValue stops at a type that is among those around it, which would otherwise never end.
func (f Features) addValue(path string, t reflect.Type, optional bool, around []reflect.Type) {
	for t.Kind() == reflect.Pointer {
		t, optional = t.Elem(), true
	}
	kind, isLeaf := jsonType(t)
	if f[path] = kind; optional {
		f[path] = WithCaveat(kind, "optional")
	}
	if isLeaf || slices.Contains(around, t) {
		return
	}
	switch around = append(around, t); t.Kind() {
	case reflect.Struct:
		f.addFields(path, t, false, around)
	case reflect.Map:
		f.addValue(path+".*", t.Elem(), false, around)
	default:
		f.addValue(path+"[]", t.Elem(), false, around)
	}
}

func (f Features) addFields(path string, t reflect.Type, optional bool, around []reflect.Type) {
	var own []reflect.StructField
	for field := range t.Fields() {
		inner, isPointer := field.Type, field.Type.Kind() == reflect.Pointer
		if isPointer {
			inner = inner.Elem()
		}
		switch tag := field.Tag.Get("json"); {
		case field.Anonymous && tag == "" && inner.Kind() == reflect.Struct:
			f.addFields(path, inner, optional || isPointer, around)
		case field.IsExported() && tag != "-":
			own = append(own, field)
		}
	}
	// These come last, since they hide embedded fields of the same name.
	for _, field := range own {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		if strings.Contains(options, "string") {
			field.Type = reflect.TypeFor[string]()
		}
		f.addValue(path+"."+cmp.Or(name, field.Name), field.Type, optional || strings.Contains(options, "omit"), around)
	}
}

func jsonType(t reflect.Type) (kind string, isLeaf bool) {
	zero := reflect.New(t)
	_, writesItself := zero.Interface().(json.Marshaler)
	switch {
	case t.Kind() == reflect.Interface || t == reflect.TypeFor[json.RawMessage]():
		return "any", true
	case zero.Elem().CanInt() && !writesItself, zero.Elem().CanUint() && !writesItself:
		return "integer", true
	case writesItself:
	case t.Kind() == reflect.Struct || t.Kind() == reflect.Map:
		return "object", false
	case t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		return "string", true
	case t.Kind() == reflect.Slice || t.Kind() == reflect.Array:
		return "array", false
	}
	return typeAsWritten(zero.Interface()), true
}

func typeAsWritten(value any) string {
	encoded, err := json.Marshal(value)
	if err != nil {
		return "not JSON"
	}
	return cmp.Or(map[byte]string{'"': "string", '{': "object", '[': "array", 'f': "boolean", 'n': "any"}[encoded[0]], "number")
}
