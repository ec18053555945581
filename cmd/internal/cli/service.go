package cli

import (
	"context"
	"fmt"
	"log/slog"
	"strings"

	"github.com/spf13/cobra"

	"tabwire/auth/fault"
	"tabwire/auth/home"
	"tabwire/broker/api"
	"tabwire/deploy"
	"tabwire/deploy/service"
)

func serviceCommand(a *app) *cobra.Command {
	var dryRun bool
	install := a.serviceStep("install", "Start the broker at login, and again if it fails.", func(ctx context.Context, h home.Home, login service.Service) error {
		if dryRun {
			_ = a.print(serviceUnit{Path: login.Status(ctx).Unit, Unit: login.Unit()}) // Strings always marshal.
			return exitStatus(0)
		}
		if err := requireSetUp(h); err != nil {
			return err
		}
		return login.Install(ctx)
	})
	install.Flags().BoolVar(&dryRun, "dry-run", false, "Print the unit, and change nothing")
	command := &cobra.Command{
		Use:     "service",
		Short:   "Keep the broker running, with systemd, launchd or Task Scheduler.",
		Example: "  tabwire service install",
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) > 0 {
				return unknownCommand(command, args[0])
			}
			return fault.New(fault.InvalidParams, "tabwire service needs one of: install | status | uninstall | run").WithHint("See `tabwire service --help`.")
		},
	}
	command.AddCommand(install, a.serviceRunCommand(),
		a.serviceStep("status", "Show whether the service is installed and running.", func(context.Context, home.Home, service.Service) error { return nil }),
		a.serviceStep("uninstall", "Remove the service. The broker still starts on demand.", func(ctx context.Context, _ home.Home, login service.Service) error {
			if !login.Status(ctx).Installed {
				return nil
			}
			return login.Uninstall(ctx)
		}))
	return command
}

// serviceStep is a command that does something to the service, and then shows how it stands.
func (a *app) serviceStep(name, summary string, do func(context.Context, home.Home, service.Service) error) *cobra.Command {
	return &cobra.Command{Use: name, Short: summary, Args: cobra.NoArgs, RunE: func(command *cobra.Command, _ []string) error {
		h, err := a.home()
		if err != nil {
			return err
		}
		login, err := loginService(h)
		if err == nil {
			err = do(command.Context(), h, login)
		}
		if err != nil {
			return err
		}
		return a.print(serviceStatus{login.Status(command.Context())})
	}}
}

func (a *app) serviceRunCommand() *cobra.Command {
	var dir string
	command := &cobra.Command{
		Use:   "run",
		Short: "Keep the broker up from the foreground. This is what the service runs.",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) (err error) {
			h := home.At(dir)
			if dir == "" {
				h, err = a.home()
			}
			if err == nil {
				err = requireSetUp(h)
			}
			if err != nil {
				return err
			}
			return service.Watch(command.Context(), h, slog.New(slog.NewTextHandler(a.stderr, nil)))
		},
	}
	command.Flags().StringVar(&dir, "home", "", "The state `folder`; default: TABWIRE_HOME, or ~/.tabwire")
	return command
}

func loginService(h home.Home) (service.Service, error) {
	program, _, err := deploy.Program()
	if err != nil {
		return service.Service{}, err
	}
	return service.For(h, program)
}

func requireSetUp(h home.Home) error {
	settings, err := h.Settings()
	if err == nil && !settings.SetUp {
		return fault.New(fault.NotConnected, "no broker is set up in %s", h.Path()).WithHint("Run `tabwire setup` first. Only the browser's machine needs the service.")
	}
	return err
}

type serviceStatus struct{ service.Status }

func (s serviceStatus) Text() string {
	switch {
	case !s.Installed:
		return "no service is installed"
	case !s.Current:
		return fmt.Sprintf("%s is another tabwire's; `tabwire service install` makes it run this one", s.Unit)
	case !s.Active:
		return fmt.Sprintf("%s is installed, but %s is not running it; `tabwire service install` starts it", s.Unit, s.Manager)
	}
	return api.Lines(fmt.Sprintf("%s starts the broker at login: %s", s.Manager, s.Unit), s.Warning)
}

type serviceUnit struct {
	Path string `json:"path"`
	Unit string `json:"unit"`
}

func (u serviceUnit) Text() string { return strings.TrimSpace(u.Unit) }
