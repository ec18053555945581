package api

import (
	"fmt"
	"time"

	"tabwire/auth"
)

// Scripts that run in each page of a site.
var (
	UserscriptAdd = declare[UserscriptParams, Userscript](NeedsPage, changes, trusted, Spec{
		Name: "userscript.add", Summary: "Run a script in each page under a URL, in this session's tabs.",
		Details: "It is the body of an async function, run in the top frame's own world: now if the tab shows such a page, and after each load. " +
			"One of the same name is replaced. It ends with the session, unless the person agrees to `userscript keep`.",
		Example: `{"name": "debug", "url": "https://example.com", "js": "window.DEBUG = true"}`, Args: []string{"name", "url", "js"},
		Group: GroupInspect, Scope: auth.ScopeEval, PreparesTab: true,
	})
	UserscriptKeep = declare[UserscriptName, Userscript](NeedsGrant, changes, trusted, Spec{
		Name: "userscript.keep", Summary: "Ask the person to let a userscript outlast the session, and wait for the answer.",
		Details: "They see its code in the popup. A kept script runs in the tabs of all this owner's sessions in that browser, " +
			"until either side removes it or the grant ends. It never runs in a tab that the owner does not hold.",
		Example: `{"name": "debug"}`, Args: []string{"name"},
		Group: GroupInspect, Scope: auth.ScopeEval, Solo: true, Timeout: 2 * time.Minute,
	})
	Userscripts = declare[None, UserscriptList](NeedsGrant, readOnly, trusted, Spec{
		Name: "userscript", Summary: "List this session's userscripts, and the owner's kept ones.",
		Group: GroupInspect, Scope: auth.ScopeEval,
	})
	UserscriptRemove = declare[UserscriptName, Done](NeedsGrant, changes, trusted, Spec{
		Name: "userscript.remove", Summary: "Remove a userscript, kept or not. What it did to an open page stays until a reload.",
		Example: `{"name": "debug"}`, Args: []string{"name"},
		Group: GroupInspect, Scope: auth.ScopeEval,
	})
)

// UserscriptParams is the parameters of UserscriptAdd.
type UserscriptParams struct {
	Name string `json:"name" help:"Letters, digits, dots, dashes and underscores" is:"required"`
	URL  string `json:"url" help:"An origin, and optionally the start of a path" kind:"url" is:"required"`
	JS   string `json:"js,omitempty" help:"The script"`
	File string `json:"file,omitempty" help:"Or a file of it" kind:"infile"`
	At   string `json:"at,omitempty" help:"Before the page's own scripts, or once its DOM is there" enum:"start,ready" default:"ready"`
}

// UserscriptName names a userscript.
type UserscriptName struct {
	Name string `json:"name" help:"From userscript" kind:"handle" is:"required"`
}

// How long a Userscript lasts.
const (
	LastsSession = "session"
	LastsAsked   = "asked"
	LastsKept    = "kept"
)

// Userscript is a script for the pages under a URL.
type Userscript struct {
	Name  string `json:"name"`
	URL   string `json:"url"`
	At    string `json:"at"`
	Lasts string `json:"lasts"`
	JS    string `json:"js"`
}

func (s Userscript) String() string {
	lasts := map[string]string{LastsSession: "for this session", LastsAsked: "waiting for the person", LastsKept: "kept"}[s.Lasts]
	return fmt.Sprintf("%s %s at %s, %s, %s", s.Name, ShortURL(s.URL), s.At, ByteSize(int64(len(s.JS))), lasts)
}

// Text implements Result.
func (s Userscript) Text() string { return s.String() }

// UserscriptList is a session's userscripts, then its owner's.
type UserscriptList struct {
	Userscripts []Userscript `json:"userscripts"`
}

// Text implements Result.
func (l UserscriptList) Text() string { return linesOr(stringsOf(l.Userscripts), "no userscripts") }
