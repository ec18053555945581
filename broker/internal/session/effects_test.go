package session

import (
	"testing"

	"tabwire/bridge"
)

func TestEachPopupIsAwaitedOnce(t *testing.T) {
	var tab Tab
	for popup := range 2 {
		// Chrome may tell of one popup in both ways.
		tab.noteEvent(bridge.Event{Method: "Page.windowOpen", Params: []byte(`{}`)})
		tab.noteEvent(bridge.Event{Method: "Page.frameRequestedNavigation", Params: []byte(`{"disposition": "newTab"}`)})
		if !tab.AwaitsPopup() {
			t.Fatalf("popup %d is not awaited", popup)
		}
		if tab.effects.popups = append(tab.effects.popups, new(Tab)); tab.AwaitsPopup() {
			t.Fatalf("popup %d is awaited after it came", popup)
		}
	}
}
