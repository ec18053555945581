package broker

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"slices"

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

// serveDevcontainers starts, changes or stops the watch at the person's request.
func (b *Broker) serveDevcontainers(s *stream) error {
	if err := s.requireAdmin(); err != nil {
		return err
	}
	var request api.DevcontainersRequest
	if err := s.ReceiveWithin(tunnel.StallTimeout, tunnel.FrameMessage, &request); err != nil {
		return err
	}
	b.attachments.switching.Lock()
	defer b.attachments.switching.Unlock()
	info := &api.DevcontainersInfo{}
	var err error
	if request.Stop {
		err = b.detachDevcontainers()
	} else if err = b.attachDevcontainers(request); err == nil {
		info = b.attachments.describeWatch()
	}
	if err != nil {
		return err
	}
	return s.Send(tunnel.FrameMessage, info)
}

func (b *Broker) attachDevcontainers(request api.DevcontainersRequest) error {
	all := &b.attachments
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
	all.mu.Lock()
	before := *cmp.Or(all.stored.Devcontainers, &storedWatch{})
	all.mu.Unlock()
	wanted.Terms, wanted.Setup = *cmp.Or(terms, &before.Terms), request.Apply(before.Setup)
	lasting := storedWatch{Terms: wanted.Terms, Setup: wanted.Setup}
	for _, engine := range wanted.Engines {
		lasting.Engines = append(lasting.Engines, engine.Lasting())
	}
	if err := b.changeAttachments(func(stored *storedAttachments) { stored.Devcontainers = &lasting }); err != nil {
		return err
	}
	b.stopWatch()
	err = b.eachWatched(func(name string, stored storedAttachment) error {
		owner, known := b.store.Owner(name)
		setup, newTerms := request.Apply(stored.Setup), known && terms != nil && !reflect.DeepEqual(*terms, owner.Terms)
		if !stored.Idle && stored.Stopped == nil && !newTerms && slices.Equal(setup.Args(), stored.Args()) {
			return nil
		}
		all.take(name, nil, errAttachedAnew)
		if newTerms {
			if _, err := b.store.Issue(name, *terms); err != nil {
				return err
			}
		}
		return b.attachInBackground(name, storedAttachment{Target: stored.Target, Setup: setup, Watched: true})
	})
	b.startWatch(wanted).tried.Wait()
	return err
}

func (b *Broker) detachDevcontainers() error {
	if err := b.changeAttachments(func(stored *storedAttachments) { stored.Devcontainers = nil }); err != nil {
		return err
	}
	b.stopWatch()
	return b.eachWatched(func(name string, _ storedAttachment) error { return b.disconnect(name, true) })
}

// eachWatched visits the attachments that a watch made, and returns the first failure.
func (b *Broker) eachWatched(visit func(string, storedAttachment) error) (err error) {
	all := &b.attachments
	all.deciding.Lock()
	defer all.deciding.Unlock()
	for name, stored := range all.watched() {
		err = cmp.Or(err, visit(name, stored))
	}
	return err
}

func (all *attachments) watched() map[string]storedAttachment {
	all.mu.Lock()
	defer all.mu.Unlock()
	watched := maps.Clone(all.stored.Attachments)
	maps.DeleteFunc(watched, func(_ string, stored storedAttachment) bool { return !stored.Watched })
	return watched
}

// adopt sees to it that a running devcontainer is attached, unless the person said otherwise.
func (w *watch) adopt(c carrier.Container, isNew bool) error {
	b, all := w.broker, &w.broker.attachments
	all.deciding.Lock()
	defer all.deciding.Unlock()
	name, stored, a := all.leadingTo(c)
	all.mu.Lock()
	wasRevoked := slices.ContainsFunc(all.stored.Revoked, c.IsPlaceOf)
	all.mu.Unlock()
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
	all.take(name, nil, errAttachedAnew)
	binary := stored.Target.Binary
	stored.Target, stored.Stopped = c.ByFolder().Lasting(), nil
	stored.Target.Binary = binary
	return b.attachInBackground(name, stored)
}

// addOwner makes the owner before its first tunnel, so that `owners` shows a failure, and `detach` and `revoke` work at once.
func (w *watch) addOwner(c carrier.Container) error {
	b, all := w.broker, &w.broker.attachments
	if len(all.watched()) >= maxWatchedOwners {
		return fault.New(fault.RateLimited, "the watch is at its limit of %d owners", maxWatchedOwners).
			WithHint("Run `tabwire revoke OWNER` for projects that are gone.")
	}
	name := b.freeName(c)
	if _, err := b.store.Issue(name, w.Terms); err != nil {
		return err
	}
	b.log.Info("a devcontainer started", "owner", name)
	return b.attachInBackground(name, storedAttachment{Target: c.ByFolder().Lasting(), Setup: w.Setup, Watched: true, Untried: true})
}

// freeName makes a name that no owner has, from a devcontainer's folder.
func (b *Broker) freeName(c carrier.Container) string {
	isFree := func(name string) bool {
		_, known := b.store.Owner(name)
		b.attachments.mu.Lock()
		defer b.attachments.mu.Unlock()
		return name != "" && !known && b.attachments.running[name] == nil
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
func (all *attachments) leadingTo(c carrier.Container) (name string, stored storedAttachment, running *attachment) {
	all.mu.Lock()
	defer all.mu.Unlock()
	candidates := maps.Clone(all.stored.Attachments)
	for owner, a := range all.running {
		// It may not be stored yet, or be on its way to another place.
		if kept, ok := candidates[owner]; !ok || !c.IsPlaceOf(kept.Target) {
			kept.Target = a.target
			candidates[owner] = kept
		}
	}
	const stopped, idle, trying, connected = 1, 2, 3, 4
	best := 0
	for _, owner := range slices.Sorted(maps.Keys(candidates)) {
		rank, a := stopped, all.running[owner]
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

// describeWatch is nil unless devcontainers are watched for.
func (all *attachments) describeWatch() *api.DevcontainersInfo {
	w := all.watch.Load()
	if w == nil {
		return nil
	}
	info := &api.DevcontainersInfo{Setup: w.Setup}
	for _, engine := range w.engines {
		info.Engines = append(info.Engines, api.EngineInfo{Name: engine.name(), Error: cmp.Or(engine.outage.Load(), engine.refusal.Load())})
	}
	all.mu.Lock()
	defer all.mu.Unlock()
	turnedAway := slices.Clone(all.stored.Revoked)
	for _, stored := range all.stored.Attachments {
		if stored.Idle && isDevcontainer(stored.Target) {
			turnedAway = append(turnedAway, stored.Target)
		}
	}
	// The place may have another owner by now.
	for _, a := range all.running {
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
