package link

import (
	"testing"
	"time"

	"tabwire/auth/home"
	"tabwire/broker/api"
)

const (
	ourBroker   = "our broker"
	otherBroker = "another broker"
)

func load(t *testing.T, h home.Home) *offeredPorts {
	t.Helper()
	ports, err := loadOfferedPorts(h)
	if err != nil {
		t.Fatal(err)
	}
	return ports
}

func update(t *testing.T, ports *offeredPorts, broker string, opens ...api.Open) {
	t.Helper()
	for _, open := range opens {
		if err := ports.update(broker, open); err != nil {
			t.Fatal(err)
		}
	}
}

func TestOffersAreForOneBrokerAndOutlastTheLink(t *testing.T) {
	h := home.At(t.TempDir())
	ports := load(t, h)
	update(t, ports, ourBroker,
		api.Open{Offer: []int{0, 3000, 3001}}, api.Open{OfferHost: "db.test:80"}, api.Open{OfferHost: "old.test:80"},
		api.Open{Withdraw: []int{3001}}, api.Open{WithdrawHost: "old.test:80"},
	)
	for when, ports := range map[string]*offeredPorts{"at once": ports, "after a restart": load(t, h)} {
		for port, want := range map[int]bool{3000: true, 3001: false, 3002: false, 0: false} {
			if ports.mayDial(ourBroker, port) != want || ports.mayDial(otherBroker, port) {
				t.Errorf("%s, port %d: want %t for our broker, and false for another", when, port, want)
			}
		}
		for host, want := range map[string]bool{"db.test:80": true, "db.test:81": false, "old.test:80": false, "": false} {
			if ports.hasHost(ourBroker, host) != want || ports.hasHost(otherBroker, host) {
				t.Errorf("%s, host %q: want %t for our broker, and false for another", when, host, want)
			}
		}
	}
}

func TestTheOldestOfferMakesRoom(t *testing.T) {
	ports := load(t, home.At(t.TempDir()))
	var full api.Open
	for port := 1; port <= maxOffers; port++ {
		full.Offer = append(full.Offer, port)
	}
	update(t, ports, ourBroker, full, api.Open{Offer: []int{3000}})
	if ports.mayDial(ourBroker, 1) || !ports.mayDial(ourBroker, 2) || !ports.mayDial(ourBroker, 3000) {
		t.Errorf("want all but port 1, got %v", ports.Ports[ourBroker])
	}
}

func TestACallbacksOfferExpiresAndIsNotKept(t *testing.T) {
	h := home.At(t.TempDir())
	ports := load(t, h)
	update(t, ports, ourBroker, api.Open{Callback: 8400, Offer: []int{3000}})
	if !ports.mayDial(ourBroker, 8400) || ports.mayDial(otherBroker, 8400) {
		t.Error("the port should be open to our broker alone")
	}
	if load(t, h).mayDial(ourBroker, 8400) {
		t.Error("the offer outlasted the link")
	}
	ports.callbacks[callback{ourBroker, 8400}] = time.Now().Add(-time.Second)
	if ports.mayDial(ourBroker, 8400) {
		t.Error("an expired offer still holds")
	}
}
