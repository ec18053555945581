package audit

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/publicsuffix"

	"tabwire/auth"
	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/handoff"
	"tabwire/broker/internal/page"
)

const (
	// savedState is the name under which the site's state waits to be put back.
	savedState = "before-cookie-audit"
	// quietLimit bounds the wait for a page's late scripts, and bannerTimeout that for its banner.
	quietLimit     = 5 * time.Second
	bannerTimeout  = 3 * time.Second
	restoreTimeout = 30 * time.Second
)

// The best-known trackers. One that is not here still shows, as a lasting cookie or a third party.
const (
	trackingCookies = "_ga _gid _gat _gcl_ __utm _fbp _fbc _hj _clck _clsk _uet _ttp _pin_ _scid _pk_ ajs_ amp_ mp_ ph_ __hs hubspotutk li_fat_id _ym_"
	trackingSites   = `google-analytics.com googletagmanager.com doubleclick.net googlesyndication.com googleadservices.com facebook.net
		hotjar.com clarity.ms bing.com tiktok.com licdn.com ads-twitter.com segment.com segment.io mixpanel.com amplitude.com
		hs-analytics.net criteo.com taboola.com outbrain.com adnxs.com fullstory.com`
)

// footprint is what a site has stored, and whom it has contacted.
type footprint struct {
	cookies []api.Cookie
	keys    []api.StorageKey
	hosts   map[string]bool
}

func auditCookies(c *page.Call, p api.AuditCookiesParams) (result api.AuditResult, err error) {
	if _, err := formatOf(p.Reporting); err != nil {
		return result, err
	}
	if err := cmp.Or(c.RequireScope(auth.ScopeAct), c.RequireScope(auth.ScopeRead), c.Tab.Activity.RequireRequests()); err != nil {
		return result, err
	}
	address := c.Tab.URL()
	held, err := footprintOf(c, c.Tab.Activity.Requests.Cursor())
	if err != nil {
		return result, err
	}
	if len(held.cookies)+len(held.keys) > 0 {
		what := fmt.Sprintf("%s and %s of %s", api.Count(len(held.cookies), "cookie"), api.Count(len(held.keys), "stored value"), hostOf(address))
		if !p.Clear {
			return result, fault.New(fault.InvalidParams, "the audit would clear %s", what).WithHint("To go on, repeat it with `clear`. They are put back afterwards.")
		}
		if err := handoff.Confirm(c, "Clear "+what+" for a cookie audit? That signs you out there until it ends and puts them back."); err != nil {
			return result, err
		}
	}
	if _, err := page.RunSolo(c, api.StorageSave, api.StorageSaveParams{Name: savedState}); err != nil {
		return result, err
	}
	r := &run{Call: c, AuditSection: api.AuditSection{Kind: "cookies"}}
	err = compareConsent(r, p, address)
	if failure := putBack(c, address); failure != nil {
		return result, fault.From(failure).Within("the site's cookies were not put back").WithHint("Load the site, and run `storage restore %s`.", savedState)
	}
	if err != nil {
		return result, err
	}
	return conclude(c, p.Reporting, []api.AuditSection{r.AuditSection})
}

// putBack runs even if the call was cancelled.
func putBack(c *page.Call, address string) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(c), restoreTimeout)
	defer cancel()
	c = c.With(ctx)
	if api.OriginOf(c.Tab.URL()) != api.OriginOf(address) {
		if err := page.Visit(c, address); err != nil {
			return err
		}
	}
	if _, err := page.Run(c, api.StorageRestore, api.StorageRestoreParams{Name: savedState}); err != nil {
		return err
	}
	_ = loadAgain(c, address) // The state is back, whether or not the page comes.
	return nil
}

func loadAgain(c *page.Call, address string) error {
	// Navigating to the same URL with a fragment would load nothing.
	if c.Tab.URL() != address {
		return page.Visit(c, address)
	}
	_, err := page.Run(c, api.Reload, api.ReloadParams{Arrival: api.Arrival{Brief: true}})
	return err
}

