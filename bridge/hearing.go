package bridge

import (
	"context"
	"slices"
	"strings"
	"sync"
)

// Hearing is how much of a tab's events one of its users wants. The most that any wants counts.
type Hearing int

const (
	// HearNoRequests leaves Chrome's Network domain off, which slows a page of many requests.
	HearNoRequests Hearing = iota
	// HearRecord is what a tab's record keeps: long texts are cut, and of a flood the newest is kept.
	HearRecord
	// HearWhole is for a CDP client.
	HearWhole
	hearings
)

// Chrome keeps response bodies in the tab's own process, up to these sizes.
const (
	maxBodyBytes      = 16 << 20
	maxAllBodiesBytes = 64 << 20
	maxPostDataBytes  = 64 << 10
)

// Hear states a user's wish until stop. It does not block.
func (t *Tab) Hear(wanted Hearing) (stop func()) {
	change := func(by int) {
		t.mu.Lock()
		t.hearers[wanted] += by
		t.mu.Unlock()
		for _, target := range t.Targets() {
			target.settleHearing()
		}
	}
	change(1)
	return sync.OnceFunc(func() { change(-1) })
}

func (t *Tab) hearing() Hearing {
	t.mu.Lock()
	defer t.mu.Unlock()
	for wanted, users := range slices.Backward(t.hearers[:]) {
		if users > 0 {
			return Hearing(wanted)
		}
	}
	return HearRecord
}

// Flush returns once the events that the extension and the page were holding back have been heard.
// withheld says that a page which holds the lines of a flood did not answer.
func (t *Tab) Flush(ctx context.Context) (withheld bool, err error) {
	var reply struct{ Withheld bool }
	err = t.Request(ctx, "ping", nil, &reply)
	return reply.Withheld, err
}

// heard is what a target has been told to send.
type heard struct {
	mu              sync.Mutex
	requests, whole bool
}

func (t *Target) settleHearing() {
	h, tab := &t.heard, t.Tab()
	h.mu.Lock()
	defer h.mu.Unlock()
	wanted := tab.hearing()
	if whole := wanted == HearWhole; whole != h.whole && t.Type == TargetPage {
		h.whole = whole
		tab.Browser.post(tab.command("events.whole", Params{"whole": whole}))
	}
	// Chrome applies no override of the network while the domain is off.
	requests := wanted > HearNoRequests || t.settings.any(func(method string) bool { return strings.HasPrefix(method, "Network.") })
	if requests == h.requests {
		return
	}
	if h.requests = requests; requests {
		t.Post("Network.enable", Params{"maxResourceBufferSize": maxBodyBytes, "maxTotalBufferSize": maxAllBodiesBytes, "maxPostDataSize": maxPostDataBytes})
	} else {
		t.Post("Network.disable", nil)
	}
}
