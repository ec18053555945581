package attach

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"slices"

	"tabwire/broker/internal/server"

	"tabwire/auth"
	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/tunnel"
	"tabwire/tunnel/carrier"
)

const (
	// maxWatchedOwners stops a loop that starts containers in ever new folders from filling the store.
	maxWatchedOwners = 256
	// maxRevokedPlaces is how many revoked devcontainers are remembered. One that is forgotten has to be allowed anew.
	maxRevokedPlaces = 256
)

// ServeDevcontainers starts, changes or stops the watch at the person's request.
func (m *Manager) ServeDevcontainers(s *server.Stream) error {
	var request api.DevcontainersRequest
	if err := s.ReceiveWithin(tunnel.StallTimeout, tunnel.FrameMessage, &request); err != nil {
		return err
	}
	m.switching.Lock()
	defer m.switching.Unlock()
	info := &api.DevcontainersInfo{}
	var err error
	if request.Stop {
		err = m.detachDevcontainers()
	} else if err = m.attachDevcontainers(request); err == nil {
		info = m.DescribeWatch()
	}
	if err != nil {
		return err
	}
	return s.Send(tunnel.FrameMessage, info)
}

func (m *Manager) attachDevcontainers(request api.DevcontainersRequest) error {
	var wanted storedWatch
	if json.Unmarshal(request.Engines, &wanted.Engines) != nil || len(wanted.Engines) == 0 {
		return fault.New(fault.ProtocolError, "the request names no engine")
	}
	if request.Lifetime != 0 {
		return fault.New(fault.InvalidParams, "a token that is renewed at each rebuild can have no lifetime")
	}
	terms, err := givenTerms(request.TokenTerms)
	if err != nil {
		return err
	}
	m.mu.Lock()
	before := *cmp.Or(m.stored.Devcontainers, &storedWatch{})
	m.mu.Unlock()
	wanted.Terms, wanted.Setup = *cmp.Or(terms, &before.Terms), request.Apply(before.Setup)
	lasting := storedWatch{Terms: wanted.Terms, Setup: wanted.Setup}
	for _, engine := range wanted.Engines {
		lasting.Engines = append(lasting.Engines, engine.Lasting())
	}
	if err := m.changeAttachments(func(stored *storedAttachments) { stored.Devcontainers = &lasting }); err != nil {
		return err
	}
	m.stopWatch()
	err = m.eachWatched(func(name string, stored storedAttachment) error {
		owner, known := m.store.Owner(name)
		setup, newTerms := request.Apply(stored.Setup), known && terms != nil && !reflect.DeepEqual(*terms, owner.Terms)
		if !stored.Idle && stored.Stopped == nil && !newTerms && slices.Equal(setup.Args(), stored.Args()) {
			return nil
		}
		m.take(name, nil, errAttachedAnew)
		if newTerms {
			if _, err := m.store.Issue(name, *terms); err != nil {
				return err
			}
		}
		return m.attachInBackground(name, storedAttachment{Target: stored.Target, Setup: setup, Watched: true})
	})
	m.startWatch(wanted).tried.Wait()
	return err
}

func (m *Manager) detachDevcontainers() error {
	if err := m.changeAttachments(func(stored *storedAttachments) { stored.Devcontainers = nil }); err != nil {
		return err
	}
	m.stopWatch()
	return m.eachWatched(func(name string, _ storedAttachment) error { return m.disconnect(name, true) })
}

// eachWatched visits the attachments that a watch made, and returns the first failure.
func (m *Manager) eachWatched(visit func(string, storedAttachment) error) (err error) {
	m.deciding.Lock()
	defer m.deciding.Unlock()
	for name, stored := range m.watched() {
		err = cmp.Or(err, visit(name, stored))
	}
	return err
}

func (m *Manager) watched() map[string]storedAttachment {
	m.mu.Lock()
	defer m.mu.Unlock()
	watched := maps.Clone(m.stored.Attachments)
	maps.DeleteFunc(watched, func(_ string, stored storedAttachment) bool { return !stored.Watched })
	return watched
}

