package carrier

import (
	"context"
	_ "embed"
	"strings"
)

var (
	//go:embed launcher.sh
	launcher string
	//go:embed place_launcher.sh
	placeLauncher string
)

// makeCallable puts a launcher on the container's PATH, where its user may not write, and reports whether that worked.
func (t Target) makeCallable(ctx context.Context, c Container) bool {
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	command := t.command(ctx, Background, append(t.execArguments(c.ID, "0"), "-c", unixLines(placeLauncher)))
	command.Stdin = strings.NewReader(unixLines(launcher))
	return command.Run() == nil
}

// unixLines undoes what a checkout on Windows may do to a script.
func unixLines(script string) string { return strings.ReplaceAll(script, "\r", "") }
