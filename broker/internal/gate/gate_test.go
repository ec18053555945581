package gate

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"tabwire/auth"
	"tabwire/auth/fault"
	"tabwire/bridge"
	"tabwire/broker/api"
)

// forwards has the owner's port 3000 where it is, its 5173 moved to 5183, and another owner's 8000.
type forwards struct{}

func (forwards) BrowserPorts(string) map[int]int { return map[int]int{3000: 3000, 5183: 5173} }

func (forwards) Check(_ string, site auth.Site) error {
	if site.IsLoopback() && site.Port == 8000 {
		return fault.New(fault.URLForbidden, "another owner's")
	}
	return nil
}

type given func(*Facts)

// factsOf starts from a remote owner with every scope, whose grant lists app.test.
func factsOf(changes ...given) Facts {
	f := Facts{
		Caller:   Caller{Identity: auth.Identity{ID: "id", Name: "dev", Scopes: auth.AllScopes}},
		Access:   bridge.Access{Grants: map[string]bridge.Grant{"id": {Sites: []string{"app.test"}}}},
		OwnPorts: []int{7721}, Forwards: forwards{},
	}
	for _, change := range changes {
		change(&f)
	}
	return f
}

func grant(g bridge.Grant) given        { return func(f *Facts) { f.Access.Grants["id"] = g } }
func tokenSites(sites ...string) given  { return func(f *Facts) { f.Caller.Sites = sites } }
func scopes(scopes ...auth.Scope) given { return func(f *Facts) { f.Caller.Scopes = scopes } }
func policy(lines string) given         { return func(f *Facts) { f.Policy = parse(lines) } }
func confirmed(lines string) given      { return func(f *Facts) { f.Access.Policy = parse(lines) } }

func parse(lines string) auth.Policy {
	rules, err := auth.ParsePolicy(lines)
	if err != nil {
		panic(err)
	}
	return rules
}

var (
	allSites     = grant(bridge.Grant{Reach: bridge.ReachAll})
	noGrant      = func(f *Facts) { clear(f.Access.Grants) }
	paused       = func(f *Facts) { f.Access.Paused = true }
	launched     = func(f *Facts) { clear(f.Access.Grants); f.Access.Throwaway = true }
	local        = func(f *Facts) { f.Caller.Name = auth.LocalOwner }
	onSocket     = func(f *Facts) { f.Caller.OnBrokerSocket = true }
	brokenPolicy = func(f *Facts) { f.PolicyError = fault.New(fault.InvalidFile, "line 2") }
)

// verdict is "ok", or the code followed by what the person would be asked for.
func verdict(err error) string {
	if err == nil {
		return "ok"
	}
	words := []string{string(fault.From(err).Code)}
	if lack, ok := errors.AsType[*Ungranted](err); ok && errors.Is(err, ErrUngranted) {
		words = slices.Concat(words, []string{"asks"}, lack.Request.Sites, lack.Request.Consents)
	}
	return strings.Join(words, " ")
}

func TestPermit(t *testing.T) {
	for _, row := range []struct {
		url, want string
		given     []given
	}{
		{"https://app.test/a", "ok", nil},
		{"WSS://chat.app.test", "ok", nil},
		{"blob:https://app.test/1", "ok", nil},
		{"https://notapp.test", "url_forbidden asks notapp.test", nil},
		{"https://app.test@bank.test", "url_forbidden asks bank.test", nil},
		{"blob:https://bank.test/1", "url_forbidden asks bank.test", nil},
		{"https://app.test", "url_forbidden asks app.test", []given{noGrant}},
		{"https://bank.test", "ok", []given{allSites}},
		{"https://bank.test", "ok", []given{launched}},

		{"about:blank#top", "ok", nil},
		{"about:srcdoc", "ok", nil},
		{"blob:null/1", "ok", nil},
		{"data:text/html,", "ok", nil},
		{"about:settings", "page_restricted", []given{launched}},
		{"Chrome://settings", "page_restricted", []given{launched}},
		{"view-source:https://app.test", "page_restricted", nil},
		{"file:///etc/passwd", "url_forbidden", []given{launched}},
		{"javascript:1", "url_forbidden", []given{launched}},
		{"chrome-extension://a/b", "url_forbidden", []given{launched}},
		{"http://", "url_forbidden", []given{launched}},
		{"", "url_forbidden", []given{launched}},

		{"http://localhost:3000", "ok", nil},
		{"http://tenant.localhost:3000", "ok", nil},
		{"http://localhost:3000", "url_forbidden asks localhost:3000", []given{noGrant}},
		{"http://localhost:9000", "url_forbidden asks localhost:9000", []given{allSites}},
		{"http://localhost:9000", "ok", []given{grant(bridge.Grant{Sites: []string{"localhost:9000"}})}},
		{"http://localhost:9000", "ok", []given{local}},
		{"http://localhost:8000", "url_forbidden", []given{launched}},
		{"http://localhost:7721", "url_forbidden", []given{local}},
		{"http://rebound.test:7721", "url_forbidden", []given{allSites}},

		// What no grant can lift prompts nobody.
		{"https://bank.test", "url_forbidden", []given{policy("deny bank.test")}},
		{"https://www.bank.test", "url_forbidden", []given{launched, policy("deny bank.test")}},
		{"https://bank.test", "url_forbidden", []given{allSites, confirmed("deny bank.test")}},
		{"https://bank.test", "url_forbidden", []given{allSites, policy("allow app.test")}},
		{"https://bank.test", "url_forbidden", []given{allSites, tokenSites("app.test")}},
		{"https://bank.test", "url_forbidden asks bank.test", []given{tokenSites("bank.test"), policy("allow bank.test")}},
		{"https://app.test", "url_forbidden", []given{brokenPolicy}},

		{"http://localhost:5183", "ok", []given{tokenSites("localhost:5173")}},
		{"http://localhost:5183", "ok", []given{policy("allow localhost:5173")}},
		{"http://localhost:3000", "url_forbidden", []given{tokenSites("localhost:5173")}},
		{"http://localhost:5183", "url_forbidden", []given{policy("deny localhost:5183")}},
	} {
		if got := verdict(factsOf(row.given...).Permit(row.url)); got != row.want {
			t.Errorf("%q, given %+v: got %s, want %s", row.url, factsOf(row.given...), got, row.want)
		}
	}
}

