//go:build linux

package client_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"tabwire/auth/home"
	"tabwire/broker/client"
	h "tabwire/e2e/harness"
)

// The examples run as a user's program would: in a home that is set up, with tabwire installed and no broker running yet.
func TestMain(m *testing.M) {
	machine := setUp(h.Package())
	install(h.Package(), machine.Home.Path("bin"))
	h.Check(h.Package(), os.Setenv(home.EnvVar, machine.Home.Path()))
	h.Main(m)
}

// setUp makes a home whose broker starts on demand, on ports of its own.
func setUp(t h.Scope) *h.Machine {
	machine := &h.Machine{Home: home.At(h.TempDir(t)), Dir: h.TempDir(t)}
	h.Check(t, machine.Home.SaveSettings(home.Settings{SetUp: true, SSH: "off", Bridge: h.FreeAddress(t)}))
	stopper, err := client.New(client.Options{Home: machine.Home, NoStart: true})
	h.Check(t, err)
	t.Cleanup(func() {
		_, err := stopper.Stop(context.Background(), home.Broker)
		h.Check(t, err)
	})
	return machine
}

func install(t h.Scope, dir string) {
	h.Check(t, os.MkdirAll(dir, 0o700))
	h.Check(t, os.Symlink(h.Binary(), filepath.Join(dir, "tabwire")))
}
