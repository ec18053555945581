package page_test

import (
	"strings"
	"testing"

	"tabwire/auth/fault"
	"tabwire/broker/internal/page"
	"tabwire/broker/internal/page/pagetest"
)

const (
	top     = pagetest.Main
	appURL  = "https://app.test/home"
	bankURL = "https://bank.test/account?id=secret"
)

// mixedPage is a permitted page with a frame of each kind. Each frame's name is its id.
func mixedPage(t *testing.T) *pagetest.Page {
	frames := []pagetest.Frame{
		{ID: "widget", Parent: top, URL: "https://widget.test/w?size=1", OwnProcess: true},
		{ID: "bank-in-widget", Parent: "widget", URL: bankURL},
		{ID: "bank", Parent: top, URL: bankURL, OwnProcess: true},
		{ID: "app-in-bank", Parent: "bank", URL: "https://app.test/paid?id=secret", OwnProcess: true},
		{ID: "blank-in-bank", Parent: "bank", URL: "about:blank"},
		{ID: "blank", Parent: top, URL: "about:blank"},
		{ID: "blank-by-bank", Parent: top, URL: "about:blank", Maker: "https://bank.test"},
		{ID: "blob-by-bank", Parent: top, URL: "blob:https://bank.test/secret"},
	}
	for i := range frames {
		frames[i].Name = frames[i].ID
	}
	return pagetest.Open(t, appURL, frames...)
}

func expect[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// outcome is the code of an error, or "ok".
func outcome(err error) fault.Code {
	if err == nil {
		return ok
	}
	return fault.From(err).Code
}

const ok fault.Code = "ok"

func joined[T any](items []T, text func(T) string) string {
	var texts []string
	for _, item := range items {
		texts = append(texts, text(item))
	}
	return strings.Join(texts, " ")
}

func TestFramesLeaveOutWhatAForbiddenFrameEmbeds(t *testing.T) {
	tab := mixedPage(t).Call.Tab
	expect(t, "frames", joined(tab.Frames(), page.Slot.ID), "main widget bank-in-widget bank blank blank-by-bank blob-by-bank")
	expect(t, "forbidden frames", joined(tab.ForbiddenFrames(), page.Slot.ID), "bank-in-widget bank blank-by-bank blob-by-bank")
}

func TestAForbiddenFrameTellsOnlyItsOrigin(t *testing.T) {
	tab := mixedPage(t).Call.Tab
	for _, row := range []struct {
		id        string
		permit    fault.Code
		url, site string
		name      string
	}{
		{top, ok, appURL, appURL, ""},
		{"widget", ok, "https://widget.test/w?size=1", "https://widget.test/w?size=1", "widget"},
		{"blank", ok, "about:blank", appURL, "blank"},
		{"bank", fault.URLForbidden, "https://bank.test", "https://bank.test", ""},
		{"bank-in-widget", fault.URLForbidden, "https://bank.test", "https://bank.test", ""},
		{"blank-in-bank", fault.URLForbidden, "https://bank.test", "https://bank.test", ""},
		{"blank-by-bank", fault.URLForbidden, "https://bank.test", "https://bank.test", ""},
		{"blob-by-bank", fault.URLForbidden, "https://bank.test", "https://bank.test", ""},
		{"app-in-bank", fault.URLForbidden, "https://app.test", "https://app.test", ""},
	} {
		slot := tab.Frame(row.id)
		expect(t, row.id+": Permit", outcome(slot.Permit()), row.permit)
		expect(t, row.id+": URL", slot.URL(), row.url)
		expect(t, row.id+": Site", slot.Site(), row.site)
		expect(t, row.id+": Name", slot.Name(), row.name)
	}
	expect(t, "a frame that is gone", outcome(tab.Frame("gone").Permit()), fault.StaleRef)
}

func TestALaterDenyClosesFramesThatAHandlerHolds(t *testing.T) {
	p := mixedPage(t)
	tab := p.Call.Tab
	widget := tab.Frame("widget")
	expect(t, "before the deny", outcome(widget.Permit()), ok)

	p.Deny("widget.test")
	expect(t, "Permit", outcome(widget.Permit()), fault.URLForbidden)
	expect(t, "URL", widget.URL(), "https://widget.test")
	expect(t, "forbidden frames", joined(tab.ForbiddenFrames(), page.Slot.ID), "widget bank blank-by-bank blob-by-bank")

	p.Deny("app.test")
	expect(t, "the tab's Permit", outcome(tab.Permit()), fault.URLForbidden)
	expect(t, "the tab's URL", tab.URL(), "https://app.test")
	expect(t, "frames", joined(tab.Frames(), page.Slot.ID), top)
}

func TestAForbiddenTabsURLIsOnlyItsOrigin(t *testing.T) {
	for url, want := range map[string]string{
		bankURL:                                  "https://bank.test",
		"https://me:secret@bank.test:8443#token": "https://bank.test:8443",
		"https://bank.test?mail=me@secret.test":  "https://bank.test",
		"blob:https://bank.test/secret":          "https://bank.test",
	} {
		expect(t, url, pagetest.Open(t, url).Call.Tab.URL(), want)
	}
}
