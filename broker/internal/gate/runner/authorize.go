package runner

import (
	"tabwire/auth"
	"tabwire/auth/fault"
	"tabwire/bridge"
	"tabwire/broker/api"
	"tabwire/broker/internal/session"
)

// authorize makes every check that a declaration asks for, and fills in the call's browser and tab.
// Nothing in the browser has changed when it fails.
func (g *Gate) authorize(c *session.Call, browserName string) error {
	op := c.Request.Op
	if op.Admin && !isAdmin(c.Caller) {
		return fault.New(fault.AccessDenied, "%s works only on the browser's machine", op.Name).WithHint("Run it there.")
	}
	for _, scope := range c.Request.Scopes() {
		if err := c.RequireScope(scope); err != nil {
			return err
		}
	}
	if op.Needs < api.NeedsBrowser {
		if browserName == "" {
			return nil
		}
		// Its steps, or the session's later calls, go to this browser.
		_, err := c.Session.Browser(c, browserName)
		return err
	}
	if err := g.findBrowser(c, browserName); err != nil {
		return err
	}
	if err := g.checkStanding(c); err != nil {
		return err
	}
	if op.Consent != "" {
		if err := c.RequireConsent(op.Consent); err != nil {
			return err
		}
	}
	if err := g.checkDestinations(c); err != nil {
		return err
	}
	// A destination may just have been forwarded.
	if err := g.Brief(c); err != nil {
		return err
	}
	if err := findTab(c); err != nil {
		return err
	}
	g.config.Forwards.Ready(c)
	return nil
}

func (g *Gate) checkDestinations(c *session.Call) (err error) {
	permit := g.permitDestination
	if c.Request.Op.ForPerson {
		permit = g.permitForPerson
	} else {
		c.Request.RewriteURLs(func(destination string) string {
			if err == nil {
				destination, err = g.config.Forwards.Reroute(c, destination)
			}
			return destination
		})
	}
	for _, destination := range c.Request.Values(api.KindURL) {
		if err == nil {
			err = permit(c, destination)
		}
	}
	return err
}

func isAdmin(caller session.Caller) bool {
	return caller.OnBrokerSocket && caller.Name == auth.LocalOwner
}

// checkStanding says whether the owner may use the call's browser at all.
func (g *Gate) checkStanding(c *session.Call) error {
	if err := g.Brief(c); err != nil {
		return err
	}
	err := checkAccess(c, c.Browser.Access())
	switch {
	case fault.Is(err, fault.AccessDenied):
		return g.errNoGrant(c)
	case err == nil && c.Request.Op.Needs >= api.NeedsGrant:
		return g.policy.current.Load().err
	}
	return err
}

// findBrowser lets a named tab decide, since an id is unique across browsers. A session that has
// not chosen starts in a browser where its owner is allowed.
func (g *Gate) findBrowser(c *session.Call, name string) (err error) {
	if c.Request.Tab != "" {
		if tab, err := g.config.Hub.Tab(c.Caller.ID, c.Request.Tab); err == nil {
			c.Browser, err = g.config.Hub.Browser(c, tab.Browser.Name)
			return err
		}
	}
	if name == "" && c.Session.BrowserName() == "" {
		for _, browser := range g.config.Hub.Browsers() {
			if name == "" && browser.Access().Granted(c.Caller.ID) {
				name = browser.Name
			}
		}
	}
	c.Browser, err = c.Session.Browser(c, name)
	return err
}

func findTab(c *session.Call) (err error) {
	switch op := c.Request.Op; {
	case op.Needs < api.NeedsTab:
	case op.LoadsURLs && len(c.Request.Values(api.KindURL)) > 0:
	case c.Request.Tab != "":
		c.Tab, err = c.Session.Tab(c.Request.Tab)
	case op.OpensTab, op.PreparesTab && !c.Session.HasTab(c.Browser):
		c.Tab, err = c.Session.OwnTab(c, c.Browser)
	default:
		c.Tab, err = c.Session.WorkingTab(c.Browser)
	}
	return err
}

// checkAccess is also the reason that a running call is stopped with.
func checkAccess(c *session.Call, access bridge.Access) error {
	if access.Paused {
		return fault.New(fault.Paused, "the person paused all agents")
	}
	if c.Request.Op.Needs >= api.NeedsGrant && !access.Granted(c.Caller.ID) {
		return fault.New(fault.AccessDenied, "the person has withdrawn this owner's access")
	}
	return nil
}

func mayHearOfPages(caller session.Caller) bool {
	return caller.Has(auth.ScopeRead) || caller.Has(auth.ScopeAct) || caller.Has(auth.ScopeEval)
}
