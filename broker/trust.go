package broker

import (
	"errors"
	"io/fs"
	"net"
	"strconv"

	"tabwire/auth"
	"tabwire/bridge"
)

const (
	browsersFile    = "browsers.json"
	browsersVersion = 1
)

// storedBrowsers holds the id of the profile that each browser name belongs to.
type storedBrowsers struct {
	Names map[string]string `json:"names"`
}

// hubConfig keeps no names for a launched browser, whose profile never comes back.
func (b *Broker) hubConfig(config Config, secret string) (bridge.Config, error) {
	hub := bridge.Config{Secret: secret, Log: b.log}
	if config.Launch {
		return hub, nil
	}
	var stored storedBrowsers
	if err := b.home.Load(browsersFile, browsersVersion, &stored); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return hub, err
	}
	hub.Names, hub.KeepNames = stored.Names, func(names map[string]string) {
		if err := b.home.Save(browsersFile, browsersVersion, storedBrowsers{names}); err != nil {
			b.log.Warn("cannot record the browsers' names", "reason", err)
		}
	}
	return hub, nil
}

// ownPorts lists the ports that the broker listens on.
func (b *Broker) ownPorts() []int {
	var ports []int
	for _, address := range []string{b.running.Bridge, b.running.SSH} {
		_, text, _ := net.SplitHostPort(address) // "off" has none.
		if port, err := strconv.Atoi(text); err == nil {
			ports = append(ports, port)
		}
	}
	return ports
}

// roster describes the owners to browsers.
func (b *Broker) roster() []bridge.Owner {
	var owners []bridge.Owner
	for _, stored := range b.server.Store.Owners() {
		owners = append(owners, bridge.Owner{
			ID: stored.ID, Name: stored.Name, Remote: stored.Name != auth.LocalOwner, Scopes: stored.Identity().Scopes, Sites: stored.Sites, From: b.from(stored),
			Isolated: b.isolated.Count(stored.ID),
		})
	}
	return owners
}
