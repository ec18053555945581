package snapshot

import (
	"slices"
	"testing"
	"time"

	"tabwire/broker/api"
	"tabwire/broker/internal/logged"
	"tabwire/broker/internal/page/pagetest"
)

func TestInvestigateLeavesOutAForbiddenFramesErrors(t *testing.T) {
	p := pagetest.Open(t, "https://app.test/", pagetest.Frame{ID: "bank", Parent: pagetest.Main, URL: "https://bank.test/"})
	p.LogError(pagetest.Main, "no cart")
	p.LogError("bank", "no funds")
	console, done := logged.NewConsole(p.Call, time.Second)
	defer done()
	got, want := consoleErrors(p.Call, console, time.Time{}), []api.Problem{{Text: `"no cart"`, Count: 1}}
	if got.Total != 1 || !slices.Equal(got.Listed, want) {
		t.Errorf("got %+v, want only %+v", got, want)
	}
}
