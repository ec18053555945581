package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"tabwire/auth"
	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/client"
	"tabwire/tunnel/link"
)

func joinCommand(a *app) *cobra.Command {
	var name, address string
	command := &cobra.Command{
		Use:     "join INVITE",
		Short:   "Trade an invite for a token, and connect.",
		Long:    "Trade an invite for a token, and connect. With - the invite is read from stdin. The broker becomes this machine's default.",
		Example: "  tabwire invite sandbox | docker exec -i sandbox tabwire join - --address host.docker.internal:7722",
		Args:    cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			invite, err := a.readInvite(args[0], address)
			if err != nil {
				return err
			}
			h, err := a.home()
			if err != nil {
				return err
			}
			remote, err := link.Join(command.Context(), h, invite, name)
			if err != nil {
				return err
			}
			c, err := client.New(client.Options{Home: h, Broker: remote.Name})
			if err != nil {
				return err
			}
			if _, err := c.Reach(command.Context()); err != nil {
				return fault.From(err).Within("joined %q, but cannot connect", remote.Name)
			}
			return a.print(joinedAs{Broker: remote.Name, Address: remote.Address, Owner: remote.Owner})
		},
	}
	command.Flags().StringVar(&name, "name", "", "What to call the broker here; default: its machine's `name`")
	command.Flags().StringVar(&address, "address", "", "Reach the broker at this `HOST:PORT`, not at the invite's")
	return command
}

func (a *app) readInvite(text, address string) (invite auth.Invite, err error) {
	if text == "-" {
		if text, err = readInput(a.stdin); err != nil {
			return invite, err
		}
	}
	if invite, err = auth.ParseInvite(text); err != nil || address == "" {
		return invite, err
	}
	invite.Address = address
	return invite, auth.CheckAddress(address)
}

type joinedAs struct {
	Broker  string `json:"broker"`
	Address string `json:"address"`
	Owner   string `json:"owner"`
}

func (j joinedAs) Text() string {
	return fmt.Sprintf("joined %s at %s as %s", j.Broker, j.Address, api.OneLine(j.Owner))
}