// adopt sees to it that a running devcontainer is attached, unless the person said otherwise.
func (w *watch) adopt(c carrier.Container, isNew bool) error {
	m := w.manager
	m.deciding.Lock()
	defer m.deciding.Unlock()
	name, stored, a := m.leadingTo(c)
	m.mu.Lock()
	wasRevoked := slices.ContainsFunc(m.stored.Revoked, c.IsPlaceOf)
	m.mu.Unlock()
	switch {
	case a == nil && wasRevoked:
		return nil
	case name == "":
		return w.addOwner(c)
	case a != nil && (stored.Target.Kind == carrier.Devcontainer || c.IsNamedBy(stored.Target) || a.connected.Load()):
		a.wakeUp()
		return nil
	case a == nil && (stored.Idle || !isNew || stored.Stopped == nil || stored.Stopped.Code == fault.Unauthorized):
		return nil
	}
	// A rebuild has left the stored name behind, or may have mended what stopped the attachment.
	m.take(name, nil, errAttachedAnew)
	binary := stored.Target.Binary
	stored.Target, stored.Stopped = c.ByFolder().Lasting(), nil
	stored.Target.Binary = binary
	return m.attachInBackground(name, stored)
}

// addOwner makes the owner before its first tunnel, so that `owners` shows a failure, and `detach` and `revoke` work at once.
func (w *watch) addOwner(c carrier.Container) error {
	m := w.manager
	if len(m.watched()) >= maxWatchedOwners {
		return fault.New(fault.RateLimited, "the watch is at its limit of %d owners", maxWatchedOwners).
			WithHint("Run `tabwire revoke OWNER` for projects that are gone.")
	}
	name := m.freeName(c)
	if _, err := m.store.Issue(name, w.Terms); err != nil {
		return err
	}
	m.log.Info("a devcontainer started", "owner", name)
	return m.attachInBackground(name, storedAttachment{Target: c.ByFolder().Lasting(), Setup: w.Setup, Watched: true, Untried: true})
}

// freeName makes a name that no owner has, from a devcontainer's folder.
func (m *Manager) freeName(c carrier.Container) string {
	isFree := func(name string) bool {
		_, known := m.store.Owner(name)
		m.mu.Lock()
		defer m.mu.Unlock()
		return name != "" && !known && m.running[name] == nil
	}
	base := cmp.Or(auth.PlainName(filepath.Base(c.Project)), "devcontainer")
	qualified := filepath.Base(filepath.Dir(c.Project)) + "-" + base
	if c.Variant != "" {
		qualified = base + "-" + c.Variant
	}
	for _, name := range []string{base, auth.PlainName(qualified)} {
		if isFree(name) {
			return name
		}
	}
	for n := 2; ; n++ {
		if name := fmt.Sprintf("%.55s-%d", base, n); isFree(name) {
			return name
		}
	}
}

// leadingTo finds the owner that stands for a container, and its attachment if that runs. Of several, the liveliest wins.
func (m *Manager) leadingTo(c carrier.Container) (name string, stored storedAttachment, running *attachment) {
	m.mu.Lock()
	defer m.mu.Unlock()
	candidates := maps.Clone(m.stored.Attachments)
	for owner, a := range m.running {
		// It may not be stored yet, or be on its way to another place.
		if kept, ok := candidates[owner]; !ok || !c.IsPlaceOf(kept.Target) {
			kept.Target = a.target
			candidates[owner] = kept
		}
	}
	const stopped, idle, trying, connected = 1, 2, 3, 4
	best := 0
	for _, owner := range slices.Sorted(maps.Keys(candidates)) {
		rank, a := stopped, m.running[owner]
		switch {
		case a != nil && a.connected.Load():
			rank = connected
		case a != nil:
			rank = trying
		case candidates[owner].Idle:
			rank = idle
		}
		if rank > best && c.IsPlaceOf(candidates[owner].Target) {
			best, name, stored, running = rank, owner, candidates[owner], a
		}
	}
	return name, stored, running
}

// DescribeWatch is nil unless devcontainers are watched for.
func (m *Manager) DescribeWatch() *api.DevcontainersInfo {
	w := m.watch.Load()
	if w == nil {
		return nil
	}
	info := &api.DevcontainersInfo{Setup: w.Setup}
	for _, engine := range w.engines {
		info.Engines = append(info.Engines, api.EngineInfo{Name: engine.name(), Error: cmp.Or(engine.outage.Load(), engine.refusal.Load())})
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	turnedAway := slices.Clone(m.stored.Revoked)
	for _, stored := range m.stored.Attachments {
		if stored.Idle && isDevcontainer(stored.Target) {
			turnedAway = append(turnedAway, stored.Target)
		}
	}
	// The place may have another owner by now.
	for _, a := range m.running {
		turnedAway = slices.DeleteFunc(turnedAway, a.target.SamePlace)
	}
	for _, target := range turnedAway {
		info.LeftOut = append(info.LeftOut, target.String())
	}
	slices.Sort(info.LeftOut)
	return info
}

func isDevcontainer(target carrier.Target) bool {
	return target.Kind == carrier.Devcontainer || target.Project != ""
}
