package api

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"tabwire/auth/fault"
)

func TestEveryDeclarationIsWhole(t *testing.T) {
	for _, op := range Operations() {
		if _, err := op.Decode(json.RawMessage(op.Example)); err != nil {
			t.Errorf("the example of %s: %v", op.Name, err)
		}
		for _, name := range op.Args {
			if _, ok := op.Param(name); !ok {
				t.Errorf("%s takes %q by position, and has no such parameter", op.Name, name)
			}
		}
		for _, spelling := range []string{op.Command(), op.ToolName()} {
			if found, _ := Lookup(spelling); found != op {
				t.Errorf("%q does not find %s", spelling, op.Name)
			}
		}
		names := op.paramNames()
		if slices.Sort(names); len(slices.Compact(names)) != len(op.Params()) {
			t.Errorf("%s has a parameter twice", op.Name)
		}
	}
}

func TestLooseFormsDecodeAsStrictOnesDo(t *testing.T) {
	for _, c := range []struct {
		op            *Operation
		loose, strict string
	}{
		{Click.Operation, `{"target": "a", "count": "2", "force": "true", "button": null}`, `{"target": "a", "count": 2, "force": true, "button": "left"}`},
		{Click.Operation, `{"target": "a", "modifier": "Shift"}`, `{"target": "a", "modifier": ["Shift"]}`},
		{Select.Operation, `{"target": "a", "option": "[\"x\", 2]"}`, `{"target": "a", "option": ["x", "2"]}`},
		{Fill.Operation, `{"target": "a", "text": 12.50, "timeout": 1500}`, `{"target": "a", "text": "12.50", "timeout": "1.5s"}`},
		{FormFill.Operation, `{"fields": "{\"#b\": true, \"#a\": 1}"}`, `{"fields": {"#b": "true", "#a": "1"}}`},
		{Tabs.Operation, ``, `{}`},
		{Click.Operation, `{"target": "a", "count": " +02", "force": "TRUE"}`, `{"target": "a", "count": 2, "force": true}`},
		{Screenshot.Operation, `{"scale": ".6"}`, `{"scale": 0.6}`},
		{FormFill.Operation, `{"fields": "{\"#a\": 1, /* More? */}"}`, `{"fields": {"#a": "1"}}`},
		{Batch.Operation, `{"steps": "# Look.\n[{\"op\": \"tabs\",}, // Then.\n{\"op\": \"read\"},]"}`, `{"steps": [{"op": "tabs"}, {"op": "read"}]}`},
		{Batch.Operation, `{"steps": "{\"op\": \"tabs\"}\n{\"op\": \"read\"}"}`, `{"steps": [{"op": "tabs"}, {"op": "read"}]}`},
		{Batch.Operation, `{"steps": {"op": "tabs"}}`, `{"steps": [{"op": "tabs"}]}`},
	} {
		loose, err := c.op.Decode(json.RawMessage(c.loose))
		if err != nil {
			t.Fatalf("%s: %v", c.loose, err)
		}
		strict, err := c.op.Decode(json.RawMessage(c.strict))
		if err != nil || !reflect.DeepEqual(loose.Params, strict.Params) || loose.Common != strict.Common {
			t.Errorf("%s gave %+v, and %s gave %+v, %v", c.loose, loose.Params, c.strict, strict, err)
		}
	}
}

func TestBadParametersAreNamedAndNeverEchoed(t *testing.T) {
	for params, want := range map[string]string{
		`["s3cret"]`:                                         "one JSON object",
		`{"target": "a"}`:                                    "text is required",
		`{"target": "a", "txet": "s3cret"}`:                  `Did you mean "text"?`,
		`{"target": "a", "text": {"s3cret": 1}}`:             "text must be a string",
		`{"target": "a", "text": "x", "submit": "s3cret"}`:   "submit must be true or false",
		`{"target": "a", "text": "s3cret", "timeout": 5}`:    "a bare number is milliseconds",
		`{"target": "a", "text": "s3cret", "timeout": "2h"}`: "timeout must be from",
	} {
		_, err := Fill.Decode(json.RawMessage(params))
		if !fault.Is(err, fault.InvalidParams) {
			t.Fatalf("%s: %v", params, err)
		}
		if said := fault.From(err).Message + " " + fault.From(err).Hint; !strings.Contains(said, want) || strings.Contains(said, "s3cret") {
			t.Errorf("%s: %s", params, said)
		}
	}
}

func TestABatchMayTakeTheSumOfItsSteps(t *testing.T) {
	decoded, err := Batch.Decode(json.RawMessage(`{"steps": [{"op": "eval", "js": "1"}, {"op": "eval", "js": "2", "timeout": "1m"}]}`))
	if err != nil || decoded.Deadline() != DefaultTimeout+time.Minute {
		t.Fatal(decoded, err)
	}
}

func FuzzDecode(f *testing.F) {
	for _, op := range Operations() {
		f.Add(op.Name, op.Example)
	}
	f.Fuzz(func(t *testing.T, name, params string) {
		op, err := Lookup(name)
		if err != nil {
			return
		}
		decoded, err := op.Decode(json.RawMessage(params))
		if err != nil {
			if !fault.Is(err, fault.InvalidParams) {
				t.Fatalf("%s %s: %v", name, params, err)
			}
			return
		}
		decoded.AllValues(KindURL)
		if limit := decoded.Deadline(); limit < minTimeout || limit > MaxTimeout {
			t.Fatalf("%s %s may take %v", name, params, limit)
		}
	})
}

// A list is given by repeating its flag, so its name is singular.
func TestListParametersAreSingular(t *testing.T) {
	for _, op := range Operations() {
		for _, param := range op.Params() {
			if param.IsList() && param.Type != TypeObjects && strings.HasSuffix(param.Name, "s") {
				t.Errorf("%s has the list %q", op.Name, param.Name)
			}
		}
	}
}
