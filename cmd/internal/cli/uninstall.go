package cli

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"tabwire/auth"
	"tabwire/auth/fault"
	"tabwire/auth/home"
	"tabwire/broker/api"
	"tabwire/broker/client"
	"tabwire/deploy"
	"tabwire/deploy/agents"
	"tabwire/deploy/opener"
	"tabwire/extension"
)

func uninstallCommand(a *app) *cobra.Command {
	var flags agentFlags
	var yes bool
	command := &cobra.Command{
		Use:   "uninstall [AGENT]...",
		Short: "Remove all that tabwire wrote on this machine, or only what it gave some agents.",
		Long: "With no AGENT, end the daemons and remove the login service, every agent's entry and skill, the opener, the extension's folder, " +
			"and the state folder with its keys, tokens and saved files. It asks first.",
		Example: "  tabwire uninstall --dry-run\n  tabwire uninstall cursor --project",
		RunE: func(command *cobra.Command, names []string) error {
			request, err := flags.request(names)
			switch {
			case err != nil:
				return err
			case len(names) == 0 && (flags.project || flags.only != ""):
				return fault.New(fault.InvalidParams, "--project and --only apply to an agent").WithHint("Name one: tabwire uninstall AGENT")
			case len(names) == 0 && !flags.opener:
				return a.uninstallAll(command.Context(), request, yes)
			}
			result := uninstalled{installed: installed{DryRun: flags.dryRun}}
			if result.Items, err = request.Remove(command.Context()); err != nil {
				return err
			}
			if flags.opener {
				if result.Opener, err = removeOpener(request); err != nil {
					return err
				}
			}
			return a.print(result)
		},
	}
	flags.addTo(command)
	command.Flags().BoolVar(&yes, "yes", false, "Do not ask")
	return command
}

func (a *app) uninstallAll(ctx context.Context, request agents.Request, yes bool) error {
	if !yes && !request.DryRun {
		if !a.canAsk() {
			return fault.New(fault.InvalidParams, "this removes all of tabwire's keys, tokens and settings, and there is no terminal to ask on").
				WithHint("See the list with --dry-run, then add --yes.")
		}
		rehearsal := request
		rehearsal.DryRun = true
		plan, err := removeEverything(ctx, rehearsal)
		if err != nil {
			return err
		}
		if fmt.Fprintln(a.stderr, api.Printable(plan.Text())); !a.ask(ctx, "Remove all this?") {
			return fault.New(fault.Cancelled, "nothing was removed").WithHint("To remove one agent's entry, run `tabwire uninstall AGENT`.")
		}
	}
	result, err := removeEverything(ctx, request)
	if err != nil {
		return err
	}
	return a.print(result)
}

func removeOpener(request agents.Request) (removed []opener.Item, err error) {
	wanted := openerOf(request)
	for _, wanted.Dir = range deploy.ProgramDirs(request.Home) {
		items, err := wanted.Remove()
		if err != nil {
			return removed, err
		}
		// A dry run finds the shells' lines each time.
		removed = append(removed, slices.DeleteFunc(items, func(item opener.Item) bool { return slices.Contains(removed, item) })...)
	}
	return removed, nil
}

// leaveShared takes only this place's link out of a home that others still use.
func leaveShared(ctx context.Context, request agents.Request) (result uninstalled, err error) {
	result.DryRun = request.DryRun
	result.Notes = []string{"Other containers or hosts share this home and are using it, so the program and the agents' entries stay."}
	folder, err := auth.HomeOf(request.Home, home.Link)
	if result.Paths = []string{folder.Path("brokers.json")}; err != nil || request.DryRun {
		return result, err
	}
	if err := stopDaemons(ctx, request.Home, home.Link); err != nil {
		return result, err
	}
	return result, auth.ForgetPlace(ctx, request.Home)
}

// removeEverything takes the home last, because it holds the list of the rest.
func removeEverything(ctx context.Context, request agents.Request) (uninstalled, error) {
	if auth.IsGuest(request.Home) {
		return leaveShared(ctx, request)
	}
	h, result := request.Home, uninstalled{installed: installed{DryRun: request.DryRun}}
	remove := func(path string, how func() error) error {
		if result.Paths = append(result.Paths, path); request.DryRun {
			return nil
		}
		return how()
	}
	var err error
	hadHome := h.Has()
	if hadHome {
		if result.Items, err = request.RemoveAll(ctx); err != nil {
			return result, err
		}
		if result.Opener, err = removeOpener(request); err != nil {
			return result, err
		}
	}
	login, err := loginService(h)
	if status := login.Status(ctx); err == nil && status.Installed {
		err = remove(status.Unit, func() error { return login.Uninstall(ctx) })
	}
	if err != nil || !hadHome {
		return result, err
	}
	if !request.DryRun {
		if err := stopDaemons(ctx, h, home.Link, home.Broker); err != nil {
			return result, err
		}
	}
	settings, _ := h.Settings() // A damaged file is one more reason to uninstall.
	if dir := settings.Extension; dir != "" && extension.IsWrittenTo(dir) {
		if err := remove(dir, func() error { return extension.Remove(dir) }); err != nil {
			return result, err
		}
	}
	for _, link := range deploy.Links(h) {
		if err := remove(link, func() error { return os.Remove(link) }); err != nil {
			result.Notes = append(result.Notes, "Left: "+link)
		}
	}
	if settings.SetUp {
		result.Notes = append(result.Notes, "Remove the extension on the browser's own extensions page. On each attached machine, run `tabwire uninstall` too.")
	}
	err = remove(h.Path(), func() error {
		left, err := deploy.RemoveHome(h)
		for _, path := range left {
			result.Notes = append(result.Notes, "Left, as not tabwire's: "+path)
		}
		return err
	})
	return result, err
}

func stopDaemons(ctx context.Context, h home.Home, daemons ...home.Daemon) error {
	c, err := client.New(client.Options{Home: h})
	for _, daemon := range daemons {
		if err == nil {
			_, err = c.Stop(ctx, daemon)
		}
	}
	return err
}

type uninstalled struct {
	installed
	// Paths are the files and folders that are tabwire's alone.
	Paths []string `json:"paths,omitempty"`
}

func (r uninstalled) Text() string {
	if len(r.Items)+len(r.Opener)+len(r.Paths) == 0 {
		return "nothing to remove"
	}
	lines := []string{installed{Items: r.Items, Opener: r.Opener, DryRun: r.DryRun}.Text()}
	for _, path := range r.Paths {
		lines = append(lines, map[bool]string{true: "would remove ", false: "removed "}[r.DryRun]+path)
	}
	return strings.TrimSpace(strings.Join(append(lines, r.Notes...), "\n"))
}
