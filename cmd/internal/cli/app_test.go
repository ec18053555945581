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

// An argument would be left in the shell's history and shown in the list of processes.
func TestTheExampleOfASecretReadsItFromStdin(t *testing.T) {
	var help strings.Builder
	if status := Main([]string{"help", "secret", "set"}, nil, &help, &help); status != 0 {
		t.Fatalf("status %d: %s", status, &help)
	}
	if want := " tabwire secret set shop-password --site shop.example < value.txt\n"; !strings.Contains(help.String(), want) || strings.Contains(help.String(), "--value") {
		t.Errorf("want %q and no --value in:\n%s", want, &help)
	}
}
