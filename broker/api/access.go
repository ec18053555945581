package api

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"tabwire/auth"
)

// personTimeout is how long a call waits for the person. Many MCP clients give up on a call after a minute.
const personTimeout = 50 * time.Second

// The operations that involve the person.
var (
	Access = declare[None, AccessResult](NeedsBrowser, readOnly, trusted, Spec{
		Name: "access", Summary: "Show what the person has allowed you in this browser.",
		Group: GroupSession,
	})
	AccessRequest = declare[AccessRequestParams, AccessResult](NeedsBrowser, readOnly, trusted, Spec{
		Name: "access.request", Summary: "Ask the person for access, and wait for the answer.",
		Details: "With no parameters it waits for the prompt that a refused call raised, or asks for any access. " +
			"After a timeout the prompt stays, so call it again. After a no, the same request is refused for a minute.",
		Example: `{"site": ["example.com"]}`, Group: GroupSession, Timeout: personTimeout,
	})
	Handoff = declare[HandoffParams, HandoffResult](NeedsTab, changes, untrusted, Spec{
		Name: "handoff", Summary: "Ask the person to log in, confirm, type an answer or pick elements in a tab.",
		Details: "The page shows a banner, and the person answers in the extension's popup. Until then the tab takes no input from agents. " +
			"With the kind login they may go through any site, of which you see nothing, and it ends by itself when they are back. " +
			"A timeout returns the state pending: resume with `handoff wait`. If the person declines, the call fails with access_denied.",
		Example: `{"message": "Please sign in", "kind": "login"}`, Args: []string{"message"},
		Group: GroupSession, Scope: auth.ScopeAct, Unqueued: true, Solo: true, Timeout: personTimeout,
	})
	HandoffWait = declare[HandoffIDParams, HandoffResult](NeedsGrant, readOnly, untrusted, Spec{
		Name: "handoff.wait", Summary: "Keep waiting for a handoff's answer.", Example: `{"id": "h3k7q2m4x"}`, Args: []string{"id"},
		Group: GroupSession, Scope: auth.ScopeAct, Solo: true, Timeout: personTimeout,
	})
	HandoffCancel = declare[HandoffIDParams, Done](NeedsGrant, changes, trusted, Spec{
		Name: "handoff.cancel", Summary: "Withdraw a handoff.", Example: `{"id": "h3k7q2m4x"}`, Args: []string{"id"},
		Group: GroupSession, Scope: auth.ScopeAct,
	})
)

// AccessRequestParams is the parameters of AccessRequest.
type AccessRequestParams struct {
	Place   string   `json:"place,omitempty" help:"Work in tabs of your own, the person's tab, or their window" enum:"own_tabs,tab,window"`
	Site    []string `json:"site,omitempty" help:"A site that you need, such as example.com"`
	Consent []string `json:"consent,omitempty" help:"A separate consent" enum:"clipboard,history,windows"`
	Reason  string   `json:"reason,omitempty" help:"Why you need it, in a sentence that the person reads"`
}

// AccessResult is an owner's grant in one browser.
type AccessResult struct {
	Browser string `json:"browser"`
	Granted bool   `json:"granted"`
	// Pending says that a prompt waits for the person.
	Pending    bool `json:"pending,omitempty"`
	OwnTabs    bool `json:"own_tabs"`
	SharedTabs int  `json:"shared_tabs"`
	Window     bool `json:"window"`
	// Reach is dev_servers, listed or all. Sites are allowed besides.
	Reach    string   `json:"reach,omitempty"`
	Sites    []string `json:"sites,omitempty"`
	Consents []string `json:"consents,omitempty"`
	// Level is look, ask or act. Levels holds the sites that have another.
	Level  string            `json:"level,omitempty"`
	Levels map[string]string `json:"levels,omitempty"`
	// Once says that some of the grant ends with this task.
	Once bool `json:"once,omitempty"`
}

var levelWords = map[string]string{"look": "you may only look", "ask": "the person is asked before each action", "act": "you may act"}

// Text implements Result.
func (r AccessResult) Text() string {
	var pending string
	if r.Pending {
		pending = "a prompt waits for the person"
	}
	if !r.Granted {
		return Lines("no access to "+r.Browser, pending)
	}
	var places []string
	if r.OwnTabs {
		places = append(places, "tabs of your own")
	}
	if r.Window {
		places = append(places, "a shared window")
	} else if r.SharedTabs > 0 {
		places = append(places, Count(r.SharedTabs, "shared tab"))
	}
	reach := "your dev servers"
	if r.Reach == "all" {
		reach = "all sites"
	}
	text := fmt.Sprintf("allowed in %s: %s; on %s", r.Browser, strings.Join(places, " and "), strings.Join(append([]string{reach}, r.Sites...), ", "))
	if len(r.Consents) > 0 {
		text += "; also " + strings.Join(r.Consents, ", ")
	}
	lines := []string{text}
	for _, site := range slices.Sorted(maps.Keys(r.Levels)) {
		lines = append(lines, "on "+site+" "+levelWords[r.Levels[site]])
	}
	if r.Level != "" && r.Level != "act" {
		lines = append(lines, "by default "+levelWords[r.Level])
	}
	if r.Once {
		lines = append(lines, "some of this was allowed once, and ends with your session")
	}
	return Lines(append(lines, pending)...)
}

// HandoffParams is the parameters of Handoff.
type HandoffParams struct {
	Message string `json:"message" help:"What the person should do" is:"required"`
	Kind    string `json:"kind,omitempty" help:"What to ask for" enum:"login,confirm,text,pick" default:"confirm"`
	Count   int    `json:"count,omitempty" help:"How many elements to pick" default:"1" min:"1" max:"20"`
}

// HandoffIDParams names a handoff.
type HandoffIDParams struct {
	ID string `json:"id" help:"The id that handoff returned" kind:"handle" is:"required"`
}

// HandoffResult is how a handoff stands.
type HandoffResult struct {
	ID string `json:"id"`
	// State is pending or done.
	State string `json:"state"`
	Tab   string `json:"tab"`
	URL   string `json:"url"`
	// Answer is what the person typed, and Picked describes the elements that they picked, each with its ref.
	Answer string   `json:"answer,omitempty"`
	Picked []string `json:"picked,omitempty"`
	// Returned says that a sign-in ended by itself, when the person came back from another site.
	Returned bool `json:"returned,omitempty"`
	// Components holds what drew those of them that a framework drew.
	Components []Component `json:"components,omitempty"`
}

// Text implements Result.
func (r HandoffResult) Text() string {
	if r.State != "done" {
		return "pending: the person has not answered; resume with handoff wait " + r.ID
	}
	lines := []string{"done; the tab is at " + ShortURL(r.URL)}
	if r.Returned {
		lines = append(lines, "the person came back from signing in; check that the page shows it")
	}
	if r.Answer != "" {
		lines = append(lines, fmt.Sprintf("answer: %q", r.Answer))
	}
	for _, element := range r.Picked {
		lines = append(lines, "picked "+element)
		if at := slices.IndexFunc(r.Components, func(c Component) bool { return c.Element == element }); at >= 0 {
			lines = append(lines, r.Components[at].details())
		}
	}
	return Lines(lines...)
}
