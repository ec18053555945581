package bridge

import (
	"cmp"
	"slices"
	"time"

	"tabwire/auth"
)

// Access mirrors what the person decided. The extension holds the original and checks it again.
type Access struct {
	Paused bool `json:"paused"`
	// PausedByBar says that the person paused by closing Chrome's debugging bar.
	PausedByBar bool `json:"paused_by_bar"`
	// Throwaway marks a launched browser, where every owner is granted tabs of its own.
	Throwaway bool `json:"throwaway"`
	// SharesClipboard marks an isolated browser whose clipboard is the person's, which nobody can consent to there.
	SharesClipboard bool `json:"-"`
	// Grants and Requests are by owner id.
	Grants   map[string]Grant         `json:"grants"`
	Requests map[string]AccessRequest `json:"requests"`
	Handoffs []Handoff                `json:"handoffs"`
	// Approvals are the single actions that the person is asked about.
	Approvals []Approval `json:"approvals"`
	// Openings are the pages that owners ask to show to the person.
	Openings []Opening `json:"openings"`
	// Userscripts are those that the person has let last, or has been asked to.
	Userscripts []Userscript `json:"userscripts"`
	// Policy is the last that the person confirmed, with every rule since that only tightens it.
	Policy auth.Policy `json:"policy"`
	// Loosening says that the broker's policy is looser, and waits for the person.
	Loosening bool `json:"loosening"`
	// StateSerial is the Serial of the last BrokerState that is in force.
	StateSerial int `json:"briefed"`
	// Watched says that a popup or side panel is open.
	Watched bool `json:"watched"`
}

// ReachAll is the widest reach of a grant. The extension's others are "dev_servers" and "listed".
const ReachAll = "all"

// Grant is what the person allowed one owner.
type Grant struct {
	OwnTabs  bool `json:"own_tabs"`
	Remember bool `json:"remember"`
	// Window is Chrome's number of a shared window, or 0.
	Window int    `json:"window"`
	Reach  string `json:"reach"`
	// Sites holds the listed patterns, and the site of each tab for as long as it is shared.
	Sites    []string `json:"sites"`
	Consents []string `json:"consents"`
	// Ports are those of the browser's machine that, the person says, another program leads to the owner's own.
	Ports []int `json:"ports"`
	// Level is how far it may go on each site that Levels does not cover. Empty is LevelAct.
	Level  string            `json:"level"`
	Levels map[string]string `json:"levels"`
	// Lapses says that some of it was allowed only once.
	Lapses bool `json:"lapses"`
}

// The levels of a grant.
const (
	LevelLook = "look"
	LevelAsk  = "ask"
	LevelAct  = "act"
)

// ActsEverywhere is a quick way to know that no site is below LevelAct.
func (g Grant) ActsEverywhere() bool {
	return cmp.Or(g.Level, LevelAct) == LevelAct && len(g.Levels) == 0
}

// The places that an owner can ask to work in.
const (
	PlaceOwnTabs = "own_tabs"
	PlaceTab     = "tab"
	PlaceWindow  = "window"
)

// AccessRequest is what an owner asks the person for.
type AccessRequest struct {
	Place    string   `json:"place,omitempty"`
	Sites    []string `json:"sites,omitempty"`
	Consents []string `json:"consents,omitempty"`
	Ports    []int    `json:"ports,omitempty"`
	// URL is what it tried to open, and Reason its own words. The prompt shows both as the agent's.
	URL    string `json:"url,omitempty"`
	Reason string `json:"reason,omitempty"`
}

// Prompted is the extension's answer to an AccessRequest.
type Prompted struct {
	// No says why some of it raised no prompt: the person has just denied it, or NoTakenBack.
	No string `json:"no"`
}

// NoTakenBack says that the person has just taken back the tab that they shared.
const NoTakenBack = "taken_back"

// The states of an approval, before its action runs.
const (
	ApprovalPending = "pending"
	ApprovalAllowed = "allowed"
	ApprovalDenied  = "denied"
)

// Approval is one action that the person is asked about.
type Approval struct {
	ID    string `json:"id"`
	State string `json:"state"`
}

// The states of a handoff.
const (
	HandoffPending  = "pending"
	HandoffDone     = "done"
	HandoffDeclined = "declined"
)

// Handoff is something that an agent asked the person to do in a tab.
type Handoff struct {
	ID    string `json:"id"`
	Owner string `json:"owner"`
	Kind  string `json:"kind"`
	State string `json:"state"`
	// Text is the person's typed answer.
	Text string `json:"text"`
	// Returned says that a sign-in ended by the person's coming back from another site.
	Returned bool `json:"returned"`
}

