package page

import (
	"net/url"
	"regexp"
	"sync"
)

// A link should only show a page, but these often do more. So does one that carries a token against forgery.
var actionMarks = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(log|sign)[-_ ]?(out|off)|delete|remove|destroy|trash|purge|flush|reset|revoke|unsubscribe|` +
		`deactivate|disable|uninstall|cancel|download|export|nonce|csrf|token=|sesskey|[?&](action|do)=`)
})

// LinkMayAct reports whether merely fetching a link might change something. label is its text, where that is known.
func LinkMayAct(address, label string) bool {
	parsed, err := url.Parse(address)
	return err != nil || actionMarks().MatchString(parsed.RequestURI()+" "+label)
}
