package cli

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"tabwire/auth"
	"tabwire/auth/fault"
	"tabwire/auth/home"
	"tabwire/broker"
	"tabwire/broker/api"
	"tabwire/broker/client"
	"tabwire/deploy"
	"tabwire/extension"
)

const (
	// personTimeout is how long setup waits in a terminal for the extension to be loaded.
	personTimeout = 10 * time.Minute
	browserPoll   = 250 * time.Millisecond
)

type setupOptions struct {
	home.Settings
	// browser is the one that the person named, if any.
	browser deploy.Browser
	wait    time.Duration
	service bool
}

func setupCommand(a *app) *cobra.Command {
	var options setupOptions
	command := &cobra.Command{
		Use:   "setup [BROWSER]",
		Short: "Set up the browser's machine: write out the extension, and start the broker.",
		Long: "Write out the extension, pair it, start the broker, and say how to load it. In a terminal it then waits for the browser, " +
			"and offers to start the broker at login. Running it again is safe.\n\n" +
			"BROWSER is one of: " + strings.Join(deploy.BrowserNames(), ", ") + ". The default is those that you have used. " +
			"In WSL and Crostini, and for a snap or Flatpak, the extension goes where that browser can keep it.",
		Example:   "  tabwire setup\n  tabwire setup edge --service",
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: deploy.BrowserNames(),
	}
	command.RunE = func(command *cobra.Command, args []string) (err error) {
		if len(args) == 1 {
			if options.browser, err = deploy.FindBrowser(args[0]); err != nil {
				return err
			}
		}
		if !command.Flags().Changed("wait") && a.canAsk() {
			options.wait = personTimeout
		}
		return a.setUp(command.Context(), options, !command.Flags().Changed("service") && a.canAsk())
	}
	addListenFlags(command, &options.SSH, &options.Bridge)
	flags := command.Flags()
	flags.StringVar(&options.Extension, "extension-dir", "", "`Folder` for the extension; default: one that Chrome can keep")
	flags.DurationVar(&options.wait, "wait", 0, "Wait this `long` for the browser; default: 10m in a terminal, and otherwise 0")
	flags.BoolVar(&options.service, "service", false, "Start the broker at login; with =false, do not ask")
	return command
}

func (a *app) setUp(ctx context.Context, options setupOptions, offerService bool) error {
	c, err := client.New(client.Options{Broker: auth.LocalOwner})
	if err != nil {
		return err
	}
	result, wasThere, err := prepare(ctx, c, options)
	if err != nil {
		return err
	}
	if options.service {
		if result.Service, err = keepRunning(ctx, c.Home(), func() bool { return true }); err != nil {
			return err
		}
	}
	// A folder that is new cannot be loaded yet, and asking would only wait for a browser.
	var others []string
	if wasThere {
		others = connectedBrowsers(ctx, c)
	}
	isWanted := func(name string) bool {
		return options.browser.Name == "" || strings.HasPrefix(name, options.browser.Name) || !slices.Contains(others, name)
	}
	if result.Connected = slices.ContainsFunc(others, isWanted); !result.Connected && options.wait > 0 {
		fmt.Fprintf(a.stderr, "%s\nWaiting for the browser. Ctrl-C stops waiting, and loses nothing.\n", api.Printable(result.steps()))
		if err := awaitBrowser(ctx, c, options.wait, isWanted); err != nil {
			return err
		}
		result.Connected = true
	}
	if offerService {
		result.Service, _ = keepRunning(ctx, c.Home(), func() bool {
			return a.ask(ctx, "Start the broker at login, so that attached machines reach this browser after a restart?")
		})
	}
	return a.print(result)
}

