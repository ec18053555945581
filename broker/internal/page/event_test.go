package page_test

import (
	"sync/atomic"
	"testing"

	"tabwire/bridge"
	"tabwire/broker/internal/page"
	"tabwire/broker/internal/page/pagetest"
)

// hears reports whether a listener gets an event that a frame's target sends.
func hears(p *pagetest.Page, frameID, method string, params page.Params) bool {
	var heard atomic.Bool
	defer p.Call.Tab.Listen(func(page.Event) { heard.Store(true) }, method)()
	p.Emit(frameID, method, params)
	return heard.Load()
}

func TestListenDropsAForbiddenFramesEventsHoweverTheyNameIt(t *testing.T) {
	p := mixedPage(t)
	for frame, want := range map[string]bool{
		top: true, "widget": true, "blank": true,
		"bank": false, "bank-in-widget": false, "app-in-bank": false, "blank-by-bank": false,
	} {
		for method, params := range map[string]page.Params{
			"Page.fileChooserOpened":          {"frameId": frame},
			"Page.documentOpened":             {"frame": page.Params{"id": frame}},
			"Debugger.scriptParsed":           {"executionContextAuxData": page.Params{"frameId": frame}},
			"Runtime.executionContextCreated": {"context": page.Params{"auxData": page.Params{"frameId": frame}}},
			"Runtime.bindingCalled":           {"executionContextId": p.World(frame)},
		} {
			expect(t, method+" of "+frame, hears(p, frame, method, params), want)
		}
	}
}

func TestAnEventThatNamesNoFrameIsJudgedByItsTarget(t *testing.T) {
	p := mixedPage(t)
	for target, want := range map[string]bool{top: true, "widget": true, "bank": false, "app-in-bank": false} {
		expect(t, target, hears(p, target, "DOM.documentUpdated", nil), want)
	}
}

func TestAForbiddenPageTellsOnlyOfLeavingAndOfDetaching(t *testing.T) {
	p := pagetest.Open(t, bankURL)
	expect(t, "a load", hears(p, top, "Page.loadEventFired", nil), false)
	for url, want := range map[string]bool{appURL: true, bankURL: false} {
		expect(t, "a navigation to "+url, hears(p, top, "Page.frameStartedNavigating", page.Params{"frameId": top, "url": url}), want)
	}
	expect(t, "a detach", hears(p, top, bridge.EventDetached, nil), true)
}
