package gate

import (
	"slices"
	"strings"

	"tabwire/auth"
	"tabwire/auth/fault"
	"tabwire/bridge"
	"tabwire/broker/api"
)

// maxShownURL is more than a prompt shows of one.
const maxShownURL = 600

// Permit says whether the caller may see or act on what is at a URL. It is quick enough for an event's listener.
func (f Facts) Permit(raw string) error {
	scheme, rest, _ := strings.Cut(raw, ":")
	switch scheme = strings.ToLower(scheme); scheme {
	case "http", "https", "ws", "wss":
	case "blob":
		if strings.HasPrefix(rest, "null/") {
			return nil
		}
		return f.Permit(rest)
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
	if slices.Contains(f.OwnPorts, site.Port) {
		return fault.New(fault.URLForbidden, "port %d is the broker's own", site.Port)
	}
	if err := f.Forwards.Check(f.Caller.ID, site); err != nil {
		return err
	}
	return f.permitSite(site, raw)
}

// PermitByPolicy is the part of Permit that no grant can lift: the token's sites and the site policy.
func (f Facts) PermitByPolicy(raw string) error {
	site, ok := auth.SiteOf(raw)
	if !ok {
		return fault.New(fault.URLForbidden, "the URL has no host that can be checked")
	}
	return f.checkPolicy(site)
}

// checkPolicy applies the token's sites and the site policy. Whoever allows a dev server by its own port allows it where it had to move.
func (f Facts) checkPolicy(site auth.Site) error {
	if f.PolicyError != nil {
		return fault.New(fault.URLForbidden, "%w", f.PolicyError).WithHint("%s", fault.From(f.PolicyError).Hint)
	}
	check := func(site auth.Site) error {
		if len(f.Caller.Sites) > 0 && !site.Covered(f.Caller.Sites...) {
			return fault.New(fault.URLForbidden, "%s is not among this token's sites", site.Pattern())
		}
		if !f.Policy.Permits(f.Caller.Name, site) || !f.Access.Policy.Permits(f.Caller.Name, site) {
			return fault.New(fault.URLForbidden, "the site policy closes %s", site.Pattern()).
				WithHint("Use another site. Only the person can change the policy.")
		}
		return nil
	}
	err := check(site)
	if err == nil || !site.IsLocalhost() {
		return err
	}
	denials := slices.DeleteFunc(slices.Concat(f.Policy, f.Access.Policy), func(rule auth.Rule) bool { return rule.Effect != auth.Deny })
	port, isForward := f.Forwards.BrowserPorts(f.Caller.ID)[site.Port]
	if isForward && denials.Permits(f.Caller.Name, site) && check(auth.Site{Host: site.Host, Port: port}) == nil {
		return nil
	}
	return err
}

// permitSite asks the grant last, so that the person is never prompted for what a grant cannot give.
func (f Facts) permitSite(site auth.Site, raw string) error {
	if err := f.checkPolicy(site); err != nil {
		return err
	}
	isDevServer := func() bool { return (site.IsLoopback() && f.Caller.Name == auth.LocalOwner) || f.forwards(site) }
	if f.Access.Reaches(f.Caller.ID, site) || (f.Access.Granted(f.Caller.ID) && isDevServer()) {
		return nil
	}
	lack := &Ungranted{Request: bridge.AccessRequest{Sites: []string{site.Pattern()}, URL: api.Clip(raw, maxShownURL)}, what: "use " + site.Pattern()}
	if site.IsLoopback() {
		lack.what += " on the browser's machine"
	}
	return fault.New(fault.URLForbidden, "%w", lack).WithHint("Ask for it, and wait for the answer: `tabwire access request --site %s`.", site.Pattern())
}

// Serves reports whether a URL leads to the caller's own machine, through one of its forwards.
func (f Facts) Serves(raw string) bool {
	site, ok := auth.SiteOf(strings.TrimPrefix(raw, "blob:"))
	return ok && f.forwards(site)
}

func (f Facts) forwards(site auth.Site) bool {
	return site.IsLocalhost() && f.Forwards.BrowserPorts(f.Caller.ID)[site.Port] != 0
}

// PermitParam is Permit for a URL as an agent gives it to an operation.
func (f Facts) PermitParam(request *api.Decoded, given string) error {
	op := request.Op
	if op.ForPerson {
		// A URL that is no web page's is left to the operation, which has the better words for it.
		if origin, _, ok := api.SplitDestination(given); ok {
			return f.PermitByPolicy(origin.Scheme + "://" + origin.Host)
		}
		return nil
	}
	if op.ReadsAsRelative(given) {
		return nil
	}
	destination, err := api.CompleteURL(given)
	if err != nil {
		return err
	}
	if !strings.HasPrefix(destination, "data:") {
		return f.PermitFor(request, destination)
	}
	if !op.TakesDataURL {
		return fault.New(fault.Unsupported, "%s takes no data: URL: Chrome lets no extension load one in a tab", op.Command()).
			WithHint("Serve the content on localhost, and give that URL. To save it, use `fetch` with a `file`.")
	}
	// Its script is the agent's own.
	return f.Caller.RequireScope(op, auth.ScopeEval)
}
