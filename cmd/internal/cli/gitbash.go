package cli

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"tabwire/broker/api"
)

// cygpathTimeout allows for a virus scanner's look at a program's first start.
const cygpathTimeout = 5 * time.Second

// undoGitBash gives back a value as it was typed. Git Bash and MSYS2 take /api/pay, also after an equals sign, for a
// file and pass on C:/Program Files/Git/api/pay. What they make of /c/x or /tmp cannot be told from a typed path, so it gets a note.
func undoGitBash(param api.Param, value string) (typed, note string) {
	const cure = "MSYS2_ARG_CONV_EXCL='*' in front of the command turns that off"
	isPath := param.Kind == api.KindInFile || param.Kind == api.KindOutFile || param.Kind == api.KindOutDir
	if isPath || os.Getenv("MSYSTEM") == "" || os.Getenv("MSYS_NO_PATHCONV") != "" || os.Getenv("MSYS2_ARG_CONV_EXCL") == "*" {
		return value, ""
	}
	drive := strings.Index(value, ":/") - 1
	if drive < 0 || value[drive] < 'A' || value[drive] > 'Z' || (drive > 0 && value[drive-1] != '=') {
		return value, ""
	}
	ctx, cancel := context.WithTimeout(context.Background(), cygpathTimeout)
	defer cancel()
	if root, err := exec.CommandContext(ctx, "cygpath", "-m", "/").Output(); err == nil {
		if rest, ok := strings.CutPrefix(value[drive:], strings.TrimRight(string(root), "/\r\n")+"/"); ok {
			return value[:drive] + "/" + rest, ""
		}
	}
	return value, fmt.Sprintf("%s holds a Windows path, which this shell may have made of one that starts with a slash; %s", param.Name, cure)
}
