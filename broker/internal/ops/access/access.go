// Package access is where an agent turns to the person: to ask for a grant, or for help in a tab.
package access

import (
	"context"
	"errors"
	"slices"
	"strings"

	"tabwire/auth"
	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/handoff"
	"tabwire/broker/internal/page"
)

// These keep a prompt short enough to be read.
const (
	maxAskedSites  = 10
	maxReasonRunes = 200
)

// Handlers lists this domain's operations.
func Handlers() []page.Handler {
	return []page.Handler{
		page.Handle(api.Access, func(c *page.Call, _ api.None) (api.AccessResult, error) { return describe(c), nil }),
		page.Handle(api.AccessRequest, request),
		page.Handle(api.Handoff, handoff.Start),
		page.Handle(api.HandoffWait, handoff.Resume),
		page.Handle(api.HandoffCancel, handoff.Cancel),
	}
}

func describe(c *page.Call) api.AccessResult {
	access := c.Browser.Access()
	grant := access.Grant
	if access.Throwaway {
		grant.OwnTabs, grant.Reach = true, page.ReachAll
		grant.Consents = []string{string(api.ConsentClipboard), string(api.ConsentHistory), string(api.ConsentWindows)}
	}
	result := api.AccessResult{
		Browser: c.Browser.Name, Granted: access.Granted, Pending: access.Asking, OwnTabs: grant.OwnTabs, Window: grant.Window != 0,
		Reach: grant.Reach, Sites: grant.Sites, Consents: grant.Consents, Level: grant.Level, Levels: grant.Levels, Once: grant.Lapses,
	}
	_, result.SharedTabs = c.Browser.CountTabs()
	return result
}

func request(c *page.Call, p api.AccessRequestParams) (api.AccessResult, error) {
	asked, err := requestOf(c, p)
	if err != nil {
		return api.AccessResult{}, err
	}
	lack, lacks := lacking(c, asked)
	if !lacks {
		return describe(c), nil
	}
	if c.Browser.Access().Throwaway {
		return api.AccessResult{}, errNobodyThere()
	}
	lack.Reason = api.Clip(api.Printable(api.OneLine(p.Reason)), maxReasonRunes)
	var prompt page.Prompted
	if err := c.Browser.Request(c, "access.ask", lack, &prompt); err != nil {
		return api.AccessResult{}, err
	}
	if prompt.No == page.NoTakenBack {
		return api.AccessResult{}, fault.New(fault.AccessDenied, "the person took back the tab that they shared").WithHint(page.NoMoreAsking)
	}
	err = c.Browser.Await(c, func() bool { return !describe(c).Pending || !c.Browser.Connected() })
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return api.AccessResult{}, fault.New(fault.Timeout, "the person has not answered yet").
			WithHint("The prompt stays in the tabwire popup. Tell the person, and call this again.")
	case err != nil:
		return api.AccessResult{}, err
	case !c.Browser.Connected():
		return api.AccessResult{}, fault.New(fault.NoBrowser, "the browser disconnected before the person answered")
	}
	// Whether a held port leads here is a question, and either answer will do.
	asked.Ports = nil
	if lack, lacks = lacking(c, asked); lacks {
		return api.AccessResult{}, errRefused(describe(c), lack)
	}
	return describe(c), nil
}

// requestOf takes up the open prompt when nothing is named. It refuses a site that no grant could open.
func requestOf(c *page.Call, p api.AccessRequestParams) (page.AccessRequest, error) {
	if p.Place == "" && len(p.Site)+len(p.Consent) == 0 {
		// The refused call's prompt may still be on its way; replies come in order.
		err := c.Browser.Request(c, "ping", nil, nil)
		return c.Browser.Access().Request, err
	}
	if len(p.Site) > maxAskedSites {
		return page.AccessRequest{}, fault.New(fault.InvalidParams, "ask for at most %d sites at once", maxAskedSites)
	}
	asked := page.AccessRequest{Place: p.Place, Consents: p.Consent}
	for _, given := range p.Site {
		site, err := auth.ParsePattern(given)
		if err != nil {
			return asked, err
		}
		if site.Host == "*" || (site.IsLoopback() && site.Port == 0) {
			return asked, fault.New(fault.InvalidParams, "%s is too wide to ask for", site).WithHint("Name a host, and for localhost its port.")
		}
		if err := c.Permit(addressOf(site.String())); err != nil && !errors.Is(err, page.ErrUngranted) {
			return asked, err
		}
		asked.Sites = append(asked.Sites, site.String())
	}
	return asked, nil
}

func addressOf(pattern string) string { return "https://" + pattern }

// lacking returns the part of a request that the grant does not cover. An owner with no grant lacks one.
func lacking(c *page.Call, asked page.AccessRequest) (lack page.AccessRequest, lacks bool) {
	has := describe(c)
	holds := map[string]bool{page.PlaceOwnTabs: has.OwnTabs, page.PlaceTab: has.SharedTabs > 0, page.PlaceWindow: has.Window}
	if !holds[asked.Place] {
		lack.Place = asked.Place
	}
	lack.Sites = slices.DeleteFunc(slices.Clone(asked.Sites), func(site string) bool { return c.Permit(addressOf(site)) == nil })
	lack.Consents = slices.DeleteFunc(slices.Clone(asked.Consents), func(consent string) bool { return slices.Contains(has.Consents, consent) })
	lack.Ports = slices.DeleteFunc(slices.Clone(asked.Ports), func(port int) bool {
		return slices.Contains(c.Browser.Access().Grant.Ports, port)
	})
	return lack, !has.Granted || lack.Place != "" || len(lack.Sites)+len(lack.Consents)+len(lack.Ports) > 0
}

func errRefused(has api.AccessResult, lack page.AccessRequest) error {
	if !has.Granted {
		return fault.New(fault.AccessDenied, "the person said no").WithHint(page.NoMoreAsking)
	}
	missing := strings.Fields(strings.Join(slices.Concat([]string{lack.Place}, lack.Sites, lack.Consents), " "))
	return fault.New(fault.AccessDenied, "the person did not allow %s; you are %s", strings.Join(missing, ", "), has.Text()).WithHint(page.NoMoreAsking)
}

func errNobodyThere() error {
	return fault.New(fault.Unsupported, "a launched browser has no person's tab to share").WithHint("Open one of your own with `navigate`.")
}
