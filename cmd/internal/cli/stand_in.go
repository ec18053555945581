package cli

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"tabwire/auth/fault"
	"tabwire/tunnel/link/endpoint"
)

// launcherVariables make the tools that launch a browser of their own get an isolated one.
func launcherVariables(url string) (variables []string, remove func(), err error) {
	variables = []string{"SELENIUM_REMOTE_URL=http" + strings.TrimPrefix(url, "ws")}
	if runtime.GOOS == "windows" {
		return variables, func() {}, nil
	}
	program, err := os.Executable()
	if err != nil {
		return nil, nil, err
	}
	// A link works even where the temporary folder forbids running a script.
	folder, err := os.MkdirTemp("", "tabwire-")
	if err == nil {
		err = os.Symlink(program, filepath.Join(folder, standInName))
	}
	if err != nil {
		return nil, nil, fault.File("write", os.TempDir(), err)
	}
	for _, name := range []string{"CHROME_PATH", "PUPPETEER_EXECUTABLE_PATH"} {
		variables = append(variables, name+"="+filepath.Join(folder, standInName))
	}
	return variables, func() { _ = os.RemoveAll(folder) }, nil
}

// standInName is the name under which the program plays Chrome's executable.
const standInName = "tabwire-chrome"

// Args is the program's arguments. Under standInName they are Chrome's, and go to the command that takes those.
func Args(all []string) []string {
	if filepath.Base(all[0]) == standInName {
		return append([]string{"cdp", "stand-in"}, all[1:]...)
	}
	return all[1:]
}

func standInCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use: "stand-in", Short: "Play Chrome's executable, for the URL in TABWIRE_CDP_URL.", Hidden: true, DisableFlagParsing: true,
		RunE: func(command *cobra.Command, switches []string) error {
			return endpoint.StandIn(command.Context(), os.Getenv(urlVariables[0]), switches, a.stderr)
		},
	}
}
