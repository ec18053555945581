package forward

import (
	"errors"
	"fmt"
	"sync"

	"tabwire/auth/fault"
	"tabwire/broker/api"
)

const (
	// maxTroubles bounds the ports of one owner whose failures are remembered, since a page can call every port.
	maxTroubles = 256
	// maxTroubleRunes bounds a reason, which the owner's link may have worded.
	maxTroubleRunes = 300
)

// troubles holds why the last request to each localhost port of an owner did not reach a server.
type troubles struct {
	mu      sync.Mutex
	byOwner map[string]map[int]string
}

// set keeps a reason under both of a forward's ports. A nil reason says that it works.
func (t *troubles) set(f forward, reason *fault.Error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	known := t.byOwner[f.Owner]
	if reason == nil {
		delete(known, f.Port)
		delete(known, f.BrowserPort)
		return
	}
	if t.byOwner == nil {
		t.byOwner = map[string]map[int]string{}
	}
	if known == nil || len(known) >= maxTroubles {
		known = map[int]string{}
		t.byOwner[f.Owner] = known
	}
	known[f.Port] = api.Clip(sentence(reason), maxTroubleRunes)
	known[f.BrowserPort] = known[f.Port]
}

func (t *troubles) get(owner string, port int) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.byOwner[owner][port]
}

func (t *troubles) forget(owner string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.byOwner, owner)
}

// unforwarded stands for a port that has no forward, where one is wanted for its numbers.
func unforwarded(owner string, port int) forward {
	return forward{Owner: owner, server: server{Port: port}, BrowserPort: port}
}

func sentence(reason *fault.Error) string { return fmt.Sprintf("%s. %s", reason.Message, reason.Hint) }

// refusalIn is the link's own reason within an error, or nil for a stream that merely broke or worked.
func refusalIn(err error) *fault.Error {
	refusal, _ := errors.AsType[*fault.Error](err)
	return refusal
}

// errSilent is inside the error for a port that no server listens on.
var errSilent = errors.New("nothing listens")

func errNothingListens(port int) *fault.Error {
	return fault.New(fault.NavigationFailed, "%w on port %d of your machine", errSilent, port).WithHint("Start its server.")
}

func errNotForwarded(port int, why error) *fault.Error {
	if errors.Is(why, errSilent) {
		return fault.From(why)
	}
	return fault.From(why).Within("port %d is not forwarded", port)
}
