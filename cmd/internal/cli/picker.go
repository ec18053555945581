package cli

import "strings"

// pickerHint says how to reach a folder that a file picker hides, or nothing for one that it shows.
func pickerHint(goos, folder string) string {
	switch {
	case !strings.Contains(folder, "/.") && !strings.Contains(folder, `\AppData\`):
		return ""
	case strings.Contains(folder, `\`):
		return "The picker hides that folder: paste the path into its address bar."
	case goos == "darwin":
		return "The picker hides that folder: press Cmd+Shift+G in it, and paste the path."
	}
	return "The picker hides that folder: press Ctrl+L in it, and paste the path."
}
