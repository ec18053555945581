package cli

import (
	"strings"
	"testing"
)

func TestSetupSaysHowToReachAHiddenFolder(t *testing.T) {
	for _, row := range []struct{ goos, folder, want string }{
		{"darwin", "/Users/ann/.tabwire/extension", "Cmd+Shift+G"},
		{"linux", "/home/ann/.tabwire/extension", "Ctrl+L"},
		{"linux", `C:\Users\ann\AppData\Local\tabwire`, "address bar"},
		{"windows", `C:\Users\ann\.tabwire\extension`, ""},
		{"linux", "My files/tabwire", ""},
	} {
		if got := pickerHint(row.goos, row.folder); !strings.Contains(got, row.want) || (row.want == "") != (got == "") {
			t.Errorf("%s on %s: got %q, want %q", row.folder, row.goos, got, row.want)
		}
	}
	if steps := (setUpResult{Extension: "/home/ann/.tabwire/extension"}).steps(); !strings.Contains(steps, "extension\nThe picker hides") {
		t.Error(steps)
	}
}
