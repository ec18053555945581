// Package broker is the daemon on the browser's machine. It accepts tunnels and
// local connections, checks the token of each stream, and hands calls to the gate.
package broker

import (
	"cmp"
	"context"
	"crypto/rand"
	"log/slog"
	"net"
	"os"
	"slices"
	"sync"
	"time"

	"tabwire/auth"
	"tabwire/auth/home"
	"tabwire/broker/api"
	"tabwire/broker/internal/forward"
	"tabwire/broker/internal/gate/runner"
	"tabwire/broker/internal/session"
	"tabwire/broker/internal/spool"
	"tabwire/broker/link/endpoint"
	"tabwire/broker/trace"
	"tabwire/tunnel"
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
	engine engine
}

// Limits replaces the bounds on an owner's calls. Its zero value keeps the defaults.
type Limits = runner.Limits

// engine is what runs calls, once the transport has done its part.
type engine interface {
	Call(ctx context.Context, caller session.Caller, call api.Call, files []*spool.File) (api.Outcome, []*spool.File)
	Hold(caller session.Caller, name string) (release func(end bool), err error)
	EndOwner(id string)
}

// Broker is a running broker.
type Broker struct {
	home home.Home
	log  *slog.Logger
	// name is the machine's, and epoch is new at each start.
	name, epoch string
	onDemand    bool
	executable  string
	store       *auth.Store
	hostKey     tunnel.HostKey
	spool       spool.Dir
	doorway     doorway
	running     Running
	socket      net.Listener
	engine      engine
	forwards    *forward.Table
	attachments attachments
	endpoint    *endpoint.Server
	browserSide

	// life ends when the broker begins to stop, and drained once its calls have answered.
	life, drained   context.Context
	end             context.CancelCauseFunc
	drain           context.CancelFunc
	answering, work sync.WaitGroup
	listeners       []net.Listener
	// cleanUps run last to first, once no stream is left.
	cleanUps []func()
	done     chan struct{}

	mu     sync.Mutex
	owners map[string]*owner
}

// Start makes this process the home's broker, and returns once it serves. It runs until ctx ends.
// If there is a broker already, the error matches home.ErrRunning.
func Start(ctx context.Context, config Config) (*Broker, error) {
	lock, err := config.Home.Claim(ctx, home.Broker)
	if err != nil {
		return nil, err
	}
	b := &Broker{
		home: config.Home, log: cmp.Or(config.Log, slog.New(slog.DiscardHandler)), epoch: rand.Text(), onDemand: config.OnDemand,
		executable: config.Executable, engine: config.engine, owners: map[string]*owner{}, cleanUps: []func(){lock.Unlock}, done: make(chan struct{}),
	}
	b.name, _ = os.Hostname() // Without one, links call it "broker".
	b.life, b.end = context.WithCancelCause(ctx)
	b.drained, b.drain = context.WithCancel(context.WithoutCancel(ctx))
	b.endpoint = endpoint.New(b.life, b.home, trace.Create)
	b.cleanUps = append(b.cleanUps, b.endpoint.Close)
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
	if b.engine == nil {
		err = b.startBrowserSide(config, settings, bridgeListener)
	} else {
		err = b.startForwards()
	}
	if err != nil {
		return err
	}
	if err := b.resumeAttachments(config, settings); err != nil {
		return err
	}
	if err := b.publish(config, settings); err != nil {
		return err
	}
	// The socket comes last: that it answers is how everyone knows that the broker is ready.
	if b.socket, err = b.home.Listen(home.Broker.Socket()); err != nil {
		return err
	}
	b.listeners = append(b.listeners, b.socket)
	b.work.Go(func() {
		home.Accept(b.socket, func(conn net.Conn) { b.work.Go(func() { b.serveStream(tunnel.NewConn(conn), nil, "") }) })
	})
	if sshListener != nil {
		b.work.Go(func() { home.Accept(sshListener, b.acceptTCP) })
	}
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

// beginCall counts a call that must be let answer before the broker stops. answered may be called twice.
func (b *Broker) beginCall() (answered func(), ok bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.life.Err() != nil {
		return nil, false
	}
	b.answering.Add(1)
	return sync.OnceFunc(b.answering.Done), true
}

func (b *Broker) shutDown() {
	b.mu.Lock() // No call begins once this is through.
	for _, listener := range b.listeners {
		_ = listener.Close()
	}
	b.mu.Unlock()
	impatient := time.AfterFunc(drainPatience, b.drain)
	b.answering.Wait()
	impatient.Stop()
	b.drain()
	b.work.Wait()
	for _, o := range b.owners {
		o.results.clear()
	}
	for _, cleanUp := range slices.Backward(b.cleanUps) {
		cleanUp()
	}
	close(b.done)
}
