package cli

import (
	"github.com/spf13/cobra"

	"tabwire/auth/fault"
	"tabwire/broker/api"
)

// extendDetach adds --devcontainers to the operation's command. It names no owner, so it is no parameter of the operation.
func (a *app) extendDetach(command *cobra.Command) {
	devcontainers := command.Flags().Bool("devcontainers", false, "Name no owner: stop attaching devcontainers as they start, and disconnect those that were")
	detachOne := command.RunE
	command.RunE = func(command *cobra.Command, args []string) error {
		if !*devcontainers {
			return detachOne(command, args)
		}
		if len(args) > 0 || command.Flags().Changed("owner") {
			return fault.New(fault.InvalidParams, "--devcontainers takes no owner").WithHint("To leave one out, run `tabwire detach OWNER`.")
		}
		c, err := a.client()
		if err == nil {
			err = c.DetachDevcontainers(command.Context())
		}
		if err != nil {
			return err
		}
		return a.print(api.Done{Message: api.DevcontainersInfo{}.Text()})
	}
}
