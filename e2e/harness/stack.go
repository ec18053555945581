package harness

import (
	"bufio"
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"tabwire/auth"
	"tabwire/auth/home"
	"tabwire/bridge/launch"
	"tabwire/broker"
	"tabwire/broker/api"
	"tabwire/broker/trace"
	"tabwire/tunnel/link"
)

// ResolverRules make every *.test name this machine, and every other name nobody.
const ResolverRules = "--host-resolver-rules=MAP *.test 127.0.0.1, MAP *.localhost 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1, EXCLUDE ::1"

// Drawing Chromium's own interface in software takes a third of a test's processor time.
var (
	plainArgs  = []string{"--disable-gpu", "--animation-duration-scale=0", "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup"}
	noBarsArgs = []string{"--kiosk", "--screen-info={1280x757}"}
)

// Options describes a Stack.
type Options struct {
	// Headed runs the browser in a window, under Xvfb.
	Headed bool
	// Windows gives a headless browser the usual ones, with their bars.
	Windows bool
	// AskConsent makes the browser ask before an owner may do anything, as a person's does.
	AskConsent  bool
	BrowserArgs []string
	Limits      broker.Limits
}

func (o Options) browserArgs() []string {
	switch {
	case o.Headed:
		return append([]string{ResolverRules}, o.BrowserArgs...)
	case o.Windows:
		return slices.Concat([]string{ResolverRules}, plainArgs, o.BrowserArgs)
	case o.AskConsent: // The popup hangs from the toolbar, but needs no debugging bar below it.
		return slices.Concat([]string{ResolverRules, "--silent-debugger-extension-api"}, plainArgs, o.BrowserArgs)
	default:
		return slices.Concat([]string{ResolverRules}, plainArgs, noBarsArgs, o.BrowserArgs)
	}
}

// Stack is a broker in this process, with a real Chromium and the real extension.
type Stack struct {
	*broker.Broker
	// Local is the browser's machine.
	Local *Machine
	// Display is the X display of a headed browser.
	Display string

	config  broker.Config
	browser *launch.Browser
	// remote is the owner that Agent uses.
	remote func() *Machine
	names  atomic.Int64
}

// Shared is the headless stack that a package's tests share.
var Shared = sync.OnceValue(func() *Stack { return NewStack(&process, Options{}) })

// NewStack starts a stack that ends with the test.
func NewStack(t Scope, options Options) *Stack {
	t.Helper()
	s := &Stack{Local: NewMachine(t)}
	config := broker.Config{
		Home: s.Local.Home, SSHAddr: FreeAddress(t), BridgeAddr: FreeAddress(t), Log: Log(),
		Launch: true, Headless: !options.Headed, AskConsent: options.AskConsent, Limits: options.Limits,
		BrowserArgs: options.browserArgs(),
	}
	if options.Headed {
		s.Display = StartDisplay(t)
		config.BrowserEnv = []string{"DISPLAY=" + s.Display, "WAYLAND_DISPLAY="}
	}
	s.start(t, config)
	s.browser = s.Broker.Launched()
	return s
}

func (s *Stack) start(t Scope, config broker.Config) {
	t.Helper()
	var err error
	s.config = config
	s.Broker, err = broker.Start(context.Background(), config)
	Check(t, err)
	t.Cleanup(func() { _ = s.Close() })
	s.remote = sync.OnceValue(func() *Machine { return s.Join(t, api.InviteParams{Owner: "devbox"}) })
}

// Launched is the stack's browser.
func (s *Stack) Launched() *launch.Browser { return s.browser }

// Log shows the daemons' logs when TABWIRE_TEST_LOG is set.
func Log() *slog.Logger {
	if os.Getenv("TABWIRE_TEST_LOG") == "" {
		return slog.New(slog.DiscardHandler)
	}
	return slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelDebug}))
}

// Join makes a new owner on a machine of its own, whose link reaches the broker through the SSH tunnel.
func (s *Stack) Join(t Scope, terms api.InviteParams) *Machine {
	t.Helper()
	if terms.Owner == "" {
		terms.Owner = fmt.Sprint("owner", s.names.Add(1))
	}
	invited, err := s.Invite(terms)
	Check(t, err)
	invite, err := auth.ParseInvite(invited.Invite)
	Check(t, err)
	machine := NewMachine(t)
	machine.Owner = terms.Owner
	_, err = link.Join(Context(t), machine.Home, invite, "")
	Check(t, err)
	running, err := link.Start(context.Background(), link.Config{Home: machine.Home, Log: Log(), Trace: trace.Create})
	Check(t, err)
	t.Cleanup(running.Close)
	return machine
}

// OwnerID is how browsers know an owner.
func (s *Stack) OwnerID(t Scope, name string) string {
	t.Helper()
	store, err := auth.OpenStore(s.Local.Home)
	Check(t, err)
	owner, _ := store.Owner(name)
	return owner.ID
}

// LaunchAnother connects one more browser to the broker.
func (s *Stack) LaunchAnother(t Scope) {
	t.Helper()
	another, err := launch.Start(Context(t), s.Launched().Options)
	Check(t, err)
	t.Cleanup(func() { _ = another.Close() })
}

// ReloadExtension starts the extension afresh, and waits until it has connected again.
func (s *Stack) ReloadExtension(t Scope) {
	t.Helper()
	before := s.Hub().Browsers()[0]
	s.Worker(t).Eval(`setTimeout(() => chrome.runtime.reload())`)
	Check(t, s.Hub().Await(Context(t), func() bool {
		now := s.Hub().Browsers()
		return len(now) == 1 && now[0] != before
	}))
}

// Agent returns a new session of the stack's usual remote owner.
func (s *Stack) Agent(t testing.TB) *Agent { return s.remote().Agent(t) }

// Open is how most tests start: a new session of the shared stack, on a page with that HTML.
func Open(t testing.TB, html string) *Agent {
	t.Helper()
	agent := Shared().Agent(t)
	agent.Navigate(NewSite(t).Page(html))
	return agent
}

// StartDisplay starts an X server that ends with the test, and returns its DISPLAY.
func StartDisplay(t Scope) string {
	t.Helper()
	server := exec.Command("Xvfb", "-displayfd", "1", "-screen", "0", "1600x1000x24", "-nolisten", "tcp")
	output, err := server.StdoutPipe()
	Check(t, err)
	Check(t, server.Start())
	t.Cleanup(func() {
		_ = server.Process.Signal(os.Interrupt)
		_ = server.Wait()
	})
	number, err := bufio.NewReader(output).ReadString('\n')
	Check(t, err)
	return ":" + strings.TrimSpace(number)
}

// NewMachine returns an empty home and working folder. Daemons that its commands start end with the test.
func NewMachine(t Scope) *Machine {
	t.Helper()
	dir := TempDir(t)
	machine := &Machine{Home: home.At(dir + "/.tabwire"), Dir: dir, Owner: auth.LocalOwner}
	t.Cleanup(machine.stopDaemons)
	return machine
}
