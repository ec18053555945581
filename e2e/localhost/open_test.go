package localhost

import (
	"net/url"
	"strconv"
	"testing"
	"time"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	h "tabwire/e2e/harness"
)

func login(provider, callbackPort string) string {
	return provider + "?redirect_uri=" + url.QueryEscape("http://localhost:"+callbackPort+"/done")
}

// signIn is a provider's page, which sends the person on when they press its button.
const signIn = `<button onclick="location = new URLSearchParams(location.search).get('redirect_uri')">Sign in</button>`

func TestALoginComesBackAndNoAgentSeesIt(t *testing.T) {
	far := stranger(t)
	provider, callback := h.OnHost("accounts.a-very-long-name-of-a-tenant.of-a-region.login.test", h.NewSite(t).Page(signIn)), far.serveNew("tool")
	opened := make(chan h.Output, 1)
	go func() { opened <- far.Try("open", login(provider, callback)) }()
	h.Contains(t, asking().Picture(t, "open-prompt", "asks to show you a page"), far.Owner, "accounts.a-very-long-name-of-a-tenant.of-a-region.login.test")
	h.Equal(t, len(asking().Targets(t, provider))+len(far.forwards()), 0)
	asking().Press(t, "Open")
	h.Contains(t, (<-opened).Stdout, "for the person", "localhost:"+callback)

	tab := asking().View(t, provider)
	tab.Click("Sign in")
	tab.Until(`document.title === 'tool as localhost:` + callback + `/done'`)
	h.Equal(t, time.Until(far.forwards()[0].Until).Round(time.Minute), api.CallbackLifetime)
	far.answer("All sites", "Allow")
	h.Equal(t, len(h.Result[api.TabsResult](t, far.Machine, "tabs").Tabs), 0)
}

func TestThePersonDecidesWhatOpens(t *testing.T) {
	far, site := stranger(t), h.NewSite(t)
	page := func() string { return h.OnHost("login.test", site.Page(``)) }
	declined, callback := page(), far.serveNew("tool")
	h.Contains(t, far.during([]string{"Do not open"}, "open", login(declined, callback)).Stderr, "access_denied: the person chose not to open it")
	h.Equal(t, len(asking().Targets(t, declined)), 0)
	h.Equal(t, isOpenHere(t, callback), false)

	h.Equal(t, far.during([]string{"Do not ask again", "Open"}, "open", page()).Status, 0)
	asking().ReloadExtension(t)
	own := far.serveNew("docs")
	far.Run("open", "localhost:"+own)
	asking().View(t, "http://localhost:"+own).Until(`document.title.startsWith('docs as')`)

	t.Log("a program of this computer is never opened unasked")
	far.Fails(fault.Timeout, "open", site.Page(``), "--timeout", "300ms")
	asking().Picture(t, "owner-that-opens", "Opens them for you")
	asking().Press(t, "Ask before it opens a page")
	far.Fails(fault.Timeout, "open", page(), "--timeout", "300ms")
}

func TestALoginIsNotLentWithASharedWindow(t *testing.T) {
	far, site := stranger(t), h.NewSite(t)
	asking().PersonOpens(t, h.OnHost("shared.test", site.Page(`<title>Shared</title>`)))
	h.Equal(t, far.during([]string{"All sites", "Allow"}, "access", "request", "--place", "window").Status, 0)
	provider := h.OnHost("login.test", site.Page(`<title>Login</title>`))
	h.Equal(t, far.during([]string{"Open"}, "open", provider).Status, 0)
	tab := asking().View(t, provider)
	tab.Until(`document.title === 'Login'`)
	defer tab.Call("Page.close", nil, nil)
	h.Equal(t, far.title(), "Shared")
	h.Lacks(t, far.Run("tabs"), "login.test")
}

func TestWhatOpenRefuses(t *testing.T) {
	stack := h.Shared()
	far, held := box{stack.NewIsland(t), t}, h.FreePort(t)
	provider := h.OnHost("login.test", h.NewSite(t).Page(``))
	for _, given := range []string{"file:///etc/passwd", "javascript:alert(1)", "vscode://a", "chrome://settings", "data:text/html,a", "ws://login.test", "report.html", "/tmp/a.pdf"} {
		h.Contains(t, far.Fails(fault.InvalidParams, "open", given), "http:// or https://")
	}
	serveHere(t, held)
	h.Contains(t, far.Fails(fault.AddressInUse, "open", login(provider, held)), "callback port, "+held+", is held")
	far.Fails(fault.URLForbidden, "open", "http://"+stack.BridgeAddr())
	stack.Local.Run(t, "policy", "deny", "bank.test", "--owner", far.Owner)
	far.Fails(fault.URLForbidden, "open", "https://bank.test/pay")
	h.Equal(t, len(stack.Targets(t, provider)), 0)

	t.Log("a launched browser asks nobody, and still takes no flood")
	for n := range 5 {
		far.Run("open", provider+"?"+strconv.Itoa(n))
	}
	h.Contains(t, far.Fails(fault.RateLimited, "open", provider), "5 pages a minute")
	h.Eventually(t, "each has its tab", func() bool { return len(stack.Targets(t, provider)) == 5 })
}
