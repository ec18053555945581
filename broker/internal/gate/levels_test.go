package gate

import (
	"errors"
	"strings"
	"testing"

	"tabwire/auth/fault"
	"tabwire/bridge"
	"tabwire/broker/api"
)

// levelled acts on app.test, asks on shop.test except for its help pages, and only looks anywhere else.
var levelled = grant(bridge.Grant{Reach: bridge.ReachAll, Level: bridge.LevelLook, Levels: map[string]string{
	"app.test": bridge.LevelAct, "shop.test": bridge.LevelAsk, "help.shop.test": bridge.LevelAct,
}})

func TestUseOf(t *testing.T) {
	for want, calls := range map[Use][]string{
		Looks: {`snapshot`, `screenshot`, `network`, `navigate {"url": "a.test"}`, `scroll`, `wait {"text": "a"}`, `tabs.close`, `dialog.dismiss`, `handoff {"message": "a"}`},
		Acts: {
			`click {"target": "a"}`, `press {"key": "Enter"}`, `form.fill {"fields": {"a": "b"}}`, `dismiss`, `dialog.accept`, `dialog.expect {"answer": "accept"}`, `audit`,
			`patch.text {"target": "a", "text": "b"}`, `upload {"target": "a", "file": "b"}`,
		},
		Controls: {`eval {"js": "1"}`, `wait {"js": "1"}`, `fetch {"url": "a.test"}`, `cdp.send {"method": "A.b"}`, `cookies`, `storage.save`, `rules.add {"match": "a"}`},
	} {
		for _, call := range calls {
			if got := UseOf(decode(t, call)); got != want {
				t.Errorf("%s: got %d, want %d", call, got, want)
			}
		}
	}
	if connection, err := api.CDPConnection.Decode(nil); err != nil || UseOf(connection) != Controls {
		t.Error("a CDP client does not count as control", err)
	}
}

func TestOnlyActAllowsControl(t *testing.T) {
	for _, row := range []struct {
		call, url, want string
		given           given
	}{
		{`eval {"js": "1"}`, "https://app.test", "ok", levelled},
		{`eval {"js": "1"}`, "https://help.shop.test", "ok", levelled},
		{`eval {"js": "1"}`, "about:blank", "ok", levelled},
		{`eval {"js": "1"}`, "https://www.shop.test", "url_forbidden", levelled},
		{`eval {"js": "1"}`, "blob:https://bank.test/1", "url_forbidden", levelled},
		{`eval {"js": "1"}`, "http://localhost:3000", "url_forbidden", levelled},
		{`snapshot`, "https://bank.test", "ok", levelled},
		// As release 0.1.0 stored it.
		{`eval {"js": "1"}`, "https://bank.test", "ok", allSites},
		{`eval {"js": "1"}`, "https://bank.test", "url_forbidden", grant(bridge.Grant{Reach: bridge.ReachAll, Level: "from a newer extension"})},
	} {
		if got := verdict(factsOf(row.given).PermitFor(decode(t, row.call), row.url)); got != row.want {
			t.Errorf("%s on %s: got %s, want %s", row.call, row.url, got, row.want)
		}
	}
	if got := verdict(decide(factsOf(levelled), decode(t, `fetch {"url": "shop.test"}`))); got != "url_forbidden" {
		t.Error("a fetch's own URL:", got)
	}
}

func TestAnActionGoesByTheStrictestFrame(t *testing.T) {
	for frames, want := range map[string]string{
		"https://app.test about:blank":        "ok",
		"https://app.test https://shop.test":  "ok shop.test",
		"https://shop.test https://bank.test": "access_denied",
		// No input reaches a forbidden frame anyway.
		"https://app.test https://closed.test": "ok",
	} {
		site, err := factsOf(levelled, policy("deny closed.test")).PermitAction(strings.Fields(frames)...)
		if got := strings.TrimSpace(verdict(err) + " " + site); got != want {
			t.Errorf("%s: got %s, want %s", frames, got, want)
		}
	}
}

func TestARefusalCarriesItsURLAndANoPromptsNobody(t *testing.T) {
	for _, who := range []given{noGrant, scopes(api.Navigate.Scope)} {
		lack, _ := errors.AsType[*Ungranted](decide(factsOf(who), decode(t, `navigate {"url": "https://bank.test/pay"}`)))
		if lack.Request.URL != "https://bank.test/pay" {
			t.Errorf("the prompt would show %q", lack.Request.URL)
		}
		for no, want := range map[string]string{"denied": "said no", bridge.NoTakenBack: "took back"} {
			if err := lack.Refused(fault.AccessDenied, no); verdict(err) != "access_denied" || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: %s: %v", no, verdict(err), err)
			}
		}
	}
}

func TestWordingNamesElementsAndNothingThatIsTyped(t *testing.T) {
	const field, button = `textbox "Card" [e1]`, `button "Save" [e2]`
	for _, row := range []struct {
		call   string
		labels []string
		want   string
	}{
		{`click {"target": "e2"}`, []string{button}, `click "Save", clicked "Save"`},
		{`click {"target": "e2"}`, []string{`button#go [e2]`}, `click an unnamed button, clicked an unnamed button`},
		{`click {"target": "text=4111"}`, nil, `click an element, clicked an element`},
		{`fill {"target": "e1", "text": "4111"}`, []string{field}, `fill in "Card", filled in "Card"`},
		{`type {"text": "4111"}`, []string{`div.editor "4111" [e3]`}, `type into a field, typed into a field`},
		{`form.fill {"fields": {"e1": "4111"}, "submit": "e2"}`, []string{field, button}, `fill in "Card" and click "Save", filled in "Card" and clicked "Save"`},
		{`form.fill {"fields": {"e1": "4111"}}`, nil, `fill in a form, filled in a form`},
		{`press {"key": "Enter"}`, []string{field}, `press Enter in "Card", pressed Enter in "Card"`},
		{`press {"key": "Control+a"}`, nil, `press Control+a, pressed Control+a`},
		{`press {"key": "Shift+Digit4"}`, nil, `press a key, pressed a key`},
		{`key.down {"key": "x"}`, nil, `press a key, pressed a key`},
		{`navigate {"url": "a.test/?token=4111"}`, nil, `open a page, opened a page`},
		{`cookies.set {"name": "a", "value": "4111"}`, nil, `use cookies set, used cookies set`},
	} {
		if present, past := Wording(decode(t, row.call), row.labels...); present+", "+past != row.want {
			t.Errorf("%s: got %s, %s", row.call, present, past)
		}
	}
	for name := range verbs {
		if _, err := api.Lookup(name); err != nil && name != api.CDPConnection.Name && name != api.CDPIsolatedConnection.Name {
			t.Error(err)
		}
	}
}
