// Package connect tests each way of reaching a broker, and staying connected to it.
package connect

import (
	"testing"

	"tabwire/auth"
	"tabwire/broker/api"
	h "tabwire/e2e/harness"
)

func TestMain(m *testing.M) { h.Main(m) }

// attach attaches a new machine to the shared stack, through outer and then prefix.
func attach(t *testing.T, outer ...string) *h.Machine {
	t.Helper()
	stack, far := h.Shared(), h.NewMachine(t)
	far.Owner = auth.PlainName(far.Dir)
	// The stack's broker runs inside this test's binary, which is no tabwire.
	args := append([]string{"attach", "--binary", h.Binary(), "--owner", far.Owner, "--"}, outer...)
	stack.Local.Run(t, append(args, h.CarrierPrefix(far)...)...)
	t.Cleanup(func() { _ = stack.Revoke(far.Owner) })
	return far
}

// joinAcross joins a new machine to the shared stack over a simulated network.
func joinAcross(t h.Scope, shape h.Shape) (*h.Machine, *h.Network) {
	network := h.NewNetwork(t, h.Shared().SSHAddr(), shape)
	return h.Shared().Join(t, api.InviteParams{Address: network.Address}), network
}

// setUp is a browser's machine whose broker starts on demand, and has no browser.
func setUp(t *testing.T) *h.Machine {
	t.Helper()
	laptop := h.NewMachine(t)
	laptop.Run(t, "setup", "--ssh", h.FreeAddress(t), "--bridge", h.FreeAddress(t), "--extension-dir", laptop.Dir+"/extension")
	return laptop
}

func ownerOf(t *testing.T, laptop *h.Machine, name string) api.OwnerInfo {
	t.Helper()
	for _, owner := range h.Result[api.OwnersResult](t, laptop, "owners").Owners {
		if owner.Name == name {
			return owner
		}
	}
	return api.OwnerInfo{}
}

// awaitBroker waits until a call from the machine reaches a broker, which needs no browser for it.
func awaitBroker(t *testing.T, m *h.Machine) {
	t.Helper()
	h.Eventually(t, "the broker answers", func() bool { return m.Try(t, "", "forward", "list").Status == 0 })
}
