package page_test

import (
	"context"
	"testing"

	"tabwire/bridge/bridgetest"
	"tabwire/broker/internal/page"
	"tabwire/broker/internal/page/pagetest"
)

const (
	addScript    = "Page.addScriptToEvaluateOnNewDocument"
	removeScript = "Page.removeScriptToEvaluateOnNewDocument"
)

// slowPage names a preloaded script "7", once answer is called.
func slowPage(t *testing.T) (p *pagetest.Page, answer func()) {
	p = pagetest.Open(t, appURL)
	p.Answer(addScript, func(bridgetest.Command) any { return page.Params{"identifier": "7"} })
	return p, p.Hold(addScript)
}

func expectRemoval(t *testing.T, p *pagetest.Page) {
	t.Helper()
	expect(t, "the script removed", p.AwaitSent(removeScript).Params["identifier"], "7")
	expect(t, "removals", len(p.Sent(removeScript)), 1)
}

func TestAPreloadStaysUntilRemovedAndIsRemovedOnce(t *testing.T) {
	p, answer := slowPage(t)
	answer()
	remove, err := page.Preload(p.Call, p.Call.Tab, "script")
	if err != nil {
		t.Fatal(err)
	}
	expect(t, "removals before remove", len(p.Sent(removeScript)), 0)
	remove()
	remove()
	expectRemoval(t, p)
}

func TestAPreloadThatIsNamedAfterRemoveIsRemoved(t *testing.T) {
	p, answer := slowPage(t)
	page.StartPreload(p.Call.Tab.Frame(top).Target(), "script").Remove()
	answer()
	expectRemoval(t, p)
}

func TestAPreloadThatIsNamedAfterItsCallEndedIsRemoved(t *testing.T) {
	p, answer := slowPage(t)
	ended, cancel := context.WithCancel(p.Call)
	cancel()
	if _, err := page.Preload(ended, p.Call.Tab, "script"); err == nil {
		t.Fatal("Preload did not wait for the page")
	}
	answer()
	expectRemoval(t, p)
}

func TestAPreloadBehindADialogIsRemoved(t *testing.T) {
	p, answer := slowPage(t)
	p.Emit(top, "Page.javascriptDialogOpening", page.Params{"type": "alert", "url": appURL})
	remove, err := page.Preload(p.Call, p.Call.Tab, "script")
	if err != nil {
		t.Fatal(err)
	}
	remove()
	answer()
	expectRemoval(t, p)
}
