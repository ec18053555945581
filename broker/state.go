package broker

import (
	"cmp"
	"errors"
	"io/fs"
	"net"
	"os"

	"tabwire/auth"
	"tabwire/auth/fault"
	"tabwire/auth/home"
	"tabwire/broker/internal/spool"
	"tabwire/tunnel"
)

// Where a broker listens unless it is told otherwise.
const (
	DefaultSSHAddr    = "127.0.0.1:7722"
	DefaultBridgeAddr = "127.0.0.1:7721"
	// Off in place of the SSH address opens no port for links.
	Off = "off"
)

const (
	hostKeyFile    = "host.key"
	spoolFolder    = "spool"
	runningFile    = "running.json"
	runningVersion = 1
)

// Running describes the broker that runs in a home.
type Running struct {
	PID    int    `json:"pid"`
	SSH    string `json:"ssh"`
	Bridge string `json:"bridge"`
}

// ReadRunning describes the home's broker. One that was killed leaves its description behind.
func ReadRunning(h home.Home) (Running, error) {
	var running Running
	err := h.Load(runningFile, runningVersion, &running)
	return running, err
}

func (b *Broker) loadState() (err error) {
	if b.server.Store, err = auth.OpenStore(b.home); err != nil {
		return err
	}
	key, err := keepHostKey(b.home)
	if err != nil {
		return err
	}
	if b.server.HostKey, err = tunnel.ParseHostKey(key); err != nil {
		return fault.New(fault.InvalidFile, "%s is damaged: %w", b.home.Path(hostKeyFile), err).
			WithHint("Delete it to get a new key. Every machine that joined must then join again.")
	}
	empty := func() { _ = os.RemoveAll(b.home.Path(spoolFolder)) } // What stays is tried again at the next start.
	empty()
	b.cleanUps = append(b.cleanUps, empty)
	dir, err := b.home.MakeDir(spoolFolder)
	b.server.Spool = spool.Dir(dir)
	return err
}

// keepHostKey reads the home's key, making it the first time.
func keepHostKey(h home.Home) ([]byte, error) {
	key, err := h.ReadSecret(hostKeyFile)
	if !errors.Is(err, fs.ErrNotExist) {
		return key, err
	}
	if key, err = tunnel.GenerateHostKey(); err != nil {
		return nil, err
	}
	return key, h.WriteFile(hostKeyFile, key)
}

func (b *Broker) listen(config Config, settings home.Settings) (ssh, bridge net.Listener, err error) {
	b.running = Running{PID: os.Getpid(), SSH: Off}
	if address := cmp.Or(config.SSHAddr, settings.SSH, DefaultSSHAddr); address != Off {
		if ssh, b.running.SSH, err = b.listenTCP(address, "--ssh"); err != nil {
			return nil, nil, err
		}
	}
	bridge, b.running.Bridge, err = b.listenTCP(cmp.Or(config.BridgeAddr, settings.Bridge, DefaultBridgeAddr), "--bridge")
	return ssh, bridge, err
}

// listenTCP also returns the address with its real port.
func (b *Broker) listenTCP(address, flag string) (net.Listener, string, error) {
	host, _, err := net.SplitHostPort(address)
	if err != nil {
		// A bare port means loopback, never every interface.
		host, address = "127.0.0.1", "127.0.0.1:"+address
	}
	listener, err := new(net.ListenConfig).Listen(b.life, "tcp", address)
	if tunnel.IsAddressInUse(err) {
		return nil, "", fault.New(fault.AddressInUse, "another program listens on %s", address).
			WithHint("Stop it, or choose another port: give `tabwire setup` or `tabwire broker` the flag %s 127.0.0.1:PORT.", flag)
	} else if err != nil {
		return nil, "", fault.New(fault.InvalidParams, "cannot listen on %s: %w", address, err).
			WithHint("Give %s an address of this machine, as HOST:PORT.", flag)
	}
	b.listeners = append(b.listeners, listener)
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	return listener, net.JoinHostPort(host, port), nil
}

// publish records the real addresses, for others to find and for the next start to reuse.
func (b *Broker) publish(config Config, settings home.Settings) error {
	// A throwaway browser must not move the ports that the person's own browser and links use.
	keep := settings.SetUp && config.Launch
	if !keep && (settings.SSH != b.running.SSH || settings.Bridge != b.running.Bridge) {
		settings.SSH, settings.Bridge = b.running.SSH, b.running.Bridge
		if err := b.home.SaveSettings(settings); err != nil {
			return err
		}
	}
	b.cleanUps = append(b.cleanUps, func() { _ = b.home.Remove(runningFile) })
	return b.home.Save(runningFile, runningVersion, b.running)
}
