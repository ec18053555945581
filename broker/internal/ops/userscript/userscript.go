// Package userscript runs an agent's scripts in each page of a site. A session holds its own; the
// extension holds those that the person has let last.
package userscript

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/page"
)

const (
	maxScripts     = 16
	maxSourceBytes = 64 << 10
	maxNameBytes   = 40
	maxURLBytes    = 500
	nameCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"
)

// Handlers lists this domain's operations.
func Handlers() []page.Handler {
	return []page.Handler{
		page.Handle(api.UserscriptAdd, add),
		page.Handle(api.UserscriptKeep, keep),
		page.Handle(api.Userscripts, list),
		page.Handle(api.UserscriptRemove, remove),
	}
}

// shelf is a session's own scripts, oldest first.
type shelf struct {
	mu      sync.Mutex
	scripts []page.Userscript
}

func ownScripts(s *page.Session) []page.Userscript {
	own := page.State[shelf](s)
	own.mu.Lock()
	defer own.mu.Unlock()
	return slices.Clone(own.scripts)
}

// replace takes out the script of that name, and puts in those given.
func (s *shelf) replace(name string, with ...page.Userscript) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.scripts = slices.DeleteFunc(s.scripts, named(name)); len(s.scripts)+len(with) > maxScripts {
		return fault.New(fault.RateLimited, "this session already has %d userscripts", maxScripts).WithHint("Remove some with `userscript remove`.")
	}
	s.scripts = append(s.scripts, with...)
	return nil
}

func named(name string) func(page.Userscript) bool {
	return func(script page.Userscript) bool { return script.Name == name }
}

func identified(id string) func(page.Userscript) bool {
	return func(script page.Userscript) bool { return script.ID == id }
}

// offered lists the owner's scripts that are kept, or that the person is being asked about.
func offered(c *page.Call) (scripts []page.Userscript) {
	for _, script := range c.Browser.Access().Userscripts {
		if script.Owner == c.Caller.ID {
			scripts = append(scripts, script)
		}
	}
	return scripts
}

func shown(script page.Userscript, lasts string) api.Userscript {
	return api.Userscript{Name: script.Name, URL: script.URL, At: script.At, JS: script.JS, Lasts: lasts}
}

func errUnknown(name string) error {
	return fault.New(fault.UnknownHandle, "there is no userscript %q", api.ShortURL(name)).WithHint("List them with `userscript`.")
}

func newScript(c *page.Call, p api.UserscriptParams) (script page.Userscript, err error) {
	if p.Name == "" || len(p.Name) > maxNameBytes || strings.Trim(p.Name, nameCharacters) != "" {
		return script, fault.New(fault.InvalidParams, "a name is up to %d letters, digits, dots, dashes and underscores", maxNameBytes)
	}
	if (p.JS == "") == (p.File == "") {
		return script, fault.New(fault.InvalidParams, "give `js` or a `file`, and not both")
	}
	if p.File != "" {
		content, err := c.Files.Read(p.File, 1<<20)
		if err != nil {
			return script, err
		}
		p.JS = strings.ToValidUTF8(string(content), "\uFFFD")
	}
	if len(p.JS) > maxSourceBytes {
		return script, fault.New(fault.TooLarge, "the script is over %d KiB", maxSourceBytes>>10).WithHint("Have it load the rest from your dev server.")
	}
	address, err := api.CompleteURL(p.URL)
	if err != nil {
		return script, err
	}
	parsed, err := url.Parse(address)
	if err != nil || api.OriginOf(address) == "" || len(address) > maxURLBytes || strings.ContainsAny(strings.TrimSuffix(address, "*"), "*?#") {
		return script, fault.New(fault.InvalidParams, "`url` is an http or https origin, and optionally the start of a path").WithHint("For example: https://example.com/admin")
	}
	script = page.Userscript{Owner: c.Caller.ID, Name: p.Name, At: p.At, JS: p.JS, URL: api.OriginOf(address) + cmp.Or(strings.TrimSuffix(parsed.EscapedPath(), "*"), "/")}
	script.ID = fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", []string{script.Owner, script.Name, script.URL, script.At, script.JS})))
	return script, nil
}

func add(c *page.Call, p api.UserscriptParams) (api.Userscript, error) {
	script, err := newScript(c, p)
	if err != nil {
		return api.Userscript{}, err
	}
	main, err := page.Main(c)
	if err == nil {
		err = main.Call("userscript/syntax.js", "check", nil, script.JS)
	}
	if err == nil {
		err = page.State[shelf](c.Session).replace(script.Name, script)
	}
	if err != nil {
		return api.Userscript{}, err
	}
	retireEverywhere(c)
	return shown(script, api.LastsSession), install(c)
}

func list(c *page.Call, _ api.None) (api.UserscriptList, error) {
	result, lasting := api.UserscriptList{Userscripts: []api.Userscript{}}, offered(c)
	for _, script := range ownScripts(c.Session) {
		if !slices.ContainsFunc(lasting, identified(script.ID)) {
			result.Userscripts = append(result.Userscripts, shown(script, api.LastsSession))
		}
	}
	for _, script := range lasting {
		result.Userscripts = append(result.Userscripts, shown(script, map[bool]string{true: api.LastsKept, false: api.LastsAsked}[script.Kept]))
	}
	return result, nil
}

func remove(c *page.Call, p api.UserscriptName) (api.Done, error) {
	if !slices.ContainsFunc(slices.Concat(ownScripts(c.Session), offered(c)), named(p.Name)) {
		return api.Done{}, errUnknown(p.Name)
	}
	defer retireEverywhere(c)
	return api.Done{Message: "removed " + p.Name}, cmp.Or(
		page.State[shelf](c.Session).replace(p.Name),
		c.Browser.Request(c, "userscripts.remove", page.Params{"name": p.Name}, nil),
	)
}

func keep(c *page.Call, p api.UserscriptName) (api.Userscript, error) {
	const dropIt = "Do not ask again unless the person tells you to. The script still runs in this session."
	known := slices.Concat(ownScripts(c.Session), offered(c))
	at := slices.IndexFunc(known, named(p.Name))
	if at < 0 {
		return api.Userscript{}, errUnknown(p.Name)
	}
	if c.Browser.Access().Throwaway {
		return api.Userscript{}, fault.New(fault.Unsupported, "a launched browser has no person to ask, and keeps nothing").WithHint("Add the script in each session.")
	}
	script := known[at]
	if err := c.Browser.Request(c, "userscripts.offer", script, nil); fault.Is(err, fault.AccessDenied) {
		return api.Userscript{}, fault.From(err).WithHint(dropIt)
	} else if err != nil {
		return api.Userscript{}, err
	}
	var isKept bool
	err := c.Browser.Await(c, func() bool {
		now := offered(c)
		at := slices.IndexFunc(now, identified(script.ID))
		isKept = at >= 0 && now[at].Kept
		return at < 0 || isKept || !c.Browser.Connected()
	})
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		err = fault.New(fault.Timeout, "the person has not answered yet").WithHint("The prompt stays in the tabwire popup. Tell the person, and call this again.")
	case err != nil:
	case isKept:
		dropKept(c)
	case !c.Browser.Connected():
		err = fault.New(fault.NoBrowser, "the browser disconnected before the person answered")
	default:
		err = fault.New(fault.AccessDenied, "the person did not agree to keep the script").WithHint(dropIt)
	}
	return shown(script, api.LastsKept), err
}
