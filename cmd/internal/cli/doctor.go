package cli

import (
	"encoding/json"
	"fmt"

	"github.com/spf13/cobra"

	"tabwire/broker/api"
	"tabwire/broker/client"
)

func doctorCommand(a *app) *cobra.Command {
	var report bool
	command := &cobra.Command{
		Use:     "doctor",
		Short:   "Walk each hop to the browser, and say how to mend the first broken one.",
		Example: "  tabwire doctor\n  tabwire doctor --report > report.txt",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			c, err := a.client()
			if err != nil {
				return err
			}
			diagnosis := c.Diagnose(command.Context())
			if login, err := loginService(c.Home()); err == nil {
				if warning := login.Status(command.Context()).Warning; warning != "" {
					diagnosis.Warnings = append(diagnosis.Warnings, warning)
				}
			}
			if report {
				return a.print(newBugReport(command.Context(), c.Home(), diagnosis))
			}
			outcome := api.Outcome{OK: diagnosis.Broken() == nil, Error: diagnosis.Broken()}
			if a.json {
				if outcome.Result, err = json.Marshal(diagnosis); err != nil {
					return err
				}
				return exitStatus(a.report(outcome))
			}
			a.showHops(diagnosis)
			if outcome.OK {
				return nil
			}
			return exitStatus(outcome.Error.Code.Meaning().Exit)
		},
	}
	command.Flags().BoolVar(&report, "report", false, "Print a bug report, with no secret, name, address or page data")
	return command
}

func (a *app) showHops(diagnosis client.Diagnosis) {
	for _, hop := range diagnosis.Hops {
		mark := fmt.Sprintf("%-6s", map[client.HopState]string{client.HopOK: "ok", client.HopBroken: "BROKEN", client.HopSkipped: "-"}[hop.State])
		if hop.State == client.HopBroken {
			mark = paint(a.stdout, red, mark)
		}
		fmt.Fprintf(a.stdout, "%s %-10s %s\n", mark, hop.Name, api.Printable(hop.Detail))
		if hop.Error != nil {
			fmt.Fprintf(a.stdout, "%17s fix: %s\n", "", api.Printable(hop.Error.Hint))
		}
	}
	for _, warning := range diagnosis.Warnings {
		fmt.Fprintln(a.stdout, "note:", api.Printable(warning))
	}
}
