package page

import (
	"strings"
	"testing"
)

func FuzzCensorDropsAFrameWhateverTheOthersHold(f *testing.F) {
	f.Add(`<input value=3D"pw">`, "pw")
	f.Add("=\r\n=ZZ", "")
	f.Fuzz(func(t *testing.T, markup, value string) {
		const hidden, boundary = "withheld", "----Boundary"
		if strings.Contains(markup, hidden) || strings.Contains(markup, boundary) {
			markup = "<p>"
		}
		part := func(id, body string) string {
			return "--" + boundary + "\r\nContent-ID: <frame-" + id + "@mhtml.blink>\r\n\r\n" + body + "\r\n"
		}
		archive := "Content-Type: multipart/related; boundary=\"" + boundary + "\"\r\n\r\n" + part("A", markup) + part("B", hidden) + "--" + boundary + "--\r\n"
		content, err := censor(archive, map[string][]secret{"A": {{"value", value}}}, func(string) bool { return true })
		if err == nil && (strings.Contains(string(content), hidden) || !strings.Contains(string(content), "frame-A")) {
			t.Fatalf("%s", content)
		}
	})
}
