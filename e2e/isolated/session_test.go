package isolated

import (
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tabwire/auth/fault"
	"tabwire/auth/home"
	"tabwire/broker/api"
	h "tabwire/e2e/harness"
)

func TestABuyerAndASellerShareNothing(t *testing.T) {
	b := stranger(t)
	h.Contains(t, b.Fails(fault.AccessDenied, "--session", "buyer", "session", "start", "--isolated"), "access request")
	asking().Picture(t, "isolated-prompt", "start clean browsers on this computer")
	asking().Press(t, "Allow")
	h.Eventually(t, "it has isolated browsers", func() bool { return strings.Contains(b.Try("access").Stdout, "isolated") })
	h.Equal(t, h.Result[api.AccessResult](t, b.Machine, "access").OwnTabs, false)
	for _, user := range []string{"buyer", "seller"} {
		b.Run("--session", user, "session", "start", "--isolated")
		h.Contains(t, b.Run("--session", user, "navigate", site), "Hello, .")
		b.Run("--session", user, "navigate", site+"/?as="+user)
	}
	asking().Picture(t, "isolated-running", "2 clean browsers")
	asking().ClosePopup(t)
	for _, user := range []string{"buyer", "seller"} {
		h.Contains(t, b.Run("--session", user, "navigate", site), "Hello, "+user)
	}
	h.Equal(t, len(h.Result[api.ForwardListResult](t, b.Machine, "forward", "list").Forwards), 0)
	h.Equal(t, len(asking().Targets(t, site)), 0)

	buyer := func(args ...string) []string { return append([]string{"--session", "buyer"}, args...) }
	h.Check(t, os.WriteFile(filepath.Join(b.Dir, "photo.txt"), []byte("pixels"), 0o600))
	b.Run(buyer("upload", "input", "photo.txt")...)
	h.Contains(t, b.Run(buyer("eval", "document.querySelector('input').files[0].text()")...), "pixels")
	b.Run(buyer("download", "--target", "text=Note", "--file", "note.txt")...)
	note, err := os.ReadFile(filepath.Join(b.Dir, "note.txt"))
	h.Check(t, err)
	h.Contains(t, string(note), "Hello, note")
	h.Contains(t, b.Run(buyer("screenshot")...), b.Dir)
	h.Contains(t, b.Run(buyer("network")...), "localhost:3000")
	h.Contains(t, b.Run(buyer("perf", "heap")...), b.Dir)
	h.Contains(t, b.Fails(fault.Unsupported, buyer("handoff", "Sign in")...), "--headed")
	b.Fails(fault.URLForbidden, buyer("navigate", "file:///etc/passwd")...)

	persons, err := net.Listen("tcp", "127.0.0.1:0")
	h.Check(t, err)
	requests := serve(t, persons)
	h.Contains(t, b.Fails(fault.NavigationFailed, buyer("navigate", persons.Addr().String())...), "nothing listens on")
	h.Equal(t, requests.Load(), 0)

	folders := profiles(os.Getpid())
	h.Equal(t, len(folders), 2)
	b.Run(buyer("session", "end")...)
	h.Equal(t, len(profiles(os.Getpid())), 1)
	// Without its browser, a session never goes on in the person's.
	h.Equal(t, h.CutCarrier(b.Machine), true)
	awaitGone(t, folders)
	h.Eventually(t, "the link is back", func() bool {
		return strings.Contains(b.Try("--session", "seller", "navigate", site).Stderr, "isolated browser has ended")
	})
}

func TestAKilledBrokerLeavesNothing(t *testing.T) {
	laptop := h.NewMachine(t)
	broker := laptop.StartDaemon(t, home.Broker, "--launch", "--headless", "--ssh", "127.0.0.1:0", "--bridge", "127.0.0.1:0")
	laptop.Run(t, "session", "start", "--isolated")
	folders := profiles(broker.Pid)
	broker.Crash()
	awaitGone(t, folders)
}
