package cli

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"tabwire/auth/fault"
	"tabwire/tunnel/link/endpoint"
)

// launcherVariables make the tools that launch a browser of their own get an isolated one.
func (a *app) launcherVariables(url string) ([]string, error) {
	variables := []string{"SELENIUM_REMOTE_URL=http" + strings.TrimPrefix(url, "ws")}
	if runtime.GOOS == "windows" {
		return variables, nil
	}
	h, err := a.home()
	if err != nil {
		return nil, err
	}
	// A link works even where the home forbids running a script. Another run may be using the one that is there.
	link, fresh := h.Path(standInName), h.Path(standInName+rand.Text())
	program, err := os.Executable()
	if err == nil {
		err = os.Symlink(program, fresh)
	}
	if err == nil {
		err = os.Rename(fresh, link)
	}
	if err != nil {
		return nil, fault.File("write", link, err)
	}
	return append(variables, "CHROME_PATH="+link, "PUPPETEER_EXECUTABLE_PATH="+link), nil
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
