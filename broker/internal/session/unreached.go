package session

import (
	"slices"

	"tabwire/bridge"
	"tabwire/broker/internal/activity"
)

// maxUnreached keeps a page that calls many dead ports from flooding a result.
const maxUnreached = 5

// Explainer says why a tab's request failed, where the broker knows more than Chrome's reason. It must not block.
type Explainer func(tab *bridge.Tab, url, failure string) string

// ExplainWith sets the manager's one Explainer, before any session starts.
func (m *Manager) ExplainWith(explain Explainer) { m.explain = explain }

// unreached is why a frame's request reached no server.
type unreached struct {
	site, why string
	told      bool
}

// Explain implements activity.Listener.
func (t *Tab) Explain(request activity.Request) string {
	why := t.Session.manager.explain(t.Tab, request.URL, request.Failure)
	site := request.Site
	if request.Type == "document" {
		site = t.URL()
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if why != "" && len(t.unreached) < maxUnreached && !slices.ContainsFunc(t.unreached, func(each unreached) bool { return each.why == why }) {
		t.unreached = append(t.unreached, unreached{site: site, why: why})
	}
	return why
}

// takeUnreached returns the reasons that no result has given yet.
func (c *Call) takeUnreached(tab *Tab) (notes []string) {
	tab.mu.Lock()
	untold := slices.DeleteFunc(slices.Clone(tab.unreached), func(each unreached) bool { return each.told })
	for i := range tab.unreached {
		tab.unreached[i].told = true
	}
	tab.mu.Unlock()
	for _, each := range untold {
		if c.Permit(each.site) == nil {
			notes = append(notes, "a request failed: "+each.why)
		}
	}
	return notes
}

// ForgetUnreached is for a call whose own error gives the reason.
func (t *Tab) ForgetUnreached() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.unreached = nil
}
