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

// The browser's cookie jar is, to a client, that of the pages which its owner's tabs show. Each command
// goes through such a tab, so the extension's guard checks it again.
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

// cookieSite is a tab, and the origin of the permitted web page that it shows.
type cookieSite struct {
	tab    *session.Tab
	origin string
}

func (j cookieSite) in(call *session.Call) jar.Jar {
	return jar.Jar{Call: page.Guard(call.On(j.tab)), Origin: j.origin}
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

func (c *client) jarFor(cmd *command, cookie jar.CookieParam) (cookieSite, error) {
	jars := c.jars(cmd)
	at := slices.IndexFunc(jars, func(each cookieSite) bool { return each.in(cmd.call).Takes(cookie.Host()) })
	if at < 0 {
		return cookieSite{}, fault.New(fault.URLForbidden, "none of this owner's tabs shows %.80q, so its cookies are out of reach", cookie.Host()).
			WithHint("Open a page of that site first.")
	}
	return jars[at], nil
}

// read outwaits a dialog, since the browser answers for cookies and not the page. nil is every URL of the site.
func (j cookieSite) read(call *session.Call, urls []string) (cookies []json.RawMessage, err error) {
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
		all, seen := []json.RawMessage{}, map[string]bool{}
		for each, urls := range wanted {
			cookies, err := each.read(call, urls)
			if err != nil {
				return nil, err
			}
			for _, raw := range cookies {
				if !seen[string(raw)] {
					seen[string(raw)], all = true, append(all, raw)
				}
			}
		}
		return bridge.Params{"cookies": all}, nil
	})
}

func getAllCookies(c *client, cmd *command) (any, error) {
	wanted := map[cookieSite][]string{}
	for _, each := range c.jars(cmd) {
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

// setCookies sets none unless each has a tab to go through.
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
	return c.later(cmd, func(call *session.Call) (any, error) { return nil, holder.in(call).Delete(&named) })
}

func clearCookies(c *client, cmd *command) (any, error) {
	jars := c.jars(cmd)
	if slices.ContainsFunc(jars, func(each cookieSite) bool { return each.tab.Shared }) {
		return nil, unsupported("clearing cookies would sign the person out of a tab that they shared")
	}
	return c.later(cmd, func(call *session.Call) (any, error) {
		for _, each := range jars {
			if err := each.in(call).Delete(nil); err != nil && !each.tab.Closed() {
				return nil, err
			}
		}
		return nil, nil
	})
}
