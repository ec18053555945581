package person

import (
	"testing"

	h "tabwire/e2e/harness"
)

func TestAHeadedIsolatedBrowserShowsItsPageAndTakesNoKey(t *testing.T) {
	d := desk()
	agent := allowed(t, "watched", P{"consent": []string{"isolated"}})
	page := h.NewSite(t).Page(`<title>Watched</title>`)
	d.turnTo(t, d.editor)
	typed := d.typeDuring(t, func() {
		agent.Text("session.start", P{"isolated": true, "headed": true})
		agent.Navigate(page)
		d.xdotool(t, "search", "--sync", "--onlyvisible", "--name", "^Watched")
	})
	h.Equal(t, d.takeTyped(t, "."), typed)
	agent.Text("session.end", nil)
}
