package api

import (
	"fmt"
	"strings"
	"time"

	"tabwire/auth"
)

const storageUndoHelp = "When the session ends the former value comes back, unless the page has written its own since."

// The cookies and web storage of the origin that a tab shows.
var (
	Cookies = declare[None, CookieList](NeedsPage, readOnly, untrusted, Spec{
		Name: "cookies", Summary: "List the cookies of the tab's host, without their values.",
		Group: GroupStorage, Scope: auth.ScopeStorage,
	})
	CookiesGet = declare[CookieName, StoredValue](NeedsPage, readOnly, untrusted, Spec{
		Name: "cookies.get", Summary: "One cookie's value.", Example: `{"name": "theme"}`, Args: []string{"name"},
		Group: GroupStorage, Scope: auth.ScopeStorage, Solo: true,
	})
	CookiesSet = declare[CookiesSetParams, Done](NeedsPage, changes, trusted, Spec{
		Name: "cookies.set", Summary: "Set a cookie for the tab's host.", Details: storageUndoHelp,
		Example: `{"name": "theme", "value": "dark"}`, Args: []string{"name", "value"},
		Group: GroupStorage, Scope: auth.ScopeStorage,
	})
	CookiesClear = declare[CookiesClearParams, Done](NeedsPage, changes, trusted, Spec{
		Name: "cookies.clear", Summary: "Remove one cookie of the tab's host, or all.", Details: storageUndoHelp,
		Example: `{"all": true}`, Args: []string{"name"},
		Group: GroupStorage, Scope: auth.ScopeStorage,
	})
	CookiesExport = declare[CookiesExportParams, SavedFile](NeedsPage, readOnly, trusted, Spec{
		Name: "cookies.export", Summary: "Save the host's cookies, with their values, for curl or wget.",
		Example: `{"file": "cookies.txt"}`, Args: []string{"file"},
		Group: GroupStorage, Scope: auth.ScopeStorage, Solo: true,
	})
	Storage = declare[StorageListParams, StorageKeys](NeedsPage, readOnly, untrusted, Spec{
		Name: "storage", Summary: "List the keys of the origin's local and session storage, without their values.", Args: []string{"match"},
		Group: GroupStorage, Scope: auth.ScopeStorage,
	})
	StorageGet = declare[StorageGetParams, StoredValue](NeedsPage, readOnly, untrusted, Spec{
		Name: "storage.get", Summary: "One value of local or session storage.", Example: `{"key": "cart"}`, Args: []string{"key"},
		Group: GroupStorage, Scope: auth.ScopeStorage, Solo: true,
	})
	StorageSet = declare[StorageSetParams, Done](NeedsPage, changes, trusted, Spec{
		Name: "storage.set", Summary: "Set a value in local or session storage.", Details: storageUndoHelp,
		Example: `{"key": "cart", "value": "[]"}`, Args: []string{"key", "value"},
		Group: GroupStorage, Scope: auth.ScopeStorage,
	})
	StorageClear = declare[StorageClearParams, Done](NeedsPage, changes, trusted, Spec{
		Name: "storage.clear", Summary: "Remove one key of local or session storage, or all.", Details: storageUndoHelp,
		Example: `{"all": true}`, Args: []string{"key"},
		Group: GroupStorage, Scope: auth.ScopeStorage,
	})
	StorageSave = declare[StorageSaveParams, OriginState](NeedsPage, readOnly, trusted, Spec{
		Name: "storage.save", Summary: "Save the origin's cookies and web storage, under a name or in a file.",
		Details: "A named state stays in the broker until the session ends, so its secrets never leave the browser's machine. " +
			"A file is in the form of Playwright's storage state.",
		Example: `{"name": "signed-in"}`, Args: []string{"name"},
		Group: GroupStorage, Scope: auth.ScopeStorage, Solo: true,
	})
	StorageRestore = declare[StorageRestoreParams, OriginState](NeedsPage, changes, trusted, Spec{
		Name: "storage.restore", Summary: "Replace the origin's cookies and web storage with a saved state.",
		Details: "The state must be of the origin that the tab shows. " + storageUndoHelp,
		Example: `{"name": "signed-in"}`, Args: []string{"name"},
		Group: GroupStorage, Scope: auth.ScopeStorage,
	})
	History = declare[HistoryParams, HistoryResult](NeedsGrant, readOnly, untrusted, Spec{
		Name: "history", Summary: "Search the browser's history.",
		Details: "It needs the person's consent to history, and leaves out sites that the policy or the token closes.",
		Example: `{"text": "invoice"}`, Args: []string{"text"},
		Group: GroupStorage, Scope: auth.ScopeStorage, Consent: ConsentHistory,
	})
)

