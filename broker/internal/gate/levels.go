package gate

import (
	"slices"
	"strings"

	"tabwire/auth"
	"tabwire/auth/fault"
	"tabwire/bridge"
	"tabwire/broker/api"
)

// Use is what a call does to the site that it works on.
type Use int

const (
	// Looks reads, or moves about. Every level allows it.
	Looks Use = iota
	// Acts does one thing that the person can be asked about.
	Acts
	// Controls can do anything there without being seen to, as a script or the session's cookie can.
	Controls
)

var (
	controllingScopes = []auth.Scope{auth.ScopeEval, auth.ScopeCDP, auth.ScopeStorage}
	controllingOps    = []string{"fetch", "rules.add", "rules.auth", "rules.replay"}
	// lookingOps change only the tab, or let go of something. Each step of a replay is judged by itself.
	lookingOps = []string{
		"navigate", "back", "next", "reload", "replay", "scroll", "hover", "key.up", "mouse.up", "dialog.dismiss",
		"handoff", "network.capture", "patch.rollback", "rules.remove",
	}
	lookingFamilies = []string{"tabs", "windows", "emulate", "highlight"}
)

// UseOf counts an operation that changes something as an action unless it is known to be less.
func UseOf(request *api.Decoded) Use {
	op := request.Op
	family, _, _ := strings.Cut(op.Name, ".")
	switch {
	case slices.Contains(controllingOps, op.Name), slices.ContainsFunc(request.Scopes(), func(scope auth.Scope) bool { return slices.Contains(controllingScopes, scope) }):
		return Controls
	case op == api.Audit.Operation: // It presses keys.
		return Acts
	case !op.Changes, op.Scope == auth.ScopeRead, slices.Contains(lookingOps, op.Name), slices.Contains(lookingFamilies, family):
		return Looks
	}
	return Acts
}

// levelAt is bridge.LevelAct for a URL that has no level to go by, since Permit refuses it or it has no site.
func (f Facts) levelAt(raw string) (level, pattern string) {
	site, ok := auth.SiteOf(strings.TrimPrefix(raw, "blob:"))
	if !ok {
		return bridge.LevelAct, ""
	}
	if level = f.Access.Level(f.Caller.ID, site); level == bridge.LevelAct || f.Permit(raw) != nil {
		return bridge.LevelAct, ""
	}
	return level, site.Pattern()
}

const levelHint = "Only the person can change that, with Change in the tabwire popup."

// PermitControl says whether the level of a URL's site lets the caller control it.
func (f Facts) PermitControl(raw string) error {
	level, site := f.levelAt(raw)
	if level == bridge.LevelAct {
		return nil
	}
	allowed, instead := "only look at", "Read it with `snapshot` or `read`."
	if level == bridge.LevelAsk {
		allowed, instead = "act only step by step on", "Use `click`, `fill` and the other actions, which they are asked about."
	}
	return fault.New(fault.URLForbidden, "the person lets you %s %s, so scripts, fetch, storage, rules and CDP clients are refused there", allowed, site).
		WithHint("%s %s", instead, levelHint)
}

// PermitFor is Permit for what a request would do there. request may be nil.
func (f Facts) PermitFor(request *api.Decoded, raw string) error {
	if err := f.Permit(raw); err != nil || request == nil {
		return err
	}
	if err := f.PermitControl(raw); err != nil && UseOf(request) == Controls {
		return err
	}
	return nil
}

// PermitAction judges an action on a page with frames at these URLs, any of which its input may reach.
// It returns the site that the person must first be asked about, if there is one.
func (f Facts) PermitAction(urls ...string) (askAbout string, err error) {
	for _, raw := range urls {
		switch level, site := f.levelAt(raw); {
		case level == bridge.LevelAct:
		case level != bridge.LevelAsk:
			return "", fault.New(fault.AccessDenied, "the person lets you only look at %s, which this tab shows", site).
				WithHint("You can read, scroll and navigate. To have them do this step, use `handoff`. %s", levelHint)
		case askAbout == "":
			askAbout = site
		}
	}
	return askAbout, nil
}
