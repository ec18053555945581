package harness

import (
	"context"
	"net"
	"strings"

	"tabwire/bridge/launch"
	"tabwire/broker"
)

// NewLaptop starts a stack as a person has it: the broker installs the built binary wherever it
// attaches, and the browser is paired with it, so the browser and its grants outlast RestartBroker.
func NewLaptop(t Scope, options Options) *Stack {
	t.Helper()
	s := NewBroker(t, options)
	secret, err := s.Local.Home.ReadSecret("pairing.secret")
	Check(t, err)
	bridge, err := net.ResolveTCPAddr("tcp", s.BridgeAddr())
	Check(t, err)
	browser := launch.Options{
		Hub: s.Hub(), BridgePort: bridge.Port, Secret: strings.TrimSpace(string(secret)),
		Headless: !options.Headed, AskConsent: options.AskConsent, Args: options.browserArgs(),
	}
	if options.Headed {
		s.Display = StartDisplay(t)
		browser.Env = []string{"DISPLAY=" + s.Display, "WAYLAND_DISPLAY="}
	}
	s.browser, err = launch.Start(Context(t), browser)
	Check(t, err)
	t.Cleanup(func() { _ = s.browser.Close() })
	return s
}

// NewBroker is NewLaptop with no browser, for tests of connecting alone.
func NewBroker(t Scope, options Options) *Stack {
	t.Helper()
	s := &Stack{Local: NewMachine(t)}
	s.start(t, broker.Config{
		Home: s.Local.Home, SSHAddr: FreeAddress(t), BridgeAddr: FreeAddress(t), Log: Log(), Limits: options.Limits, Executable: Binary(),
	})
	return s
}

// RestartBroker stops the broker of a NewLaptop or NewBroker, runs meanwhile, and starts another. It returns once the browser is back.
func (s *Stack) RestartBroker(t Scope, meanwhile ...func()) {
	t.Helper()
	Check(t, s.Close())
	for _, step := range meanwhile {
		step()
	}
	restarted, err := broker.Start(context.Background(), s.config)
	Check(t, err)
	s.Broker = restarted
	if s.browser != nil {
		s.browser.Options.Hub = s.Hub()
		Check(t, s.Hub().Await(Context(t), func() bool { return len(s.Hub().Browsers()) > 0 }))
	}
}
