package cli

import (
	"context"
	"fmt"
	"io"
	"log/slog"

	"github.com/spf13/cobra"

	"tabwire/auth/home"
	"tabwire/broker/client"
	"tabwire/broker/trace"
	"tabwire/tunnel/carrier"
	"tabwire/tunnel/link"
)

// linkCommand is run by tabwire itself: by a client on demand, and by `attach` on the far side.
func linkCommand(a *app) *cobra.Command {
	var stdio, describe bool
	command := &cobra.Command{Use: "link", Short: "Run the link in the foreground.", Hidden: true, Args: cobra.NoArgs}
	command.Flags().BoolVar(&stdio, "stdio", false, "Be the far end of an attachment")
	command.Flags().BoolVar(&describe, "describe", false, "Print the protocol version and this program's SHA-256")
	daemon := a.daemonRun(command, home.Link)
	command.RunE = func(command *cobra.Command, _ []string) error {
		switch {
		case describe:
			line, err := carrier.Describe()
			if err == nil {
				_, err = fmt.Fprintln(a.stdout, line)
			}
			return err
		case stdio:
			return a.serveStdio(command.Context())
		}
		stayLight()
		return daemon.run(command.Context(), func(ctx context.Context, h home.Home, log *slog.Logger) (func() error, error) {
			running, err := link.Start(ctx, link.Config{Home: h, Log: log, OnDemand: daemon.onDemand, Trace: trace.Create})
			return func() error { running.Wait(); return nil }, err
		})
	}
	return command
}

func (a *app) serveStdio(ctx context.Context) error {
	c, err := client.New(client.Options{})
	if err != nil {
		return err
	}
	served := make(chan error, 1)
	go func() {
		served <- link.ServeStdio(ctx, c, struct {
			io.ReadCloser
			io.Writer
		}{io.NopCloser(a.stdin), a.stdout})
	}()
	select {
	case err := <-served:
		return err
	case <-ctx.Done():
		return nil
	}
}
