package recording

import (
	"bytes"
	"strings"
	"testing"

	"tabwire/auth/fault"
	"tabwire/broker/api"
)

const version1 = `{"format":"tabwire-recording","version":1,"secrets":["password"]}
{"op":"navigate","url":"{{base}}/u/{{name}}?q={{name}}"}
{"op":"form.fill","fields":{"label=\"{{name}}\"":"{{password}}","#a":"{{{{plain}}"},"submit":"text=Go"}
{"op":"click","target":"role=button[name=\"Pay\"]","count":2,"tab":2,"frames":{"role=button[name=\"Pay\"]":["#pay"]}}
{"op":"eval","js":"greet({{name}})"}
{"op":"assert","target":"li","count":"{{rows}}","timeout":"2s"}
`

func parsed(t *testing.T, content string) Recording {
	t.Helper()
	r, err := Parse([]byte(content))
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestAFileEditedByHandReadsAsTheCleanOne(t *testing.T) {
	for _, content := range []string{
		version1,
		"\uFEFF" + strings.ReplaceAll(version1, "\n", "\r\n\r\n  # A note.\r\n"),
		strings.ReplaceAll(version1, `,"`, ",\n  \""),
		"[\n" + strings.ReplaceAll(version1, "}\n", "},\n") + "]\n",
		strings.ReplaceAll(version1, "}\n", ", /* More? */ } // A note.\n"),
		strings.Replace(version1, `"version":1`, `"version":"1.0"`, 1),
	} {
		if written := string(parsed(t, content).Bytes()); written != version1 {
			t.Errorf("%q reads as\n%s", content, written)
		}
	}
}

func TestAMistakeNamesItsLineAndCause(t *testing.T) {
	for line, says := range map[string]string{
		`{“op”: “click”}`:                                "it is not JSON",
		`{"op": "click", "target": "a"`:                  "it ends before its closing bracket",
		`["click"]`:                                      "it is not a JSON object",
		`{"target": "a"}`:                                `the step has no "op"`,
		`{"op": "click", "traget": "a"}`:                 `click: there is no parameter "traget"`,
		`{"op": "fill", "target": "a"}`:                  "fill: text is required",
		`{"op": "click", "target": "e7"}`:                "e7 is a ref",
		`{"op": "click", "target": "a", "tab": 3}`:       "tab must be a number from 1 to 2",
		`{"op": "fill", "target": "a", "text": "{{a}"}`:  "{{ starts no variable",
		`{"op": "replay", "recording": "self.jsonl"}`:    "replay cannot be a step",
		`{"op": "press", "key": "a", "count": "many"}`:   "press: count must be a whole number",
		`{"format": "tabwire-recording", "version": 99}`: "the recording is of version 99",
	} {
		if _, err := Parse([]byte("\n# A note.\n" + line)); !fault.Is(err, fault.InvalidFile) || !strings.HasPrefix(err.Error(), "line 3: "+says) {
			t.Errorf("%s: %v", line, err)
		}
	}
}

func TestAValueStaysTextWhereverItGoes(t *testing.T) {
	given := api.Pairs{{Key: "base", Value: "http://a.test"}, {Key: "Name", Value: `a"&b #{{rows}}`}, {Key: "password", Value: "p w"}, {Key: "rows", Value: "3"}}
	plan, err := NewPlan(parsed(t, version1), api.ReplayParams{Var: given}, nil)
	if err != nil {
		t.Fatal(err)
	}
	run := plan.Runs[0]
	fields := run.Calls[1].Params.(*api.FormParams).Fields
	for got, want := range map[string]string{
		run.Calls[0].Values(api.KindURL)[0]:       "http://a.test/u/a%22&b%20%23%7B%7Brows%7D%7D?q=a%22%26b%20%23%7B%7Brows%7D%7D",
		fields[0].Key:                             `label="a\"&b #{{rows}}"`,
		fields[1].Value:                           "{{plain}}",
		run.Calls[3].Params.(*api.EvalParams).JS:  `greet("a\"&b #{{rows}}")`,
		plan.Mask(run, `saw "p w" at /?pw=p%20w`): `saw "{{password}}" at /?pw={{password}}`,
	} {
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAnExportRefusesWhatItWouldLose(t *testing.T) {
	for _, line := range []string{`{"op": "dismiss"}`, `{"op": "check", "target": "a", "off": "{{off}}"}`, `{"op": "drag", "from": "a", "to": "b", "dx": 5}`} {
		if _, err := parsed(t, line).Playwright("flow"); !fault.Is(err, fault.Unsupported) || !strings.HasPrefix(err.Error(), "line 1: ") {
			t.Errorf("%s: %v", line, err)
		}
	}
}

func TestAnExportKeepsACheckForTheWordFalse(t *testing.T) {
	source, err := parsed(t, `{"op": "assert", "target": "#flag", "text": "false"}`).Playwright("flow")
	if err != nil || !bytes.Contains(source, []byte(`hasText: "false"`)) {
		t.Errorf("%v:\n%s", err, source)
	}
}

func TestAnExportScopesOneTargetByAnother(t *testing.T) {
	source, err := parsed(t, `{"op": "click", "target": "text=\"a >> b\" >> .delete"}`).Playwright("flow")
	if err != nil || !bytes.Contains(source, []byte(`{ exact: true }).locator(".delete").click(`)) {
		t.Errorf("%v:\n%s", err, source)
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(version1), `a"b`)
	f.Add([]byte(`{"op":"dialog.accept"}{"op":"select","target":"role=list[level=2]","option":["a"]}`), "{{{")
	f.Fuzz(func(t *testing.T, content []byte, text string) {
		if back := fill(Escape(text), inText, nil); back != text {
			t.Fatalf("%q came back as %q", text, back)
		}
		r, err := Parse(content)
		if err != nil {
			if !fault.Is(err, fault.InvalidFile) {
				t.Fatal(err)
			}
			return
		}
		if again := parsed(t, string(r.Bytes())); !bytes.Equal(again.Bytes(), r.Bytes()) {
			t.Fatalf("%s became %s", r.Bytes(), again.Bytes())
		}
		if _, err := r.Playwright(text); err != nil && !fault.Is(err, fault.Unsupported) {
			t.Fatal(err)
		}
	})
}
