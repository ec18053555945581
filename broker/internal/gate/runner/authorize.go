package runner

import (
	"errors"

	"tabwire/auth/fault"
	"tabwire/bridge"
	"tabwire/broker/api"
	"tabwire/broker/internal/gate"
	"tabwire/broker/internal/session"
)

// authorize makes every check that a declaration asks for, and fills in the call's browser and tab.
// Nothing in the browser has changed when it fails.
func (r *Runner) authorize(c *session.Call, browserName string) error {
	op := c.Request.Op
	if err := c.Caller.MayRequest(c.Request); err != nil {
		return err
	}
	if op.Needs < api.NeedsBrowser {
		if browserName == "" {
			return nil
		}
		// Its steps, or the session's later calls, go to this browser.
		_, err := c.Session.Browser(c, browserName)
		return err
	}
	if err := r.findBrowser(c, browserName); err != nil {
		return err
	}
	if err := r.checkStanding(c); err != nil {
		return err
	}
	if err := r.checkDestinations(c); err != nil {
		return err
	}
	// A destination may just have been forwarded.
	if err := r.SendState(c); err != nil {
		return err
	}
	if err := findTab(c); err != nil {
		return err
	}
	r.config.Forwards.Ready(c)
	return nil
}

func (r *Runner) checkDestinations(c *session.Call) (err error) {
	if !c.Request.Op.ForPerson {
		c.Request.RewriteURLs(func(destination string) string {
			if err == nil && !c.Request.Op.ReadsAsRelative(destination) {
				destination, err = r.config.Forwards.Reroute(c, destination)
			}
			return destination
		})
	}
	for _, destination := range c.Request.Values(api.KindURL) {
		if err == nil {
			err = r.facts(c).PermitParam(c.Request, destination)
		}
	}
	return err
}

// checkStanding says whether the owner may use the call's browser at all.
func (r *Runner) checkStanding(c *session.Call) error {
	if err := r.SendState(c); err != nil {
		return err
	}
	facts := r.facts(c)
	err := facts.Admit(c.Request)
	if lack, ok := errors.AsType[*gate.Ungranted](err); ok && !facts.Access.Granted(c.Caller.ID) {
		lack.Request.Ports = r.config.Forwards.Doubts(c)
	}
	return err
}

// findBrowser lets a named tab decide, since an id is unique across browsers. A session that has
// not chosen starts in a browser where its owner is allowed.
func (r *Runner) findBrowser(c *session.Call, name string) (err error) {
	if concernsThePerson(c) {
		c.Browser, err = r.personsBrowser(c)
		return err
	}
	if c.Request.Tab != "" {
		if tab, err := r.config.Hub.Tab(c.Caller.ID, c.Request.Tab); err == nil {
			c.Browser, err = r.config.Hub.Browser(c, tab.Browser.Name)
			return err
		}
	}
	if name == "" && c.Session.BrowserName() == "" {
		name = r.grantingBrowser(c)
	}
	c.Browser, err = c.Session.Browser(c, name)
	if err != nil && isIsolated(c) && r.isRevokedFromIsolation(c) {
		return fault.New(fault.AccessDenied, "the person has withdrawn this owner's isolated browsers").WithHint(gate.NoMoreAsking)
	}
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

// barred is the reason that a running call is stopped with.
func barred(c *session.Call, access bridge.Access) error {
	return gate.Facts{Caller: c.Caller, Access: access}.Barred(c.Request.Op)
}
