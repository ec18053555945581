// Package storage reads and writes the cookies and web storage of the origin that a tab shows, and searches history.
package storage

import (
	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/page"
	"tabwire/broker/internal/session"
)

// Handlers lists this domain's operations.
func Handlers() []session.Handler {
	return []session.Handler{
		session.Handle(api.Cookies, on(listCookies)),
		session.Handle(api.CookiesGet, on(getCookie)),
		session.Handle(api.CookiesSet, on(setCookie)),
		session.Handle(api.CookiesClear, on(clearCookies)),
		session.Handle(api.CookiesExport, on(exportCookies)),
		session.Handle(api.Storage, on(listKeys)),
		session.Handle(api.StorageGet, on(getValue)),
		session.Handle(api.StorageSet, on(setValue)),
		session.Handle(api.StorageClear, on(clearKeys)),
		session.Handle(api.StorageSave, on(save)),
		session.Handle(api.StorageRestore, on(restore)),
		session.Handle(api.History, history),
	}
}

// site is a call, bound to the document and origin that its tab shows.
type site struct {
	*session.Call
	main   *page.Frame
	origin string
}

func on[P, R any](run func(site, P) (R, error)) func(*session.Call, P) (R, error) {
	return func(c *session.Call, p P) (none R, err error) {
		main, err := page.Main(c)
		if err != nil {
			return none, err
		}
		origin := api.OriginOf(main.Frame.URL())
		if origin == "" || main.Frame.Failed() {
			return none, fault.New(fault.Unsupported, "the tab shows no site").WithHint("Load a page of the site with `navigate` first.")
		}
		return run(site{c, main, origin}, p)
	}
}
