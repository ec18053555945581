package harness

import (
	"os/exec"
	"reflect"
	"strings"
)

// Equal fails the test unless got and want are deeply equal.
func Equal[T any](t Scope, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("got  %#v\nwant %#v", got, want)
	}
}

// Contains fails the test unless text holds every part.
func Contains(t Scope, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("%q is missing from:\n%s", part, text)
		}
	}
}

// Lacks fails the test if text holds any part.
func Lacks(t Scope, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Fatalf("%q should not be in:\n%s", part, text)
		}
	}
}

// RefOf returns the first ref that follows label on a line of an outline, such as `button "Save"`.
func RefOf(t Scope, outline, label string) string {
	t.Helper()
	for line := range strings.Lines(outline) {
		_, after, _ := strings.Cut(line, label)
		if _, ref, found := strings.Cut(after, "[e"); found {
			number, _, _ := strings.Cut(ref, "]")
			return "e" + number
		}
	}
	t.Fatalf("no ref for %s in:\n%s", label, outline)
	return ""
}

// TextOfPDF is what poppler reads in a PDF.
func TextOfPDF(t Scope, content []byte) string {
	t.Helper()
	output := Finish(t, exec.CommandContext(Context(t), "pdftotext", "-", "-"), string(content))
	Equal(t, output.Status, 0)
	return output.Stdout
}