func decode(t *testing.T, call string) *api.Decoded {
	name, params, _ := strings.Cut(call, " ")
	op, err := api.Lookup(name)
	if err != nil {
		t.Fatal(err)
	}
	request, err := op.Decode(json.RawMessage(params))
	if err != nil {
		t.Fatal(err)
	}
	return request
}

// decide asks in the runner's order.
func decide(f Facts, request *api.Decoded) error {
	err := f.Caller.MayRequest(request)
	if err == nil && request.Op.Needs >= api.NeedsBrowser {
		err = f.Admit(request)
	}
	for _, url := range request.Values(api.KindURL) {
		if err == nil {
			err = f.PermitParam(request, url)
		}
	}
	return err
}

func TestACall(t *testing.T) {
	for _, row := range []struct {
		call, want string
		given      []given
	}{
		{`owners`, "ok", []given{local, onSocket}},
		{`owners`, "access_denied", []given{local}},
		{`owners`, "access_denied", []given{onSocket}},

		{`snapshot`, "ok", []given{scopes(auth.ScopeRead)}},
		{`click {"target": "a"}`, "scope_missing", []given{scopes(auth.ScopeRead)}},
		{`wait {"js": "1"}`, "scope_missing", []given{scopes(auth.ScopeRead)}},

		{`status`, "ok", []given{paused, noGrant}},
		{`access`, "ok", []given{noGrant, brokenPolicy}},
		{`access`, "paused", []given{paused}},
		{`tabs`, "paused", []given{paused, noGrant}},
		{`tabs`, "access_denied asks", []given{noGrant}},
		{`tabs`, "invalid_file", []given{brokenPolicy}},

		{`history`, "access_denied asks history", nil},
		{`history`, "access_denied asks history", []given{noGrant}},
		{`history`, "ok", []given{grant(bridge.Grant{Consents: []string{"history"}})}},
		{`history`, "ok", []given{launched}},

		{`navigate {"url": "app.test"}`, "ok", nil},
		{`navigate {"url": "bank.test"}`, "url_forbidden asks bank.test", nil},
		{`navigate {"url": "bank.test"}`, "access_denied asks bank.test", []given{noGrant}},
		{`navigate {"url": "bank.test"}`, "access_denied asks", []given{noGrant, policy("deny bank.test")}},
		{`navigate {"url": "localhost:9000"}`, "access_denied asks", []given{noGrant}},
		{`navigate {"url": "data:text/html,"}`, "unsupported", nil},
		{`fetch {"url": "data:text/html,"}`, "ok", nil},
		{`fetch {"url": "data:text/html,"}`, "scope_missing", []given{scopes(api.Fetch.Scope)}},

		{`open {"url": "https://login.test"}`, "ok", []given{noGrant}},
		{`open {"url": "https://login.test"}`, "url_forbidden", []given{policy("deny login.test")}},
	} {
		if got := verdict(decide(factsOf(row.given...), decode(t, row.call))); got != row.want {
			t.Errorf("%s, given %+v: got %s, want %s", row.call, factsOf(row.given...), got, row.want)
		}
	}
}

func TestARunningCallIsBarredByAPauseOrALostGrant(t *testing.T) {
	got := fmt.Sprint(verdict(factsOf().Barred(api.Tabs.Operation)), ", ", verdict(factsOf(paused).Barred(api.Tabs.Operation)), ", ", verdict(factsOf(noGrant).Barred(api.Tabs.Operation)))
	if got != "ok, paused, access_denied" {
		t.Error(got)
	}
}

func TestAnOwnerServesOnlyItsOwnForwards(t *testing.T) {
	for url, want := range map[string]bool{
		"http://localhost:3000/a": true, "blob:http://localhost:5183/1": true,
		"http://localhost:5173": false, "http://localhost:8000": false, "http://app.test:3000": false, "about:blank": false,
	} {
		if factsOf().Serves(url) != want {
			t.Errorf("%s: want %v", url, want)
		}
	}
}

func TestOnlyATokenThatReadsPagesHearsOfThem(t *testing.T) {
	for _, scope := range auth.AllScopes {
		want := scope == auth.ScopeRead || scope == auth.ScopeAct || scope == auth.ScopeEval
		if factsOf(scopes(scope)).Caller.MayHearOfPages() != want {
			t.Errorf("%s: want %v", scope, want)
		}
	}
}
