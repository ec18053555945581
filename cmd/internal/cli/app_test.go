package cli

import (
	"encoding/json"
	"strings"
	"testing"

	"tabwire/auth/fault"
	"tabwire/broker/api"
)

func TestJSONCannotSteerATerminalAndMeansTheSame(t *testing.T) {
	const text = "a\u009b2J\u202eb\x7f\x1b\\\u2066"
	var printed strings.Builder
	value, _ := json.Marshal(text)
	(&app{json: true, stdout: &printed}).report(api.Outcome{Result: value, Notes: []string{text}, Error: fault.New(fault.NotFound, "%s", text)})
	var got struct {
		Result string
		Notes  []string
		Error  fault.Error
	}
	if err := json.Unmarshal([]byte(printed.String()), &got); err != nil || got.Result != text || got.Notes[0] != text || got.Error.Message != text {
		t.Errorf("%+v, %v", got, err)
	}
	if strings.ContainsAny(printed.String(), "\u009b\u202e\x7f\x1b\u2066") {
		t.Errorf("%q", printed.String())
	}
}

func TestStdinHeedsAByteOrderMark(t *testing.T) {
	for _, content := range []string{"é\n", "\uFEFFé\r\n", "\xff\xfe\xe9\x00\r\x00\n\x00"} {
		if text, err := readInput(strings.NewReader(content)); text != "é" || err != nil {
			t.Errorf("%q gave %q, %v", content, text, err)
		}
	}
}
