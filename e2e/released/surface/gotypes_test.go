package surface

import (
	"fmt"
	"go/types"
	"strings"
)

// write spells a type as go/types does, less what no caller can depend on: aliases, and the names of parameters.
func (g goAPI) write(t types.Type) string {
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		var arguments []string
		for argument := range t.TypeArgs().Types() {
			arguments = append(arguments, g.write(argument))
		}
		return g.reach(t) + bracketed(arguments)
	case *types.TypeParam:
		return fmt.Sprint("$", t.Index())
	case *types.Basic:
		return types.Typ[t.Kind()].Name()
	case *types.Pointer:
		return "*" + g.write(t.Elem())
	case *types.Slice:
		return "[]" + g.write(t.Elem())
	case *types.Array:
		return fmt.Sprintf("[%d]%s", t.Len(), g.write(t.Elem()))
	case *types.Map:
		return "map[" + g.write(t.Key()) + "]" + g.write(t.Elem())
	case *types.Chan:
		return map[types.ChanDir]string{types.SendRecv: "chan ", types.SendOnly: "chan<- ", types.RecvOnly: "<-chan "}[t.Dir()] + g.write(t.Elem())
	case *types.Signature:
		return g.writeSignature(t)
	case *types.Struct:
		var fields []string
		for field := range t.Fields() {
			fields = append(fields, field.Name()+" "+g.write(field.Type()))
		}
		return "struct{" + strings.Join(fields, "; ") + "}"
	case *types.Interface:
		if t.Empty() {
			return "any"
		}
		return t.String()
	default:
		return t.String()
	}
}

func (g goAPI) writeSignature(signature *types.Signature) string {
	params, results := g.writeEach(signature.Params()), g.writeEach(signature.Results())
	if last := len(params) - 1; signature.Variadic() {
		params[last] = "..." + strings.TrimPrefix(params[last], "[]")
	}
	returned := strings.Join(results, ", ")
	if len(results) > 1 {
		returned = "(" + returned + ")"
	}
	return strings.TrimSpace("func" + g.writeTypeParams(signature.TypeParams()) + "(" + strings.Join(params, ", ") + ") " + returned)
}

func (g goAPI) writeEach(tuple *types.Tuple) (written []string) {
	for variable := range tuple.Variables() {
		written = append(written, g.write(variable.Type()))
	}
	return written
}

func (g goAPI) writeTypeParams(params *types.TypeParamList) string {
	var written []string
	for param := range params.TypeParams() {
		written = append(written, g.write(param)+" "+g.write(param.Constraint()))
	}
	return bracketed(written)
}

func bracketed(items []string) string {
	if len(items) == 0 {
		return ""
	}
	return "[" + strings.Join(items, ", ") + "]"
}