// Cookie is a cookie without its value.
type Cookie struct {
	Name string `json:"name"`
	// Domain starts with a dot if subdomains get the cookie too.
	Domain      string    `json:"domain"`
	Path        string    `json:"path"`
	Bytes       int       `json:"bytes"`
	Expires     time.Time `json:"expires,omitzero"`
	HTTPOnly    bool      `json:"http_only,omitempty"`
	Secure      bool      `json:"secure,omitempty"`
	SameSite    string    `json:"same_site,omitempty"`
	Partitioned bool      `json:"partitioned,omitempty"`
}

func (c Cookie) String() string {
	words := []string{fmt.Sprintf("%q %s%s %s", c.Name, c.Domain, c.Path, ByteSize(int64(c.Bytes)))}
	add := func(holds bool, word string) {
		if holds {
			words = append(words, word)
		}
	}
	add(c.HTTPOnly, "HttpOnly")
	add(c.Secure, "Secure")
	add(c.SameSite != "", "SameSite="+c.SameSite)
	add(c.Partitioned, "Partitioned")
	add(!c.Expires.IsZero(), "until "+c.Expires.Format(time.DateOnly))
	return OneLine(strings.Join(words, " "))
}

// CookieList is a host's cookies, on every path.
type CookieList struct {
	Cookies []Cookie `json:"cookies"`
}

// Text implements Result.
func (l CookieList) Text() string { return linesOr(stringsOf(l.Cookies), "no cookies") }

// CookiePlace tells apart cookies of one name.
type CookiePlace struct {
	Domain string `json:"domain,omitempty" help:"As cookies lists it; a leading dot takes in subdomains"`
	Path   string `json:"path,omitempty" help:"Such as /api"`
}

// CookieName is the parameters of CookiesGet.
type CookieName struct {
	Name string `json:"name" help:"The cookie's name" is:"required"`
	CookiePlace
}

// CookiesSetParams is the parameters of CookiesSet.
type CookiesSetParams struct {
	CookieName
	Value    string   `json:"value" help:"Its value" is:"required"`
	Lifetime Duration `json:"lifetime,omitempty" help:"From now; default: when the browser closes"`
	HTTPOnly bool     `json:"http_only,omitempty" help:"Hide it from scripts"`
	Secure   bool     `json:"secure,omitempty" help:"Only over https"`
	SameSite string   `json:"same_site,omitempty" help:"Its SameSite attribute" enum:"strict,lax,none"`
}

// CookiesClearParams is the parameters of CookiesClear.
type CookiesClearParams struct {
	Name string `json:"name,omitempty" help:"The cookie's name"`
	All  bool   `json:"all,omitempty" help:"Every cookie that cookies lists"`
	CookiePlace
}

// CookiesExportParams is the parameters of CookiesExport.
type CookiesExportParams struct {
	File   string `json:"file,omitempty" help:"Save here" kind:"outfile"`
	Format string `json:"format,omitempty" help:"A cookie jar, or the Cookie header for the tab's URL" enum:"netscape,header" default:"netscape"`
}

// SavedFile is a file that an operation wrote.
type SavedFile struct {
	File         string `json:"file"`
	Bytes        int64  `json:"bytes"`
	MaskedFrames int    `json:"masked_frames,omitempty"`
}

// Text implements Result.
func (f SavedFile) Text() string {
	return Lines(f.File+" "+ByteSize(f.Bytes), maskedNote(f.MaskedFrames))
}

// StoredValue is a cookie's value, or one of web storage.
type StoredValue struct {
	// Value is all of it, or its start if there is a File.
	Value string `json:"value"`
	File  string `json:"file,omitempty"`
}

