package bridge

import (
	"encoding/json"
	"slices"

	"tabwire/auth/fault"
)

// maxTakenBack is how many such tabs a browser remembers, for calls that still name them.
const maxTakenBack = 50

func (b *Browser) noteTakeBack(released *message) {
	var how struct {
		TakenBack bool `json:"taken_back"`
	}
	tab := b.tab(released.Tab)
	if json.Unmarshal(released.Params, &how) != nil || !how.TakenBack || tab == nil {
		return
	}
	tab.takenBack.Store(true)
	b.mu.Lock()
	defer b.mu.Unlock()
	b.takenBack = append(b.takenBack[max(len(b.takenBack)+1-maxTakenBack, 0):], tab)
}

// TakenBack is nil, unless the person has taken the tab from its owner. Then it is the error that says so.
func (t *Tab) TakenBack() error {
	if !t.takenBack.Load() {
		return nil
	}
	return fault.New(fault.TabNotFound, "the person took tab %s back", t.ID).
		WithHint("It is theirs now. Ask them before you take up that work in another tab.")
}

// errMissingTab is why an owner has no tab with that id.
func (h *Hub) errMissingTab(owner, id string) error {
	for _, browser := range h.known() {
		browser.mu.Lock()
		taken := slices.Clone(browser.takenBack)
		browser.mu.Unlock()
		if at := slices.IndexFunc(taken, func(tab *Tab) bool { return tab.ID == id && tab.Owner == owner }); at >= 0 {
			return taken[at].TakenBack()
		}
	}
	return errTabNotFound()
}
