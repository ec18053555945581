package handwritten

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"tabwire/auth/fault"
)

var forms = []string{
	`[{"a":"// #"},` + "\n" + `{"b":[1]}]`,
	`{"a":"// #"}` + "\n" + `{"b":[1]}`,
	`/* Two steps. */ [ {"a": "// #",}, # The first.` + "\r\n" + `{"b": [1,] /* } */ }, ] // Done.`,
	`[{"a":"// #"} // No comma.` + "\r" + `{"b":` + "\n# A note.\n// Another.\n" + `[1]}]`,
}

func TestEveryFormGivesTheSameObjects(t *testing.T) {
	for _, text := range forms {
		objects, err := Objects(text)
		got := ""
		for _, object := range objects {
			got += fmt.Sprintf("%d %s;", object.Line, object.JSON)
		}
		if err != nil || got != `1 {"a":"// #"};2 {"b":[1]};` {
			t.Errorf("%q: %s %v", text, got, err)
		}
	}
}

func TestAMistakeIsNamedAndNoValueIsQuoted(t *testing.T) {
	for text, says := range map[string]string{
		`{"text": hunter2}`:          "line 2: it is not JSON: a name or a text lacks",
		`{"text": "C:\hunter2"}`:     "line 2: it is not JSON: a name or a text lacks",
		`{"a": 1 "b": "hunter2"}`:    `line 2: it is not JSON: invalid character '"' after object value`,
		`{"text": "hunter2`:          "line 2: it ends before",
		`[{"a": 1}`:                  "line 2: the list ends before",
		"[{}]\n{}":                   "line 3: the list has ended",
		"/* {}":                      "line 2: it is not a JSON object",
		strings.Repeat(`{"a":`, 1e6): "opening brackets",
	} {
		if _, err := Objects("\n" + text); !fault.Is(err, fault.InvalidFile) || !strings.Contains(err.Error(), says) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%.40q: %v", text, err)
		}
	}
}

func FuzzObjects(f *testing.F) {
	for _, text := range forms {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		objects, err := Objects(text)
		if err != nil && !fault.Is(err, fault.InvalidFile) {
			t.Fatal(err)
		}
		for _, object := range objects {
			if !json.Valid(object.JSON) || object.JSON[0] != '{' {
				t.Fatalf("%q gave %q", text, object.JSON)
			}
		}
	})
}