// The states of an opening.
const (
	OpeningPending = "pending"
	OpeningAllowed = "allowed"
)

// Opening is a page that an owner asks to show. One that the person declines is no longer listed.
type Opening struct {
	ID    string `json:"id"`
	State string `json:"state"`
}

// Userscript is an owner's script for the pages under a URL.
type Userscript struct {
	// ID changes with anything else but Kept.
	ID    string `json:"id"`
	Owner string `json:"owner"`
	Name  string `json:"name"`
	URL   string `json:"url"`
	At    string `json:"at"`
	JS    string `json:"js"`
	// Kept is false while the person has not answered.
	Kept bool `json:"kept"`
}

// BrokerState is what the extension needs to know of the broker, to show it and to check commands.
type BrokerState struct {
	// Serial rises with each change.
	Serial int     `json:"serial"`
	Owners []Owner `json:"owners"`
	// Ports are the broker's own.
	Ports []int `json:"ports"`
	// Policy is nil while PolicyError is set. PolicySerial rises when the person is to be asked again.
	Policy       auth.Policy `json:"policy"`
	PolicyError  string      `json:"policy_error"`
	PolicySerial int         `json:"policy_serial"`
}

// Owner is one of the broker's owners.
type Owner struct {
	ID     string       `json:"id"`
	Name   string       `json:"name"`
	Remote bool         `json:"remote"`
	From   []string     `json:"from"`
	Scopes []auth.Scope `json:"scopes"`
	// Sites narrows its token.
	Sites []string `json:"sites"`
	// Forwards are the ports of the browser's machine that lead to its own.
	Forwards []int `json:"forwards"`
	// Isolated counts the browsers that the broker runs for it.
	Isolated int `json:"isolated,omitempty"`
	// Moved gives, for each of those whose number is another on the owner's machine, that number.
	Moved map[int]int `json:"moved,omitempty"`
}

// ActivityEntry is a line of the panels' live activity.
type ActivityEntry struct {
	Time   time.Time `json:"time"`
	Owner  string    `json:"owner"`
	Op     string    `json:"op"`
	Origin string    `json:"origin"`
	// Did says it in words, such as `clicked "Save"`.
	Did string `json:"did"`
	// Outcome is empty while the call runs.
	Outcome string `json:"outcome"`
}

// Granted reports whether the owner may use the browser at all.
func (a Access) Granted(owner string) bool {
	_, granted := a.Grants[owner]
	return granted || a.Throwaway
}

// Consented reports whether the person gave the owner a separate consent.
func (a Access) Consented(owner, consent string) bool {
	return (a.Throwaway && (!a.SharesClipboard || consent != "clipboard")) || slices.Contains(a.Grants[owner].Consents, consent)
}

// Reaches reports whether the owner's grant covers a site other than its own dev servers.
// "All sites" leaves out the browser machine's own ports: the person must name those.
func (a Access) Reaches(owner string, site auth.Site) bool {
	grant := a.Grants[owner]
	if site.IsLoopback() {
		return a.Throwaway || site.Named(grant.Sites...)
	}
	return a.Throwaway || grant.Reach == ReachAll || site.Covered(grant.Sites...)
}

// Handoff finds a handoff that the extension still knows.
func (a Access) Handoff(id string) (Handoff, bool) {
	at := slices.IndexFunc(a.Handoffs, func(h Handoff) bool { return h.ID == id })
	if at < 0 {
		return Handoff{}, false
	}
	return a.Handoffs[at], true
}

// Level is how far the owner may go on a site. The longest pattern that covers it decides, as in extension/worker/levels.js.
func (a Access) Level(owner string, site auth.Site) string {
	grant := a.Grants[owner]
	level, closest := grant.Level, ""
	for pattern, own := range grant.Levels {
		if isCloser := cmp.Or(len(pattern)-len(closest), cmp.Compare(closest, pattern)) > 0; isCloser && site.Covered(pattern) {
			level, closest = own, pattern
		}
	}
	return cmp.Or(level, LevelAct)
}

// Approval is the state of one, or empty if the extension does not know it.
func (a Access) Approval(id string) string {
	if at := slices.IndexFunc(a.Approvals, func(each Approval) bool { return each.ID == id }); at >= 0 {
		return a.Approvals[at].State
	}
	return ""
}

// SignsIn reports whether the person is signing in for the owner.
func (a Access) SignsIn(owner string) bool {
	return slices.ContainsFunc(a.Handoffs, func(h Handoff) bool { return h.Owner == owner && h.Kind == "login" && h.State == HandoffPending })
}
