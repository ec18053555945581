// Package storage reads and writes the cookies and web storage of the origin that a tab shows, and searches history.
package storage

import (
	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/jar"
	"tabwire/broker/internal/page"
)

// Handlers lists this domain's operations.
func Handlers() []page.Handler {
	return []page.Handler{
		page.Handle(api.Cookies, on(listCookies)),
		page.Handle(api.CookiesGet, on(getCookie)),
		page.Handle(api.CookiesSet, on(setCookie)),
		page.Handle(api.CookiesClear, on(clearCookies)),
		page.Handle(api.CookiesExport, on(exportCookies)),
		page.Handle(api.Storage, on(listKeys)),
		page.Handle(api.StorageGet, on(getValue)),
		page.Handle(api.StorageSet, on(setValue)),
		page.Handle(api.StorageClear, on(clearKeys)),
		page.Handle(api.StorageSave, on(save)),
		page.Handle(api.StorageRestore, on(restore)),
		page.Handle(api.History, history),
	}
}

// site is a call, bound to the document and origin that its tab shows.
type site struct {
	*page.Call
	main   *page.Frame
	origin string
}

func on[P, R any](run func(site, P) (R, error)) func(*page.Call, P) (R, error) {
	return func(c *page.Call, p P) (none R, err error) {
		main, err := page.Main(c)
		if err != nil {
			return none, err
		}
		origin := api.OriginOf(main.Slot.URL())
		if origin == "" || main.Slot.Failed() {
			return none, fault.New(fault.Unsupported, "the tab shows no site").WithHint("Load a page of the site with `navigate` first.")
		}
		return run(site{c, main, origin}, p)
	}
}

func (s site) jar() jar.Jar { return jar.Jar{Call: s.Call, Origin: s.origin} }