// Text implements Result.
func (v StoredValue) Text() string {
	if v.File != "" {
		return Lines(v.Value, "(all of it is in "+v.File+")")
	}
	return v.Value
}

// StorageListParams is the parameters of Storage.
type StorageListParams struct {
	Match string `json:"match,omitempty" help:"Only keys with this text"`
	Limit int    `json:"limit,omitempty" help:"Most to return" default:"100" min:"1" max:"5000"`
}

// StorageKey is an entry of web storage without its value.
type StorageKey struct {
	Area string `json:"area"`
	Key  string `json:"key"`
	// Length is the value's, in characters.
	Length int `json:"length"`
}

func (k StorageKey) String() string {
	return fmt.Sprintf("%s %q (%d)", k.Area, Clip(k.Key, maxEntryRunes), k.Length)
}

// StorageKeys is an origin's keys.
type StorageKeys struct {
	Origin string       `json:"origin"`
	Keys   []StorageKey `json:"keys"`
	More   int          `json:"more,omitempty"`
}

// Text implements Result.
func (k StorageKeys) Text() string {
	return Lines(linesOr(stringsOf(k.Keys), "no keys"), leftOut(k.More))
}

func leftOut(more int) string {
	if more == 0 {
		return ""
	}
	return fmt.Sprintf("… %d more", more)
}

// StorageEntry names one value of web storage.
type StorageEntry struct {
	Key  string `json:"key" help:"The key" is:"required"`
	Area string `json:"area,omitempty" help:"Which storage" enum:"local,session" default:"local"`
}

// StorageGetParams is the parameters of StorageGet.
type StorageGetParams struct {
	StorageEntry
	File string `json:"file,omitempty" help:"Write the value here" kind:"outfile"`
}

// StorageSetParams is the parameters of StorageSet.
type StorageSetParams struct {
	StorageEntry
	Value string `json:"value" help:"Its value" is:"required"`
}

// StorageClearParams is the parameters of StorageClear.
type StorageClearParams struct {
	Key  string `json:"key,omitempty" help:"The key"`
	All  bool   `json:"all,omitempty" help:"Every key"`
	Area string `json:"area,omitempty" help:"Only this storage; default: both" enum:"local,session"`
}

// StorageSaveParams is the parameters of StorageSave.
type StorageSaveParams struct {
	Name string `json:"name,omitempty" help:"Keep it in the session under this name"`
	File string `json:"file,omitempty" help:"Or write it here" kind:"outfile"`
}

// StorageRestoreParams is the parameters of StorageRestore.
type StorageRestoreParams struct {
	Name string `json:"name,omitempty" help:"From storage save" kind:"handle"`
	File string `json:"file,omitempty" help:"Or a file from storage save or Playwright" kind:"infile"`
}

// OriginState counts what was saved or restored.
type OriginState struct {
	Origin  string `json:"origin"`
	Cookies int    `json:"cookies"`
	Local   int    `json:"local"`
	Session int    `json:"session"`
	File    string `json:"file,omitempty"`
}

// Text implements Result.
func (s OriginState) Text() string {
	return Lines(fmt.Sprintf("%s: %s, %s, %s", s.Origin, Count(s.Cookies, "cookie"), Count(s.Local, "local key"), Count(s.Session, "session key")), s.File)
}

// HistoryParams is the parameters of History.
type HistoryParams struct {
	Words  string   `json:"text,omitempty" help:"Words of the title or URL"`
	Within Duration `json:"within,omitempty" help:"How far back, such as 48h; default: all"`
	Limit  int      `json:"limit,omitempty" help:"Most to return" default:"20" min:"1" max:"200"`
}

// Visit is a page in the browser's history. Secrets in its URL are redacted.
type Visit struct {
	URL    string    `json:"url"`
	Title  string    `json:"title"`
	Last   time.Time `json:"last"`
	Visits int       `json:"visits"`
}

func (v Visit) String() string {
	return fmt.Sprintf("%s %q %s", v.Last.Format("2006-01-02 15:04"), v.Title, ShortURL(v.URL))
}

// HistoryResult is the pages found, the latest first.
type HistoryResult struct {
	Pages []Visit `json:"pages"`
}

// Text implements Result.
func (r HistoryResult) Text() string { return linesOr(stringsOf(r.Pages), "no pages") }
