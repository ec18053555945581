package cli

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"tabwire/auth/fault"
	"tabwire/auth/home"
	"tabwire/broker/api"
	"tabwire/broker/trace"
)

// exitTimeout is how long an interrupted command may take to end by itself.
const exitTimeout = 5 * time.Second

// urlVariables get the URL. The second is the one that Playwright's MCP server reads.
var urlVariables = []string{"TABWIRE_CDP_URL", "PLAYWRIGHT_MCP_CDP_ENDPOINT"}

func cdpCommand(a *app) *cobra.Command {
	var request api.CDPURLRequest
	command := &cobra.Command{
		Use:   "cdp [-- COMMAND...]",
		Short: "Print a WebSocket URL for Playwright, Puppeteer and other CDP clients.",
		Long: "Print a WebSocket URL for Playwright, Puppeteer and other CDP clients. It holds a secret, and works until\n" +
			"`tabwire cdp stop` or `tabwire stop`.\n\n" +
			"With a command, run that with the URL in TABWIRE_CDP_URL. The URL then ends with the command.",
		Example: "  tabwire cdp\n  tabwire cdp -- node script.mjs\n  tabwire cdp --isolated -- npx playwright test\n  tabwire cdp --trace run.jsonl -- node script.mjs",
		GroupID: string(api.GroupScript),
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) > 0 && command.ArgsLenAtDash() != 0 {
				return unknownCommand(command, args[0])
			}
			if request.Headed && !request.Isolated {
				return fault.New(fault.InvalidParams, "--headed goes with --isolated").WithHint("The person's own browser has its windows already.")
			}
			request.Hold = len(args) > 0
			return a.withCDPURL(command.Context(), request, args)
		},
	}
	command.Flags().StringVar(&request.Trace, "trace", "", "Record the traffic in this `file`, as JSON lines with secrets masked")
	command.Flags().BoolVar(&request.Isolated, "isolated", false, "Use throwaway browsers instead of the person's; Playwright, Puppeteer and Lighthouse then launch those")
	command.Flags().BoolVar(&request.Headed, "headed", false, "With --isolated, show each in a window")
	command.AddCommand(diffCommand(a), standInCommand(a), &cobra.Command{
		Use: "stop", Short: "End every CDP URL of this machine, and disconnect its clients.", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return a.withCDPURL(command.Context(), api.CDPURLRequest{Stop: true}, nil)
		},
	})
	return command
}

func (a *app) withCDPURL(ctx context.Context, request api.CDPURLRequest, program []string) error {
	c, err := a.client()
	if err != nil {
		return err
	}
	if !request.Stop {
		// A URL that leads nowhere is better refused here than inside a script.
		if _, err := c.Reach(ctx); err != nil {
			return err
		}
	}
	url, release, err := c.CDPURL(ctx, request)
	if err != nil {
		return err
	}
	defer release()
	if len(program) == 0 {
		return a.print(url)
	}
	child := exec.CommandContext(ctx, program[0], program[1:]...)
	child.Stdin, child.Stdout, child.Stderr, child.Env = a.stdin, a.stdout, a.stderr, os.Environ()
	child.Cancel, child.WaitDelay = func() error { return child.Process.Signal(syscall.SIGTERM) }, exitTimeout
	for _, name := range urlVariables {
		child.Env = append(child.Env, name+"="+url.URL)
	}
	if request.Isolated {
		launchers, err := a.launcherVariables(url.URL)
		if err != nil {
			return err
		}
		child.Env = append(child.Env, launchers...)
	}
	err = child.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exitStatus(max(exit.ExitCode(), fault.ExitFailed))
	}
	if err != nil && child.Process == nil {
		return fault.New(fault.InvalidParams, "cannot run %s: %w", program[0], err).WithHint("Check the command after --.")
	}
	return err
}

func diffCommand(a *app) *cobra.Command {
	var page string
	command := &cobra.Command{
		Use: "diff TRACE TRACE", Short: "Compare two CDP traces by methods, errors and time.", Args: cobra.ExactArgs(2),
		Example: "  tabwire cdp diff good.jsonl bad.jsonl --file report.html",
		RunE: func(_ *cobra.Command, args []string) error {
			comparison, err := trace.Compare(args[0], args[1])
			if err != nil {
				return err
			}
			if page == "" {
				return a.print(comparison)
			}
			content, err := comparison.HTML()
			if err == nil {
				err = home.WriteAtomic(page, content, 0o600)
			}
			if err != nil {
				return err
			}
			return a.print(api.Done{Message: "wrote " + page})
		},
	}
	command.Flags().StringVar(&page, "file", "", "Write a side-by-side page to this `file`")
	return command
}
