// Package cli is the command line. Most commands come from the catalogue; the
// rest, which manage this machine, have a file each.
package cli

import (
	"context"
	"errors"
	"io"
	"maps"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"tabwire/auth/fault"
	"tabwire/broker/api"
)

// ownCommands are written by hand. One that has an operation's name takes that operation's place.
var ownCommands = map[string]func(*app) *cobra.Command{
	"call":      callCommand,
	"mcp":       mcpCommand,
	"cdp":       cdpCommand,
	"demo":      demoCommand,
	"setup":     setupCommand,
	"install":   installCommand,
	"uninstall": uninstallCommand,
	"service":   serviceCommand,
	"version":   versionCommand,
	"broker":    brokerCommand,
	"link":      linkCommand,
	"attach":    attachCommand,
	"join":      joinCommand,
	"rotate":    rotateCommand,
	"brokers":   brokersCommand,
	"doctor":    doctorCommand,
	"stop":      stopCommand,
}

// Main runs one command and returns its exit status.
func Main(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// The first Ctrl-C cancels the call in the broker; a second ends this process at once.
	context.AfterFunc(ctx, stop)

	a := &app{stdin: stdin, stdout: stdout, stderr: stderr}
	root := a.rootCommand(args)
	command, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	if !a.began {
		err = usageError(command, err, args)
		// Parsing may have stopped before it came to --json.
		a.json = a.json || wantsJSON(args)
	}
	return a.report(api.Failed(err))
}

func (a *app) rootCommand(args []string) *cobra.Command {
	root := &cobra.Command{
		Use:   "tabwire",
		Short: "Let a coding agent use the Chrome that you already have open",
		Example: "  tabwire setup                   # once, on the browser's machine\n" +
			"  tabwire install claude          # give an agent the MCP server and the skill\n" +
			"  tabwire attach ssh://devbox     # let agents there use this browser\n" +
			"  tabwire navigate localhost:3000\n" +
			"  tabwire click text=Save",
		Version:          api.Version,
		SilenceErrors:    true,
		SilenceUsage:     true,
		PersistentPreRun: func(*cobra.Command, []string) { a.began = true },
	}
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)

	flags := root.PersistentFlags()
	flags.BoolVar(&a.json, "json", false, "Print the outcome as JSON")
	flags.StringVar(&a.session, "session", os.Getenv("TABWIRE_SESSION"), "Session `name` (or TABWIRE_SESSION)")
	flags.StringVar(&a.broker, "broker", os.Getenv("TABWIRE_BROKER"), "Which joined broker, by `name` (or TABWIRE_BROKER)")
	flags.StringVar(&a.browser, "browser", os.Getenv("TABWIRE_BROWSER"), "Which connected browser, by `name` (or TABWIRE_BROWSER)")

	for _, group := range api.Groups {
		root.AddGroup(&cobra.Group{ID: string(group.Group), Title: group.Title + ":"})
	}
	root.SetHelpCommandGroupID(string(api.GroupManage))
	root.SetCompletionCommandGroupID(string(api.GroupManage))
	root.AddCommand(a.buildOwnCommands(args)...)
	a.addOperations(root, args)
	root.SetArgs(markValues(root, args))
	return root
}

// buildOwnCommands builds none but its namesake for an operation, which must start quickly.
func (a *app) buildOwnCommands(args []string) (commands []*cobra.Command) {
	isOperation := len(familyIn(args)) > 0
	for _, name := range slices.Sorted(maps.Keys(ownCommands)) {
		if isOperation && name != args[0] {
			continue
		}
		command := ownCommands[name](a)
		if command.GroupID == "" {
			command.GroupID = string(api.GroupManage)
		}
		commands = append(commands, command)
	}
	return commands
}

// usageError gives a code and a next step to what cobra says of a command line that it cannot parse.
func usageError(command *cobra.Command, err error, args []string) error {
	if known, ok := errors.AsType[*fault.Error](err); ok {
		return known
	}
	message, _, _ := strings.Cut(err.Error(), "\n")
	// The flags of a mistyped command are unknown too.
	command.FParseErrWhitelist.UnknownFlags = true
	if command.HasParent() || command.ParseFlags(args) != nil || command.Flags().NArg() == 0 {
		return fault.New(fault.InvalidParams, "%s", message).WithHint("See `%s --help`.", command.CommandPath())
	}
	return unknownCommand(command, command.Flags().Arg(0))
}

func unknownCommand(parent *cobra.Command, word string) error {
	unknown := fault.New(fault.UnknownOperation, "%s has no command %q", parent.CommandPath(), word)
	parent.SuggestionsMinimumDistance = 2
	if near := parent.SuggestionsFor(word); len(near) > 0 {
		return unknown.WithHint("Did you mean `%s %s`?", parent.CommandPath(), near[0])
	}
	return unknown.WithHint("See `%s --help`.", parent.CommandPath())
}

func wantsJSON(args []string) bool {
	for _, arg := range args {
		if arg == "--json" || arg == "--" {
			return arg == "--json"
		}
	}
	return false
}
