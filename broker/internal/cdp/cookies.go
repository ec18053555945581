package cdp

import (
	"encoding/json"
	"slices"
	"strings"

	"tabwire/auth/fault"
	"tabwire/bridge"
	"tabwire/broker/api"
	"tabwire/broker/internal/jar"
	"tabwire/broker/internal/page"
	"tabwire/broker/internal/session"
)

// The browser's cookie jar is, to a client, that of the pages which its owner's tabs show, and the
// cookies that it set elsewhere. The extension's guard checks each command again.
func cookieHandlers() map[string]handler {
	setMany := func(c *client, cmd *command) (any, error) { return c.setCookies(cmd, cmd.args["cookies"], nil) }
	return map[string]handler{
		"Storage.getCookies":    getAllCookies,
		"Network.getAllCookies": getAllCookies,
		"Network.getCookies":    getCookies,
		"Storage.setCookies":    setMany,
		"Network.setCookies":    setMany,
		"Network.setCookie": func(c *client, cmd *command) (any, error) {
			return c.setCookies(cmd, encode([]any{cmd.args}), bridge.Params{"success": true})
		},
		"Network.deleteCookies": deleteCookies,
		"Storage.clearCookies":  clearCookies,
	}
}

// cookieSite is a tab, and the origin of the permitted web page that it shows. The tab is nil for a site that none shows.
type cookieSite struct {
	tab    *session.Tab
	origin string
}

func (j cookieSite) in(call *session.Call) jar.Jar {
	aimed := *call
	if aimed.Tab = j.tab; j.tab != nil {
		aimed = *call.On(j.tab)
	}
	return jar.Jar{Call: page.Guard(&aimed), Origin: j.origin}
}

func (c *client) jars(cmd *command) []cookieSite {
	var jars []cookieSite
	for _, n := range c.nodes() {
		address := n.watch.tab.URL()
		if n.kind == bridge.TargetPage && strings.HasPrefix(address, "http") && cmd.call.Permit(address) == nil {
			jars = append(jars, cookieSite{n.watch.tab, api.OriginOf(address)})
		}
	}
	return jars
}

// allJars adds the sites that no tab shows, and that the session has set cookies for.
func (c *client) allJars(cmd *command) []cookieSite {
	shown := c.jars(cmd)
	return append(shown, slices.DeleteFunc(session.State[pageless](cmd.call.Session).sites(), func(site cookieSite) bool {
		return slices.ContainsFunc(shown, func(each cookieSite) bool { return each.in(cmd.call).Host() == site.in(cmd.call).Host() })
	})...)
}

func (c *client) jarFor(cmd *command, cookie jar.CookieParam) (cookieSite, error) {
	jars := c.jars(cmd)
	at := slices.IndexFunc(jars, func(each cookieSite) bool { return each.in(cmd.call).Takes(cookie.Host()) })
	if at < 0 {
		return pagelessSite(cmd.call, cookie)
	}
	return jars[at], nil
}

// read outwaits a dialog, since the browser answers for cookies and not the page. nil is every URL of the site.
func (j cookieSite) read(call *session.Call, urls []string) (cookies []json.RawMessage, err error) {
	if j.tab == nil {
		return j.readPageless(call)
	}
	root, err := j.tab.Root()
	if err == nil && urls == nil {
		urls, err = j.in(call).URLs()
	}
	var found struct{ Cookies []json.RawMessage }
	if err == nil && len(urls) > 0 {
		err = root.StartPatiently("Network.getCookies", bridge.Params{"urls": urls}).Wait(call, &found)
	}
	if j.tab.Closed() || fault.Is(err, fault.StaleRef) {
		return nil, nil // The site is no longer among those shown.
	}
	return found.Cookies, err
}

func (c *client) readCookies(cmd *command, wanted map[cookieSite][]string) (any, error) {
	return c.later(cmd, func(call *session.Call) (any, error) {
		type identity struct{ Name, Domain, Path, PartitionKey any }
		all, seen := []json.RawMessage{}, map[string]bool{}
		for each, urls := range wanted {
			cookies, err := each.read(call, urls)
			if err != nil {
				return nil, err
			}
			for _, raw := range cookies {
				var named identity
				if json.Unmarshal(raw, &named) == nil && !seen[string(encode(named))] {
					seen[string(encode(named))], all = true, append(all, raw)
				}
			}
		}
		return bridge.Params{"cookies": all}, nil
	})
}

func getAllCookies(c *client, cmd *command) (any, error) {
	wanted := map[cookieSite][]string{}
	for _, each := range c.allJars(cmd) {
		wanted[each] = nil
	}
	return c.readCookies(cmd, wanted)
}

func getCookies(c *client, cmd *command) (any, error) {
	urls := arg[[]string](cmd, "urls")
	if n := cmd.view.node; urls == nil && n != nil {
		urls = []string{n.watch.tab.URL()}
	}
	wanted := map[cookieSite][]string{}
	for _, url := range urls {
		if strings.HasPrefix(url, "http") {
			holder, err := c.jarFor(cmd, jar.CookieParam{URL: url})
			if err != nil {
				return nil, err
			}
			wanted[holder] = append(wanted[holder], url)
		}
	}
	return c.readCookies(cmd, wanted)
}

func errBadCookie() error { return asChrome(api.CDPInvalidParams, "Invalid cookie fields") }

// setCookies sets none unless each is for a site that the owner may use.
func (c *client) setCookies(cmd *command, list json.RawMessage, result any) (any, error) {
	var cookies []jar.CookieParam
	if json.Unmarshal(list, &cookies) != nil {
		return nil, errBadCookie()
	}
	shares := map[cookieSite][]jar.CookieParam{}
	for _, cookie := range cookies {
		holder, err := c.jarFor(cmd, cookie)
		if err != nil {
			return nil, err
		}
		shares[holder] = append(shares[holder], cookie)
	}
	return c.later(cmd, func(call *session.Call) (any, error) {
		for each, share := range shares {
			if err := each.in(call).Set(share); err != nil {
				return nil, err
			}
			if each.tab == nil {
				session.State[pageless](call.Session).remember(each.origin, share)
			}
		}
		return result, nil
	})
}

func deleteCookies(c *client, cmd *command) (any, error) {
	var named jar.CookieParam
	if json.Unmarshal(encode(cmd.args), &named) != nil {
		return nil, errBadCookie()
	}
	holder, err := c.jarFor(cmd, named)
	if err != nil {
		return nil, err
	}
	return c.later(cmd, func(call *session.Call) (any, error) { return nil, holder.delete(call, &named) })
}

// delete removes the cookie that is named, or for nil all that the client sees.
func (j cookieSite) delete(call *session.Call, named *jar.CookieParam) error {
	list := j.in(call).List
	if j.tab == nil {
		list = func() ([]jar.Cookie, error) { return j.listPageless(call) }
	}
	all, err := list()
	if err != nil {
		return err
	}
	return j.in(call).Write(slices.DeleteFunc(all, func(cookie jar.Cookie) bool { return named != nil && !named.Names(cookie) }), nil)
}

func clearCookies(c *client, cmd *command) (any, error) {
	jars := c.allJars(cmd)
	if slices.ContainsFunc(jars, func(each cookieSite) bool { return each.tab != nil && each.tab.Shared }) {
		return nil, onlyIsolated("clearing cookies would sign the person out of a tab that they shared")
	}
	return c.later(cmd, func(call *session.Call) (any, error) {
		for _, each := range jars {
			if err := each.delete(call, nil); err != nil && (each.tab == nil || !each.tab.Closed()) {
				return nil, err
			}
		}
		return nil, nil
	})
}