// prepare writes the extension and starts the broker. It also reports whether the extension's folder was there before.
func prepare(ctx context.Context, c *client.Client, options setupOptions) (result setUpResult, wasThere bool, err error) {
	h, outside := c.Home(), deploy.FindOutside()
	before, err := h.Settings()
	if err != nil {
		return result, false, err
	}
	if result.Browsers = []deploy.Browser{options.browser}; options.browser.Name == "" {
		result.Browsers = deploy.UsedBrowsers()
	}
	settings := home.Settings{SetUp: true, SSH: cmp.Or(options.SSH, before.SSH), Bridge: cmp.Or(options.Bridge, before.Bridge), Extension: before.Extension}
	if options.Extension != "" {
		settings.Extension, err = deploy.OwnFolder(options.Extension)
	} else if settings.Extension == "" {
		settings.Extension, err = outside.ExtensionDir(ctx)
	}
	if err != nil {
		return result, false, err
	}
	// Other browsers can read a confined one's folder, but one that has loaded the usual folder must keep it.
	for _, browser := range result.Browsers {
		if !before.SetUp {
			settings.Extension = cmp.Or(settings.Extension, browser.ConfinedDir())
		}
	}
	dir := broker.ExtensionDir(h, settings)
	wasThere = extension.IsWrittenTo(dir)
	running, err := startWith(ctx, c, before, settings)
	if err != nil {
		return result, false, err
	}
	result.Extension, result.listening = outside.ShownPath(ctx, dir), listening{SSH: running.SSH, Bridge: running.Bridge}
	return result, wasThere, broker.WriteExtension(h)
}

func connectedBrowsers(ctx context.Context, c *client.Client) (names []string) {
	status, _ := client.Run(ctx, c, api.Status, api.None{}) // Whatever the failure, none is connected.
	for _, browser := range status.Browsers {
		names = append(names, browser.Name)
	}
	return names
}

func awaitBrowser(ctx context.Context, c *client.Client, timeout time.Duration, isWanted func(name string) bool) error {
	waiting, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	for !slices.ContainsFunc(connectedBrowsers(waiting, c), isWanted) {
		select {
		case <-time.After(browserPoll):
		case <-waiting.Done():
			const hint = "The broker keeps running. Once the extension is loaded, `tabwire status` shows the browser."
			if ctx.Err() != nil {
				return fault.New(fault.Cancelled, "stopped waiting for the browser").WithHint(hint)
			}
			return fault.New(fault.NoBrowser, "no browser connected within %v", timeout).WithHint(hint)
		}
	}
	return nil
}

// keepRunning installs the login service if it can be had and is wanted, and says how it stands. One that is there is brought up to date.
func keepRunning(ctx context.Context, h home.Home, wanted func() bool) (string, error) {
	login, err := loginService(h)
	if err == nil {
		err = login.Check(ctx)
	}
	if err != nil || (!login.Status(ctx).Installed && !wanted()) {
		return "", err
	}
	if err := login.Install(ctx); err != nil {
		return err.Error(), err
	}
	return serviceStatus{login.Status(ctx)}.Text(), nil
}

// startWith has the home's broker run with the settings. If it cannot, those from before stay.
func startWith(ctx context.Context, c *client.Client, before, settings home.Settings) (broker.Running, error) {
	h := c.Home()
	if settings.SSH != before.SSH || settings.Bridge != before.Bridge {
		if _, err := c.Stop(ctx, home.Broker); err != nil {
			return broker.Running{}, err
		}
	}
	if err := h.SaveSettings(settings); err != nil {
		return broker.Running{}, err
	}
	if _, err := c.Reach(ctx); err != nil {
		_ = h.SaveSettings(before) // The first failure is the one to tell.
		return broker.Running{}, err
	}
	return broker.ReadRunning(h)
}

type setUpResult struct {
	// Extension is the folder as Chrome's machine names it.
	Extension string `json:"extension"`
	listening
	// Browsers are those that the steps are for.
	Browsers  []deploy.Browser `json:"browsers"`
	Connected bool             `json:"connected"`
	// Service says what came of the login service, if it was asked for.
	Service string `json:"service,omitempty"`
}

func (r setUpResult) steps() string {
	var pages []string
	for _, browser := range r.Browsers {
		pages = append(pages, browser.Page+" in "+browser.Title)
	}
	return fmt.Sprintf("One step is left. Open %s,\nturn on Developer mode, click Load unpacked, and choose:\n  %s\n%s",
		strings.Join(pages, " or "), r.Extension, api.Lines(pickerHint(runtime.GOOS, r.Extension), "For an extension from a store, run `tabwire pair` instead."))
}

func (r setUpResult) Text() string {
	text := strings.TrimSpace(r.listening.Text() + "\n" + r.Service)
	if !r.Connected {
		return text + "\n" + r.steps() + "\nThen `tabwire status` shows the browser."
	}
	return text + "\nThe browser is connected. Next, one of:\n" +
		"  tabwire install claude              # for an agent on this machine; `tabwire install` lists them\n" +
		"  tabwire attach . --install claude   # for one in this folder's devcontainer"
}
