package broker

import (
	"cmp"
	"context"
	"net"
	"slices"
	"strconv"

	"tabwire/broker/internal/aftermath"
	"tabwire/broker/internal/forward"
	"tabwire/broker/internal/isolated"
	"tabwire/broker/internal/secrets"

	"tabwire/auth"
	"tabwire/auth/fault"
	"tabwire/auth/home"
	"tabwire/auth/wsl"
	"tabwire/bridge"
	"tabwire/bridge/launch"
	"tabwire/broker/api"
	"tabwire/broker/internal/cdp"
	"tabwire/broker/internal/gate/runner"
	"tabwire/broker/internal/ops"
	"tabwire/broker/internal/ops/perf"
	"tabwire/broker/internal/ops/record"
	"tabwire/broker/internal/ops/userscript"
	"tabwire/broker/internal/page"
	"tabwire/broker/internal/page/profile"
	"tabwire/broker/internal/session"
	"tabwire/extension"
)

const extensionFolder = "extension"

var errBrowserExited error = &fault.Error{Code: fault.NoBrowser, Message: "the launched browser exited", Hint: "Start the broker again."}

// browserSide is the parts of a broker that face the browser.
type browserSide struct {
	hub      *bridge.Hub
	launched *launch.Browser
	secrets  *secrets.Store
	isolated *isolated.Manager
}

// engine is the real server.Engine.
type engine struct {
	*runner.Runner
	*session.Manager
	secrets *secrets.Store
}

// Hub is the broker's side of its browsers.
func (b *Broker) Hub() *bridge.Hub { return b.hub }

// Launched is the throwaway browser, or nil if the broker launched none.
func (b *Broker) Launched() *launch.Browser { return b.launched }

// ExtensionDir is the folder that the home's broker keeps the extension in.
func ExtensionDir(h home.Home, settings home.Settings) string {
	return cmp.Or(settings.Extension, h.Path(extensionFolder))
}

// WriteExtension brings the extension's folder up to date, paired with the home's broker.
func WriteExtension(h home.Home) error {
	settings, err := h.Settings()
	if err != nil {
		return err
	}
	secret, err := auth.KeepPairingSecret(h)
	if err != nil {
		return err
	}
	_, portText, _ := net.SplitHostPort(cmp.Or(settings.Bridge, DefaultBridgeAddr))
	port, err := strconv.Atoi(portText)
	if err != nil {
		return fault.New(fault.InvalidParams, "%q has no port", settings.Bridge).WithHint("Run `tabwire setup --bridge %s`.", DefaultBridgeAddr)
	}
	return extension.Write(ExtensionDir(h, settings), extension.Pairing{Port: port, Secret: secret})
}

func (b *Broker) startBrowserSide(config Config, settings home.Settings, listener net.Listener) error {
	port := listener.Addr().(*net.TCPAddr).Port
	// A launching broker has a secret of its own, so the person's browser never obeys one that asks nobody.
	secret := auth.NewSecret()
	if !config.Launch {
		var err error
		if secret, err = auth.KeepPairingSecret(b.home); err != nil {
			return err
		}
		// Chrome may hold a good copy already, so a folder that is out of reach today does not stop the broker.
		if err := extension.Write(ExtensionDir(b.home, settings), extension.Pairing{Port: port, Secret: secret}); err != nil {
			b.log.Warn("the extension's folder is not current", "reason", err)
		}
	}
	hubConfig, err := b.hubConfig(config, secret)
	if err != nil {
		return err
	}
	if b.secrets, err = secrets.Open(b.home); err != nil {
		return err
	}
	b.hub = bridge.NewHub(hubConfig)
	b.isolated, err = isolated.NewManager(b.life, isolated.Config{
		Home: b.home, Hub: b.hub, BridgePort: port, Secret: secret, OwnPorts: b.ownPorts(),
		Args: config.BrowserArgs, Env: config.BrowserEnv, Open: b.server.OpenToOwner, Log: b.log,
	})
	if err != nil {
		return err
	}
	served := make(chan struct{})
	go func() {
		defer close(served)
		_ = b.hub.Serve(b.isolated.Divert(listener)) // It ends when the listener is closed.
	}()
	b.cleanUps = append(b.cleanUps, func() {
		_ = b.hub.Close()
		<-served
	})
	if config.Launch {
		if err := b.launch(config, port, secret); err != nil {
			return err
		}
	}
	sessions := session.NewManager(b.hub, b.log)
	sessions.OnStart = b.isolated.Resume
	b.cleanUps = append(b.cleanUps, b.isolated.Close, func() { sessions.Close() })
	if err := b.startForwards(); err != nil {
		return err
	}
	calls := runner.New(runner.Config{
		Home: b.home, OwnPorts: b.ownPorts(), Owners: b.roster, Limits: config.Limits,
		Hub: b.hub, Sessions: sessions, Spool: b.server.Spool, Log: b.log, Observe: observe,
		Handlers: slices.Concat(ops.Handlers(b.secrets), b.secretHandlers(), b.isolated.Handlers(),
			perf.Handlers(profile.NewLaunched(b.launched)), cdp.Handlers(), b.forwards.Handlers(), b.handlers()),
		Forwards: b.forwards, PrepareTab: func(c *session.Call) { userscript.Prepare(page.Guard(c)) },
		LateNotes: func(c *session.Call) []string { return aftermath.Late(page.Guard(c)) },
	})
	b.cleanUps = append(b.cleanUps, calls.Stop)
	stopPages, err := b.forwards.ServePages(calls, sessions)
	if err != nil {
		return err
	}
	b.cleanUps = append(b.cleanUps, stopPages)
	b.server.Runner, b.server.Isolated, b.server.Engine = calls, b.isolated, engine{calls, sessions, b.secrets}
	return nil
}

func (b *Broker) launch(config Config, port int, secret string) (err error) {
	b.launched, err = launch.Start(b.life, launch.Options{
		Hub: b.hub, BridgePort: port, Secret: secret,
		Headless: config.Headless, AskConsent: config.AskConsent, Args: config.BrowserArgs, Env: config.BrowserEnv,
	})
	if err != nil {
		return err
	}
	b.cleanUps = append(b.cleanUps, func() { _ = b.launched.Close() })
	b.server.Go(func() {
		select {
		case <-b.launched.Done():
			b.end(errBrowserExited)
		case <-b.life.Done():
		}
	})
	return nil
}

func observe(c *session.Call, run func(*session.Call) (api.Result, error)) (api.Result, error) {
	return record.Observe(page.Guard(c), func(*page.Call) (api.Result, error) { return run(c) })
}

func (b *Broker) startForwards() (err error) {
	config := forward.Config{Home: b.home, Hub: b.hub, Open: b.server.OpenToOwner, Log: b.log}
	if windows := (wsl.Windows{}); windows.Hosts() && b.launched == nil {
		config.AwaitRelay = func(ctx context.Context, port int) error { return windows.AwaitRelay(ctx, port, b.ownPorts()[0]) }
	}
	if b.forwards, err = forward.NewTable(config); err == nil {
		b.cleanUps = append(b.cleanUps, b.forwards.Close)
	}
	return err
}
