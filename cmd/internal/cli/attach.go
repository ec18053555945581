package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/client"
	"tabwire/deploy/agents"
	"tabwire/tunnel/carrier"
)

func attachCommand(a *app) *cobra.Command {
	var attachment client.Attachment
	var binary string
	var foreground, devcontainers, opener bool
	var install []string
	command := &cobra.Command{
		Use:   "attach TARGET | --devcontainers | --owner NAME -- COMMAND...",
		Short: "Let agents on another machine, or in a container, use this browser.",
		Long: "Reach out to a place, install tabwire there, and stay connected to it. The tunnel runs over the\n" +
			"command's stdin and stdout, so the far side needs no open port and no network.",
		Example: "  tabwire attach ssh://me@devbox\n" +
			"  tabwire attach .                  # this folder's devcontainer\n" +
			"  tabwire attach . --install claude # and register tabwire with an agent there\n" +
			"  tabwire attach --devcontainers    # every devcontainer, now and as it starts\n" +
			"  tabwire attach docker://web       # also podman://web\n" +
			"  tabwire attach k8s://dev/shell-0\n" +
			"  tabwire attach wsl://Ubuntu\n" +
			"  tabwire attach --owner vm -- limactl shell default",
		RunE: func(command *cobra.Command, args []string) (err error) {
			if command.Flags().Changed("install") {
				if attachment.Setup.Install, err = agentNames(install); err != nil {
					return err
				}
			}
			if command.Flags().Changed("opener") {
				attachment.Setup.Opener = &opener
			}
			if devcontainers && (len(args) > 0 || attachment.Owner != "" || foreground) {
				return fault.New(fault.InvalidParams, "--devcontainers takes no target, --owner or --foreground").
					WithHint("Each devcontainer is named after its folder. To attach one, run `tabwire attach .` there.")
			} else if !devcontainers {
				if attachment.Target, err = targetOf(args, command.ArgsLenAtDash(), attachment.Owner); err != nil {
					return err
				}
			}
			if binary != "" {
				if attachment.Target.Binary, err = filepath.Abs(binary); err != nil {
					return err
				}
			}
			if devcontainers {
				return a.attachDevcontainers(command.Context(), attachment)
			}
			if err := attachment.Target.Capture(command.Context()); err != nil {
				return err
			}
			return a.attach(command.Context(), attachment, foreground)
		},
	}
	flags := command.Flags()
	flags.StringVar(&attachment.Owner, "owner", "", "`Name` for the place; default: the target's")
	flags.StringSliceVar(&install, "install", nil, "Also run tabwire install there for this `agent`, now and after each rebuild (repeatable; --install= for none)")
	_ = command.RegisterFlagCompletionFunc("install", completeAgents) // It was just added.
	flags.BoolVar(&opener, "opener", false, "Also have programs there open URLs through tabwire open, unless they have an opener")
	flags.BoolVar(&devcontainers, "devcontainers", false, "Attach every devcontainer that runs now or starts later")
	flags.StringVar(&binary, "binary", "", "The tabwire `file` to install there")
	flags.BoolVar(&foreground, "foreground", false, "Stay in the terminal, where the command can prompt; Ctrl-C detaches")
	flags.StringSliceVar(&attachment.Terms.Scope, "scope", nil, "Give only this `scope`; default: all, or the owner's present ones")
	flags.StringArrayVar(&attachment.Terms.Site, "site", nil, "Allow only sites that match this `pattern`")
	return command
}

// agentNames checks the names, and is never nil.
func agentNames(given []string) ([]string, error) {
	chosen, err := agents.Find(given)
	names := []string{}
	for _, agent := range chosen {
		names = append(names, agent.Name)
	}
	return names, err
}

func targetOf(args []string, dashAt int, owner string) (carrier.Target, error) {
	switch {
	case dashAt < 0 && len(args) == 1:
		return carrier.Parse(args[0])
	case dashAt != 0 || len(args) == 0:
		return carrier.Target{}, fault.New(fault.InvalidParams, "attach takes one target, or a command after --").WithHint("See `tabwire attach --help`.")
	case owner == "":
		return carrier.Target{}, fault.New(fault.InvalidParams, "a command needs a name for the place that it leads to").
			WithHint("Write: tabwire attach --owner NAME -- COMMAND...")
	}
	return carrier.Target{Kind: carrier.Command, Prefix: args}, nil
}

// attachDevcontainers gives each the options of like.
func (a *app) attachDevcontainers(ctx context.Context, like client.Attachment) error {
	engines, err := carrier.Engines()
	if err != nil {
		return err
	}
	for i := range engines {
		engines[i].Binary = like.Target.Binary
	}
	c, err := a.client()
	if err != nil {
		return err
	}
	info, err := c.AttachDevcontainers(ctx, engines, like.Setup, like.Terms)
	if err != nil {
		return err
	}
	return a.print(info)
}

func (a *app) attach(ctx context.Context, attachment client.Attachment, foreground bool) error {
	c, err := a.client()
	if err != nil {
		return err
	}
	if !foreground {
		result, err := c.Attach(ctx, attachment)
		if err == nil {
			return a.finishAttach(result, attachment.Setup)
		}
		if !fault.Is(err, fault.LoginFailed) || !isTerminal(a.stdin) {
			return err
		}
		fmt.Fprintln(a.stderr, "The login needs a prompt, so this attachment stays in the foreground. With a key in an agent it would not.")
	}
	return c.AttachForeground(ctx, attachment, func(result api.AttachResult) {
		_ = a.finishAttach(result, attachment.Setup) // It has been told, and the tunnel is of use without it.
		fmt.Fprintln(a.stderr, "Keep this running. Ctrl-C detaches.")
	}, func(reason *fault.Error) {
		fmt.Fprintf(a.stderr, "The tunnel dropped: %s. Attaching again.\n", api.Printable(reason.Message))
	})
}

type attached struct {
	api.AttachResult
	Agents *installed `json:"agents"`
}

func (r attached) Text() string { return r.AttachResult.Text() + "\n" + r.Agents.Text() }

// finishAttach prints the result, with what was set up on the far side.
func (a *app) finishAttach(result api.AttachResult, asked api.SetupChange) error {
	setup, far := result.Setup, installed{}
	result.Setup = nil
	var failure *fault.Error
	switch {
	case setup == nil && len(asked.Apply(api.Setup{}).Args()) == 0:
		return a.print(result)
	case setup == nil:
		failure = fault.New(fault.VersionMismatch, "the broker is older than this tabwire").WithHint("Run `tabwire stop`, and attach again.")
	case setup.Error != nil:
		failure = setup.Error
	case json.Unmarshal(setup.Result, &far) != nil:
		failure = fault.New(fault.ProtocolError, "its answer is not tabwire's")
	default:
		return a.print(attached{result, &far})
	}
	return exitStatus(a.report(api.Failed(failure.Within("attached as %s, but cannot install for an agent there", result.Owner))))
}
