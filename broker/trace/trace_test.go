package trace

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tabwire/auth/fault"
)

// record writes a trace of messages, in which a leading > marks the client's.
func record(t *testing.T, messages ...string) string {
	path := filepath.Join(t.TempDir(), "trace.jsonl")
	trace, err := Create(path)
	if err != nil {
		t.Fatal(err)
	}
	defer trace.Close()
	for _, message := range messages {
		text, sent := strings.CutPrefix(message, ">")
		trace.Record(1, sent, []byte(text))
	}
	return path
}

func TestAComparisonNamesWhatDiffersAndKeepsItText(t *testing.T) {
	const enable, hostile = `>{"id":1,"method":"Page.enable"}`, `<script>\u001b[2J`
	a := record(t, enable, `{"id":1,"result":{}}`, `{"method":"Page.loadEventFired"}`, `>not JSON`)
	b := record(t, enable, `{"id":1,"error":{"code":1,"message":"`+hostile+`"}}`, `>{"id":2,"method":"Page.reload"}`)
	comparison, err := Compare(a, b)
	if err != nil {
		t.Fatal(err)
	}
	text := comparison.Text()
	for _, want := range []string{"1 command, 1 event, 0 errors", "2 commands, 0 events, 1 error", "B Page.enable: <script>", "B Page.reload: 1 with no reply"} {
		if !strings.Contains(text, want) || strings.Contains(text, "\x1b") {
			t.Errorf("%q should be in, as plain text:\n%s", want, text)
		}
	}
	if page, err := comparison.HTML(); err != nil || bytes.Contains(page, []byte("<script")) || !bytes.Contains(page, []byte("&lt;script")) {
		t.Errorf("the error should be escaped: %v\n%s", err, page)
	}
}

func TestWhatIsNoTraceIsRefused(t *testing.T) {
	for content, code := range map[string]fault.Code{
		"": fault.InvalidFile, `{"id":1}`: fault.InvalidFile, "{\"version\":1}\n{\"id\":": fault.InvalidFile, `{"version":2}`: fault.VersionMismatch,
	} {
		if _, err := read("file", strings.NewReader(content)); !fault.Is(err, code) {
			t.Errorf("%q should fail with %s: %v", content, code, err)
		}
	}
}

func TestATraceIsPrivateEvenInAnOldFile(t *testing.T) {
	path := record(t)
	if err := os.Chmod(path, 0o644); err != nil {
		t.Fatal(err)
	}
	trace, err := Create(path)
	if err != nil {
		t.Fatal(err)
	}
	defer trace.Close()
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("others can read it: %v, %v", info, err)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(`{"version":1}` + "\n" + `{"ms":1,"from":"client","id":1,"method":"A.b"}` + "\n" + `{"ms":2,"id":1,"error":{"message":"no"}}`)
	f.Fuzz(func(t *testing.T, content string) {
		if run, err := read("file", strings.NewReader(content)); err == nil && run.Errors > run.Commands {
			t.Fatalf("%d errors for %d commands", run.Errors, run.Commands)
		}
	})
}
