// Package jar reads and writes one origin's cookies, for operations and CDP clients alike.
package jar

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"net/url"
	"slices"
	"strings"
	"sync"

	"tabwire/auth/fault"
	"tabwire/broker/internal/page"
)

// Jar is the cookies of the origin that a call's tab shows, or with no tab of any that its owner may use.
// What it changes is put back when the session ends.
type Jar struct {
	Call   *page.Call
	Origin string
}

// Cookie is as chrome.cookies has it.
type Cookie struct {
	Name           string          `json:"name"`
	Value          string          `json:"value"`
	Domain         string          `json:"domain"`
	Path           string          `json:"path"`
	ExpirationDate float64         `json:"expirationDate,omitempty"`
	HTTPOnly       bool            `json:"httpOnly"`
	Secure         bool            `json:"secure"`
	SameSite       string          `json:"sameSite,omitempty"`
	PartitionKey   json.RawMessage `json:"partitionKey,omitempty"`
}

// SameSiteWord is the attribute as a Set-Cookie header spells it, or "".
func (k Cookie) SameSiteWord() string {
	return map[string]string{"strict": "Strict", "lax": "Lax", "no_restriction": "None"}[k.SameSite]
}

// ChromeSameSite is the reverse of SameSiteWord.
func ChromeSameSite(word string) string {
	return map[string]string{"strict": "strict", "lax": "lax", "none": "no_restriction"}[strings.ToLower(word)]
}

// cookieJournals names, for each browser, the extension's record of what a session overwrote.
type cookieJournals struct{ ids sync.Map }

// Host is the origin's, without its port.
func (j Jar) Host() string {
	parsed, err := url.Parse(j.Origin)
	if err != nil {
		return ""
	}
	return strings.TrimSuffix(parsed.Host, ":"+parsed.Port())
}

// Takes reports whether the origin is sent the cookies of that domain.
func (j Jar) Takes(domain string) bool {
	return domain == j.Host() || (strings.HasPrefix(domain, ".") && strings.HasSuffix("."+j.Host(), domain))
}

func (j Jar) request(method string, params page.Params, result any) error {
	if j.Call.Tab == nil {
		return j.Call.Browser.Request(j.Call, method, params, result)
	}
	return j.Call.Tab.Request(j.Call, method, params, result)
}

// List returns them by name.
func (j Jar) List() (all []Cookie, err error) {
	err = j.request("cookies.list", page.Params{"origin": j.Origin}, &all)
	slices.SortFunc(all, func(a, b Cookie) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), strings.Compare(a.Domain, b.Domain), strings.Compare(a.Path, b.Path))
	})
	return all, err
}

// Write changes all or none.
func (j Jar) Write(remove, set []Cookie) error {
	browser := j.Call.Browser
	journal, known := page.State[cookieJournals](j.Call.Session).ids.LoadOrStore(browser, rand.Text())
	if !known {
		j.Call.Session.Defer(func(ctx context.Context) {
			_ = browser.Request(ctx, "cookies.undo", page.Params{"journal": journal}, nil) // Nobody is left to tell.
		})
	}
	err := j.request("cookies.write", page.Params{"origin": j.Origin, "journal": journal, "remove": remove, "set": set}, nil)
	if fault.Is(err, fault.InvalidParams) {
		return fault.From(err).WithHint("A value may hold no ; or line break, and name and value 4,096 bytes at most. SameSite=None and a __Secure- or __Host- name need `secure`.")
	}
	return err
}
