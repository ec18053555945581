package link

import (
	"errors"
	"io/fs"
	"maps"
	"slices"
	"sync"
	"time"

	"tabwire/auth/home"
	"tabwire/broker/api"
)

const (
	portsFile    = "offered-ports.json"
	portsVersion = 1
	// maxOffers bounds each list of one broker. The oldest goes first.
	maxOffers = 256
	// callbackOfferLifetime covers the longest wait for the person, and then the login.
	callbackOfferLifetime = api.MaxTimeout + api.CallbackLifetime
)

// offeredPorts is what each broker may have dialled from this machine. It is kept on disk because
// a broker's forwards outlive a link. Its maps are keyed by the broker's host key.
type offeredPorts struct {
	home home.Home
	mu   sync.Mutex

	Ports map[string][]int `json:"ports"`
	// Hosts holds other machines' servers, as HOST:PORT.
	Hosts     map[string][]string `json:"hosts,omitempty"`
	callbacks map[callback]time.Time
}

type callback struct {
	broker string
	port   int
}

func loadOfferedPorts(h home.Home) (*offeredPorts, error) {
	o := &offeredPorts{home: h, callbacks: map[callback]time.Time{}}
	if err := h.Load(portsFile, portsVersion, o); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if o.Ports == nil {
		o.Ports = map[string][]int{}
	}
	if o.Hosts == nil {
		o.Hosts = map[string][]string{}
	}
	return o, nil
}

// update takes in what a stream's first frame offers and withdraws.
func (o *offeredPorts) update(broker string, open api.Open) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if open.Callback != 0 {
		maps.DeleteFunc(o.callbacks, func(_ callback, until time.Time) bool { return time.Now().After(until) })
		o.callbacks[callback{broker, open.Callback}] = time.Now().Add(callbackOfferLifetime)
	}
	portsChanged := edit(o.Ports, broker, open.Offer, open.Withdraw)
	if hostsChanged := edit(o.Hosts, broker, []string{open.OfferHost}, []string{open.WithdrawHost}); !portsChanged && !hostsChanged {
		return nil
	}
	return o.home.Save(portsFile, portsVersion, o)
}

// edit ignores zero values.
func edit[T comparable](lists map[string][]T, broker string, offer, withdraw []T) (changed bool) {
	list := slices.DeleteFunc(slices.Clone(lists[broker]), func(each T) bool { return slices.Contains(withdraw, each) })
	for _, each := range offer {
		if each != *new(T) && !slices.Contains(list, each) {
			list = append(list, each)
		}
	}
	if slices.Equal(list, lists[broker]) {
		return false
	}
	lists[broker] = list[max(len(list)-maxOffers, 0):]
	return true
}

func (o *offeredPorts) hasPort(broker string, port int) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.Contains(o.Ports[broker], port)
}

func (o *offeredPorts) hasHost(broker, address string) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.Contains(o.Hosts[broker], address)
}

func (o *offeredPorts) mayDial(broker string, port int) bool {
	if o.hasPort(broker, port) {
		return true
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	return time.Now().Before(o.callbacks[callback{broker, port}])
}
