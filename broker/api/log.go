package api

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"tabwire/auth"
)

// The operations that tell what agents did. Only the browser machine's own user sees other owners.
var (
	Log = declare[LogParams, LogResult](NeedsToken, readOnly, trusted, Spec{
		Name: "log", Summary: "Show the audit log: who ran what, where, and how it ended.",
		Details: "It holds no parameters and no results. Over a tunnel an owner sees only its own lines.",
		Example: `{"limit": 20}`, Group: GroupSession, Scope: auth.ScopeRead,
	})
	Metrics = declare[None, MetricsResult](NeedsToken, readOnly, trusted, Spec{
		Name: "metrics", Summary: "Show counts of calls, errors and reconnects, and latency, since the broker started.",
		Details: "Over a tunnel an owner sees only its own.", Group: GroupSession,
	})
)

// LogParams is the parameters of Log.
type LogParams struct {
	Limit  int      `json:"limit,omitempty" help:"How many of the newest lines" default:"50" min:"1" max:"10000"`
	Owner  string   `json:"owner,omitempty" help:"Only this owner's"`
	Errors bool     `json:"errors,omitempty" help:"Only calls that failed"`
	Within Duration `json:"within,omitempty" help:"Only from this long ago, such as 10m"`
}

// OutcomeOK is the outcome of a call that succeeded. Any other is an error's code.
const OutcomeOK = "ok"

// OpLogLost is the line that stands for those which could not be written, as on a full disk.
const OpLogLost = "log.lost"

// LogEntry is one line of the audit log.
type LogEntry struct {
	Version int       `json:"version"`
	Time    time.Time `json:"time"`
	// Owner is a name, which a later owner may have too, and OwnerID is not.
	Owner   string `json:"owner,omitempty"`
	OwnerID string `json:"owner_id,omitempty"`
	Session string `json:"session,omitempty"`
	Browser string `json:"browser,omitempty"`
	// Op is an operation, or a decision in the browser, such as person.grant.
	Op           string  `json:"op"`
	Origin       string  `json:"origin,omitempty"`
	Outcome      string  `json:"outcome"`
	Milliseconds float64 `json:"ms"`
	// Lost is how many lines an OpLogLost stands for.
	Lost int `json:"lost,omitempty"`
}

// LogResult is the newest lines of the audit log, oldest first.
type LogResult struct {
	Entries []LogEntry `json:"entries"`
	// Lost counts the lines of all owners that could not be written since the broker started.
	Lost int `json:"lost,omitempty"`
}

// Text implements Result.
func (r LogResult) Text() string {
	lines := make([]string, len(r.Entries))
	for i, e := range r.Entries {
		who := strings.TrimSuffix(cmp.Or(e.Owner, "-")+"/"+e.Session, "/")
		lines[i] = OneLine(fmt.Sprintf("%s %s %s %s %s %.0fms", e.Time.Format(time.RFC3339), who, e.Op, e.Origin, e.Outcome, e.Milliseconds))
		if e.Lost > 0 {
			lines[i] = fmt.Sprintf("%s %s could not be written from here on", e.Time.Format(time.RFC3339), Count(e.Lost, "line"))
		}
	}
	if r.Lost > 0 {
		lines = append(lines, "warning: "+lostLines(r.Lost))
	}
	return cmp.Or(Lines(lines...), "no lines")
}

func lostLines(count int) string {
	return "the audit log has lost " + Count(count, "line") + " since the broker started"
}

// MetricsResult is what has been counted since the broker started.
type MetricsResult struct {
	Since             time.Time      `json:"since"`
	Owners            []OwnerMetrics `json:"owners"`
	BrowserReconnects int            `json:"browser_reconnects"`
	// ExtensionErrors counts the errors that nothing in the extension caught. The broker's log has their text.
	ExtensionErrors int `json:"extension_errors"`
}

// OwnerMetrics is one owner's counts.
type OwnerMetrics struct {
	Owner      string `json:"owner"`
	Calls      int    `json:"calls"`
	Reconnects int    `json:"reconnects"`
	// Errors is by code.
	Errors map[string]int `json:"errors"`
	// Repeats counts the calls that were warned of repeating one failure.
	Repeats    int         `json:"repeats"`
	Operations []OpMetrics `json:"operations"`
}

// OpMetrics is one operation's counts. Its latency is that of the latest calls, inside the broker.
type OpMetrics struct {
	Op     string  `json:"op"`
	Calls  int     `json:"calls"`
	Errors int     `json:"errors"`
	P50    float64 `json:"p50_ms"`
	P95    float64 `json:"p95_ms"`
}

// Text implements Result.
func (r MetricsResult) Text() string {
	lines := []string{fmt.Sprintf("since %s: %s, %s", r.Since.Format(time.RFC3339), Count(r.BrowserReconnects, "browser reconnect"), Count(r.ExtensionErrors, "extension error"))}
	for _, owner := range r.Owners {
		line := fmt.Sprintf("%s: %s, %s", owner.Owner, Count(owner.Calls, "call"), Count(owner.Reconnects, "reconnect"))
		if len(owner.Errors) > 0 {
			line += "; errors " + strings.TrimPrefix(fmt.Sprint(owner.Errors), "map")
		}
		if owner.Repeats > 0 {
			line += "; warning: " + Count(owner.Repeats, "call") + " kept repeating one failure"
		}
		lines = append(lines, line)
		for _, op := range owner.Operations {
			lines = append(lines, fmt.Sprintf("  %s: %s, %d failed, p50 %.1fms, p95 %.1fms", op.Op, Count(op.Calls, "call"), op.Errors, op.P50, op.P95))
		}
	}
	return Lines(lines...)
}
