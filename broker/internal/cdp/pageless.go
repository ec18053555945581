package cdp

import (
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"tabwire/auth"
	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/jar"
	"tabwire/broker/internal/session"
)

// maxPageless is as many as the extension can put back.
const maxPageless = 1000

// pageless is the cookies that a session's clients set for sites that no tab showed, by origin.
// They are all that a client sees of such a site's jar.
type pageless struct {
	mu  sync.Mutex
	set map[string][]jar.CookieParam
}

// pagelessSite finds an origin that the owner may control and that is sent the cookie. A cookie names no port, and a grant may.
func pagelessSite(call *session.Call, cookie jar.CookieParam) (cookieSite, error) {
	host := strings.TrimPrefix(cookie.Host(), ".")
	origins := []string{api.OriginOf(cookie.URL), "http://" + host, "https://" + host}
	for _, pattern := range slices.Concat(call.Browser.Access().Grants[call.Caller.ID].Sites, call.Caller.Sites) {
		origins = append(origins, "http://"+pattern)
	}
	for _, origin := range origins {
		site, ok := auth.SiteOf(origin)
		if !ok || !(jar.Jar{Origin: origin}).Takes(cookie.Host()) {
			continue
		}
		// Its dev server may be yet to be forwarded.
		isOwnServer := site.IsLocalhost() && call.RequireScope(auth.ScopeForward) == nil && call.Gate.PermitByPolicy(call, origin) == nil
		if isOwnServer || call.Permit(origin) == nil {
			return cookieSite{origin: origin}, call.Gate.PermitControl(call, origin)
		}
	}
	return cookieSite{}, fault.New(fault.URLForbidden, "this owner may use no site at %.80q, so its cookies are out of reach", host).
		WithHint("Open a page of that site first, which asks the person. With `tabwire cdp --isolated`, any cookie can be set.")
}

func (p *pageless) remember(origin string, cookies []jar.CookieParam) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.set == nil {
		p.set = map[string][]jar.CookieParam{}
	}
	all := slices.Concat(p.set[origin], cookies)
	p.set[origin] = all[max(len(all)-maxPageless, 0):]
}

// sites lists the origins that have such cookies.
func (p *pageless) sites() (sites []cookieSite) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for origin := range p.set {
		sites = append(sites, cookieSite{origin: origin})
	}
	return sites
}

// own leaves out the person's cookies.
func (p *pageless) own(origin string, all []jar.Cookie) []jar.Cookie {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.DeleteFunc(all, func(cookie jar.Cookie) bool {
		return !slices.ContainsFunc(p.set[origin], func(set jar.CookieParam) bool { return set.Names(cookie) })
	})
}

func (j cookieSite) listPageless(call *session.Call) ([]jar.Cookie, error) {
	all, err := j.in(call).List()
	if fault.Is(err, fault.URLForbidden) {
		return nil, nil // The owner has lost the site.
	}
	return session.State[pageless](call.Session).own(j.origin, all), err
}

func (j cookieSite) readPageless(call *session.Call) (cookies []json.RawMessage, err error) {
	own, err := j.listPageless(call)
	for _, cookie := range own {
		cookies = append(cookies, encode(cookie.AsCDP()))
	}
	return cookies, err
}
