package api

import (
	"fmt"
	"strings"
	"time"

	"tabwire/auth"
)

const (
	// CallbackLifetime is how long a login's callback is forwarded.
	CallbackLifetime = 10 * time.Minute
	// openTimeout lets a person come back to their browser. The tool that wants the login waits anyway.
	openTimeout = 5 * time.Minute
)

// OpenForPerson shows a URL to the person.
var OpenForPerson = declare[OpenParams, OpenResult](NeedsBrowser, changes, trusted, Spec{
	Name: "open", Summary: "Show a URL to the person, as xdg-open would, and bring a login's callback back.",
	Details: "The tab is the person's: no agent can read or drive it. They confirm first, unless they have allowed this owner for good. " +
		"The localhost port in the URL's `redirect_uri` is forwarded for ten minutes. To work in a page yourself, use `navigate`.",
	Example: `{"url": "https://example.com/login"}`, Group: GroupSession, Args: []string{"url"},
	Scope: auth.ScopeForward, ForPerson: true, Solo: true, Timeout: openTimeout,
})

// OpenParams is the parameters of OpenForPerson.
type OpenParams struct {
	URL string `json:"url" help:"An http or https URL" kind:"url" is:"required"`
}

// CallbackPort is the localhost port that the URL's redirect_uri names, if it does.
func (p OpenParams) CallbackPort() (port int, ok bool) {
	beforeFragment, _, _ := strings.Cut(p.URL, "#")
	_, query, _ := strings.Cut(beforeFragment, "?")
	for pair := range strings.SplitSeq(query, "&") {
		if value, found := strings.CutPrefix(pair, "redirect_uri="); found {
			_, port, ok = LoopbackDestination(QueryUnescape(value))
			return port, ok && port > 0 && port <= 65535
		}
	}
	return 0, false
}

// OpenResult is the result of OpenForPerson.
type OpenResult struct {
	// Origin is that of the page that the person was shown.
	Origin string `json:"origin"`
	// Callback is the port that leads back to the agent's machine, if the URL names one.
	Callback int `json:"callback,omitempty"`
}

// Text implements Result.
func (r OpenResult) Text() string {
	text := "opened " + r.Origin + " for the person"
	if r.Callback != 0 {
		text += fmt.Sprintf("; its callback to localhost:%d comes to this machine", r.Callback)
	}
	return text
}
