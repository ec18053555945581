// Package broker is the daemon on the browser's machine. It wires its parts together, starts them and stops them.
package broker

import (
	"cmp"
	"context"
	"log/slog"
	"net"
	"os"
	"slices"

	"tabwire/broker/internal/attach"
	"tabwire/broker/internal/forward"
	"tabwire/broker/internal/server"

	"tabwire/auth/home"
	"tabwire/broker/internal/gate/runner"
)

// Config sets up a Broker.
type Config struct {
	Home home.Home
	// SSHAddr and BridgeAddr default to those of the home's last broker, and then to DefaultSSHAddr
	// and DefaultBridgeAddr. Port 0 picks a free one. An SSHAddr of "off" leaves only attachments.
	SSHAddr, BridgeAddr string

	// Launch starts a throwaway browser, in which every owner is granted tabs of its own.
	Launch   bool
	Headless bool
	// AskConsent makes a launched browser ask, as a person's does.
	AskConsent bool
	// BrowserArgs and BrowserEnv are added to a launched browser's.
	BrowserArgs, BrowserEnv []string

	// OnDemand says that a client started it, so a newer client may start another in its place.
	OnDemand bool
	// Executable is the tabwire that attachments install. The default is this program.
	Executable string

	Limits Limits
	Log    *slog.Logger

	// engine replaces the gate and the browser in this package's tests.
	engine server.Engine
}

// Limits replaces the bounds on an owner's calls. Its zero value keeps the defaults.
type Limits = runner.Limits

// Broker is a running broker.
type Broker struct {
	home home.Home
	log  *slog.Logger

	running     Running
	server      *server.Server
	forwards    *forward.Table
	attachments *attach.Manager
	browserSide

	// life ends when the broker begins to stop.
	life      context.Context
	end       context.CancelCauseFunc
	listeners []net.Listener
	// cleanUps run last to first, once no stream is left.
	cleanUps []func()
	done     chan struct{}
}

// Start makes this process the home's broker, and returns once it serves. It runs until ctx ends.
// If there is a broker already, the error matches home.ErrRunning.
func Start(ctx context.Context, config Config) (*Broker, error) {
	lock, err := config.Home.Claim(ctx, home.Broker)
	if err != nil {
		return nil, err
	}
	b := &Broker{home: config.Home, log: cmp.Or(config.Log, slog.New(slog.DiscardHandler)), cleanUps: []func(){lock.Unlock}, done: make(chan struct{})}
	b.life, b.end = context.WithCancelCause(ctx)
	name, _ := os.Hostname() // Without one, links call it "broker".
	b.server = server.New(b.life, server.Config{Name: name, Log: b.log, OnDemand: config.OnDemand, Stop: func() { b.end(nil) }})
	err = b.start(config)
	context.AfterFunc(b.life, b.shutDown)
	if err != nil {
		_ = b.Close()
		return nil, err
	}
	return b, nil
}

func (b *Broker) start(config Config) error {
	settings, err := b.home.Settings()
	if err != nil {
		return err
	}
	if err := b.loadState(); err != nil {
		return err
	}
	sshListener, bridgeListener, err := b.listen(config, settings)
	if err != nil {
		return err
	}
	if b.attachments, err = attach.Load(b.life, attach.Config{Home: b.home, Server: b.server, Executable: config.Executable}); err != nil {
		return err
	}
	if b.server.Engine = config.engine; config.engine == nil {
		err = b.startBrowserSide(config, settings, bridgeListener)
	} else {
		err = b.startForwards()
	}
	if err != nil {
		return err
	}
	b.server.Forwards, b.server.Managing = b.forwards, b.managingStreams()
	// They were attached to the person's browser, not to a throwaway one.
	if !settings.SetUp || !config.Launch {
		b.attachments.Resume()
	}
	if err := b.publish(config, settings); err != nil {
		return err
	}
	// The socket comes last: that it answers is how everyone knows that the broker is ready.
	socket, err := b.home.Listen(home.Broker.Socket())
	if err != nil {
		return err
	}
	b.listeners = append(b.listeners, socket)
	b.server.Serve(socket, sshListener)
	b.log.Info("broker ready", "ssh", b.running.SSH, "bridge", b.running.Bridge)
	return nil
}

// SSHAddr is where links dial, or "off".
func (b *Broker) SSHAddr() string { return b.running.SSH }

// BridgeAddr is where the extension dials.
func (b *Broker) BridgeAddr() string { return b.running.Bridge }

// Wait returns once the broker has ended. The error is nil unless it ended by itself, as when its launched browser did.
func (b *Broker) Wait() error {
	<-b.done
	if cause := context.Cause(b.life); cause == errBrowserExited { //nolint:errorlint // It is never wrapped.
		return cause
	}
	return nil
}

// Close stops the broker. It leaves a person's tabs open, and nothing of a launched browser.
func (b *Broker) Close() error {
	b.end(nil)
	return b.Wait()
}

func (b *Broker) shutDown() {
	for _, listener := range b.listeners {
		_ = listener.Close()
	}
	b.server.Drain()
	for _, cleanUp := range slices.Backward(b.cleanUps) {
		cleanUp()
	}
	close(b.done)
}
