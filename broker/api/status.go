package api

import (
	"fmt"
	"slices"
	"time"

	"tabwire/auth"
	"tabwire/auth/fault"
)

// The operations on the session itself.
var (
	Status = declare[None, StatusResult](NeedsToken, readOnly, trusted, Spec{
		Name: "status", Summary: "Show each hop from here to the browser.",
		Details: "It succeeds only when a browser answers.",
		Group:   GroupSession,
	})
	SessionStart = declare[SessionStartParams, SessionStarted](NeedsGrant, changes, trusted, Spec{
		Name: "session.start", Summary: "Give this session a clean browser of its own, with none of the person's cookies.",
		Details: "Its traffic leaves from your machine, so localhost and your other hosts are exactly yours. Two such sessions share nothing. " +
			"The browser is removed when the session ends. The person allows this once. Any other session starts by itself, at its first call.",
		Example: `{"isolated": true}`, Group: GroupSession, Scope: auth.ScopeAct, Consent: ConsentIsolated, Solo: true, Timeout: time.Minute,
	})
	SessionEnd = declare[SessionEndParams, Done](NeedsToken, changes, trusted, Spec{
		Name: "session.end", Summary: "End the session: undo its changes and close its tabs.",
		Details: "The next call starts a new session of the same name.",
		Group:   GroupSession, Solo: true,
	})
)

// SessionStartParams is the parameters of SessionStart.
type SessionStartParams struct {
	Isolated bool `json:"isolated" help:"Start a throwaway browser for it" is:"required"`
	Headed   bool `json:"headed,omitempty" help:"In a window that the person can watch"`
}

// SessionStarted is the result of SessionStart.
type SessionStarted struct {
	Session string `json:"session"`
	Browser string `json:"browser"`
	Headed  bool   `json:"headed"`
	// Already says that the session had this browser before the call.
	Already bool `json:"already,omitempty"`
}

// Text implements Result.
func (s SessionStarted) Text() string {
	return words("session", s.Session, when(s.Already, "already"), "has an isolated browser"+when(s.Headed, ", in a window"))
}

// SessionEndParams is the parameters of SessionEnd.
type SessionEndParams struct {
	KeepTabs bool `json:"keep_tabs,omitempty" help:"Leave its tabs open for the person"`
}

// The states of an owner's access to a browser.
const (
	AccessGranted = "granted"
	AccessPaused  = "paused"
	AccessNone    = "none"
)

// StatusResult is the way from a caller to its browsers.
type StatusResult struct {
	// Version is the broker's.
	Version string `json:"version"`
	// Tunnel is false on the broker's own socket. From is where the broker sees the caller connect from.
	Tunnel   bool            `json:"tunnel"`
	From     string          `json:"from"`
	Owner    string          `json:"owner"`
	Scopes   []auth.Scope    `json:"scopes"`
	Session  string          `json:"session"`
	Tab      string          `json:"tab,omitempty"`
	Browsers []BrowserStatus `json:"browsers"`
	// LostLogLines counts what the audit log has lost since the broker started. LogError is set while it still fails.
	LostLogLines int          `json:"lost_log_lines,omitempty"`
	LogError     *fault.Error `json:"log_error,omitempty"`
	// Warnings tell what a person should mend on the browser's machine.
	Warnings []string `json:"warnings,omitempty"`
}

// BrowserStatus is one browser that answered.
type BrowserStatus struct {
	Name             string `json:"name"`
	Version          string `json:"version"`
	OS               string `json:"os"`
	ExtensionVersion string `json:"extension_version"`
	Launched         bool   `json:"launched,omitempty"`
	Access           string `json:"access"`
	// Tabs counts the owner's.
	Tabs int `json:"tabs"`
	// Error is set if the browser can drive no tab at all, as under an administrator's policy.
	Error *fault.Error `json:"error,omitempty"`
}

// Text implements Result.
func (r StatusResult) Text() string {
	link := "none needed: the broker is on this machine"
	if r.Tunnel {
		link = "connected over " + r.From
	}
	scopes := "all scopes"
	if len(r.Scopes) < len(auth.AllScopes) {
		scopes = fmt.Sprint("scopes ", r.Scopes)
	}
	lines := []string{"link     " + link, fmt.Sprintf("broker   %s; owner %s, %s", r.Version, r.Owner, scopes)}
	for _, b := range r.Browsers {
		lines = append(lines, fmt.Sprintf("browser  %s %s on %s; access %s, %s", b.Name, b.Version, b.OS, b.Access, Count(b.Tabs, "tab")))
	}
	session := "session  " + r.Session
	if r.Tab != "" {
		session += "; working tab " + r.Tab
	}
	lines = append(lines, session)
	for _, warning := range r.AllWarnings() {
		lines = append(lines, "warning  "+warning)
	}
	return Lines(lines...)
}

// AllWarnings puts into words all that is wrong, though the call got through.
func (r StatusResult) AllWarnings() []string {
	warnings := slices.Clone(r.Warnings)
	if r.LostLogLines > 0 {
		warnings = append(warnings, lostLines(r.LostLogLines))
	}
	if r.LogError != nil {
		warnings = append(warnings, r.LogError.Message)
	}
	for _, b := range r.Browsers {
		if b.Error != nil {
			warnings = append(warnings, b.Name+": "+b.Error.Message)
		}
	}
	return warnings
}

// IsPartial lets the hops that work be shown when no browser answers.
func (r StatusResult) IsPartial() bool { return r.Owner != "" }