func compareConsent(r *run, p api.AuditCookiesParams, address string) error {
	c := r.Call
	if _, err := page.Run(c, api.CookiesClear, api.CookiesClearParams{All: true}); err != nil {
		return err
	}
	if _, err := page.Run(c, api.StorageClear, api.StorageClearParams{All: true}); err != nil {
		return err
	}
	cursor := c.Tab.Activity.Requests.Cursor()
	if err := loadAgain(c, address); err != nil {
		return err
	}
	if api.OriginOf(c.Tab.URL()) != api.OriginOf(address) {
		return fault.New(fault.Unsupported, "without its cookies, the page goes to another site").WithHint("Audit a page that needs no sign-in.")
	}
	button, err := acceptButton(c, p.Accept)
	if err != nil {
		return err
	}
	awaitQuiet(c)
	before, err := footprintOf(c, cursor)
	if err != nil {
		return err
	}
	after, consent := before, "found no button that gives consent; name it with `accept`"
	if button.Number != 0 {
		if _, err := page.Run(c, api.Click, api.ClickParams{Spot: api.Spot{OptionalTarget: api.OptionalTarget(button.AsTarget())}}); err != nil {
			return err
		}
		awaitQuiet(c)
		if after, err = footprintOf(c, cursor); err != nil {
			return err
		}
		consent = "after pressing " + button.Label[:strings.LastIndex(button.Label, " [")] + ", " + after.String()
	}
	r.Summary = "before consent, " + before.String() + "; " + consent
	reportFootprints(r, before, after)
	return nil
}

func acceptButton(c *page.Call, target string) (button page.Found, err error) {
	if target != "" {
		return page.Await(c, api.Target{Target: target})
	}
	ctx, cancel := context.WithTimeout(c, bannerTimeout)
	defer cancel()
	_ = page.Poll(ctx, func() (bool, error) { // A page may have no banner.
		found, _ := page.Gather(c, func(frame *page.Frame) (found page.Found, err error) {
			err = frame.Call("audit/consent.js", "acceptButton", &found)
			found.Frame = frame
			return found, err
		})
		if at := slices.IndexFunc(found, func(each page.Found) bool { return each.Number != 0 }); at >= 0 {
			button = found[at]
		}
		return button.Number != 0, nil
	})
	return button, context.Cause(c)
}

func awaitQuiet(c *page.Call) {
	ctx, cancel := context.WithTimeout(c, quietLimit)
	defer cancel()
	began := time.Now()
	// A page that never goes quiet is read as it stands.
	_ = page.Poll(ctx, func() (bool, error) { return time.Since(began) > page.IdleWindow && page.IsIdle(c.Tab), nil })
}

func siteOf(host string) string {
	site, _ := publicsuffix.EffectiveTLDPlusOne(host) // A name with no suffix is a site by itself.
	return cmp.Or(site, host)
}

func footprintOf(c *page.Call, cursor int) (footprint, error) {
	cookies, err := page.Run(c, api.Cookies, api.None{})
	if err != nil {
		return footprint{}, err
	}
	stored, err := page.Run(c, api.Storage, api.StorageListParams{})
	found := footprint{cookies: cookies.Cookies, keys: stored.Keys, hosts: map[string]bool{}}
	for _, request := range c.Tab.Activity.Requests.Since(cursor).Entries {
		if host := hostOf(request.URL); host != "" && siteOf(host) != siteOf(hostOf(c.Tab.URL())) {
			found.hosts[host] = true
		}
	}
	return found, err
}

func (f footprint) String() string {
	return fmt.Sprintf("%s, %s and %s", api.Count(len(f.cookies), "cookie"), api.Count(len(f.keys), "stored value"), api.Count(len(f.hosts), "third-party host"))
}

func reportFootprints(r *run, before, after footprint) {
	var rows [][]string
	listed := map[[2]string]bool{}
	for i, found := range []footprint{before, after} {
		add := func(kind, name string) {
			if !listed[[2]string{kind, name}] {
				listed[[2]string{kind, name}], rows = true, append(rows, []string{kind, name, []string{"before consent", "after consent"}[i]})
			}
		}
		for _, cookie := range found.cookies {
			add("cookie", cookie.Name+" ("+cookie.Domain+")")
		}
		for _, key := range found.keys {
			add(key.Area+" storage", key.Key)
		}
		for _, host := range slices.Sorted(maps.Keys(found.hosts)) {
			add("third party", host)
		}
	}
	r.table("What appeared", rows, "Kind", "Name", "When")
	for _, cookie := range before.cookies {
		switch {
		case slices.ContainsFunc(strings.Fields(trackingCookies), func(prefix string) bool { return strings.HasPrefix(cookie.Name, prefix) }):
			r.find("tracking-cookie", "%s", cookie.Name)
		case time.Until(cookie.Expires) > 24*time.Hour:
			r.find("lasting-cookie", "%s, until %s", cookie.Name, cookie.Expires.Format(time.DateOnly))
		}
	}
	for _, host := range slices.Sorted(maps.Keys(before.hosts)) {
		rule := "third-party"
		if slices.Contains(strings.Fields(trackingSites), siteOf(host)) {
			rule = "tracker"
		}
		r.find(rule, "%s", host)
	}
}
