package runner

import (
	"slices"
	"strings"

	"tabwire/auth"
	"tabwire/auth/fault"
	"tabwire/bridge"
	"tabwire/broker/api"
	"tabwire/broker/internal/session"
)

// Permit implements session.Gate. It is quick enough for an event's listener.
func (g *Gate) Permit(c *session.Call, raw string) error {
	scheme, rest, _ := strings.Cut(raw, ":")
	switch scheme = strings.ToLower(scheme); scheme {
	case "http", "https", "ws", "wss":
	case "blob":
		if strings.HasPrefix(rest, "null/") {
			return nil
		}
		return g.Permit(c, rest)
	case "data":
		return nil
	case "about":
		if strings.HasPrefix(rest, "blank") || strings.HasPrefix(rest, "srcdoc") {
			return nil
		}
		fallthrough
	case "chrome", "edge", "brave", "devtools", "chrome-untrusted", "view-source":
		return fault.New(fault.PageRestricted, "%s: pages are the browser's own, and closed to agents", scheme)
	default:
		return fault.New(fault.URLForbidden, "%.20s: URLs are closed to agents", scheme).
			WithHint("Use http or https. To show a file, serve its folder on localhost.")
	}
	site, ok := auth.SiteOf(raw)
	if !ok {
		return fault.New(fault.URLForbidden, "the URL has no host that can be checked")
	}
	// On every host, since any name may lead to this machine.
	if slices.Contains(g.config.OwnPorts, site.Port) {
		return fault.New(fault.URLForbidden, "port %d is the broker's own", site.Port)
	}
	if err := g.config.Forwards.Check(c.Caller.ID, site); err != nil {
		return err
	}
	return g.permitSite(c, site)
}

// PermitByPolicy implements session.Gate.
func (g *Gate) PermitByPolicy(c *session.Call, raw string) error {
	site, ok := auth.SiteOf(raw)
	if !ok {
		return fault.New(fault.URLForbidden, "the URL has no host that can be checked")
	}
	return g.checkPolicy(c, site, g.accessOf(c))
}

// permitForPerson leaves a URL that is no web page's to the operation, which has the better words for it.
func (g *Gate) permitForPerson(c *session.Call, given string) error {
	if origin, _, ok := api.SplitDestination(given); ok {
		return g.PermitByPolicy(c, origin.Scheme+"://"+origin.Host)
	}
	return nil
}

func (g *Gate) accessOf(c *session.Call) bridge.Access {
	browser := c.Browser
	if browser == nil {
		browser = g.config.Hub.Known(c.Session.BrowserName())
	}
	if browser == nil {
		return bridge.Access{}
	}
	return browser.Access()
}

// checkPolicy applies the token's sites and the site policy. Whoever allows a dev server by its own port allows it where it had to move.
func (g *Gate) checkPolicy(c *session.Call, site auth.Site, access bridge.Access) error {
	policy := g.policy.current.Load()
	if policy.err != nil {
		return fault.New(fault.URLForbidden, "%w", policy.err).WithHint("%s", fault.From(policy.err).Hint)
	}
	check := func(site auth.Site) error {
		if len(c.Caller.Sites) > 0 && !site.Covered(c.Caller.Sites...) {
			return fault.New(fault.URLForbidden, "%s is not among this token's sites", site.Pattern())
		}
		if !policy.rules.Permits(c.Caller.Name, site) || !access.Policy.Permits(c.Caller.Name, site) {
			return fault.New(fault.URLForbidden, "the site policy closes %s", site.Pattern()).
				WithHint("Use another site. Only the person can change the policy.")
		}
		return nil
	}
	err := check(site)
	if err == nil || !site.IsLocalhost() {
		return err
	}
	denials := slices.DeleteFunc(slices.Concat(policy.rules, access.Policy), func(rule auth.Rule) bool { return rule.Effect != auth.Deny })
	port, isForward := g.config.Forwards.BrowserPorts(c.Caller.ID)[site.Port]
	if isForward && denials.Permits(c.Caller.Name, site) && check(auth.Site{Host: site.Host, Port: port}) == nil {
		return nil
	}
	return err
}

// permitSite asks the grant last, so that the person is never prompted for what a grant cannot give.
func (g *Gate) permitSite(c *session.Call, site auth.Site) error {
	access := g.accessOf(c)
	if err := g.checkPolicy(c, site, access); err != nil {
		return err
	}
	isDevServer := func() bool { return (site.IsLoopback() && c.Caller.Name == auth.LocalOwner) || g.forwards(c, site) }
	if access.Reaches(c.Caller.ID, site) || (access.Granted(c.Caller.ID) && isDevServer()) {
		return nil
	}
	lack := &ungranted{wish: bridge.AccessRequest{Sites: []string{site.Pattern()}}, what: "use " + site.Pattern()}
	if site.IsLoopback() {
		lack.what += " on the browser's machine"
	}
	return fault.New(fault.URLForbidden, "%w", lack).WithHint("Ask for it, and wait for the answer: `tabwire access request --site %s`.", site.Pattern())
}

// Serves implements session.Gate.
func (g *Gate) Serves(c *session.Call, raw string) bool {
	site, ok := auth.SiteOf(strings.TrimPrefix(raw, "blob:"))
	return ok && g.forwards(c, site)
}

func (g *Gate) forwards(c *session.Call, site auth.Site) bool {
	return site.IsLocalhost() && g.config.Forwards.BrowserPorts(c.Caller.ID)[site.Port] != 0
}

func (g *Gate) permitDestination(c *session.Call, given string) error {
	destination, err := api.CompleteURL(given)
	if err != nil {
		return err
	}
	if !strings.HasPrefix(destination, "data:") {
		return g.Permit(c, destination)
	}
	if op := c.Request.Op; !op.TakesDataURL {
		return fault.New(fault.Unsupported, "%s takes no data: URL: Chrome lets no extension load one in a tab", op.Command()).
			WithHint("Serve the content on localhost, and give that URL. To save it, use `fetch` with a `file`.")
	}
	// Its script is the agent's own.
	return c.RequireScope(auth.ScopeEval)
}
